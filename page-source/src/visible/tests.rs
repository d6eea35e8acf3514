use super::*;

const MARKDOWN: Dialect = Dialect { generator: Generator::Other, is_mdx: false };
const MDX: Dialect = Dialect { generator: Generator::Astro, is_mdx: true };

#[test]
fn what_a_browser_would_not_show_is_removed() {
    let anywhere = [
        "<!-- secret -->",
        "<!--\nsecret\n\n```\nsecret\n-->",
        "<div>\n<!-- secret -->\n</div>",
        "a lone ` and <!-- secret -->",
        "\\`<!-- secret -->\\`",
        "<script type=\"module\">\nsecret('</div>')\n\nsecret</script >",
        "<style>.secret {}</style>",
        "<template><p>secret</p></template>",
        "<template><template>secret</template>secret</template>",
        "<template><!-- </template> -->secret<script>'</template>'</script>secret</template>",
        "<SCRIPT>secret</SCRIPT>",
        "{% comment %}secret{% endcomment %}",
        "{% comment %}{% comment %}secret{% endcomment %}secret{% endcomment %}",
        "{%- comment -%}\nsecret\n{%- endcomment -%}",
        "{# secret #}",
        "[//]: # (secret)",
        "  [//]:#(secret)",
        "[//]: # (a\nsecret)",
        "{#secret#} {#TODO secret #}",
        "[^1]: A note.\n\n    <!-- secret -->",
        "<template>\n\nsecret `<template>` secret `</template>` secret\n\n</template>",
        "<template #a>Run `secret`</template>",
        "> 1. Install:\n>    ```sh\n>\n>    npm i\n> 2. Run <!-- secret -->\n>    ```sh\n>    x\n>    ```",
        "<template><template v-for=\"secret\" /></template>",
        "{% comment %} {% comments %} secret {% endcomment %}",
        "<Badge />\n\n1. Install:\n   ```sh\n   npm i\n2. Run it.\n\n<!-- secret -->\n\n```sh\nnpm start\n```",
        "- a\n  - ```\n\tb\n\n  <!-- secret -->\n\n```\nc\n```",
        "> ```\n> a\n\n<!-- secret -->\n\n```\nb\n```",
    ];
    let in_mdx = [
        "{/* secret */}",
        "{\n// secret\n}",
        "{/* a */ /* b } secret */}",
        "<Card /* secret */ />",
        "import\n  Secret from './secret'",
        "---\nimport Secret from './secret'",
        "A `two\nline` span {/* secret */} and `more`",
        "{ /* secret\n\n secret */ }",
        "import Secret from './secret'\nimport {\n\n  secret } from 'secret'",
        "export const a = {\n  b: '}',\n\n  secret: `\n\nsecret`,\n}",
        "export const A = () => (<p>it's secret</p>)",
        "<script src=\"secret.js\" />",
        "export const secret = /['\"{]/g",
        "export const a = [\n  /[/]/, // :-(\n\n  secret / 2, (1 / 2)]",
        "export const A = () => (\n  <th>Secret (/month)</th>\n)",
        "export const secret = 1 // :-(",
        "export const A = () => (<a>https://secret</a>)",
    ];
    let cases = anywhere.iter().flat_map(|case| [(case, MARKDOWN), (case, MDX)]);
    for (case, dialect) in cases.chain(in_mdx.iter().map(|case| (case, MDX))) {
        let page = format!("before\n\n{case}\n\nafter\n");
        let visible = visible_markdown(&page, dialect);
        assert!(!visible.to_lowercase().contains("secret"), "{visible:?}");
        assert!(visible.starts_with("before") && visible.ends_with("after\n"), "{visible:?}");
        assert_eq!(visible_markdown(&format!("\u{feff}{}", page.replace('\n', "\r\n")), dialect), visible);
    }
    assert_eq!(visible_markdown("a <!-- never closed", MARKDOWN), "a ");
    assert_eq!(visible_markdown("a <SCRIPT>b</Script> c", MARKDOWN), "a  c");
}

#[test]
fn a_markdown_file_of_an_unknown_generator_is_mdx_if_it_shows_so() {
    for (page, visible) in [
        ("A {/* secret */} b\n", "A  b\n"),
        ("{\n  /* secret */\n}\nA\n", "A\n"),
        ("import A from './secret'\n\nA\n", "A\n"),
        ("<Note>\n  { /* secret */ }\n</Note>\n", "<Note>\n  \n</Note>\n"),
        ("<Note />\n\nA { /* secret */ } b\n", "<Note />\n\nA  b\n"),
        ("<Note />\n\n{// secret\n}\n", "<Note />\n\n\n"),
        ("# A\nimport B from './secret'\n\n<Note />\n", "# A\n\n<Note />\n"),
        ("<preview />\n\nexport const a = 'secret'\n", "<preview />\n\n"),
        ("export async function secret() {}\n\nA\n", "A\n"),
        ("A\n\nexport const b = {\n\n  secret: 1 }\n", "A\n\n"),
        ("<Steps>\n\n    {/* secret */}\n</Steps>\n", "<Steps>\n\n    \n</Steps>\n"),
    ] {
        assert_eq!(visible_markdown(page, MARKDOWN), visible);
        assert_eq!(visible_markdown(&page.replace('\n', "\r\n"), MARKDOWN), visible);
        assert_eq!(visible_markdown(page, Dialect { generator: Generator::Hugo, is_mdx: false }), page);
    }
    for page in [
        "<Note>\nRender a `<script>` tag.\n</Note>\n\n## Next\n",
        "<Sandpack>\n```js\nimport a from 'a'\n{/* shown */}\n```\n</Sandpack>\n",
        "<Note>\n\nYou can `use` and\n`pub`\nexport it.\n",
        "```jsx\n<Note>\n\nimport a from 'a'\n{/* shown */}\n```\n\n    <!-- shown -->\n",
        "import data from a file, or from src/{/*,lib}\n",
    ] {
        assert_eq!(visible_markdown(page, MARKDOWN), page);
    }
    assert_eq!(plain_text("<Note>\nSee [the](/a) `<script>`.\n</Note>\n", MARKDOWN), "See the <script>.");
}

