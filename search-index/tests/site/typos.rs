use proptest::{collection::vec, prelude::*};
use serde_json::json;
use soup::seeded;

use crate::support::{Fixture, page};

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

#[test]
fn a_typo_that_changes_where_the_stemmer_cuts_is_corrected() {
    let site = Fixture::of(&[("en/a.md", "component"), ("en/b.md", "modifier"), ("en/c.md", "template")]);
    assert_eq!([site.ids("comptnent"), site.ids("mdifier"), site.ids("temalate")], [["p0"], ["p1"], ["p2"]]);
    assert!(site.ids("comptnxyz").is_empty());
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
fn a_word_of_a_page_that_is_gone_is_never_offered_and_hides_no_other() {
    let site = Fixture::of(&[("en/a.md", "We are acquiring Zyxworks. A bandana."), ("en/b.md", "A banana.")]);
    let site = site.with_tombstones(0..1);
    assert_eq!((site.note("zyxwerks"), site.ids("bandana")), (None, vec!["p1".to_owned()]));
}

const WORD: &str = "t[ae][ae]p(|s|ing|ed)";

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn pages_that_are_gone_change_no_hit_and_no_note(words in vec(WORD, 4), query in "t[aeo]{1,3}p(|s|ing|ign)") {
        let pages: Vec<_> = (0..).zip(&words).map(|(at, word)| (format!("{}/{at}.md", ["en", "de"][at % 2]), word)).collect();
        let answer = |site: Fixture| (site.note(&query), site.ids(&query).into_iter().collect::<std::collections::BTreeSet<_>>());
        prop_assert_eq!(answer(Fixture::of(&pages).with_tombstones(2..4)), answer(Fixture::of(&pages[..2])));
    }
}
