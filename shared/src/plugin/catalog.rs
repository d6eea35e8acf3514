//! How plugins' entries describe themselves to MCP clients.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value, json};

use super::{
    Capability, Collection, Entry, PluginManifest, RecordOperation, ToolEntry,
    entry::{NAME_SEPARATOR, URI_PREFIX},
};
use crate::{
    limits::{SEARCH_RESULTS, SEARCH_RESULTS_DEFAULT},
    mcp::{Catalog, Effect, Prompt, PromptArgument, Resource, ResourceTemplate, Tool},
    policy::{Allow, Field, Kind},
};

impl PluginManifest {
    pub fn add_to(&self, catalog: &mut Catalog, is_usable: impl Fn(Entry) -> bool) {
        for (name, entry) in self.entries().filter(|(_, entry)| is_usable(*entry)) {
            let uri = format!("{URI_PREFIX}{}/{name}", self.name);
            let name = format!("{}{NAME_SEPARATOR}{name}", self.name);
            match entry {
                Entry::Tool(tool) => {
                    let collection = self.collections.get(&tool.collection);
                    catalog.tools.extend(collection.map(|collection| describe_tool(name, tool, collection)));
                }
                Entry::Resource(resource) => catalog.resources.push(Resource {
                    uri: uri.into(),
                    name: name.into(),
                    description: resource.description.clone().into(),
                    mime_type: "application/json",
                }),
                Entry::ResourceTemplate(template) => catalog.resource_templates.push(ResourceTemplate {
                    uri_template: format!("{uri}/{{id}}").into(),
                    name: name.into(),
                    description: template.description.clone().into(),
                    mime_type: "application/json",
                }),
                Entry::Prompt(prompt) => {
                    let arguments = prompt.arguments.iter().map(|(name, argument)| PromptArgument {
                        name: name.to_string(),
                        description: argument.description.clone(),
                        required: argument.default.is_none(),
                    });
                    catalog.prompts.push(Prompt {
                        name,
                        description: prompt.description.clone(),
                        arguments: arguments.collect(),
                    });
                }
            }
        }
    }
}

fn describe_tool(name: String, tool: &ToolEntry, collection: &Collection) -> Tool {
    let text = |description: &str| json!({"type": "string", "description": description});
    let (id, key) =
        (text("A record's `id`."), text("Any new text. Repeat the call with it to learn what became of it."));
    let (mut arguments, required): (Value, &[&str]) = match tool.operation {
        RecordOperation::Search => (json!({"query": text("Keywords or a whole question.")}), &[]),
        RecordOperation::List => (json!({}), &[]),
        RecordOperation::Get => (json!({"id": id}), &["id"]),
        RecordOperation::Create => (
            json!({"fields": fields(collection, Allow::Create), "idempotency_key": key}),
            &["fields", "idempotency_key"],
        ),
        RecordOperation::Update => (
            json!({"id": id, "expected_version": {"type": "integer"}, "set": fields(collection, Allow::Write), "idempotency_key": key}),
            &["id", "expected_version"],
        ),
    };
    for (name, field) in tool.filters.iter().filter_map(|name| collection.fields.get_key_value(name)) {
        arguments[name.as_str()] = match field.kind {
            Kind::Text | Kind::Markdown | Kind::List => {
                text("Only records with these words, in this order, in this field.")
            }
            Kind::Date => text("Only records of this year, month or day: 2031, 2031-03 or 2031-03-03."),
            _ => value_schema(field),
        };
    }
    if matches!(tool.operation, RecordOperation::Search | RecordOperation::List) {
        let description = format!("{SEARCH_RESULTS_DEFAULT} unless set.");
        arguments["limit"] =
            json!({"type": "integer", "minimum": 1, "maximum": SEARCH_RESULTS, "description": description});
        arguments["cursor"] = text("The last result's `next_cursor`.");
    }
    let publishes = tool.access.capabilities.contains(&Capability::Publish);
    if publishes {
        let description =
            "True puts the record live, and false takes it off the site. Left out, only a draft is saved.";
        arguments["published"] = json!({"type": "boolean", "description": description});
    }
    let (effect, advice) = match (tool.operation.mutates(), publishes) {
        (false, _) => (Effect::Reads, ""),
        (true, publishes) => (
            if publishes { Effect::ChangesLive } else { Effect::Drafts },
            " With status `pending` nothing has happened yet: give confirm_url to the person.",
        ),
    };
    Tool::with_schema(name.into(), effect, [&tool.description, advice].concat().into(), object(arguments, required))
}

fn fields(collection: &Collection, access: Allow) -> Schema {
    let allowed = || collection.fields.iter().filter(|(_, field)| field.allow.contains(&access));
    let required = allowed().filter(|(_, field)| field.required && access == Allow::Create);
    let properties: Map<_, _> = allowed().map(|(name, field)| (name.to_string(), value_schema(field))).collect();
    object(properties.into(), &required.map(|(name, _)| name.as_str()).collect::<Vec<_>>())
}

fn object(properties: Value, required: &[&str]) -> Schema {
    json_schema!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn value_schema(field: &Field) -> Value {
    match field.kind {
        Kind::Text | Kind::Reference => json!({"type": "string"}),
        Kind::Markdown => json!({"type": "string", "description": "Markdown."}),
        Kind::Date => json!({"type": "string", "description": "Such as 2031-03-03."}),
        Kind::Number => json!({"type": "number"}),
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Choice => json!({"type": "string", "enum": field.choices}),
        Kind::List | Kind::References => json!({"type": "array", "items": {"type": "string"}}),
    }
}
