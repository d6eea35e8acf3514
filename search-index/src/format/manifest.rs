//! The one key that changes: which blobs make up a site.
//!
//! It is JSON that only ever gains fields, so a Worker of any release can read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, json, value::RawValue};
use shared::{
    ids::{ItemId, Locale, SiteName},
    policy::{Allow, ContentType, Policy},
};

use crate::plugin::PluginListing;

/// The newest format: a layout of blobs, with the analyzer's rules. Raise it with any change to either.
///
/// A release still reads and writes each earlier one, because a site keeps its format until it is reindexed.
pub const FORMAT: u32 = 1;

/// Never used twice in a site, so a cached blob is never stale.
pub type BlobId = u64;

pub fn manifest_key(site: &SiteName) -> String {
    [site.as_str(), "/manifest"].concat()
}

pub fn blob_key(site: &SiteName, blob: BlobId) -> String {
    [site.as_str(), "/blobs/", &blob.to_string()].concat()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub site: SiteProfile,
    /// Newest first. KV may show a manifest before its blobs, and then an older generation serves.
    pub generations: Vec<Generation>,
    /// Unpublished pages that older generations still hold, each with the first serial to lack it.
    pub withdrawn: BTreeMap<ItemId, u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<PluginListing>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Generation {
    /// Grows with each generation: it is about the time of writing, in milliseconds.
    pub serial: u64,
    /// False while the site is being rebuilt from nothing.
    pub is_complete: bool,
    pub segments: Vec<SegmentRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentRef {
    /// While a site is rebuilt in a new format, its generations have segments of both.
    pub format: u32,
    pub blob: BlobId,
    pub bytes: usize,
    pub pages: usize,
    /// The sorted numbers of the pages that have since been replaced or unpublished.
    pub tombstones: Vec<u32>,
}

impl Generation {
    pub(crate) fn is_later_than(&self, format: u32) -> bool {
        self.segments.iter().any(|segment| segment.format > format)
    }
}

impl Manifest {
    pub fn serial(&self) -> u64 {
        self.generations.first().map_or(0, |generation| generation.serial)
    }

    pub fn pages(&self) -> usize {
        let segments = self.generations.iter().take(1).flat_map(|generation| &generation.segments);
        segments.map(|segment| segment.pages.saturating_sub(segment.tombstones.len())).sum()
    }
}

/// The public part of a site's policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteProfile {
    pub title: String,
    pub description: String,
    pub url: Option<String>,
    pub locales: Vec<Locale>,
    pub is_production: bool,
    /// Each public type with its public fields.
    pub schema: Box<RawValue>,
}

impl SiteProfile {
    pub fn of(policy: &Policy, is_production: bool) -> serde_json::Result<Self> {
        let public_fields = |content_type: &ContentType| -> Map<_, _> {
            let fields = content_type.fields_that_allow(Allow::Public).map(|(name, field)| {
                let mut described = json!({"kind": field.kind, "required": field.required});
                if !field.choices.is_empty() {
                    described["choices"] = field.choices.clone().into();
                }
                (name.to_string(), described)
            });
            fields.collect()
        };
        let public_types = policy.types.iter().filter(|(_, content_type)| content_type.allows(Allow::Public));
        let types: Map<_, _> =
            public_types.map(|(name, known)| (name.to_string(), json!({"fields": public_fields(known)}))).collect();
        let site = policy.site.clone();
        let schema = serde_json::value::to_raw_value(&json!({"types": types, "locales": site.locales}))?;
        Ok(Self {
            title: site.title,
            description: site.description,
            url: site.url,
            locales: site.locales,
            is_production,
            schema,
        })
    }
}
