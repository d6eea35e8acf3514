//! Opens blobs that an earlier build wrote. If a test here fails, published sites would break too:
//! raise `FORMAT` and check in its blobs beside these.

use search_index::FORMAT;

use crate::support::{Fixture, Memory, page};

const BLOBS: [(&str, &[u8]); 2] = [
    ("default/blobs/0", include_bytes!("format_1/pack.bin")),
    ("default/blobs/1", include_bytes!("format_1/segment.bin")),
];

const TEXTS: [(&str, &str); 5] = [
    ("en/a.md", "Running cafés generously call getStaticPaths and Vec::new with client:only in v2.7.3 for CVE-2024-1"),
    ("de/b.md", "Größere Häuser stehen an ruhigen Straßen"),
    ("fr/c.md", "Les pages générées automatiquement"),
    ("ja/d.md", "コンポーネントを設定します 猫"),
    ("ko/e.md", "프로젝트를 배포하는 방법"),
];

/// The pages as this build writes them, and as they were checked in.
fn new_and_stored() -> (Fixture, Fixture) {
    let mut pages = TEXTS.map(|(path, text)| (path.to_owned(), page(path, &format!("## Part\n\n{text}")))).to_vec();
    // Enough pages with one word to fill a compressed block of postings.
    pages.extend((0..130).map(|number| (format!("posts/{number}.md"), "common".to_owned())));
    let mut stored = Fixture::of(&pages);
    stored.store.values.extend(BLOBS.map(|(key, bytes)| (key.to_owned(), bytes.to_vec())));
    (Fixture::of(&pages), stored)
}

#[test]
fn blobs_of_format_1_answer_as_new_ones_do() {
    let (new, stored) = new_and_stored();
    assert_eq!(FORMAT, 1);
    for (number, (path, text)) in TEXTS.into_iter().enumerate() {
        // Quotes keep a changed stem from being corrected as a typo.
        for query in text.split(' ').map(|word| format!("\"{word}\"")) {
            assert_eq!(stored.ids(&query), [format!("p{number}")], "{query}");
            assert_eq!(stored.hits(&query), new.hits(&query));
        }
        let by_url = serde_json::json!({"id": path.trim_end_matches(".md"), "section": "body#part"});
        assert_eq!(stored.fetch(by_url).unwrap().text, format!("## Part\n\n{text}\n"));
    }
    let last = serde_json::json!({"query": "common", "cursor": "125"});
    assert_eq!(stored.search(last.clone()).unwrap().results.len(), 5);
    assert_eq!(stored.search(last.clone()).unwrap(), new.search(last).unwrap());
}

/// A small site, whose one blob carries its text and its phrase filters.
fn small_site() -> Fixture {
    let mut site = Fixture::of(&[("en/a.md", "")]);
    site.store = Memory { carried_bytes: usize::MAX, ..Memory::default() };
    let long: String = (0..400).map(|number| format!("word{number} ")).collect();
    site.store.publish(&site.name, &[("en/a.md", page("Long", &long)), ("en/b.md", page("Reversed", "word2 word1"))]);
    site
}

#[test]
fn a_segment_of_format_1_that_carries_its_text_gives_it_and_finds_each_phrase() {
    let mut stored = small_site();
    stored.store.values.insert(BLOBS[0].0.to_owned(), include_bytes!("format_1/carrying.bin").to_vec());
    // Some of these cross from one passage into the next.
    for number in 0..399 {
        assert_eq!(stored.ids(&format!("\"word{number} word{}\"", number + 1)), ["p0"], "{number}");
    }
    assert_eq!(stored.fetch(serde_json::json!({"id": "p1"})).unwrap().text.trim(), "word2 word1");
}

#[test]
#[ignore = "writes the blobs of a new format"]
fn write_blobs() {
    let folder = format!("{}/tests/site/format_{FORMAT}", env!("CARGO_MANIFEST_DIR"));
    let (new, _) = new_and_stored();
    std::fs::create_dir_all(&folder).unwrap();
    for (name, (key, _)) in ["pack", "segment"].into_iter().zip(BLOBS) {
        std::fs::write(format!("{folder}/{name}.bin"), &new.store.values[key]).unwrap();
    }
    std::fs::write(format!("{folder}/carrying.bin"), &small_site().store.values[BLOBS[0].0]).unwrap();
}
