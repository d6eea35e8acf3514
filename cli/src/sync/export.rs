//! Export: bring a folder to one moment of the site, and lose none of the folder's own changes.

use std::{collections::HashSet, fmt, path::Path};

use anyhow::Result;
use serde::Serialize;
use shared::{
    command::{Command, CompareExport, ExportComparison, FileState, FileVersion, ListedPage, LocalFile, VersionRef},
    digest::Digest,
    ids::{ItemId, PagePath},
    limits::IMPORT_LISTED_FILES,
    line_ends,
    refusal::{Code, Refusal},
};

use super::{ATTEMPTS, destination::Destination, exposure, read_versions, redirects, snapshot};
use crate::{folder::Fault, gateway::RemoteSite, terminal::count};

const DIVERGED: &str = "CONFLICT: the file and its page have both changed, so the file was left as it is. \
    `pressgate import` says what joins them";

#[derive(Default, Serialize)]
pub struct Summary {
    pub written: usize,
    pub removed: usize,
    pub unchanged: usize,
    /// Files with changes of their own, whose pages have none.
    pub kept: Vec<PagePath>,
    /// The file of redirects, if it changed.
    pub redirects: Option<PagePath>,
    pub failed: Vec<Fault>,
}

/// A page's file that is not what the site has for that path.
struct Found<'a> {
    page: &'a ListedPage,
    path: &'a PagePath,
    digest: Digest,
    /// Its digests with either kind of line end.
    alike: Vec<Digest>,
}

struct Write<'a> {
    id: &'a ItemId,
    file: &'a FileVersion,
    /// The digest of the file that it replaces.
    over: Option<Digest>,
}

pub fn export(site: &RemoteSite, folder: &Path, drafts: bool) -> Result<Summary> {
    let (mut pages, destination) = (snapshot(site, drafts)?, Destination::open(folder)?);
    let is_superseded =
        |error: &anyhow::Error| error.downcast_ref().is_some_and(|it: &Refusal| it.code == Code::Conflict);
    for _ in 1..ATTEMPTS {
        match bring_to(site, &destination, &pages, drafts) {
            Err(error) if is_superseded(&error) => pages = snapshot(site, drafts)?,
            ended => return ended,
        }
    }
    bring_to(site, &destination, &pages, drafts)
}

fn bring_to(site: &RemoteSite, destination: &Destination, pages: &[ListedPage], drafts: bool) -> Result<Summary> {
    let mut summary = Summary::default();
    let (mut writes, found) = survey(destination, pages, &mut summary)?;
    let (mut removals, mut renamed) = (Vec::new(), HashSet::new());
    for (state, Found { page, path, digest, .. }) in compare(site, &found)?.into_iter().zip(found) {
        match (state, &page.exported) {
            (FileState::Behind, Some(file)) if file.path == *path => {
                writes.push(Write { id: &page.id, file, over: Some(digest) });
            }
            (FileState::Behind, _) => removals.push((path, digest)),
            (FileState::Diverged, _) => summary.failed.push(Fault::of(path, &DIVERGED)),
            (FileState::Ahead, None) => {}
            (FileState::Ahead, Some(_)) => {
                renamed.extend(page.imported.as_ref().filter(|file| file.path == *path).map(|_| &page.id));
                summary.kept.push(path.clone());
            }
        }
    }
    // Writing the old name of a file whose rename is not yet published would double its page.
    writes.retain(|write| !renamed.contains(write.id));

    let staying =
        exposure::indispensable(&destination.root, &removals.iter().map(|(path, _)| *path).collect::<Vec<_>>())?;
    summary.failed.extend(removals.iter().filter_map(|(path, _)| staying.get(*path)?.clone()));
    removals.retain(|(path, _)| !staying.contains_key(*path));

    // The folder changes only once everything has arrived.
    download(site, destination, &writes, drafts)?;
    for (path, digest) in removals {
        summary.removed += summary.tally(path, destination.remove(path, &digest));
    }
    for Write { file, over, .. } in &writes {
        summary.written += summary.tally(&file.path, destination.put(&file.path, &file.digest, over.as_ref()));
    }
    summary.redirects =
        redirects::write(destination, &pages.iter().flat_map(|page| &page.redirects).collect::<Vec<_>>())?;
    summary.kept.iter().for_each(|path| note!("{path}: kept, because it has changes that are not published"));
    summary.failed.iter().for_each(|fault| note!("{fault}"));
    Ok(summary)
}

/// The files that the folder lacks, and those that are in the way.
fn survey<'a>(
    destination: &Destination,
    pages: &'a [ListedPage],
    summary: &mut Summary,
) -> Result<(Vec<Write<'a>>, Vec<Found<'a>>)> {
    let (mut missing, mut found) = (Vec::new(), Vec::new());
    for (page, path) in pages.iter().flat_map(|page| page.paths.iter().map(move |path| (page, path))) {
        match (page.exported.as_ref().filter(|file| file.path == *path), destination.read(path)?) {
            (Some(file), Some(bytes)) if Digest::of(&bytes) == file.digest => summary.unchanged += 1,
            (_, Some(bytes)) => {
                let alike = str::from_utf8(&bytes).into_iter().flat_map(line_ends::digests).collect();
                found.push(Found { page, path, digest: Digest::of(bytes), alike });
            }
            (Some(file), None) => missing.push(Write { id: &page.id, file, over: None }),
            (None, None) => {}
        }
    }
    Ok((missing, found))
}

fn compare(site: &RemoteSite, found: &[Found]) -> Result<Vec<FileState>> {
    let mut states = Vec::new();
    for batch in found.chunks(IMPORT_LISTED_FILES) {
        let files = batch.iter().map(|Found { page, digest, alike, .. }| LocalFile {
            id: page.id.clone(),
            digest: digest.clone(),
            alike: alike.clone(),
            exported: page.exported.as_ref().map(|file| file.version),
        });
        states.extend(
            site.ask::<ExportComparison>(&Command::CompareExport(CompareExport { files: files.collect() }))?.files,
        );
    }
    Ok(states)
}

/// What an earlier attempt has staged is not asked for again.
fn download(site: &RemoteSite, destination: &Destination, writes: &[Write], drafts: bool) -> Result<()> {
    let lacking: Vec<_> =
        writes.iter().filter(|write| !destination.has_staged(&write.file.path, &write.file.digest)).collect();
    let versions = lacking.iter().map(|write| VersionRef { id: write.id.clone(), version: write.file.version });
    read_versions(site, &versions.collect::<Vec<_>>(), drafts, |index, source| {
        destination.stage(&lacking[index].file.path, &source)
    })
}

impl Summary {
    /// One for a change that was made. One that failed is recorded.
    fn tally(&mut self, path: &PagePath, change: Result<()>) -> usize {
        self.failed.extend(change.as_ref().err().map(|error| Fault::of(path, error)));
        usize::from(change.is_ok())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { written, removed, unchanged, .. } = *self;
        write!(formatter, "{} written, {removed} removed, {unchanged} unchanged.", count(written, "file"))?;
        self.redirects.iter().try_for_each(|path| write!(formatter, " Moved pages are listed in {path}."))
    }
}
