//! Protected actions: those that a person must be able to stand behind.
//!
//! What waits is the command itself. It is prepared afresh, under the policy and content of that
//! moment, each time that it is shown, confirmed or comes due.

use jiff::Timestamp;
use serde_json::{Map, Value};
use shared::{
    access::Scope,
    command::{AccessChange, Command, Decision, Operation, Outcome, PageChange, RequestRef, RequestView, Status},
    digest::Digest,
    email::without_addresses,
    ids::{RequestId, SiteName},
    policy::Consent,
    refuse,
};

use super::{
    Answer, Permit, audit, on_behalf_of,
    requests::Request,
    route::{Routed, route},
};
use crate::{
    Tenant,
    error::{Error, Result},
    retention::OPEN_FOR,
};

/// A protected command that has passed its checks.
pub trait Action {
    fn consent(&self, permit: &Permit) -> Consent;

    /// One line, without page text: it goes into the audit log.
    fn title(&self) -> String;

    /// All that the description depends on, apart from the arguments and the policy.
    fn state(&self) -> String {
        String::new()
    }

    /// Whether all that it asks for is so already, so that there is nothing to confirm.
    fn is_moot(&self) -> bool {
        false
    }

    /// When to perform it, if not at once.
    fn due(&self) -> Option<Timestamp> {
        None
    }

    /// What the tool returns besides the outcome, such as the id of what the action makes.
    fn facts(&self) -> Map<String, Value> {
        Map::new()
    }

    fn describe(&self, _permit: &Permit) -> Result<Description> {
        Ok(Description::default())
    }

    /// The permit's caller is whoever stands behind the action.
    fn perform(&self, permit: &Permit) -> Result<Performed>;
}

#[derive(Default)]
pub struct Description {
    pub details: Vec<String>,
    pub changes: Vec<PageChange>,
}

pub struct Performed {
    pub message: String,
    pub access: Option<AccessChange>,
}

impl From<String> for Performed {
    fn from(message: String) -> Self {
        Self { message, access: None }
    }
}

/// Handles a protected command as it first arrives.
pub(super) fn ask(permit: &Permit, command: &Command, action: &dyn Action) -> Result<Answer> {
    let consent = permitted_consent(permit, action)?;
    let outcome = match if action.is_moot() { (Consent::Client, None) } else { (consent, action.due()) } {
        (Consent::Client, None) => {
            let Performed { message, access } = action.perform(permit)?;
            Outcome { status: Status::Done, message, request_id: None, confirm_url: None, access }
        }
        (Consent::Client, Some(_)) => carry_out(permit, Request::open(permit, command, action)?, action)?,
        _ => {
            // Nobody is asked to confirm what cannot be shown to them.
            action.describe(permit)?;
            Request::open(permit, command, action)?.outcome(permit)
        }
    };
    answer(&outcome, action.facts(), &action.title())
}

pub(super) fn show(permit: &Permit, call: &RequestRef) -> Result<Answer> {
    let request = Request::load(permit, &call.request_id)?;
    let mut title = request.title.clone();
    let explained = |detail: String| (Description { details: vec![detail], changes: Vec::new() }, String::new());
    let current = request.is_open(permit.now).then(|| {
        let action = prepare_again(permit, &request)?;
        // It may cover more pages now than when it was asked for.
        title = action.title();
        Ok((action.describe(permit)?, shown(permit, action.as_ref())?))
    });
    let (Description { mut details, changes }, shown) = match current {
        Some(Ok(current)) => current,
        Some(Err(Error::Refused(refusal))) => {
            explained(format!("This can no longer be done. {}", refusal.for_people()))
        }
        Some(Err(fault)) => return Err(fault),
        None => (Description::default(), String::new()),
    };
    details.extend(
        Some(request.message.clone()).filter(|message| !message.is_empty() && request.status != Status::Scheduled),
    );
    let view = RequestView {
        status: request.status_at(permit.now),
        id: request.id,
        operation: request.operation,
        requested_by: request.caller,
        requested_at: request.created_at,
        expires_at: request.due_at,
        title,
        details,
        changes,
        shown,
    };
    Answer::touching(&view, &view.id)
}

