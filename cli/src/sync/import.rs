//! Import: compare a folder with a site, send what differs, and publish it.
//!
//! The site keeps each batch as it arrives, so running an interrupted import again sends only the rest.

use std::{collections::HashSet, path::Path};

use anyhow::{Context as _, Result};
use indicatif::{ProgressBar, ProgressIterator as _};
use shared::{
    command::{
        Checkout, Command, ImportComparison, ImportPages, ImportReport, ImportedFile, ImportedFiles, ImportedPage,
    },
    ids::PagePath,
    limits::IMPORT_LISTED_FILES,
    policy::Policy,
};

use super::{
    batches::{batches, weight},
    import_summary::{HeldBack, Summary},
    removals::{Removals, Renames},
};
use crate::{
    folder::{Fault, SiteFolder, SourceFile, Visibility},
    gateway::RemoteSite,
};

/// So many files of a kind are named in a run that is not a dry one.
const FILES_SHOWN: usize = 10;

/// How far an import goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The site tries the changed files, and keeps none.
    Compare,
    Send,
    Publish,
}

pub struct Importer<'a> {
    pub site: &'a RemoteSite<'a>,
    pub folder: &'a SiteFolder,
    pub checkout: Checkout,
    pub extent: Extent,
    /// Take down the pages whose files are gone.
    pub prunes: bool,
}

type Listed<'a> = (&'a SourceFile, ImportedFile);

