//! Markdown, MDX, HTML and template tags, which several crates read.

use proptest::prelude::*;

use crate::{Tokens, soup_or_mutated};

#[rustfmt::skip]
pub const TOKENS: Tokens = &[
    "a", "é", "日", " ", "    ", "\t", "\n", "\n\n", "\r\n", "\r", "\u{feff}", "\u{202e}", "\\", "\"", "'", "=", "/", ":",
    "# ", "## a", "{#a}", "---", "===", "- ", "1. ", "> ", "*", "_", "~~", "|", "|-|", "`", "``", "```", "~~~", ":::",
    "[", "]", "(", ")", "![", "](", "](/a)", "[a]", "[a]: /b", "[^a]", "[^a]: ", "]: #", "https://a.example/", "www.",
    "<", ">", "</", "/>", "<a", "<a>", "</a>", " href=", " srcset=", " onclick=", "<div>", "</div>", "<A", "<A>", "</A>",
    "<script>", "</script>", "<svg", "<!--", "-->", "<?", "&", "&amp;", "&#x202E;", "javascript:",
    "{", "}", "{{", "}}", "{{<", ">}}", "{%", "%}", "{% if a %}", "{% endif %}", "{% comment %}", "{% endcomment %}",
    "{% highlight a %}", "{#", "#}", "{:", "/*", "*/", "//", "import ", "export ",
];

const PAGE: &str = r#"import Tabs from './Tabs.astro'

# Thé *vert* {#tea}

See [the `guide`](/en/guide/#steep "Guide"), [more][ref] and ![a pot](./pot.png), or https://tea.example/.[^1]

<Tabs label="日本茶" level={2}>
  <a href="/shop/">Shop</a> {/* soon */} &amp; <img src="a.png" alt="">
</Tabs>

> - One
>   ```js
>   run(`a`)
>   ```

| Tea | Price |
| --- | ----- |
| Sencha | {{ price }} |

{% if open %}<!-- a note -->{% endif %} {{< figure src="a" >}}

[ref]: https://tea.example/more
[^1]: A note.
"#;

pub fn text() -> impl Strategy<Value = String> {
    soup_or_mutated(PAGE, TOKENS)
}
