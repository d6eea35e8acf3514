//! Commands that lead from a topic to a draft issue.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::ItemId;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopicRef {
    /// Its id, such as `TOPIC-001`.
    pub topic: ItemId,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IssueRef {
    /// Its id, such as `ISSUE-001`.
    pub issue: ItemId,
}
