//! Files that were imported once and are gone: removed, or else renamed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use shared::{
    command::{FileVersion, ListedPage, VersionRef},
    digest::Digest,
    ids::PagePath,
    likeness::Likeness,
    limits::IMPORT_LISTED_FILES,
};

use super::{read_versions, snapshot};
use crate::{
    folder::{SiteFolder, SourceFile},
    gateway::RemoteSite,
};

#[derive(Default)]
pub struct Removals {
    gone: Vec<Gone>,
    /// The paths at which the site has had an import.
    known: HashSet<PagePath>,
}

struct Gone {
    file: FileVersion,
    live: Option<VersionRef>,
}

/// New paths to old ones.
pub type Renames = HashMap<PagePath, PagePath>;

impl Removals {
    pub fn find(site: &RemoteSite, folder: &SiteFolder) -> Result<Self> {
        let present = folder.paths();
        let imports = snapshot(site, false)?.into_iter().filter_map(|ListedPage { id, imported, exported, .. }| {
            let file = imported.filter(|file| folder.identity(file.path.as_str()).is_some())?;
            Some(Gone { file, live: exported.map(|live| VersionRef { id, version: live.version }) })
        });
        let (kept, gone): (Vec<_>, Vec<_>) = imports.partition(|page| present.contains(page.file.path.as_str()));
        // Nothing says that such a folder is the whole site, or that its paths count from the same root.
        if kept.len() < gone.len() && !folder.has_policy_file {
            return Ok(Self::default());
        }
        Ok(Self { gone, known: kept.into_iter().map(|page| page.file.path).collect() })
    }

    /// Which of these changed files are gone ones under a new name.
    pub fn renames(&self, site: &RemoteSite, folder: &SiteFolder, changed: &[&SourceFile]) -> Result<Renames> {
        let mut new: Vec<_> = changed.iter().copied().filter(|file| !self.known.contains(&file.path)).collect();
        let mut renames = self.plain_renames(folder, &new);
        new.retain(|file| !renames.contains_key(&file.path));
        if !new.is_empty() && may_rename_and_edit(folder) {
            renames.extend(self.edited_renames(site, &new, &renames)?);
        }
        Ok(renames)
    }

    /// Where the identity or the bytes are the same.
    fn plain_renames(&self, folder: &SiteFolder, new: &[&SourceFile]) -> Renames {
        let marks = |path: &PagePath, digest: &Digest| {
            folder.identity(path.as_str()).into_iter().chain([digest.as_str().to_owned()])
        };
        let mut candidates = HashMap::<String, Vec<&PagePath>>::new();
        for Gone { file, .. } in self.gone.iter().rev() {
            marks(&file.path, &file.digest).for_each(|mark| candidates.entry(mark).or_default().push(&file.path));
        }
        let mut taken = HashSet::new();
        let renames = new.iter().filter_map(|file| {
            let from = marks(&file.path, &file.digest).find_map(|mark| {
                let paths = candidates.get_mut(&mark)?;
                std::iter::from_fn(|| paths.pop()).find(|path| taken.insert(*path))
            })?;
            Some((file.path.clone(), from.clone()))
        });
        renames.collect()
    }

    /// Where a file has most of the lines of a live page.
    fn edited_renames(&self, site: &RemoteSite, new: &[&SourceFile], plain: &Renames) -> Result<Renames> {
        let taken: HashSet<_> = plain.values().collect();
        let left = self.gone.iter().filter(|page| !taken.contains(&page.file.path));
        let (paths, versions): (Vec<_>, Vec<_>) =
            left.filter_map(|page| Some((&page.file.path, page.live.clone()?))).unzip();
        if paths.is_empty() {
            return Ok(Renames::new());
        }
        let mut likeness = Likeness::new(1);
        read_versions(site, &versions, false, |_, text| {
            likeness.add_old(&text);
            Ok(())
        })?;
        let pairs = likeness.pairs(new.iter().map(|file| file.text().unwrap_or_default()));
        Ok(pairs.into_iter().map(|(old, file)| (new[file].path.clone(), paths[old].clone())).collect())
    }

    /// Those whose pages are not live, newest first. Only the site may read these, so it looks for their renames.
    pub fn out_of_view(&self, folder: &SiteFolder, renames: &Renames) -> Vec<PagePath> {
        let taken: HashSet<_> = renames.values().collect();
        let paths = self.gone.iter().rev().filter(|page| page.live.is_none()).map(|page| &page.file.path);
        let free = paths.filter(|path| may_rename_and_edit(folder) && !taken.contains(path));
        free.take(IMPORT_LISTED_FILES).cloned().collect()
    }

    /// Those in the wanted part of the folder whose pages are still live.
    pub fn still_live(&self, folder: &SiteFolder) -> Vec<PagePath> {
        let live = self.gone.iter().filter(|page| page.live.is_some() && folder.wants(page.file.path.as_str()));
        live.map(|page| page.file.path.clone()).collect()
    }
}

fn may_rename_and_edit(folder: &SiteFolder) -> bool {
    folder.has_policy_file && !folder.is_from_wordpress()
}
