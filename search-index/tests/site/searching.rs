use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::support::{Fixture, page};

pub fn docs() -> Fixture {
    let filler = "This sentence is only here to take up some room. ".repeat(20);
    Fixture::of(&[
        (
            "en/routing.md",
            page(
                "Routing",
                &format!(
                    "{filler}\n\n## Dynamic routes\n\nExport `getStaticPaths()` from a page.\n\n## Other\n\n{filler}"
                ),
            ),
        ),
        ("en/vectors.md", page("Vectors", "Make one with `Vec::new`, as of version 1.85.0. Paths are static.")),
        (
            "en/news.md",
            page("News", "A new vec came in version 1.85.1, with configuration for routing. Let it be, if you can."),
        ),
        ("en/patterns.md", page("Patterns", "Use `if let` at the café.")),
        ("de/routing.md", page("Routing", &format!("Exportiere `getStaticPaths()` aus den Häusern. {filler}"))),
        ("fr/routing.md", page("Routage", &format!("Exportez `getStaticPaths()` des pages générées. {filler}"))),
        ("ja/islands.md", page("アイランド", "インタラクティブなコンポーネントを設定します。")),
        ("zh-cn/cats.md", page("动物", "我的猫喜欢部署网站。")),
        ("ko/start.md", page("시작", "프로젝트를 배포하는 방법을 설명합니다.")),
    ])
}

#[test]
fn each_kind_of_query_finds_its_page_first() {
    let site = docs();
    for (query, id) in [
        ("How do I export the static paths of a dynamic route?", "p0"),
        ("getStaticPaths", "p0"),
        ("getstaticpaths", "p0"),
        ("routing", "p0"),
        ("Vec::new", "p1"),
        ("1.85.0", "p1"),
        ("1.85.1", "p2"),
        ("confguration", "p2"),
        ("configuratoin", "p2"),
        ("vetcors", "p1"),
        ("CAFE", "p3"),
        ("Haus", "p4"),
        ("page generee", "p5"),
        ("コンポーネントの設定", "p6"),
        ("如何部署", "p7"),
        ("猫", "p7"),
        ("\"猫\"", "p7"),
        ("프로젝트 배포", "p8"),
    ] {
        assert_eq!(site.ids(query).first().map(String::as_str), Some(id), "{query}");
    }
    assert!(site.ids("zeppelin").is_empty());
}

#[test]
fn a_hit_names_its_best_section_and_shows_the_match() {
    let hit = docs().hits("getStaticPaths").remove(0);
    assert_eq!((hit.title.as_str(), hit.section.as_str()), ("Routing", "body#dynamic-routes"));
    assert_eq!(hit.snippet, "Dynamic routes Export getStaticPaths() from a page.");
    assert!(hit.url.starts_with("https://example.com/docs/en/routing"), "{}", hit.url);
}

#[test]
fn cursors_walk_one_order_to_its_end() {
    let body = |number: usize| format!("{} pears {}", "red apples ".repeat(number % 7 + 1), "and more ".repeat(number));
    let site = Fixture::of(&(0..75).map(|number| (format!("posts/{number}.md"), body(number))).collect::<Vec<_>>());
    for query in ["apples", "\"red apples\""] {
        let walk = |limit: usize| {
            let (mut ids, mut cursor) = (Vec::new(), None);
            loop {
                let found = site.search(json!({"query": query, "limit": limit, "cursor": cursor})).unwrap();
                ids.extend(found.results.into_iter().map(|hit| hit.id));
                cursor = found.next_cursor;
                if cursor.is_none() {
                    return ids;
                }
            }
        };
        assert_eq!(walk(7), walk(20));
        assert_eq!(walk(7).into_iter().collect::<std::collections::BTreeSet<_>>().len(), 75);
    }
}

#[test]
fn no_query_is_an_error() {
    let site = docs();
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(500) };
    proptest!(config, |(query in "(\\PC|[\"“(*:._ ]|routing |vec|猫|[a-z]{5} ){0,200}")| {
        site.search(json!({"query": query})).unwrap();
    });
}

