//! Commands about the site itself: its policy and its audit log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Operation;
use crate::{
    access::Channel,
    ids::{ActorId, PagePath},
    plugin::PluginManifest,
    policy::Policy,
    refusal::{Code, Refusal},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteSummary {
    pub title: String,
    pub description: String,
    /// Operations that the policy leaves no use for. Discovery hides their tools.
    pub disabled: Vec<Operation>,
    /// Those that are enabled, and whose publishers the policy trusts.
    pub plugins: Vec<PluginManifest>,
    /// Whether the public copy has yet to receive a change.
    pub public_copy_pending: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApplyPolicy {
    pub policy: Box<Policy>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PolicyDifference {
    /// A sentence for each difference. Empty if the policies are the same.
    pub changes: Vec<String>,
    /// Whether it allows anything new, so that a person must confirm it.
    pub loosens: bool,
}

/// Erases for good.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Purge {
    /// A page, with all its versions.
    Page(PagePath),
    /// This exact text, wherever it is stored: a leaked secret, a name, an address.
    Text(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadAudit {
    /// A person's address or a deploy token's label.
    pub actor: Option<String>,
    pub operation: Option<Operation>,
    pub refused: Option<bool>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// 100 unless set, and 1,000 at most.
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub actor: ActorId,
    pub name: String,
    pub client: String,
    pub channel: Channel,
    pub operation: String,
    /// Absent if the call was allowed.
    pub refused: Option<Code>,
    /// What the call touched, or why it was refused.
    pub detail: String,
}

impl AuditEntry {
    pub const COLUMNS: [&str; 7] = ["time", "who", "client", "channel", "operation", "outcome", "detail"];

    pub fn cells(self) -> [String; 7] {
        let outcome = self.refused.map_or("allowed", Into::into).to_owned();
        [
            format!("{:.0}", self.at),
            self.name,
            self.client,
            self.channel.to_string(),
            self.operation,
            outcome,
            self.detail,
        ]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordRefusal {
    /// Absent if the call named no operation that exists.
    pub operation: Option<Operation>,
    pub refusal: Refusal,
}
