//! Plans: changes to many pages, worked out and vetted first, then saved in one transaction.
//!
//! The tenant keeps the plan. All that travels is its id and its digest, so nothing between the
//! agent and the tenant can change whose plan it is, or which versions it starts from.

mod drafting;
mod progress;
mod references;
mod relinking;
mod replace_all;
mod store;
mod undo;
mod view;

use serde_json::json;
use shared::{
    command::{ApplyPlan, CreatePlan},
    ids::ItemId,
    refuse,
};

use self::{
    drafting::Drafting,
    references::{Newcomers, Renaming},
    store::{Plan, Step},
};
pub use self::{
    store::{diff, provenance, saved_versions},
    view::show,
};
use crate::{
    content::{Item, NewVersion, Origin, Text},
    editing::{self, Arrivals, expected_base, vet_among},
    error::Result,
    guard::{Answer, Permit},
    reading::{policy_digest, with_cursor},
    retention::OPEN_FOR,
};

const MOST_NOTES: usize = 30;

pub fn create(permit: &Permit, call: &CreatePlan) -> Result<Answer> {
    if !(1..=2_000).contains(&call.intent.trim().len()) || call.model.as_ref().is_some_and(|model| model.len() > 200) {
        refuse!(InvalidArgument, "say why in `intent`, in at most 2,000 bytes, and keep `model` to 200");
    }
    let is_quick_fix = call.quick_fix == Some(true);
    let creates = call.create.as_deref().unwrap_or_default();
    let Newcomers { ids, arrivals, keys } = Newcomers::of(permit, creates)?;
    let mut drafting = Drafting::new(permit, is_quick_fix, arrivals);
    for (index, (step, id)) in creates.iter().zip(ids).enumerate() {
        let fields = keys.in_fields(permit.policy.types.get(&step.type_name), &step.fields);
        let text = editing::new_page(permit, &step.type_name, step.path.as_ref(), &fields, index);
        text.and_then(|text| drafting.create(id, text)).map_err(|error| error.about(format!("create[{index}]")))?;
    }
    for step in call.edit.iter().flatten() {
        let item = Item::load(permit, &step.id)?;
        expected_base(permit, &item, step.expected_version, is_quick_fix)?;
        let set = step.set.as_ref().map(|set| keys.in_fields(item.content_type(permit.policy).ok(), set));
        let (set, replace) = (set.as_ref(), step.replace.as_deref());
        drafting.change(&item, |text| editing::edited(permit, &item, text, set, replace, step.allow_shrink))?;
    }
    for step in call.moves.iter().flatten() {
        let item = Item::load(permit, &step.id)?;
        expected_base(permit, &item, step.expected_version, is_quick_fix)?;
        drafting.change(&item, |text| Ok(Text { path: step.path.clone(), source: text.source.clone() }))?;
    }
    undo::undo(&mut drafting, call.undo.as_deref().unwrap_or_default(), call.undo_plan.as_ref())?;
    if let Some(replacement) = &call.replace_all {
        replace_all::replace_all(&mut drafting, replacement)?;
    }
    relinking::update_links(&mut drafting)?;

    let (steps, mut notes) = drafting.finish(&call.edit.iter().flatten().map(|step| &step.id).collect())?;
    if notes.len() > MOST_NOTES {
        let more = notes.split_off(MOST_NOTES).len();
        notes.push(format!("And {more} more notes like these. A plan for one `folder` shows that folder's."));
    }
    if steps.is_empty() {
        refuse!(InvalidArgument, "this plan would change no page.\n{}", notes.join("\n"));
    }
    if creates.iter().any(|step| permit.policy.types[&step.type_name].records.is_some()) {
        notes.push("Names such as new-0001 stand for the ids that apply_plan gives out.".to_owned());
    }
    let plan = Plan::save(permit, call, &steps)?;
    let (part, next_cursor) = diff(permit, &plan.id, None)?;
    let rest = if next_cursor.is_some() { ", and its rest through get_diff with plan_id and this cursor" } else { "" };
    let result = json!({
        "plan_id": plan.id,
        "digest": plan.digest,
        "status": "planned",
        "pages": steps.len(),
        "warning": progress::riders(permit, &plan.id)?,
        "notes": (!notes.is_empty()).then_some(notes),
        "next": format!("Nothing is saved yet. Read the diff{rest}. Then call apply_plan with plan_id and digest."),
        "diff": part,
    });
    Answer::touching(&with_cursor(result, next_cursor), format!("plan {} of {} pages", plan.id, steps.len()))
}

