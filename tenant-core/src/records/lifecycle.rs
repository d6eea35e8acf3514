//! Whether a record can be relied on. An acceptance is a review, and so covers one version.

use serde::Serialize;
use shared::{command::Stage, ids::ItemId};

use crate::{content::Item, error::Result, guard::Permit, release::review_of};

pub const PROPOSAL_NOTE: &str = "This version is proposed. It counts once a publisher accepts it with accept_records.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Lifecycle {
    Proposed,
    Accepted,
    Rejected,
}

impl Lifecycle {
    /// Of the item's draft. A page whose type knows no proposals needs no accepting.
    pub fn of(permit: &Permit, item: &Item) -> Result<Self> {
        Ok(match review_of(permit, item, item.draft)?.map(|review| review.status) {
            Some(Stage::Rejected) => Self::Rejected,
            Some(Stage::Accepted) => Self::Accepted,
            // An owner stands behind a published import.
            _ if item.live == Some(item.draft) || !item.is_proposed(permit.policy) => Self::Accepted,
            _ => Self::Proposed,
        })
    }
}

/// A record, as results list it.
#[derive(Serialize)]
pub struct Standing {
    pub id: ItemId,
    pub version: u32,
    pub title: String,
    pub lifecycle: Lifecycle,
}

impl Standing {
    pub fn of(permit: &Permit, item: &Item) -> Result<Self> {
        let title = format!("{:.100}", item.title(permit.policy));
        Ok(Self { id: item.id.clone(), version: item.draft, title, lifecycle: Lifecycle::of(permit, item)? })
    }
}
