//! The job that takes a campaign to Mailjet, one call at a time, and follows it until it is sent or aborted.
//!
//! Mailjet has no idempotency keys. So a call that creates or schedules is made again only if Mailjet
//! has said that it did nothing. Any doubt stops the campaign, and only an abort, which first asks
//! Mailjet how the draft stands, makes room for another.

use jiff::{SignedDuration, Timestamp};
use serde::de::IgnoredAny;
use serde_json::Value;
use shared::{
    command::Operation,
    ids::{CampaignId, SiteName},
    refusal::Code,
    refuse,
};

use super::{
    attempts,
    campaign::{Campaign, State, Step},
    channel,
    mail::Mail,
    mailjet::{self, Draft, DraftStatus, Schedule},
    target,
};
use crate::{
    Tenant,
    error::{Error, Result},
    guard::{Permit, audit, on_behalf_of},
    jobs::retry_delay,
    outbound::{Call, Effect, Failure, Route, TIMEOUT},
};

/// Closer to its time than this, a campaign is no longer taken to Mailjet.
pub const LAST_MOMENT: SignedDuration = SignedDuration::from_mins(1);
/// How long after we gave up on a call Mailjet may still carry it out.
const LINGERING: SignedDuration = SignedDuration::from_mins(2);
/// How long after its time, and how often from then on, Mailjet is asked whether it has gone out.
const DELIVERY: SignedDuration = SignedDuration::from_mins(5);

enum Next {
    Call(Step, Call),
    At(Timestamp),
    Nothing,
}

/// What a call that succeeded tells.
enum News {
    Created(u64),
    Filled,
    Programmed,
    Status(DraftStatus),
    Cancelled,
}

pub async fn advance(tenant: &Tenant, site: &SiteName, id: &CampaignId) -> Result<Option<Timestamp>> {
    let mut next = update(tenant, site, id, begin)?;
    if let Next::Call(step, call) = next {
        let news = call.send(&tenant.config, TIMEOUT).await.and_then(|answer| read(step, answer));
        // It is loaded afresh, since it may have been aborted meanwhile.
        next = update(tenant, site, id, |permit, campaign| finish(permit, campaign, step, news))?;
    }
    Ok(if let Next::At(time) = next { Some(time) } else { None })
}

fn update(
    tenant: &Tenant,
    site: &SiteName,
    id: &CampaignId,
    work: impl FnOnce(&Permit, &mut Campaign) -> Result<Next>,
) -> Result<Next> {
    let Some(mut campaign) = Campaign::find(tenant.db()?, site, id)? else { return Ok(Next::Nothing) };
    on_behalf_of(tenant, site, &campaign.caller.clone(), |permit| {
        let before = campaign.state;
        let next = work(permit, &mut campaign)?;
        if campaign.state != before {
            let touched = format!("campaign {id} of {} is {}", campaign.named(), campaign.state);
            let asked = if before == State::Aborting { Operation::AbortCampaign } else { Operation::ScheduleCampaign };
            audit::record(permit, Some(asked), Ok(&touched))?;
        }
        campaign.save(permit).map(|()| next)
    })
}

fn begin(permit: &Permit, campaign: &mut Campaign) -> Result<Next> {
    if let Some(step) = attempts::still_open(permit, &campaign.id)? {
        let interrupted =
            Failure::new(Effect::Unknown, Code::Unavailable, "the job was interrupted before Mailjet answered");
        return finish(permit, campaign, step, Err(interrupted));
    }
    let call = match (campaign.state, campaign.step, campaign.draft_id) {
        (State::Queued, ..) => match scheduling_call(permit, campaign) {
            Err(Error::Refused(refusal)) => {
                campaign.enter(State::Failed, Some(refusal.to_string()));
                return Ok(Next::Nothing);
            }
            call => call?,
        },
        (State::Scheduled, ..) if permit.now < campaign.send_at + DELIVERY => {
            return Ok(Next::At(campaign.send_at + DELIVERY));
        }
        (State::Aborting, Step::CancelSchedule, Some(draft)) => Route::CancelSchedule(draft).into(),
        (State::Scheduled | State::Aborting, _, Some(draft)) => Route::ReadDraft(draft).into(),
        _ => return Ok(Next::Nothing),
    };
    if campaign.step == Step::Schedule {
        campaign.unsure_until = Some((permit.now + TIMEOUT + LINGERING).as_millisecond());
    }
    attempts::open(permit, &campaign.id, campaign.step)?;
    Ok(Next::Call(campaign.step, call))
}