#[test]
fn a_version_is_found_with_or_without_its_v() {
    let site = Fixture::of(&[
        ("en/a.md", page("A", "Added in v2.7.3.")),
        ("en/b.md", page("B", "Released as 1.85.0 today.")),
        ("en/c.md", page("C", "Since v1.2, or 3.7.2.")),
    ]);
    for query in ["2.7.3", "\"2.7.3\"", "\"in 2.7.3\"", "V2.7.3", "\"in v2\""] {
        assert_eq!(site.ids(query), ["p0"], "{query}");
    }
    assert_eq!(site.ids("v2")[0], "p0");
    assert_eq!([site.ids("v1.85"), site.ids("\"v1.85.0\"")], [["p1"], ["p1"]]);
    let site = Fixture::of(&[("en/a.md", "Upgrade to v7."), ("en/b.md", "Upgrade to 7."), ("en/c.md", "Upgrade.")]);
    assert_eq!((site.ids("7").len(), site.ids("v7")), (2, vec!["p0".to_owned(), "p1".to_owned()]));
}

#[test]
fn a_serial_number_finds_the_page_about_it_before_those_that_cite_it() {
    let filler = "Arguments of batch files were not escaped. ".repeat(20);
    let site = Fixture::of(&[
        ("en/a.md", page("Advisory (CVE-2024-43402)", &"The fix for CVE-2024-24576 was incomplete. ".repeat(6))),
        ("en/b.md", page("Advisory (CVE-2024-24576)", &filler)),
    ]);
    assert_eq!([site.ids("CVE-2024-24576"), site.ids("CVE-2024-43402")], [["p1", "p0"], ["p0", "p1"]]);
}

#[test]
fn a_release_is_found_before_the_pages_that_cite_it() {
    let cites = "Rust 1.20.0 had a fault, and Rust 1.20.0 is mended. ".repeat(4);
    let site = Fixture::of(&[
        ("en/a.md", page("Announcing Rust 1.20.1", &cites)),
        ("en/b.md", page("Announcing Rustup 1.20.0", &cites)),
        ("en/c.md", page("Announcing Rust 1.20", "It is out.")),
    ]);
    for (query, id) in [("Rust 1.20.1", "p0"), ("rustup 1.20.0", "p1"), ("Rust 1.20.0", "p2")] {
        assert_eq!(site.ids(query)[0], id, "{query}");
    }
}

#[test]
fn a_word_that_pages_dwell_on_outweighs_one_as_rare_that_they_do_not() {
    let mut pages = vec![("en/a.md", "pertaining"), ("en/b.md", "lens"), ("en/c.md", "pertaining one two three four")];
    pages.extend([("en/d.md", "lens lens lens lens lens"), ("en/e.md", "other")]);
    let ids = Fixture::of(&pages).ids("pertaining lens");
    assert_eq!(ids[..2], ["p3", "p1"]);
}

#[test]
fn the_section_is_chosen_by_what_the_title_does_not_say() {
    let body = "It is out.\n\n## Features\n\nClosures.\n\n## Contributors to Rust 1.20.0\n\nMany made Rust 1.20.0.";
    for title in ["Announcing Rust 1.20.0", "Announcing Rust 1.20"] {
        let site = Fixture::of(&[("en/a.md", page(title, body))]);
        assert_eq!(site.hits("Rust 1.20.0")[0].snippet, "It is out.");
        assert_eq!(site.hits("Rust 1.20 closures")[0].section, "body#features");
    }
}

#[test]
fn a_query_without_words_finds_nothing() {
    let site = Fixture::of(&[("en/a.md", page("'???'", "apples"))]);
    assert_eq!(site.hits("apples")[0].title, "???");
    assert!(["", "\"\"", "???", "🙂"].iter().all(|query| site.ids(query).is_empty()));
}

#[test]
fn a_compound_is_found_with_or_without_its_hyphen() {
    for spellings in
        [["e-mails", "email"], ["Wi-Fi", "wifi"], ["UTF-8", "utf8"], ["COVID-19", "covid19"], ["sha-256", "sha256"]]
    {
        let site = Fixture::of(&[("en/a.md", spellings[0]), ("en/b.md", spellings[1])]);
        assert_eq!(site.ids(spellings[0]), ["p0", "p1"]);
        assert_eq!(site.ids(spellings[1]).len(), 2, "{spellings:?}");
    }
}
