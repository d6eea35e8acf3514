use crate::{
    searching::docs,
    support::{Fixture, page},
};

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

/// Many long pages that have `import` and `from` close together, and a last one that ends as given.
fn pages_with_words_apart(count: usize, sentences: usize, last: &str) -> Fixture {
    // With one title, they have one filter, and so no false hit that another lacks.
    let apart = "# Trade\n".to_owned()
        + &"We import things from afar, and from there we import more of them. ".repeat(sentences);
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
fn a_phrase_does_not_run_on_into_another_section() {
    let site = Fixture::of(&[("en/a.md", page("Black", "Tea is green\n\n## Cups\n\nAre small."))]);
    assert_eq!([site.ids("\"black tea\""), site.ids("\"green cups\"")], [[""; 0]; 2]);
    assert_eq!(site.ids("\"cups are small\""), ["p0"]);
}

#[test]
fn a_phrase_is_found_on_a_page_in_another_language_than_its_own() {
    let site = Fixture::of(&[("fr/a.md", "Il affiche : the files are not generated properly.")]);
    assert_eq!(site.ids("\"the files are not generated properly\""), ["p0"]);
}

#[test]
fn a_phrase_is_looked_for_in_three_thousand_passages_those_that_it_runs_into_included() {
    // Each has all the phrase's words and pairs, and is one passage.
    let passages = |count| (0..count).map(|number| format!("## H{number}\n\nb b a a b.\n\n")).collect::<String>();
    let note =
        |body: String, phrase: &str| Fixture::of(&[("posts/a.md", body)]).note(&format!("\"{phrase}\"")).unwrap();
    assert!(note(passages(2_999), "a b a").starts_with("No page has"));
    assert!(note(passages(3_000), "a b a").contains("matches may be missing"));
    // The phrase could start in each of 1,000 passages, and would end three later.
    let phrase = format!("{}0 0", "0 1 ".repeat(250));
    assert!(note("0 1 ".repeat(90_000), &phrase).contains("matches may be missing"));
}
