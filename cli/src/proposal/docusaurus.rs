//! Docusaurus's folders beyond `docs` and `blog`: earlier versions, and translations.

use std::collections::BTreeSet;

use super::layout::{Place, paths_in};
use crate::folder::{Build, Source};

const VERSIONED: &str = "versioned_docs/version-";
const TRANSLATED: &str = "i18n/{locale}/docusaurus-plugin-content-";

pub fn roots(build: &Build) -> Vec<String> {
    let versions = build.versions().into_iter().map(|version| format!("{VERSIONED}{version}"));
    ["docs", "blog", "src/pages"].map(str::to_owned).into_iter().chain(versions).collect()
}

/// Adds a type for each folder that has translations, and returns their languages.
pub fn add_translations<'a>(source: &'a Source, places: &mut Vec<Place>) -> BTreeSet<&'a str> {
    let (mut languages, mut parts) = (BTreeSet::new(), BTreeSet::new());
    for (language, rest) in paths_in(source, "i18n").into_iter().filter_map(|path| path.split_once('/')) {
        let Some(rest) = rest.strip_prefix("docusaurus-plugin-content-") else { continue };
        let depth = usize::from(rest.starts_with("docs/"));
        parts.extend(rest.match_indices('/').nth(depth).map(|(end, _)| &rest[..end]));
        languages.insert(language);
    }
    places.extend(parts.into_iter().map(|part| Place {
        name: format!("translated {}", part.trim_end_matches("/current")),
        root: format!("{TRANSLATED}{part}"),
        is_in_locale: false,
        section: String::new(),
    }));
    languages
}

/// `None` where the folder is served from its usual place.
pub fn pattern(build: &Build, place: &Place) -> Option<String> {
    let route = |setting, usual| build.setting(setting).as_str().unwrap_or(usual).trim_matches('/');
    let (usual, route, version) = match place.root.strip_prefix(TRANSLATED).unwrap_or(&place.root) {
        "blog" => ("blog", route("blog_route", "blog"), None),
        "docs" | "docs/current" => ("docs", route("docs_route", "docs"), Some("current")),
        root => {
            let version = root.strip_prefix(VERSIONED).or(root.strip_prefix("docs/version-"))?;
            ("", route("docs_route", "docs"), Some(version))
        }
    };
    let versions = build.versions();
    let last = build.setting("lastVersion").as_str().or(versions.first().map(String::as_str)).unwrap_or("current");
    let version = version.filter(|version| *version != last).map(|it| if it == "current" { "next" } else { it });
    let parts = [route, version.unwrap_or_default(), "{path}"];
    let pattern = parts.iter().filter(|part| !part.is_empty()).flat_map(|part| ["/", part]).collect();
    (route != usual || usual.is_empty() || version.is_some()).then_some(pattern)
}