/// The next call on the way to a schedule, if all that was confirmed still holds.
fn scheduling_call(permit: &Permit, campaign: &Campaign) -> Result<Call> {
    if permit.policy.actions.send.is_off() || target(permit, &campaign.list)?.id != campaign.list_id {
        refuse!(Forbidden, "the policy no longer allows sending to that list");
    }
    let mail = Mail::of(permit, &campaign.issue)?;
    if mail.version.number != campaign.version {
        refuse!(Conflict, "another version of {} went live before Mailjet had this one", campaign.issue);
    }
    if campaign.send_at < permit.now + LAST_MOMENT {
        refuse!(Unavailable, "its time came before Mailjet had taken it");
    }
    Ok(match (campaign.step, campaign.draft_id) {
        (Step::CreateDraft, None) => {
            let title = format!("{} (Pressgate {})", campaign.named(), campaign.id);
            mailjet::create_draft(channel(permit)?, campaign.list_id, &mail.subject, &title)
        }
        (Step::SetContent, Some(draft)) => mailjet::set_content(draft, &mail),
        (Step::Schedule, Some(draft)) => mailjet::schedule(draft, campaign.send_at),
        _ => return Err(Error::fault("a queued campaign is at a step that it cannot be at")),
    })
}

fn read(step: Step, answer: Value) -> Result<News, Failure> {
    Ok(match step {
        Step::CreateDraft => News::Created(mailjet::only_row::<Draft>(answer)?.id),
        Step::SetContent => mailjet::only_row::<IgnoredAny>(answer).map(|_| News::Filled)?,
        Step::Schedule => match mailjet::only_row::<Schedule>(answer)?.is_programmed() {
            true => News::Programmed,
            false => return Err(mailjet::malformed()),
        },
        Step::ReadStatus => News::Status(mailjet::only_row::<Draft>(answer)?.status()),
        Step::CancelSchedule => News::Cancelled,
    })
}

fn finish(permit: &Permit, campaign: &mut Campaign, step: Step, news: Result<News, Failure>) -> Result<Next> {
    attempts::close(permit, &campaign.id, news.as_ref().err())?;
    let now = permit.now;
    match news {
        Ok(News::Created(draft)) => {
            (campaign.draft_id, campaign.step, campaign.problem) = (Some(draft), Step::SetContent, None)
        }
        Ok(News::Filled) => (campaign.step, campaign.problem) = (Step::Schedule, None),
        Ok(News::Programmed) => {
            (campaign.step, campaign.unsure_until) = (Step::ReadStatus, Some(now.as_millisecond()));
            if campaign.state == State::Queued {
                campaign.enter(State::Scheduled, None);
            }
        }
        Ok(News::Status(status)) => return Ok(follow(campaign, status, now)),
        // Only the draft's status proves it, and a Mailjet that ignores the call must not be hammered.
        Ok(News::Cancelled) => {
            campaign.step = Step::ReadStatus;
            return Ok(later(campaign, now));
        }
        Err(failure) => return Ok(recover(campaign, step, &failure, now)),
    }
    Ok(Next::At(now))
}

fn follow(campaign: &mut Campaign, status: DraftStatus, now: Timestamp) -> Next {
    let is_aborting = campaign.state == State::Aborting;
    match status {
        DraftStatus::Sent => campaign.enter(State::Sent, None),
        // It may have gone out first, and a mail too few is the lesser harm.
        DraftStatus::PutAway if campaign.send_at <= now => campaign.enter(State::Sent, None),
        DraftStatus::Programmed if is_aborting => {
            (campaign.step, campaign.unsure_until) = (Step::CancelSchedule, Some(now.as_millisecond()));
            return Next::At(now);
        }
        DraftStatus::Programmed => {
            campaign.enter(State::Scheduled, None);
            return Next::At(now + DELIVERY);
        }
        _ if campaign.unsure_until.is_some_and(|until| now.as_millisecond() < until) => return later(campaign, now),
        _ if is_aborting => campaign.enter(State::Aborted, None),
        _ => {
            campaign.enter(State::Stopped, Some("Its time has passed, and Mailjet has it as a draft again.".to_owned()))
        }
    }
    Next::Nothing
}

fn recover(campaign: &mut Campaign, step: Step, failure: &Failure, now: Timestamp) -> Next {
    let problem = Some(format!("{}, at the step {step}.", failure.refusal));
    if step == Step::Schedule && failure.effect != Effect::Unknown {
        campaign.unsure_until = None;
    }
    match (campaign.state, failure.effect, step) {
        (State::Queued, Effect::Declined, _) => campaign.enter(State::Failed, problem),
        // The content replaces what was there, so setting it again removes the doubt.
        (State::Queued, Effect::Deferred, _) | (State::Queued, _, Step::SetContent) => {
            campaign.problem = problem;
            return later(campaign, now);
        }
        (State::Queued, Effect::Unknown, _) => campaign.enter(State::Stopped, problem),
        (State::Scheduled | State::Aborting, _, Step::ReadStatus) if failure.status == Some(404) => {
            let draft = campaign.draft_id.take().unwrap_or_default();
            campaign.enter(State::Stopped, Some(format!("The Mailjet account in use has no draft {draft}.")));
        }
        (State::Scheduled | State::Aborting, ..) => {
            (campaign.step, campaign.problem) = (Step::ReadStatus, problem);
            return later(campaign, now);
        }
        _ => {}
    }
    Next::Nothing
}

fn later(campaign: &mut Campaign, now: Timestamp) -> Next {
    campaign.retries += 1;
    Next::At(now + retry_delay(campaign.retries - 1))
}