impl Importer<'_> {
    pub fn run(&self) -> Result<Summary> {
        let (failed, is_dry_run) = (self.folder.faults().cloned().collect(), self.extent == Extent::Compare);
        let mut summary = Summary { failed, is_dry_run, ..Summary::default() };
        let files = self.list(&mut summary);
        let listings = self.listings(files.iter());
        let mut comparison = self.compare(&listings)?;
        let mut removals = Removals::find(self.site, self.folder)?;
        let needed = named(&files, &comparison.needed);
        let renames =
            removals.renames(self.site, self.folder, &needed.iter().map(|(file, _)| *file).collect::<Vec<_>>())?;
        (summary.differing, summary.unchanged) = (needed.len(), files.len() - needed.len());
        let gone = removals.out_of_view(self.folder, &renames);
        self.send(&needed, &renames, &gone, &mut summary)
            .context("the import stopped. Run it again to send the rest")?;
        if self.extent != Extent::Compare && !needed.is_empty() {
            (comparison, removals) = (self.compare(&listings)?, Removals::find(self.site, self.folder)?);
        }
        // A rename that is in conflict still takes its page out of view, under the old name.
        let unmoved = under_old_names(&named(&files, &comparison.needed), &renames);
        let narrowed = self.compare(&self.listings(unmoved.iter()))?.unreleased;
        comparison.unreleased.extend(narrowed);
        let renamed: HashSet<_> = renames.values().collect();
        summary.removed = removals.still_live(self.folder).into_iter().filter(|path| !renamed.contains(path)).collect();
        summary.hold(comparison.held);
        if self.extent == Extent::Publish {
            let released = [&files, &unmoved].map(|files| named(files, &comparison.unreleased)).concat();
            self.publish(self.listings(released.into_iter()))?;
            summary.released = comparison.unreleased.len();
        } else {
            summary.unreleased = comparison.unreleased.len();
        }
        if self.prunes && self.extent != Extent::Compare {
            self.prune(&mut summary)?;
        }
        summary.explain(if self.extent == Extent::Compare { usize::MAX } else { FILES_SHOWN });
        Ok(summary)
    }

    /// A WordPress export says itself how old it is.
    fn checkout(&self) -> Checkout {
        if self.folder.is_from_wordpress() {
            return Checkout { committed_at: self.folder.exported_at, is_from_git: false, ..self.checkout };
        }
        self.checkout
    }

    /// The widest folder or file that is being imported. A dry run names none, so that the site remembers nothing.
    fn part(&self) -> Option<String> {
        let (file, _) = self.folder.pages().next().filter(|_| self.extent != Extent::Compare)?;
        let parts = Path::new(file.path.as_str()).ancestors().filter_map(Path::to_str);
        parts.filter(|part| self.folder.wants(part)).last().map(str::to_owned)
    }

    fn list(&self, summary: &mut Summary) -> Vec<Listed<'_>> {
        let files = self.folder.pages().map(|(file, visibility)| {
            let (live, discoverable) = (visibility.is_live(), visibility.is_discoverable());
            if visibility != Visibility::Public {
                summary.held_back.push(HeldBack { path: file.path.clone(), visibility });
            }
            (file, ImportedFile { path: file.path.clone(), digest: file.digest.clone(), discoverable, live })
        });
        files.collect()
    }

    fn listings<'a>(&self, files: impl Iterator<Item = &'a Listed<'a>>) -> Vec<ImportedFiles> {
        let files: Vec<_> = files.map(|(_, listed)| listed.clone()).collect();
        let listing = |files: &[_]| ImportedFiles {
            files: files.to_vec(),
            removed: Vec::new(),
            checkout: self.checkout(),
            part: self.part(),
        };
        files.chunks(IMPORT_LISTED_FILES).map(listing).collect()
    }

    fn removal_listings(&self, paths: &[PagePath]) -> Vec<ImportedFiles> {
        let listing = |paths: &[_]| ImportedFiles {
            removed: paths.to_vec(),
            checkout: self.checkout(),
            ..ImportedFiles::default()
        };
        paths.chunks(IMPORT_LISTED_FILES).map(listing).collect()
    }

    fn compare(&self, listings: &[ImportedFiles]) -> Result<ImportComparison> {
        let mut whole = ImportComparison::default();
        for listing in listings {
            let ImportComparison { needed, unreleased, held, .. } =
                self.site.ask(&Command::CompareImport(listing.clone()))?;
            whole.needed.extend(needed);
            whole.unreleased.extend(unreleased);
            whole.held.extend(held);
        }
        Ok(whole)
    }

    fn send(&self, files: &[&Listed], renames: &Renames, gone: &[PagePath], summary: &mut Summary) -> Result<()> {
        let progress = ProgressBar::new(files.len() as u64);
        let mut unread = Vec::new();
        let pages = files.iter().progress_with(progress.clone()).filter_map(|(file, listed)| {
            Some(ImportedPage {
                path: file.path.clone(),
                source: file.text().map_err(|fault| unread.push(fault)).ok()?,
                discoverable: listed.discoverable,
                renamed_from: renames.get(&file.path).cloned(),
            })
        });
        for pages in batches(pages, |page| weight(&page.source)) {
            let is_trial = self.extent == Extent::Compare;
            let call = ImportPages { pages, checkout: self.checkout(), gone: gone.to_vec(), is_trial };
            let report: ImportReport = self.site.ask(&Command::ImportPages(call))?;
            summary.created += report.created;
            summary.updated += report.updated;
            summary.unchanged += report.unchanged;
            summary.failed.extend(report.refused.iter().map(|file| Fault::of(&file.path, &file.refusal)));
        }
        summary.failed.append(&mut unread);
        progress.finish_and_clear();
        Ok(())
    }

    fn publish(&self, listings: Vec<ImportedFiles>) -> Result<()> {
        listings.into_iter().try_for_each(|listing| self.site.perform(&Command::PublishImport(listing)).map(drop))
    }

    fn prune(&self, summary: &mut Summary) -> Result<()> {
        // The file that failed may be the one that was to take a removed file's place.
        if !summary.failed.is_empty() {
            note!("Nothing was pruned, because not every file was imported");
            return Ok(());
        }
        let ImportComparison { unreleased, held, .. } = self.compare(&self.removal_listings(&summary.removed))?;
        self.publish(self.removal_listings(&unreleased))?;
        summary.released += unreleased.len();
        summary.removed.clear();
        summary.held.extend(held);
        Ok(())
    }
}

/// The site's types and settings, without their fields.
pub fn layout_of(site: &RemoteSite) -> Result<Policy> {
    Ok(site.ask::<ImportComparison>(&Command::CompareImport(ImportedFiles::default()))?.layout)
}

/// The renamed files that are not public, each as if it still had its old path.
fn under_old_names<'a>(files: &[&Listed<'a>], renames: &Renames) -> Vec<Listed<'a>> {
    let hidden = files.iter().filter(|(_, listed)| !(listed.live && listed.discoverable));
    let renamed = hidden.filter_map(|(file, listed)| {
        Some((*file, ImportedFile { path: renames.get(&file.path)?.clone(), ..listed.clone() }))
    });
    renamed.collect()
}

fn named<'a>(files: &'a [Listed<'a>], paths: &[PagePath]) -> Vec<&'a Listed<'a>> {
    let paths: HashSet<_> = paths.iter().collect();
    files.iter().filter(|(_, listed)| paths.contains(&listed.path)).collect()
}
