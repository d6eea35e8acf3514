//! What an isolate keeps between requests, for all its sites together.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};
use shared::ids::SiteName;

use super::turns::Turns;
use crate::{
    format::{BlobId, Manifest, Segment},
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
    /// Manifests and segments, which every search needs. No pack displaces them.
    indexes: RefCell<Kept>,
    packs: RefCell<Kept>,
    pub(super) turns: Turns,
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
    /// A plugin's. They share the packs' room.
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
    fn new() -> RefCell<Self> {
        RefCell::new(Self { values: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 })
    }

    fn get(&mut self, slot: Slot) -> Option<Cached> {
        self.values.get(&slot).map(|(value, _)| value.clone())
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

    fn oldest_but(&self, spared: Option<Slot>) -> Option<Slot> {
        self.slots().find(|slot| Some(*slot) != spared)
    }
}

impl Cache {
    pub fn new(capacity_bytes: usize) -> Self {
        Self {
            usual_capacity: capacity_bytes,
            large_site: Cell::default(),
            sites: RefCell::default(),
            indexes: Kept::new(),
            packs: Kept::new(),
            turns: Turns::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.indexes.borrow().bytes + self.packs.borrow().bytes
    }

    /// What indexes always leave to packs.
    fn pack_reserve(&self) -> usize {
        self.usual_capacity / 16
    }

    fn index_capacity(&self, is_stretched: bool) -> usize {
        let stretch = if is_stretched { self.usual_capacity / 2 } else { 0 };
        (self.usual_capacity - self.pack_reserve()).saturating_add(stretch)
    }

    /// Every search needs all of a site's segments, so the cache stretches to hold them and a few
    /// packs. Returns false if that would take more than one and a half times its usual size.
    pub(super) fn make_room_for(&self, site: usize, segment_bytes: usize) -> bool {
        if segment_bytes > self.index_capacity(true) {
            return false;
        }
        if segment_bytes > self.index_capacity(false) {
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

    pub(super) fn get(&self, slot: Slot) -> Option<Cached> {
        self.packs.borrow_mut().get(slot).or_else(|| self.indexes.borrow_mut().get(slot))
    }

    pub(super) fn put(&self, slot: Slot, value: Cached, bytes: usize) {
        let (indexes, packs) = (&mut *self.indexes.borrow_mut(), &mut *self.packs.borrow_mut());
        if let Cached::Manifest(edition) = &value {
            forget_unlisted_segments(indexes, slot.0, &edition.manifest);
        }
        if matches!(value, Cached::Pack(_) | Cached::Records(_)) {
            packs.put(slot, value, bytes);
        } else {
            indexes.put(slot, value, bytes);
            self.evict_indexes(indexes, slot.0);
        }
        let reserve = if self.large_site.get().is_some() { self.pack_reserve() } else { 0 };
        while packs.bytes > self.usual_capacity.saturating_sub(indexes.bytes).max(reserve)
            && let Some(oldest) = packs.oldest_but(None)
        {
            packs.remove(oldest);
        }
    }

    /// The site that is being read loses neither its manifest, nor a segment for the manifest's sake.
    fn evict_indexes(&self, indexes: &mut Kept, site: usize) {
        let manifest_bytes = indexes.values.peek(&(site, None)).map_or(0, |(_, bytes)| *bytes);
        while let Some(oldest @ (owner, blob)) = indexes.oldest_but(Some((site, None))) {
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
}

/// Segments that nothing will ask for again would keep the packs' room for good.
fn forget_unlisted_segments(indexes: &mut Kept, site: usize, manifest: &Manifest) {
    let listed = manifest.generations.iter().flat_map(|generation| &generation.segments);
    let is_unlisted = |blob| listed.clone().all(|segment| segment.blob != blob);
    let unlisted: Vec<Slot> =
        indexes.slots().filter(|(owner, blob)| *owner == site && blob.is_some_and(is_unlisted)).collect();
    unlisted.into_iter().for_each(|slot| indexes.remove(slot));
}
