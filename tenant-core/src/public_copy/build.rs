//! Makes a segment of a batch, and moves its pages there.

use std::collections::BTreeSet;

use search_index::{BlobId, PublicPage, Published, SegmentBuilder, SegmentRef};
use serde::Serialize;
use shared::{ids::ItemId, policy::Policy};

use super::{
    PublicStore, Writer,
    batch::{self, Batch},
    ledger::Held,
};
use crate::{
    content::live::{self, LivePage},
    db::params,
    error::{Error, Result},
};

/// Pages read from SQLite at once. Each can be a mebibyte.
const PAGES_PER_READ: usize = 16;
/// A segment with no more text than this is one blob, and so one write. A first search would read
/// most of it anyway.
const CARRIED_BYTES: usize = 3 * 512 * 1024;

#[derive(Serialize)]
struct Placed {
    item: i64,
    id: ItemId,
    page: u32,
    bytes: usize,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Fault(format!("a segment could not be built: {error}"))
    }
}

impl<S: PublicStore> Writer<'_, S> {
    pub(super) async fn build(&mut self, policy: &Policy, batch: &Batch) -> Result<()> {
        if batch.items.is_empty() {
            return Ok(());
        }
        let (mut builder, mut placed) = (SegmentBuilder::default(), Vec::new());
        for keys in batch.items.chunks(PAGES_PER_READ) {
            for LivePage { key, id, discoverable, moved_from, path, source, .. } in
                live::pages(self.db, self.site, keys)?
            {
                let published = Published {
                    id: &id,
                    path: &path,
                    source: &source,
                    is_discoverable: discoverable,
                    former_urls: &moved_from,
                };
                if let Some(page) = PublicPage::sanitize(policy, &published) {
                    placed.push(Placed {
                        item: key,
                        id,
                        page: builder.add(&page)?,
                        bytes: batch::cost_of(source.len()),
                    });
                }
            }
        }
        let (mut blobs, mut segment) = (Vec::new(), None);
        if !placed.is_empty() {
            let store_pack = async |pack: Vec<u8>| self.store_pack(&pack).await.inspect(|id| blobs.push(*id));
            let bytes = builder.finish(CARRIED_BYTES, store_pack).await?;
            let blob = self.store_blob(&bytes).await?;
            blobs.push(blob);
            segment = Some(SegmentRef {
                format: self.ledger.format,
                blob,
                bytes: bytes.len(),
                pages: placed.len(),
                tombstones: Vec::new(),
            });
        }
        let db = self.db;
        db.transaction(|| self.commit(batch, segment, &blobs, &placed))
    }

    fn commit(
        &mut self,
        batch: &Batch,
        segment: Option<SegmentRef>,
        blobs: &[BlobId],
        placed: &[Placed],
    ) -> Result<()> {
        let (db, site) = (self.db, self.site);
        db.run("DELETE FROM public_changes WHERE site = ? AND number <= ?", params![site, batch.last_change])?;
        // First, so that the packs which it shares are not released with their old segment.
        if let Some(segment) = &segment {
            self.adopt_blobs(segment.blob, blobs)?;
        }
        let removed = self.remove_pages(&batch.items)?;
        if removed.is_empty() && segment.is_none() {
            return Ok(());
        }
        let kept: BTreeSet<i64> = placed.iter().map(|placed| placed.item).collect();
        removed.into_iter().filter(|(item, _)| !kept.contains(item)).for_each(|(_, id)| self.ledger.withdraw(id));
        if let Some(segment) = segment {
            db.run(
                "INSERT INTO public_pages (item, site, id, segment, page, bytes)
                 SELECT value ->> 'item', ?, value ->> 'id', ?, value ->> 'page', value ->> 'bytes' FROM json_each(?)",
                params![site, segment.blob, placed],
            )?;
            let source_bytes = placed.iter().map(|placed| placed.bytes).sum();
            self.ledger.segments.push(Held {
                segment,
                source_bytes,
                changed_at: self.tenant.now(),
                may_hold_withdrawn: false,
            });
        }
        self.save(true)
    }

    /// Leaves a tombstone for each of these that is in a segment, and returns those.
    pub(super) fn remove_pages(&mut self, items: &[i64]) -> Result<Vec<(i64, ItemId)>> {
        let removed: Vec<(i64, ItemId, BlobId, u32, usize)> = self.db.rows(
            "DELETE FROM public_pages WHERE item IN (SELECT value FROM json_each(?)) RETURNING item, id, segment, page, bytes",
            params![items],
        )?;
        let now = self.tenant.now();
        removed.iter().for_each(|&(_, _, segment, page, bytes)| self.ledger.add_tombstone(segment, page, bytes, now));
        let is_empty = |held: &mut Held| held.segment.tombstones.len() == held.segment.pages;
        for held in self.ledger.segments.extract_if(.., is_empty).collect::<Vec<_>>() {
            self.release_blobs(held.segment.blob)?;
        }
        Ok(removed.into_iter().map(|(item, id, ..)| (item, id)).collect())
    }
}
