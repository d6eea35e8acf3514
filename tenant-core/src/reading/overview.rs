//! What is waiting for someone.

use shared::{
    command::{CopyState, ListRequests, Overview, PageEntry, RequestEntry, RequestTime, Status},
    policy::ContentType,
};

use super::list::entry;
use crate::{
    content::{Item, Lineage, readable_types},
    db::params,
    error::Result,
    generation,
    guard::{Answer, Permit, requests::Request},
    jobs, newsletter, public_copy, release,
};

const LISTED: usize = 25;
const MOST_REQUESTS: usize = 100;

pub fn overview(permit: &Permit) -> Result<Answer> {
    let Permit { db, site, policy, now, .. } = *permit;
    // Most records are never published: once accepted, they wait for nothing.
    let is_waiting = match policy.types.values().any(ContentType::is_proposed) {
        true => {
            "live IS NOT draft
             AND NOT EXISTS (SELECT 1 FROM reviews WHERE item = key AND version = draft AND verdict = 'accepted')"
        }
        false => "live IS NOT draft",
    };
    let drafts = Item::readable(
        permit,
        &format!("{is_waiting} ORDER BY conflicted DESC, updated_at DESC LIMIT ?3"),
        params![LISTED],
    )?;
    let total: usize = db.value(
        &format!(
            "SELECT count(*) FROM items WHERE site = ? AND {is_waiting} AND type IN (SELECT value FROM json_each(?))"
        ),
        params![site, readable_types(policy)],
    )?;
    let drafts = drafts.iter().map(|item| {
        let authors =
            Lineage::of(permit, item)?.authors(item.draft, item.live).into_values().map(str::to_owned).collect();
        Ok(PageEntry { authors, ..entry(policy, item) })
    });
    let drafts: Vec<_> = drafts.collect::<Result<_>>()?;
    let (reviews, more_reviews) = release::unsettled_reviews(permit, LISTED)?;
    let requests = Request::recent(permit, MOST_REQUESTS + 1)?;
    let more_requests = requests.get(MOST_REQUESTS).is_some_and(|request| request.is_open(now));
    let with_status = |wanted: &dyn Fn(Status) -> bool, limit: usize| -> Result<Vec<RequestEntry>> {
        let matching = requests.iter().take(MOST_REQUESTS).filter(|request| wanted(request.status_at(now)));
        matching.take(limit).map(|request| Ok(request_entry(permit, request, first_pages(permit, request)?))).collect()
    };
    Answer::new(&Overview {
        now,
        you: permit.caller.name.clone(),
        drafts,
        more_drafts: (total > LISTED).then(|| format!("{total} in all: call list_content with state draft")),
        reviews,
        more_reviews: (more_reviews > 0).then_some(more_reviews),
        to_confirm: with_status(&|status| status == Status::Pending, MOST_REQUESTS)?,
        scheduled: with_status(&|status| status == Status::Scheduled, MOST_REQUESTS)?,
        more_requests: more_requests.then(|| "only those that are due soonest are listed".to_owned()),
        recently_ended: with_status(&|status| !matches!(status, Status::Pending | Status::Scheduled), 10)?,
        failing_jobs: jobs::failing(db, site)?,
        needs_attention: [newsletter::troubles(permit)?, generation::troubles(permit)?].concat(),
        public_copy: if public_copy::is_pending(db, site)? { CopyState::Pending } else { CopyState::UpToDate },
    })
}

pub fn list_requests(permit: &Permit, call: &ListRequests) -> Result<Answer> {
    let requests = Request::open_for(permit, &call.operations, MOST_REQUESTS)?;
    Answer::new(&requests.iter().map(|request| request_entry(permit, request, Vec::new())).collect::<Vec<_>>())
}

fn request_entry(permit: &Permit, request: &Request, first_pages: Vec<String>) -> RequestEntry {
    let outcome = request.outcome(permit);
    let time = match outcome.status {
        Status::Pending => RequestTime::ExpiresAt,
        Status::Scheduled => RequestTime::At,
        _ => RequestTime::EndedAt,
    };
    RequestEntry {
        request_id: request.id.clone(),
        status: outcome.status,
        what: request.title.clone(),
        first_pages,
        asked_by: request.caller.name.clone(),
        time: time(request.due_at),
        message: request.message.clone(),
        confirm_url: outcome.confirm_url,
    }
}

fn first_pages(permit: &Permit, request: &Request) -> Result<Vec<String>> {
    // An ended request has given up its arguments, and so lists nothing.
    permit.db.values(
        "SELECT path FROM items WHERE site = ?1 AND type IN (SELECT value FROM json_each(?3)) AND id IN (
             SELECT atom FROM requests, json_tree(arguments) WHERE site = ?1 AND requests.id = ?2
             UNION ALL SELECT item_id FROM requests JOIN plan_steps USING (site)
             WHERE site = ?1 AND id = ?2 AND plan = arguments ->> 'plan_id')
         LIMIT 5",
        params![permit.site, request.id, readable_types(permit.policy)],
    )
}
