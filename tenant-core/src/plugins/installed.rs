//! The plugins that a site has, and which of them it serves.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::{ED25519, UnparsedPublicKey};
use serde::Deserialize as _;
use shared::{
    command::InstalledPlugin,
    ids::{PluginName, SiteName},
    plugin::{Artifact, PluginManifest, Provenance},
    policy::Policy,
};

use super::records;
use crate::{
    db::{Db, params},
    error::Result,
    guard::{Answer, Permit},
};

#[derive(Clone)]
pub struct Plugin {
    pub manifest: PluginManifest,
    pub artifact: Artifact,
    pub is_enabled: bool,
}

impl Plugin {
    pub fn all(db: &Db, site: &SiteName) -> Result<Vec<Self>> {
        Self::named(db, site, None)
    }

    pub fn find(db: &Db, site: &SiteName, name: &PluginName) -> Result<Option<Self>> {
        Ok(Self::named(db, site, Some(name))?.pop())
    }

    fn named(db: &Db, site: &SiteName, name: Option<&PluginName>) -> Result<Vec<Self>> {
        let sql = "SELECT artifact, is_enabled FROM plugins WHERE site = ? AND name = coalesce(?, name) ORDER BY name";
        let plugins = db.rows::<(String, u8)>(sql, params![site, name])?.into_iter().map(|(artifact, is_enabled)| {
            let artifact: Artifact = serde_json::from_str(&artifact)?;
            Ok(Self {
                manifest: PluginManifest::deserialize(&artifact.manifest)?,
                artifact,
                is_enabled: is_enabled == 1,
            })
        });
        plugins.collect()
    }

    pub fn save(&self, permit: &Permit) -> Result<()> {
        permit.db.run(
            "INSERT OR REPLACE INTO plugins VALUES (?, ?, ?, ?)",
            params![permit.site, self.manifest.name, self.is_enabled, self.artifact],
        )
    }

    /// What the policy calls its publisher, if it trusts that key.
    pub fn publisher<'p>(&self, policy: &'p Policy) -> Option<&'p str> {
        policy
            .plugins
            .publishers
            .iter()
            .find(|(_, key)| **key == self.artifact.publisher)
            .map(|(name, _)| name.as_str())
    }

    pub fn is_served(&self, policy: &Policy) -> bool {
        self.is_enabled && self.publisher(policy).is_some()
    }

    pub fn provenance(&self) -> Provenance {
        Provenance {
            plugin: self.manifest.name.clone(),
            version: self.manifest.version,
            digest: self.artifact.digest(),
        }
    }
}

pub fn is_signed(artifact: &Artifact) -> bool {
    let [key, signature] = [artifact.publisher.as_str(), &artifact.signature].map(|text| URL_SAFE_NO_PAD.decode(text));
    key.ok().zip(signature.ok()).is_some_and(|(key, signature)| {
        UnparsedPublicKey::new(&ED25519, key).verify(artifact.message().as_bytes(), &signature).is_ok()
    })
}

pub fn list(permit: &Permit) -> Result<Answer> {
    let plugins = Plugin::all(permit.db, permit.site)?.into_iter().map(|plugin| {
        Ok(InstalledPlugin {
            provenance: plugin.provenance(),
            publisher: plugin.publisher(permit.policy).map(str::to_owned),
            enabled: plugin.is_enabled,
            records: records::usage(permit, &plugin.manifest.name)?.records,
        })
    });
    Answer::new(&plugins.collect::<Result<Vec<_>>>()?)
}
