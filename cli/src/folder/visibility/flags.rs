//! The many ways in which front matter says "not yet" and "not in search".

use page_source::as_flag;
use serde_json::{Map, Value};

/// What a key must be for its rule to apply.
#[derive(Clone, Copy)]
enum Is {
    /// Anything but a clear no.
    Set,
    /// A clear no.
    No,
    /// Anything but a clear yes, or a date.
    NotYes,
    OneOf(&'static [&'static str]),
    NoneOf(&'static [&'static str]),
    Mentioning(&'static str),
}

const UNFINISHED: &[&str] = &[
    "draft",
    "wip",
    "inprogress",
    "review",
    "inreview",
    "pending",
    "future",
    "scheduled",
    "embargoed",
    "private",
    "protected",
    "restricted",
    "internal",
    "hidden",
    "unpublished",
    "trash",
    "deleted",
];

/// Keys are in lower case, without `_` and `-`, with dots between nested names.
const DRAFT: &[(&[&str], Is)] = &[
    (&["status", "state", "poststatus"], Is::OneOf(UNFINISHED)),
    (&["draft", "drafts", "isdraft", "wip", "unpublished", "private", "isprivate", "password", "headless"], Is::Set),
    // Zola and Jekyll serve a redirect in the page's place.
    (&["redirectto"], Is::Set),
    (&["published", "ispublished", "publish", "public", "ispublic"], Is::NotYes),
    (&["render", "build.render", "permalink", "visible", "live"], Is::No),
    (&["build.render"], Is::OneOf(&["never", "link"])),
    (&["visibility"], Is::NoneOf(&["public", "unlisted"])),
];

const UNLISTED: &[(&[&str], Is)] = &[
    (&["publicdiscovery"], Is::NotYes),
    (&["hidden", "unlisted", "noindex", "robotsnoindex", "seo.noindex", "eleventyexcludefromcollections"], Is::Set),
    (&["searchhidden", "searchexclude", "search.exclude", "excludesearch", "excludefromsearch", "nosearch"], Is::Set),
    (&["sitemap.disable", "sitemap.exclude", "sitemapexclude", "sidebar.hidden", "navexclude"], Is::Set),
    (&["search", "searchable", "insearchindex", "pagefind", "sitemap", "listed", "index", "build.list"], Is::No),
    (&["build.list"], Is::OneOf(&["never", "local"])),
    (&["visibility", "status"], Is::OneOf(&["unlisted"])),
    (&["robots", "seo.robots", "head", "meta", "meta.robots"], Is::Mentioning("noindex")),
];

#[derive(Clone)]
pub struct Setting {
    /// As the rules spell it.
    pub key: String,
    pub value: Value,
    /// As the file spells it.
    written: String,
}

/// A page's front matter, or the part that it inherits from one place.
#[derive(Clone, Default)]
pub struct Settings {
    pub list: Vec<Setting>,
    origin: Option<String>,
}

impl Settings {
    pub fn of(fields: &Map<String, Value>) -> Self {
        let mut settings = Self::default();
        settings.add("", fields);
        settings
    }

    pub fn inherited(fields: &Value, origin: &str) -> Self {
        Self { origin: Some(origin.to_owned()), ..fields.as_object().map(Self::of).unwrap_or_default() }
    }

    fn add(&mut self, prefix: &str, fields: &Map<String, Value>) {
        for (name, value) in fields {
            let written = format!("{prefix}{name}");
            match value {
                Value::Object(nested) => self.add(&format!("{written}."), nested),
                Value::Null => {}
                Value::String(text) if text.trim().is_empty() => {}
                _ => self.list.push(Setting { key: plain(&written), value: value.clone(), written }),
            }
        }
    }

    /// Without what the page sets for itself.
    pub fn under(&self, own: &Self) -> Self {
        let list = self.list.iter().filter(|setting| !own.list.iter().any(|it| it.written == setting.written));
        Self { list: list.cloned().collect(), origin: self.origin.clone() }
    }

    pub fn named<'a>(&'a self, keys: &'a [impl AsRef<str>]) -> impl Iterator<Item = &'a Setting> {
        self.list.iter().filter(|setting| {
            // Where Zola and Hugo keep keys that are not their own, and Eleventy those that it works out.
            let inner =
                ["extra.", "params.", "eleventycomputed."].iter().find_map(|table| setting.key.strip_prefix(table));
            keys.iter().any(|key| key.as_ref() == inner.unwrap_or(&setting.key))
        })
    }

    pub fn why_draft(&self) -> Option<String> {
        self.first_of(DRAFT)
    }

    pub fn why_unlisted(&self) -> Option<String> {
        self.first_of(UNLISTED)
    }

    fn first_of(&self, rules: &[(&[&str], Is)]) -> Option<String> {
        let found = rules.iter().find_map(|(keys, test)| self.named(keys).find(|setting| test.holds(&setting.value)));
        found.map(|setting| self.cite(setting))
    }

    pub fn cite(&self, setting: &Setting) -> String {
        let origin = self.origin.as_ref().map(|origin| format!(", from {origin}")).unwrap_or_default();
        let value = if setting.key.ends_with("password") { "set".to_owned() } else { setting.value.to_string() };
        format!("{} is {value:.60}{origin}", setting.written)
    }
}

impl Is {
    fn holds(self, value: &Value) -> bool {
        let word = || plain(value.as_str().unwrap_or_default());
        match self {
            Self::Set => as_flag(value) != Some(false),
            Self::No => as_flag(value) == Some(false),
            Self::NotYes => as_flag(value) != Some(true) && super::dates::year_in(&word_or_number(value)).is_none(),
            Self::OneOf(words) => words.contains(&word().as_str()),
            Self::NoneOf(words) => !words.contains(&word().as_str()),
            Self::Mentioning(text) => value.to_string().to_lowercase().contains(text),
        }
    }
}

pub fn word_or_number(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

pub fn plain(text: &str) -> String {
    text.to_lowercase().replace(['_', '-', ' '], "")
}
