//! The rules of a manifest that its shape alone does not hold.

use super::{Capability, Collection, Entry, PluginManifest, RecordOperation, ToolEntry, Visibility};
use crate::{
    access::Permission,
    command::Operation,
    ids::FieldName,
    limits::PLUGIN_ENTRIES,
    policy::{Allow, Field, Policy, fault_in_field},
    refusal::Refusal,
    refuse,
};

/// The arguments that every search or list has.
const NO_FILTERS: [&str; 4] = ["query", "limit", "cursor", "idempotency_key"];

impl PluginManifest {
    pub fn check(&self) -> Result<(), Refusal> {
        if self.entries().count() > PLUGIN_ENTRIES {
            refuse!(InvalidArgument, "a plugin has at most {PLUGIN_ENTRIES} tools, resources and prompts");
        }
        for (name, collection) in &self.collections {
            for (field_name, field) in &collection.fields {
                if let Some(fault) = fault_in_record_field(collection, field_name, field) {
                    refuse!(InvalidArgument, "collections.{name}.fields.{field_name}: {fault}");
                }
            }
        }
        for (name, entry) in self.entries() {
            if let Some(fault) = self.fault_in_entry(entry) {
                refuse!(InvalidArgument, "{}s.{name}: {fault}", entry.kind());
            }
        }
        Ok(())
    }

    fn fault_in_entry(&self, entry: Entry) -> Option<&'static str> {
        if entry.collections().iter().any(|name| !self.collections.contains_key(name)) {
            return Some("it names a collection that this plugin does not declare");
        }
        self.fault_in_access(entry).or_else(|| match entry {
            Entry::Tool(tool) => self.fault_in_filters(tool),
            Entry::Prompt(prompt) => prompt
                .parts()
                .any(|(_, name)| name.is_some_and(|name| !prompt.arguments.contains_key(name)))
                .then_some("its text has a {{name}} that is not among its `arguments`"),
            Entry::Resource(_) | Entry::ResourceTemplate(_) => None,
        })
    }

    fn fault_in_access(&self, entry: Entry) -> Option<&'static str> {
        let access = entry.access();
        if access.visibility == Visibility::Public {
            return (!self.is_public(entry)).then_some(
                "a public entry only reads, names no personal collection, has no permission, scope or capability, \
                 and has exactly the data scope \"public_content\"",
            );
        }
        let may_be_declared =
            |permission: &Permission| Operation::PLUGIN_USES.iter().any(|it| it.permission() == *permission);
        let Some(permission) = access.permission.filter(may_be_declared) else {
            return Some("`permission` is content.read, content.edit, content.publish or engagement.export");
        };
        let needed = self.operation_for(entry).map(Operation::permission);
        if access.scope != Some(permission.scope()) {
            Some("`scope` must be the one that covers its permission")
        } else if entry.mutates() != access.capabilities.contains(&Capability::Write) {
            Some("a tool that creates or updates needs the capability \"write\", and no other entry has it")
        } else if entry.mutates() && permission == Permission::ContentRead {
            Some("content.read cannot change a record")
        } else if access.capabilities.contains(&Capability::Publish)
            && (!entry.mutates() || needed != Some(Permission::ContentPublish))
        {
            Some("the capability \"publish\" goes with \"write\" and content.publish, and never with personal data")
        } else {
            None
        }
    }

    fn fault_in_filters(&self, tool: &ToolEntry) -> Option<&'static str> {
        let access = if tool.access.visibility == Visibility::Public { Allow::Public } else { Allow::Read };
        let collection = self.collections.get(&tool.collection)?;
        if !tool.filters.is_empty() && !matches!(tool.operation, RecordOperation::Search | RecordOperation::List) {
            Some("only a search or a list has `filters`")
        } else if tool.filters.iter().any(|name| collection.allowing(name.as_str(), access).is_none()) {
            Some("each filter is a field that the tool's callers may see")
        } else if tool.filters.iter().any(|name| NO_FILTERS.contains(&name.as_str())) {
            Some("a filter cannot be called query, limit, cursor or idempotency_key")
        } else {
            None
        }
    }
}

fn fault_in_record_field(collection: &Collection, name: &FieldName, field: &Field) -> Option<&'static str> {
    if field.is_reference() {
        Some("a record cannot refer to the site's pages. Keep an id or a URL as text")
    } else if collection.personal && field.allow.contains(&Allow::Public) {
        Some("a personal collection has no public field")
    } else {
        fault_in_field(&Policy::default(), name, field)
    }
}
