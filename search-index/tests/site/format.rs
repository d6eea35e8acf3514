//! What an earlier build wrote, this one must read, and write again byte for byte: then either Worker
//! can be upgraded first. If a test here fails, raise `FORMAT`, keep the code of the earlier one, and
//! check in the new samples with `./x run cargo test --workspace --test site format::write -- --ignored`.

use pollster::block_on;
use search_index::{Analyzer, FORMAT, Manifest, PublicPlugin};
use serde_json::{Value, from_slice, from_value, json};
use shared::{
    digest::Digest,
    plugin::{EntryKind, Provenance, UsePlugin},
};

use crate::support::{Fixture, Memory, page};

const MANIFEST: &str = "default/manifest";
/// Each with its key and its file's name.
const SAMPLES: [(&str, &str, &[u8]); 4] = [
    (MANIFEST, "manifest.json", include_bytes!("format_1/manifest.json")),
    ("default/blobs/0", "pack.bin", include_bytes!("format_1/pack.bin")),
    ("default/blobs/1", "segment.bin", include_bytes!("format_1/segment.bin")),
    ("default/blobs/2", "records.json", include_bytes!("format_1/records.json")),
];
const CARRYING: (&str, &str, &[u8]) = ("default/blobs/0", "carrying.bin", include_bytes!("format_1/carrying.bin"));

const TEXTS: [(&str, &str); 5] = [
    ("en/a.md", "Running cafés generously call getStaticPaths and Vec::new with client:only in v2.7.3 for CVE-2024-1"),
    ("de/b.md", "Größere Häuser stehen an ruhigen Straßen"),
    ("fr/c.md", "Les pages générées automatiquement"),
    ("ja/d.md", "コンポーネントを設定します 猫"),
    ("ko/e.md", "프로젝트를 배포하는 방법"),
];

const PLUGIN: &str = r#"
    name = "teas"
    version = 1
    description = "Teas."
    collections.teas.fields.title = { kind = "text", allow = ["read", "public"] }
    [tools.find]
    description = "Find teas."
    access = { visibility = "public", data_scopes = ["public_content"] }
    operation = "search"
    collection = "teas"
    [resources.latest]
    description = "New teas."
    access = { visibility = "public", data_scopes = ["public_content"] }
    collections = ["teas"]
    [prompts.taste]
    description = "Taste a tea."
    access = { visibility = "public", data_scopes = ["public_content"] }
    arguments.tea = { description = "Which." }
    text = "Taste {{tea}}."
"#;

/// A site with a pack and a plugin, as this build writes it.
fn new_site() -> Fixture {
    let mut pages = TEXTS.map(|(path, text)| (path.to_owned(), page(path, &format!("## Part\n\n{text}")))).to_vec();
    pages.extend((0..130).map(|number| (format!("posts/{number}.md"), "common".to_owned())));
    let mut site = Fixture::of(&pages);
    let provenance = Provenance { plugin: "teas".parse().unwrap(), version: 1, digest: Digest::of(PLUGIN) };
    let records =
        from_value(json!([{"collection": "teas", "id": "r0", "fields": {"title": "Steamed leaves"}}])).unwrap();
    let plugin =
        PublicPlugin::sanitize(&toml::from_str(PLUGIN).unwrap(), provenance, Analyzer::of(None), records).unwrap();
    let values = &mut site.store.values;
    values.insert("default/blobs/2".to_owned(), plugin.blob().unwrap());
    let mut manifest: Manifest = from_slice(&values[MANIFEST]).unwrap();
    manifest.plugins.push(plugin.listing(FORMAT, vec![2]).unwrap());
    values.insert(MANIFEST.to_owned(), serde_json::to_vec(&manifest).unwrap());
    site
}

/// A small site, whose one blob carries its text and its phrase filters.
fn small_site() -> Fixture {
    let mut site = Fixture::of(&[("en/a.md", "")]);
    site.store = Memory { carried_bytes: usize::MAX, ..Memory::default() };
    let long: String = (0..400).map(|number| format!("word{number} ")).collect();
    site.store.publish(&site.name, &[("en/a.md", page("Long", &long)), ("en/b.md", page("Reversed", "word2 word1"))]);
    site
}

fn stored_site() -> Fixture {
    let mut site = Fixture::of(&[("en/a.md", "")]);
    site.store.values = SAMPLES.map(|(key, _, bytes)| (key.to_owned(), bytes.to_vec())).into();
    site
}

fn assert_answers(site: &Fixture) {
    for (number, (path, text)) in TEXTS.into_iter().enumerate() {
        // Quotes keep a changed stem from being corrected as a typo.
        for query in text.split(' ').map(|word| format!("\"{word}\"")) {
            assert_eq!(site.ids(&query), [format!("p{number}")], "{query}");
        }
        let by_url = json!({"id": path.trim_end_matches(".md"), "section": "body#part"});
        assert_eq!(site.fetch(by_url).unwrap().text, format!("## Part\n\n{text}\n"));
    }
    assert_eq!(site.search(json!({"query": "common", "cursor": "125"})).unwrap().results.len(), 5);
    let find = UsePlugin::named(EntryKind::Tool, "teas__find", r#"{"query": "steaming"}"#).unwrap();
    assert!(block_on(site.site().use_plugin(&find)).unwrap().unwrap().contains("Steamed leaves"));
}

#[test]
fn format_1_is_read() {
    assert_answers(&stored_site());
}

#[test]
fn a_segment_of_format_1_that_carries_its_text_gives_it_and_finds_each_phrase() {
    let (mut stored, (key, _, bytes)) = (small_site(), CARRYING);
    stored.store.values.insert(key.to_owned(), bytes.to_vec());
    // Some of these cross from one passage into the next.
    for number in 0..399 {
        assert_eq!(stored.ids(&format!("\"word{number} word{}\"", number + 1)), ["p0"], "{number}");
    }
    assert_eq!(stored.fetch(json!({"id": "p1"})).unwrap().text.trim(), "word2 word1");
}

#[test]
fn format_1_is_written() {
    for (site, samples) in [(new_site(), &SAMPLES[..]), (small_site(), &[CARRYING])] {
        for (key, name, bytes) in samples {
            assert!(site.store.values[*key] == *bytes, "{name} would be written otherwise");
        }
    }
}

#[test]
fn a_later_release_can_add_fields_to_the_manifest_and_generations_in_its_own_format() {
    let mut site = stored_site();
    let mut manifest: Value = from_slice(&site.store.values[MANIFEST]).unwrap();
    let later = json!({"format": FORMAT + 1, "blob": 0, "bytes": 1, "pages": 1, "tombstones": []});
    let generations = manifest["generations"].as_array_mut().unwrap();
    generations.insert(0, json!({"serial": 2, "is_complete": true, "segments": [later]}));
    for object in ["", "/site", "/generations/1", "/generations/1/segments/0", "/plugins/0", "/plugins/0/provenance"] {
        manifest.pointer_mut(object).unwrap()["added"] = json!([{"later": true}]);
    }
    site.store.values.insert(MANIFEST.to_owned(), manifest.to_string().into());
    assert_answers(&site);
}

#[test]
#[ignore = "writes the samples of a new format"]
fn write_samples() {
    let folder = format!("{}/tests/site/format_{FORMAT}", env!("CARGO_MANIFEST_DIR"));
    std::fs::create_dir_all(&folder).unwrap();
    for (site, samples) in [(new_site(), &SAMPLES[..]), (small_site(), &[CARRYING])] {
        for (key, name, _) in samples {
            std::fs::write(format!("{folder}/{name}"), &site.store.values[*key]).unwrap();
        }
    }
}
