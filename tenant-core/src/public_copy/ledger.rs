//! What the writer knows of one site's copy, apart from its pages and blobs.

use std::collections::BTreeMap;

use jiff::Timestamp;
use search_index::{BlobId, Generation, Manifest, PluginListing, SegmentRef, SiteProfile};
use serde::{Deserialize, Serialize};
use shared::ids::{ItemId, SiteName};

use super::GRACE;
use crate::{
    db::{Db, params},
    error::Result,
};

/// In a burst, only generations about this far apart stay in the manifest.
const GENERATION_SPACING_MS: u64 = 30_000;
/// Past this, older generations are given up: the list must fit a row, and each isolate parses it.
const MOST_WITHDRAWN: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    /// What the next manifest will list.
    pub segments: Vec<Held>,
    pub plugins: Vec<PluginListing>,
    pub next_manifest_at: Timestamp,
    /// What its blobs are written in, from the start of a rebuild.
    pub format: u32,
    /// The last number that was given to a blob or a generation.
    serial: u64,
    /// From the start of a rebuild from nothing until the queue is first empty.
    is_incomplete: bool,
    /// As in the last manifest.
    generations: Vec<Generation>,
    withdrawn: BTreeMap<ItemId, u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Held {
    pub segment: SegmentRef,
    /// The size of its live pages' sources.
    pub source_bytes: usize,
    /// When it got its first tombstone, or else when it was built.
    pub changed_at: Timestamp,
    /// Whether a page has been unpublished since it got a tombstone, which may be an old version's.
    pub may_hold_withdrawn: bool,
}

impl Ledger {
    pub fn load(db: &Db, site: &SiteName) -> Result<Self> {
        let stored: Vec<String> =
            db.values("SELECT ledger FROM public_sites WHERE site = ? AND ledger IS NOT NULL", params![site])?;
        Ok(stored.first().map(|json| serde_json::from_str(json)).transpose()?.unwrap_or_default())
    }

    pub fn is_new(&self) -> bool {
        self.format == 0
    }

    pub fn forget_everything(&mut self) {
        let Self { serial, next_manifest_at, format, .. } = *self;
        *self = Self { serial, next_manifest_at, format, is_incomplete: true, ..Self::default() };
    }

    /// It follows the clock, so a database that is restored from a backup still repeats none.
    pub fn next_serial(&mut self, after: u64, now: Timestamp) -> u64 {
        self.serial = (self.serial.max(after) + 1).max(now.as_millisecond().unsigned_abs());
        self.serial
    }

    pub fn add_tombstone(&mut self, segment: BlobId, page: u32, source_bytes: usize, now: Timestamp) {
        if let Some(held) = self.segments.iter_mut().find(|held| held.segment.blob == segment) {
            let tombstones = &mut held.segment.tombstones;
            if tombstones.is_empty() {
                held.changed_at = now;
            }
            tombstones.insert(tombstones.partition_point(|earlier| *earlier < page), page);
            held.source_bytes = held.source_bytes.saturating_sub(source_bytes);
        }
    }

    /// Hides a page in every generation so far.
    pub fn withdraw(&mut self, id: ItemId) {
        self.segments.iter_mut().for_each(|held| held.may_hold_withdrawn = !held.segment.tombstones.is_empty());
        self.withdrawn.insert(id, self.serial + 1);
        if self.withdrawn.len() > MOST_WITHDRAWN {
            self.generations.clear();
            self.withdrawn.clear();
        }
    }

    pub fn next_manifest(&mut self, site: SiteProfile, has_changes: bool, now: Timestamp) -> Manifest {
        self.is_incomplete &= has_changes;
        let (serial, segments) =
            (self.next_serial(0, now), self.segments.iter().map(|held| held.segment.clone()).collect());
        let generations = &mut self.generations;
        generations.insert(0, Generation { serial, is_complete: !self.is_incomplete, segments });
        if generations.get(3).is_some_and(|older| generations[1].serial - older.serial < GENERATION_SPACING_MS) {
            generations.remove(2);
        }
        // What came before a generation as old as the grace time has been deleted.
        let is_settled =
            |generation: &Generation| u128::from(serial - generation.serial) >= GRACE.unsigned_abs().as_millis();
        generations.truncate(generations.iter().position(is_settled).map_or(usize::MAX, |settled| settled + 1));
        let oldest = generations.last().map_or(serial, |oldest| oldest.serial);
        self.withdrawn.retain(|_, since| *since > oldest);
        Manifest {
            site,
            generations: generations.clone(),
            withdrawn: self.withdrawn.clone(),
            plugins: self.plugins.clone(),
        }
    }
}
