//! A manifest with its publisher's signature.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::PluginManifest;
use crate::{
    digest::Digest,
    ids::{PluginName, PublisherKey},
    limits::PLUGIN_MANIFEST_BYTES,
    refusal::{Code, Refusal},
    refuse,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    #[serde(rename = "pressgate_plugin")]
    pub format: u32,
    pub publisher: PublisherKey,
    /// Ed25519, in base64url.
    pub signature: String,
    /// As it was signed, so that a later release's defaults cannot alter what the signature covers.
    pub manifest: Value,
}

/// Which plugin an answer came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub plugin: PluginName,
    pub version: u32,
    pub digest: Digest,
}

impl Artifact {
    pub const FORMAT: u32 = 1;

    /// What is signed: everything but the signature.
    pub fn message(&self) -> String {
        canonical(json!({"pressgate_plugin": self.format, "publisher": self.publisher, "manifest": self.manifest}))
    }

    pub fn digest(&self) -> Digest {
        Digest::of(canonical(json!(self)))
    }

    /// The manifest, if it keeps every rule. The signature is for the tenant to check.
    pub fn checked_manifest(&self) -> Result<PluginManifest, Refusal> {
        if self.format != Self::FORMAT {
            refuse!(InvalidArgument, "this release reads plugins of format {}. Upgrade it first", Self::FORMAT);
        }
        if self.message().len() > PLUGIN_MANIFEST_BYTES {
            refuse!(InvalidArgument, "a plugin's manifest holds at most {} KiB", PLUGIN_MANIFEST_BYTES / 1024);
        }
        let manifest = PluginManifest::deserialize(&self.manifest)
            .map_err(|error| Code::InvalidArgument.because(format!("the manifest: {:.400}", error.to_string())))?;
        manifest.check().map(|()| manifest)
    }
}

/// The same however the file was spaced or ordered.
fn canonical(mut value: Value) -> String {
    value.sort_all_objects();
    value.to_string()
}
