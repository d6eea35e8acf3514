//! Settings that are a JavaScript program. It is never run, but values that it spells out can be read.

use anyhow::Result;
use regex_lite::Regex;
use serde_json::{Map, Value};

/// Each setting's name here, and what comes before its quoted value.
const SETTINGS: [(&str, &str); 11] = [
    // Astro's.
    ("site", r"\bsite\s*:"),
    ("base", r"\bbase\s*:"),
    // Docusaurus's.
    ("url", r"(?m)^(?: {0,4}|\t|.*= \{.*)\burl\s*:"),
    ("baseUrl", r"\bbaseUrl\s*:"),
    ("default_language", r"\bdefaultLocale\s*:"),
    ("lastVersion", r"\blastVersion\s*:"),
    ("docs_route", r"\bdocs\s*:\s*\{[^}]*\brouteBasePath\s*:"),
    ("blog_route", r"\bblog\s*:\s*\{[^}]*\brouteBasePath\s*:"),
    // Eleventy's.
    ("input", r"(?:\binput\s*:|\bsetInputDirectory\()"),
    ("exclude", r"\bignores\.add\("),
    // In a data file.
    ("permalink", r#"\bpermalink["']?\s*:"#),
];

pub fn settings_in(program: &str) -> Result<Value> {
    let (program, mut settings) = (without_comments(program), Map::new());
    for (name, before) in SETTINGS {
        let setting = Regex::new(&format!(r#"{before}\s*["'`]([^"'`$\\]*)["'`]\s*[,)}}\r\n]"#))?;
        let mut values = setting.captures_iter(&program).map(|found| Value::from(&found[1]));
        let value = if name == "exclude" { values.collect() } else { values.next().unwrap_or_default() };
        settings.insert(name.to_owned(), value);
    }
    Ok(settings.into())
}

/// Such as `draft: true`.
pub fn flags_in(program: &str) -> Result<Value> {
    let flag = Regex::new(r#"(\w+)["']?\s*:\s*(true|false)\b"#)?;
    Ok(flag.captures_iter(program).map(|found| (found[1].to_owned(), found[2].to_owned())).collect())
}

fn without_comments(program: &str) -> String {
    let is_comment = |line: &&str| ["//", "/*", "*"].iter().any(|start| line.trim_start().starts_with(start));
    let lines = program.lines().filter(|line| !is_comment(line));
    lines.flat_map(|line| [line.split(" //").next().unwrap_or(line), "\n"]).collect()
}
