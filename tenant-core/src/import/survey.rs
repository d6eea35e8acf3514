//! What publishing a list of files would do: put up only their own bytes, and undo no person's decision.

use shared::{
    command::{Checkout, HeldFile, Hold, ImportedFile, ImportedFiles, Side},
    ids::PagePath,
    limits::IMPORT_LISTED_FILES,
};

use super::{at_most, has_changes_of, imported_at, imported_item, last_live, path_of, recency};
use crate::{
    content::{Item, Lineage, Origin, live::ReleasedBy},
    db::params,
    error::Result,
    guard::Permit,
};

#[derive(Default)]
pub struct Survey {
    /// Files that are not the ones last imported.
    pub needed: Vec<PagePath>,
    pub steps: Vec<Step>,
    pub held: Vec<HeldFile>,
}

pub struct Step {
    pub path: PagePath,
    pub item: Item,
    pub change: Change,
}

#[derive(Clone, Copy)]
pub enum Change {
    PutUp(u32),
    TakeDown,
    /// Keeps the text of this live version, and takes it out of public search.
    Hide(u32),
}

enum Verdict {
    Make(Change),
    Hold(Hold),
    Nothing,
}

impl Survey {
    pub fn of(permit: &Permit, call: &ImportedFiles) -> Result<Self> {
        Self::visiting(permit, call, |_, _| Ok(()))
    }

    /// Also keeps what the files say of each page, so that a later import can tell what has changed.
    pub fn remembering(permit: &Permit, call: &ImportedFiles) -> Result<Self> {
        Self::visiting(permit, call, |item, file| {
            if is_withheld(permit, item)? == file.live && !recency::is_late(permit, item, &file.path, call.checkout)? {
                let since = (!file.live).then_some(item.releases);
                permit.db.run("UPDATE items SET withheld_since = ? WHERE key = ?", params![since, item.key])?;
            }
            Ok(())
        })
    }

    fn visiting(
        permit: &Permit,
        call: &ImportedFiles,
        visit: impl Fn(&Item, &ImportedFile) -> Result<()>,
    ) -> Result<Self> {
        at_most(IMPORT_LISTED_FILES, call.files.len() + call.removed.len())?;
        let mut survey = Self::default();
        for file in &call.files {
            let (item, verdicts) =
                if let Some(item) = imported_item(permit, &file.path, &file.digest, file.discoverable)? {
                    let verdicts = on_imported_file(permit, &item, file)?;
                    (item, verdicts)
                } else {
                    survey.needed.push(file.path.clone());
                    let Some(item) = live_at(permit, &file.path)? else { continue };
                    let verdict = on_unmerged_file(permit, &item, file)?;
                    (item, vec![verdict])
                };
            visit(&item, file)?;
            verdicts
                .into_iter()
                .try_for_each(|verdict| survey.add(permit, &file.path, verdict, &item, call.checkout))?;
        }
        for path in &call.removed {
            if let Some(item) = imported_at(permit, path)? {
                survey.add(permit, path, on_removal(permit, &item, call.checkout)?, &item, call.checkout)?;
            }
        }
        Ok(survey)
    }

    fn add(
        &mut self,
        permit: &Permit,
        path: &PagePath,
        verdict: Verdict,
        item: &Item,
        checkout: Checkout,
    ) -> Result<()> {
        let path = path.clone();
        match verdict {
            Verdict::Nothing => {}
            Verdict::Hold(reason) => self.held.push(HeldFile { path, reason }),
            _ if recency::is_late(permit, item, &path, checkout)? => {
                self.held.push(HeldFile { path, reason: Hold::Late });
            }
            Verdict::Make(change) => self.steps.push(Step { path, item: item.clone(), change }),
        }
        Ok(())
    }
}

