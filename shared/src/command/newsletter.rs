//! Commands about mailing lists and campaigns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{CampaignId, IdempotencyKey, ItemId, ListAlias};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSubscription {
    /// An alias from get_mailing_lists.
    pub list: ListAlias,
    pub email: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Subscribe {
    /// An alias from get_mailing_lists.
    pub list: ListAlias,
    pub email: String,
    /// This reader once unsubscribed, and has asked to come back.
    pub resubscribe: Option<bool>,
    /// Any unique text, but not the address. Repeating the call with it changes nothing more.
    pub idempotency_key: IdempotencyKey,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unsubscribe {
    /// An alias from get_mailing_lists.
    pub list: ListAlias,
    pub email: String,
    /// Any unique text, but not the address. Repeating the call with it changes nothing more.
    pub idempotency_key: IdempotencyKey,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviewCampaign {
    /// A published issue's id.
    pub issue: ItemId,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleCampaign {
    /// A published issue's id. Its live version is mailed.
    pub issue: ItemId,
    /// An alias from get_mailing_lists.
    pub list: ListAlias,
    /// The date and time in `time_zone`, at least five minutes ahead: `2031-03-03T09:00`.
    pub at: String,
    /// Such as `Asia/Tokyo`.
    pub time_zone: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListCampaigns {
    /// Only this issue's.
    pub issue: Option<ItemId>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CampaignRef {
    pub campaign_id: CampaignId,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AbortCampaign {
    pub campaign_id: CampaignId,
    /// Shown to the person who confirms, and kept with the campaign.
    pub reason: String,
}
