//! The limits of a query and of a list, from both sides.

use pollster::block_on;
use search_index::{Cache, ListPages};
use serde_json::json;

use crate::support::{Fixture, page};

#[test]
fn a_query_has_four_phrases_and_two_corrections() {
    let words = ["apple", "cherry", "damson", "elder", "quince"];
    let site = Fixture::of(&[("en/a.md", page("Fruit", &words.map(|word| format!("{word} jam")).join(", ")))]);
    let note =
        |count: usize| site.note(&words[..count].iter().map(|word| format!("\"{word} jam\" ")).collect::<String>());
    assert_eq!(note(4), None);
    assert!(note(5).unwrap().contains("too many"));
    let corrected = site.note("cherrry damsson quinnce").unwrap();
    assert_eq!(
        ["cherrry", "damsson", "quinnce"].iter().filter(|typo| corrected.contains(**typo)).count(),
        2,
        "{corrected}"
    );
}

#[test]
fn a_search_and_a_list_go_only_so_far() {
    let site = Fixture::of(&(0..1_030).map(|number| (format!("posts/{number}.md"), "tea")).collect::<Vec<_>>());
    let search = |limit: usize, skipped: usize| {
        site.search(json!({"query": "tea", "limit": limit, "cursor": skipped.to_string()}))
    };
    assert_eq!(search(20, 980).unwrap().next_cursor.unwrap(), "1000");
    let last = search(20, 1_000).unwrap();
    assert_eq!((last.results.len(), last.next_cursor), (20, None));
    assert!(search(21, 0).unwrap_err().message.contains("1 to 20") && search(1, 1_001).is_err());

    let list = |limit| block_on(site.site().list(&ListPages { limit: Some(limit), ..ListPages::default() }));
    assert_eq!(list(200).unwrap().pages.len(), 200);
    assert!(list(201).err().unwrap().message.contains("1 to 200"));
}

#[test]
fn a_cache_of_56_mib_serves_a_site_with_80_and_a_half_of_segments_and_no_more() {
    let search = |bytes: usize| {
        let mut site =
            Fixture::of(&[("en/a.md", "tea")]).with_in_manifest("/generations/0/segments/0/bytes", bytes.into());
        site.cache = Cache::new(56 << 20);
        site.search(json!({"query": "tea"}))
    };
    assert_eq!(search(161 << 19).unwrap().results.len(), 1);
    assert!(search((161 << 19) + 1).unwrap_err().message.contains("too large"));
}
