//! What waits for a person, and what has gone wrong.

use askama::Template;
use shared::{
    command::{CopyState, Disclosure, ListRequests, Nothing, Operation, Overview, RequestEntry, RequestTime, Stage},
    refusal::Refusal,
};
use strum::VariantArray as _;

use super::{Forms, Frame, Section, render, visit::Visit};
use crate::web::Response;

const DRAFTS_LISTED: usize = 6;

#[derive(Template)]
#[template(path = "inbox.html")]
struct InboxPage<'a> {
    frame: Frame<'a>,
    overview: Overview,
}

pub async fn show(visit: &Visit<'_>) -> Result<Response, Refusal> {
    let mut overview: Overview = visit.ask(Operation::GetOverview, &Nothing {}).await?;
    if visit.standing.may(Operation::ListRequests) {
        let is_theirs = |operation: &Operation| {
            operation.disclosure() == Disclosure::Nothing && visit.standing.may_decide(*operation)
        };
        let theirs = ListRequests { operations: Operation::VARIANTS.iter().copied().filter(is_theirs).collect() };
        overview.to_confirm.extend(visit.ask::<Vec<RequestEntry>>(Operation::ListRequests, &theirs).await?);
    }
    render(200, &InboxPage { frame: visit.frame(Section::Inbox)?, overview }, Forms::StayHere)
}

fn describe_job(kind: &str) -> &str {
    match kind {
        "call_webhook" => "Calling the build's webhook",
        "sync_public_copy" => "Updating the public copy",
        "index_drafts" => "Indexing drafts for search",
        "run_schedule" => "Publishing on schedule",
        "generate_issue" => "Drafting an issue",
        "advance_campaign" => "Scheduling a campaign",
        other => other,
    }
}
