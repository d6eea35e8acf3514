//! The page where a person reads a request and decides it.

use askama::Template;
use shared::{
    access::Channel,
    command::{Decision, Disclosure, Operation, Outcome, RequestRef, RequestView, Status},
    ids::RequestId,
    refusal::{Code, Refusal, without_advice_for_agents},
};

use super::{Forms, Frame, Section, render, visit::Visit};
use crate::{authority::access_change, web::Response};

#[derive(Template)]
#[template(path = "confirm.html")]
struct ConfirmPage<'a> {
    frame: Frame<'a>,
    view: RequestView,
    may_decide: bool,
    /// Why the last answer was not taken.
    conflict: Option<Refusal>,
}

#[derive(Template)]
#[template(path = "decided.html")]
struct DecidedPage<'a> {
    frame: Frame<'a>,
    outcome: Outcome,
}

pub async fn show(visit: &Visit<'_>, id: &RequestId, conflict: Option<Refusal>) -> Result<Response, Refusal> {
    let Visit { gateway, standing, .. } = visit;
    let view: RequestView = visit.ask(Operation::ShowRequest, &RequestRef { request_id: id.clone() }).await?;
    let may_decide = standing.may_decide(view.operation);
    if !may_decide && view.operation.disclosure() != Disclosure::Whole {
        let refusal = Code::Forbidden.because("only someone who can decide this request can see it. Ask an owner");
        return Err(standing.refuse(gateway, Some(Operation::ShowRequest), refusal).await);
    }
    let status = if conflict.is_some() { 409 } else { 200 };
    render(status, &ConfirmPage { frame: visit.frame(Section::Inbox)?, view, may_decide, conflict }, Forms::StayHere)
}

pub async fn decide(visit: &Visit<'_>, id: &RequestId) -> Result<Response, Refusal> {
    let Visit { gateway, standing, given, .. } = visit;
    // The form could name any operation, but the tenant takes only that of the stored command.
    let operation = given.require_parsed("operation")?;
    let decision = Decision {
        allow: given.require("decision")? == "allow",
        shown: given.get("shown").unwrap_or_default().to_owned(),
        note: given.get("note").unwrap_or_default().trim().to_owned(),
    };
    match standing.permit_decision(gateway, operation, id).await?.ask(gateway, &decision).await {
        Ok(outcome) if matches!(operation, Operation::ChangeAccess | Operation::RestoreBackup) => {
            report(visit, access_change::apply(gateway, standing, outcome).await?)
        }
        Ok(outcome) => report(visit, outcome),
        Err(refusal) if refusal.code == Code::Conflict => show(visit, id, Some(refusal)).await,
        Err(refusal) => Err(refusal),
    }
}

pub async fn cancel(visit: &Visit<'_>, id: &RequestId) -> Result<Response, Refusal> {
    report(visit, visit.ask(Operation::CancelRequest, &RequestRef { request_id: id.clone() }).await?)
}

/// Says what became of a protected command, or leads to its confirmation: the console's own buttons skip none.
pub fn report(visit: &Visit<'_>, outcome: Outcome) -> Result<Response, Refusal> {
    match (outcome.status, &outcome.request_id) {
        (Status::Pending, Some(id)) => Ok(visit.go_to(&format!("/requests/{id}"))),
        _ => render(200, &DecidedPage { frame: visit.frame(Section::Inbox)?, outcome }, Forms::StayHere),
    }
}

/// How a request ended was written for its agent too. A decliner's note is left as it is.
pub fn describe_ending(status: &Status, message: &str) -> String {
    match status {
        Status::Done | Status::Failed => without_advice_for_agents(message),
        _ => message.to_owned(),
    }
}

/// A client chooses its own name, but not this.
fn describe_channel(channel: &Channel) -> &'static str {
    match channel {
        Channel::Mcp => "an agent",
        Channel::Browser => "a browser",
        Channel::Cli => "the command line",
        Channel::Deploy => "a deploy token",
        Channel::Gateway => "Pressgate itself",
    }
}

/// A few words for the status, and the class that colours them.
pub fn describe_status(status: &Status) -> (&'static str, &'static str) {
    match status {
        Status::Pending => ("Waiting for a decision", "caution"),
        Status::Scheduled => ("Scheduled", "good"),
        Status::Done => ("Done", "good"),
        Status::Declined => ("Declined", ""),
        Status::Cancelled => ("Cancelled", ""),
        Status::Expired => ("Expired", ""),
        Status::Failed => ("Failed", "danger"),
    }
}
