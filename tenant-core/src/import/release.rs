//! Publishing what was imported.

use std::collections::HashSet;

use shared::{
    access::Channel,
    command::{Checkout, ImportedFiles, PageChange},
    policy::Consent,
    refuse,
};

use super::{
    recency,
    survey::{Change, Step, Survey},
};
use crate::{
    content::{
        Item, NewVersion, Origin,
        live::{self, ReleasedBy},
    },
    db::params,
    error::Result,
    guard::{Action, Description, Performed, Permit},
    release::{Describer, Shown, live_state},
};

pub struct Releasing {
    steps: Vec<Step>,
    checkout: Checkout,
    consent: Consent,
}

impl Releasing {
    pub fn prepare(permit: &Permit, call: &ImportedFiles) -> Result<Self> {
        let Survey { needed, steps, .. } = Survey::of(permit, call)?;
        // Taking a page out of view publishes none of the file's text.
        let narrowed: HashSet<_> = steps.iter().map(|step| &step.path).collect();
        if let Some(path) = needed.iter().find(|path| !narrowed.contains(path)) {
            refuse!(Conflict, "{path} is not the file that was last imported at that path. Import again");
        }
        // An owner confirmed the deploy token. A stored login is within an agent's reach.
        let consent = if permit.caller.channel == Channel::Deploy { Consent::Client } else { Consent::Person };
        Ok(Self { steps, checkout: call.checkout, consent })
    }

    fn counts(&self) -> (usize, usize) {
        let down = self.steps.iter().filter(|step| matches!(step.change, Change::TakeDown)).count();
        (self.steps.len() - down, down)
    }
}

impl Action for Releasing {
    fn consent(&self, _: &Permit) -> Consent {
        self.consent
    }

    fn title(&self) -> String {
        let pages = |count: usize| format!("{count} imported page{}", if count == 1 { "" } else { "s" });
        match self.counts() {
            (up, 0) => format!("Publish {}", pages(up)),
            (0, down) => format!("Take {} down", pages(down)),
            (up, down) => format!("Publish {} and take {down} down", pages(up)),
        }
    }

    fn state(&self) -> String {
        live_state(self.steps.iter().map(|step| &step.item))
    }

    fn is_moot(&self) -> bool {
        self.steps.is_empty()
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let mut describer = Describer::new(permit, Shown::WholeFiles);
        let changes = self.steps.iter().map(|Step { item, change, .. }| match *change {
            Change::PutUp(version) => describer.version(item, version),
            Change::TakeDown => describer.removal(item),
            Change::Hide(live) => {
                let effect = format!("Version {live} stays on the site, and leaves public search");
                Ok(PageChange { effect, ..describer.version(item, live)? })
            }
        });
        Ok(Description { details: Vec::new(), changes: changes.collect::<Result<_>>()? })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        for Step { item, change, .. } in &self.steps {
            match *change {
                Change::PutUp(version) => put_up(permit, item, version)?,
                Change::TakeDown => take_down(permit, item)?,
                Change::Hide(live) => hide(permit, item, live)?,
            }
            recency::record(permit, item.key, self.checkout)?;
        }
        let (up, down) = self.counts();
        Ok(format!("Published {up} and took down {down}.").into())
    }
}

fn put_up(permit: &Permit, item: &Item, version: u32) -> Result<()> {
    live::release(permit, item, Some(&item.version(permit, version)?), ReleasedBy::Import)
}

fn take_down(permit: &Permit, item: &Item) -> Result<()> {
    permit.db.run("UPDATE items SET taken_down = live WHERE key = ?", params![item.key])?;
    live::release(permit, item, None, ReleasedBy::Import)
}

fn hide(permit: &Permit, item: &Item, live: u32) -> Result<()> {
    let live = item.version(permit, live)?;
    let hidden = NewVersion { discoverable: false, ..NewVersion::after(&live, &live.text, Origin::Merge) };
    if item.draft != live.number {
        return put_up(permit, item, hidden.save_aside(permit, item.key)?);
    }
    let item = hidden.save_as_draft(permit, item.key)?;
    put_up(permit, &item, item.draft)
}
