//! Which generator builds a folder, and its settings.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use serde_saphyr::DuplicateKeyPolicy::LastWins;
use shared::policy::Generator::{self, Astro, Docusaurus, Eleventy, Hugo, Jekyll, Other, Zola};

use super::{SourceFile, policy_file::parse_toml, program, stored::open_text};

const MKDOCS: &str = "mkdocs";
const SCRIPTS: &[&str] = &["js", "mjs", "cjs", "ts", "mts"];
const DATA: &[&str] = &["toml", "yaml", "yml", "json"];

/// Each generator's settings file, without its extension.
const SETTINGS_FILES: [(Generator, &str, &[&str]); 11] = [
    (Hugo, "hugo", DATA),
    (Hugo, "config/_default/hugo", DATA),
    (Hugo, "config/_default/config", DATA),
    (Zola, "zola", &["toml"]),
    (Jekyll, "_config", &["yml", "yaml", "toml"]),
    (Astro, "astro.config", SCRIPTS),
    (Docusaurus, "docusaurus.config", SCRIPTS),
    (Eleventy, "eleventy.config", SCRIPTS),
    (Eleventy, ".eleventy", SCRIPTS),
    (Other, MKDOCS, &["yml", "yaml"]),
    // Hugo and Zola share this name, and so do many other programs.
    (Other, "config", DATA),
];

const HUGO_KEYS: [&str; 6] = ["baseURL", "cascade", "disableLanguages", "ignoreFiles", "languageCode", "permalinks"];

/// Where a content folder can be, below its site's root.
const CONTENT_FOLDERS: [&str; 6] = ["content", "src", "docs", "blog", "_posts", "posts"];

pub struct Build {
    pub generator: Generator,
    /// The name of the settings file. Without one, the generator is a guess from the pages.
    pub settings_file: Option<String>,
    settings: Value,
    /// The site's root: the folder that was read, or one above it.
    pub root: PathBuf,
    /// The folder that was read, from `root`. Empty, or else it ends in `/`.
    pub prefix: String,
}

impl Build {
    pub fn of(folder: &Path, files: &[SourceFile]) -> Result<Self> {
        for root in folder.ancestors() {
            let parts: Vec<_> = folder.strip_prefix(root)?.iter().map(|part| part.to_string_lossy()).collect();
            if parts.first().is_none_or(|first| CONTENT_FOLDERS.contains(&first.as_ref()))
                && let Some(build) = Self::set_up_in(root)?
            {
                return Ok(Self { prefix: parts.iter().map(|part| format!("{part}/")).collect(), ..build });
            }
        }
        let (generator, root) = (guess(files), folder.to_owned());
        Ok(Self { generator, settings_file: None, settings: Value::Null, root, prefix: String::new() })
    }

    /// For pages that no generator builds, and whose site this file describes.
    pub fn described_by(file: &Path, settings: Value) -> Self {
        let settings_file = file.file_name().map(|name| name.to_string_lossy().into_owned());
        let root = file.parent().unwrap_or(file).to_owned();
        Self { generator: Other, settings_file, settings, root, prefix: String::new() }
    }

    fn set_up_in(root: &Path) -> Result<Option<Self>> {
        for (generator, stem, extensions) in SETTINGS_FILES {
            let mut names = extensions.iter().map(|extension| format!("{stem}.{extension}"));
            let Some(name) = names.find(|name| root.join(name).is_file()) else { continue };
            let settings = match read_data(&root.join(&name)) {
                Err(_) if stem == "config" && !root.join("content").is_dir() => continue,
                read => read?,
            };
            let mut build =
                Self { generator, settings_file: Some(name), settings, root: root.to_owned(), prefix: String::new() };
            build.generator = match generator {
                _ if stem != "config" => generator,
                _ if build.setting("base_url").is_string() => Zola,
                _ if HUGO_KEYS.iter().any(|key| !build.setting(key).is_null()) => Hugo,
                _ => continue,
            };
            return Ok(Some(build));
        }
        Ok(None)
    }

