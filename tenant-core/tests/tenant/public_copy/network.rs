//! KV as a network: each write reaches each data centre in its own time, and reads are cached there.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use jiff::SignedDuration;
use pollster::block_on;
use proptest::{
    prelude::Rng as _,
    test_runner::{RngAlgorithm, TestRng},
};
use search_index::{Cache, FORMAT, Manifest, Site, Store};
use serde_json::{Value, from_slice, from_value, json};
use shared::{ids::SiteName, refusal::Refusal};
use tenant_core::public_copy::PublicStore;

use crate::support::World;

type Stored = Option<Rc<Vec<u8>>>;

/// A tenant, and all that it has sent to KV.
pub struct Network {
    pub world: World,
    /// Each key's writes and deletions, with their times.
    history: RefCell<BTreeMap<String, Vec<(u64, Stored)>>>,
    pub puts: Cell<usize>,
    pub deletes: Cell<usize>,
    /// The percentage of writes and deletions that report a failure. Half of those happen anyway.
    pub write_failures: Cell<u64>,
    /// Runs in the middle of the next write, as a command can while the job waits.
    pub interruption: Cell<Option<fn(&World)>>,
    /// Of the release that the tenant stands in for.
    pub newest_format: Cell<u32>,
    random: RefCell<TestRng>,
}

impl Network {
    pub fn new(world: World, seed: u8) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]).into();
        Self {
            world,
            history: RefCell::default(),
            puts: 0.into(),
            deletes: 0.into(),
            write_failures: 0.into(),
            interruption: None.into(),
            newest_format: FORMAT.into(),
            random,
        }
    }

    /// A site whose import is long past.
    pub fn settled(files: &[(String, String)], seed: u8) -> Self {
        let files: Vec<_> = files.iter().map(|(path, source)| (path.as_str(), source.as_str())).collect();
        let network = Self::new(World::with(&files), seed);
        network.wait(3_600);
        network
    }

    pub fn below(&self, bound: u64) -> u64 {
        self.random.borrow_mut().next_u64() % bound.max(1)
    }

    pub fn now_ms(&self) -> u64 {
        self.world.clock.get().as_millisecond().unsigned_abs()
    }

    /// Lets time pass, and returns how many puts the jobs made.
    pub fn wait(&self, seconds: i64) -> usize {
        let (World { tenant, clock, .. }, before) = (&self.world, self.puts.get());
        let end = clock.get() + SignedDuration::from_secs(seconds);
        while let Some(due) = tenant.next_job_at().unwrap().filter(|due| *due <= end) {
            clock.set(due.max(clock.get()));
            block_on(tenant.run_due_jobs(self)).unwrap();
        }
        clock.set(end);
        self.puts.get() - before
    }

    pub fn is_pending(&self) -> bool {
        self.world.cli("describe_site", json!({})).unwrap()["public_copy_pending"] == true
    }

    pub fn values(&self) -> BTreeMap<String, Rc<Vec<u8>>> {
        self.history
            .borrow()
            .iter()
            .filter_map(|(key, writes)| Some((key.clone(), writes.last()?.1.clone()?)))
            .collect()
    }

    pub fn holds(&self, text: &str) -> bool {
        self.values().values().any(|value| String::from_utf8_lossy(value).contains(text))
    }

    pub fn manifest(&self) -> Manifest {
        serde_json::from_slice(&self.values()["default/manifest"]).unwrap()
    }

    /// Loses everything, as if the namespace had been emptied.
    pub fn wipe(&self) {
        self.history.borrow_mut().clear();
    }

    /// An isolate that sees each write at once.
    pub fn isolate(&self) -> Isolate<'_> {
        Isolate {
            network: self,
            cache: Cache::new(usize::MAX),
            lag_ms: 0,
            read_failures: 0,
            newest_format: FORMAT,
            cached: RefCell::default(),
            hidden: RefCell::default(),
            interruption: None.into(),
        }
    }

    fn write(&self, key: &str, value: Stored) -> Result<(), String> {
        self.interruption.take().inspect(|command| command(&self.world));
        let has_failed = self.below(100) < self.write_failures.get();
        if !has_failed || self.below(2) == 0 {
            let mut history = self.history.borrow_mut();
            let writes = history.entry(key.to_owned()).or_default();
            if let (Some((last, _)), Some(_)) = (writes.last(), &value) {
                assert!(key.ends_with("/manifest"), "{key} was used again");
                assert!(self.now_ms() >= last + 1_000, "KV takes one write a second to a key");
            }
            writes.push((self.now_ms(), value));
        }
        if has_failed { Err("KV failed".to_owned()) } else { Ok(()) }
    }
}

