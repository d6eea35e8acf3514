//! Work that outlives a call: one table, and one runner on the Object's single alarm.
//!
//! A job is queued in the transaction that makes it necessary, and runs at least once.

use std::cell::Cell;

use futures_util::future::join;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use shared::{
    command::FailingJob,
    ids::{CampaignId, JobId, RequestId, SiteName},
};

use crate::{
    Tenant,
    db::{self, Db, params},
    error::Result,
    generation, guard, newsletter,
    public_copy::{self, PublicStore},
    reading, retention, webhook,
};

const LONGEST_RETRY_DELAY_SECONDS: i64 = 300;
/// How often other jobs are looked for while a model is writing.
const LOOK_AGAIN: SignedDuration = SignedDuration::from_millis(500);
/// KV allows an invocation 1,000 operations, and one site's sync takes up to 300. The rest waits for the next alarm.
const KV_OPERATIONS_BEFORE_A_SYNC: u32 = 700;

/// How long to wait after this many failures in a row.
pub fn retry_delay(failures: u32) -> SignedDuration {
    SignedDuration::from_secs((1 << failures.min(16)).min(LONGEST_RETRY_DELAY_SECONDS))
}

/// A job's JSON is its key, so asking twice queues it once.
#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    SyncPublicCopy { site: SiteName },
    IndexDrafts { site: SiteName },
    RunSchedule { site: SiteName, request: RequestId },
    CallWebhook { site: SiteName },
    GenerateIssue { site: SiteName, id: JobId },
    AdvanceCampaign { site: SiteName, campaign: CampaignId },
    ApplyRetention,
}

impl Job {
    /// Makes sure that the job runs no later than `due`. Each ask brings an attempt forward, so a run of
    /// asks during a short outage must not leave the job with a long wait.
    pub fn queue(&self, db: &Db, due: Timestamp) -> Result<()> {
        db.run(
            "INSERT INTO jobs (job, due_at) VALUES (?, ?)
             ON CONFLICT DO UPDATE SET due_at = min(due_at, excluded.due_at), asked = asked + 1,
                 attempts = min(attempts, 2)",
            params![self, due.as_millisecond()],
        )
    }

    pub fn cancel(&self, db: &Db) -> Result<()> {
        db.run("DELETE FROM jobs WHERE job = ?", params![self])
    }

    fn site(&self) -> Option<&SiteName> {
        match self {
            Self::SyncPublicCopy { site }
            | Self::IndexDrafts { site }
            | Self::RunSchedule { site, .. }
            | Self::CallWebhook { site }
            | Self::GenerateIssue { site, .. }
            | Self::AdvanceCampaign { site, .. } => Some(site),
            Self::ApplyRetention => None,
        }
    }

    /// Does a bounded piece of the work, and returns when there is more to do.
    async fn run(&self, tenant: &Tenant, store: &impl PublicStore) -> Result<Option<Timestamp>> {
        match self {
            Self::SyncPublicCopy { site } => public_copy::sync(tenant, store, site).await,
            Self::IndexDrafts { site } => reading::index_some_drafts(tenant, site),
            Self::RunSchedule { site, request } => guard::run_schedule(tenant, site, request).map(|()| None),
            Self::CallWebhook { site } => webhook::call(tenant, site).await.map(|()| None),
            Self::GenerateIssue { site, id } => generation::run(tenant, site, id).await,
            Self::AdvanceCampaign { site, campaign } => newsletter::advance(tenant, site, campaign).await,
            Self::ApplyRetention => retention::apply(tenant),
        }
    }
}

#[derive(Deserialize)]
struct Queued {
    #[serde(deserialize_with = "db::json")]
    job: Job,
    asked: u64,
    attempts: u32,
}

/// Counts what one alarm asks of KV.
struct Metered<'a, S> {
    store: &'a S,
    operations: Cell<u32>,
}

