//! Settings that are a JavaScript program. It is never run, but values that it spells out can be read.

use anyhow::Result;
use regex_lite::Regex;
use serde_json::{Map, Value, json};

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
    for plugin in ["docs", "blog", "pages"] {
        settings.insert(format!("{plugin}_plugin"), docusaurus_plugin(&program, plugin)?);
    }
    Ok(settings.into())
}

/// The options that a content plugin has in the preset, and wherever it is listed on its own.
fn docusaurus_plugin(program: &str, name: &str) -> Result<Value> {
    let options_after = |before: String| -> Result<Vec<Value>> {
        let opening = Regex::new(&format!(r"{before}\s*\(?\s*\{{"))?;
        opening.find_iter(program).map(|found| options_in(object_body(&program[found.end()..]))).collect()
    };
    // A comment can give the options their type.
    let comment = r"\s*(?:/\*.*?\*/)?";
    Ok(json!({
        "is_off": Regex::new(&format!(r#"\b{name}["']?\s*:\s*false\b"#))?.is_match(program),
        "preset": options_after(format!(r#"\b{name}["']?\s*:{comment}"#))?,
        "own": options_after(format!(r#"content-{name}["'`]\s*,{comment}"#))?,
    }))
}

/// Up to the brace that closes an object which is already open.
fn object_body(text: &str) -> &str {
    let mut depth = 1;
    let is_last = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    };
    text.split(is_last).next().unwrap_or(text)
}

/// The options that choose a plugin's files.
fn options_in(object: &str) -> Result<Value> {
    const TEXT: &str = r#"["'`]([^"'`]*)["'`]"#;
    let (text, mut options) = (Regex::new(TEXT)?, flags_in(object)?);
    let option = format!(r#"\b(path|include|exclude|onlyIncludeVersions)["']?\s*:\s*({TEXT}|\[(?:{TEXT}|[^\]])*\])"#);
    for found in Regex::new(&option)?.captures_iter(object) {
        // Each version can have a `path` too, which is part of its URL.
        let before = &object[..found.get(0).map_or(0, |it| it.start())];
        if before.matches('{').count() == before.matches('}').count() {
            options[&found[1]] = text.captures_iter(&found[2]).map(|text| Value::from(&text[1])).collect();
        }
    }
    Ok(options)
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
