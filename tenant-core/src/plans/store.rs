//! Stored plans. An applied one is kept for good, as the provenance of its versions.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use shared::{
    command::{CreatePlan, PlanRecord, Provenance, ReadProvenance, VersionRef},
    digest::Digest,
    grant::Caller,
    ids::{ItemId, PagePath, PlanId},
    limits::RESULT_PAGE_BYTES,
    paging,
    policy::Allow,
    refuse,
};

use crate::{
    content::Text,
    db::{self, params},
    error::Result,
    guard::{Answer, Permit},
    random,
    reading::{cut, diff_of, number_cursor, policy_digest},
};

/// Making one more drops the oldest.
const UNAPPLIED_PLANS_PER_ACTOR: usize = 10;
const PLANS_LISTED: usize = 20;
const MOST_PLANS_NAMED: usize = 50;
const COLUMNS: &str = "rowid, id, caller, intent, model, digest, policy_digest, created_at, applied_at, is_quick_fix";

pub struct Step {
    pub id: ItemId,
    /// The version that it changes, or `None` for a new page.
    pub base: Option<u32>,
    /// False where the page is only moved, or swept up by a replacement, an undo or a relinking.
    pub is_authored: bool,
    /// The versions that wrote the words which an undo brings back.
    pub revived: Option<BTreeSet<u32>>,
    pub text: Text,
}

#[derive(Deserialize)]
pub struct Plan {
    position: i64,
    pub id: PlanId,
    #[serde(deserialize_with = "db::json")]
    pub caller: Caller,
    pub intent: String,
    pub model: Option<String>,
    pub digest: Digest,
    pub policy_digest: Digest,
    #[serde(deserialize_with = "db::time")]
    pub created_at: Timestamp,
    pub applied_at: Option<i64>,
    #[serde(deserialize_with = "db::flag")]
    pub is_quick_fix: bool,
}

pub fn digest(permit: &Permit, caller: &Caller, intent: &str, model: Option<&str>, steps: &[Step]) -> Result<Digest> {
    let steps: Vec<_> =
        steps.iter().map(|step| (&step.id, step.base, &step.text.path, Digest::of(&step.text.source))).collect();
    Ok(Digest::of(serde_json::to_vec(&(permit.site, &caller.actor, intent, model, steps))?))
}

impl Plan {
    pub fn save(permit: &Permit, call: &CreatePlan, steps: &[Step]) -> Result<Self> {
        let Permit { db, site, caller, now, .. } = *permit;
        let dropped: Vec<PlanId> = db.values(
            "DELETE FROM plans WHERE rowid IN (SELECT rowid FROM plans
                 WHERE site = ? AND applied_at IS NULL AND caller ->> 'actor' = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)
             RETURNING id",
            params![site, caller.actor, UNAPPLIED_PLANS_PER_ACTOR - 1],
        )?;
        db.run(
            "DELETE FROM plan_steps WHERE site = ? AND plan IN (SELECT value FROM json_each(?))",
            params![site, dropped],
        )?;
        let id = random::id::<PlanId, 12>()?;
        let digest = digest(permit, caller, &call.intent, call.model.as_deref(), steps)?;
        db.run(
            "INSERT INTO plans VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
            params![
                site,
                id,
                caller,
                call.intent,
                call.model,
                digest,
                policy_digest(permit.policy)?,
                now.as_millisecond(),
                call.quick_fix == Some(true)
            ],
        )?;
        for step in steps {
            db.run(
                "INSERT INTO plan_steps VALUES (?, ?, ?, ?, NULL, ?, ?, ?, ?)",
                params![site, id, step.id, step.base, step.is_authored, step.revived, step.text.path, step.text.source],
            )?;
        }
        Self::load(permit, &id)
    }

    pub fn load(permit: &Permit, id: &PlanId) -> Result<Self> {
        match permit
            .db
            .row(&format!("SELECT {COLUMNS} FROM plans WHERE site = ? AND id = ?"), params![permit.site, id])?
        {
            Some(plan) => Ok(plan),
            None => refuse!(NotFound, "this site has no plan {id}. One that is not applied is kept for a day"),
        }
    }

    pub fn unsaved_steps(&self, permit: &Permit) -> Result<Vec<Step>> {
        #[derive(Deserialize)]
        struct Row {
            id: ItemId,
            base: Option<u32>,
            #[serde(deserialize_with = "db::flag")]
            is_authored: bool,
            #[serde(deserialize_with = "db::json")]
            revived: Option<BTreeSet<u32>>,
            path: PagePath,
            source: String,
        }

        let steps = positions(permit, &self.id)?.into_iter().map(|position| {
            let sql = "SELECT item_id, base, is_authored, revived, path, source FROM plan_steps WHERE rowid = ?";
            Ok(permit.db.row(sql, params![position])?.map(|Row { id, base, is_authored, revived, path, source }| {
                Step { id, base, is_authored, revived, text: Text { path, source } }
            }))
        });
        steps.filter_map(Result::transpose).collect()
    }

    /// A new record's id is not the one that its step had.
    pub fn mark_saved(&self, permit: &Permit, step: &Step, id: &ItemId, version: u32) -> Result<()> {
        permit.db.run(
            "UPDATE plan_steps SET item_id = ?, path = ?, saved = ?, source = NULL
             WHERE site = ? AND plan = ? AND item_id = ?",
            params![id, step.text.path, version, permit.site, self.id, step.id],
        )
    }

    pub fn mark_applied(&self, permit: &Permit) -> Result<()> {
        permit
            .db
            .run("UPDATE plans SET applied_at = ? WHERE rowid = ?", params![permit.now.as_millisecond(), self.position])
    }
}

