//! Applying a policy.

use shared::{
    command::{ApplyPolicy, PolicyDifference},
    ids::{FieldName, PagePath},
    policy::{Allow, Consent, Policy, Site},
    refuse,
};

use super::policy_difference::{Difference, difference};
use crate::{
    db::params,
    error::Result,
    guard::{Action, Answer, Description, Performed, Permit},
    newsletter,
    public_copy::{self, Earlier},
    reading, webhook,
};

const MOST_POLICY_BYTES: usize = 100 * 1024;

pub struct PolicyChange {
    policy: Policy,
    difference: Difference,
    /// Every item's key and path, if the change concerns pages.
    items: Vec<(i64, PagePath)>,
}

impl PolicyChange {
    pub fn prepare(permit: &Permit, call: &ApplyPolicy) -> Result<Self> {
        call.policy.check()?;
        newsletter::keep_abortable(permit, &call.policy)?;
        call.policy.webhook.as_ref().map(webhook::target).transpose()?;
        if serde_json::to_vec(&call.policy)?.len() > MOST_POLICY_BYTES {
            refuse!(InvalidArgument, "a policy holds at most 100 KiB");
        }
        let mut items: Vec<(i64, PagePath, Option<PagePath>)> = Vec::new();
        if concerns_pages(permit.policy, &call.policy) {
            items = permit.db.rows(
                "SELECT key, items.path, versions.path FROM items LEFT JOIN versions ON item = key AND number = live
                 WHERE items.site = ?",
                params![permit.site],
            )?;
        }
        let live_paths: Vec<_> = items.iter().filter_map(|(_, _, live)| live.as_ref()).collect();
        let difference = difference(permit.policy, &call.policy, &live_paths)?;
        Ok(Self {
            policy: *call.policy.clone(),
            difference,
            items: items.into_iter().map(|(key, path, _)| (key, path)).collect(),
        })
    }
}

/// Whether any page could have another type, address or index entry.
fn concerns_pages(old: &Policy, new: &Policy) -> bool {
    let layout = |site: &Site| Site { title: String::new(), description: String::new(), ..site.clone() };
    old.types != new.types || layout(&old.site) != layout(&new.site)
}

pub fn preview_policy(permit: &Permit, call: &ApplyPolicy) -> Result<Answer> {
    let Difference { changes, loosens, .. } = PolicyChange::prepare(permit, call)?.difference;
    Answer::new(&PolicyDifference { changes, loosens })
}

impl Action for PolicyChange {
    fn consent(&self, _: &Permit) -> Consent {
        if self.difference.loosens { Consent::Person } else { Consent::Client }
    }

    fn title(&self) -> String {
        "Change the site's policy".to_owned()
    }

    fn state(&self) -> String {
        self.difference.changes.concat()
    }

    fn is_moot(&self) -> bool {
        self.difference.changes.is_empty()
    }

    fn describe(&self, _: &Permit) -> Result<Description> {
        Ok(Description { details: self.difference.changes.clone(), changes: Vec::new() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let Permit { db, site, now, .. } = *permit;
        if self.is_moot() {
            return Ok("The site has this policy already.".to_owned().into());
        }
        db.run("UPDATE sites SET policy = ? WHERE name = ?", params![self.policy, site])?;
        if concerns_pages(permit.policy, &self.policy) {
            // A type decides what may be read, so this can't wait for the indexing job.
            for (key, path) in &self.items {
                let type_under = |policy: &Policy| policy.place(path).map(|placement| placement.type_name.clone());
                if type_under(permit.policy) != type_under(&self.policy) {
                    db.run("UPDATE items SET type = ? WHERE key = ?", params![type_under(&self.policy), key])?;
                }
                // Nor can this, since a title may have come from a heading.
                let shows_body = |policy: &Policy| {
                    policy.place(path).is_some_and(|it| it.content_type.allows_field(FieldName::BODY, Allow::Read))
                };
                if shows_body(permit.policy) && !shows_body(&self.policy) {
                    db.run("UPDATE items SET title = '' WHERE key = ?", params![key])?;
                }
            }
            reading::reindex_drafts(permit)?;
            let earlier = if self.difference.hides { Earlier::MustNotBeServed } else { Earlier::StillServable };
            public_copy::rebuild(db, site, earlier, now)?;
        } else if permit.policy.site != self.policy.site {
            // The site's title or description, which only the manifest holds.
            public_copy::profile_changed(db, site, now)?;
        }
        if permit.policy.plugins != self.policy.plugins {
            let trusts_as_many = permit.policy.plugins.publishers.values().all(|key| self.policy.plugins.trusts(key));
            let earlier = if trusts_as_many { Earlier::StillServable } else { Earlier::MustNotBeServed };
            public_copy::plugins_changed(db, site, None, earlier, now)?;
        }
        Ok("The policy is applied.".to_owned().into())
    }
}
