//! The job that asks the model. Nothing is kept in memory between attempts, so an eviction costs one attempt.

use jiff::{SignedDuration, Timestamp};
use serde_json::Map;
use shared::{
    command::{Operation, VersionRef},
    digest::Digest,
    ids::{FieldName, ItemId, JobId, SiteName},
    refusal::{Code, Refusal},
    refuse,
};

use super::{
    eligibility::Eligibility,
    prompt::{self, Article},
    store::{Provenance, Run, RunStatus},
};
use crate::{
    Tenant,
    content::Origin,
    editing,
    error::{Error, Result},
    guard::{Permit, audit, on_behalf_of},
    jobs::retry_delay,
    outbound::{Call, Effect, Failure},
};

const MODEL_TIMEOUT: SignedDuration = SignedDuration::from_mins(5);
const MOST_ATTEMPTS: u32 = 4;

/// What the model is asked, and from which versions.
struct Attempt {
    call: Call,
    written_from: Vec<VersionRef>,
}

pub async fn run(tenant: &Tenant, site: &SiteName, id: &JobId) -> Result<Option<Timestamp>> {
    let Some(attempt) = while_running(tenant, site, id, begin)? else { return Ok(None) };
    let article = attempt.call.send(&tenant.config, MODEL_TIMEOUT).await.and_then(Article::from_answer);
    while_running(tenant, site, id, |permit, run| finish(permit, run, attempt, article))
}

/// Runs `work` unless the job has ended, and stores what it changed. A refusal ends the job.
fn while_running<T>(
    tenant: &Tenant,
    site: &SiteName,
    id: &JobId,
    work: impl FnOnce(&Permit, &mut Run) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let running = Run::find(tenant.db()?, site, id)?.filter(|run| run.status == RunStatus::Running);
    let Some(mut run) = running else { return Ok(None) };
    on_behalf_of(tenant, site, &run.caller.clone(), |permit| {
        let next = match permit.db.transaction(|| work(permit, &mut run)) {
            Err(Error::Refused(refusal)) => {
                (run.status, run.problem) = (RunStatus::Failed, Some(first_line(&refusal)));
                audit::record(permit, Some(Operation::GenerateIssue), Err(&refusal))?;
                None
            }
            other => other?,
        };
        run.save(permit).map(|()| next)
    })
}

fn begin(permit: &Permit, run: &mut Run) -> Result<Option<Attempt>> {
    if run.attempts >= MOST_ATTEMPTS {
        refuse!(Unavailable, "the last of its {MOST_ATTEMPTS} attempts was interrupted");
    }
    let Eligibility { settings, material, .. } = still_eligible(permit, &run.topic)?;
    run.attempts += 1;
    let call = prompt::call(settings, permit.errands.providers().model_name()?, &material);
    Ok(Some(Attempt { call, written_from: material.versions() }))
}

fn finish(
    permit: &Permit,
    run: &mut Run,
    attempt: Attempt,
    article: Result<Article, Failure>,
) -> Result<Option<Timestamp>> {
    let failure = match article.map(|article| permit.db.transaction(|| save_draft(permit, run, attempt, article))) {
        Ok(Ok(())) => return Ok(None),
        // The policy refuses what the model wrote, such as a script. Another try may do better.
        Ok(Err(Error::Refused(refusal))) if matches!(refusal.code, Code::Forbidden | Code::InvalidArgument) => {
            Failure::new(Effect::Deferred, refusal.code, format!("the model's text was refused: {}", refusal.message))
        }
        Ok(Err(other)) => return Err(other),
        Err(failure) => failure,
    };
    if failure.effect == Effect::Declined || run.attempts >= MOST_ATTEMPTS {
        return Err(failure.into());
    }
    run.problem = Some(first_line(&failure.refusal));
    Ok(Some(permit.now + retry_delay(run.attempts * 2)))
}

fn save_draft(permit: &Permit, run: &mut Run, attempt: Attempt, article: Article) -> Result<()> {
    let Eligibility { settings, material, .. } = still_eligible(permit, &run.topic)?;
    let fields = Map::from_iter([
        (FieldName::TITLE.to_owned(), article.title.unwrap_or(material.topic.standing.title).into()),
        (settings.topic_field.to_string(), run.topic.as_str().into()),
        (FieldName::BODY.to_owned(), article.body.into()),
    ]);
    let mut text = editing::new_page(permit, &settings.issue_type, None, &fields, 0)?;
    let issue = editing::save_new(permit, &mut text, Origin::Generation)?;
    let touched = format!("job {} drafted {} from {}", run.id, issue.id, run.topic);
    run.provenance = Some(Provenance {
        model: article.model.unwrap_or(permit.errands.providers().model_name()?.to_owned()),
        at: permit.now,
        written_from: attempt.written_from,
        prompt_digest: Digest::of(serde_json::to_vec(&attempt.call.body)?),
        cut_off: article.is_cut_off,
    });
    (run.status, run.problem, run.issue) = (RunStatus::Done, None, Some(issue.id));
    audit::record(permit, Some(Operation::GenerateIssue), Ok(&touched))
}

/// The policy and the records may have changed since the job was asked for, or while the model wrote.
fn still_eligible<'a>(permit: &Permit<'a>, topic: &ItemId) -> Result<Eligibility<'a>> {
    let found = Eligibility::of(permit, topic)?;
    match (&found.issue, &found.obstacle) {
        (Some(issue), _) => refuse!(Conflict, "{} was written on {topic} meanwhile", issue.id),
        (_, Some(obstacle)) => Err(obstacle.refusal.clone().into()),
        _ => Ok(found),
    }
}

/// Later lines may quote the model.
fn first_line(refusal: &Refusal) -> String {
    refusal.to_string().lines().next().unwrap_or_default().to_owned()
}