    /// The main settings, then those of each further file that Hugo reads for a production build.
    pub fn parts(&self) -> Result<Vec<Self>> {
        let mut parts = vec![(self.settings_file.clone(), self.settings.clone())];
        for folder in ["config/_default", "config/production"].into_iter().filter(|_| self.generator == Hugo) {
            for entry in std::fs::read_dir(self.root.join(folder)).into_iter().flatten() {
                let path = entry?.path();
                let (settings, stem) = (read_data(&path)?, path.file_stem().unwrap_or_default().to_string_lossy());
                // Any other file holds the one setting that it is named after.
                let settings =
                    if ["hugo", "config"].contains(&stem.as_ref()) { settings } else { json!({stem: settings}) };
                parts.push((Some(path.strip_prefix(&self.root)?.display().to_string()), settings));
            }
        }
        let part = |(settings_file, settings)| Self {
            settings_file,
            settings,
            root: self.root.clone(),
            prefix: self.prefix.clone(),
            ..*self
        };
        Ok(parts.into_iter().map(part).collect())
    }

    /// MkDocs's folder of pages. It has no rules of its own here beyond its settings.
    pub fn mkdocs_folder(&self) -> Option<&str> {
        self.settings_file.as_ref().filter(|name| name.starts_with(MKDOCS))?;
        Some(self.folder("docs_dir").unwrap_or("docs"))
    }

    /// A setting that names a folder, from the site's root.
    pub fn folder(&self, name: &str) -> Option<&str> {
        Some(self.setting(name).as_str()?.trim_start_matches("./").trim_end_matches('/'))
            .filter(|it| !["", "."].contains(it))
    }

    /// Docusaurus's released versions, the newest first.
    pub fn versions(&self) -> Vec<String> {
        serde_json::from_value(read_data(&self.root.join("versions.json")).unwrap_or_default()).unwrap_or_default()
    }

    /// A top-level setting, in any letter case, or null.
    pub fn setting(&self, name: &str) -> &Value {
        entry(&self.settings, name)
    }
}

/// A table's value for a key in any letter case, or null.
pub fn entry<'a>(table: &'a Value, name: &str) -> &'a Value {
    let mut entries = table.as_object().into_iter().flatten();
    entries.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
}

/// A setting that is one value or a list of them.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

/// Reads TOML, YAML, JSON, and what a program spells out. Any other file is null.
pub fn read_data(path: &Path) -> Result<Value> {
    let read = || {
        let text = &std::io::read_to_string(open_text(path)?)?;
        anyhow::Ok(match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => parse_toml(text, &path.display().to_string())?,
            Some("json") => serde_json::from_str(text)?,
            Some("yaml" | "yml") => {
                let options = serde_saphyr::options! { duplicate_keys: LastWins, with_snippet: false };
                serde_saphyr::from_str_with_options(text, options)?
            }
            Some(extension) if SCRIPTS.contains(&extension) => program::settings_in(text)?,
            _ => Value::Null,
        })
    };
    read().with_context(|| format!("cannot read {}, which may keep pages from being published", path.display()))
}

/// Eleventy reads `posts/posts.json` for a folder, and `posts/hello.json` for a page.
pub fn data_files(place: &Path) -> impl Iterator<Item = PathBuf> {
    let base = if place.is_dir() { place.join(place.file_name().unwrap_or_default()) } else { place.to_owned() };
    let endings = ["json", "11tydata.json", "11tydata.js", "11tydata.cjs", "11tydata.mjs"];
    endings.map(|ending| base.with_added_extension(ending)).into_iter().filter(|file| file.is_file())
}

fn guess(files: &[SourceFile]) -> Generator {
    let any = |test: &dyn Fn(&SourceFile) -> bool| files.iter().any(test);
    let has_key = |file: &SourceFile, keys: &[&str]| keys.iter().any(|key| file.fields.contains_key(*key));
    let imports = |file: &SourceFile, module: &str| {
        let is_import = |line: &str| line.starts_with("import ") && line.contains(module);
        file.path.extension() == "mdx" && file.text().is_ok_and(|text| text.lines().any(is_import))
    };
    let is_toml = |file: &SourceFile| file.fence == Some('+');
    if any(&|file| is_toml(file) && has_key(file, &["extra", "taxonomies", "template", "sort_by", "path"])) {
        Zola
    } else if any(&|file| is_toml(file) || file.stem() == "_index") {
        Hugo
    } else if any(&|file| file.path.as_str().split('/').any(|part| part == "_posts")) {
        Jekyll
    } else if any(&|file| has_key(file, &["sidebar_position", "sidebar_label"])) {
        Docusaurus
    } else if any(&|file| imports(file, "astro") || file.path.as_str().starts_with("src/content/")) {
        Astro
    } else if any(&|file| imports(file, "@theme/")) {
        Docusaurus
    } else if any(&|file| has_key(file, &["eleventyNavigation", "eleventyExcludeFromCollections"])) {
        Eleventy
    } else {
        Other
    }
}