impl PublicStore for Network {
    async fn put(&self, key: &str, value: &[u8]) -> Result<(), String> {
        self.puts.set(self.puts.get() + 1);
        self.write(key, Some(value.to_vec().into()))
    }

    async fn delete(&self, key: &str) -> Result<(), String> {
        self.deletes.set(self.deletes.get() + 1);
        self.write(key, None)
    }

    fn newest_format(&self) -> u32 {
        self.newest_format.get()
    }
}

/// One isolate of the public Worker, in a data centre of its own.
pub struct Isolate<'a> {
    network: &'a Network,
    pub cache: Cache,
    /// Each read shows its key as it was at some time this far back, and is then cached as long.
    pub lag_ms: u64,
    pub read_failures: u64,
    /// Of the release that it stands in for.
    pub newest_format: u32,
    cached: RefCell<BTreeMap<String, (u64, Stored)>>,
    /// Keys that have not arrived, however long ago they were written.
    pub hidden: RefCell<Vec<String>>,
    /// Runs in the middle of the next read of a blob, as another request can.
    pub interruption: Cell<Option<fn(&Isolate)>>,
}

impl Store for Isolate<'_> {
    fn now_ms(&self) -> u64 {
        self.network.now_ms()
    }

    async fn pause(&self, _: u64) {}

    fn newest_format(&self) -> u32 {
        self.newest_format
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let (network, now) = (self.network, self.network.now_ms());
        if key.contains("/blobs/") {
            self.interruption.take().inspect(|request| request(self));
        }
        if network.below(100) < self.read_failures {
            return Err("KV failed".to_owned());
        }
        let mut cached = self.cached.borrow_mut();
        if cached.get(key).is_none_or(|(until, _)| *until <= now) {
            let (as_of, history) = (now - network.below(self.lag_ms), network.history.borrow());
            let write = history.get(key).and_then(|writes| writes.iter().rfind(|(at, _)| *at <= as_of));
            cached
                .insert(key.to_owned(), (now + network.below(self.lag_ms), write.and_then(|(_, value)| value.clone())));
        }
        Ok(cached[key].1.as_deref().filter(|_| !self.hidden.borrow().iter().any(|hidden| hidden == key)).cloned())
    }
}

impl Isolate<'_> {
    pub fn network(&self) -> &Network {
        self.network
    }

    fn with_site<T>(&self, read: impl AsyncFnOnce(Site<Self>) -> T) -> T {
        let name = &SiteName::default_site();
        block_on(read(Site { name, store: self, cache: &self.cache, now_ms: self.network.now_ms() }))
    }

    /// The ids of the hits.
    pub fn search(&self, query: &str) -> Result<Vec<Value>, Refusal> {
        let search = from_value(json!({"query": query, "limit": 20})).unwrap();
        let found: Value = from_slice(&self.with_site(async |site| site.search(&search).await)?).unwrap();
        Ok(found["results"].as_array().unwrap().iter().map(|hit| hit["id"].clone()).collect())
    }

    /// The page's text.
    pub fn fetch(&self, id: &Value) -> Result<String, Refusal> {
        Ok(self.fetch_part(json!({"id": id}))?["text"].as_str().unwrap().to_owned())
    }

    pub fn fetch_part(&self, arguments: Value) -> Result<Value, Refusal> {
        let fetch = from_value(arguments).unwrap();
        Ok(from_slice(&self.with_site(async |site| site.fetch(&fetch).await)?).unwrap())
    }

    /// The serial of the newest manifest that it has seen.
    pub fn serial(&self) -> u64 {
        self.with_site(async |site| site.with_manifest(Manifest::serial).await).unwrap_or(0)
    }
}
