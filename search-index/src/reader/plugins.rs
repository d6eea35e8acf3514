//! Serves the entries of plugins that anyone may use.

use std::rc::Rc;

use shared::{
    mcp::Catalog,
    plugin::UsePlugin,
    policy::Allow,
    refusal::{Code, Refusal},
};

use super::{
    Kind, Site, Store,
    cache::{Cached, Tier},
    in_a_later_format, unavailable,
};
use crate::{
    format::Unreadable,
    plugin::{PluginListing, PluginReading, PluginRecord},
    text::Analyzer,
};

const RECORDS: Kind =
    Kind { open: open_records, tier: Tier::Packs, memory_per_byte: 3, parallel_reads: 1, takes_turns: false };

impl<S: Store> Site<'_, S> {
    pub async fn add_plugins_to(&self, catalog: &mut Catalog) -> Result<(), Refusal> {
        let (_, edition) = self.edition().await?;
        for plugin in edition.manifest.plugins.iter().filter_map(PluginListing::manifest) {
            plugin.add_to(catalog, |entry| plugin.is_public(entry));
        }
        Ok(())
    }

    /// `None` if the site has no such entry, or has one that is not for everyone. The answer is JSON.
    pub async fn use_plugin(&self, call: &UsePlugin) -> Result<Option<String>, Refusal> {
        let (number, edition) = self.edition().await?;
        let listing = edition.manifest.plugins.iter().find(|listing| listing.provenance.plugin == call.plugin);
        let Some((listing, manifest)) = listing.and_then(|listing| Some((listing, listing.manifest()?))) else {
            return Ok(None);
        };
        let Some(entry) = manifest.entry(call).filter(|entry| manifest.is_public(*entry)) else { return Ok(None) };
        let (records, is_newest) =
            if entry.collections().is_empty() { (Rc::default(), true) } else { self.records(number, listing).await? };
        // While this request waited, another may have seen an unpublish.
        if self.cache.seen(self.name).is_none_or(|seen| seen.serial != edition.manifest.serial()) {
            return Err(unavailable());
        }
        let analyzer = Analyzer::of(edition.manifest.site.locales.first());
        let reading =
            PluginReading { manifest: &manifest, provenance: &listing.provenance, access: Allow::Public, analyzer };
        match reading.answer(entry, call.arguments.get(), &records) {
            Err(refusal) if refusal.code == Code::NotFound && !is_newest => Err(unavailable()),
            answer => answer.map(Some),
        }
    }

    /// From the newest blob that can be read, and whether that is the newest of all.
    async fn records(&self, number: usize, listing: &PluginListing) -> Result<(Rc<Vec<PluginRecord>>, bool), Refusal> {
        if listing.format > self.store.newest_format() {
            return Err(in_a_later_format());
        }
        for (age, blob) in listing.blobs.iter().enumerate() {
            if let Ok([Cached::Records(records)]) = self.blobs(number, &[*blob], RECORDS).await.as_deref() {
                return Ok((records.clone(), age == 0));
            }
        }
        Err(unavailable())
    }
}

fn open_records(bytes: Vec<u8>) -> Result<Cached, Unreadable> {
    Ok(Cached::Records(Rc::new(serde_json::from_slice(&bytes).map_err(|_| Unreadable)?)))
}