impl<S: PublicStore> PublicStore for Metered<'_, S> {
    async fn put(&self, key: &str, value: &[u8]) -> Result<(), String> {
        self.operations.update(|count| count + 1);
        self.store.put(key, value).await
    }

    async fn delete(&self, key: &str) -> Result<(), String> {
        self.operations.update(|count| count + 1);
        self.store.delete(key).await
    }

    fn newest_format(&self) -> u32 {
        self.store.newest_format()
    }
}

impl Tenant {
    /// When the alarm should next call [`Self::run_due_jobs`].
    pub fn next_job_at(&self) -> Result<Option<Timestamp>> {
        // No call has been let in since this instance started, so no job has been added.
        if !self.is_migrated.get() {
            return Ok(None);
        }
        let due: Option<i64> = self.db.value("SELECT min(due_at) FROM jobs", &[])?;
        Ok(due.and_then(|due| Timestamp::from_millisecond(due).ok()))
    }

    /// Runs each job that is due, once. A job that fails is retried, later each time, until it holds.
    pub async fn run_due_jobs(&self, store: &impl PublicStore) -> Result<()> {
        let store = &Metered { store, operations: Cell::new(0) };
        // A model can take minutes, and the alarm won't ring meanwhile. An unpublish must not wait for that.
        let is_generating = Cell::new(true);
        let generation = async {
            let result = self.run_jobs(store, "job ->> 'kind' = 'generate_issue'", 1).await;
            is_generating.set(false);
            result
        };
        let others = async {
            loop {
                self.run_jobs(store, "job ->> 'kind' <> 'generate_issue'", 20).await?;
                if !is_generating.get() {
                    return Ok(());
                }
                self.config.courier.pause(LOOK_AGAIN).await;
            }
        };
        let (generation, others) = join(generation, others).await;
        generation.and(others)
    }

    async fn run_jobs(&self, store: &Metered<'_, impl PublicStore>, which: &str, most: u32) -> Result<()> {
        let db = self.db()?;
        let due: Vec<Queued> = db.rows(
            &format!(
                "SELECT job, asked, attempts FROM jobs WHERE due_at <= ? AND {which} ORDER BY due_at LIMIT {most}"
            ),
            params![self.now().as_millisecond()],
        )?;
        for Queued { job, asked, attempts } in due {
            if matches!(job, Job::SyncPublicCopy { .. }) && store.operations.get() > KV_OPERATIONS_BEFORE_A_SYNC {
                continue;
            }
            // The retry is booked first, so that a job which crashes the Object backs off too.
            db.run(
                "UPDATE jobs SET attempts = attempts + 1, due_at = ? WHERE job = ?",
                params![(self.now() + retry_delay(attempts)).as_millisecond(), job],
            )?;
            match job.run(self, store).await {
                Ok(more) => {
                    db.run("DELETE FROM jobs WHERE job = ? AND asked = ?", params![job, asked])?;
                    db.run("UPDATE jobs SET attempts = 0, error = NULL WHERE job = ?", params![job])?;
                    more.map_or(Ok(()), |due| job.queue(db, due))?;
                }
                Err(error) => {
                    let (tenant, site) = (self.config.id.as_str(), job.site().map(SiteName::as_str));
                    tracing::warn!(tenant, site, job = <&str>::from(&job), attempts, %error, "job failed");
                    db.run("UPDATE jobs SET error = ? WHERE job = ?", params![error.to_string(), job])?;
                }
            }
        }
        Ok(())
    }
}

pub fn failing(db: &Db, site: &SiteName) -> Result<Vec<FailingJob>> {
    db.rows(
        "SELECT job ->> 'kind', attempts, strftime('%FT%H:%M:%fZ', due_at / 1000.0, 'unixepoch') FROM jobs
         WHERE job ->> 'site' = ? AND (error IS NOT NULL OR attempts > 1) LIMIT 20",
        params![site],
    )
}
