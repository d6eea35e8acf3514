//! A plugin: a signed manifest of collections, and of entries that read or change them. It has no code.

mod artifact;
mod catalog;
mod check;
mod entry;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::{
    artifact::{Artifact, Provenance},
    entry::{Entry, EntryKind, UsePlugin},
};
use crate::{
    access::{Permission, Scope},
    ids::{CollectionName, EntryName, FieldName, PluginName},
    policy::{Allow, Field},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginManifest {
    pub name: PluginName,
    /// Each upgrade raises it.
    pub version: u32,
    pub description: String,
    #[serde(default)]
    pub collections: BTreeMap<CollectionName, Collection>,
    #[serde(default)]
    pub tools: BTreeMap<EntryName, ToolEntry>,
    #[serde(default)]
    pub resources: BTreeMap<EntryName, ResourceEntry>,
    #[serde(default)]
    pub resource_templates: BTreeMap<EntryName, ResourceEntry>,
    #[serde(default)]
    pub prompts: BTreeMap<EntryName, PromptEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collection {
    /// Whether its records are about people. Such a collection is for owners, and never public.
    #[serde(default)]
    pub personal: bool,
    pub fields: BTreeMap<FieldName, Field>,
}

impl Collection {
    pub fn allowing(&self, field: &str, access: Allow) -> Option<&Field> {
        self.fields.get(field).filter(|field| field.allow.contains(&access))
    }
}

/// What an entry asks for. [`PluginManifest::is_public`] and [`PluginManifest::operation_for`] say what it gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Access {
    pub visibility: Visibility,
    pub permission: Option<Permission>,
    pub scope: Option<Scope>,
    #[serde(default)]
    pub data_scopes: BTreeSet<DataScope>,
    #[serde(default)]
    pub capabilities: BTreeSet<Capability>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataScope {
    PublicContent,
    SiteContent,
    PersonalData,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    /// Saves a record's draft.
    Write,
    /// Also puts that draft live, or takes the record off the site.
    Publish,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolEntry {
    pub description: String,
    pub access: Access,
    pub operation: RecordOperation,
    pub collection: CollectionName,
    /// The fields by which a search or a list can be narrowed.
    #[serde(default)]
    pub filters: Vec<FieldName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RecordOperation {
    Search,
    List,
    Get,
    Create,
    Update,
}

impl RecordOperation {
    pub fn mutates(self) -> bool {
        matches!(self, Self::Create | Self::Update)
    }
}

/// As a resource, the newest records of its collections. As a template, the one with an id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResourceEntry {
    pub description: String,
    pub access: Access,
    pub collections: Vec<CollectionName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptEntry {
    pub description: String,
    pub access: Access,
    #[serde(default)]
    pub arguments: BTreeMap<EntryName, PromptArgument>,
    /// `{{name}}` stands for an argument.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptArgument {
    pub description: String,
    /// Without one, the argument is required.
    pub default: Option<String>,
}

impl PromptEntry {
    /// The text as runs of words, each with the name of the argument that follows it.
    pub fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.text.split_inclusive("}}").map(|part| {
            let placeholder = part.strip_suffix("}}").and_then(|part| part.rsplit_once("{{"));
            placeholder.map_or((part, None), |(words, name)| (words, Some(name.trim())))
        })
    }
}
