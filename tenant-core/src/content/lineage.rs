//! Which versions of an item have which others' changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use shared::{grant::Caller, ids::ActorId};

use super::{Item, Origin};
use crate::{
    db::{self, params},
    error::Result,
    guard::Permit,
};

pub struct Lineage(BTreeMap<u32, Entry>);

#[derive(Deserialize)]
struct Entry {
    number: u32,
    #[serde(deserialize_with = "db::json")]
    parents: Vec<u32>,
    origin: Origin,
    restored: Option<u32>,
    #[serde(deserialize_with = "db::json")]
    revived: Option<Vec<u32>>,
    #[serde(deserialize_with = "db::json")]
    author: Caller,
}

impl Lineage {
    pub fn of(permit: &Permit, item: &Item) -> Result<Self> {
        let entries: Vec<Entry> = permit.db.rows(
            "SELECT number, parents, origin, restored,
                 (SELECT revived FROM plan_steps WHERE site = versions.site AND plan = versions.plan AND item_id = ?2), caller
             FROM versions WHERE item = ?1",
            params![item.key, item.id],
        )?;
        Ok(Self(entries.into_iter().map(|entry| (entry.number, entry)).collect()))
    }

    /// Whether `version` is `earlier`, or was made from it.
    pub fn includes(&self, version: u32, earlier: u32) -> bool {
        self.ancestry(version).contains(&earlier)
    }

    /// The latest version that both include.
    pub fn common_ancestor(&self, one: u32, other: u32) -> Option<u32> {
        self.ancestry(one).intersection(&self.ancestry(other)).max().copied()
    }

    /// Everyone whose work is in `version` and not in `since`, by id and name.
    pub fn authors(&self, version: u32, since: Option<u32>) -> BTreeMap<&ActorId, &str> {
        // A restore has the words of the version that it copied, not those of the draft that it replaced.
        let sources = |version| {
            self.reachable(version, |entry| entry.restored.as_ref().map_or(&entry.parents, std::slice::from_ref))
        };
        let (known, ancestry) = (since.map(sources).unwrap_or_default(), sources(version));
        let new = ancestry.difference(&known).filter_map(|number| self.0.get(number));
        // A merge writes nothing of its own, and a restore or an undo brings back someone's words.
        new.filter(|entry| entry.origin != Origin::Merge)
            .flat_map(|entry| [&entry.number].into_iter().chain(&entry.restored).chain(entry.revived.iter().flatten()))
            .filter_map(|number| self.0.get(number))
            .map(|entry| (&entry.author.actor, entry.author.name.as_str()))
            .collect()
    }

    fn ancestry(&self, version: u32) -> BTreeSet<u32> {
        self.reachable(version, |entry| &entry.parents)
    }

    fn reachable(&self, version: u32, earlier: fn(&Entry) -> &[u32]) -> BTreeSet<u32> {
        let mut found = BTreeSet::from([version]);
        // Parents have lower numbers, so one pass downwards meets them all.
        for (number, entry) in self.0.range(..=version).rev() {
            if found.contains(number) {
                found.extend(earlier(entry));
            }
        }
        found
    }
}
