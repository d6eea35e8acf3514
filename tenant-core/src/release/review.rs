//! Reviews. Each covers one version, so a later edit needs another.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use shared::{
    command::{AcceptRecords, Review, ReviewContent, ReviewEntry, Stage, Submit, Verdict},
    grant::Caller,
    ids::{ItemId, PagePath},
    policy::Consent,
    refuse,
};

use super::{Chosen, Describer, Shown, checked_note, choose, live_state, pages_named};
use crate::{
    content::{Item, Lineage, readable_types},
    db::{self, params},
    error::Result,
    generation,
    guard::{Action, Answer, Description, Performed, Permit},
};

#[derive(Deserialize)]
struct Row {
    status: Stage,
    #[serde(deserialize_with = "db::json")]
    by: Caller,
    note: String,
    #[serde(deserialize_with = "db::time")]
    at: Timestamp,
}

impl From<Row> for Review {
    fn from(Row { status, by, note, at }: Row) -> Self {
        Self { status, by: by.name, note, at }
    }
}

pub fn review_of(permit: &Permit, item: &Item, version: u32) -> Result<Option<Review>> {
    Ok(stored_review(permit, item.key, version)?.map(Review::from))
}

fn stored_review(permit: &Permit, item: i64, version: u32) -> Result<Option<Row>> {
    permit.db.row(
        "SELECT verdict, caller, note, created_at FROM reviews WHERE item = ? AND version = ?",
        params![item, version],
    )
}

/// The latest reviews of versions that are neither live nor superseded, and how many more there are.
pub fn unsettled_reviews(permit: &Permit, limit: usize) -> Result<(Vec<ReviewEntry>, usize)> {
    let rows: Vec<(i64, ItemId, PagePath, u32, usize)> = permit.db.rows(
        "SELECT key, id, path, version, count(*) OVER () FROM items CROSS JOIN reviews ON item = key
         WHERE items.site = ? AND live IS NOT draft AND version >= draft AND version IS NOT live AND verdict <> 'accepted'
           AND type IN (SELECT value FROM json_each(?))
         ORDER BY verdict = 'submitted' DESC, created_at DESC LIMIT ?",
        params![permit.site, readable_types(permit.policy), limit],
    )?;
    let (more, mut entries) = (rows.first().map_or(0, |row| row.4 - rows.len()), Vec::new());
    for (key, id, path, version, _) in rows {
        let review = stored_review(permit, key, version)?;
        entries.extend(review.map(|review| ReviewEntry { id, path, version, review: review.into() }));
    }
    Ok((entries, more))
}

pub fn submit(permit: &Permit, call: &Submit) -> Result<Answer> {
    if !permit.policy.actions.has_reviews() {
        refuse!(Forbidden, "this site's policy has reviews off. Ask a publisher to publish the version");
    }
    let note = checked_note("note", call.note.as_deref().unwrap_or_default())?;
    let pages = choose(permit, call.items.as_deref(), call.plan_id.as_ref())?;
    for page in &pages {
        // An editor must not be able to wipe a publisher's verdict.
        match review_of(permit, &page.item, page.version)?.map(|review| review.status) {
            Some(Stage::Rejected) => {
                refuse!(Conflict, "{} was rejected at that version. Edit it, then submit the new one", page.item.path)
            }
            Some(Stage::Approved | Stage::Accepted) => {}
            _ => record(permit, page, Stage::Submitted, &note)?,
        }
    }
    let named = pages_named(pages.iter().map(|page| &page.item));
    let message = format!("Submitted {named}. A publisher sees it in get_overview, and answers with review_content.");
    Answer::touching(&json!({"status": "submitted", "message": message}), named)
}

fn record(permit: &Permit, page: &Chosen, stage: Stage, note: &str) -> Result<()> {
    permit.db.run(
        "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![page.item.key, page.version, permit.site, stage, permit.caller, note, permit.now.as_millisecond()],
    )
}

pub(super) fn require_approval(permit: &Permit, page: &Chosen) -> Result<()> {
    let (rules, path, version) = (&permit.policy.review, &page.item.path, page.version);
    match stored_review(permit, page.item.key, version)? {
        Some(Row { status: Stage::Rejected, by, .. }) => {
            refuse!(Conflict, "{} rejected version {version} of {path}. Edit it, or have it approved", by.name)
        }
        Some(Row { status: Stage::Approved | Stage::Accepted, by, .. }) => require_second_person(permit, page, &by),
        _ if page.item.is_proposed(permit.policy) => {
            refuse!(Forbidden, "version {version} of {path} is only proposed. Use accept_records first")
        }
        _ if rules.required || rules.second_person => {
            refuse!(
                Forbidden,
                "version {version} of {path} needs an approval first. Use submit_for_review, then review_content"
            )
        }
        _ => Ok(()),
    }
}

