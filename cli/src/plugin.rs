//! Publishers' keys, and plugins as files.

use std::{
    io::Write as _,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, anyhow};
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::{Ed25519KeyPair, KeyPair as _};
use shared::{
    ids::PublisherKey,
    plugin::{Artifact, PluginManifest},
};

use crate::{folder::read_text, gateway::new_secret, private_file};

const SIGNED_ENDING: &str = ".plugin.json";
/// So that nobody takes the secret for the public key, which has the same length.
const SECRET_PREFIX: &str = "pressgate-plugin-secret-";

pub struct SigningKey(Ed25519KeyPair);

impl SigningKey {
    pub fn create(path: &Path) -> Result<Self> {
        private_file::create(path, |mut file| Ok(writeln!(file, "{SECRET_PREFIX}{}", new_secret()?)?))?;
        Self::read(path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let seed = text.trim().strip_prefix(SECRET_PREFIX).and_then(|seed| URL_SAFE_NO_PAD.decode(seed).ok());
        let pair = seed.and_then(|seed| Ed25519KeyPair::from_seed_unchecked(&seed).ok());
        pair.map(Self).ok_or_else(|| anyhow!("{} is not a key from `pressgate plugin keygen`", path.display()))
    }

    pub fn publisher(&self) -> Result<PublisherKey> {
        Ok(URL_SAFE_NO_PAD.encode(self.0.public_key()).parse()?)
    }
}

/// Returns the file that it wrote, and what is in it.
pub fn sign(source: &Path, key: &SigningKey) -> Result<(PathBuf, Artifact)> {
    let (text, in_source) = (read_text(source)?, || source.display().to_string());
    // Read as its type first, for an error that has a line.
    let name = toml::from_str::<PluginManifest>(&text).with_context(in_source)?.name;
    let (manifest, publisher) = (toml::from_str(&text)?, key.publisher()?);
    let mut artifact = Artifact { format: Artifact::FORMAT, publisher, signature: String::new(), manifest };
    artifact.checked_manifest().map_err(|refusal| anyhow!(refusal.message)).with_context(in_source)?;
    artifact.signature = URL_SAFE_NO_PAD.encode(key.0.sign(artifact.message().as_bytes()));
    let file = source.with_file_name(format!("{name}{SIGNED_ENDING}"));
    std::fs::write(&file, serde_json::to_string_pretty(&artifact)? + "\n")
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok((file, artifact))
}

pub fn read(path: &Path) -> Result<Artifact> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("{} is not a signed plugin. `pressgate plugin sign` makes one", path.display()))
}

/// None if there is no such folder.
pub fn signed_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
    files.map(walkdir::DirEntry::into_path).filter(|file| file.to_string_lossy().ends_with(SIGNED_ENDING))
}
