use proptest::prelude::*;
use serde_json::{Value, json};

use crate::Page;

const YAML: &str = "---\n# Why\ntitle: >\n  Folded\n  text\ntags:\n- a\n- b\n\nnested:\n  title: inner\n---\nBody\n";
const TOML: &str = "+++\n# Why\ntitle = \"\"\"\nLong\ntext\"\"\" # kept\ntags = [\n  \"a\",\n]\n\n[nested]\ntitle = \"inner\"\n+++\nBody\n";

fn fault(source: &str) -> String {
    Page::parse(source).unwrap_err().to_string()
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    for clean in [YAML, TOML] {
        let expected = Page::parse(clean).unwrap();
        for variant in [format!("\u{feff}{clean}"), format!("\n\n{clean}"), clean.replace("---\n", "--- \n")] {
            let page = Page::parse(&variant).unwrap();
            assert_eq!((page.fields(), page.body()), (expected.fields(), "Body\n"));
        }
        assert_eq!(Page::parse(&clean.replace('\n', "\r\n")).unwrap().field("TAGS"), expected.field("tags"));
    }
}

#[test]
fn front_matter_that_cannot_be_read_is_never_taken_for_body_text() {
    assert!(fault("---\ndraft: true\n\nBody").starts_with("line 1: the front matter has no closing ---"));
    assert!(fault("---\rdraft: true\r---\rBody").contains("carriage return"));
    assert!(fault("{\n  \"draft\": true\n}\nBody").contains("must be YAML"));
    assert!(fault("---js\n{ draft: true }\n---\nBody").contains("must be YAML"));
    assert!(fault("#+TITLE: A\n#+DRAFT: true\nBody").contains("must be YAML"));
    assert_eq!(fault("---\ntags: a\ntags: b\n---\n"), "line 3: invalid YAML: `tags` appears twice; remove one");
    assert!(fault("+++\ntitle = \"A\"\ndraft = yes\n+++\n").starts_with("line 3: invalid TOML"));
}

#[test]
fn yaml_that_expands_without_end_is_refused() {
    let levels: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    assert!(fault(&format!("---\na0: &a0 x\n{levels}---\n")).contains("invalid YAML"));
}

#[test]
fn front_matter_may_be_as_long_and_as_deep_as_its_limits() {
    for (fence, key) in [("---", "a: "), ("+++", "a = ")] {
        let page = |value: String| format!("{fence}\n{key}{value}\n{fence}\n");
        let long = |bytes: usize| page(format!("'{}'", "x".repeat(bytes - key.len() - "''\n".len())));
        // The front matter itself is the first level.
        let deep = |levels: usize| page("[".repeat(levels - 1) + &"]".repeat(levels - 1));
        assert!(Page::parse(&long(128 * 1024)).is_ok() && Page::parse(&deep(32)).is_ok(), "{fence}");
        assert!(fault(&long(128 * 1024 + 1)).contains("128 KiB"));
        assert!(fault(&deep(33)).contains("more than 32 deep"), "{}", fault(&deep(33)));
    }
}

#[test]
fn yaml_may_have_50000_keys_and_values() {
    // The front matter, its key and the list count too.
    let page = |nodes: usize| format!("---\na: [{}]\n---\n", "1,".repeat(nodes - 3));
    assert!(Page::parse(&page(50_000)).is_ok());
    assert!(fault(&page(50_001)).contains("too many values"));
}

#[test]
fn only_a_clear_yes_leaves_a_page_discoverable() {
    let is_discoverable = |lines: &str| Page::parse(&format!("---\n{lines}\n---\n")).unwrap().allows_public_discovery();
    for lines in [
        "publicDiscovery: false",
        "PublicDiscovery: No",
        "public_discovery: 'off'",
        "publicDiscovery:",
        "params:\n  publicdiscovery: 0",
    ] {
        assert!(!is_discoverable(lines), "{lines}");
    }
    assert!(is_discoverable("title: A") && is_discoverable("publicDiscovery: yes"));
}

#[test]
fn an_assignment_that_would_change_another_field_is_refused() {
    let page = Page::parse("---\ntitle: &name Tea\nheading: *name\n---\n").unwrap();
    assert!(page.with_field("title", Some(&json!("Coffee"))).is_err());
}

proptest! {
    #![proptest_config(soup::seeded(256))]

    #[test]
    fn any_value_is_stored_as_given_and_touches_nothing_else(
        source in prop::sample::select(vec![YAML, TOML]),
        key in "title|tags|new",
        text in prop_oneof![any::<String>(), "(?s).{0,9}", "(No|null|1e3|2031-03-03|---|\\+\\+\\+|a: b| #|\n|\"|'){0,3}"],
        shape in 0..3,
    ) {
        let value = [Some(json!(text)), Some(json!([text, "b"])), None::<Value>].into_iter().nth(shape as usize).unwrap();
        let edited = Page::parse(source).unwrap().with_field(&key, value.as_ref()).unwrap();
        let page = Page::parse(&edited).unwrap();
        prop_assert_eq!(page.field(&key), value.as_ref());
        prop_assert_eq!(page.field("nested"), Some(&json!({"title": "inner"})));
        prop_assert!(edited.contains("\n# Why\n") && page.body() == "Body\n");
    }
}