/// Handles a person's answer. The gateway has checked their role against `operation`.
pub(super) fn decide(permit: &Permit, id: &RequestId, operation: Operation, decision: &Decision) -> Result<Answer> {
    let mut request = Request::load(permit, id)?;
    if request.operation != operation {
        refuse!(Forbidden, "the grant is for another kind of request");
    }
    let status = request.status_at(permit.now);
    if status != Status::Pending {
        refuse!(Forbidden, "this request is {status}, so it cannot be decided. Ask for it again if it is still wanted");
    }
    let title = request.title.clone();
    if !decision.allow {
        let is_about_readers = operation.permission().scope() == Scope::Audience;
        let note = if is_about_readers { without_addresses(&decision.note) } else { decision.note.clone() };
        let message = format!("{} declined it. {:.2000}", permit.caller.name, note.trim());
        request.end(permit, Status::Declined, message.trim_end())?;
        return answer(&request.outcome(permit), Map::new(), &title);
    }
    let action = prepare_again(permit, &request)?;
    if decision.shown != shown(permit, action.as_ref())? {
        refuse!(Conflict, "the site has changed since this page was shown. Read it again, then decide");
    }
    answer(&carry_out(permit, request, action.as_ref())?, Map::new(), &title)
}

/// Performs or schedules a request that the permit's caller stands behind.
fn carry_out(permit: &Permit, mut request: Request, action: &dyn Action) -> Result<Outcome> {
    if let Some(due) = action.due().filter(|&due| due > permit.now) {
        request.schedule(permit, due, action.state())?;
        return Ok(request.outcome(permit));
    }
    let Performed { message, access } = action.perform(permit)?;
    request.end(permit, Status::Done, &message)?;
    Ok(Outcome { access, ..request.outcome(permit) })
}

/// Runs a schedule that has come due, as the person who agreed to it.
pub fn run_schedule(tenant: &Tenant, site: &SiteName, id: &RequestId) -> Result<()> {
    let Some(mut request) = Request::find(tenant.db()?, site, id)? else { return Ok(()) };
    let Some(caller) = request.decider.clone().filter(|_| request.status == Status::Scheduled) else { return Ok(()) };
    on_behalf_of(tenant, site, &caller, |permit| {
        let refusal = match permit.db.transaction(|| perform_schedule(permit, &mut request)) {
            Ok(()) => None,
            Err(Error::Refused(refusal)) => Some(refusal),
            Err(fault) => return Err(fault),
        };
        if let Some(refusal) = &refusal {
            request.end(permit, Status::Failed, &format!("Nothing was published. {refusal}"))?;
        }
        let touched = format!("{}: {} on schedule, request {id}", request.title, request.status);
        audit::record(permit, Some(request.operation), refusal.as_ref().map_or(Ok(&touched), Err))
    })
}

fn perform_schedule(permit: &Permit, request: &mut Request) -> Result<()> {
    let action = prepare_again(permit, request)?;
    let was_confirmed = request.decider.as_ref().is_some_and(|by| by.channel == shared::access::Channel::Browser);
    if action.consent(permit) == Consent::Person && !was_confirmed {
        return request.hold(permit, permit.now + OPEN_FOR, "Held: the policy now asks for a person's confirmation.");
    }
    if request.shown.as_ref() != Some(&action.state()) && !action.is_moot() {
        return request.hold(permit, permit.now + OPEN_FOR, "Held: what is live changed after this was agreed.");
    }
    let message = action.perform(permit)?.message;
    request.end(permit, Status::Done, &message)
}

fn prepare_again(permit: &Permit, request: &Request) -> Result<Box<dyn Action>> {
    let command = Command::parse(request.operation, &request.arguments)?;
    // Its time was checked against the moment of asking, and may have come since.
    let as_asked = &Permit { now: request.created_at, caller: &request.caller, ..*permit };
    let Routed::Protected(action) = route(as_asked, &command)? else {
        return Err(Error::fault("a request holds a command that is not protected"));
    };
    permitted_consent(as_asked, action.as_ref())?;
    Ok(action)
}

fn permitted_consent(permit: &Permit, action: &dyn Action) -> Result<Consent> {
    match action.consent(permit) {
        Consent::Off => {
            refuse!(
                Forbidden,
                "this site's policy has this action off. An owner can set it under [actions] in pressgate.toml"
            )
        }
        consent => Ok(consent),
    }
}

fn shown(permit: &Permit, action: &dyn Action) -> Result<String> {
    Ok(Digest::of(serde_json::to_vec(&(action.state(), permit.policy))?).as_str().to_owned())
}

fn answer(outcome: &Outcome, facts: Map<String, Value>, title: &str) -> Result<Answer> {
    #[derive(serde::Serialize)]
    struct Both<'a> {
        #[serde(flatten)]
        outcome: &'a Outcome,
        #[serde(flatten)]
        facts: Map<String, Value>,
    }

    let request = outcome.request_id.as_ref().map(|id| format!(", request {id}")).unwrap_or_default();
    Answer::touching(&Both { outcome, facts }, format!("{title}: {}{request}", outcome.status))
}
