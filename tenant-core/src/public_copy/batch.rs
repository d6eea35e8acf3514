//! Chooses the pages of the next segment.
//!
//! A publish adds a small segment, taking in the small ones before it. A sweep, some time later,
//! builds again the segments that have tombstones, and merges the small ones into them.

use jiff::{SignedDuration, Timestamp};
use search_index::BlobId;
use shared::ids::SiteName;

use super::ledger::{Held, Ledger};
use crate::{
    db::{Db, params},
    error::Result,
};

/// In bytes of source. Readers want few segments, and this is what a Worker can build in its memory.
const SEGMENT_BYTES: usize = 9 * 1024 * 1024;
/// A sweep may go over that, so that a full segment can take back a page that has grown.
const SWEPT_BYTES: usize = SEGMENT_BYTES + SEGMENT_BYTES / 8;
/// What a publish merges.
const RECENT_BYTES: usize = 128 * 1024;
/// What a page costs however short it is. This bounds the pages in a segment.
const PAGE_OVERHEAD_BYTES: usize = 1024;
/// How long an unpublished page stays in its segment, so that many share one sweep.
const SWEEP_DELAY: SignedDuration = SignedDuration::from_mins(5);
/// The same for the old versions of a few pages. A sweep costs more writes than a publish does.
const UNHURRIED_SWEEP_DELAY: SignedDuration = SignedDuration::from_hours(1);
/// Tombstones are few while at most one page in this many has one.
const PAGES_PER_TOMBSTONE: usize = 8;
/// With more small segments than this, a sweep does not wait for its time.
const MOST_SMALL_SEGMENTS: usize = 8;

#[derive(Default)]
pub struct Batch {
    /// Sorted, so that pages which score alike always rank alike.
    pub items: Vec<i64>,
    /// The last of the queue's changes that it covers.
    pub last_change: i64,
}

pub fn cost_of(source_bytes: usize) -> usize {
    source_bytes.max(PAGE_OVERHEAD_BYTES)
}

impl Batch {
    pub fn plan(db: &Db, site: &SiteName, ledger: &Ledger, now: Timestamp) -> Result<Self> {
        let changes: Vec<(i64, i64, usize)> = db.rows(
            "SELECT changes.number, changes.item, coalesce(octet_length(source), 0) FROM public_changes AS changes
             LEFT JOIN items ON key = changes.item LEFT JOIN versions ON versions.item = key AND versions.number = live
             WHERE changes.site = ? ORDER BY changes.number LIMIT ?",
            params![site, SEGMENT_BYTES / PAGE_OVERHEAD_BYTES],
        )?;
        let swept = Sweep::of(ledger).filter(|sweep| sweep.due <= now).map(|sweep| sweep.segments);
        let mut bytes: usize = swept.iter().flatten().map(|held| held.source_bytes).sum();
        let (mut batch, room) = (Self::default(), if swept.is_some() { SWEPT_BYTES } else { SEGMENT_BYTES });
        for (number, item, size) in changes {
            if bytes + cost_of(size) > room && !batch.items.is_empty() {
                break;
            }
            bytes += cost_of(size);
            batch.items.push(item);
            batch.last_change = number;
        }
        let recent = ledger.segments.iter().rev().filter(|_| !batch.items.is_empty());
        let merged = swept.unwrap_or_else(|| fitting(recent, RECENT_BYTES.saturating_sub(bytes)));
        let merged: Vec<BlobId> = merged.iter().map(|held| held.segment.blob).collect();
        // A page that has changed may have grown, so it waits for its turn in the queue.
        batch.items.extend(db.values::<i64>(
            "SELECT item FROM public_pages WHERE site = ? AND segment IN (SELECT value FROM json_each(?))
             AND NOT EXISTS (SELECT 1 FROM public_changes WHERE public_changes.item = public_pages.item)",
            params![site, merged],
        )?);
        batch.items.sort_unstable();
        Ok(batch)
    }
}

/// Segments to make one of.
pub struct Sweep<'a> {
    pub due: Timestamp,
    segments: Vec<&'a Held>,
}

impl<'a> Sweep<'a> {
    /// The next sweep, if there is anything to gain by one.
    pub fn of(ledger: &'a Ledger) -> Option<Self> {
        let (mut buried, mut small): (Vec<_>, Vec<_>) =
            ledger.segments.iter().partition(|held| !held.segment.tombstones.is_empty());
        buried.sort_by_key(|held| tombstones_due(held));
        small.retain(|held| is_small(held));
        // New pages alone start no sweep until they have filled a segment beside a small site's first.
        let merge_due = small.iter().skip(2).map(|held| held.changed_at + SWEEP_DELAY).max();
        let due = buried.first().map(|held| tombstones_due(held)).into_iter().chain(merge_due).min()?;
        if ledger.segments.iter().filter(|held| is_small(held)).count() > MOST_SMALL_SEGMENTS {
            let small = ledger.segments.iter().rev().filter(|held| is_small(held));
            return Some(Self { due: Timestamp::UNIX_EPOCH, segments: fitting(small, SWEPT_BYTES) });
        }
        // The newest of the small ones are most likely to hold the pages that left the first.
        let candidates = buried.iter().take(1).chain(small.iter().rev()).chain(buried.iter().skip(1));
        let room = buried.first().map_or(0, |held| held.source_bytes).max(SWEPT_BYTES);
        Some(Self { due, segments: fitting(candidates.copied(), room) })
    }
}

fn tombstones_due(held: &Held) -> Timestamp {
    let are_many = held.segment.tombstones.len() * PAGES_PER_TOMBSTONE > held.segment.pages;
    held.changed_at + if are_many || held.may_hold_withdrawn { SWEEP_DELAY } else { UNHURRIED_SWEEP_DELAY }
}

fn is_small(held: &Held) -> bool {
    held.source_bytes < SEGMENT_BYTES / 2
}

fn fitting<'a>(segments: impl Iterator<Item = &'a Held>, mut room: usize) -> Vec<&'a Held> {
    segments.filter(|held| room.checked_sub(held.source_bytes).inspect(|left| room = *left).is_some()).collect()
}
