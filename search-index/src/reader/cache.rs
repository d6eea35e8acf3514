//! What an isolate keeps between requests, for all its sites together.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shared::ids::SiteName;

use super::turns::Turns;
use crate::{
    format::{BlobId, Generation, Manifest, Segment, SegmentRef},
    plugin::PluginRecord,
    text::Analyzer,
};

pub struct Cache {
    usual_capacity: usize,
    /// The site whose segments the cache has stretched for.
    large_site: Cell<Option<usize>>,
    /// Never evicted, or an older manifest could bring an unpublished page back. Only a site that
    /// exists gets here, at a few dozen bytes.
    sites: RefCell<FxHashMap<SiteName, Seen>>,
    tiers: RefCell<[Kept; 3]>,
    pub(super) turns: Turns,
}

/// Nothing displaces what is in an earlier tier.
#[derive(Clone, Copy)]
pub(super) enum Tier {
    /// Manifests and segments, which every search needs.
    Indexes,
    /// A search for a phrase needs all of a site's.
    PairFilters,
    /// And plugins' records.
    Packs,
}

#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// Stands for the site's name in a [`Slot`].
    pub number: usize,
    /// Of the newest manifest.
    pub serial: u64,
    pub checked_at_ms: u64,
}

/// A site's number, and a blob or else its manifest.
pub(super) type Slot = (usize, Option<BlobId>);

#[derive(Clone)]
pub(super) enum Cached {
    Manifest(Rc<Edition>),
    Segment(Rc<Segment>),
    Pack(Rc<Vec<u8>>),
    /// A plugin's.
    Records(Rc<Vec<PluginRecord>>),
}

/// A manifest, with what each search would otherwise work out from it.
pub(super) struct Edition {
    pub manifest: Manifest,
    pub analyzers: Vec<Analyzer>,
}

struct Kept {
    values: LruCache<Slot, (Cached, usize), FxBuildHasher>,
    bytes: usize,
}

impl Kept {
    fn new() -> Self {
        Self { values: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 }
    }

    fn peek(&self, site: usize, blob: BlobId) -> Option<&Cached> {
        self.values.peek(&(site, Some(blob))).map(|(value, _)| value)
    }

    fn put(&mut self, slot: Slot, value: Cached, bytes: usize) {
        self.bytes += bytes;
        self.bytes -= self.values.put(slot, (value, bytes)).map_or(0, |(_, replaced)| replaced);
    }

    fn remove(&mut self, slot: Slot) {
        self.bytes -= self.values.pop(&slot).map_or(0, |(_, removed)| removed);
    }

    /// The least recently used first.
    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.values.iter().rev().map(|(slot, _)| *slot)
    }

    #[inline(never)]
    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some((_, (_, removed))) = self.values.pop_lru()
        {
            self.bytes -= removed;
        }
    }
}

