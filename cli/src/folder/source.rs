//! Finds and reads a folder's Markdown files.

use std::{
    ffi::OsStr,
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use page_source::Page;
use serde::Serialize;
use serde_json::{Map, Value};
use shared::{digest::Digest, ids::PagePath, limits::PAGE_BYTES, line_ends::line_at, policy::Policy};
use walkdir::{DirEntry, WalkDir};

use super::{Build, locate, stored::Stored};

const MARKDOWN_EXTENSIONS: [&str; 3] = ["md", "mdx", "markdown"];

pub struct Source {
    pub root: PathBuf,
    /// In order of their paths.
    pub files: Vec<SourceFile>,
    pub faults: Vec<Fault>,
    pub build: Build,
}

/// A page whose text is read again when it is needed, so that a large site is never all in memory.
pub struct SourceFile {
    pub path: PagePath,
    pub digest: Digest,
    pub fields: Map<String, Value>,
    /// `-` before YAML front matter, `+` before TOML, and `None` without any.
    pub fence: Option<char>,
    stored: Stored,
}

/// Why a file cannot be imported or exported.
#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub path: String,
    pub line: Option<usize>,
    pub cause: String,
}

impl Source {
    /// Reads Markdown, and files with these other extensions.
    pub fn read(root: &Path, extensions: &[String]) -> Result<Self> {
        let root = locate(root)?;
        ensure!(root.is_dir(), "{} is not a folder", root.display());
        let extensions: Vec<&str> = extensions.iter().map(String::as_str).chain(MARKDOWN_EXTENSIONS).collect();
        let is_wanted = |path: &Path| {
            path.extension().is_some_and(|it| extensions.iter().any(|known| it.eq_ignore_ascii_case(known)))
        };
        let name_of = |path: &Path| {
            let parts = path.strip_prefix(&root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
            parts.collect::<Vec<_>>().join("/")
        };
        let (mut files, mut faults) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(&root)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| may_hold_content(entry.file_name()))
        {
            let read = match entry {
                Ok(entry) if entry.file_type().is_dir() || !is_wanted(entry.path()) => continue,
                Ok(entry) => SourceFile::read(&entry, &name_of(entry.path())),
                Err(error) => {
                    Err(Fault { path: name_of(error.path().unwrap_or(&root)), line: None, cause: error.to_string() })
                }
            };
            match read {
                Ok(file) => files.push(file),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(Self { build: Build::of(&root, &files)?, root, files, faults })
    }
}

pub fn may_hold_content(name: &OsStr) -> bool {
    !name.as_encoded_bytes().starts_with(b".") && !name.eq_ignore_ascii_case("node_modules")
}

impl SourceFile {
    fn read(entry: &DirEntry, name: &str) -> Result<Self, Fault> {
        // A link could lead to any file on this machine, and then publish it.
        if !entry.file_type().is_file() {
            let cause = "links and special files are not followed. Put the page itself here".to_owned();
            return Err(Fault { path: name.to_owned(), line: None, cause });
        }
        Self::new(name, Stored::File(entry.path().to_owned()))
    }

    pub fn new(name: &str, stored: Stored) -> Result<Self, Fault> {
        let fault = |line, cause: &dyn fmt::Display| Fault { path: name.to_owned(), line, cause: cause.to_string() };
        let path = name.parse().map_err(|error| fault(None, &error))?;
        let bytes = stored.read().map_err(|error| fault(None, &error))?;
        if bytes.len() > PAGE_BYTES {
            return Err(fault(None, &"a page can be 1 MiB at most. Split it"));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            fault(Some(line_at(&bytes, error.valid_up_to())), &"this is not UTF-8. Save the file as UTF-8")
        })?;
        if let Some(offset) = text.find('\0') {
            return Err(fault(Some(line_at(&bytes, offset)), &"this holds a NUL byte. Save the file as UTF-8 text"));
        }
        let page = Page::parse(text).map_err(|error| fault(Some(error.line), &error.cause))?;
        let fence = text[..text.len() - page.body().len()].chars().find(|c| matches!(c, '-' | '+'));
        Ok(Self { path, digest: Digest::of(text), fields: page.fields().clone(), fence, stored })
    }

    pub fn text(&self) -> Result<String, Fault> {
        let bytes = self.stored.read().map_err(|error| Fault::of(&self.path, &error))?;
        let text = String::from_utf8(bytes).ok().filter(|text| Digest::of(text) == self.digest);
        text.ok_or_else(|| Fault::of(&self.path, &"the file changed during the import"))
    }

    /// The file's name up to its first dot: `_index` for `blog/_index.fr.md`.
    pub fn stem(&self) -> &str {
        self.path.as_str().rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
    }
}

impl Fault {
    pub fn of(path: &PagePath, cause: &impl fmt::Display) -> Self {
        Self { path: path.to_string(), line: None, cause: cause.to_string() }
    }

    /// False only for a file that no type would hold.
    pub fn concerns(&self, policy: &Policy) -> bool {
        self.path.parse::<PagePath>().map_or(true, |path| path.extension().is_empty() || policy.place(&path).is_some())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.path, self.cause)
    }
}