pub fn saved_versions(permit: &Permit, id: &PlanId) -> Result<Vec<VersionRef>> {
    if Plan::load(permit, id)?.applied_at.is_none() {
        refuse!(Conflict, "plan {id} has not been applied. Call apply_plan first");
    }
    permit.db.rows(
        "SELECT item_id, saved FROM plan_steps WHERE site = ? AND plan = ? ORDER BY rowid",
        params![permit.site, id],
    )
}

/// Steps are read one at a time: all at once, they would be in memory twice.
pub fn positions(permit: &Permit, id: &PlanId) -> Result<Vec<i64>> {
    permit
        .db
        .values("SELECT rowid FROM plan_steps WHERE site = ? AND plan = ? ORDER BY rowid", params![permit.site, id])
}

/// A part of the plan's changes, as far as agents may read them now, and the next part's cursor.
pub fn diff(permit: &Permit, id: &PlanId, cursor: Option<&str>) -> Result<(String, Option<String>)> {
    Plan::load(permit, id)?;
    // A cursor is the number of a step, then a cursor into the text that starts with that step.
    let (first, within) = cursor.map_or((None, None), |cursor| {
        cursor.split_once(':').map_or((Some(cursor), None), |(first, within)| (Some(first), Some(within)))
    });
    let first = number_cursor(first)?.unwrap_or(0) as usize;
    let (positions, mut shown) = (positions(permit, id)?, String::new());
    let mut end = first;
    while let Some(&position) = positions.get(end).filter(|_| shown.len() < RESULT_PAGE_BYTES / 2) {
        shown += &diff_of_step(permit, position)?;
        end += 1;
    }
    let (part, rest) = paging::part_of_derived(&shown, within)?;
    let next = rest.map(|rest| format!("{first}:{rest}")).or((end < positions.len()).then(|| end.to_string()));
    Ok((part.to_owned(), next))
}

fn diff_of_step(permit: &Permit, position: i64) -> Result<String> {
    let Some(Revision { old, new, .. }) = revision(permit, position)? else { return Ok(String::new()) };
    let heading = format!("## {}{}\n", new.path, if old.is_none() { " (new)" } else { "" });
    Ok(heading + &diff_of(permit.policy, old.as_ref(), &new)?)
}

/// A step, with the text that it starts from.
pub struct Revision {
    pub id: ItemId,
    pub saved: Option<u32>,
    pub old: Option<Text>,
    pub new: Text,
}

/// Absent if the policy no longer lets agents read the page.
pub fn revision(permit: &Permit, position: i64) -> Result<Option<Revision>> {
    #[derive(Deserialize)]
    struct Row(ItemId, Option<u32>, PagePath, String, Option<PagePath>, Option<String>);

    let row = permit.db.row(
        "SELECT step.item_id, step.saved, step.path, coalesce(step.source, saved.source), base.path, base.source
         FROM plan_steps AS step
         LEFT JOIN items ON items.site = step.site AND items.id = step.item_id
         LEFT JOIN versions AS base ON base.item = key AND base.number = step.base
         LEFT JOIN versions AS saved ON saved.item = key AND saved.number = step.saved
         WHERE step.rowid = ?",
        params![position],
    )?;
    let Some(Row(id, saved, path, source, old_path, old_source)) = row else { return Ok(None) };
    let is_readable = permit.policy.place(&path).is_some_and(|placement| placement.content_type.allows(Allow::Read));
    let old = old_path.zip(old_source).map(|(path, source)| Text { path, source });
    Ok(is_readable.then_some(Revision { id, saved, old, new: Text { path, source } }))
}

pub fn provenance(permit: &Permit, call: &ReadProvenance) -> Result<Answer> {
    let limit = call.plan_ids.as_ref().map_or(PLANS_LISTED, |ids| ids.len().min(MOST_PLANS_NAMED));
    let named = if call.plan_ids.is_some() { "id IN (SELECT value FROM json_each(?4))" } else { "?4 IS NULL" };
    let mut plans: Vec<Plan> = permit.db.rows(
        &format!(
            "SELECT {COLUMNS} FROM plans
             WHERE site = ?1 AND applied_at IS NOT NULL AND rowid < coalesce(?2, 1 << 53) AND {named}
             ORDER BY rowid DESC LIMIT ?3"
        ),
        params![permit.site, number_cursor(call.cursor.as_deref())?, limit + 1, call.plan_ids],
    )?;
    let next_cursor = cut(&mut plans, limit, |plan| plan.position);
    let plans = plans.into_iter().map(|plan| PlanRecord {
        plan_id: plan.id,
        applied_at: plan.applied_at.and_then(|at| Timestamp::from_millisecond(at).ok()),
        actor: plan.caller.name,
        client: plan.caller.client,
        stated_model: plan.model,
        stated_intent: plan.intent,
        digest: plan.digest,
    });
    Answer::new(&Provenance { plans: plans.collect(), next_cursor })
}
