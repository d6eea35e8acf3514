//! A manifest's entries: what each is called, and who may use it.

use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use super::{Access, DataScope, PluginManifest, PromptEntry, ResourceEntry, ToolEntry, Visibility};
use crate::{
    command::Operation,
    ids::{CollectionName, EntryName, IdempotencyKey, PluginName},
};

/// No plugin's name and no core tool's has an underscore twice, so neither can shadow another.
pub(super) const NAME_SEPARATOR: &str = "__";
pub(super) const URI_PREFIX: &str = "pressgate://plugins/";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EntryKind {
    Tool,
    Resource,
    ResourceTemplate,
    Prompt,
}

#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    Tool(&'a ToolEntry),
    Resource(&'a ResourceEntry),
    ResourceTemplate(&'a ResourceEntry),
    Prompt(&'a PromptEntry),
}

impl<'a> Entry<'a> {
    pub fn kind(self) -> EntryKind {
        match self {
            Self::Tool(_) => EntryKind::Tool,
            Self::Resource(_) => EntryKind::Resource,
            Self::ResourceTemplate(_) => EntryKind::ResourceTemplate,
            Self::Prompt(_) => EntryKind::Prompt,
        }
    }

    pub fn access(self) -> &'a Access {
        match self {
            Self::Tool(tool) => &tool.access,
            Self::Resource(resource) | Self::ResourceTemplate(resource) => &resource.access,
            Self::Prompt(prompt) => &prompt.access,
        }
    }

    /// All that it can reach.
    pub fn collections(self) -> &'a [CollectionName] {
        match self {
            Self::Tool(tool) => std::slice::from_ref(&tool.collection),
            Self::Resource(resource) | Self::ResourceTemplate(resource) => &resource.collections,
            Self::Prompt(_) => &[],
        }
    }

    pub fn mutates(self) -> bool {
        matches!(self, Self::Tool(tool) if tool.operation.mutates())
    }
}

impl PluginManifest {
    pub fn entries(&self) -> impl Iterator<Item = (&EntryName, Entry<'_>)> {
        let tools = self.tools.iter().map(|(name, tool)| (name, Entry::Tool(tool)));
        let resources = self.resources.iter().map(|(name, resource)| (name, Entry::Resource(resource)));
        let templates = self.resource_templates.iter().map(|(name, one)| (name, Entry::ResourceTemplate(one)));
        let prompts = self.prompts.iter().map(|(name, prompt)| (name, Entry::Prompt(prompt)));
        tools.chain(resources).chain(templates).chain(prompts)
    }

    pub fn entry(&self, call: &UsePlugin) -> Option<Entry<'_>> {
        let is_called = |name: &EntryName, entry: Entry| *name == call.entry && entry.kind() == call.kind;
        self.entries().find(|(name, entry)| self.name == call.plugin && is_called(name, *entry)).map(|(_, entry)| entry)
    }

    /// Whether anyone may use it. Installing, the sanitizer and the public Worker each ask.
    pub fn is_public(&self, entry: Entry) -> bool {
        let Access { visibility, permission, scope, data_scopes, capabilities } = entry.access();
        *visibility == Visibility::Public
            && permission.is_none()
            && scope.is_none()
            && data_scopes.iter().eq(&[DataScope::PublicContent])
            && capabilities.is_empty()
            && !entry.mutates()
            && !self.reaches_personal_data(entry)
    }

    /// The operation whose permission and scope a member needs for it, if it is private.
    pub fn operation_for(&self, entry: Entry) -> Option<Operation> {
        let access = Some(entry.access()).filter(|access| access.visibility == Visibility::Private)?;
        if self.reaches_personal_data(entry) {
            return Some(Operation::UsePluginAsOwner);
        }
        let is_declared = |operation: &Operation| Some(operation.permission()) == access.permission;
        Operation::PLUGIN_USES.into_iter().find(is_declared)
    }

    /// A collection that is not declared counts as personal.
    fn reaches_personal_data(&self, entry: Entry) -> bool {
        entry.access().data_scopes.contains(&DataScope::PersonalData)
            || entry.collections().iter().any(|name| self.collections.get(name).is_none_or(|known| known.personal))
    }
}

/// One use of an entry, on either gateway.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UsePlugin {
    pub plugin: PluginName,
    pub kind: EntryKind,
    pub entry: EntryName,
    pub arguments: Box<RawValue>,
}

impl UsePlugin {
    /// `None` if no plugin's tool or prompt could have that name.
    pub fn named(kind: EntryKind, name: &str, arguments: &str) -> Option<Self> {
        let (plugin, entry) = name.split_once(NAME_SEPARATOR)?;
        Self::new(plugin, kind, entry, arguments.to_owned())
    }

    pub fn at(uri: &str) -> Option<Self> {
        let (plugin, rest) = uri.strip_prefix(URI_PREFIX)?.split_once('/')?;
        match rest.split_once('/') {
            Some((entry, id)) => Self::new(plugin, EntryKind::ResourceTemplate, entry, json!({"id": id}).to_string()),
            None => Self::new(plugin, EntryKind::Resource, rest, "{}".to_owned()),
        }
    }

    pub fn idempotency_key(&self) -> Option<IdempotencyKey> {
        #[derive(Deserialize)]
        struct Keyed {
            idempotency_key: IdempotencyKey,
        }
        serde_json::from_str::<Keyed>(self.arguments.get()).ok().map(|keyed| keyed.idempotency_key)
    }

    fn new(plugin: &str, kind: EntryKind, entry: &str, arguments: String) -> Option<Self> {
        let arguments = RawValue::from_string(arguments).ok()?;
        Some(Self { plugin: plugin.parse().ok()?, kind, entry: entry.parse().ok()?, arguments })
    }
}

#[test]
fn no_core_tool_or_resource_could_be_taken_for_a_plugins() {
    for operation in <Operation as strum::VariantArray>::VARIANTS {
        assert!(UsePlugin::named(EntryKind::Tool, operation.into(), "{}").is_none());
    }
    assert!(crate::tools::RESOURCES.iter().all(|(_, resource)| UsePlugin::at(&resource.uri).is_none()));
    assert!("a__b".parse::<PluginName>().is_err());
}
