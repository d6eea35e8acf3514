//! Which folders hold a type each.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use shared::{ids::Locale, policy::Generator};

use super::{docusaurus, locales};
use crate::folder::{Source, SourceFile};

/// More folders than this are topics, not kinds of page.
const MOST_SECTIONS: usize = 12;
/// These are never collections.
const ASTRO_OWN_FOLDERS: [&str; 5] = ["src/assets", "src/components", "src/layouts", "src/pages", "src/styles"];

pub struct Layout {
    pub locales: Vec<Locale>,
    pub places: Vec<Place>,
}

/// A type's folder.
pub struct Place {
    pub name: String,
    /// The content folder that it is in.
    pub root: String,
    pub is_in_locale: bool,
    /// Empty for the type that holds whatever no other does.
    pub section: String,
}

impl Place {
    pub fn folder(&self) -> String {
        let parts = [self.root.as_str(), if self.is_in_locale { "{locale}" } else { "" }, &self.section];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}

impl Layout {
    pub fn of(source: &Source) -> Self {
        let roots = content_roots(source);
        let (mut places, mut found) = (Vec::new(), Vec::new());
        for root in &roots {
            let paths = paths_in(source, root);
            let languages = locales::in_folders(&paths, &source.build);
            let in_language = |path: &&str| path.split_once('/').is_some_and(|(first, _)| languages.contains(&first));
            let (translated, plain): (Vec<&str>, Vec<&str>) = paths.iter().copied().partition(in_language);
            let place = |name: &str, is_in_locale, section: &str| Place {
                name: name.to_owned(),
                root: root.clone(),
                is_in_locale,
                section: section.to_owned(),
            };
            let name = if roots.len() == 1 { "page" } else { root.rsplit('/').next().unwrap_or_default() };
            // Pages outside the languages' folders are the main language, unless they are a stray few.
            let is_in_locale = plain.len() * 10 < translated.len() / languages.len().max(1);
            places.push(place(name, is_in_locale, ""));
            if !plain.is_empty() && !translated.is_empty() {
                places.push(place(if is_in_locale { "untranslated" } else { "translation" }, !is_in_locale, ""));
            }
            // Docusaurus rewrites the names of folders, so its `docs` is one type.
            if roots.len() == 1 && (source.build.generator != Generator::Docusaurus || root.is_empty()) {
                let inner = translated.iter().filter_map(|path| Some(path.split_once('/')?.1));
                let sections = sections(&if is_in_locale { inner.collect() } else { plain.clone() }, source);
                places.extend(sections.into_iter().map(|section| place(section, is_in_locale, section)));
            }
            found.extend(locales::in_names(&paths, &source.build).into_iter().chain(languages));
        }
        if source.build.generator == Generator::Docusaurus {
            found.extend(docusaurus::add_translations(source, &mut places));
        }
        Self { locales: locales::in_order(found, &source.build), places }
    }
}

/// The folders that the generator reads pages from. The empty one is the whole folder.
fn content_roots(source: &Source) -> Vec<String> {
    let build = &source.build;
    let has_faults = |root: &str| source.faults.iter().any(|fault| Path::new(&fault.path).starts_with(root));
    let has_pages = |root: &str| !paths_in(source, root).is_empty() || has_faults(root);
    let usual: Vec<String> = match build.generator {
        Generator::Hugo | Generator::Zola => vec![build.folder("contentDir").unwrap_or("content").to_owned()],
        Generator::Docusaurus => docusaurus::roots(build),
        Generator::Eleventy => {
            let guessed = || ["src", "content"].into_iter().find(|root| has_pages(root));
            build.folder("input").or_else(guessed).map(str::to_owned).into_iter().collect()
        }
        Generator::Astro => astro_roots(source),
        Generator::Jekyll | Generator::Other => build.mkdocs_folder().map(str::to_owned).into_iter().collect(),
    };
    let roots: Vec<String> = usual.iter().filter(|root| has_pages(root)).cloned().collect();
    let held: usize = roots.iter().map(|root| paths_in(source, root).len()).sum();
    let is_site_root = build.prefix.is_empty() && (build.settings_file.is_some() || held * 2 > source.files.len());
    // Even if those folders have no pages, the rest of the repository is not the site.
    if is_site_root && !usual.is_empty() { roots } else { vec![String::new()] }
}

/// The collections in `src/content`, or else the folders in `src` that have pages with front matter.
fn astro_roots(source: &Source) -> Vec<String> {
    let folders_in = |parent: &str, is_page: fn(&SourceFile) -> bool| -> BTreeSet<String> {
        let inner = source.files.iter().filter(|file| is_page(file)).map(|file| file.path.as_str());
        inner.filter_map(|path| Some(format!("{parent}{}", path.strip_prefix(parent)?.split_once('/')?.0))).collect()
    };
    let mut collections = folders_in("src/content/", |_| true);
    if collections.is_empty() && source.build.settings_file.is_some() {
        collections = folders_in("src/", |file| file.fence.is_some());
        collections.retain(|folder| !ASTRO_OWN_FOLDERS.contains(&folder.as_str()));
    }
    collections.into_iter().chain(["src/pages", "content"].map(str::to_owned)).collect()
}

/// The paths of a folder's files, from that folder.
pub fn paths_in<'a>(source: &'a Source, root: &str) -> Vec<&'a str> {
    let prefix = if root.is_empty() { String::new() } else { format!("{root}/") };
    source.files.iter().filter_map(|file| file.path.as_str().strip_prefix(&prefix)).collect()
}

/// The first-level folders that hold pages of their own, unlike a page's bundle.
fn sections<'a>(paths: &[&'a str], source: &Source) -> Vec<&'a str> {
    let mut sections = BTreeMap::new();
    for (folder, rest) in paths.iter().filter_map(|path| path.split_once('/')) {
        if !rest.starts_with("index.") && !folder.contains(['{', '}']) {
            sections.entry(folder.to_lowercase()).or_insert(folder);
        }
    }
    let is_few = sections.len() <= MOST_SECTIONS;
    let has_own_urls =
        |folder: &str| folder == "_posts" || super::urls::hugo_permalink(&source.build, folder).is_some();
    let is_drafts = |folder: &str| folder.trim_start_matches('_').eq_ignore_ascii_case("drafts");
    sections.into_values().filter(|folder| (is_few && !is_drafts(folder)) || has_own_urls(folder)).collect()
}
