//! A plugin's one way into the public copy.

use page_source::{Dialect, visible_value};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::{
    plugin::{Entry, PluginManifest, Provenance},
    policy::Allow,
};

use super::{PluginReading, PluginRecord};
use crate::{format::BlobId, text::Analyzer};

/// The entries that anyone may use, and the public fields of the published records that those name.
pub struct PublicPlugin {
    manifest: PluginManifest,
    provenance: Provenance,
    records: Vec<PluginRecord>,
}

/// A plugin in its site's manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginListing {
    pub provenance: Provenance,
    /// Parsed only when it is used, so that neither its size nor its format can get in a search's way.
    entries: Box<RawValue>,
    /// Of its blobs.
    pub format: u32,
    /// Its records, newest first. The older ones serve while KV has yet to show a newer.
    pub blobs: Vec<BlobId>,
}

impl PluginListing {
    /// Whoever can write to KV can put anything here, so each entry is still to be checked.
    pub fn manifest(&self) -> Option<PluginManifest> {
        serde_json::from_str(self.entries.get()).ok()
    }
}

impl PublicPlugin {
    /// `None` if none of it is public.
    pub fn sanitize(
        whole: &PluginManifest,
        provenance: Provenance,
        analyzer: Analyzer,
        mut live: Vec<PluginRecord>,
    ) -> Option<Self> {
        let mut manifest = whole.clone();
        manifest.tools.retain(|_, tool| whole.is_public(Entry::Tool(tool)));
        manifest.resources.retain(|_, resource| whole.is_public(Entry::Resource(resource)));
        manifest.resource_templates.retain(|_, template| whole.is_public(Entry::ResourceTemplate(template)));
        manifest.prompts.retain(|_, prompt| whole.is_public(Entry::Prompt(prompt)));
        manifest.entries().next()?;
        let named: Vec<_> = manifest.entries().flat_map(|(_, entry)| entry.collections()).cloned().collect();
        manifest.collections.retain(|name, _| named.contains(name));
        for collection in manifest.collections.values_mut() {
            collection.fields.retain(|_, field| field.allow.contains(&Allow::Public));
        }
        let reading = PluginReading { manifest: &manifest, provenance: &provenance, access: Allow::Public, analyzer };
        live.retain_mut(|record| {
            let Some(collection) = manifest.collections.get(&record.collection) else { return false };
            let visible = record.fields.iter().filter_map(|(name, value)| {
                Some((
                    name.clone(),
                    visible_value(value, collection.fields.get(name.as_str())?.kind, Dialect::default())?,
                ))
            });
            record.fields = visible.collect();
            record.terms = Some(reading.terms_of(record));
            true
        });
        Some(Self { manifest, provenance, records: live })
    }

    pub fn blob(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&self.records)
    }

    pub fn listing(self, format: u32, blobs: Vec<BlobId>) -> serde_json::Result<PluginListing> {
        let entries = serde_json::value::to_raw_value(&self.manifest)?;
        Ok(PluginListing { provenance: self.provenance, entries, format, blobs })
    }
}
