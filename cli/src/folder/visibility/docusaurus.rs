//! Files that Docusaurus's content plugins are set to leave out.

use anyhow::Result;
use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

use super::reach::{Reach, glob};
use crate::folder::{
    Build,
    build::{items, texts},
};

/// Each plugin, and the folder that it usually reads.
const PLUGINS: [(&str, &str); 3] = [("docs", "docs"), ("blog", "blog"), ("pages", "src/pages")];

pub fn exclusions(build: &Build) -> Result<Vec<Reach>> {
    let mut reaches = Vec::new();
    for (name, usual) in PLUGINS {
        let plugin = build.setting(&format!("{name}_plugin"));
        let is_here = |options: &&Value| {
            texts(&options["path"]).all(|path| path.trim_start_matches("./").trim_end_matches('/') == usual)
        };
        let (preset, own) = (items(&plugin["preset"]), items(&plugin["own"]).iter().filter(is_here));
        let is_unread = own.clone().next().is_none();
        let (is_off, is_moved) =
            (is_unread && plugin["is_off"] == true, is_unread && !preset.iter().all(|it| is_here(&it)));
        for (version, folder) in folders(build, name, usual) {
            if is_off || (is_moved && folder == usual) {
                reaches.push(Reach::Glob(glob(&folder)?));
            }
            for options in preset.iter().chain(own.clone()) {
                reaches.extend(left_out_by(options, &version, &folder)?);
            }
        }
    }
    Ok(reaches)
}

/// Patterns for the folders of a plugin's pages and their translations, each with its version.
fn folders(build: &Build, name: &str, usual: &str) -> Vec<(String, String)> {
    let translated = format!("i18n/*/docusaurus-plugin-content-{name}");
    let current = if name == "docs" { format!("{translated}/current") } else { translated.clone() };
    let mut folders = [usual.to_owned(), current].map(|folder| ("current".to_owned(), folder)).to_vec();
    for version in build.versions().into_iter().filter(|_| name == "docs") {
        folders.extend(
            ["versioned_docs", &translated].map(|above| (version.clone(), format!("{above}/version-{version}"))),
        );
    }
    folders
}

fn left_out_by(options: &Value, version: &str, folder: &str) -> Result<Vec<Reach>> {
    let is_version_off = match &options["onlyIncludeVersions"] {
        Value::Array(versions) if !versions.iter().any(|it| it == version) => true,
        _ if version == "current" => options["includeCurrentVersion"] == "false",
        _ => options["disableVersioning"] == "true",
    };
    let within = |pattern: &str| format!("{folder}/{}", pattern.trim_start_matches("./"));
    let excluded = texts(&options["exclude"]).chain(is_version_off.then_some("**"));
    let mut reaches = excluded.map(|pattern| Ok(Reach::Glob(glob(&within(pattern))?))).collect::<Result<Vec<_>>>()?;
    let mut included = GlobSet::builder();
    for pattern in texts(&options["include"]) {
        included.add(GlobBuilder::new(&within(pattern)).literal_separator(true).build()?);
    }
    let included = included.build()?;
    if !included.is_empty() {
        reaches.push(Reach::AllBut { among: glob(&within("**"))?, included });
    }
    Ok(reaches)
}
