//! Keeps the URLs that pages have moved from in a `_redirects` file, beside its owner's own rules.

use anyhow::{Context as _, Result};
use shared::{command::Redirect, digest::Digest, ids::PagePath, policy::Generator};

use super::destination::Destination;
use crate::folder::Build;

const OPENING: &str = "# Moved pages. pressgate export rewrites the lines from here";
const CLOSING: &str = "# to here.";

/// Returns the file's path, if it had to change.
pub fn write(destination: &Destination, redirects: &[&Redirect]) -> Result<Option<PagePath>> {
    let path = place(destination)?;
    let old = destination.read(&path)?.map(String::from_utf8).transpose().context("_redirects is not UTF-8")?;
    let new = with_rules(old.as_deref().unwrap_or_default(), redirects);
    if new == old.as_deref().unwrap_or_default() {
        return Ok(None);
    }
    destination.stage(&path, &new)?;
    destination
        .put(&path, &Digest::of(&new), old.map(Digest::of).as_ref())
        .with_context(|| format!("cannot write {path}"))?;
    Ok(Some(path))
}

/// In the folder that the generator copies to its output, if the export is to the site's root.
fn place(destination: &Destination) -> Result<PagePath> {
    let build = Build::of(&destination.root, &[])?;
    let folder = match build.generator {
        _ if !build.prefix.is_empty() => "",
        Generator::Hugo | Generator::Zola | Generator::Docusaurus => "static/",
        Generator::Astro => "public/",
        Generator::Eleventy | Generator::Jekyll | Generator::Other => "",
    };
    Ok(format!("{folder}_redirects").parse()?)
}

fn with_rules(file: &str, redirects: &[&Redirect]) -> String {
    // In a rule, these two would match other pages' URLs.
    let literal = |url: &str| url.replace('*', "%2A").replace(':', "%3A");
    let rules: String = redirects.iter().map(|it| format!("{} {} 301\n", literal(&it.from), literal(&it.to))).collect();
    let block = if rules.is_empty() { rules } else { format!("{OPENING}\n{rules}{CLOSING}\n") };
    let around = file.split_once(OPENING).and_then(|(before, rest)| Some((before, rest.split_once(CLOSING)?.1)));
    match around {
        Some((before, after)) => [before, &block, after.split_once('\n').map_or("", |(_, rest)| rest)].concat(),
        // The first rule that matches wins, and the owner's may end in a catch-all.
        None => block + file,
    }
}

#[test]
fn the_owners_rules_stay_and_a_url_is_never_a_pattern() {
    let redirect = |from: &str| Redirect { from: from.to_owned(), to: "/new/".to_owned() };
    let own = "/feed /rss.xml\r\n/* /index.html 200";
    let first = with_rules(own, &[&redirect("/old/")]);
    let second = with_rules(&first, &[&redirect("/*/:any")]);
    assert_eq!(second, format!("{OPENING}\n/%2A/%3Aany /new/ 301\n{CLOSING}\n{own}"));
    assert_eq!(with_rules(&second, &[]), own);
}
