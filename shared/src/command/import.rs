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
    /// The folder or file that is being imported, or "" for all. With it, `compare_import` remembers the
    /// commit, and which files are drafts. A dry run leaves it out.
    pub part: Option<String>,
}

/// What decides between the files and the site, where they disagree.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkout {
    /// When the files were committed, if that is known. It tells a late job from a deliberate revert.
    pub committed_at: Option<Timestamp>,
    /// The time is a commit's, so it also dates the files that are unchanged or absent.
    #[serde(default)]
    pub is_from_git: bool,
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
    /// False where the generator would not publish the page. `publish_import` takes it down,
    /// unless a person published it when that was so already.
    pub live: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportComparison {
    /// Files to send.
    pub needed: Vec<PagePath>,
    /// Files whose pages `publish_import` would put up, take down or hide.
    pub unreleased: Vec<PagePath>,
    /// Files that `publish_import` would not follow.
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
    #[strum(to_string = "a person published it when its file was a draft already. It is still live")]
    PublishedAsDraft,
    #[strum(to_string = "the site's side of its conflict was preferred. It is still public")]
    SetAside,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportPages {
    pub pages: Vec<ImportedPage>,
    #[serde(default)]
    pub checkout: Checkout,
    /// Files that are gone, and whose pages are not live. A new file may be one of them, renamed and edited.
    #[serde(default)]
    pub gone: Vec<PagePath>,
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
