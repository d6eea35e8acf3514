//! From an accepted topic to a draft issue, written by a model. Nothing here approves or publishes.

mod eligibility;
mod job;
mod material;
mod prompt;
mod quality;
mod store;

use serde_json::json;
use shared::{command::TopicRef, policy::Generation, refuse};

use self::{eligibility::Eligibility, store::Run};
pub use self::{
    job::run,
    quality::{check_issue, doubts},
    store::{Provenance, RunStatus, after_restore, cancel_those_of, troubles},
};
use crate::{
    error::Result,
    guard::{Answer, Permit},
    reading::without_nulls,
};

pub fn check_topic(permit: &Permit, call: &TopicRef) -> Result<Answer> {
    Answer::touching(&Eligibility::of(permit, &call.topic)?.report(permit)?, &call.topic)
}

pub fn request(permit: &Permit, call: &TopicRef) -> Result<Answer> {
    let mut found = Eligibility::of(permit, &call.topic)?;
    let status = match (&found.issue, found.running_job(), &found.obstacle) {
        (Some(_), ..) => "existing_issue",
        (_, Some(_), _) => "running_job",
        (.., Some(obstacle)) => return Err(obstacle.refusal.clone().into()),
        _ => {
            found.job = Some(Run::start(permit, &call.topic)?);
            "new_job"
        }
    };
    let result = json!({
        "status": status,
        "issue": found.issue.as_ref().map(|issue| json!({"id": issue.id, "version": issue.draft})),
        "job_id": found.running_job().map(|job| &job.id),
        "next": found.next_action(permit)?.1,
    });
    Answer::touching(&without_nulls(result), format!("{}: {status}", call.topic))
}

fn settings<'a>(permit: &Permit<'a>) -> Result<&'a Generation> {
    match &permit.policy.generation {
        Some(settings) => Ok(settings),
        None => refuse!(Forbidden, "this site generates no issues. An owner can add [generation] to pressgate.toml"),
    }
}
