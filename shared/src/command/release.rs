//! Commands that review versions and change what is live.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{ItemId, PlanId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VersionRef {
    pub id: ItemId,
    pub version: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submit {
    pub items: Option<Vec<VersionRef>>,
    /// Instead of `items`: all that this applied plan saved.
    pub plan_id: Option<PlanId>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewContent {
    pub items: Option<Vec<VersionRef>>,
    /// Instead of `items`: all that this applied plan saved.
    pub plan_id: Option<PlanId>,
    pub decision: Verdict,
    /// For the authors. Required to reject.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptRecords {
    pub items: Option<Vec<VersionRef>>,
    /// Instead of `items`: the records that this applied plan saved.
    pub plan_id: Option<PlanId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Reject,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    pub items: Option<Vec<VersionRef>>,
    /// Instead of `items`: all that this applied plan saved.
    pub plan_id: Option<PlanId>,
    /// Publish later, at a time with its zone or offset: `2031-03-03T09:00[Asia/Tokyo]`.
    pub at: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unpublish {
    pub ids: Vec<ItemId>,
    /// Shown to the person who confirms.
    pub reason: String,
}
