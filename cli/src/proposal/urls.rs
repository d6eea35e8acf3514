//! The URLs that a generator's settings ask for, where they differ from its defaults.

use page_source::{eleventy_url_pattern, fault_in_url_pattern, jekyll_url_pattern};
use serde_json::Value;
use shared::policy::Generator;

use super::{docusaurus, layout::Place};
use crate::folder::{Build, Source, SourceFile, data_files, read_data};

/// Hugo's tokens, each before any that begins it.
const HUGO_TOKENS: [(&str, &str); 9] = [
    (":slugorcontentbasename", "{slug}"),
    (":slugorfilename", "{slug}"),
    (":slug", "{slug_or_title}"),
    (":contentbasename", "{name}"),
    (":filename", "{name}"),
    (":title", "{title}"),
    (":year", "{year}"),
    (":month", "{month}"),
    (":day", "{day}"),
];

pub fn base(build: &Build) -> Option<String> {
    let text = |key| build.setting(key).as_str();
    let below = |url: &str, path: Option<&str>| {
        format!("{}/{}", url.trim_end_matches('/'), path.unwrap_or_default().trim_start_matches('/'))
    };
    let url = match build.generator {
        Generator::Hugo => text("baseURL")?.to_owned(),
        Generator::Zola => text("base_url")?.to_owned(),
        Generator::Jekyll | Generator::Docusaurus => below(text("url")?, text("baseurl")),
        Generator::Astro => below(text("site")?, text("base")),
        Generator::Eleventy | Generator::Other => text("site_url")?.to_owned(),
    };
    let url = url::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.as_str().trim_end_matches('/').to_owned())
}

/// The error says what could not be carried over.
pub fn pattern(source: &Source, place: &Place) -> Result<Option<String>, String> {
    let build = &source.build;
    let by_path = |prefix: &str, section: &str| format!("{prefix}/{section}/{{path}}/").replace("//", "/");
    let by_place = || by_path(if place.is_in_locale { "/{locale}" } else { "" }, &place.section);
    let pattern = match build.generator {
        Generator::Hugo => {
            let section = place.section.to_lowercase().replace(' ', "-");
            let is_prefixed = build.setting("defaultContentLanguageInSubdir") == true;
            let prefix = if is_prefixed { "/{locale}" } else { "" };
            let permalink = hugo_permalink(build, &place.section);
            let stated = permalink
                .map(|permalink| format!("{prefix}/{}", from_hugo(permalink, &section).trim_start_matches('/')));
            let is_elsewhere = !matches!(place.root.as_str(), "" | "content");
            stated.or_else(|| (is_prefixed || is_elsewhere).then(|| by_path(prefix, &section)))
        }
        Generator::Jekyll => jekyll_permalink(build).and_then(|permalink| match place.section.as_str() {
            "_posts" => Some(jekyll_url_pattern(permalink)),
            // Pages take only their ending from it.
            section => permalink.ends_with('/').then(|| by_path("", section.trim_start_matches('_'))),
        }),
        Generator::Docusaurus => docusaurus::pattern(build, place),
        // In MkDocs, no front matter moves a page.
        Generator::Other if build.mkdocs_folder().is_some() => Some(by_place().replace("{path}", "{file}")),
        Generator::Eleventy | Generator::Other => {
            eleventy_permalink(source, place).or_else(|| (!place.root.is_empty()).then(by_place))
        }
        Generator::Astro | Generator::Zola => None,
    };
    match pattern {
        Some(pattern) if fault_in_url_pattern(&pattern).is_some() => {
            Err(format!("The permalink {pattern} could not be carried over. Set `url` for the type {}", place.name))
        }
        pattern => Ok(pattern),
    }
}

/// What may move pages, and no pattern can follow.
pub fn unfollowed(source: &Source) -> Option<String> {
    let setting = |name| source.build.setting(name);
    let is_template = |permalink: &str| fault_in_url_pattern(&eleventy_url_pattern(permalink)).is_some();
    let has_template =
        |file: &&SourceFile| file.fields.get("permalink").and_then(Value::as_str).is_some_and(is_template);
    let templated = source.files.iter().filter(|_| source.build.generator == Generator::Eleventy).find(has_template);
    let causes = [
        (setting("uglyURLs") == true).then(|| "uglyURLs".to_owned()),
        (setting("disablePathToLower") == true).then(|| "disablePathToLower".to_owned()),
        (setting("use_directory_urls") == false).then(|| "use_directory_urls".to_owned()),
        (setting("slugify")["paths"].as_str().is_some_and(|it| it != "on")
            || setting("slugify")["paths_keep_dates"] == true)
            .then(|| "slugify".to_owned()),
        templated.map(|file| format!("the permalink in {}", file.path)),
    ];
    let causes: Vec<_> = causes.into_iter().flatten().collect();
    (!causes.is_empty())
        .then(|| format!("URLs do not follow {}. Check them, and set a type's `url`", causes.join(" or ")))
}

/// From the data file of a type's folder.
fn eleventy_permalink(source: &Source, place: &Place) -> Option<String> {
    let folder = source.root.join(place.folder());
    let mut data = data_files(&folder).filter_map(|file| read_data(&file).ok());
    data.find_map(|data| data["permalink"].as_str().map(eleventy_url_pattern))
}

pub fn hugo_permalink<'a>(build: &'a Build, section: &str) -> Option<&'a str> {
    let permalinks = build.setting("permalinks");
    permalinks["page"][section].as_str().or(permalinks[section].as_str())
}

fn from_hugo(permalink: &str, section: &str) -> String {
    let parts = permalink.split('/').map(|part| if part == ":section" { section } else { part });
    let pattern = HUGO_TOKENS.iter().fold(parts.collect::<Vec<_>>().join("/"), |text, (token, new)| {
        // `:monthname` is no `:month`, and is left to be reported.
        let is_longer = text.split(token).skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
        if is_longer { text } else { text.replace(token, new) }
    });
    if pattern.ends_with('/') || pattern.ends_with(".html") { pattern } else { pattern + "/" }
}

fn jekyll_permalink(build: &Build) -> Option<&str> {
    Some(match build.setting("permalink").as_str()? {
        "date" => return None,
        "pretty" => "/:categories/:year/:month/:day/:title/",
        "none" => "/:categories/:title:output_ext",
        custom => custom,
    })
}
