//! Requests: protected commands that wait for a person, or for their time.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AccessChange, Operation};
use crate::{
    grant::Caller,
    ids::{ItemId, PagePath, RequestId, SiteName},
    invisible,
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestRef {
    pub request_id: RequestId,
}

/// The open requests that the overview leaves out, for the inbox of someone who can decide them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListRequests {
    /// Only the gateway knows the caller's role, so it says which.
    pub operations: Vec<Operation>,
}

/// What a member who cannot decide a request may know of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disclosure {
    /// It is in everyone's overview, and they can open it. A publisher can cancel it.
    Whole,
    /// The same, but they cannot open it: it is about the site's readers.
    Title,
    /// It may hold a member's address, erased text, whole files or a plugin's records.
    Nothing,
}

impl Operation {
    pub fn disclosure(self) -> Disclosure {
        match self {
            Self::ReviewContent | Self::AcceptRecords | Self::PublishContent | Self::UnpublishContent => {
                Disclosure::Whole
            }
            Self::SubscribeContact | Self::UnsubscribeContact | Self::ScheduleCampaign | Self::AbortCampaign => {
                Disclosure::Title
            }
            _ => Disclosure::Nothing,
        }
    }
}

/// The path on the private gateway where a person confirms a request.
pub fn confirm_path(site: &SiteName, request: &RequestId) -> String {
    format!("/sites/{site}/requests/{request}")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// Nothing has changed yet: a person must confirm.
    Pending,
    Scheduled,
    Done,
    Declined,
    Cancelled,
    Expired,
    /// Confirmed, but refused when its time came.
    Failed,
}

/// What became of a protected command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// What happened and what to do next, in plain words.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<RequestId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm_url: Option<String>,
    /// Given once, to the gateway, which makes the change in D1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<AccessChange>,
}

/// A person's answer to a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub allow: bool,
    /// [`RequestView::shown`] from the page that the person read.
    pub shown: String,
    /// For the agent that asked.
    #[serde(default)]
    pub note: String,
}

/// All that a person needs to decide a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestView {
    pub id: RequestId,
    pub operation: Operation,
    pub status: Status,
    pub requested_by: Caller,
    pub requested_at: Timestamp,
    pub expires_at: Timestamp,
    /// One line: "Publish 3 pages".
    pub title: String,
    /// Further facts, a sentence each: the time, the reason, a policy's differences.
    pub details: Vec<String>,
    pub changes: Vec<PageChange>,
    /// Names the state that this view was made from. A decision holds only while it is current.
    pub shown: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageChange {
    pub id: ItemId,
    pub title: String,
    pub path: PagePath,
    pub url: String,
    /// "Goes live for the first time", "Replaces version 3", "Comes off the site".
    pub effect: String,
    /// Everyone whose work this carries.
    pub authors: Vec<String>,
    /// Imports, expressions, template tags and scripts that it adds or alters.
    pub code: Vec<String>,
    /// Problems that checks find in it.
    pub warnings: Vec<String>,
    /// Links and pictures that it adds or changes, then those that it drops.
    pub links: Vec<LinkChange>,
    /// Raw HTML and components that it adds.
    pub html: Vec<String>,
    pub diff: Vec<Span>,
    /// The version that it leads to, if one is saved.
    pub version: Option<u32>,
    /// The body as [`Preview::html`](super::Preview::html) has it, unless the release is too large for that.
    pub preview: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkChange {
    pub fate: LinkFate,
    pub is_image: bool,
    /// Empty if it has none but its target.
    pub words: String,
    pub target: String,
    /// Where a browser would really go, in ASCII. Absent within the site.
    pub host: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum LinkFate {
    New,
    /// The page had this target, but under other words.
    Changed,
    /// The page had these words, but they led elsewhere.
    Retargeted,
    Gone,
}

/// A run of a word-level difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    Same(String),
    Added(String),
    Removed(String),
    /// This many unchanged lines are left out.
    Folded(usize),
    /// Stands for a whole difference that there is no room to show.
    LeftOut(Extent),
}

/// How much a difference holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub added_words: usize,
    pub removed_words: usize,
    /// Among what is added.
    pub invisible: usize,
}

impl Extent {
    pub fn of(diff: &[Span]) -> Self {
        let mut extent = Self::default();
        for span in diff {
            match span {
                // A line's new `\r` is apart from its old `\n` here.
                Span::Added(text) if text.trim_ascii().is_empty() => {}
                Span::Added(text) => {
                    extent.added_words += text.split_whitespace().count();
                    extent.invisible += invisible::count(text);
                }
                Span::Removed(text) => extent.removed_words += text.split_whitespace().count(),
                Span::LeftOut(whole) => return *whole,
                Span::Same(_) | Span::Folded(_) => {}
            }
        }
        extent
    }
}
