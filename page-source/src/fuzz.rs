//! Made-up pages, through everything that reads one.

use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use shared::policy::{Generator, Kind, Policy};
use soup::{Tokens, assert_linear, markdown, mutated, seeded, soup};

use crate::{
    Address, Dialect, Outline, Page, field_as_markdown, plain_text,
    visible::{Region, may_hide, regions},
    visible_markdown, visible_with_ids,
};

#[rustfmt::skip]
const FRONT_MATTER: Tokens = &[
    "---\n", "+++\n", "...\n", "\n", "\r\n", "\r", "\u{feff}", " ", "  ", "\t", "title", "Title", "tags", "a", "é", "1", ".",
    ": ", ":", " = ", "- ", ",", "[", "]", "{", "}", "[[", "]]", "\"", "'", "\"\"\"", "\\", "#", "|", ">", "&a ", "*a", "<<: ",
    "? ", "!!str ", "null", "true", "2031-03-03",
];
const YAML: &str = "---\n# Why\ntitle: >\n  Thé\n  vert\ntags:\n- a\n- &b b\nextra: {a: [1, *b]}\n---\nBody\n";
const TOML: &str = "+++\n# Why\ntitle = \"Thé\" # kept\ntags = [\n  'a',\n]\n\n[extra]\na.b = 2031-03-03\n+++\nBody\n";

#[rustfmt::skip]
const HIDDEN: Tokens = &[
    "\n", "\r", " ", "日", "## a ", "---", "`", "{", "{/*", "{/*a*/}", "<!-- #a -->", "{#a}", "<Note>", "<template>",
    "</template>", "<script>", "{% comment %}", "import a from 'a'",
];

#[rustfmt::skip]
const URLS: Tokens = &[
    "/", "\\", ".", "..", "%2f", "%2e", "%", "@", ":", "?", "?p=1", "#", " ", "-", "a", "É", "https:", "index", ".html",
    "2031-3-3", "{", "}", "{{", "}}", "{title}", "{slug}", "{path}", "{categories}", "{year}", "{locale}", ":title",
    ":categories", "{{ slug }}", "{{ title | slugify }}",
];
const GENERATORS: [&str; 7] = ["astro", "docusaurus", "eleventy", "hugo", "jekyll", "zola", "other"];

fn source() -> impl Strategy<Value = String> {
    let fenced = (select(&["---\n", "+++\n"]), soup(FRONT_MATTER));
    let fenced = fenced.prop_map(|(fence, lines)| format!("{fence}{lines}\n{fence}Body\n"));
    prop_oneof![soup(FRONT_MATTER), fenced, mutated(YAML, FRONT_MATTER), mutated(TOML, FRONT_MATTER)]
}

fn dialect() -> impl Strategy<Value = Dialect> {
    (select(&[Generator::Hugo, Generator::Zola, Generator::Other]), any::<bool>())
        .prop_map(|(generator, is_mdx)| Dialect { generator, is_mdx })
}

