//! Results that both agents and the console read. Clients expect an absent value to be left out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{PageHead, State, Status};
use crate::{
    digest::Digest,
    ids::{ItemId, Locale, PagePath, PlanId, RequestId, TypeName},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageEntry {
    pub id: ItemId,
    pub title: String,
    #[serde(flatten)]
    pub facts: PageFacts,
    /// In the overview: everyone whose work is in the draft and is not live.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<String>,
}

/// Where a page stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageFacts {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<TypeName>,
    pub path: PagePath,
    /// Only on a site that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    /// The draft's.
    pub version: u32,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_version: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
    pub updated_at: Timestamp,
}

/// What is waiting for someone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    pub now: Timestamp,
    pub you: String,
    pub drafts: Vec<PageEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_drafts: Option<String>,
    pub reviews: Vec<ReviewEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_reviews: Option<usize>,
    pub to_confirm: Vec<RequestEntry>,
    pub scheduled: Vec<RequestEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_requests: Option<String>,
    pub recently_ended: Vec<RequestEntry>,
    pub failing_jobs: Vec<FailingJob>,
    /// A sentence for each campaign or generation that has gone wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs_attention: Vec<String>,
    pub public_copy: CopyState,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CopyState {
    #[serde(rename = "pending")]
    Pending,
    #[serde(rename = "up to date")]
    UpToDate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestEntry {
    pub request_id: RequestId,
    pub status: Status,
    pub what: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_pages: Vec<String>,
    pub asked_by: String,
    #[serde(flatten)]
    pub time: RequestTime,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm_url: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestTime {
    ExpiresAt(Timestamp),
    /// When a schedule runs.
    At(Timestamp),
    EndedAt(Timestamp),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewEntry {
    pub id: ItemId,
    pub path: PagePath,
    pub version: u32,
    pub review: Review,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Review {
    pub status: Stage,
    pub by: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Submitted,
    Approved,
    /// The approval of a proposed record.
    Accepted,
    Rejected,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailingJob {
    pub job: String,
    pub attempts: u32,
    pub retry_at: Timestamp,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub now: Timestamp,
    pub versions: Vec<VersionEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// For the console, if the history is one page's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<PageHead>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionEntry {
    pub id: ItemId,
    pub path: PagePath,
    pub version: u32,
    pub at: Timestamp,
    pub author: String,
    pub client: String,
    pub how: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<PlanId>,
    /// The version that a restore copied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
}

/// How a version came to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Import,
    Create,
    Edit,
    QuickFix,
    Restore,
    Plan,
    /// Written by a model, from a topic.
    Generation,
    /// A draft, with a quick fix or an import merged into it.
    Merge,
    /// A file that lost a conflict. It is kept, and never becomes the draft.
    SetAside,
}

/// Applied plans, newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub plans: Vec<PlanRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanRecord {
    pub plan_id: PlanId,
    pub applied_at: Option<Timestamp>,
    pub actor: String,
    pub client: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated_model: Option<String>,
    pub stated_intent: String,
    pub digest: Digest,
}
