use page_source::Dialect;
use proptest::{prelude::*, test_runner::RngSeed};
use shared::limits::SNIPPET_CODE_POINTS;

use super::*;

fn analyzer(locale: &str) -> Analyzer {
    Analyzer::of(Some(&locale.parse().unwrap()))
}

#[test]
fn text_becomes_terms() {
    for (locale, text, terms) in [
        ("en", "The Running dogs' café", "the run dog cafe "),
        ("en", "getStaticPaths() URLs", "getstaticpath get static path url "),
        ("en", "Vec::new in 1.85.0.", "vec vec_new new in 1 1_85 85 85_0 0 "),
        ("en", "C++ or C#, ＡＢＣ", "c++ or c# abc "),
        ("en", "v2.7 v8 CVE-2024-1 so-so", "v2 2 2_7 7 v8 8 cve cve_2024 2024 2024_1 1 so so "),
        ("en", "hy\u{ad}phen\u{200c}ated 設\u{2060}定", "hyphen 設 設定 定 "),
        ("de-CH", "Straßen", "strass "),
        ("ru", "новый islands", "нов island "),
        ("ja", "Astroの設定、猫", "astro の設 設 設定 定 猫 "),
        ("ko", "웹을", "웹 웹을 을 "),
        ("ko", "\u{1107}\u{1162}\u{1111}\u{1169}를", "배 배포 포 포를 를 "),
    ] {
        assert_eq!(analyzer(locale).terms(text), terms);
    }
}

#[test]
fn a_query_keeps_the_words_that_tell_pages_apart() {
    let fts5 = |text| Query::parse(text, &[analyzer("en")]).to_fts5();
    assert_eq!(fts5("How do I install it?").unwrap(), r#"("instal")"#);
    assert_eq!(fts5("to be or not").unwrap(), r#"("to" OR "be" OR "or" OR "not")"#);
    assert_eq!(fts5("1.85.0").unwrap(), r#"("1_85" OR "85_0")"#);
    assert_eq!(fts5("v1.85").unwrap(), r#"("1_85")"#);
    assert_eq!(fts5("the client:only").unwrap(), r#"("client" OR "client_only" OR "onli")"#);
    assert_eq!(fts5("the `if` in a `for` loop, or `a dog").unwrap(), r#"("if" OR "for" OR "loop" OR "dog")"#);
    assert_eq!(fts5(r#""if let" chains"#).unwrap(), r#"("if let ") AND ("if" OR "let" OR "chain")"#);
    assert_eq!(fts5(r#"NEAR(dogs* "cats"#).unwrap(), r#"("near" OR "dog" OR "cat")"#);
    assert_eq!(fts5("\"\" -*"), None);
    assert!(!fts5(r#"The "big dogs" of b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11"#).unwrap().contains("AND"));
}

#[test]
fn capitals_keep_a_stop_word() {
    for (text, terms) in [
        ("vitamin D", "vitamin d"),
        ("WHO guidelines", "who guidelin"),
        ("IT jobs in the US", "it job us"),
        ("Can I get hepatitis A?", "get hepat a"),
        ("A cat AND a dog. A bird", "cat dog bird"),
        ("WHOの", "who の"),
        ("WHO HAS A DOG", "dog"),
    ] {
        assert_eq!(Query::parse(text, &[analyzer("en")]).terms().collect::<Vec<_>>().join(" "), terms);
    }
}

#[test]
fn an_accent_can_keep_a_stop_word() {
    let terms = |text| Query::parse(text, &[analyzer("es")]).terms().collect::<Vec<_>>().join(" ");
    assert_eq!([terms("sopa de té"), terms("te da sopa él"), terms("sopa tambien")], ["sop te", "da sop", "sop"]);
    let words = |text| Query::parse(text, &[analyzer("ro")]).words.len();
    assert_eq!([words("supă de pește"), words("supă de peste")], [2, 1]);
}

#[test]
fn a_stop_word_is_dropped_as_it_is_rightly_spelt() {
    for (language, question, keyword) in [
        ("es", "¿Cómo, cuándo y dónde sopa?", "sopa"),
        ("fr", "Où est la soupe ?", "soupe"),
        ("hu", "ők először leves", "leves"),
        ("ro", "și fără supă", "supă"),
        ("el", "τι είναι ο καφές", "καφές"),
        ("ru", "ещё суп", "суп"),
    ] {
        let terms = |text| Query::parse(text, &[analyzer(language)]).terms().collect::<Vec<_>>().join(" ");
        assert_eq!(terms(question), terms(keyword));
    }
}

#[test]
fn fts5_is_asked_only_for_what_a_page_with_the_phrase_has() {
    for (phrase, required) in [("のAstroを", "astro "), ("第3章", "第 3 章 "), ("sign-in page", "sign in page ")]
    {
        let expression = Query::parse(&format!("\"{phrase}\""), &[analyzer("en")]).to_fts5().unwrap();
        assert!(expression.starts_with(&format!("(\"{required}\") AND")), "{expression}");
    }
}

#[test]
fn a_sentence_is_read_in_its_own_language() {
    let site = [analyzer("en"), analyzer("de"), analyzer("fr")];
    let terms = |text| Query::parse(text, &site).terms().map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(terms("Wie kann ich die Seiten bauen?"), ["seit", "bau"]);
    assert_eq!(terms("cold war"), ["cold", "war"]);
}

#[test]
fn the_best_passage_names_its_section() {
    let filler = "Nothing of note is said in this sentence. ".repeat(30);
    let page = format!("Dogs bark.\n\n## On *walks*\n\n{filler}Walk dogs on a [lead](/x). {filler}");
    let passages = passages("body", &page, Dialect::default());
    let best = |text| best_passage(&passages, analyzer("en"), &Query::parse(text, &[analyzer("en")])).unwrap();
    assert_eq!(best("dog leads").section, "body#on-walks");
    assert!(best("dog leads").text.contains("Walk dogs on a lead."));
    assert_eq!(best("absent").text, "Dogs bark.");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(500) })]

    #[test]
    fn any_text_gives_terms_that_need_no_escaping(text in "(\\PC|[ \"._aB1\u{301}\u{e01}-]){0,60}", locale in "en|ar|de|el|hi|pt|ru|tr") {
        let terms = analyzer(&locale).terms(&text) + &analyzer(&locale).accented_terms(&text);
        let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "_+# ".contains(c);
        prop_assert!(terms.chars().all(is_plain) && !terms.contains("  "), "{terms:?}");
        let closed = closed_compounds(&text).map(|closed| analyzer(&locale).term(&closed, Role::Closed).into_owned() + " ");
        let terms = terms + &closed.collect::<String>();
        for term in Query::parse(&text, &[analyzer(&locale)]).terms() {
            prop_assert!(terms.split(' ').any(|known| known == term), "{term:?} is not among {terms:?}");
        }
    }

    #[test]
    fn passages_are_short_and_lose_no_letter(text in "(word|日本語|[。，]|\\. | |\n\n){0,600}") {
        let passages = passages("body", &text.replace("  ", " "), Dialect::default());
        let letters = |text: &str| text.matches(char::is_alphabetic).count();
        prop_assert_eq!(passages.iter().map(|passage| letters(&passage.text)).sum::<usize>(), letters(&text));
        prop_assert!(passages.iter().all(|passage| passage.text.chars().count() <= SNIPPET_CODE_POINTS));
    }
}
