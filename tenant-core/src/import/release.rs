//! Publishing what was imported: only the files' own bytes, and never over a person's decision.

use shared::{
    access::Channel,
    command::{Checkout, HeldFile, Hold, ImportedFiles, Side},
    ids::PagePath,
    limits::IMPORT_LISTED_FILES,
    policy::Consent,
    refuse,
};

use super::{at_most, imported_at, imported_item, recency};
use crate::{
    content::{
        Item, Lineage,
        live::{self, ReleasedBy},
    },
    error::Result,
    guard::{Action, Description, Performed, Permit},
    release::{Describer, Shown, live_state},
};

/// What publishing a list of files would do.
#[derive(Default)]
pub struct Survey {
    /// Files that are not the ones last imported.
    pub needed: Vec<PagePath>,
    pub steps: Vec<Step>,
    pub held: Vec<HeldFile>,
}

pub struct Step {
    pub path: PagePath,
    item: Item,
    /// `None` takes the page down.
    version: Option<u32>,
}

enum Verdict {
    PutUp(u32),
    TakeDown,
    Hold(Hold),
    Nothing,
}

impl Survey {
    pub fn of(permit: &Permit, call: &ImportedFiles) -> Result<Self> {
        at_most(IMPORT_LISTED_FILES, call.files.len() + call.removed.len())?;
        let mut survey = Self::default();
        for file in &call.files {
            match imported_item(permit, &file.path, &file.digest, file.discoverable)? {
                Some(item) => {
                    survey.add(permit, &file.path, on_file(permit, &item, file.live)?, item, call.checkout)?
                }
                None => survey.needed.push(file.path.clone()),
            }
        }
        for path in &call.removed {
            if let Some(item) = imported_at(permit, path)? {
                survey.add(permit, path, on_removal(permit, &item, call.checkout)?, item, call.checkout)?;
            }
        }
        Ok(survey)
    }

    fn add(
        &mut self,
        permit: &Permit,
        path: &PagePath,
        verdict: Verdict,
        item: Item,
        checkout: Checkout,
    ) -> Result<()> {
        let path = path.clone();
        match verdict {
            Verdict::Nothing => {}
            Verdict::Hold(reason) => self.held.push(HeldFile { path, reason }),
            _ if checkout.prefer != Some(Side::Files) && recency::of(permit, &item, checkout)?.is_lt() => {
                self.held.push(HeldFile { path, reason: Hold::Late });
            }
            Verdict::PutUp(version) => self.steps.push(Step { path, item, version: Some(version) }),
            Verdict::TakeDown => self.steps.push(Step { path, item, version: None }),
        }
        Ok(())
    }
}

fn on_file(permit: &Permit, item: &Item, is_for_the_site: bool) -> Result<Verdict> {
    let Some(imported) = item.imported else { return Ok(Verdict::Nothing) };
    let by_person = item.released_by == Some(ReleasedBy::Person);
    Ok(match (is_for_the_site, item.live) {
        (false, None) => Verdict::Nothing,
        (false, Some(live)) if by_person && imported <= live => Verdict::Nothing,
        (false, Some(_)) => Verdict::TakeDown,
        (true, None) if by_person => Verdict::Hold(Hold::Unpublished),
        (true, None) => Verdict::PutUp(imported),
        (true, Some(live)) if live == imported => Verdict::Nothing,
        (true, Some(live)) => match Lineage::of(permit, item)? {
            lineage if lineage.includes(live, imported) => Verdict::Nothing,
            lineage if lineage.includes(imported, live) => Verdict::PutUp(imported),
            _ => Verdict::Hold(Hold::LacksPublishedChange),
        },
    })
}

fn on_removal(permit: &Permit, item: &Item, checkout: Checkout) -> Result<Verdict> {
    let Some((imported, live)) = item.imported.zip(item.live) else { return Ok(Verdict::Nothing) };
    let may_go = checkout.prefer == Some(Side::Files) || Lineage::of(permit, item)?.includes(imported, live);
    Ok(if may_go { Verdict::TakeDown } else { Verdict::Hold(Hold::EditedSinceImport) })
}

pub struct Releasing {
    steps: Vec<Step>,
    checkout: Checkout,
    consent: Consent,
}

impl Releasing {
    pub fn prepare(permit: &Permit, call: &ImportedFiles) -> Result<Self> {
        let Survey { needed, steps, .. } = Survey::of(permit, call)?;
        if let Some(path) = needed.first() {
            refuse!(Conflict, "{path} is not the file that was last imported at that path. Import again");
        }
        // An owner confirmed the deploy token. A stored login is within an agent's reach.
        let consent = if permit.caller.channel == Channel::Deploy { Consent::Client } else { Consent::Person };
        Ok(Self { steps, checkout: call.checkout, consent })
    }

    fn counts(&self) -> (usize, usize) {
        let down = self.steps.iter().filter(|step| step.version.is_none()).count();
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
        let changes = self.steps.iter().map(|Step { item, version, .. }| match version {
            Some(version) => describer.version(item, *version),
            None => describer.removal(item),
        });
        Ok(Description { details: Vec::new(), changes: changes.collect::<Result<_>>()? })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        for Step { item, version, .. } in &self.steps {
            let version = version.map(|number| item.version(permit, number)).transpose()?;
            live::release(permit, item, version.as_ref(), ReleasedBy::Import)?;
            recency::record(permit, item.key, self.checkout)?;
        }
        let (up, down) = self.counts();
        Ok(format!("Published {up} and took down {down}.").into())
    }
}
