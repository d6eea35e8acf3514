//! A site of one segment, in memory.

use std::{cell::Cell, collections::BTreeMap, future::poll_fn, io, task::Poll};

use pollster::block_on;
use search_index::{
    Cache, FORMAT, Generation, Manifest, PublicPage, PublicResults, Published, SegmentBuilder, SegmentRef, Site,
    SiteProfile, Store, blob_key, manifest_key,
};
use serde_json::{Value, from_slice, from_value, json};
use shared::{
    ids::SiteName,
    policy::Policy,
    reading::{Fetched, Hit, SearchResults},
    refusal::Refusal,
};

const POLICY: &str = r#"
    site = { title = "Docs", url = "https://example.com/docs", locales = ["en", "de", "fr", "ja", "ko", "zh-cn", "cs", "hu", "pl", "pt-br"] }
    [types.page]
    folder = "{locale}"
    extensions = ["md", "mdx"]
    allow = ["read", "public"]
    fields.title = { kind = "text", allow = ["public"] }
    fields.tags = { kind = "list", allow = ["public"] }
    fields.notes = { kind = "text", allow = ["read"] }
    fields.body = { kind = "markdown", allow = ["public"] }
    [types.post]
    folder = "posts"
    extensions = ["md"]
    allow = ["public"]
    fields.body = { kind = "markdown", allow = ["public"] }
    [types.memo]
    folder = "memos"
    extensions = ["md"]
    allow = ["read"]
    fields.body = { kind = "markdown", allow = ["public"] }
"#;

#[derive(Default)]
pub struct Memory {
    pub values: BTreeMap<String, Vec<u8>>,
    pub reads: Cell<usize>,
    /// Unless this is set, even a small site has packs.
    pub carried_bytes: usize,
}

impl Store for Memory {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        self.reads.set(self.reads.get() + 1);
        let_others_run().await;
        Ok(self.values.get(key).cloned())
    }

    fn now_ms(&self) -> u64 {
        0
    }

    async fn pause(&self, _: u64) {
        let_others_run().await;
    }
}

async fn let_others_run() {
    let mut has_waited = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl Memory {
    /// Each page is a path and its source, and gets the id `p0`, `p1` and so on.
    pub fn publish(&mut self, site: &SiteName, pages: &[(impl AsRef<str>, impl AsRef<str>)]) {
        let policy: Policy = toml::from_str(POLICY).unwrap();
        let (mut builder, mut count) = (SegmentBuilder::default(), 0);
        for (number, (path, source)) in pages.iter().enumerate() {
            let (id, path) = (&format!("p{number}").parse().unwrap(), &path.as_ref().parse().unwrap());
            let published = Published { id, path, source: source.as_ref(), is_discoverable: true, former_urls: &[] };
            if let Some(page) = PublicPage::sanitize(&policy, &published) {
                count = builder.add(&page).unwrap() as usize + 1;
            }
        }
        let mut store = |bytes: Vec<u8>| {
            let blob = self.values.len() as u64;
            self.values.insert(blob_key(site, blob), bytes);
            blob
        };
        let segment = block_on(builder.finish(self.carried_bytes, async |pack| io::Result::Ok(store(pack)))).unwrap();
        let segments = vec![SegmentRef {
            format: FORMAT,
            bytes: segment.len(),
            blob: store(segment),
            pages: count,
            tombstones: vec![],
        }];
        let manifest = Manifest {
            plugins: Vec::new(),
            site: SiteProfile::of(&policy, true).unwrap(),
            generations: vec![Generation { serial: 1, is_complete: true, segments }],
            withdrawn: BTreeMap::new(),
        };
        self.values.insert(manifest_key(site), serde_json::to_vec(&manifest).unwrap());
    }
}

pub struct Fixture {
    pub name: SiteName,
    pub store: Memory,
    pub cache: Cache,
}

impl Fixture {
    pub fn of(pages: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let (name, mut store) = (SiteName::default_site(), Memory::default());
        store.publish(&name, pages);
        Self { name, store, cache: Cache::new(usize::MAX) }
    }

    pub fn with_locales(self, locales: &[&str]) -> Self {
        self.with_in_manifest("/site/locales", json!(locales))
    }

    /// These pages are still in the segment, as after an edit or an unpublish.
    pub fn with_tombstones(self, pages: impl Iterator<Item = usize>) -> Self {
        self.with_in_manifest("/generations/0/segments/0/tombstones", pages.collect())
    }

    pub fn with_in_manifest(mut self, pointer: &str, value: Value) -> Self {
        let stored = self.store.values.get_mut(&manifest_key(&self.name)).unwrap();
        let mut manifest: Value = serde_json::from_slice(stored).unwrap();
        *manifest.pointer_mut(pointer).unwrap() = value;
        *stored = manifest.to_string().into_bytes();
        self
    }

    pub fn note(&self, query: &str) -> Option<String> {
        self.note_on(json!({"query": query}))
    }

    pub fn note_on(&self, arguments: Value) -> Option<String> {
        let json = block_on(self.site().search(&from_value(arguments).unwrap())).unwrap();
        from_slice::<PublicResults>(&json).unwrap().note
    }

    pub fn site(&self) -> Site<'_, Memory> {
        Site { name: &self.name, store: &self.store, cache: &self.cache, now_ms: 0 }
    }

    pub fn search(&self, arguments: Value) -> Result<SearchResults, Refusal> {
        block_on(self.site().search(&from_value(arguments).unwrap())).map(|json| from_slice(&json).unwrap())
    }

    pub fn hits(&self, query: &str) -> Vec<Hit> {
        self.search(json!({"query": query})).unwrap().results
    }

    pub fn ids(&self, query: &str) -> Vec<String> {
        self.hits(query).iter().map(|hit| hit.id.to_string()).collect()
    }

    pub fn fetch(&self, arguments: Value) -> Result<Fetched, Refusal> {
        block_on(self.site().fetch(&from_value(arguments).unwrap())).map(|json| from_slice(&json).unwrap())
    }
}

pub fn page(title: &str, body: &str) -> String {
    format!("---\ntitle: {title}\n---\n{body}\n")
}
