use pollster::block_on;
use serde_json::{from_value, json};

use crate::{
    searching::docs,
    support::{Fixture, page},
};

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
fn the_forms_of_an_accented_word_find_each_other_and_each_is_found_without_its_accents() {
    for (locale, forms, unaccented) in [
        ("pt-br", ["configuração", "configurações"], "configuracao"),
        ("fr", ["déployé", "déployer"], "deploye"),
        ("pl", ["plików", "plik"], "plikow"),
        ("hu", ["házból", "ház"], "hazbol"),
        ("cs", ["stránkách", "stránka"], "strankach"),
    ] {
        let texts = [forms[0], forms[1], unaccented];
        let site = Fixture::of(&[0, 1, 2].map(|at| (format!("{locale}/{at}.md"), texts[at])));
        // Quotes would ask for the very form, and a note would mean that it was taken for a typo.
        let finds = |query: &str, id: &str| site.ids(query).contains(&id.to_owned()) && site.note(query).is_none();
        assert!(finds(forms[0], "p1") && finds(forms[1], "p0"), "{forms:?}");
        assert!(finds(unaccented, "p0") && finds(forms[0], "p2"), "{unaccented}");
    }
}

#[test]
fn a_locale_means_the_closest_that_the_site_has() {
    let site = docs();
    for (locale, query, id) in [("de-CH", "getStaticPaths", "p4"), ("zh", "猫", "p7"), ("ZH_cn", "猫", "p7")] {
        let arguments = json!({"query": query, "locale": locale});
        let ids: Vec<_> =
            site.search(arguments.clone()).unwrap().results.iter().map(|hit| hit.id.to_string()).collect();
        assert_eq!((ids, site.note_on(arguments)), (vec![id.to_owned()], None), "{locale}");
    }
    let other_variant = site.search(json!({"query": "猫", "locale": "zh-TW"})).unwrap();
    assert_eq!(other_variant.results[0].id.as_str(), "p7");
    let note = site.note_on(json!({"query": "猫", "locale": "zh-TW"})).unwrap();
    assert!(note.starts_with("No page has the locale `zh-TW`, so the others of its language"), "{note}");
}

#[test]
fn a_type_or_a_locale_that_the_site_lacks_is_answered_with_those_that_it_has() {
    let site = Fixture::of(&[("en/a.md", "tea"), ("posts/b.md", "tea")]).with_locales(&["en", "de"]);
    for (filter, note) in [
        ("type", "No page has the type `it`. The site's types: page, post."),
        ("locale", "No page has the locale `it`. The site's locales: en, de."),
    ] {
        let listing = block_on(site.site().list(&from_value(json!({filter: "it"})).unwrap())).unwrap();
        assert_eq!((listing.total, listing.note.unwrap()), (0, note.to_owned()));
        assert_eq!(site.note_on(json!({"query": "tea", filter: "it"})).unwrap(), note);
    }
}

#[test]
fn a_site_that_names_no_language_is_searched_whatever_the_locale() {
    let (site, arguments) =
        (Fixture::of(&[("posts/a.md", "tea")]).with_locales(&[]), json!({"query": "tea", "locale": "en"}));
    assert_eq!(site.search(arguments.clone()).unwrap().results.len(), 1);
    assert!(site.note_on(arguments).unwrap().ends_with("`locale` was ignored."));
}

#[test]
fn a_word_that_is_common_in_its_language_is_not_rare_for_the_other_languages_lacking_it() {
    let mut pages = vec![("ja/0.md".to_owned(), "getpaths".to_owned())];
    pages.extend((1..9).map(|at| (format!("ja/{at}.md"), format!("方法 w{at}"))));
    for locale in ["en", "de", "fr", "ko", "pl", "hu"] {
        pages.extend(
            (0..9).map(|at| (format!("{locale}/{at}.md"), if at < 2 { "getpaths" } else { "other" }.to_owned())),
        );
    }
    assert_eq!(Fixture::of(&pages).ids("getpaths 方法")[0], "p0");
}