#[test]
fn a_component_alone_costs_markdown_no_text_and_shows_no_comment() {
    for shown in [
        "    <template><!-- a --></template>",
        "    <script src=\"a.js\">",
        "    function a() { /* shown */ }",
        "export PATH=$HOME/bin:$PATH",
        "export your data first.",
        "<pre>\n\nimport { a } from 'b'\n</pre>",
    ] {
        let page = format!("<Badge text=\"beta\" />\n\n{shown}\n\nThe end.\n");
        assert_eq!(visible_markdown(&page, MARKDOWN), page);
    }
    let page = "<Badge />\n\n    ```\n\n<!-- secret -->\n\n```\na\n```\n";
    assert_eq!(visible_markdown(page, MARKDOWN), page.replace("<!-- secret -->", ""));
}

#[test]
fn code_and_prose_that_only_look_hidden_are_kept() {
    for (page, dialect) in [
        ("```html\n<!-- shown -->\n<script>shown</script>\n```\n", MARKDOWN),
        ("    <!-- shown -->\n", MARKDOWN),
        ("Use `<script>` or `` `<!--` ``.\n", MARKDOWN),
        ("Use `<script>` or `` `<!--` ``.\n", MDX),
        ("import is a word\n", MARKDOWN),
        ("Use the {# sign.\n\n## Next\n", MARKDOWN),
        ("A \\<script> tag, and \\<!-- too.\n", MARKDOWN),
        ("Use `the\n<script>` tag.\n", MDX),
        ("<Tree glob=\"src/*\" more=\"a /*/b\" /> and 2 /* 3 */\n", MDX),
        ("{% highlight html %}\n<script>shown</script>\n{% endhighlight %}\n", MARKDOWN),
        ("{{< highlight html >}}\n<!-- shown -->\n{{< /highlight >}}\n", MARKDOWN),
        ("You can\nimport a file.\n", MDX),
        ("<Tabs>\n      ````md\n```js\n\nimport a from 'a'\n```\n<!-- shown -->\n      ````\n</Tabs>\n", MDX),
        ("1. ```js\n\n   import a from 'a'\n\t{/* shown */}\n   ```\n", MDX),
        ("- a\n\n<Tabs>\n  ```js\n\nimport a from 'a'\n  ```\n</Tabs>\n", MDX),
        ("<Script>shown</Script> <scripts>\n", MDX),
        ("## Title {#anchor}\n\n[link]: #anchor\n", MARKDOWN),
    ] {
        assert_eq!(visible_markdown(page, dialect), page);
    }
}

#[test]
fn plain_text_has_the_words_and_no_markup() {
    let markdown =
        "## A *title* {#id}\n\nSee [the\nguide](https://example.com) and [more][ref].\n\n- `a < b`\n- c &amp; d\n";
    assert_eq!(plain_text(markdown, MARKDOWN), "A title\nSee the guide and more.\na < b\nc & d");
    let mdx = "<Steps kind=\"x\">\n      Run **this**.\n</Steps>\n:::tip[Hint]\nDone.\n:::\n";
    assert_eq!(plain_text(mdx, MDX), "Run this.\nHint\nDone.");
    assert_eq!(plain_text("<Card title=\"Zebrafish\" icon=\"fish\" />", MDX), "Zebrafish");
    assert_eq!(plain_text("<p>cr&egrave;me</p>", MARKDOWN), "crème");
}

#[test]
fn a_heading_loses_only_the_braces_that_are_not_shown() {
    let markdown =
        "## Props {word}\n## Set {a, b}\n## `a {#b}`\n## C {: #c }\n## D {.wide}\n## E {/*e*/}\nF {#f}\n---\n";
    assert_eq!(plain_text("## Files {.md, .mdx}", MARKDOWN), "Files {.md, .mdx}");
    assert_eq!(plain_text(markdown, MARKDOWN), "Props {word}\nSet {a, b}\na {#b}\nC\nD\nE\nF");
}

#[test]
fn a_wrapped_line_has_no_space_in_chinese_or_japanese() {
    assert_eq!(
        plain_text("設定\n**方法**。\nです\nAstro\n設定 方法\n\n서버\n설치", MARKDOWN),
        "設定方法。です Astro 設定 方法\n서버 설치"
    );
    assert_eq!(plain_text("設定\n</Card>\n方法", MDX), "設定\n方法");
}