fn on_imported_file(permit: &Permit, item: &Item, file: &ImportedFile) -> Result<Vec<Verdict>> {
    let Some(imported) = item.imported else { return Ok(Vec::new()) };
    if !file.live {
        let Some(live) = item.live else { return Ok(Vec::new()) };
        let is_older = imported <= live || has_changes_of(permit, item, live, imported)?;
        return Ok(vec![if is_older { on_draft_file(permit, item)? } else { Verdict::Make(Change::TakeDown) }]);
    }
    Ok(match (item.live, last_live(permit, item)?) {
        (Some(live), _) if live == imported => Vec::new(),
        (None, _) if item.released_by == Some(ReleasedBy::Person) => vec![Verdict::Hold(Hold::Unpublished)],
        (_, None) => vec![Verdict::Make(Change::PutUp(imported))],
        (_, Some(last)) if Lineage::of(permit, item)?.includes(imported, last) => {
            vec![Verdict::Make(Change::PutUp(imported))]
        }
        (Some(live), _) if has_changes_of(permit, item, live, imported)? => vec![on_hiding(permit, item, file)?],
        _ => vec![Verdict::Hold(Hold::LacksPublishedChange), on_hiding(permit, item, file)?],
    })
}

/// A file can take its live page out of view even if its text is in conflict.
fn on_unmerged_file(permit: &Permit, item: &Item, file: &ImportedFile) -> Result<Verdict> {
    let verdict = if file.live { on_hiding(permit, item, file)? } else { on_draft_file(permit, item)? };
    let has_lost_a_conflict = || {
        permit.db.exists(
            "SELECT 1 FROM versions WHERE item = ? AND digest = ? AND discoverable = ? AND origin = ?",
            params![item.key, file.digest, file.discoverable, Origin::SetAside],
        )
    };
    Ok(match verdict {
        Verdict::Make(_) if has_lost_a_conflict()? => Verdict::Hold(Hold::SetAside),
        verdict => verdict,
    })
}

/// The page is live. It stays so only if a person published it when its file was a draft already.
fn on_draft_file(permit: &Permit, item: &Item) -> Result<Verdict> {
    let sql = "SELECT 1 FROM items WHERE key = ? AND withheld_since < releases";
    let is_deliberate = item.released_by == Some(ReleasedBy::Person) && permit.db.exists(sql, params![item.key])?;
    Ok(if is_deliberate { Verdict::Hold(Hold::PublishedAsDraft) } else { Verdict::Make(Change::TakeDown) })
}

fn on_hiding(permit: &Permit, item: &Item, file: &ImportedFile) -> Result<Verdict> {
    let sql = "SELECT 1 FROM versions WHERE item = ? AND number = ? AND discoverable";
    Ok(match item.live {
        Some(live) if !file.discoverable && permit.db.exists(sql, params![item.key, live])? => {
            Verdict::Make(Change::Hide(live))
        }
        _ => Verdict::Nothing,
    })
}

fn on_removal(permit: &Permit, item: &Item, checkout: Checkout) -> Result<Verdict> {
    let Some((imported, live)) = item.imported.zip(item.live) else { return Ok(Verdict::Nothing) };
    let may_go = checkout.prefer == Some(Side::Files) || Lineage::of(permit, item)?.includes(imported, live);
    Ok(if may_go { Verdict::Make(Change::TakeDown) } else { Verdict::Hold(Hold::EditedSinceImport) })
}

fn is_withheld(permit: &Permit, item: &Item) -> Result<bool> {
    permit.db.exists("SELECT 1 FROM items WHERE key = ? AND withheld_since IS NOT NULL", params![item.key])
}

/// The live item whose file this path is.
fn live_at(permit: &Permit, path: &PagePath) -> Result<Option<Item>> {
    let Some(key) = Item::key_at_path(permit, path.as_str())? else { return Ok(None) };
    let item = Item::by_key(permit, key)?;
    let paths = [path_of(permit, &item, item.live)?, path_of(permit, &item, item.imported)?];
    Ok((item.live.is_some() && paths.iter().flatten().any(|own| own == path)).then_some(item))
}
