//! Proposes a policy from a site's files.

mod docusaurus;
mod fields;
mod layout;
mod locales;
#[cfg(test)]
mod tests;
mod to_toml;
mod urls;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use page_source::{Address, Page};
use shared::{
    ids::TypeName,
    policy::{Actions, Allow, Consent, ContentType, Generator, Policy, Site},
};

pub use self::fields::holds_address;
use self::layout::Layout;
use crate::{
    folder::{Source, SourceFile},
    terminal::count,
};

const NO_TYPE: &str = "No type is proposed: the generator's usual folders have no Markdown, and the rest may not be \
    on the site. Add a type with the `folder` that holds the pages";

#[derive(Clone, Copy, PartialEq)]
pub enum Editing {
    Allowed,
    Denied,
}

impl Editing {
    /// What is allowed of a type, and of its title, description and body.
    fn allowed(self) -> BTreeSet<Allow> {
        match self {
            Self::Allowed => [Allow::Read, Allow::Create, Allow::Write, Allow::Public].into(),
            Self::Denied => [Allow::Read, Allow::Public].into(),
        }
    }
}

pub struct Proposal {
    pub policy: Policy,
    /// What was guessed, a sentence each.
    pub assumptions: Vec<String>,
}

impl Proposal {
    pub fn of(source: &Source, editing: Editing) -> Result<Self> {
        ensure!(
            !source.files.is_empty() || !source.faults.is_empty(),
            "{} has no Markdown. Name a WordPress export's own file, or make a starter site with `pressgate init DIR --template blog`",
            source.root.display()
        );
        let layout = Layout::of(source);
        let mut policy = Policy {
            site: Site { locales: layout.locales, ..site(source) },
            actions: Actions { publish: Consent::Person, unpublish: Consent::Person, ..Actions::default() },
            ..Policy::default()
        };
        let mut assumptions = assumptions_about(source, &policy.site);
        if layout.places.is_empty() {
            assumptions.push(NO_TYPE.to_owned());
        }
        for place in layout.places {
            let url = urls::pattern(source, &place).unwrap_or_else(|problem| {
                assumptions.push(problem);
                None
            });
            let content_type = ContentType {
                folder: place.folder(),
                extensions: extensions(&source.files),
                url,
                records: None,
                allow: editing.allowed(),
                fields: BTreeMap::new(),
            };
            policy.types.insert(unused_name(&policy, &place.name)?, content_type);
        }

        let mut pages: BTreeMap<TypeName, Vec<&SourceFile>> = BTreeMap::new();
        for file in &source.files {
            if let Some(placement) = policy.place(&file.path) {
                pages.entry(placement.type_name.clone()).or_default().push(file);
            }
        }
        for (name, content_type) in &mut policy.types {
            content_type.fields = fields::propose(pages.get(name).map_or(&[], Vec::as_slice), editing)?;
        }
        assumptions.extend(pages.iter().filter_map(|(name, files)| example(&policy, name, files)));
        policy.check()?;
        Ok(Self { policy, assumptions })
    }
}

fn site(source: &Source) -> Site {
    let build = &source.build;
    let home = source.files.iter().find(|file| {
        let path = file.path.as_str();
        matches!(file.stem(), "_index" | "index") && !path.strip_prefix("content/").unwrap_or(path).contains('/')
    });
    let text = |key| build.setting(key).as_str().or_else(|| home?.fields.get(key)?.as_str()).map(str::to_owned);
    Site {
        title: text("title").or_else(|| text("site_name")).unwrap_or_else(|| folder_name(source)),
        description: text("description").unwrap_or_default(),
        url: urls::base(build),
        generator: build.generator,
        ..Site::default()
    }
}

fn folder_name(source: &Source) -> String {
    let mut names = source.build.root.iter().rev().map(|name| name.to_string_lossy());
    names.find(|name| name != "content").unwrap_or_default().into_owned()
}

fn assumptions_about(source: &Source, site: &Site) -> Vec<String> {
    let mut assumptions = vec![match (&source.build.settings_file, site.generator) {
        (Some(file), Generator::Other) => format!("The site's settings are those in {file}"),
        (Some(file), generator) => format!("The generator is {generator}, going by {file}"),
        (None, Generator::Other) => "No generator was recognised, so URLs follow the files' paths".to_owned(),
        (None, generator) => format!("The generator is {generator}, going by the pages"),
    }];
    assumptions.extend(urls::unfollowed(source));
    if site.url.is_none() {
        assumptions.push("Citations are paths until site.url says where the site is served".to_owned());
    }
    if !site.locales.is_empty() {
        let locales: Vec<&str> = site.locales.iter().map(|locale| locale.as_str()).collect();
        assumptions.push(format!("The languages are {}, the first being the main one", locales.join(", ")));
    }
    assumptions
}

/// Shows a URL, so that a wrong guess is seen at once.
fn example(policy: &Policy, name: &TypeName, files: &[&SourceFile]) -> Option<String> {
    let file = files.get(files.len() / 2)?;
    let address = Address::of(policy, &file.path, &Page::parse(&file.text().ok()?).ok()?)?;
    let url = Address::on_site(&policy.site, &address.url);
    Some(format!("The type {name} has {}, such as {} at {url}", count(files.len(), "page"), file.path))
}

/// The commonest first.
fn extensions(files: &[SourceFile]) -> Vec<String> {
    let mut counts = BTreeMap::from([("md".to_owned(), 0_usize)]);
    for file in files {
        *counts.entry(file.path.extension().to_lowercase()).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().map(|(extension, _)| extension).collect()
}

fn unused_name(policy: &Policy, folder_name: &str) -> Result<TypeName> {
    let words = folder_name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let plain = words.collect::<Vec<_>>().join("-").to_lowercase();
    let base = if plain.is_empty() { "section" } else { &plain };
    let mut name = format!("{base:.60}");
    for number in 2.. {
        if !policy.types.contains_key(name.as_str()) {
            break;
        }
        name = format!("{base:.50}-{number}");
    }
    Ok(name.parse()?)
}
