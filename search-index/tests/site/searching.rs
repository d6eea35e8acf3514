use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::support::{Fixture, page};

fn docs() -> Fixture {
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
fn a_phrase_needs_its_words_in_order() {
    let site = docs();
    assert_eq!(site.ids("\"if let\""), ["p3"]);
    assert_eq!(site.ids("“let it be” version"), ["p2"]);
    assert_eq!(site.ids("\"部署网站\""), ["p7"]);
    assert_eq!(site.ids("\"new vec\" \"1.85.1\""), ["p2"]);
    assert!(site.ids("\"routes dynamic\"").is_empty());
    assert_eq!(site.ids("\"routes dynamic\" export")[0], "p0");
}

#[test]
fn a_phrase_is_found_wherever_passages_are_cut() {
    let words: Vec<String> = (0..400).map(|number| format!("w{number}")).collect();
    let site = Fixture::of(&[("en/a.md", page("A", &words.join(" ")))]);
    for phrase in words.windows(3) {
        let hits = site.hits(&format!("\"{}\"", phrase.join(" ")));
        assert!(hits[0].snippet.contains(&phrase[0]));
    }
    assert_eq!(site.ids(&format!("\"{}\"", words[60..170].join(" "))), ["p0"]);
}

#[test]
fn a_long_quotation_runs_through_several_passages() {
    let sentence = |word: &str| format!("{}end. ", format!("{word} ").repeat(35));
    let [a, b, c, d] = ["alpha", "bravo", "delta", "gamma"].map(sentence);
    let site = Fixture::of(&[("en/a.md", page("A", &[a.as_str(), &b, &c, &d].concat()))]);
    assert_eq!(site.ids(&format!("\"alpha end. {b}delta\"")), ["p0"]);
    assert!(site.ids(&format!("\"alpha end. {c}gamma\"")).is_empty());
}

#[test]
fn one_translation_stands_for_all_unless_a_locale_is_asked_for() {
    let site = docs();
    let ids = site.ids("getStaticPaths");
    assert!(!ids.iter().any(|id| id == "p4" || id == "p5"), "{ids:?}");
    let only = |filter: &str, value: &str, query: &str| {
        let results = site.search(json!({"query": query, filter: value})).unwrap().results;
        results.iter().map(|hit| hit.id.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(only("locale", "de", "getStaticPaths"), ["p4"]);
    assert_eq!(only("locale", "zh", "猫"), ["p7"]);
    assert!(only("type", "post", "routing").is_empty());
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
fn a_typo_is_corrected_among_the_searched_pages_in_the_querys_language() {
    let foreign = "routage routing deployment autent";
    let site = Fixture::of(&[
        ("en/a.md", page("A", "On routing, and how to run it.")),
        ("en/b.md", page("B", "On deployment.")),
        ("en/c.md", page("C", "On authentication, and hats.")),
        ("de/d.md", page("D", &format!("{foreign} Haus Fenster"))),
        ("de/e.md", page("E", foreign)),
        ("posts/f.md", "A clouds post".to_owned()),
        ("en/g.md", page("G", "On clods.")),
    ]);
    let first = |arguments| site.search(arguments).unwrap().results.first().map(|hit| hit.id.to_string());
    for (typo, id) in [("routng", "p0"), ("ruoting", "p0"), ("deploymnet", "p1"), ("autentication", "p2")] {
        assert_eq!(site.ids(typo), [id], "{typo}");
        assert_eq!(first(json!({"query": typo, "locale": "en"})).unwrap(), id, "{typo}");
    }
    assert_eq!(site.ids("Haus"), ["p3"]);
    assert_eq!(site.ids("Fesnter"), ["p3"]);
    assert_eq!(first(json!({"query": "clods", "type": "post"})).unwrap(), "p5");
}

/// Many long pages that have `import` and `from` close together, and a last one that ends as given.
fn pages_with_words_apart(count: usize, sentences: usize, last: &str) -> Fixture {
    let apart = "We import things from afar, and from there we import more of them. ".repeat(sentences);
    let mut pages: Vec<_> = (0..count).map(|number| (format!("posts/{number}.md"), apart.clone())).collect();
    pages.push(("posts/last.md".to_owned(), format!("{} {last}", "Other words. ".repeat(sentences))));
    Fixture::of(&pages)
}

#[test]
fn a_phrase_is_found_behind_many_pages_that_have_its_words_apart() {
    let site = pages_with_words_apart(200, 80, "Then import from here.");
    assert_eq!((site.ids("\"import from\""), site.note("\"import from\"")), (vec!["p200".to_owned()], None));
    let reads = site.store.reads.get();
    assert!(site.store.values.len() > 10 && reads <= 5, "{reads} reads: the filters should spare most packs");
}

#[test]
fn the_filters_tell_where_a_phrase_could_run_on_into_the_next_passage() {
    let sentence = |first, last| format!("{first} {} {last}. ", "other words ".repeat(20));
    // Each page has both pairs of the phrase, and its words in two passages that follow each other.
    let apart = [sentence("Then green tea", "ends"), sentence("Some", "tea cups")].concat().repeat(40);
    let mut pages: Vec<_> = (0..40).map(|number| (format!("posts/{number}.md"), apart.clone())).collect();
    pages.push(("posts/last.md".to_owned(), sentence("Then", "green tea") + &sentence("Cups", "ends")));
    let site = Fixture::of(&pages);
    assert_eq!((site.ids("\"green tea cups\""), site.note("\"green tea cups\"")), (vec!["p40".to_owned()], None));
    let reads = site.store.reads.get();
    assert!(site.store.values.len() > 9 && reads <= 5, "{reads} reads: the filters should spare most packs");
}

#[test]
fn a_phrase_is_found_behind_many_passages_that_have_its_words_apart() {
    let apart = "We import things from afar, and from there we import more. ".repeat(100);
    let site = Fixture::of(&[("posts/a.md", format!("{apart}\n\n## Last\n\nThen import from here."))]);
    assert_eq!(site.hits("\"import from\"")[0].section, "body#last");
}

#[test]
fn a_search_that_is_cut_short_or_loosened_says_so() {
    // Every page has both pairs of the phrase, so only its text can rule it out.
    let site = pages_with_words_apart(200, 80, "They come from afar and from there we import things.");
    assert!(site.note("\"there we import things\"").unwrap().contains("matches may be missing"));
    assert!(site.note("\"afar things\" import").unwrap().starts_with("No page has the quoted words"));
    let keywords: Vec<String> = (0..65).map(|number| format!("w{number}")).collect();
    assert!(site.note(&keywords.join(" ")).unwrap().contains("too many keywords"));
    assert_eq!(site.note(&keywords[1..].join(" ")), None);
    assert!(site.note("\"afar things\"").unwrap().ends_with("Try them without the quotes."));
}

#[test]
fn the_script_of_a_query_picks_the_translation() {
    let pages = [
        ("en/a.md", page("A", "Call `getStaticPaths` to list the routes.")),
        ("ja/a.md", page("A", "`getStaticPaths` を呼びます。")),
        ("ko/a.md", page("A", "`getStaticPaths` 함수를 호출합니다.")),
        ("zh-cn/a.md", page("A", "调用 `getStaticPaths`。")),
    ];
    let site = Fixture::of(&pages);
    for (query, id) in [("", "p0"), ("使い方", "p1"), ("사용법", "p2"), ("用法", "p3")] {
        assert_eq!(site.ids(&format!("getStaticPaths {query}")), [id], "{query}");
    }
    for locales in [["ja", "en"], ["ru", "en"]] {
        assert_eq!(Fixture::of(&pages).with_locales(&locales).ids("How do I use getStaticPaths?"), ["p0"]);
    }
    assert_eq!(Fixture::of(&pages).with_locales(&["en", "ja"]).ids("getStaticPaths 用法"), ["p1"]);
}

#[test]
fn a_version_is_found_with_or_without_its_v() {
    let site = Fixture::of(&[
        ("en/a.md", page("A", "Added in v2.7.3.")),
        ("en/b.md", page("B", "Released as 1.85.0 today.")),
        ("en/c.md", page("C", "Since v1.2, or 3.7.2.")),
    ]);
    for query in ["2.7.3", "\"2.7.3\"", "\"in 2.7.3\"", "V2.7.3", "v2", "\"in v2\""] {
        assert_eq!(site.ids(query), ["p0"], "{query}");
    }
    assert_eq!([site.ids("v1.85"), site.ids("\"v1.85.0\"")], [["p1"], ["p1"]]);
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
fn a_typo_that_changes_where_the_stemmer_cuts_is_corrected() {
    let site = Fixture::of(&[("en/a.md", "component"), ("en/b.md", "modifier"), ("en/c.md", "template")]);
    assert_eq!([site.ids("comptnent"), site.ids("mdifier"), site.ids("temalate")], [["p0"], ["p1"], ["p2"]]);
    assert!(site.ids("comptnxyz").is_empty());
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
fn a_phrase_may_begin_or_end_inside_a_run_of_characters() {
    let text = "この第3章では設定を説明します。毎年3月に更新します。私のAstroで作ります。请使用 Astro 构建。Astro를요";
    // These have the words apart, and are enough for the pair filters to be written and read.
    let apart = format!("章、第、月、毎年、用、构、를。3 or Astro. {}", "Other words. ".repeat(400));
    let mut pages: Vec<_> = (0..200).map(|number| (format!("posts/{number}.md"), apart.clone())).collect();
    pages.push(("ja/a.md".to_owned(), page("案内", text)));
    let site = Fixture::of(&pages);
    for phrase in ["第3章", "3月", "毎年3月", "Astroで", "のAstro", "用 Astro", "用 Astro 构", "Astro를"] {
        assert_eq!(site.ids(&format!("\"{phrase}\"")), ["p200"], "{phrase}");
    }
    for phrase in ["第3月", "3に", "Astroを", "使 Astro"] {
        assert!(site.ids(&format!("\"{phrase}\"")).is_empty(), "{phrase}");
    }
}

#[test]
fn a_word_is_not_cut_down_to_another_and_a_correction_is_told() {
    let site = Fixture::of(&[("en/a.md", "pass carp garden house test deployment"), ("en/b.md", "configuration")])
        .with_locales(&["en"]);
    for word in ["passport", "carpet", "gardenia", "houseplant"] {
        assert_eq!((site.ids(word), site.note(word)), (vec![], None), "{word}");
    }
    for typo in ["deploymnet", "deploymemt", "deploymentt", "deployig", "deployde"] {
        assert_eq!(site.ids(typo), ["p0"], "{typo}");
    }
    let note = "No page has `confguration`, so `configur` was searched, with any ending.";
    assert_eq!([site.note("confguration"), site.note("configuration")], [Some(note.to_owned()), None]);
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