pub fn apply(permit: &Permit, call: &ApplyPlan) -> Result<Answer> {
    let plan = Plan::load(permit, &call.plan_id)?;
    if plan.caller.actor != permit.caller.actor {
        refuse!(Forbidden, "only the person who made a plan can apply it. Make your own");
    }
    if plan.digest != call.digest {
        refuse!(Conflict, "that is not this plan's digest. Send the one that create_plan returned");
    }
    if plan.applied_at.is_none() {
        save_drafts(permit, &plan)?;
    }
    Answer::touching(&progress::progress(permit, &plan.id)?, format!("plan {}", plan.id))
}

fn save_drafts(permit: &Permit, plan: &Plan) -> Result<()> {
    if plan.created_at + OPEN_FOR <= permit.now {
        refuse!(Conflict, "this plan is more than a day old. Make it again");
    }
    if plan.policy_digest != policy_digest(permit.policy)? {
        refuse!(Conflict, "the site's policy has changed since this plan was made. Make it again");
    }
    let mut steps = plan.unsaved_steps(permit)?;
    if store::digest(permit, &plan.caller, &plan.intent, plan.model.as_deref(), &steps)? != plan.digest {
        refuse!(Conflict, "the stored plan no longer matches its digest. Make it again");
    }
    vet_new_pages(permit, &steps)?;
    let ids = Renaming::by_christening(permit, &mut steps)?;
    for step in &mut steps {
        ids.in_text(permit, &mut step.text)?;
        let id = ids.of_id(&step.id);
        let version = save_step(permit, plan, id, step).map_err(|error| error.about(&step.text.path))?;
        plan.mark_saved(permit, step, id, version)?;
    }
    plan.mark_applied(permit)
}

/// Their paths or URLs may have been taken since the plan was made.
fn vet_new_pages(permit: &Permit, steps: &[Step]) -> Result<()> {
    let new = || steps.iter().filter(|step| step.base.is_none());
    let arrival = |step: &Step| Some((step.id.clone(), permit.policy.place(&step.text.path)?.type_name.clone()));
    let arrivals: Arrivals = new().filter_map(arrival).collect();
    new().try_for_each(|Step { text, .. }| {
        vet_among(permit, None, text, &arrivals).map_err(|error| error.about(&text.path))
    })
}

fn save_step(permit: &Permit, plan: &Plan, id: &ItemId, step: &Step) -> Result<u32> {
    let Some(base) = step.base else {
        let version = NewVersion { plan: Some(&plan.id), ..NewVersion::first(&step.text, Origin::Plan) };
        return Ok(version.save_as_new_item(permit, id)?.draft);
    };
    let item = Item::load(permit, id)?;
    if item.base(plan.is_quick_fix) != Some(base) {
        refuse!(Conflict, "it has changed since this plan was made. Nothing was saved: make the plan again");
    }
    let base = item.version(permit, base)?;
    editing::vet_address(permit, Some(&item), Some(&base.text), &step.text)?;
    let version = NewVersion { plan: Some(&plan.id), ..NewVersion::after(&base, &step.text, Origin::Plan) };
    if base.number == item.draft {
        Ok(version.save_as_draft(permit, item.key)?.draft)
    } else {
        version.save_aside(permit, item.key)
    }
}
