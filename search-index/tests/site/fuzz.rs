//! Made-up pages and queries, and values that KV has damaged.

use std::sync::LazyLock;

use pollster::block_on;
use proptest::{prelude::*, sample::select};
use search_index::{Cache, ListPages};
use serde_json::{Value, json};
use shared::{limits::SNIPPET_CODE_POINTS, refusal::Code};
use soup::{Tokens, altered, assert_linear, damaged, markdown, seeded, soup};

use crate::support::{Fixture, Memory, page};

#[rustfmt::skip]
const QUERIES: Tokens = &[
    " ", " ", "\"", "“", "”", "`", "-", ".", ":", "::", "_", "+", "#", "*", "(", "\u{ad}", "\u{301}", "the", "A", "OR", "steep",
    "stepe", "green", "tea", "Thé", "getLeaves", "v1", "85", "0", "茶", "緑茶", "차를", "ชา", "شاي", "İ", "ß", "ﬁ",
];
const MANIFEST: &str = "default/manifest";

static VALUES: LazyLock<std::collections::BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let pages = [
        ("en/green.md", page("Green tea", "Steep green tea briefly.\n\n## Water\n\nCall `getLeaves` in v1.85.0.")),
        ("ja/green.md", page("緑茶", "緑茶を淹れる。")),
        ("en/black.md", page("Black tea", "Steep it for longer than green tea.")),
    ];
    Fixture::of(&pages).store.values
});

fn site_with(changed: impl IntoIterator<Item = (String, Vec<u8>)>) -> Fixture {
    let store = Memory { values: VALUES.clone().into_iter().chain(changed).collect(), ..Memory::default() };
    Fixture { name: "default".parse().unwrap(), store, cache: Cache::new(usize::MAX) }
}

/// Every way to read a site gives an answer, or a refusal that blames no caller.
fn assert_answers(fixture: &Fixture) {
    let site = fixture.site();
    let searches = ["green tea", "\"steep green\"", "stepe", "緑茶", "v1.85"]
        .map(|query| block_on(site.search(&serde_json::from_value(json!({"query": query})).unwrap())).map(drop));
    let fetches = [json!({"id": "p1"}), json!({"id": "/en/green/", "section": "body#water"})]
        .map(|arguments| block_on(site.fetch(&serde_json::from_value(arguments).unwrap())).map(drop));
    let list = block_on(site.list(&ListPages::default())).map(drop);
    for refusal in searches.into_iter().chain(fetches).chain([list]).filter_map(Result::err) {
        assert!(matches!(refusal.code, Code::Unavailable | Code::NotFound), "{refusal}");
    }
}

fn damaged_value() -> impl Strategy<Value = (String, Vec<u8>)> {
    // A segment has no checksum, and its dictionary's library trusts what it is given.
    let values = VALUES.clone().into_iter().filter(|(key, _)| key != "default/blobs/1");
    select(Vec::from_iter(values)).prop_flat_map(|(key, value)| (Just(key), damaged(value)))
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_damaged_value_is_read_or_refused(value in damaged_value()) {
        assert_answers(&site_with([value]));
    }

    #[test]
    fn a_manifest_that_is_wrong_is_read_or_refused(manifest in altered(serde_json::from_slice::<Value>(&VALUES[MANIFEST]).unwrap())) {
        assert_answers(&site_with([(MANIFEST.to_owned(), manifest.to_string().into())]));
    }

    #[test]
    fn each_hit_of_any_query_can_be_fetched(query in soup(QUERIES)) {
        let site = site_with([]);
        for hit in site.hits(&query) {
            prop_assert!(site.fetch(json!({"id": hit.id, "section": hit.section})).is_ok(), "{}", hit.section);
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_page_is_found_by_its_title_and_cited_where_it_can_be_fetched(
        body in markdown::text(),
        path in select(&["en/a.md", "ja/a.mdx"]),
        query in soup(markdown::TOKENS),
    ) {
        let site = Fixture::of(&[(path, page("Zebrafish", &body))]);
        let hits = site.hits(&format!("zebrafish {}", query.replace(['"', '“', '”', '«', '»', '„'], " ")));
        prop_assert_eq!(hits.len(), 1);
        prop_assert!(hits[0].snippet.chars().count() <= SNIPPET_CODE_POINTS);
        prop_assert!(site.fetch(json!({"id": "p0", "section": hits[0].section})).is_ok(), "{}", hits[0].section);
    }
}

#[test]
#[ignore = "timed"]
fn a_page_is_indexed_in_linear_time() {
    for tokens in [QUERIES, markdown::TOKENS] {
        assert_linear(tokens, |text| drop(Fixture::of(&[("en/a.md", page("A", text))])));
    }
}
