//! A blob's life: booked, written, part of a segment, superseded, deleted.

use jiff::{SignedDuration, Timestamp};
use search_index::{BlobId, blob_key};
use shared::digest::Digest;

use super::{GRACE, PublicStore, Writer};
use crate::{
    db::params,
    error::{Error, Result},
};

/// How long a blob waits for its segment. Until then, a build that failed need not write it again.
const UNCLAIMED_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// KV allows 1,000 operations in one invocation, which other sites' jobs share.
const MOST_DELETIONS: usize = 200;

impl<S: PublicStore> Writer<'_, S> {
    /// A pack that KV already has, byte for byte, is not written again.
    pub(super) async fn store_pack(&mut self, pack: &[u8]) -> Result<BlobId> {
        let digest = Digest::of(pack);
        let written =
            self.db.row("SELECT id FROM public_blobs WHERE site = ? AND digest = ?", params![self.site, digest])?;
        if let Some((id,)) = written {
            return Ok(id);
        }
        let id = self.store_blob(pack).await?;
        self.db.run("UPDATE public_blobs SET digest = ? WHERE site = ? AND id = ?", params![digest, self.site, id])?;
        Ok(id)
    }

    /// Its deletion is booked before it is written, so no failure can leave it in KV for good.
    pub(super) async fn store_blob(&mut self, bytes: &[u8]) -> Result<BlobId> {
        let now = self.tenant.now();
        let booked: BlobId =
            self.db.value("SELECT coalesce(max(id), 0) FROM public_blobs WHERE site = ?", params![self.site])?;
        let id = self.ledger.next_serial(booked, now);
        let delete_at = (now + UNCLAIMED_LIFE).as_millisecond();
        self.db.run(
            "INSERT INTO public_blobs (site, id, delete_at) VALUES (?, ?, ?)",
            params![self.site, id, delete_at],
        )?;
        self.store.put(&blob_key(self.site, id), bytes).await.map_err(Error::Fault)?;
        Ok(id)
    }

    pub(super) fn adopt_blobs(&self, segment: BlobId, blobs: &[BlobId]) -> Result<()> {
        self.db.run(
            "UPDATE public_blobs SET segment = ?, delete_at = NULL WHERE site = ? AND id IN (SELECT value FROM json_each(?))",
            params![segment, self.site, blobs],
        )
    }

    pub(super) fn release_blobs(&self, segment: BlobId) -> Result<()> {
        self.db.run(
            "UPDATE public_blobs INDEXED BY public_blobs_by_segment SET segment = NULL, digest = NULL
             WHERE site = ? AND segment = ?",
            params![self.site, segment],
        )
    }

    /// Call it once a manifest without the released blobs is written.
    pub(super) fn start_grace(&self) -> Result<()> {
        self.db.run(
            "UPDATE public_blobs INDEXED BY public_blobs_by_segment SET delete_at = ?
             WHERE site = ? AND segment IS NULL AND delete_at IS NULL",
            params![(self.tenant.now() + GRACE).as_millisecond(), self.site],
        )
    }

    pub(super) async fn delete_due_blobs(&self) -> Result<()> {
        // A deletion that fails may still have happened, so the pack cannot be shared from here on.
        let due: Vec<BlobId> = self.db.values(
            "UPDATE public_blobs SET digest = NULL WHERE site = ?1 AND id IN
                 (SELECT id FROM public_blobs WHERE site = ?1 AND segment IS NULL AND delete_at <= ?2 LIMIT ?3)
             RETURNING id",
            params![self.site, self.tenant.now().as_millisecond(), MOST_DELETIONS],
        )?;
        for id in due {
            self.store.delete(&blob_key(self.site, id)).await.map_err(Error::Fault)?;
            self.db.run("DELETE FROM public_blobs WHERE site = ? AND id = ?", params![self.site, id])?;
        }
        Ok(())
    }

    pub(super) fn next_deletion(&self) -> Result<Option<Timestamp>> {
        let due: Option<i64> = self
            .db
            .value("SELECT min(delete_at) FROM public_blobs WHERE site = ? AND segment IS NULL", params![self.site])?;
        Ok(due.and_then(|due| Timestamp::from_millisecond(due).ok()))
    }
}
