use pollster::block_on;
use search_index::{ListPages, Manifest, manifest_key};
use serde_json::json;
use shared::refusal::Code;

use crate::support::{Fixture, page};

const GUIDE: &str = "---\ntitle: Guide\ntags: [a, b]\naliases: [/old/]\n---\nIntro.\n\n## Größe\n\nOne.\n\n### Deep\n\nTwo.\n\n## End\n";

#[test]
fn a_page_is_fetched_by_id_by_url_and_by_where_it_was() {
    let site = Fixture::of(&[("en/guide.md", GUIDE)]);
    let fetched = site.fetch(json!({"id": "p0"})).unwrap();
    assert_eq!(json!(fetched.metadata), json!({"type": "page", "locale": "en", "fields": {"tags": ["a", "b"]}}));
    assert!(fetched.text.starts_with("Intro.") && fetched.text.ends_with("## End\n"));
    for id in [
        &fetched.url,
        "/docs/en/guide",
        "/en/Guide/index.html?x=1",
        "en/guide#footnote",
        "https://example.com/docs/old",
        "example.com/docs/en/guide/",
        "//www.Example.com/docs/en/guide",
        "pressgate://pages/p0",
        "/pages/p0.json",
        "/pages/en/guide.md",
        "/sites/pages/pages/p0.md",
        "https://search.example/sites/default/pages/p0.md?x=1",
    ] {
        assert_eq!(site.fetch(json!({"id": id})).unwrap(), fetched, "{id}");
    }
    for id in [
        "",
        "p1",
        "https://example.org/docs/en/guide",
        "example.org/docs/en/guide",
        "../en/guide",
        "/pages/p1.md",
        "/other/p0.md",
        "https://example.org/pages/en/guide.md",
    ] {
        assert_eq!(site.fetch(json!({"id": id})).unwrap_err().code, Code::NotFound, "{id}");
    }
}

#[test]
fn a_section_comes_with_its_subsections() {
    let site = Fixture::of(&[("en/guide.md", GUIDE)]);
    let section = |section: &str| site.fetch(json!({"id": "p0", "section": section})).map(|fetched| fetched.text);
    assert_eq!(section("body#größe").unwrap(), "## Größe\n\nOne.\n\n### Deep\n\nTwo.\n\n");
    assert_eq!(site.fetch(json!({"id": "/en/guide#gr%C3%B6%C3%9Fe"})).unwrap().text, section("body#größe").unwrap());
    assert_eq!(section("tags").unwrap(), r#"["a","b"]"#);
    assert!(section("body#absent").unwrap_err().message.ends_with("body#größe, body#deep, body#end"));
}

#[test]
fn a_hit_cites_an_anchor_that_the_site_has_and_that_can_be_fetched() {
    let body = "## `use(a)` {/*use*/}\n\nquoll {/* qzx */}\n\n## Props {magpie}\n\n## 🎉\n\nemu";
    let site = Fixture::of(&[("en/a.md", page("A", body))]);
    let sections = ["quoll", "magpie", "emu"].map(|query| site.hits(query).remove(0).section);
    assert_eq!(sections, ["body#use", "body#props-magpie", "body"]);
    assert_eq!(site.hits("quoll")[0].snippet, "use(a) quoll");
    assert_eq!(site.fetch(json!({"id": "/pages/p0.md#use"})).unwrap().text, "## `use(a)` {#use}\n\nquoll \n\n");
    let refusal = site.fetch(json!({"id": "p0", "section": "body#absent"})).unwrap_err();
    assert!(refusal.message.ends_with("body#use, body#props-magpie"));
}

#[test]
fn a_long_page_comes_in_parts() {
    let body = "A line of a long page.\n".repeat(6_000);
    let site = Fixture::of(&[("posts/long.md", &body)]);
    let (mut joined, mut cursor, mut parts) = (String::new(), None, 0);
    while parts == 0 || cursor.is_some() {
        let fetched = site.fetch(json!({"id": "p0", "cursor": cursor})).unwrap();
        (joined, cursor, parts) = (joined + &fetched.text, fetched.next_cursor, parts + 1);
    }
    assert_eq!((joined, parts), (body, 3));
}

#[test]
fn a_long_field_or_heading_does_not_swell_every_result() {
    let long = "word ".repeat(20_000);
    let site = Fixture::of(&[("en/a.md", format!("---\ntags: {long}\n---\nzebra {long}\n---\n"))]);
    assert!(json!(site.fetch(json!({"id": "p0"})).unwrap().metadata).to_string().len() < 200);
    assert!(site.fetch(json!({"id": "p0", "section": "tags"})).unwrap().next_cursor.is_some());
    assert_eq!(site.hits("zebra")[0].section, "body");
}

#[test]
fn a_list_has_each_page_once_in_the_order_of_urls() {
    let site = Fixture::of(&["en/c.md", "de/a.md", "en/a.md", "en/b.md"].map(|path| (path, page(path, ""))));
    let mut list = ListPages { locale: Some("en".parse().unwrap()), limit: Some(2), ..ListPages::default() };
    let mut next = || {
        let listing = block_on(site.site().list(&list)).unwrap();
        list.cursor = listing.next_cursor;
        (
            listing.pages.into_iter().map(|page| page.title).collect::<Vec<_>>().join(" "),
            listing.total,
            list.cursor.is_some(),
        )
    };
    assert_eq!([next(), next()], [("en/a.md en/b.md".to_owned(), 3, true), ("en/c.md".to_owned(), 3, false)]);
}

#[test]
fn a_list_merges_segments_and_neither_shows_nor_counts_a_page_with_a_tombstone() {
    let mut site = Fixture::of(&["en/d.md", "de/a.md", "en/a.md", "en/c.md"].map(|path| (path, page(path, ""))));
    let key = manifest_key(&site.name);
    let read = |site: &Fixture| serde_json::from_slice::<Manifest>(&site.store.values[&key]).unwrap();
    let mut manifest = read(&site);
    site.store.publish(&site.name, &["en/b.md", "en/e.md"].map(|path| (path, page(path, ""))));
    manifest.generations[0].segments[0].tombstones = vec![1, 3];
    manifest.generations[0].segments.append(&mut read(&site).generations[0].segments);
    site.store.values.insert(key, serde_json::to_vec(&manifest).unwrap());
    for locale in [None, Some("en".parse().unwrap())] {
        let mut list = ListPages { locale, limit: Some(3), ..ListPages::default() };
        let first = block_on(site.site().list(&list)).unwrap();
        list.cursor = first.next_cursor;
        let second = block_on(site.site().list(&list)).unwrap();
        let titles: Vec<_> = first.pages.iter().chain(&second.pages).map(|page| &page.title).collect();
        assert_eq!(titles, ["en/a.md", "en/b.md", "en/d.md", "en/e.md"]);
        assert_eq!((first.total, second.total, second.next_cursor), (4, 4, None));
    }
}
