//! Backups. docs/backup.md describes the file that the CLI makes of these.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Invitation;
use crate::{digest::Digest, ids::SiteName, policy::Policy};

pub const BACKUP_FORMAT: u32 = 1;
/// The most records in one call, either way.
pub const BACKUP_RECORDS: usize = 5_000;
/// A call takes no further record once it has this many bytes.
pub const BACKUP_BYTES: usize = 2 * 1024 * 1024;

/// What a backup says of itself, and all of it that is not a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackupHeader {
    #[serde(rename = "pressgate_backup")]
    pub format: u32,
    pub site: SiteName,
    pub taken_at: Timestamp,
    pub policy: Policy,
    /// The tenant leaves this empty: the gateway keeps the members.
    pub members: Vec<Invitation>,
}

/// Without a cursor, this starts a backup of the site as it is at that moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadBackup {
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BackupPart {
    /// In the first part only.
    pub header: Option<BackupHeader>,
    pub records: Vec<Box<RawValue>>,
    pub next_cursor: Option<String>,
}

/// Sends records to where nothing can see them until [`RestoreBackup`] is confirmed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageBackup {
    /// What the call before returned. Without it, whatever was staged is dropped.
    pub after: Option<Digest>,
    pub records: Vec<Box<RawValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Staged {
    /// Of every record so far.
    pub digest: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestoreBackup {
    pub header: BackupHeader,
    pub staged: Digest,
}
