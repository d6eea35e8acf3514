//! A WordPress export (WXR) as a folder of Markdown, so that it syncs like any other.

mod access;
mod blocks;
mod blog;
#[cfg(test)]
mod fuzz;
mod hidden;
mod markdown;
mod paragraphs;
mod place;
mod plugins;
mod post;
mod records;
mod shortcodes;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use serde_json::json;
use shared::policy::{Policy, Site};

pub use self::place::mark_in;
use self::{
    blog::Blog,
    markdown::plain_text,
    place::Places,
    plugins::{Omission, Plugins},
    records::{Element, Records},
};
use super::{Build, Source, SourceFile, locate, stored::Spool};
use crate::terminal::count;

pub fn is_export(path: &Path) -> bool {
    let is_named = |ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    (is_named("xml") || is_named("wxr")) && !path.is_dir()
}

pub struct Export {
    pub source: Source,
    pub exported_at: Option<Timestamp>,
    /// What was left out, a sentence each.
    pub omissions: Vec<String>,
}

impl Export {
    /// Lays the posts out for a site with this policy, or else for one that is yet to be proposed.
    pub fn read(file: &Path, policy: Option<&Policy>, unwrapped: &[String]) -> Result<Self> {
        let (file, blog) = (locate(file)?, Blog::read(file)?);
        let unmade = Policy { site: Site { url: Some(blog.url.clone()), ..Site::default() }, ..Policy::default() };
        let places = Places::in_site(policy.unwrap_or(&unmade));
        let mut converter = Converter {
            blog: &blog,
            places,
            unwrapped,
            spool: Spool::new()?,
            lines: HashMap::new(),
            tally: Tally::default(),
        };
        let (mut records, mut files, mut faults) = (Records::open(&file)?, Vec::new(), Vec::new());
        while let Some(record) = records.read().unwrap_or_else(|fault| {
            faults.push(fault);
            None
        }) {
            match converter.convert(&record) {
                Ok(converted) => files.extend(converted),
                Err(error) => {
                    let title = plain_text(record.get("title"));
                    faults.push(records.fault(record.line, format!("“{title}”: {error:#}")));
                }
            }
        }
        ensure!(!files.is_empty() || !faults.is_empty(), "{} has no posts or pages", file.display());
        files.sort_by(|one: &SourceFile, other| one.path.cmp(&other.path));
        let Blog { title, description, url, language, .. } = &blog;
        let settings =
            json!({"title": title, "description": description, "site_url": url, "default_language": language});
        let build = Build::described_by(&file, settings);
        let source = Source { root: build.root.clone(), files, faults, build };
        Ok(Self { source, exported_at: blog.exported_at, omissions: converter.tally.sentences() })
    }
}

struct Converter<'a> {
    blog: &'a Blog,
    places: Places,
    unwrapped: &'a [String],
    spool: Spool,
    /// Where each post is in the export, by its mark.
    lines: HashMap<String, usize>,
    tally: Tally,
}

impl Converter<'_> {
    /// `None` for whatever is not a post or a page.
    fn convert(&mut self, record: &Element) -> Result<Option<SourceFile>> {
        let kind = record.get("wp:post_type");
        if record.name != "item" || kind == "wp_block" || record.get("wp:status") == "auto-draft" {
            return Ok(None);
        }
        if !matches!(kind, "post" | "page") {
            *self.tally.other_types.entry(kind.to_owned()).or_default() += 1;
            return Ok(None);
        }
        let (path, mut plugins) = (self.places.path(record), Plugins::new(self.unwrapped));
        if let Some(earlier) = self.lines.insert(mark_in(&path).unwrap_or(&path).to_owned(), record.line) {
            bail!("the post at line {earlier} has the same id");
        }
        let text = post::to_markdown(record, self.blog, &self.places, &mut plugins)?;
        for omission in plugins.left_out {
            self.tally.plugins.entry(omission).or_insert((0, path.clone())).0 += 1;
        }
        self.spool.keep(&path, &text).map(Some)
    }
}

#[derive(Default)]
struct Tally {
    /// Items that are neither posts nor pages, by type.
    other_types: BTreeMap<String, usize>,
    /// How many pages have each omission, and the first of them.
    plugins: BTreeMap<Omission, (usize, String)>,
}

impl Tally {
    fn sentences(&self) -> Vec<String> {
        let types: Vec<_> = self.other_types.iter().map(|(kind, items)| format!("{items} {kind}")).collect();
        let types = (!types.is_empty()).then(|| format!("Leaving out what is no post or page: {}", types.join(", ")));
        let plugins = self.plugins.iter().map(|(omission, (pages, first))| {
            let what = match omission {
                Omission::TextWithin(name) => format!("the text within {name}"),
                Omission::Hidden(name) => format!("the text within a hidden {name}"),
                Omission::Shortcode(name) => format!("the shortcode [{name}]"),
            };
            format!("Leaving out {what}, in {} such as {first}", count(*pages, "page"))
        });
        let advice =
            "If every visitor sees a shortcode's or block's text, `pressgate import --unwrap NAME` takes it in";
        let lacks_text = self.plugins.keys().any(|omission| matches!(omission, Omission::TextWithin(_)));
        types.into_iter().chain(plugins).chain(lacks_text.then(|| advice.to_owned())).collect()
    }
}
