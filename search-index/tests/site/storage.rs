use futures_util::{FutureExt as _, future::join_all};
use pollster::block_on;
use search_index::{Cache, ListPages, Manifest, Site, blob_key, manifest_key};
use serde_json::json;
use shared::{ids::SiteName, reading::Search, refusal::Code};

use crate::support::{Fixture, Memory, page};

#[test]
fn only_what_a_visitor_could_see_is_stored() {
    let site = Fixture::of(&[
        (
            "en/a.mdx",
            "---\ntitle: Shown\nnotes: qzx\nother: qzx\ntags: [{a: qzx}]\n---\nimport A from 'qzx'\n\n{/* qzx */}Text",
        ),
        ("en/b.md", "Text <!-- qzx --><script>qzx</script>"),
        ("en/qzx.md", "---\npublicDiscovery: false\n---\nqzx"),
        ("memos/qzx.md", "qzx"),
        ("posts/c.md", "---\ntitle: qzx\n---\n# Heading\n"),
        ("elsewhere/qzx.md", "qzx"),
    ]);
    let is_stored = |text: &str| site.store.values.values().any(|value| String::from_utf8_lossy(value).contains(text));
    assert!(is_stored("Shown") && !is_stored("qzx") && !is_stored("notes") && !is_stored("memo"));
    assert!(site.ids("qzx").is_empty());
    assert_eq!(site.ids("text").len(), 2);
    assert_eq!(site.hits("heading")[0].title, "Heading");
}

#[test]
fn a_field_of_plain_text_is_not_read_as_markdown() {
    let text = "# of numbats: use `Vec<T>` and __init__ with 2*3*4 &amp; <!-- more -->";
    let hit = Fixture::of(&[("en/a.md", format!("---\ntags: '{text}'\n---\n"))]).hits("numbats").remove(0);
    assert_eq!((hit.section.as_str(), hit.snippet.as_str()), ("tags", text));
}

#[test]
fn a_page_without_a_title_is_found_by_its_name() {
    let site = Fixture::of(
        &["posts/3058-try-trait-v2.md", "posts/2394-async_await.md"].map(|path| (path, "- Feature\n\n## Summary\n")),
    );
    assert_eq!(site.hits("try trait v2")[0].title, "3058 try trait v2");
    assert_eq!(site.ids("2394"), ["p1"]);
}

#[test]
fn a_warm_search_reads_nothing() {
    let site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
    assert_eq!((site.ids("apples"), site.store.reads.get()), (vec!["p0".to_owned()], 3));
    assert_eq!((site.ids("apple"), site.store.reads.get()), (vec!["p0".to_owned()], 3));
}

#[test]
fn a_segment_that_carries_its_text_answers_alike_from_two_reads() {
    let body = |number| format!("Green apples. {}\n\n## Last\n\nRed pears{number}.", "Apples are green. ".repeat(30));
    let pages: Vec<_> = (0..9).map(|number| (format!("posts/{number}.md"), body(number))).collect();
    let (in_packs, mut carried) = (Fixture::of(&pages), Fixture::of(&pages));
    carried.store = Memory { carried_bytes: usize::MAX, ..Memory::default() };
    carried.store.publish(&carried.name, &pages);
    for (query, count) in [("apples", 9), ("pears3", 1), ("\"green apples\"", 9), ("\"apples green\"", 0)] {
        assert_eq!((carried.hits(query), carried.ids(query).len()), (in_packs.hits(query), count));
    }
    let section = json!({"id": "p4", "section": "body#last"});
    assert_eq!(carried.fetch(section.clone()), in_packs.fetch(section));
    assert_eq!((carried.store.values.len(), carried.store.reads.get()), (2, 2));
}

