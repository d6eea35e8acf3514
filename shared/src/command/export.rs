//! Export: list the site's versions, compare them with a folder's files, then read those that differ.
//!
//! Versions never change, so whatever is read after the list belongs to the moment of the list. One
//! that is no longer live by then is refused, and the export starts again.

use serde::{Deserialize, Serialize};

use super::VersionRef;
use crate::{
    digest::Digest,
    ids::{ItemId, PagePath},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListFiles {
    /// Export each page's draft, and not its live version.
    pub drafts: bool,
    /// The `next` of the part before.
    pub after: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileList {
    /// Parts with the same revision show the same moment.
    pub revision: Digest,
    pub pages: Vec<ListedPage>,
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedPage {
    pub id: ItemId,
    pub is_live: bool,
    /// What an export writes for it, if anything.
    pub exported: Option<FileVersion>,
    /// What the last import brought.
    pub imported: Option<FileVersion>,
    /// Wherever a file of this page may be.
    pub paths: Vec<PagePath>,
    pub redirects: Vec<Redirect>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileVersion {
    pub version: u32,
    pub path: PagePath,
    pub digest: Digest,
}

/// From a URL at which a page was live to the one at which it is. Both are paths from the host's root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Redirect {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompareExport {
    pub files: Vec<LocalFile>,
}

/// A file that is in an export's way.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalFile {
    pub id: ItemId,
    pub digest: Digest,
    /// Its digests with other line ends.
    #[serde(default)]
    pub alike: Vec<Digest>,
    /// The version that would take its place.
    pub exported: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportComparison {
    /// One for each file, in order.
    pub files: Vec<FileState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    /// The site has this very text, so replacing or removing the file loses nothing.
    Behind,
    /// Only the file has changed.
    Ahead,
    /// Each side has a change that the other lacks.
    Diverged,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportPages {
    pub versions: Vec<VersionRef>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExportedPages {
    /// The first of those asked for, in order: as many as fit, and at least one.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadWebhookSecret {
    /// Replace it first.
    pub rotate: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookSecret {
    pub secret: String,
}
