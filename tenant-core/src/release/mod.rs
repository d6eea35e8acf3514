//! Review, publish and unpublish. Each is a step of its own, and none sets off the next.

mod describe;
mod publish;
mod review;
mod subtleties;
mod time;
mod unpublish;

use std::collections::HashSet;

use shared::{command::VersionRef, ids::PlanId, limits::PAGES_AT_ONCE, refuse};

pub use self::{
    describe::{Describer, Shown},
    publish::Publishing,
    review::{Reviewing, review_of, submit, unsettled_reviews},
    time::future_time,
    unpublish::Unpublishing,
};
use crate::{content::Item, db::params, error::Result, guard::Permit, plans};

/// One version of one item. Its text is loaded when needed: a release can be larger than memory.
pub struct Chosen {
    pub item: Item,
    pub version: u32,
}

fn choose(permit: &Permit, items: Option<&[VersionRef]>, plan: Option<&PlanId>) -> Result<Vec<Chosen>> {
    let versions = match (items, plan) {
        (Some(items), None) => items.to_vec(),
        (None, Some(plan)) => plans::saved_versions(permit, plan)?,
        _ => refuse!(InvalidArgument, "give either `items`, each with its id and version, or a `plan_id`"),
    };
    let items = load_each_once(permit, versions.iter().map(|wanted| &wanted.id))?;
    let exists = "SELECT 1 FROM versions WHERE item = ? AND number = ?";
    let chosen = items.into_iter().zip(versions).map(|(item, VersionRef { version, .. })| {
        if !permit.db.exists(exists, params![item.key, version])? {
            item.version(permit, version)?;
        }
        Ok(Chosen { item, version })
    });
    chosen.collect()
}

fn load_each_once<'a>(
    permit: &Permit,
    ids: impl ExactSizeIterator<Item = &'a shared::ids::ItemId>,
) -> Result<Vec<Item>> {
    if !(1..=PAGES_AT_ONCE).contains(&ids.len()) {
        refuse!(InvalidArgument, "name 1 to {PAGES_AT_ONCE} pages");
    }
    let mut seen = HashSet::new();
    ids.map(|id| if seen.insert(id) { Item::load(permit, id) } else { refuse!(InvalidArgument, "{id} is named twice") })
        .collect()
}

/// Names the live state of these items: it differs after any publish or unpublish of one.
pub fn live_state<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let state: String = items.map(|item| format!("{}:{} ", item.key, item.releases)).collect();
    shared::digest::Digest::of(state).as_str().to_owned()
}

/// "blog/hello.md", or "3 pages".
pub fn pages_named<'a>(mut items: impl ExactSizeIterator<Item = &'a Item>) -> String {
    match (items.len(), items.next()) {
        (1, Some(item)) => item.path.to_string(),
        (count, _) => format!("{count} pages"),
    }
}

const LONGEST_NOTE: usize = 2_000;

pub fn checked_note(name: &str, note: &str) -> Result<String> {
    if note.chars().count() > LONGEST_NOTE {
        refuse!(InvalidArgument, "shorten `{name}` to {LONGEST_NOTE} characters");
    }
    Ok(note.trim().to_owned())
}
