//! Keeps each plugin's public part in step. Its records are one blob, written anew at each change.

use jiff::Timestamp;
use search_index::{Analyzer, PublicPlugin};
use shared::{
    ids::{PluginName, SiteName},
    policy::Policy,
};

use super::{Earlier, PublicStore, Writer};
use crate::{
    db::{Db, params},
    error::Result,
    jobs::Job,
    plugins::{Plugin, records},
};

/// How many of a plugin's blobs stay in the manifest, for readers that KV has yet to show the newest.
const LISTED_BLOBS: usize = 8;

/// Notes that one of the site's plugins has changed, or with `None` that any may have.
pub(crate) fn plugins_changed(
    db: &Db,
    site: &SiteName,
    name: Option<&PluginName>,
    earlier: Earlier,
    now: Timestamp,
) -> Result<()> {
    db.run(
        "INSERT OR REPLACE INTO public_plugin_changes (site, plugin, is_servable)
         SELECT site, name, ?3 AND coalesce((SELECT is_servable FROM public_plugin_changes WHERE site = ?1 AND plugin = name), 1)
         FROM plugins WHERE site = ?1 AND name = coalesce(?2, name)",
        params![site, name, earlier == Earlier::StillServable],
    )?;
    Job::SyncPublicCopy { site: site.clone() }.queue(db, now)
}

impl<S: PublicStore> Writer<'_, S> {
    /// This takes no blob, so it holds even while blobs cannot be written.
    pub(super) fn withdraw_plugins(&mut self, policy: &Policy) -> Result<()> {
        let names: Vec<PluginName> = self.db.values(
            "UPDATE public_plugin_changes SET is_servable = 1 WHERE site = ? AND NOT is_servable RETURNING plugin",
            params![self.site],
        )?;
        for name in &names {
            let served = Plugin::find(self.db, self.site, name)?.filter(|plugin| plugin.is_served(policy));
            let listing = self
                .unlist(name)?
                .filter(|listing| served.is_some_and(|plugin| plugin.provenance() == listing.provenance));
            // Its entries stay, and say that they are unavailable until its records are written again.
            self.ledger.plugins.extend(listing.map(|mut listing| {
                listing.blobs.clear();
                listing
            }));
        }
        if names.is_empty() { Ok(()) } else { self.save(true) }
    }

    pub(super) async fn write_plugins(&mut self, policy: &Policy) -> Result<()> {
        let (db, site) = (self.db, self.site);
        let changes: Vec<(i64, PluginName)> =
            db.rows("SELECT number, plugin FROM public_plugin_changes WHERE site = ? AND is_servable", params![site])?;
        for (number, name) in changes {
            let mut written = None;
            if let Some(plugin) = Plugin::find(db, site, &name)?.filter(|plugin| plugin.is_served(policy)) {
                let (analyzer, live) = (Analyzer::of(policy.site.locales.first()), records::live(db, site, &name)?);
                if let Some(public) = PublicPlugin::sanitize(&plugin.manifest, plugin.provenance(), analyzer, live) {
                    written = Some((self.store_blob(&public.blob()?).await?, public));
                }
            }
            db.transaction(|| {
                let format = self.ledger.format;
                let older = self.unlist(&name)?.filter(|listing| listing.format == format);
                if let Some((blob, public)) = written {
                    self.adopt_blobs(blob, &[blob])?;
                    let blobs = [blob].into_iter().chain(older.into_iter().flat_map(|listing| listing.blobs));
                    self.ledger.plugins.push(public.listing(format, blobs.take(LISTED_BLOBS).collect())?);
                    self.ledger.plugins.sort_by(|one, other| one.provenance.plugin.cmp(&other.provenance.plugin));
                }
                db.run("DELETE FROM public_plugin_changes WHERE number = ?", params![number])?;
                self.save(true)
            })?;
        }
        Ok(())
    }

    fn unlist(&mut self, name: &PluginName) -> Result<Option<search_index::PluginListing>> {
        let listing = self.ledger.plugins.extract_if(.., |listing| listing.provenance.plugin == *name).next();
        listing.iter().flat_map(|listing| listing.blobs.first()).try_for_each(|blob| self.release_blobs(*blob))?;
        Ok(listing)
    }
}
