//! A site as its files have it: its policy, its pages, and which of them its generator publishes.

mod build;
pub mod policy_file;
mod program;
mod source;
mod stored;
mod visibility;
pub mod wordpress;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use shared::policy::Policy;

pub use self::{
    build::{Build, data_files, read_data},
    source::{Fault, Source, SourceFile, may_hold_content},
    stored::read_text,
    visibility::Visibility,
};
use self::{visibility::Rules, wordpress::Export};
use crate::{
    proposal::{Editing, Proposal},
    terminal::count,
};

pub struct SiteFolder {
    pub policy: Policy,
    pub has_policy_file: bool,
    /// What was guessed, for want of a `pressgate.toml`.
    pub assumptions: Vec<String>,
    /// When WordPress wrote the export that this is.
    pub exported_at: Option<Timestamp>,
    source: Source,
    rules: Rules,
    scope: Scope,
}

/// Which of a site's pages the files speak for.
enum Scope {
    /// Those in this part of the folder, relative to it.
    Below(PathBuf),
    /// Those that came from WordPress.
    WordPress,
}

/// A path that the user gave, in full.
pub fn locate(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot open {}", path.display()))
}

impl SiteFolder {
    /// A folder, or a WordPress export under the `pressgate.toml` beside it.
    pub fn at(path: &Path) -> Result<Self> {
        if wordpress::is_export(path) {
            return Self::from_wordpress(path, policy_file::in_folder(path.parent().unwrap_or(path))?, &[]);
        }
        Self::read(path, PathBuf::new())
    }

    /// `unwrapped` names the shortcodes and blocks whose text every visitor sees.
    pub fn from_wordpress(file: &Path, policy: Option<Policy>, unwrapped: &[String]) -> Result<Self> {
        let Export { source, exported_at, omissions } = Export::read(file, policy.as_ref(), unwrapped)?;
        omissions.iter().for_each(|omission| note!("{omission}"));
        let folder = Self::of(source, policy, Scope::WordPress)?;
        Ok(Self { exported_at, ..folder })
    }

    /// Just the files at `path`. Their paths count from the nearest `pressgate.toml`, so that a
    /// page is the same page however much is imported with it.
    pub fn around(path: &Path) -> Result<Self> {
        let full = locate(path)?;
        let mut folders = full.ancestors().filter(|folder| folder.is_dir());
        let root = folders.clone().find(|folder| folder.join(policy_file::NAME).exists()).or_else(|| folders.next());
        let root = root.unwrap_or(&full);
        Self::read(root, full.strip_prefix(root)?.to_owned())
    }

    fn read(root: &Path, part: PathBuf) -> Result<Self> {
        let written = policy_file::in_folder(root)?;
        let types = written.iter().flat_map(|policy| policy.types.values());
        let source = Source::read(root, &types.flat_map(|it| it.extensions.clone()).collect::<Vec<_>>())?;
        Self::of(source, written, Scope::Below(part))
    }

    fn of(source: Source, written: Option<Policy>, scope: Scope) -> Result<Self> {
        let has_policy_file = written.is_some();
        let Proposal { policy, assumptions } = match written {
            Some(policy) => Proposal { policy, assumptions: Vec::new() },
            None => Proposal::of(&source, Editing::Denied)?,
        };
        let rules = match scope {
            Scope::Below(_) => Rules::of(&source, policy.site.generator, Timestamp::now())?,
            Scope::WordPress => Rules::of_front_matter(Timestamp::now()),
        };
        let folder = Self { policy, has_policy_file, assumptions, exported_at: None, source, rules, scope };
        let is_outside =
            |file: &&SourceFile| folder.wants(file.path.as_str()) && folder.policy.place(&file.path).is_none();
        let outside: Vec<_> = folder.source.files.iter().filter(is_outside).collect();
        if let Some(first) = outside.first() {
            note!("Leaving out {} in no type's folder, such as {}", count(outside.len(), "file"), first.path);
        }
        Ok(folder)
    }

    pub fn pages(&self) -> impl Iterator<Item = (&SourceFile, Visibility)> {
        let is_page = |file: &&SourceFile| self.wants(file.path.as_str()) && self.policy.place(&file.path).is_some();
        self.source.files.iter().filter(is_page).map(|file| (file, self.rules.visibility(file)))
    }

    /// The files that would be pages, could they be read.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.source.faults.iter().filter(|fault| match self.scope {
            Scope::Below(_) => self.wants(&fault.path) && fault.concerns(&self.policy),
            Scope::WordPress => true,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.pages().next().is_none() && self.faults().next().is_none()
    }

    pub fn is_from_wordpress(&self) -> bool {
        matches!(self.scope, Scope::WordPress)
    }

    pub fn root(&self) -> &Path {
        &self.source.root
    }

    /// Of every file that was found, wanted and readable or not.
    pub fn paths(&self) -> HashSet<&str> {
        let faulty = self.source.faults.iter().map(|fault| fault.path.as_str());
        self.source.files.iter().map(|file| file.path.as_str()).chain(faulty).collect()
    }

    pub fn wants(&self, path: &str) -> bool {
        match &self.scope {
            Scope::Below(part) => Path::new(path).starts_with(part),
            Scope::WordPress => wordpress::mark_in(path).is_some(),
        }
    }

    /// What two paths share if they are the same page's. `None` where no file here could be that page.
    pub fn identity(&self, path: &str) -> Option<String> {
        match self.scope {
            Scope::Below(_) => Some(path.to_lowercase()),
            Scope::WordPress => wordpress::mark_in(path).map(str::to_owned),
        }
    }
}

/// Reads these files from a folder that lasts as long as the first result.
#[cfg(test)]
pub fn test_source(files: &[(&str, &str)]) -> (tempfile::TempDir, Source) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let source = Source::read(folder.path(), &[]).unwrap();
    (folder, source)
}