impl Cache {
    pub fn new(capacity_bytes: usize) -> Self {
        Self {
            usual_capacity: capacity_bytes,
            large_site: Cell::default(),
            sites: FxHashMap::with_capacity_and_hasher(1, FxBuildHasher).into(),
            tiers: [Kept::new(), Kept::new(), Kept::new()].into(),
            turns: Turns::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.tiers.borrow().iter().map(|tier| tier.bytes).sum()
    }

    /// What the other tiers always leave to packs.
    fn pack_reserve(&self) -> usize {
        self.usual_capacity / 16
    }

    fn index_capacity(&self, is_stretched: bool) -> usize {
        let stretch = if is_stretched { self.usual_capacity / 2 } else { 0 };
        (self.usual_capacity - self.pack_reserve()).saturating_add(stretch)
    }

    /// Every search needs all of a site's segments, so the cache stretches to hold them, their pair
    /// filters and a few packs. Returns false if the segments alone do not fit one and a half times
    /// its usual size.
    pub(super) fn make_room_for(&self, site: usize, segment_bytes: usize) -> bool {
        if segment_bytes > self.index_capacity(true) {
            return false;
        }
        // The filters are about a third of their segments' size.
        if segment_bytes.saturating_add(segment_bytes / 2) > self.index_capacity(false) {
            self.large_site.set(Some(site));
        } else if self.large_site.get() == Some(site) {
            self.large_site.set(None);
        }
        true
    }

    pub(super) fn seen(&self, site: &SiteName) -> Option<Seen> {
        self.sites.borrow().get(site).copied()
    }

    /// Records a look at the site's manifest. Its serial never goes back.
    pub(super) fn see(&self, site: &SiteName, serial: u64, now_ms: u64) -> Seen {
        let mut sites = self.sites.borrow_mut();
        let first = Seen { number: sites.len(), serial, checked_at_ms: now_ms };
        let seen = sites.entry(site.clone()).or_insert(first);
        *seen = Seen { serial: seen.serial.max(serial), checked_at_ms: now_ms, ..*seen };
        *seen
    }

    pub(super) fn get(&self, tier: Tier, slot: Slot) -> Option<Cached> {
        self.tiers.borrow_mut()[tier as usize].values.get(&slot).map(|(value, _)| value.clone())
    }

    pub(super) fn put(&self, tier: Tier, slot: Slot, value: Cached, bytes: usize) {
        let tiers = &mut *self.tiers.borrow_mut();
        tiers[tier as usize].put(slot, value, bytes);
        let [indexes, filters, packs] = tiers;
        if matches!(tier, Tier::Indexes) && indexes.bytes > self.index_capacity(self.large_site.get().is_some()) {
            self.evict_indexes(indexes, slot.0);
        }
        let is_stretched = self.large_site.get().is_some();
        filters.shrink_to(self.index_capacity(is_stretched).saturating_sub(indexes.bytes));
        let reserve = if is_stretched { self.pack_reserve() } else { 0 };
        packs.shrink_to(self.usual_capacity.saturating_sub(indexes.bytes + filters.bytes).max(reserve));
    }

    /// The site that is being read loses neither its manifest, nor a segment for the manifest's sake.
    #[inline(never)]
    fn evict_indexes(&self, indexes: &mut Kept, site: usize) {
        let manifest_bytes = indexes.values.peek(&(site, None)).map_or(0, |(_, bytes)| *bytes);
        while let Some(oldest @ (owner, blob)) = { indexes.slots().find(|slot| *slot != (site, None)) } {
            let counted = indexes.bytes - if owner == site { manifest_bytes } else { 0 };
            if counted <= self.index_capacity(self.large_site.get().is_some()) {
                break;
            }
            indexes.remove(oldest);
            // Other sites have crowded the large one out, so the stretch has lost its purpose.
            if owner != site && blob.is_some() && self.large_site.get() == Some(owner) {
                self.large_site.set(None);
            }
        }
    }

    /// Keeps of a site only what its newest generation names, and the one generation that is cheapest
    /// to serve until the newest can be read. The rest would fill the cache, and wasm memory never shrinks.
    #[inline(never)]
    pub(super) fn forget_superseded(&self, site: usize, manifest: &Manifest) {
        let tiers = &mut *self.tiers.borrow_mut();
        let cached = |listed: &SegmentRef| tiers[Tier::Indexes as usize].peek(site, listed.blob);
        let bytes_to_read = |generation: &&Generation| {
            let missing = generation.segments.iter().filter(|listed| cached(listed).is_none());
            missing.map(|listed| listed.bytes).fold(0, usize::saturating_add)
        };
        let generations = [manifest.generations.first(), manifest.generations.iter().min_by_key(bytes_to_read)];
        let mut needed = FxHashSet::default();
        for listed in generations.into_iter().flatten().flat_map(|generation| &generation.segments) {
            if let Some(Cached::Segment(segment)) = cached(listed) {
                needed.extend(segment.blobs().chain([listed.blob]));
            }
        }
        let has_records = |blob: &BlobId| tiers[Tier::Packs as usize].peek(site, *blob).is_some();
        needed.extend(manifest.plugins.iter().filter_map(|listing| listing.blobs.iter().copied().find(has_records)));
        for tier in tiers {
            let is_superseded =
                |(owner, blob): &Slot| *owner == site && blob.is_some_and(|blob| !needed.contains(&blob));
            tier.slots().filter(is_superseded).collect::<Vec<_>>().into_iter().for_each(|slot| tier.remove(slot));
        }
    }
}
