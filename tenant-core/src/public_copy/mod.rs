//! Keeps the sanitized copy in KV in step with what is published.
//!
//! A command only notes what it changed. The site's one job then writes blobs, and last the
//! manifest. It never reads KV: SQLite records all that it has written.

mod batch;
mod blobs;
mod build;
mod ledger;
mod plugins;

use jiff::{SignedDuration, Timestamp};
use search_index::{FORMAT, SiteProfile, manifest_key};
use shared::{ids::SiteName, policy::Policy};

pub(crate) use self::plugins::plugins_changed;
use self::{
    batch::{Batch, Sweep},
    ledger::Ledger,
};
use crate::{
    Tenant,
    db::{Db, params},
    error::{Error, Result},
    guard::load_policy,
    jobs::Job,
};

/// KV takes one write a second to a key. Changes that come meanwhile share the next one.
const MANIFEST_INTERVAL: SignedDuration = SignedDuration::from_secs(1);
/// How long a blob outlives the last generation to use it. KV takes about a minute to spread a change.
const GRACE: SignedDuration = SignedDuration::from_mins(5);

#[expect(async_fn_in_trait, reason = "Workers run on one thread, so no future needs Send")]
pub trait PublicStore {
    async fn put(&self, key: &str, value: &[u8]) -> Result<(), String>;
    async fn delete(&self, key: &str) -> Result<(), String>;

    /// With another, a test stands in for another release.
    fn newest_format(&self) -> u32 {
        FORMAT
    }
}

/// What becomes of the copy that a rebuild replaces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Earlier {
    StillServable,
    /// It holds something that is now hidden or purged.
    MustNotBeServed,
}

/// Notes that a page was published, unpublished or erased.
pub(crate) fn page_changed(db: &Db, site: &SiteName, item: i64, now: Timestamp) -> Result<()> {
    db.run("INSERT OR REPLACE INTO public_changes (site, item) VALUES (?, ?)", params![site, item])?;
    Job::SyncPublicCopy { site: site.clone() }.queue(db, now)
}

pub(crate) fn rebuild(db: &Db, site: &SiteName, earlier: Earlier, now: Timestamp) -> Result<()> {
    db.run(
        "INSERT INTO public_sites (site, rebuild) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET rebuild = min(coalesce(rebuild, 1), excluded.rebuild)",
        params![site, earlier == Earlier::StillServable],
    )?;
    Job::SyncPublicCopy { site: site.clone() }.queue(db, now)
}

/// The one rebuild that moves a site to a newer format. Any other could come before the public Worker's upgrade.
pub(crate) fn reindex(db: &Db, site: &SiteName, now: Timestamp) -> Result<()> {
    rebuild(db, site, Earlier::StillServable, now)?;
    db.run("UPDATE public_sites SET is_reindex = 1 WHERE site = ?", params![site])
}

/// Notes a change to what only the manifest says of the site, such as its title.
pub(crate) fn profile_changed(db: &Db, site: &SiteName, now: Timestamp) -> Result<()> {
    db.run(
        "INSERT INTO public_sites (site, is_stale) VALUES (?, 1) ON CONFLICT DO UPDATE SET is_stale = 1",
        params![site],
    )?;
    Job::SyncPublicCopy { site: site.clone() }.queue(db, now)
}

/// Whether KV has yet to receive a change.
pub(crate) fn is_pending(db: &Db, site: &SiteName) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM public_changes WHERE site = ?1
         UNION ALL SELECT 1 FROM public_plugin_changes WHERE site = ?1
         UNION ALL SELECT 1 FROM public_sites WHERE site = ?1 AND (is_stale OR rebuild IS NOT NULL) LIMIT 1",
        params![site],
    )
}

/// Writes at most one segment and one manifest, and returns when there will be more to do.
pub(crate) async fn sync(tenant: &Tenant, store: &impl PublicStore, site: &SiteName) -> Result<Option<Timestamp>> {
    let db = tenant.db()?;
    let mut writer = Writer { tenant, db, store, site, ledger: Ledger::load(db, site)? };
    if writer.ledger.next_manifest_at <= tenant.now() {
        writer.step().await?;
    }
    writer.next_due()
}

/// Commands run while it waits for KV. They only add to its queue, so its ledger stays true.
struct Writer<'a, S> {
    tenant: &'a Tenant,
    db: &'a Db,
    store: &'a S,
    site: &'a SiteName,
    ledger: Ledger,
}

