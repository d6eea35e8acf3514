//! Files that a site's settings keep out of its build.

use anyhow::{Context as _, Result};
use ignore::gitignore::GitignoreBuilder;
use regex_lite::Regex;
use serde_json::Value;
use shared::policy::Generator;

use super::{
    docusaurus,
    reach::{Reach, glob},
};
use crate::folder::{
    Build,
    build::{items, texts},
    read_text,
};

/// Jekyll always leaves out its gems, whose sample posts look like the site's own.
const JEKYLL_GEMS: &str = "vendor/{bundle,cache,gems,ruby}";

pub fn in_settings(build: &Build) -> Result<Vec<Reach>> {
    let setting = |name| texts(build.setting(name)).map(str::to_owned);
    let mut patterns: Vec<_> = setting("exclude").chain(setting("ignored_content")).collect();
    let mut reaches = docusaurus::exclusions(build)?;
    if build.generator == Generator::Jekyll {
        // Jekyll also takes each entry as the start of a path.
        patterns.extend(setting("exclude").filter(|entry| !entry.ends_with(['/', '*'])).map(|start| start + "*"));
        patterns.push(JEKYLL_GEMS.to_owned());
        let source = setting("source").map(|folder| folder.trim_start_matches('.').trim_matches('/').to_owned());
        reaches.extend(source.filter(|folder| !folder.is_empty()).map(|folder| Reach::Outside(folder + "/")));
    }
    if let Some(folder) = build.mkdocs_folder().map(|folder| format!("{folder}/")) {
        let excluded = ["/templates/".to_owned()].into_iter().chain(setting("exclude_docs")).collect::<Vec<_>>();
        // MkDocs lets a comment follow a rule.
        let rules = |lines: &str| {
            lines.lines().flat_map(|line| [line.split(" #").next().unwrap_or(line), "\n"]).collect::<String>()
        };
        for lines in setting("draft_docs").chain([excluded.join("\n")]) {
            reaches.push(ignored(&folder, &rules(&lines))?);
        }
        reaches.push(Reach::Outside(folder));
    }
    let languages = build.setting("languages");
    let is_off = |(_, language): &(&String, &Value)| language["disabled"] == true;
    let switched_off = languages.as_object().into_iter().flatten().filter(is_off).map(|(code, _)| code.clone());
    for code in setting("disableLanguages").chain(switched_off) {
        patterns.push(format!("*.{code}.*"));
        patterns.extend(texts(&languages[&code]["contentDir"]).map(str::to_owned));
    }
    for mount in items(&build.setting("module")["mounts"]) {
        let source = mount["source"].as_str().unwrap_or_default().trim_matches('/');
        let excluded =
            texts(&mount["excludeFiles"]).chain(texts(&mount["files"]).filter_map(|it| it.strip_prefix("! ")));
        patterns.extend(excluded.map(|pattern| format!("{source}/{}", pattern.trim_start_matches('/'))));
    }
    for pattern in patterns {
        reaches.push(Reach::Glob(glob(&pattern)?));
    }
    for pattern in setting("ignoreFiles") {
        reaches
            .push(Reach::Regex(Regex::new(&pattern).with_context(|| format!("cannot read {pattern} in ignoreFiles"))?));
    }
    Ok(reaches)
}

/// Eleventy's ignore files, each with its name. A site of no known generator is held to them too.
pub fn in_ignore_files(build: &Build, generator: Generator) -> Result<Vec<(String, Reach)>> {
    let mut found = Vec::new();
    for (folder, name) in
        [("", ".gitignore"), ("", ".eleventyignore"), ("src/", ".eleventyignore"), (&build.prefix, ".eleventyignore")]
    {
        let path = build.root.join(folder).join(name);
        if matches!(generator, Generator::Eleventy | Generator::Other) && path.is_file() {
            found.push((format!("{folder}{name}"), ignored(folder, &read_text(&path)?)?));
        }
    }
    Ok(found)
}

/// The files below a folder that rules in Git's format name.
fn ignored(folder: &str, lines: &str) -> Result<Reach> {
    let mut rules = GitignoreBuilder::new("");
    for line in lines.lines().map(str::trim) {
        // Eleventy's own examples start a line with `./`, which Git would never match.
        rules.add_line(None, line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line))?;
    }
    Ok(Reach::Ignored { folder: folder.to_owned(), rules: rules.build()? })
}
