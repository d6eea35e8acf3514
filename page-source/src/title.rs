//! What a page is called, on both gateways.

use percent_encoding::percent_decode_str;
use shared::{
    ids::{FieldName, PagePath},
    policy::{Allow, Policy},
    reading::value_as_text,
};

use crate::{Address, Dialect, Outline, Page, plain_text, visible_markdown, visible_value};

const LONGEST_BYTES: usize = 500;

impl Page<'_> {
    /// Its `title`, a heading that names the whole page, or the words of its name: the first of these
    /// that someone with this access may see. It is one line.
    pub fn title(&self, policy: &Policy, path: &PagePath, address: &Address, access: Allow) -> String {
        let dialect = Dialect::of(policy.site.generator, path);
        let kind_of = |name: &str| {
            let content_type = policy.place(path)?.content_type;
            content_type.fields.get(name).filter(|_| content_type.allows_field(name, access)).map(|field| field.kind)
        };
        let stated = || visible_value(self.field(FieldName::TITLE)?, kind_of(FieldName::TITLE)?, dialect);
        stated()
            .and_then(|title| one_line(&value_as_text(&title)))
            .or_else(|| one_line(&kind_of(FieldName::BODY).and_then(|_| main_heading(self.body(), dialect))?))
            .or_else(|| one_line(&name_in(&address.url)))
            .or_else(|| one_line(&policy.site.title))
            .unwrap_or_else(|| address.url.clone())
    }
}

/// The first heading, if it is the only one of level 1 or opens the page. Any other names just its section.
fn main_heading(body: &str, dialect: Dialect) -> Option<String> {
    let dialect = dialect.shown_by(body);
    let mut headings = Outline::of(body, dialect).headings.into_iter();
    let first = headings.next();
    let opening = visible_markdown(&body[..first.as_ref().map_or(body.len(), |first| first.range.start)], dialect);
    html_heading(&opening).or_else(|| {
        let first = first?;
        let is_main = match first.level {
            1 => headings.all(|later| later.level > 1) || plain_text(&opening, dialect).is_empty(),
            // A logo may stand for the page's name.
            _ => plain_text(&opening, dialect).is_empty() && !opening.contains("![") && !opening.contains("<img"),
        };
        is_main.then_some(first.text)
    })
}

/// An `<h1>` with no words before it, as a README has to centre its name.
fn html_heading(opening: &str) -> Option<String> {
    let (before, heading) = opening[..opening.find("</h1>")?].split_once("<h1")?;
    let words = |html: &str| plain_text(html, Dialect::default());
    let is_code = before.contains(['`', '~']) || before.ends_with("    ") && before.trim().is_empty();
    let title = (words(before).is_empty() && !is_code).then(|| words(&format!("<h1{heading}")))?;
    // What a template or an expression would put there is unknown.
    (!title.is_empty() && !title.contains('{')).then_some(title)
}

/// The URL has the file's name, or an index's folder. Where a slug replaces that, no visitor sees it.
fn name_in(url: &str) -> String {
    let url = percent_decode_str(url).decode_utf8_lossy();
    let name = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    name.trim_end_matches(".html").replace(['-', '_'], " ")
}

fn one_line(title: &str) -> Option<String> {
    let words: Vec<_> = title[..title.floor_char_boundary(LONGEST_BYTES)].split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}

#[test]
fn a_title_is_stated_or_names_the_whole_page_or_comes_from_its_name() {
    let policy: Policy = toml::from_str(
        r#"site.title = "Tea"
        [types.page]
        extensions = ["md"]
        allow = ["read", "public"]
        fields.title = { kind = "text", allow = ["read"] }
        fields.body = { kind = "markdown", allow = ["public"] }"#,
    )
    .unwrap();
    let title = |path: &str, source: &str, access| {
        let (path, page) = (path.parse().unwrap(), Page::parse(source).unwrap());
        page.title(&policy, &path, &Address::of(&policy, &path, &page).unwrap(), access)
    };
    for (path, source, expected) in [
        ("a.md", "---\ntitle: Unseen\n---\n![Logo](a.png)\n\n# Main <!-- hidden -->\n\n## Part\n", "Main"),
        ("a.md", "<!-- hidden -->\r\n\r\n## Opening\r\n\r\n## Next\r\n", "Opening"),
        ("a.md", "<p><img src=a.png></p>\n<h1 align=center>My\n<b>Tool</b></h1>\n\n## Install\n", "My Tool"),
        ("a.md", "<h1><img src=a.png></h1>\n\n# Main\n", "Main"),
        ("a.md", "    <h1>Sample</h1>\n\n# Main\n", "Main"),
        ("a.md", "<h1>{{ page.name }}</h1>\n", "a"),
        ("my-tool.md", "![](logo.png)\n\n## Install\n", "my tool"),
        ("tags.md", "`<h1>Sample</h1>`\n", "tags"),
        ("a.md", "# First\n\n# Second\n", "First"),
        ("text/3058-try_trait-v2.md", "- Feature\n\n## Summary\n\n# Questions\n", "3058 try trait v2"),
        ("text/thé-vert/index.md", "- Feature\n\n# Summary\n\n# Motivation\n", "thé vert"),
        ("green-tea/README.md", "#\n", "green tea"),
        ("unseen.md", "---\nslug: our-news\n---\n", "our news"),
        ("index.md", "Welcome.", "Tea"),
    ] {
        assert_eq!(title(path, source, Allow::Public), expected);
    }
    assert_eq!(title("a.md", "---\ntitle: \" Two\\n lines\"\n---\n", Allow::Read), "Two lines");
    assert_eq!(title("a.md", "---\ntitle: {unseen: 1}\n---\n# Unseen\n", Allow::Read), "a");
}