impl<S: PublicStore> Writer<'_, S> {
    async fn step(&mut self) -> Result<()> {
        let (db, policy) = (self.db, load_policy(self.db, self.site)?);
        let has_withdrawn = db.transaction(|| {
            self.begin_rebuild()?;
            self.withdraw_plugins(&policy)?;
            self.withdraw_unpublished()
        })?;
        // An unpublish gets its manifest before any build, which could fail or crash the Object.
        let batch =
            if has_withdrawn { Batch::default() } else { Batch::plan(db, self.site, &self.ledger, self.tenant.now())? };
        let built = async {
            self.build(&policy, &batch).await?;
            self.write_plugins(&policy).await
        }
        .await;
        if built.is_err() {
            self.ledger = Ledger::load(db, self.site)?;
        }
        let is_due = db.exists(
            "SELECT 1 FROM public_sites WHERE site = ? AND is_stale AND rebuild IS NOT 0",
            params![self.site],
        )?;
        if is_due {
            self.write_manifest(&policy).await?;
        }
        self.delete_due_blobs().await?;
        built
    }

    fn begin_rebuild(&mut self) -> Result<()> {
        let (db, site) = (self.db, self.site);
        let (asked, is_reindex): (Option<u8>, u8) =
            db.row("SELECT rebuild, is_reindex FROM public_sites WHERE site = ?", params![site])?.unwrap_or_default();
        let is_from_nothing = self.ledger.is_new() || asked == Some(0);
        let is_rolled_back = self.ledger.format > self.store.newest_format();
        if self.ledger.is_new() || is_reindex == 1 || is_rolled_back {
            self.ledger.format = self.store.newest_format();
        } else if asked.is_none() {
            return Ok(());
        }
        // KV may have lost or been given anything, so no pack is shared.
        db.run("UPDATE public_blobs SET digest = NULL WHERE site = ?", params![site])?;
        if is_from_nothing {
            self.ledger.forget_everything();
            db.run("DELETE FROM public_pages WHERE site = ?", params![site])?;
            db.run("UPDATE public_blobs SET segment = NULL, delete_at = 0 WHERE site = ?", params![site])?;
        }
        db.run(
            "INSERT OR IGNORE INTO public_changes (site, item)
             SELECT site, key FROM items WHERE site = ? AND live IS NOT NULL ORDER BY key",
            params![site],
        )?;
        plugins_changed(db, site, None, Earlier::StillServable, self.tenant.now())?;
        db.run("UPDATE public_sites SET rebuild = NULL, is_reindex = 0 WHERE site = ?", params![site])?;
        self.save(true)
    }

    /// This takes no blob, so it never waits behind a large import.
    fn withdraw_unpublished(&mut self) -> Result<bool> {
        let items: Vec<i64> = self.db.values(
            "DELETE FROM public_changes
             WHERE site = ? AND (SELECT live FROM items WHERE key = item) IS NULL RETURNING item",
            params![self.site],
        )?;
        let removed = self.remove_pages(&items)?;
        if removed.is_empty() {
            return Ok(false);
        }
        removed.into_iter().for_each(|(_, id)| self.ledger.withdraw(id));
        self.save(true).map(|()| true)
    }

    async fn write_manifest(&mut self, policy: &Policy) -> Result<()> {
        let profile = SiteProfile::of(policy, self.tenant.config.is_production)?;
        let has_changes = self.db.exists("SELECT 1 FROM public_changes WHERE site = ? LIMIT 1", params![self.site])?;
        let manifest = serde_json::to_vec(&self.ledger.next_manifest(profile, has_changes, self.tenant.now()))?;
        // A write that fails, or that the Object dies in, may still have happened.
        self.ledger.next_manifest_at = self.tenant.now() + MANIFEST_INTERVAL;
        self.save(true)?;
        let written = self.store.put(&manifest_key(self.site), &manifest).await;
        self.ledger.next_manifest_at = self.tenant.now() + MANIFEST_INTERVAL;
        self.db.transaction(|| {
            if written.is_ok() {
                self.start_grace()?;
            }
            // The site may have been renamed while this waited.
            self.save(written.is_err() || load_policy(self.db, self.site)?.site != policy.site)
        })?;
        written.map_err(Error::Fault)
    }

    fn save(&self, is_stale: bool) -> Result<()> {
        self.db.run(
            "INSERT INTO public_sites (site, is_stale, ledger) VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET is_stale = excluded.is_stale, ledger = excluded.ledger",
            params![self.site, is_stale, self.ledger],
        )
    }

    fn next_due(&self) -> Result<Option<Timestamp>> {
        let now = is_pending(self.db, self.site)?.then(|| self.tenant.now());
        let due =
            [now, Sweep::of(&self.ledger).map(|sweep| sweep.due), self.next_deletion()?].into_iter().flatten().min();
        Ok(due.map(|due| due.max(self.ledger.next_manifest_at)))
    }
}
