//! The stored jobs. One that is done is kept for good, as its issue's provenance.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shared::{
    command::VersionRef,
    digest::Digest,
    grant::Caller,
    ids::{ActorId, ItemId, JobId, SiteName},
};

use crate::{
    content::readable_types,
    db::{self, Db, params},
    error::{Error, Result},
    guard::Permit,
    jobs::Job,
    random,
    reading::without_nulls,
    retention::DAY,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Done,
    Failed,
}

#[derive(Deserialize)]
pub struct Run {
    pub id: JobId,
    pub topic: ItemId,
    pub status: RunStatus,
    #[serde(deserialize_with = "db::json")]
    pub caller: Caller,
    pub attempts: u32,
    pub problem: Option<String>,
    pub issue: Option<ItemId>,
    #[serde(deserialize_with = "db::json")]
    pub provenance: Option<Provenance>,
}

#[derive(Serialize, Deserialize)]
pub struct Provenance {
    pub model: String,
    pub at: Timestamp,
    /// The topic, sources and terms that the model read.
    pub written_from: Vec<VersionRef>,
    /// Of all that was sent to the model.
    pub prompt_digest: Digest,
    pub cut_off: bool,
}

impl Run {
    pub fn start(permit: &Permit, topic: &ItemId) -> Result<Self> {
        let Permit { db, site, caller, now, .. } = *permit;
        let id = random::id::<JobId, 12>()?;
        db.run(
            "INSERT INTO generations (site, id, topic, status, caller, created_at) VALUES (?, ?, ?, ?, ?, ?)",
            params![site, id, topic, RunStatus::Running, caller, now.as_millisecond()],
        )?;
        Job::GenerateIssue { site: site.clone(), id: id.clone() }.queue(db, now)?;
        Self::find(db, site, &id)?.ok_or_else(|| Error::fault("a job is missing"))
    }

    pub fn find(db: &Db, site: &SiteName, id: &JobId) -> Result<Option<Self>> {
        Self::latest(db, site, "id", id.as_str())
    }

    pub fn latest_for(permit: &Permit, topic: &ItemId) -> Result<Option<Self>> {
        Self::latest(permit.db, permit.site, "topic", topic.as_str())
    }

    pub fn that_wrote(permit: &Permit, issue: &ItemId) -> Result<Option<Self>> {
        Self::latest(permit.db, permit.site, "issue", issue.as_str())
    }

    fn latest(db: &Db, site: &SiteName, column: &str, value: &str) -> Result<Option<Self>> {
        let sql = format!(
            "SELECT id, topic, status, caller, attempts, problem, issue, provenance FROM generations
             WHERE site = ? AND {column} = ? ORDER BY rowid DESC LIMIT 1"
        );
        db.row(&sql, params![site, value])
    }

    pub fn save(&self, permit: &Permit) -> Result<()> {
        permit.db.run(
            "UPDATE generations SET status = ?, attempts = ?, problem = ?, issue = ?, provenance = ?
             WHERE site = ? AND id = ?",
            params![self.status, self.attempts, self.problem, self.issue, self.provenance, permit.site, self.id],
        )
    }

    pub fn report(&self) -> Value {
        without_nulls(json!({
            "job_id": self.id,
            "status": self.status,
            "attempts": self.attempts,
            "problem": self.problem,
            "provenance": self.provenance,
        }))
    }
}

/// A sentence for each topic whose latest job failed in the last week.
pub fn troubles(permit: &Permit) -> Result<Vec<String>> {
    permit.db.values(
        "SELECT 'Drafting an issue on ' || topic || ' failed. ' || problem FROM generations AS failed
         WHERE site = ?1 AND status = 'failed' AND created_at > ?2
           AND NOT EXISTS (SELECT 1 FROM generations WHERE site = ?1 AND topic = failed.topic AND rowid > failed.rowid)
           AND EXISTS (SELECT 1 FROM items WHERE site = ?1 AND id = topic AND type IN (SELECT value FROM json_each(?3)))
         ORDER BY created_at DESC LIMIT 20",
        params![permit.site, (permit.now - DAY * 7).as_millisecond(), readable_types(permit.policy)],
    )
}

pub fn cancel_those_of(permit: &Permit, actor: &ActorId) -> Result<usize> {
    end_running(permit, Some(actor), "Whoever asked for it has lost the role for that.")
}

pub fn after_restore(permit: &Permit) -> Result<()> {
    end_running(permit, None, "The site was restored from a backup while it ran.").map(drop)
}

fn end_running(permit: &Permit, actor: Option<&ActorId>, problem: &str) -> Result<usize> {
    let ended: Vec<JobId> = permit.db.values(
        "UPDATE generations SET status = 'failed', problem = ?3
         WHERE site = ?1 AND status = 'running' AND (?2 IS NULL OR caller ->> 'actor' = ?2) RETURNING id",
        params![permit.site, actor, problem],
    )?;
    Ok(ended.len())
}
