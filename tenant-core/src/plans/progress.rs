//! How far an applied plan is on its way to the public, and what to do next.
//!
//! This is read from the versions, reviews and requests themselves, so it can't fall out of step with them.

use serde_json::{Value, json};
use shared::{
    command::{Status, VersionRef},
    ids::PlanId,
    policy::ContentType,
};

use super::saved_versions;
use crate::{
    content::{Item, Lineage, readable_types},
    db::params,
    error::Result,
    guard::{Permit, requests::Request},
    public_copy,
    reading::without_nulls,
    records::{Lifecycle, Standing},
};

/// A larger plan is published by its id.
const MOST_VERSIONS_LISTED: usize = 100;

pub fn progress(permit: &Permit, id: &PlanId) -> Result<Value> {
    let versions = saved_versions(permit, id)?;
    let counts: Option<[usize; 4]> = permit.db.row(
        "SELECT count(*) FILTER (WHERE draft > saved AND live IS NOT saved),
             count(*) FILTER (WHERE verdict = 'submitted'), count(*) FILTER (WHERE verdict IN ('approved', 'accepted')),
             count(*) FILTER (WHERE verdict = 'rejected')
         FROM plan_steps JOIN items ON items.site = plan_steps.site AND id = item_id
         LEFT JOIN reviews ON item = key AND version = saved
         WHERE plan_steps.site = ? AND plan = ?",
        params![permit.site, id],
    )?;
    let [edited_since, submitted, approved, rejected] = counts.unwrap_or_default();
    let live = live_pages(permit, id)?;
    let request = Request::open_for_plan(permit, id)?.map(|request| request.outcome(permit));
    let records = proposals(permit, &versions)?;
    let are_any = |lifecycle| records.iter().any(|record| record.lifecycle == lifecycle);
    let rules = &permit.policy.review;
    let (status, next) = match request.as_ref().map(|request| request.status) {
        _ if live == versions.len() && public_copy::is_pending(permit.db, permit.site)? => {
            ("publishing", "It is published, and public search is catching up. Nothing is needed.")
        }
        _ if live == versions.len() => ("live", "Nothing is needed. To take it back, call create_plan with undo_plan."),
        Some(Status::Pending) => ("awaiting_confirmation", "Give confirm_url to a person."),
        Some(_) => ("scheduled", "Nothing is needed. To stop it, call cancel_request."),
        None if edited_since > 0 => (
            "edited_since",
            "Some pages have later versions. Publish by plan_id, or name the current ones from list_content.",
        ),
        None if rejected > 0 => ("rejected", "Read the note in get_overview, edit the pages, and submit them again."),
        None if are_any(Lifecycle::Proposed) => {
            ("proposed", "The records are saved as proposals. A publisher calls accept_records with this plan_id.")
        }
        None if records.len() == versions.len() && permit.policy.generation.is_some() => {
            ("accepted", "The records are accepted, and nothing is generated. Call check_topic with a topic's id.")
        }
        None if submitted > 0 => ("awaiting_review", "A publisher answers with review_content and this plan_id."),
        None if (rules.required || rules.second_person) && approved < versions.len() => {
            ("applied", "The drafts are saved, and nothing is live. Call submit_for_review with this plan_id.")
        }
        None => (
            "applied",
            "The drafts are saved, and nothing is live. To publish them, call publish_content with this plan_id.",
        ),
    };
    Ok(without_nulls(json!({
        "plan_id": id,
        "status": status,
        "pages": versions.len(),
        "items": (versions.len() <= MOST_VERSIONS_LISTED).then_some(&versions),
        "records": (1..=MOST_VERSIONS_LISTED).contains(&records.len()).then_some(&records),
        "edited_since": (edited_since > 0).then_some(edited_since),
        "request_id": request.as_ref().map(|request| &request.request_id),
        "confirm_url": request.as_ref().map(|request| &request.confirm_url),
        "warning": riders(permit, id)?,
        "next": next,
    })))
}

/// Those of the plan's pages that have to be accepted.
fn proposals(permit: &Permit, versions: &[VersionRef]) -> Result<Vec<Standing>> {
    if !permit.policy.types.values().any(ContentType::is_proposed) {
        return Ok(Vec::new());
    }
    let ids: Vec<_> = versions.iter().map(|version| &version.id).collect();
    let items = Item::readable(permit, "id IN (SELECT value FROM json_each(?3)) ORDER BY key", params![ids])?;
    items.iter().filter(|item| item.is_proposed(permit.policy)).map(|item| Standing::of(permit, item)).collect()
}

/// Warns of the unpublished changes that the plan builds on, since they would go live with it.
pub fn riders(permit: &Permit, id: &PlanId) -> Result<Option<String>> {
    let pages: Vec<String> = permit.db.values(
        "SELECT items.path || ' (' || (caller ->> 'name') || ')'
         FROM plan_steps CROSS JOIN items ON items.site = plan_steps.site AND id = item_id
         CROSS JOIN versions ON item = key AND number = base
         WHERE plan_steps.site = ? AND plan_steps.plan = ? AND base > coalesce(live, 0)
           AND NOT EXISTS (SELECT 1 FROM reviews WHERE reviews.item = key AND version = base AND verdict = 'accepted')
           AND type IN (SELECT value FROM json_each(?))",
        params![permit.site, id, readable_types(permit.policy)],
    )?;
    Ok((!pages.is_empty()).then(|| {
        format!(
            "Earlier unpublished changes would go live with this plan. To leave them out, make it again with quick_fix \
             true. They are on {} of its pages: {:.1000}",
            pages.len(),
            pages.join(", ")
        )
    }))
}

/// How many of the plan's versions are live, or are part of what is.
pub fn live_pages(permit: &Permit, id: &PlanId) -> Result<usize> {
    let candidates: Vec<(i64, u32, u32)> = permit.db.rows(
        "SELECT key, live, saved FROM plan_steps CROSS JOIN items ON items.site = plan_steps.site AND id = item_id
         WHERE plan_steps.site = ? AND plan = ? AND live >= saved",
        params![permit.site, id],
    )?;
    let is_live = |(key, live, saved)| {
        Ok(live == saved || Lineage::of(permit, &Item::by_key(permit, key)?)?.includes(live, saved))
    };
    candidates.into_iter().map(|page| is_live(page).map(usize::from)).sum()
}