fn address(generator: &str, path: &str, fields: &[(&str, Value)]) -> Option<Address> {
    let site = json!({"generator": generator, "locales": ["en", "fr"]});
    let policy: Policy =
        serde_json::from_value(json!({"site": site, "types": {"page": {"extensions": ["md"]}}})).ok()?;
    Address::of(&policy, &path.parse().ok()?, &Page::parse(&Page::compose(fields, "")).ok()?)
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_file_is_read_whole_or_refused_at_one_of_its_lines(source in source()) {
        match Page::parse(&source) {
            Ok(page) => prop_assert!(source.ends_with(page.body()) && page.source() == source),
            Err(error) => prop_assert!((1..=source.split(['\n', '\r']).count()).contains(&error.line), "{}", error),
        }
    }

    #[test]
    fn no_body_changes_a_field(source in source(), body in source()) {
        let Ok(before) = Page::parse(&source) else { return Ok(()) };
        let edited = before.with_body(&body);
        let after = Page::parse(&edited).unwrap();
        prop_assert_eq!(after.fields(), before.fields());
        prop_assert_eq!(after.body().trim_start_matches('\u{feff}'), body.trim_start_matches('\u{feff}'));
    }

    #[test]
    fn an_assignment_changes_one_field_or_is_refused(source in source(), value in proptest::option::of(soup(FRONT_MATTER))) {
        let (Ok(before), value) = (Page::parse(&source), value.map(Value::from)) else { return Ok(()) };
        let Ok(edited) = before.with_field("tags", value.as_ref()) else { return Ok(()) };
        let after = Page::parse(&edited).unwrap();
        prop_assert_eq!(after.fields().get("tags"), value.as_ref());
        prop_assert_eq!((after.field("title"), after.field("extra")), (before.field("title"), before.field("extra")));
        prop_assert_eq!(after.body(), before.body());
    }

    #[test]
    fn regions_are_in_order_and_the_quick_look_misses_no_hidden_one(text in markdown::text(), dialect in dialect()) {
        let found = regions(&text, dialect);
        prop_assert!(found.iter().all(|(range, _)| text.get(range.clone()).is_some_and(|it| !it.is_empty())));
        prop_assert!(found.is_sorted_by(|one, next| one.0.end <= next.0.start));
        prop_assert!(may_hide(&text, dialect) || found.iter().all(|(_, region)| *region == Region::Code));
    }

    #[test]
    fn visible_text_only_lacks_characters_whatever_the_line_ends(text in markdown::text(), dialect in dialect()) {
        let text = text.replace('\r', "");
        let (visible, mut written) = (visible_markdown(&text, dialect), text.chars());
        prop_assert!(visible.chars().all(|shown| written.any(|next| next == shown)));
        prop_assert_eq!(&visible_markdown(&text.replace('\n', "\r\n"), dialect), &visible);
        let plain = plain_text(&visible, dialect);
        prop_assert!(!plain.contains("  ") && !plain.contains(|c: char| c.is_control() && c != '\n'));
    }

    #[test]
    fn a_field_of_plain_text_is_shown_as_it_is(text in markdown::text(), dialect in dialect()) {
        let markdown = field_as_markdown(&text.as_str().into(), Kind::Text);
        let spaced = text.replace(char::is_control, " ");
        prop_assert_eq!(plain_text(&markdown, dialect), spaced.split_whitespace().collect::<Vec<_>>().join(" "));
        prop_assert!(Outline::of(&markdown, dialect).headings.is_empty());
    }

    #[test]
    fn an_outline_covers_the_text_and_each_anchor_finds_its_own_section(text in markdown::text(), dialect in dialect()) {
        let outline = Outline::of(&text, dialect);
        prop_assert_eq!(&outline.parts().map(|(_, range)| &text[range]).collect::<String>(), &text);
        for heading in &outline.headings {
            prop_assert_eq!(outline.section(&heading.anchor), Some(heading.range.clone()));
            prop_assert!(text.get(heading.range.clone()).is_some());
        }
    }

    #[test]
    fn a_url_is_a_plain_path_whatever_the_file_says(
        generator in select(&GENERATORS),
        path in "(_posts/|blog/|docs/|src/|content/|fr/|01-a/){0,3}(index|_index|README|2031-3-3|[-_. é0-9]){1,4}\\.md",
        fields in proptest::collection::btree_map(select([Address::KEYS, &["title", "date", "categories"]].concat()), soup(URLS), 0..4),
    ) {
        let fields: Vec<_> = fields.into_iter().map(|(key, value)| (key, value.into())).collect();
        let Some(found) = address(generator, &path, &fields) else { return Ok(()) };
        for url in found.aliases.iter().chain([&found.url]) {
            let path = url.split_once('?').filter(|(_, query)| crate::is_plain_permalink(query)).map_or(&**url, |it| it.0);
            prop_assert!(path.starts_with('/') && !path.contains("//") && !path.split('/').any(|part| part == ".."));
            prop_assert!(path.chars().all(|c| c.is_ascii_graphic() && !r"\:?#".contains(c)), "{}", url);
        }
    }
}

#[test]
#[ignore = "timed"]
fn markdown_is_read_in_linear_time() {
    for tokens in [markdown::TOKENS, HIDDEN] {
        assert_linear(tokens, |text| {
            for dialect in [false, true].map(|is_mdx| Dialect { is_mdx, ..Dialect::default() }) {
                plain_text(&visible_with_ids(text, dialect), dialect);
                Outline::of(text, dialect);
            }
        });
    }
}

#[test]
#[ignore = "timed"]
fn front_matter_is_read_in_linear_time() {
    assert_linear(FRONT_MATTER, |text| {
        let text = &text[..text.floor_char_boundary(text.len() / 2)];
        for source in [format!("---\na: {text}\n---\n"), format!("+++\na = {text}\n+++\n")] {
            drop(Page::parse(&source).map(|page| page.with_field("a", None)));
        }
    });
}

#[test]
#[ignore = "timed"]
fn a_url_is_found_in_linear_time() {
    assert_linear(URLS, |text| {
        let value = &text[..text.floor_char_boundary(text.len() / 8)];
        let fields = ["permalink", "url", "title", "categories"].map(|key| (key, value.into()));
        GENERATORS.into_iter().for_each(|generator| drop(address(generator, "_posts/a.md", &fields)));
    });
}
