//! Each call that a campaign's job has made. One is recorded before it leaves, so none can go unnoticed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shared::ids::CampaignId;

use super::campaign::Step;
use crate::{
    db::{self, params},
    error::Result,
    guard::Permit,
    outbound::{Effect, Failure},
};

/// An outage must not fill the table. The first ones tell how it was scheduled, and the last how it stands.
const KEPT_AT_EACH_END: u32 = 25;

#[derive(Serialize, Deserialize)]
pub struct Attempt {
    number: u32,
    step: Step,
    #[serde(deserialize_with = "db::time")]
    at: Timestamp,
    outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

pub fn open(permit: &Permit, campaign: &CampaignId, step: Step) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    let number: u32 = db.value(
        "INSERT INTO campaign_attempts
         SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, NULL, NULL FROM campaign_attempts
         WHERE site = ?1 AND campaign = ?2 RETURNING number",
        params![site, campaign, step, now.as_millisecond()],
    )?;
    db.run(
        "DELETE FROM campaign_attempts WHERE site = ?1 AND campaign = ?2 AND number > ?3 AND number <= ?4 - ?3",
        params![site, campaign, KEPT_AT_EACH_END, number],
    )
}

/// The step of a call whose answer was never stored.
pub fn still_open(permit: &Permit, campaign: &CampaignId) -> Result<Option<Step>> {
    let sql = "SELECT step FROM campaign_attempts WHERE site = ? AND campaign = ? AND outcome IS NULL";
    Ok(permit.db.values(sql, params![permit.site, campaign])?.pop())
}

pub fn close(permit: &Permit, campaign: &CampaignId, failure: Option<&Failure>) -> Result<()> {
    let outcome = failure.map_or("succeeded", |failure| match failure.effect {
        Effect::Declined => "refused",
        Effect::Deferred => "deferred",
        Effect::Unknown => "unknown",
    });
    permit.db.run(
        "UPDATE campaign_attempts SET outcome = ?, problem = ? WHERE site = ? AND campaign = ? AND outcome IS NULL",
        params![outcome, failure.map(|failure| failure.refusal.to_string()), permit.site, campaign],
    )
}

pub fn history(permit: &Permit, campaign: &CampaignId) -> Result<Vec<Attempt>> {
    permit.db.rows(
        "SELECT number, step, at, coalesce(outcome, 'under_way'), problem FROM campaign_attempts
         WHERE site = ? AND campaign = ? ORDER BY number",
        params![permit.site, campaign],
    )
}
