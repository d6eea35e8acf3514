//! What a plugin asks for, as its signer and the site's owner read it.

use super::{Capability, Entry, PluginManifest};
use crate::policy::Allow;

impl PluginManifest {
    /// A sentence for each collection and entry, then each text that agents will be given.
    pub fn in_words(&self) -> Vec<String> {
        let collections = self.collections.iter().map(|(name, collection)| {
            let public = collection.fields.iter().filter(|(_, field)| field.allow.contains(&Allow::Public));
            match public.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ") {
                _ if collection.personal => format!("The collection {name} holds personal data, for owners alone."),
                fields if fields.is_empty() => format!("The collection {name} has no public field."),
                fields => format!("The collection {name} shows these fields of published records to anyone: {fields}."),
            }
        });
        let entries = self.entries().map(|(name, entry)| {
            let (who, (what, texts)) = (self.who_may_use(entry), deeds(entry));
            format!("{who} can {what} through the {} {name}. Agents are told: {texts}", entry.kind())
        });
        collections.chain(entries).collect()
    }

    fn who_may_use(&self, entry: Entry) -> String {
        let permission = self.operation_for(entry).map(|operation| operation.permission());
        match permission.zip(permission.and_then(|permission| permission.least_role())) {
            Some((permission, role)) => format!("With {permission} ({role} and up, scope {}), one", permission.scope()),
            None => "Anyone".to_owned(),
        }
    }
}

fn deeds(entry: Entry) -> (String, String) {
    let collections = entry.collections().iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
    match entry {
        Entry::Tool(tool) if tool.access.capabilities.contains(&Capability::Publish) => {
            (format!("{}, publish and unpublish {collections}", tool.operation), tool.description.clone())
        }
        Entry::Tool(tool) => (format!("{} {collections}", tool.operation), tool.description.clone()),
        Entry::Resource(resource) | Entry::ResourceTemplate(resource) => {
            (format!("read {collections}"), resource.description.clone())
        }
        Entry::Prompt(prompt) => {
            let arguments = prompt.arguments.values();
            let texts =
                arguments.flat_map(|argument| [Some(&argument.description), argument.default.as_ref()]).flatten();
            let texts = [&prompt.description, &prompt.text].into_iter().chain(texts);
            ("get instructions".to_owned(), texts.map(String::as_str).collect::<Vec<_>>().join(" "))
        }
    }
}
