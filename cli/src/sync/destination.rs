//! The folder that an export changes. No path or link leads a change out of it.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use shared::{digest::Digest, ids::PagePath};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::folder::{locate, may_hold_content};

pub struct Destination {
    pub root: PathBuf,
    /// Its ordinary files, spelt as the disk spells them. Many disks open `a.md` as `A.md` too.
    files: HashSet<PathBuf>,
    /// Inside `root`, so that putting a file in its place is one rename.
    staging: TempDir,
}

impl Destination {
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let root = locate(folder)?;
        let entries = WalkDir::new(&root).min_depth(1).into_iter().filter_entry(|it| may_hold_content(it.file_name()));
        // What cannot be listed is not taken for absent: `put` replaces only what was read.
        let files = entries.flatten().filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
        let staging = TempDir::with_prefix_in(".pressgate-", &root);
        let staging = staging.with_context(|| format!("cannot write in {}", root.display()))?;
        Ok(Self { files: files.collect(), root, staging })
    }

    pub fn read(&self, path: &PagePath) -> Result<Option<Vec<u8>>> {
        let full = self.root.join(path.as_str());
        self.files.contains(&full).then(|| fs::read(&full).with_context(|| format!("cannot read {path}"))).transpose()
    }

    /// Keeps a file's new contents until they are put in their place.
    pub fn stage(&self, path: &PagePath, contents: &str) -> Result<()> {
        let staged = self.staged(path, &Digest::of(contents));
        fs::write(staged, contents).with_context(|| format!("cannot write in {}", self.root.display()))
    }

    pub fn has_staged(&self, path: &PagePath, digest: &Digest) -> bool {
        self.staged(path, digest).exists()
    }

    fn staged(&self, path: &PagePath, digest: &Digest) -> PathBuf {
        self.staging.path().join(Digest::of([digest.as_str(), path.as_str()].concat()).as_str())
    }

    /// Puts the staged contents `new` in place of the file that has the digest `over`, or with `None` of no file.
    pub fn put(&self, path: &PagePath, new: &Digest, over: Option<&Digest>) -> Result<()> {
        let staged = self.staged(path, new);
        let full = self.make_way(path)?;
        match over {
            Some(digest) => {
                still_has(&full, digest)?;
                fs::set_permissions(&staged, fs::metadata(&full)?.permissions())?;
            }
            None => ensure!(is_absent(&full), "a link, a folder or another file has this name"),
        }
        Ok(fs::rename(staged, full)?)
    }

    /// Removes the file that has this digest, and the folders that this empties.
    pub fn remove(&self, path: &PagePath, digest: &Digest) -> Result<()> {
        let full = self.make_way(path)?;
        still_has(&full, digest)?;
        fs::remove_file(&full)?;
        let _ = full.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        Ok(())
    }

    /// Makes the path's folders, each of them a real one, and returns it in full.
    fn make_way(&self, path: &PagePath) -> Result<PathBuf> {
        let parts = Path::new(path.as_str());
        ensure!(parts.iter().all(may_hold_content), "hidden files and node_modules are never written");
        let mut folder = self.root.clone();
        for part in parts.parent().into_iter().flatten() {
            folder.push(part);
            if is_absent(&folder) {
                fs::create_dir(&folder)?;
            }
            ensure!(folder.symlink_metadata()?.is_dir(), "{} is a link or a file, not a folder", part.display());
        }
        Ok(self.root.join(parts))
    }
}

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

fn still_has(file: &Path, digest: &Digest) -> Result<()> {
    ensure!(Digest::of(fs::read(file)?) == *digest, "the file changed during the export");
    Ok(())
}

#[test]
fn a_file_that_changes_or_appears_during_an_export_is_kept() {
    let (folder, _) = crate::folder::test_source(&[("a.md", "old")]);
    let destination = Destination::open(folder.path()).unwrap();
    for (name, over) in [("a.md", Some(Digest::of("old"))), ("b.md", None)] {
        let path = name.parse().unwrap();
        destination.stage(&path, "the site's").unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        assert!(destination.put(&path, &Digest::of("the site's"), over.as_ref()).is_err());
        assert!(destination.remove(&path, &Digest::of("old")).is_err());
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "mine");
    }
}
