//! A site's policy: the contents of `pressgate.toml`. Whatever it does not allow is denied.

mod check;
mod generation;
mod newsletter;
mod records;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::check::fault_in_field;
pub use self::{
    generation::Generation,
    newsletter::{MailingList, Newsletter},
    records::Records,
};
use crate::ids::{FieldName, Locale, PagePath, PublisherKey, PublisherName, TypeName};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub site: Site,
    pub actions: Actions,
    pub review: Review,
    pub limits: Limits,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<Webhook>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<Generation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newsletter: Option<Newsletter>,
    #[serde(skip_serializing_if = "Plugins::trusts_nobody")]
    pub plugins: Plugins,
    pub types: BTreeMap<TypeName, ContentType>,
    /// These three are for editors' agents to read, and mean nothing to Pressgate.
    pub navigation: Vec<Value>,
    pub settings: Map<String, Value>,
    pub forms: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    pub title: String,
    pub description: String,
    /// Where the site is served, such as `https://example.com/docs`. Without it, URLs are paths.
    pub url: Option<String>,
    pub generator: Generator,
    /// The first is the language of pages whose path names none.
    pub locales: Vec<Locale>,
    /// URL prefixes that the site serves without a page behind them, such as `/tags/`. Links to
    /// them are not called broken.
    pub other_routes: Vec<String>,
}

/// What builds the site, which decides its URLs, its anchors and what in a page is code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Generator {
    Astro,
    Docusaurus,
    Eleventy,
    Hugo,
    Jekyll,
    Zola,
    #[default]
    Other,
}

/// Who stands behind each protected action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actions {
    pub approve: Consent,
    pub reject: Consent,
    pub publish: Consent,
    pub unpublish: Consent,
    pub schedule: Consent,
    /// Accepting proposed records.
    #[serde(skip_serializing_if = "Consent::is_off")]
    pub accept: Consent,
    /// Scheduling a campaign.
    #[serde(skip_serializing_if = "Consent::is_off")]
    pub send: Consent,
    /// Aborting one.
    #[serde(skip_serializing_if = "Consent::is_off")]
    pub abort: Consent,
    /// Subscribing and unsubscribing a reader.
    #[serde(skip_serializing_if = "Consent::is_off")]
    pub contacts: Consent,
    /// Any change to a plugin's record.
    #[serde(skip_serializing_if = "Consent::is_off")]
    pub plugin: Consent,
}

impl Actions {
    pub fn has_reviews(&self) -> bool {
        !self.approve.max(self.reject).max(self.accept).is_off()
    }
}

/// Ordered from strict to loose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Consent {
    #[default]
    Off,
    /// A signed-in person confirms in the browser.
    Person,
    /// The owner relies on the MCP client's own prompt.
    Client,
}

impl Consent {
    pub fn is_off(&self) -> bool {
        *self == Self::Off
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// Only an approved version can be published.
    pub required: bool,
    /// Someone who wrote none of the change must approve it. This implies `required`.
    pub second_person: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plugins {
    /// Whose plugins can be installed and served.
    pub publishers: BTreeMap<PublisherName, PublisherKey>,
}

impl Plugins {
    pub fn trusts(&self, key: &PublisherKey) -> bool {
        self.publishers.values().any(|trusted| trusted == key)
    }

    fn trusts_nobody(&self) -> bool {
        self.publishers.is_empty()
    }
}

/// What to call when the live site changes, so that it is built again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// For each person or deploy token.
    pub calls_per_minute: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { calls_per_minute: 600 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Allow {
    /// Members' agents can see it.
    Read,
    /// Agents can make pages of this type, or give this field its first value.
    Create,
    /// Agents can change it.
    Write,
    /// Anyone can see it once the page is published.
    Public,
    /// For a type only: agents can add or alter imports, expressions, template tags and scripts.
    Code,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContentType {
    /// Where its files are; empty for the whole content folder. One part may be `{locale}`.
    #[serde(default)]
    pub folder: String,
    /// The first is given to new pages that name no path.
    pub extensions: Vec<String>,
    /// The pattern of its pages' URLs, where that differs from the generator's own rule.
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<Records>,
    #[serde(default)]
    pub allow: BTreeSet<Allow>,
    #[serde(default)]
    pub fields: BTreeMap<FieldName, Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub kind: Kind,
    #[serde(default)]
    pub required: bool,
    /// The values of a `choice`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// The only type that a reference may lead to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<TypeName>,
    #[serde(default)]
    pub allow: BTreeSet<Allow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Text,
    Markdown,
    Number,
    Boolean,
    Date,
    Choice,
    /// A list of texts.
    List,
    /// Another page's id.
    Reference,
    /// A list of other pages' ids.
    References,
}

impl ContentType {
    pub fn allows(&self, access: Allow) -> bool {
        self.allow.contains(&access)
    }

    /// Both the type and the field must allow it.
    pub fn allows_field(&self, name: &str, access: Allow) -> bool {
        self.allows(access) && self.fields.get(name).is_some_and(|field| field.allow.contains(&access))
    }

    pub fn fields_that_allow(&self, access: Allow) -> impl Iterator<Item = (&FieldName, &Field)> {
        self.fields.iter().filter(move |(_, field)| self.allows(access) && field.allow.contains(&access))
    }

    fn folder_parts(&self) -> impl Iterator<Item = &str> {
        self.folder.split('/').filter(|part| !part.is_empty())
    }
}

/// Where a file stands in the policy.
#[derive(Clone, Copy, Debug)]
pub struct Placement<'a> {
    pub type_name: &'a TypeName,
    pub content_type: &'a ContentType,
    /// The locale that its folder names, if any.
    pub locale: Option<&'a Locale>,
    /// The rest of its path, below the type's folder.
    pub inner_path: &'a str,
}

impl Policy {
    /// Finds a file's type: the one with the deepest folder that holds it.
    pub fn place<'a>(&'a self, path: &'a PagePath) -> Option<Placement<'a>> {
        self.types
            .iter()
            .filter_map(|(type_name, content_type)| self.place_in(type_name, content_type, path))
            // At equal depth, a folder that is named outright beats `{locale}`.
            .min_by_key(|placement| (placement.inner_path.len(), placement.locale.is_some()))
    }

    fn place_in<'a>(
        &'a self,
        type_name: &'a TypeName,
        content_type: &'a ContentType,
        path: &'a PagePath,
    ) -> Option<Placement<'a>> {
        content_type.extensions.iter().find(|known| known.eq_ignore_ascii_case(path.extension()))?;
        let (mut inner_path, mut locale) = (path.as_str(), None);
        for expected in content_type.folder_parts() {
            let (part, rest) = inner_path.split_once('/')?;
            if expected == "{locale}" {
                locale = Some(self.site.locales.iter().find(|known| known.as_str().eq_ignore_ascii_case(part))?);
            } else if part.to_lowercase() != expected.to_lowercase() {
                // Letter case is ignored: on many disks `Private/` is `private/`.
                return None;
            }
            inner_path = rest;
        }
        Some(Placement { type_name, content_type, locale, inner_path })
    }
}
