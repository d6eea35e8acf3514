//! Import: compare the files, send those that the tenant lacks, then publish them by digest.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{digest::Digest, ids::PagePath, policy::Policy};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportedFiles {
    pub files: Vec<ImportedFile>,
    /// Files that were imported once and are gone. `publish_import` takes their pages down.
    #[serde(default)]
    pub removed: Vec<PagePath>,
    #[serde(default)]
    pub checkout: Checkout,
}

/// What decides between the files and the site, where they disagree.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkout {
    /// When the files were committed, if that is known. It tells a late job from a deliberate revert.
    pub committed_at: Option<Timestamp>,
    /// Without it, a conflict is refused.
    pub prefer: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Side {
    Files,
    Site,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportedFile {
    pub path: PagePath,
    /// Of the file's bytes. Publishing by digest means that a token publishes only bytes that it has.
    pub digest: Digest,
    /// False where the generator hides the page from search or listings.
    pub discoverable: bool,
    /// False where the generator would not publish the page. If an import made it live,
    /// `publish_import` takes it down.
    pub live: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportComparison {
    /// Files to send.
    pub needed: Vec<PagePath>,
    /// Files that the tenant has, and that `publish_import` would put up or take down.
    pub unreleased: Vec<PagePath>,
    /// Files that the tenant has, and that `publish_import` would not act on.
    pub held: Vec<HeldFile>,
    /// The parts of the policy that say where files belong, for an import whose pages have no paths yet.
    pub layout: Policy,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldFile {
    pub path: PagePath,
    pub reason: Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    #[strum(to_string = "it lacks a change that a person published, so a person must publish the merged draft")]
    LacksPublishedChange,
    #[strum(to_string = "a person unpublished it, so only a person can publish it again")]
    Unpublished,
    #[strum(to_string = "it has a published change that its file never had. `--prefer files` takes it down")]
    EditedSinceImport,
    #[strum(to_string = "a later commit has been imported. `--prefer files` goes back to this one")]
    Late,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportPages {
    pub pages: Vec<ImportedPage>,
    #[serde(default)]
    pub checkout: Checkout,
    /// Report what would happen, and change nothing.
    #[serde(default)]
    pub is_trial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportedPage {
    pub path: PagePath,
    /// The whole file, byte for byte.
    pub source: String,
    pub discoverable: bool,
    /// Where the file was when it was last imported, so that its page keeps its id.
    pub renamed_from: Option<PagePath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportReport {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// These changed nothing; the other files went on.
    pub refused: Vec<RefusedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RefusedFile {
    pub path: PagePath,
    pub refusal: crate::refusal::Refusal,
}
