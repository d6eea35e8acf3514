//! Whether a generator would publish a page, and list it. When in doubt, it would not.

mod dates;
mod docusaurus;
mod exclusions;
mod flags;
mod indexes;
mod inherited;
mod reach;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, fmt};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use shared::policy::Generator;

use self::{dates::Calendar, flags::Settings, inherited::Inheritance};
use super::{Source, SourceFile};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "visibility", content = "reason", rename_all = "snake_case")]
pub enum Visibility {
    Public,
    /// On the site, but kept from its search or listings, and so from the public gateway.
    Unlisted(String),
    Draft(String),
}

impl Visibility {
    pub fn is_live(&self) -> bool {
        !matches!(self, Self::Draft(_))
    }

    pub fn is_discoverable(&self) -> bool {
        !matches!(self, Self::Unlisted(_))
    }
}

impl fmt::Display for Visibility {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Public => formatter.write_str("public"),
            Self::Unlisted(reason) => write!(formatter, "hidden from public search ({reason})"),
            Self::Draft(reason) => write!(formatter, "stays a draft ({reason})"),
        }
    }
}

pub struct Rules {
    generator: Generator,
    calendar: Calendar,
    /// The folder that was read, from the site's root.
    prefix: String,
    inheritance: Inheritance,
    /// Hugo's leaf bundles, whose other files are resources of their `index` page. From the site's root.
    bundles: HashSet<String>,
    /// Jekyll's collections that it writes out.
    collections: Vec<String>,
}

impl Rules {
    pub fn of(source: &Source, stated: Generator, now: Timestamp) -> Result<Self> {
        let generator = if stated == Generator::Other { source.build.generator } else { stated };
        let indexes = if generator == Generator::Hugo { indexes::named(source, "index")? } else { Vec::new() };
        let bundles = indexes.iter().filter_map(|index| Some(index.name.rsplit_once('/')?.0.to_owned()));
        // Hugo takes an `index` file at the top of the content folder for the home page.
        let bundles = bundles.filter(|folder| folder != "content");
        let collections = source.build.setting("collections").as_object().into_iter().flatten();
        let written = collections.filter(|(_, settings)| page_source::as_flag(&settings["output"]) == Some(true));
        Ok(Self {
            generator,
            calendar: Calendar::of(&source.build, generator, now)?,
            prefix: source.build.prefix.clone(),
            inheritance: Inheritance::of(source, generator)?,
            bundles: bundles.collect(),
            collections: written.map(|(name, _)| format!("_{name}")).collect(),
        })
    }

    /// For pages that inherit nothing.
    pub fn of_front_matter(now: Timestamp) -> Self {
        Self {
            generator: Generator::Other,
            calendar: Calendar::in_utc(Generator::Other, now),
            prefix: String::new(),
            inheritance: Inheritance::default(),
            bundles: HashSet::new(),
            collections: Vec::new(),
        }
    }

    pub fn visibility(&self, file: &SourceFile) -> Visibility {
        let own = Settings::of(&file.fields);
        let layers = [vec![own.clone()], self.inheritance.layers(file, &own)].concat();
        let draft = || layers.iter().find_map(|layer| layer.why_draft().or_else(|| self.calendar.why_not_now(layer)));
        if let Some(reason) =
            self.why_no_page(file).or_else(draft).or_else(|| self.calendar.why_named_later(file, &own))
        {
            Visibility::Draft(reason)
        } else {
            layers.iter().find_map(Settings::why_unlisted).map_or(Visibility::Public, Visibility::Unlisted)
        }
    }

    /// Why the file's place keeps it from being built.
    fn why_no_page(&self, file: &SourceFile) -> Option<String> {
        let full = format!("{}{}", self.prefix, file.path);
        let mut folders = full.split('/').rev().skip(1);
        let is_post = folders.clone().any(|name| name == "_posts");
        let is_for_drafts = |name: &&str| {
            ["draft", "drafts", "unpublished"].iter().any(|word| name.trim_matches('_').eq_ignore_ascii_case(word))
        };
        let is_partial = |name: &&str| {
            name.starts_with('_')
                && *name != "_posts"
                && !name.starts_with("_index.")
                && !self.collections.iter().any(|it| it == name)
        };
        let is_backup = |name: &&str| match self.generator {
            Generator::Hugo => name.starts_with('#') || name.ends_with('~'),
            Generator::Jekyll => name.starts_with(['#', '~']) || name.ends_with('~'),
            _ => false,
        };
        let bundle = full.match_indices('/').map(|(end, _)| &full[..end]).find(|folder| self.bundles.contains(*folder));
        if let Some(folder) = folders.find(is_for_drafts) {
            Some(format!("it is in {folder}/"))
        } else if let Some(name) =
            full.split('/').find(is_partial).filter(|_| !matches!(self.generator, Generator::Hugo | Generator::Zola))
        {
            Some(format!("{name} starts with an underscore"))
        } else if let Some(name) = full.split('/').find(is_backup) {
            Some(format!("{name} is named like an editor's backup"))
        } else if let Some(bundle) = bundle.filter(|it| file.stem() != "index" || full[it.len() + 1..].contains('/')) {
            Some(format!("it is a resource of the page bundle {bundle}/"))
        } else if self.generator != Generator::Jekyll {
            None
        } else if is_post {
            dates::in_name(file).is_none().then(|| "a Jekyll post's name starts with its date".to_owned())
        } else {
            file.fence.is_none().then(|| "Jekyll builds no page without front matter".to_owned())
        }
    }
}
