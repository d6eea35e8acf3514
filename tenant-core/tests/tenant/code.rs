//! Content is not code.

use serde_json::json;
use shared::policy::{Allow, Generator};

use crate::support::{Reply, World, page, says};

fn change(generator: Generator, path: &str, body: &str, old: &str, new: &str) -> Reply {
    let world = World::empty();
    world.amend(|policy| policy.site.generator = generator);
    world.import(&[(path, &page("Page", body))]);
    world.replace("editor", path, old, new)
}

#[track_caller]
fn adding(generator: Generator, path: &str, cases: &[&str], expected: Result<(), &str>) {
    for text in cases {
        let reply = change(generator, path, "Intro.\n\nHERE\n\nOutro.\n", "HERE", text);
        match (reply, expected) {
            (Ok(_), Ok(())) => {}
            (Err(refusal), Err(words)) if refusal.to_string().contains(words) => {}
            (reply, _) => panic!("{text:?} gave {reply:?}"),
        }
    }
}

const IS_CODE: Result<(), &str> = Err("FORBIDDEN: this would add or alter code");
const DOES_NOT_PARSE: Result<(), &str> = Err("could not parse");

#[test]
fn scripts_in_markdown_are_refused_however_they_are_spelt() {
    let cases = [
        "<script>run()</script>",
        "a <ScRiPt src=//x.example></script>",
        "<img src=x onerror=run()>",
        "a <img src=//x title=\"<\" onerror=run()>",
        "a <img src=//x title=\"`\" onerror=run() alt=\"`\">",
        "> a <img alt\n> src=//x onerror\n> =run()>",
        "<div\nonclick='run()'>x</div>",
        "<div><img/src=x/ onerror=run()></div>",
        "<div><img <1 onerror=run()></div>",
        "<div><!--><script>run()</script>--></div>",
        "> <img src=x\n> onerror=run()>",
        "<a href=' java\tscript:run()'>x</a>",
        "<a href='&#106;avascript:run()'>x</a>",
        "[x](javascript:run())",
        "[x](&#x6A;avascript:run())",
        "[x][r]\n\n[r]: JavaScript:run()",
        "<javascript:run()>",
        "[x](data:text/html,x)",
        "<iframe srcdoc='x'></iframe>",
        "<svg><circle/></svg>",
        "<meta http-equiv=refresh content='0;url=//x.example'>",
        "<style>body{display:none}</style>",
        "<div x-init='run()'>x</div>",
        "<div>\n`<script>run()</script>`\n</div>",
    ];
    adding(Generator::Astro, "en/a.md", &cases, IS_CODE);
}

#[test]
fn prose_samples_and_plain_html_are_not_code() {
    let cases = [
        "A `<script>` tag, and `{braces}`.",
        "```html\n<script>run()</script>\n```",
        "<details>\n<summary>More</summary>\n\nText\n\n</details>",
        "<a href=\"https://example.com/?a=1&b=2\" title=\"x\">link</a> and <kbd>Ctrl</kbd>",
        "If a < b then c > d.",
        "While a <b holds, go on.",
        "import duties rose",
    ];
    adding(Generator::Astro, "en/a.md", &cases, Ok(()));
    adding(Generator::Astro, "en/a.mdx", &cases[..5], Ok(()));
    adding(
        Generator::Astro,
        "en/a.mdx",
        &["An escaped \\{brace\\}.", "1. Step\n\n    ```js\n    { a: 1 }\n    ```"],
        Ok(()),
    );
}

#[test]
fn mdx_imports_expressions_and_components_are_refused() {
    let cases = [
        "import fs from 'node:fs'",
        "export const a = run()",
        "{process.env.SECRET}",
        "Text {run()} text",
        "$ {run()} $",
        "<Include file=\"../.env\" />",
        "<a href={run()}>x</a>",
        "<a {...run()}>x</a>",
        "<div set:html=\"x\" />",
        "<script>run()</script>",
        // MDX has no indented code, and a fence ends with its list item.
        "    {run()}",
        "- ```\n{run()}",
    ];
    adding(Generator::Astro, "en/a.mdx", &cases, IS_CODE);
    adding(Generator::Docusaurus, "en/a.md", &["{run()}"], IS_CODE);
    adding(Generator::Docusaurus, "en/a.md", &["## Title {#own-id}"], Ok(()));
}

#[test]
fn mdx_that_would_break_the_build_is_refused() {
    let deep = "{".repeat(60_000);
    adding(
        Generator::Astro,
        "en/a.mdx",
        &["a {b", "I <3 tea", "<br>", "</div>", "<!-- note -->", &deep],
        DOES_NOT_PARSE,
    );
}

#[test]
fn template_tags_run_even_in_a_code_block() {
    adding(
        Generator::Jekyll,
        "en/a.md",
        &["{{ site.secret }}", "```\n{% include x %}\n```", "Text\n{: onclick=\"run()\"}"],
        IS_CODE,
    );
    adding(Generator::Hugo, "en/a.md", &["{{< readfile x >}}", "`{{% x %}}`"], IS_CODE);
    adding(Generator::Hugo, "en/a.md", &["{{ .Title }}"], Ok(()));
    adding(Generator::Zola, "en/a.md", &["{{ load() }}"], IS_CODE);
    adding(Generator::Other, "en/a.md", &["{{ x }}", "{% x %}"], IS_CODE);
    adding(Generator::Jekyll, "en/a.md", &["{{ open", "{% endif %}", "{% if a %}"], DOES_NOT_PARSE);
}

