//! An index file can keep other files out of view, so removing it can publish them.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use anyhow::{Context as _, Result};
use shared::ids::PagePath;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::folder::{Fault, SiteFolder, Source, Visibility, may_hold_content};

/// The files that have to stay. Each that the generator would build has a fault.
pub fn indispensable(root: &Path, removals: &[&PagePath]) -> Result<HashMap<PagePath, Option<Fault>>> {
    let indexes: Vec<_> = removals.iter().copied().filter(|path| is_index(path)).collect();
    if indexes.is_empty() {
        return Ok(HashMap::new());
    }
    let (before, removed) = (visibilities(root)?, removals.iter().copied().collect::<HashSet<_>>());
    let is_guarded = |path: &PagePath| before.get(path).is_some_and(|it| *it != Visibility::Public);
    if !before.keys().any(|path| is_guarded(path) && !removed.contains(path)) {
        return Ok(HashMap::new());
    }
    let after =
        visibilities_without(root, &removed).context("cannot tell what removing an index file would publish")?;
    let is_exposed = |path: &&PagePath| before.get(*path).is_some_and(|old| openness(&after[*path]) > openness(old));
    let mut exposed: Vec<_> = after.keys().filter(is_exposed).collect();
    exposed.sort_by_key(|path| path.as_str());
    let kept = indexes.into_iter().filter_map(|index| {
        let other = exposed.iter().find(|path| Path::new(path.as_str()).starts_with(index.folder()))?;
        let cause = format!(
            "its page is not live here, but the file was kept, because without it {other} would become public. \
             Put `draft: true` in either file, then import"
        );
        Some((index.clone(), before.get(index).is_none_or(Visibility::is_live).then(|| Fault::of(index, &cause))))
    });
    Ok(kept.collect())
}

fn is_index(path: &PagePath) -> bool {
    let name = path.as_str().rsplit('/').next().unwrap_or_default();
    name.trim_start_matches('_').to_lowercase().starts_with("index.")
}

fn openness(visibility: &Visibility) -> (bool, bool) {
    (visibility.is_live(), visibility.is_discoverable())
}

fn visibilities(root: &Path) -> Result<HashMap<PagePath, Visibility>> {
    Ok(SiteFolder::at(root)?.pages().map(|(file, visibility)| (file.path.clone(), visibility)).collect())
}

/// Reads a copy made of hard links, so that an interruption never leaves the folder without a file that it needs.
fn visibilities_without(root: &Path, removed: &HashSet<&PagePath>) -> Result<HashMap<PagePath, Visibility>> {
    let (site, scratch) = (Source::read(root, &[])?.build.root, TempDir::with_prefix_in(".pressgate-", root)?);
    // A folder's own name can say what it holds.
    let copy = scratch.path().join(site.file_name().unwrap_or_default());
    fs::create_dir_all(&copy)?;
    let entries = WalkDir::new(&site).min_depth(1).into_iter();
    for entry in entries.filter_entry(|it| !it.file_type().is_dir() || may_hold_content(it.file_name())) {
        let entry = entry?;
        let link = copy.join(entry.path().strip_prefix(&site)?);
        if entry.file_type().is_dir() { fs::create_dir(link) } else { fs::hard_link(entry.path(), link) }?;
    }
    let root = copy.join(root.strip_prefix(&site)?);
    removed.iter().try_for_each(|path| fs::remove_file(root.join(path.as_str())))?;
    visibilities(&root)
}

#[test]
fn an_index_file_stays_only_if_it_keeps_another_file_out_of_view() {
    let (plain, draft) = ("---\ntitle: A\n---\n", "---\ndraft: true\n---\n");
    let (_folder, source) = crate::folder::test_source(&[
        ("hugo.toml", "baseURL = 'https://tea.example/'"),
        ("content/bundle/index.md", plain),
        ("content/bundle/notes.md", plain),
        ("content/marked/index.md", draft),
        ("content/marked/notes.md", plain),
        ("content/members/_index.md", "---\ndraft: false\ncascade:\n  draft: true\n---\n"),
        ("content/members/deep/a.md", plain),
        ("content/quiet/_index.md", "---\ncascade:\n  build:\n    list: never\n---\n"),
        ("content/quiet/a.md", plain),
        ("content/alone/index.md", plain),
        ("content/open/_index.md", "---\ncascade:\n  color: red\n---\n"),
        ("content/open/a.md", plain),
        ("content/open/b.md", draft),
    ]);
    for (root, prefix) in [(source.root.clone(), "content/"), (source.root.join("content"), "")] {
        let indexes = ["bundle/", "marked/", "members/_", "quiet/_", "alone/", "open/_"]
            .map(|start| format!("{prefix}{start}index.md").parse::<PagePath>().unwrap());
        let kept = indispensable(&root, &indexes.each_ref()).unwrap();
        let fails = indexes.each_ref().map(|index| kept.get(index).map(Option::is_some));
        assert_eq!(fails, [Some(true), Some(false), Some(true), Some(true), None, None]);
        assert!(kept[&indexes[0]].as_ref().unwrap().cause.contains("bundle/notes.md"));
        assert!(indexes.iter().all(|index| root.join(index.as_str()).exists()));
    }
}
