//! Answers from a store that lags, reorders and fails.

mod cache;
mod fetch;
mod list;
mod phrases;
mod plugins;
mod search;
mod turns;

use std::rc::Rc;

use futures_util::future::join_all;
use shared::{
    ids::SiteName,
    out_of_line,
    refusal::{Code, Refusal},
    refuse,
};

pub use self::{
    cache::Cache,
    fetch::Content,
    list::{ListPages, Listed, Listing},
    search::PublicResults,
};
use self::{
    cache::{Cached, Edition, Tier},
    turns::Turn,
};
use crate::{
    format::{BlobId, FORMAT, Generation, Manifest, Record, Segment, Source, Unreadable, blob_key, manifest_key},
    ranking::{Place, Snapshot},
    text::Analyzer,
};

/// How long an isolate goes without looking for a newer manifest. On Cloudflare each look is
/// billed, and KV's own cache is slower to change than this.
const PRODUCTION_FRESH_MS: u64 = 5_000;
const DEVELOPMENT_FRESH_MS: u64 = 1_000;
/// How often, and for how long, a request looks whether another has read the site's segments.
const POLL_MS: u64 = 10;
const LONGEST_WAIT_MS: u64 = 15_000;

#[expect(async_fn_in_trait, reason = "Workers run on one thread, so no future needs Send")]
pub trait Store {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String>;

    fn now_ms(&self) -> u64;

    /// Waits on a timer of this request's own.
    async fn pause(&self, ms: u64);

    /// With another, a test stands in for another release.
    fn newest_format(&self) -> u32 {
        FORMAT
    }
}

/// One site's public copy, for the length of a request.
pub struct Site<'a, S> {
    pub name: &'a SiteName,
    pub store: &'a S,
    pub cache: &'a Cache,
    pub now_ms: u64,
}

/// How to read one kind of blob.
#[derive(Clone, Copy)]
struct Kind {
    open: fn(Vec<u8>) -> Result<Cached, Unreadable>,
    tier: Tier,
    /// What an open blob takes in the cache.
    memory_per_byte: usize,
    /// Bounds the memory of blobs on their way in.
    parallel_reads: usize,
    /// Whether only one request at a time reads them for a site.
    takes_turns: bool,
}

const SEGMENTS: Kind =
    Kind { open: open_segment, tier: Tier::Indexes, memory_per_byte: 1, parallel_reads: 3, takes_turns: true };
const PACKS: Kind =
    Kind { open: open_pack, tier: Tier::Packs, memory_per_byte: 1, parallel_reads: 10, takes_turns: false };
const PAIR_FILTERS: Kind = Kind { tier: Tier::PairFilters, ..PACKS };

/// Why one generation gave no answer.
enum Miss {
    Unreadable,
    Refused(Refusal),
}

impl From<Unreadable> for Miss {
    fn from(_: Unreadable) -> Self {
        Self::Unreadable
    }
}

impl From<Refusal> for Miss {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

fn unavailable() -> Refusal {
    Code::Unavailable.because("this site's public copy is being updated. Try again in a minute")
}

fn in_a_later_format() -> Refusal {
    Code::Unavailable
        .because("this site's public copy is from a later release. Its owner must upgrade the public Worker")
}

impl<S: Store> Site<'_, S> {
    pub async fn with_manifest<T>(&self, read: impl FnOnce(&Manifest) -> T) -> Result<T, Refusal> {
        Ok(read(&self.edition().await?.1.manifest))
    }

    /// The site's number in the cache, and its newest manifest.
    async fn edition(&self) -> Result<(usize, Rc<Edition>), Refusal> {
        match self.fresh_edition() {
            Some(fresh) => Ok(fresh),
            None => out_of_line(self.refresh()).await,
        }
    }

    fn fresh_edition(&self) -> Option<(usize, Rc<Edition>)> {
        let seen = self.cache.seen(self.name)?;
        let edition = self.cached_edition(seen.number)?;
        let fresh_ms = if edition.manifest.site.is_production { PRODUCTION_FRESH_MS } else { DEVELOPMENT_FRESH_MS };
        (self.now_ms.abs_diff(seen.checked_at_ms) < fresh_ms).then_some((seen.number, edition))
    }

    fn cached_edition(&self, number: usize) -> Option<Rc<Edition>> {
        let Cached::Manifest(edition) = self.cache.get(Tier::Indexes, (number, None))? else { return None };
        Some(edition)
    }