fn require_second_person(permit: &Permit, Chosen { item, version }: &Chosen, approver: &Caller) -> Result<()> {
    let is_approver = |(actor, name)| approver.is_same_person(actor, name);
    if permit.policy.review.second_person
        && Lineage::of(permit, item)?.authors(*version, item.live).into_iter().any(is_approver)
    {
        refuse!(
            Forbidden,
            "the policy asks for a second person: someone who wrote none of this change to {} must approve it",
            item.path
        );
    }
    Ok(())
}

pub struct Reviewing {
    pages: Vec<(Chosen, Stage)>,
    note: String,
}

impl Reviewing {
    pub fn prepare(permit: &Permit, call: &ReviewContent) -> Result<Self> {
        let note = checked_note("note", call.note.as_deref().unwrap_or_default())?;
        if call.decision == Verdict::Reject && note.is_empty() {
            refuse!(InvalidArgument, "give a `note` that tells the authors why");
        }
        let pages = choose(permit, call.items.as_deref(), call.plan_id.as_ref())?.into_iter().map(|page| {
            let stage = match call.decision {
                Verdict::Reject => Stage::Rejected,
                Verdict::Approve if page.item.is_proposed(permit.policy) => Stage::Accepted,
                Verdict::Approve => Stage::Approved,
            };
            (page, stage)
        });
        Ok(Self { pages: pages.collect(), note })
    }

    /// Accepting is approving, of proposed records alone.
    pub fn accepting(permit: &Permit, AcceptRecords { items, plan_id }: &AcceptRecords) -> Result<Self> {
        let call =
            ReviewContent { items: items.clone(), plan_id: plan_id.clone(), decision: Verdict::Approve, note: None };
        let mut reviewing = Self::prepare(permit, &call)?;
        let others = reviewing.pages.extract_if(.., |(_, stage)| *stage != Stage::Accepted).count();
        if reviewing.pages.is_empty() || others > 0 && items.is_some() {
            refuse!(InvalidArgument, "only proposed records are accepted. Approve other pages with review_content");
        }
        Ok(reviewing)
    }

    fn named(&self) -> String {
        pages_named(self.pages.iter().map(|(page, _)| &page.item))
    }

    fn all_become(&self, wanted: Stage) -> bool {
        self.pages.iter().all(|(_, stage)| *stage == wanted)
    }
}

impl Action for Reviewing {
    fn consent(&self, permit: &Permit) -> Consent {
        let actions = &permit.policy.actions;
        let consents = self.pages.iter().map(|(_, stage)| match stage {
            Stage::Accepted => actions.accept,
            Stage::Rejected => actions.reject,
            Stage::Approved | Stage::Submitted => actions.approve,
        });
        consents.min().unwrap_or_default()
    }

    fn title(&self) -> String {
        let verb = if self.all_become(Stage::Rejected) {
            "Reject"
        } else if self.all_become(Stage::Accepted) {
            "Accept"
        } else {
            "Approve"
        };
        format!("{verb} {}", self.named())
    }

    fn state(&self) -> String {
        live_state(self.pages.iter().map(|(page, _)| &page.item))
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let mut describer = Describer::new(permit, Shown::PermittedFields);
        let changes = self.pages.iter().map(|(Chosen { item, version }, stage)| {
            let mut change = describer.version(item, *version)?;
            change.warnings.extend(generation::doubts(permit, item, *version)?.iter().map(ToString::to_string));
            if *stage == Stage::Accepted {
                change.effect = format!("Version {version} of {} is accepted", item.id);
            }
            Ok(change)
        });
        let lead = match self.all_become(Stage::Accepted) {
            true => "This publishes nothing, and generates nothing.",
            false => "This publishes nothing. Below is what publishing would change.",
        };
        let note = (!self.note.is_empty()).then(|| format!("The note for the authors: {}", self.note));
        let details = [lead.to_owned()].into_iter().chain(note).collect();
        Ok(Description { details, changes: changes.collect::<Result<_>>()? })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        for (page, stage) in &self.pages {
            if *stage != Stage::Rejected {
                require_second_person(permit, page, permit.caller)?;
            }
            record(permit, page, *stage, &self.note)?;
        }
        let message = if self.all_become(Stage::Rejected) {
            format!("Rejected {}.", self.named())
        } else if self.all_become(Stage::Accepted) {
            format!("Accepted {}. Nothing is generated or published by that.", self.named())
        } else {
            format!("Approved {}. Nothing is live until publish_content.", self.named())
        };
        Ok(message.into())
    }
}