#[test]
fn many_sites_share_one_cache_within_its_cap() {
    let (mut store, cache) = (Memory::default(), Cache::new(20_000));
    let names: Vec<SiteName> = (0..20).map(|number| format!("site-{number}").parse().unwrap()).collect();
    for name in &names {
        store.publish(name, &[("en/a.md", page(name.as_str(), &"apples ".repeat(700)))]);
    }
    assert!(store.values.values().map(Vec::len).sum::<usize>() > 100_000);
    for name in names.iter().chain(&names) {
        let site = Site { name, store: &store, cache: &cache, now_ms: 0 };
        let found = block_on(site.search(&Search { query: "apples".to_owned(), ..Search::default() })).unwrap();
        assert!(String::from_utf8(found).unwrap().contains(&format!(r#""title":"{name}""#)) && cache.bytes() <= 20_000);
    }
}

#[test]
fn the_cache_stretches_for_a_large_site_but_only_so_far() {
    let mut site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
    let segment = site.store.values["default/blobs/1"].len();
    site.cache = Cache::new(segment * 3 / 4);
    assert_eq!(site.ids("apples"), ["p0"]);
    site.cache = Cache::new(segment / 2);
    assert!(site.search(json!({"query": "apples"})).unwrap_err().message.contains("too large"));
}

#[test]
fn a_blob_that_is_cut_short_is_unavailable() {
    for blob in ["default/blobs/0", "default/blobs/1"] {
        for kept in [0, 3, 40] {
            let mut site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
            site.store.values.get_mut(blob).unwrap().truncate(kept);
            assert_eq!(site.search(json!({"query": "apples"})).unwrap_err().code, Code::Unavailable);
        }
    }
}

fn finds(store: &Memory, cache: &Cache, name: &SiteName, query: &str) -> bool {
    let (site, search) =
        (Site { name, store, cache, now_ms: 0 }, Search { query: query.to_owned(), ..Search::default() });
    String::from_utf8(block_on(site.search(&search)).unwrap()).unwrap().contains("snippet")
}

#[test]
fn neither_packs_nor_a_small_site_evict_a_large_sites_index_or_its_pair_filters() {
    let (mut store, [large, small]) = (Memory::default(), ["large", "small"].map(|name| name.parse().unwrap()));
    let body = |page: usize| (0..2_000).map(|word| format!("w{page}x{word} ")).collect::<String>() + "green tea";
    store.publish(&large, &(0..40).map(|page| (format!("posts/{page}.md"), body(page))).collect::<Vec<_>>());
    let manifest: Manifest = serde_json::from_slice(&store.values[&manifest_key(&large)]).unwrap();
    let segment = &manifest.generations[0].segments[0];
    store.publish(&small, &[("posts/a.md", "apples")]);
    let cache = Cache::new(segment.bytes * 9 / 10);
    assert!(finds(&store, &cache, &large, "\"green tea\""));
    // From here on, only the cache has these.
    store.values.remove(&manifest_key(&large)).and(store.values.remove(&blob_key(&large, segment.blob))).unwrap();
    store.values.remove(&blob_key(&large, segment.blob - 1)).unwrap();
    for page in 0..40 {
        assert!(finds(&store, &cache, &small, "apples") && finds(&store, &cache, &large, &format!("w{page}x0")));
        assert!(cache.bytes() <= segment.bytes * 9 / 10 * 3 / 2);
    }
    assert!(finds(&store, &cache, &large, "\"green tea\""));
}

#[test]
fn a_burst_on_a_cold_isolate_reads_each_segment_once() {
    let site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
    let (reader, list) = (site.site(), ListPages::default());
    let listings = block_on(join_all((0..20).map(|_| reader.list(&list))));
    assert!(listings.into_iter().all(|listing| listing.unwrap().total == 1));
    // Each request reads the manifest.
    assert_eq!(site.store.reads.get(), 20 + 1);
}

#[test]
fn a_burst_shares_the_miss_of_a_segment() {
    let mut site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
    site.store.values.remove("default/blobs/1");
    let (reader, list) = (site.site(), ListPages::default());
    let listings = block_on(join_all((0..20).map(|_| reader.list(&list))));
    assert!(listings.into_iter().all(|listing| listing.unwrap_err().code == Code::Unavailable));
    // Each request reads the manifest before the miss and after it.
    assert_eq!(site.store.reads.get(), 2 * 20 + 1);
}

#[test]
fn a_request_that_ends_while_it_reads_a_segment_does_not_block_the_site() {
    let site = Fixture::of(&[("en/a.md", page("A", "apples"))]);
    let (reader, list) = (site.site(), ListPages::default());
    let mut stalled = Box::pin(reader.list(&list));
    while site.store.reads.get() < 2 {
        assert!((&mut stalled).now_or_never().is_none());
    }
    assert_eq!(site.ids("apples"), ["p0"]);
}
