//! Which of a folder's files a setting reaches.

use std::path::Path;

use anyhow::Result;
use globset::{Glob, GlobMatcher, GlobSet};
use ignore::gitignore::Gitignore;
use regex_lite::Regex;

/// Paths are from the site's root.
pub enum Reach {
    All,
    /// All but those in this folder.
    Outside(String),
    /// Those that an ignore file in this folder names.
    Ignored {
        folder: String,
        rules: Gitignore,
    },
    /// Those that match, and those in a folder that does.
    Glob(GlobMatcher),
    /// Those that match the first, and none of the second.
    AllBut {
        among: GlobMatcher,
        included: GlobSet,
    },
    Regex(Regex),
    /// Those whose Hugo path matches: `/blog/hello` for `content/blog/Hello.md`.
    HugoPath(GlobMatcher),
}

impl Reach {
    pub fn holds(&self, path: &str) -> bool {
        let in_content = path.strip_prefix("content/").unwrap_or(path);
        match self {
            Self::All => true,
            Self::Outside(folder) => !path.starts_with(folder),
            Self::Ignored { folder, rules } => {
                path.strip_prefix(folder).is_some_and(|path| rules.matched_path_or_any_parents(path, false).is_ignore())
            }
            Self::Glob(glob) => {
                [path, in_content].into_iter().any(|path| Path::new(path).ancestors().any(|it| glob.is_match(it)))
            }
            Self::AllBut { among, included } => among.is_match(path) && !included.is_match(path),
            Self::Regex(regex) => regex.is_match(&format!("/{path}")) || regex.is_match(path),
            Self::HugoPath(glob) => places(&in_content.to_lowercase())
                .any(|place| glob.is_match(place) || glob.is_match(format!("/{place}"))),
        }
    }
}

/// For `a/b.md`: the top folder, `a`, and `a/b`.
pub fn places(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices('/').map(|(end, _)| end).chain(path.rfind('.'));
    [""].into_iter().chain(ends.map(|end| &path[..end]))
}

pub fn glob(pattern: &str) -> Result<GlobMatcher> {
    Ok(Glob::new(pattern.trim_start_matches("./").trim_matches('/'))?.compile_matcher())
}