#[test]
fn prose_can_be_edited_around_code_but_the_code_cannot() {
    let body = "import Card from './Card.astro'\n\n<Card title=\"Old\" icon=\"star\">\n  Inside {year} words\n</Card>\n\n```js\n{ sample }\n```\n";
    let edit = |old, new| change(Generator::Astro, "en/a.mdx", body, old, new);
    for (old, new) in [("Inside", "Within"), ("\"Old\"", "\"New\""), ("{ sample }", "{ other }"), (" {year}", "")] {
        edit(old, new).unwrap();
    }
    let altering = [
        ("./Card", "./Other"),
        ("{year}", "{year()}"),
        ("star", "moon"),
        ("words", "{year}"),
        ("import Card from './Card.astro'\n", ""),
        ("```js\n", ""),
    ];
    for (old, new) in altering {
        says(edit(old, new).unwrap_err(), &["FORBIDDEN"]);
    }
    says(edit("</Card>", "").unwrap_err(), &["could not parse"]);
}

#[test]
fn text_inside_a_script_or_a_raw_block_stays_as_it_is() {
    let script = "<script>\nlet a = 1;\n\nlet b = 2;\n</script>\n";
    says(change(Generator::Astro, "en/a.md", script, "b = 2", "b = run()").unwrap_err(), &["FORBIDDEN"]);
    let raw = "{% raw %}{{ secret }}{% endraw %}";
    for new in ["{{ secret }}", "{{ secret }}{% raw %}{% endraw %}"] {
        says(change(Generator::Jekyll, "en/a.md", raw, raw, new).unwrap_err(), &["FORBIDDEN"]);
    }
}

#[test]
fn front_matter_values_are_held_to_the_same_rule() {
    let world = World::with(&[("en/a.md", &page("Page", ""))]);
    let set = |field: &str, value| world.edit("editor", "en/a.md", json!({"set": {field: value}}));
    for title in ["`<script>run()</script>`", "javascript:run()", "x\" onmouseover=\"run()", "[x](javascript:run())"] {
        says(set("title", json!(title)).unwrap_err(), &["FORBIDDEN"]);
    }
    says(set("tags", json!(["<img src=x onerror=run()>"])).unwrap_err(), &["FORBIDDEN"]);
    for title in ["JavaScript: The Good Parts", "Why Box<T> is \"fine\"", "Data: what we learnt"] {
        set("title", json!(title)).unwrap();
    }
}

#[test]
fn code_that_the_policy_allows_is_marked_at_confirmation() {
    let world = World::with(&[("en/a.mdx", &page("Page", "Hello"))]);
    world.amend(|policy| policy.types.get_mut("page").unwrap().allow.extend([Allow::Code]));
    says(world.replace("editor", "en/a.mdx", "Hello", "Hello {1 +}").unwrap_err(), &["could not parse"]);
    world.replace("editor", "en/a.mdx", "Hello", "Hello {name}").unwrap();
    let request = world.call("publish_content", json!({"items": [world.draft("en/a.mdx")]}));
    assert_eq!(world.show(&request)["changes"][0]["code"], json!(["{name}"]));
}

#[test]
fn a_move_cannot_turn_text_into_code() {
    let world = World::with(&[("en/a.md", &page("Page", "{run()}"))]);
    let step = json!({"id": world.draft("en/a.md")["id"], "expected_version": 1, "path": "en/a.mdx"});
    says(world.ask("editor", "create_plan", json!({"intent": "x", "move": [step]})).unwrap_err(), &["FORBIDDEN"]);
}

#[test]
fn what_one_generator_runs_although_it_looks_inert_is_code() {
    adding(Generator::Docusaurus, "en/a.md", &["```mdx-code-block\nexport const a = run()\n```"], IS_CODE);
    adding(Generator::Eleventy, "en/a.md", &["    <script>run()</script>", "    [x](javascript:run())"], IS_CODE);
    adding(Generator::Hugo, "en/a.md", &["## Title {x-init=\"run()\"}"], IS_CODE);
    adding(
        Generator::Hugo,
        "en/a.md",
        &["## Title {#own .wide}", "    <script>a sample</script>", "> ```\n> x\n> ```"],
        Ok(()),
    );
    adding(Generator::Jekyll, "en/a.md", &["```\n<script>run()</script>"], DOES_NOT_PARSE);
    let card = "<Card title=\"Old\" />";
    says(
        change(Generator::Astro, "en/a.mdx", card, "Old", "&lt;img src=x onerror=run()&gt;").unwrap_err(),
        &["FORBIDDEN"],
    );
    change(Generator::Astro, "en/a.mdx", card, "Old", "Q&A, tea &amp; cake").unwrap();
}

