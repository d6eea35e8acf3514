//! The stored campaigns. They are kept for good: they are what stops an issue from being mailed twice.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shared::{
    grant::Caller,
    ids::{CampaignId, ItemId, JobId, ListAlias, SiteName},
    refuse,
};

use crate::{
    db::{self, Db, params},
    error::Result,
    guard::Permit,
    jobs::Job,
};

pub const UNTRACEABLE: &str = "Pressgate has no draft to ask Mailjet about, so it can neither cancel it nor tell whether \
    it goes out. Look for it in Mailjet's own pages before the issue is scheduled again.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    /// The job is taking it to Mailjet.
    Queued,
    Scheduled,
    Sent,
    /// Nobody knows what Mailjet did, so nothing more is done until a person aborts it.
    Stopped,
    /// Mailjet has certainly not scheduled it.
    Failed,
    Aborting,
    Aborted,
}

/// Each is one call to Mailjet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    CreateDraft,
    SetContent,
    Schedule,
    ReadStatus,
    CancelSchedule,
}

/// `db/editorial.sql` explains the fields.
#[derive(Deserialize)]
pub struct Campaign {
    pub position: u32,
    pub id: CampaignId,
    pub issue: ItemId,
    pub version: u32,
    pub list: ListAlias,
    pub list_id: u64,
    #[serde(deserialize_with = "db::time")]
    pub send_at: Timestamp,
    pub time_zone: String,
    #[serde(deserialize_with = "db::json")]
    pub caller: Caller,
    pub state: State,
    pub step: Step,
    pub draft_id: Option<u64>,
    pub unsure_until: Option<i64>,
    pub retries: u32,
    pub problem: Option<String>,
    pub abort_reason: Option<String>,
}

impl Campaign {
    /// `rest` continues the WHERE clause, with parameters from `?2` on.
    pub fn all(db: &Db, site: &SiteName, rest: &str, parameters: &[serde_json::Value]) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT rowid, id, issue, version, list, list_id, send_at, time_zone, caller, state, step, draft_id,
                 unsure_until, retries, problem, abort_reason
             FROM campaigns WHERE site = ?1 AND {rest}"
        );
        db.rows(&sql, &[params![site], parameters].concat())
    }

    pub fn find(db: &Db, site: &SiteName, id: &CampaignId) -> Result<Option<Self>> {
        Ok(Self::all(db, site, "id = ?2", params![id])?.pop())
    }

    pub fn load(permit: &Permit, id: &CampaignId) -> Result<Self> {
        match Self::find(permit.db, permit.site, id)? {
            Some(campaign) => Ok(campaign),
            None => refuse!(NotFound, "this site has no campaign {id}. One exists only once its request is confirmed"),
        }
    }

    pub fn save(&self, permit: &Permit) -> Result<()> {
        let Self { id, state, step, draft_id, unsure_until, retries, problem, abort_reason, .. } = self;
        permit.db.run(
            "UPDATE campaigns SET state = ?, step = ?, draft_id = ?, unsure_until = ?, retries = ?, problem = ?,
                 abort_reason = ?
             WHERE site = ? AND id = ?",
            params![state, step, draft_id, unsure_until, retries, problem, abort_reason, permit.site, id],
        )
    }

    pub fn enter(&mut self, state: State, problem: Option<String>) {
        (self.state, self.problem, self.retries) = (state, problem, 0);
    }

    /// Whether Mailjet may have scheduled it under a draft that is not known here.
    pub fn is_untraceable(&self) -> bool {
        self.unsure_until.is_some() && self.draft_id.is_none()
    }

    /// Whether it makes room for another.
    pub fn is_void(&self) -> bool {
        matches!(self.state, State::Failed | State::Aborted)
    }

    /// "ISSUE-001 to weekly"
    pub fn named(&self) -> String {
        format!("{} to {}", self.issue, self.list)
    }
}

pub fn job_of(site: &SiteName, campaign: &CampaignId) -> Job {
    Job::AdvanceCampaign { site: site.clone(), campaign: campaign.clone() }
}

/// A campaign has one job, for all its life.
pub fn job_id(campaign: &CampaignId) -> Result<JobId> {
    Ok(format!("job-{campaign}").parse()?)
}

/// The job may have gone on after the backup was made, so what the backup says of it proves nothing.
pub fn after_restore(permit: &Permit) -> Result<()> {
    permit.db.run(
        "UPDATE campaigns SET state = 'stopped', unsure_until = ?,
             problem = 'It was restored from a backup, and may have got further since. Look for it at Mailjet.'
         WHERE site = ? AND state IN ('queued', 'scheduled', 'aborting')",
        params![permit.now.as_millisecond(), permit.site],
    )
}