    /// Where KV has an older manifest than this isolate has seen, or none, the one it has seen stands.
    async fn refresh(&self) -> Result<(usize, Rc<Edition>), Refusal> {
        let stored = self.store.get(&manifest_key(self.name)).await;
        let bytes = stored.as_ref().ok().and_then(Option::as_deref).unwrap_or_default();
        let manifest = str::from_utf8(bytes).ok().and_then(|json| serde_json::from_str::<Manifest>(json).ok());
        let earlier = self.cache.seen(self.name);
        if manifest.is_none() && earlier.is_none() {
            if stored == Ok(None) {
                refuse!(NotFound, "no site named {} has been published here", self.name);
            }
            return Err(unavailable());
        }
        let seen = self.cache.see(self.name, manifest.as_ref().map_or(0, Manifest::serial), self.now_ms);
        let Some(manifest) = manifest.filter(|manifest| manifest.serial() == seen.serial) else {
            return Ok((seen.number, self.cached_edition(seen.number).ok_or_else(unavailable)?));
        };
        if earlier.is_some_and(|earlier| earlier.serial < seen.serial) {
            self.cache.forget_superseded(seen.number, &manifest);
        }
        let edition = Rc::new(Edition { analyzers: Analyzer::all_of(&manifest.site.locales), manifest });
        self.cache.put(Tier::Indexes, (seen.number, None), Cached::Manifest(edition.clone()), bytes.len() * 2);
        Ok((seen.number, edition))
    }

    /// Answers from the newest generation whose blobs can be read.
    async fn read<T>(&self, answer: impl AsyncFn(&View<S>) -> Result<T, Miss>) -> Result<T, Refusal> {
        let (mut number, mut edition) = self.edition().await?;
        for _ in 0..3 {
            let (serial, outcome) = (edition.manifest.serial(), self.read_edition(number, &edition, &answer).await);
            // Blobs go when a manifest is superseded, so a newer one may be the cure.
            let is_unreadable = outcome.is_none();
            if is_unreadable {
                out_of_line(self.refresh()).await?;
            }
            // While this request waited, another may have seen an unpublish.
            if self.cache.seen(self.name).is_some_and(|seen| seen.serial == serial) {
                return outcome.unwrap_or_else(|| Err(self.why_unreadable(&edition.manifest)));
            }
            (number, edition) = self.edition().await?;
        }
        Err(unavailable())
    }

    #[inline(never)]
    fn why_unreadable(&self, manifest: &Manifest) -> Refusal {
        let newest = manifest.generations.first();
        let is_later = newest.is_some_and(|newest| newest.is_later_than(self.store.newest_format()));
        if is_later { in_a_later_format() } else { unavailable() }
    }

    async fn read_edition<T>(
        &self,
        number: usize,
        edition: &Edition,
        answer: &impl AsyncFn(&View<S>) -> Result<T, Miss>,
    ) -> Option<Result<T, Refusal>> {
        let generations = edition.manifest.generations.iter();
        for generation in generations.filter(|generation| !generation.is_later_than(self.store.newest_format())) {
            if !self.cache.make_room_for(
                number,
                generation.segments.iter().map(|segment| segment.bytes).fold(0, usize::saturating_add),
            ) {
                return Some(Err(
                    Code::Unavailable.because("this site's index is too large to search. Its owner must split it")
                ));
            }
            let Ok(view) = self.view(number, edition, generation).await else { continue };
            let is_current = generation.is_complete && generation.serial == edition.manifest.serial();
            match answer(&view).await {
                Ok(answer) => return Some(Ok(answer)),
                // The page may be in a blob that has yet to arrive.
                Err(Miss::Refused(refusal)) if refusal.code == Code::NotFound && !is_current => break,
                Err(Miss::Refused(refusal)) => return Some(Err(refusal)),
                Err(Miss::Unreadable) => {}
            }
        }
        None
    }