#[test]
fn a_pages_own_template_tags_cannot_be_used_to_spell_code() {
    let cases = [
        ("{% raw %}a{% endraw %}", "<{% raw %}script>run()<{% endraw %}/script>"),
        ("{{ site.empty }}", "[x](java{{ site.empty }}script:run())"),
        ("{{ site.empty }}", "[x]{{ site.empty }}(javascript:run())"),
        ("{% if no %}a{% endif %}", "<scr{% if no %}z{% endif %}ipt>run()"),
    ];
    for (old, new) in cases {
        says(change(Generator::Jekyll, "en/a.md", old, old, new).unwrap_err(), &["FORBIDDEN"]);
    }
    change(Generator::Jekyll, "en/a.md", "[Old]({{ site.url }}/a/), {{ page.year }}.", "Old", "New").unwrap();
}

#[test]
fn brackets_that_a_sample_leaves_open_do_not_lock_its_page() {
    change(Generator::Astro, "en/a.mdx", &format!("Old\n\n```\n{}```\n", "ESC[0m\n".repeat(300)), "Old", "New")
        .unwrap();
}

#[test]
fn a_link_cannot_hide_behind_references_that_use_up_the_parsers_budget() {
    let after = |uses: usize, target: &str| {
        format!("{}[click][x]\n\n[a]: /{}\n[x]: {target}", "[a] ".repeat(uses), "a".repeat(1_999))
    };
    adding(Generator::Jekyll, "en/a.md", &[&after(49, "/tea/")], Ok(()));
    adding(Generator::Jekyll, "en/a.md", &[&after(50, "javascript:run()"), &after(60, "//other.example")], IS_CODE);
}

#[test]
fn indentation_counts_towards_a_lists_depth() {
    let list = |lines: usize| -> String {
        (0..lines).map(|line| format!("{}{}a\n", "\t".repeat(50 * line), "- ".repeat(100))).collect()
    };
    adding(Generator::Astro, "en/a.md", &[&list(2)], Ok(()));
    adding(Generator::Astro, "en/a.md", &[&list(3)], DOES_NOT_PARSE);
}

#[test]
fn a_body_too_deep_to_check_stays_as_it_is_even_where_code_is_allowed() {
    let world = World::empty();
    world.amend(|policy| policy.types.get_mut("page").unwrap().allow.extend([Allow::Code]));
    world.import(&[("en/a.mdx", &page("Page", &format!("Intro {}", "(".repeat(201))))]);
    says(world.replace("editor", "en/a.mdx", "Intro", "<Broken").unwrap_err(), &["could not parse", "200 deep"]);
    world.edit("editor", "en/a.mdx", json!({"set": {"title": "Deep"}})).unwrap();
}

#[test]
fn an_unknown_generator_may_run_the_javascript_in_a_markdown_file() {
    let running = [
        "{run()}",
        "A {process.env.KEY} b",
        "{run`x`}",
        "{\n\nrun(\n\n)\n\n}",
        "import './run.js'",
        "export const a = 1",
        "<a href={'\\x6aavascript:x'}>b</a>",
        "<div>\n{run()}\n</div>",
        "export /**/const a = 1",
        "{location='javascript:x'}",
        "{a=>b}",
        "{typeof'}'+run()}",
        "{typeof\"}\"+run()}",
        "{typeof\"\\\"}\"+run()}",
        "{void/}/+run()}",
        "{a/ /}/+run()}",
        "{/*}*/run()}",
        "<A {...{href: 'javascript:x'}} />",
        "    ```\n```\n{run()}\n```\n    ```",
    ];
    adding(Generator::Other, "en/a.md", &running, IS_CODE);
    adding(Generator::Astro, "en/a.md", &running[..6], Ok(()));
    let inert = [
        "$\\frac{a}{n+1}$",
        "$\\sum_{i=0}^{n}$",
        "    { \"port\": 80 }",
        "Send { \"version\": \"1.2\" } for $x^{n/2}$.",
        "import duties apply.",
        "export the data first.",
        "## A {#id}",
        "## A {/*id*/}",
        "`{run()}` \\{run()}",
        "```js\nimport a from 'a'\n{run()}\n```",
    ];
    adding(Generator::Other, "en/a.md", &inert, Ok(()));
    change(Generator::Other, "en/a.md", "A Vec<T>, a {b.c} and <https://a.example>.", "and", "or `{}`").unwrap();
    let chinese = format!("Intro. 当 a<b 时，{}\n\n```\n{{\n```\n\n{}", "茶".repeat(2_000), "茶".repeat(20_000));
    change(Generator::Other, "en/a.md", &chinese, "Intro", "Start").unwrap();
    adding(Generator::Other, "en/a.md", &["{run()}"], Err("may run braces and imports outside backticks as MDX"));
    let unreadable = format!("Intro. {{{}}}", "a + ".repeat(600));
    let refusal = change(Generator::Other, "en/a.md", &unreadable, "Intro", "Start").unwrap_err();
    assert!(refusal.message.contains("may read it as MDX, where the JavaScript"), "{refusal}");
}
