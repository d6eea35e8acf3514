//! What an import did, and what it left undone.

use std::{collections::HashSet, fmt};

use serde::Serialize;
use shared::{
    command::{HeldFile, Hold},
    ids::PagePath,
};

use crate::{
    folder::{Fault, Visibility},
    terminal::count,
};

#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(skip)]
    pub is_dry_run: bool,
    /// Files that differ from the site's.
    pub differing: usize,
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Pages that were put up or taken down.
    pub released: usize,
    /// Pages that `--publish` would put up or take down.
    pub unreleased: usize,
    /// Files that the generator would keep out of public view.
    pub held_back: Vec<HeldBack>,
    /// Files that the site would not publish or take down.
    pub held: Vec<HeldFile>,
    /// Files that are gone, while their pages are still live.
    pub removed: Vec<PagePath>,
    pub failed: Vec<Fault>,
}

#[derive(Serialize)]
pub struct HeldBack {
    pub path: PagePath,
    #[serde(flatten)]
    pub visibility: Visibility,
}

impl Summary {
    /// A page that stays in view is not also said to be out of it.
    pub fn hold(&mut self, held: Vec<HeldFile>) {
        let stays = |file: &&HeldFile| matches!(file.reason, Hold::PublishedAsDraft | Hold::SetAside | Hold::Late);
        let in_view: HashSet<_> = held.iter().filter(stays).map(|file| &file.path).collect();
        self.held_back.retain(|page| !in_view.contains(&page.path));
        self.held = held;
    }

    /// Names each failure, and at most so many files of each other kind.
    pub fn explain(&self, most: usize) {
        let lists: [Vec<String>; 3] = [
            self.held_back.iter().map(|page| format!("{}: {}", page.path, page.visibility)).collect(),
            self.held.iter().map(|file| format!("{}: held, because {}", file.path, file.reason)).collect(),
            self.removed.iter().map(|path| format!("{path}: the file is gone, and its page is still live")).collect(),
        ];
        for lines in lists {
            lines.iter().take(most).for_each(|line| note!("{line}"));
            if lines.len() > most {
                note!("…and {} more, which `pressgate import --dry-run` lists", lines.len() - most);
            }
        }
        self.failed.iter().for_each(|fault| note!("{fault}"));
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { created, updated, unchanged, released, unreleased, .. } = *self;
        let (start, would) = if self.is_dry_run { ("Dry run: ", " would be") } else { ("", "") };
        write!(
            formatter,
            "{start}{}{would} created, {updated} updated, {unchanged} unchanged.",
            count(created, "page")
        )?;
        if released > 0 {
            write!(formatter, " Published or took down {}.", count(released, "page"))?;
        }
        if unreleased > 0 && !(self.is_dry_run && self.differing > 0) {
            write!(formatter, " --publish would publish or take down {}.", count(unreleased, "page"))?;
        }
        if !self.held.is_empty() {
            write!(formatter, " Held {}.", count(self.held.len(), "page"))?;
        }
        if !self.removed.is_empty() {
            write!(formatter, " {} gone: see --prune.", count(self.removed.len(), "file"))?;
        }
        Ok(())
    }
}