    async fn view<'v>(
        &'v self,
        number: usize,
        edition: &'v Edition,
        generation: &'v Generation,
    ) -> Result<View<'v, S>, Unreadable> {
        let ids: Vec<BlobId> = generation.segments.iter().map(|segment| segment.blob).collect();
        let mut segments = Vec::with_capacity(ids.len());
        for blob in self.blobs(number, &ids, SEGMENTS).await? {
            let Cached::Segment(segment) = blob else { return Err(Unreadable) };
            segments.push(segment);
        }
        let withdrawn = (generation.serial < edition.manifest.serial()).then_some(&edition.manifest.withdrawn);
        let snapshot = Snapshot { generation, segments, withdrawn };
        Ok(View { site: self, number, edition, snapshot })
    }

    async fn blobs(&self, number: usize, ids: &[BlobId], kind: Kind) -> Result<Vec<Cached>, Unreadable> {
        match self.all_cached(number, ids, kind) {
            Some(all) => Ok(all),
            None => out_of_line(self.load(number, ids, kind)).await,
        }
    }

    #[inline(never)]
    fn all_cached(&self, number: usize, ids: &[BlobId], kind: Kind) -> Option<Vec<Cached>> {
        let mut all = Vec::with_capacity(ids.len());
        for &id in ids {
            all.push(self.cache.get(kind.tier, (number, Some(id)))?);
        }
        Some(all)
    }

    /// Waits for the turn to read these segments. There is none to take once another request has read them.
    async fn turn_to_read(&self, number: usize, ids: &[BlobId]) -> Result<Option<Turn<'_>>, Unreadable> {
        let turns = &self.cache.turns;
        let (started_ms, earlier_failure) = (self.store.now_ms(), turns.last_failure(number));
        for polls in 0..LONGEST_WAIT_MS / POLL_MS {
            if let Some(turn) = turns.take(number, self.store.now_ms().max(started_ms + polls * POLL_MS)) {
                return Ok(Some(turn));
            }
            self.store.pause(POLL_MS).await;
            if self.all_cached(number, ids, SEGMENTS).is_some() {
                return Ok(None);
            }
            // Rather than queue for the same miss, all who waited go on to an earlier generation.
            let failure = turns.last_failure(number);
            if failure != earlier_failure && failure.is_some_and(|failure| ids.contains(&failure.blob)) {
                break;
            }
        }
        Err(Unreadable)
    }

    async fn load(&self, number: usize, ids: &[BlobId], kind: Kind) -> Result<Vec<Cached>, Unreadable> {
        let cached = |id| self.cache.get(kind.tier, (number, Some(id)));
        let turn = if kind.takes_turns { self.turn_to_read(number, ids).await? } else { None };
        // Holding these keeps the reads below from evicting them.
        let (mut held, mut missing) = (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len()));
        for &id in ids {
            match cached(id) {
                Some(blob) => held.push((id, blob)),
                None if missing.contains(&id) => {}
                None => missing.push(id),
            }
        }
        let read = async |id| {
            let bytes = self.store.get(&blob_key(self.name, id)).await.ok().flatten().ok_or(Unreadable)?;
            // Another request may have read it meanwhile, and one copy is enough.
            cached(id).map_or_else(|| self.keep(number, id, bytes, kind), Ok)
        };
        for group in missing.chunks(kind.parallel_reads) {
            turn.iter().for_each(|turn| turn.renew(self.store.now_ms()));
            for (&id, blob) in group.iter().zip(join_all(group.iter().map(|&id| read(id))).await) {
                held.push((id, blob.inspect_err(|_| turn.iter().for_each(|turn| turn.fail(id)))?));
            }
        }
        let mut blobs = Vec::with_capacity(ids.len());
        for id in ids {
            blobs.push(held.iter().find(|(known, _)| known == id).ok_or(Unreadable)?.1.clone());
        }
        Ok(blobs)
    }

    fn keep(&self, number: usize, id: BlobId, bytes: Vec<u8>, kind: Kind) -> Result<Cached, Unreadable> {
        let (length, blob) = (bytes.len(), (kind.open)(bytes)?);
        self.cache.put(kind.tier, (number, Some(id)), blob.clone(), length * kind.memory_per_byte);
        Ok(blob)
    }
}

/// One generation of a site, ready to be searched.
struct View<'a, S> {
    site: &'a Site<'a, S>,
    number: usize,
    edition: &'a Edition,
    snapshot: Snapshot<'a>,
}

/// A pack, held for as long as it is read.
enum Pack<'a> {
    Carried(&'a [u8]),
    Cached(Rc<Vec<u8>>),
}

impl<'a> Pack<'a> {
    /// `blobs` has it next, unless it is carried.
    fn from(source: Source<'a>, blobs: &mut impl Iterator<Item = Cached>) -> Result<Self, Unreadable> {
        match source {
            Source::Carried(bytes) => Ok(Self::Carried(bytes)),
            Source::Blob(_) => match blobs.next() {
                Some(Cached::Pack(pack)) => Ok(Self::Cached(pack)),
                _ => Err(Unreadable),
            },
        }
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Carried(bytes) => bytes,
            Self::Cached(pack) => pack,
        }
    }
}

/// A record, and the pack that it borrows from.
struct Stored<'a> {
    pack: Pack<'a>,
    slot: usize,
}

impl Stored<'_> {
    fn record(&self) -> Result<Record<'_>, Unreadable> {
        Record::read(self.pack.bytes(), self.slot)
    }
}

impl<S: Store> View<'_, S> {
    async fn pack<'s>(&self, source: Source<'s>, kind: Kind) -> Result<Pack<'s>, Unreadable> {
        Pack::from(source, &mut self.site.blobs(self.number, source.blob().as_slice(), kind).await?.into_iter())
    }

    async fn records(&self, places: impl Iterator<Item = Place>) -> Result<Vec<Stored<'_>>, Unreadable> {
        let (mut sources, mut ids) = (Vec::with_capacity(places.size_hint().0), Vec::new());
        for place in places {
            let (source, slot) = self.snapshot.segment(place).record_place(place.page)?;
            sources.push((source, slot));
            ids.extend_from_slice(source.blob().as_slice());
        }
        let mut blobs = self.site.blobs(self.number, &ids, PACKS).await?.into_iter();
        let mut stored = Vec::with_capacity(sources.len());
        for (source, slot) in sources {
            stored.push(Stored { pack: Pack::from(source, &mut blobs)?, slot });
        }
        Ok(stored)
    }
}

fn open_segment(bytes: Vec<u8>) -> Result<Cached, Unreadable> {
    Ok(Cached::Segment(Rc::new(Segment::open(bytes)?)))
}

fn open_pack(bytes: Vec<u8>) -> Result<Cached, Unreadable> {
    Record::read(&bytes, 0)?;
    Ok(Cached::Pack(Rc::new(bytes)))
}
