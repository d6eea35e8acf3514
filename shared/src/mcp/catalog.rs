//! How tools, resources and prompts describe themselves to clients.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::Serialize;
use serde_json::{Value, json};

/// All that one caller can discover.
#[derive(Default)]
pub struct Catalog {
    pub tools: Vec<Tool>,
    pub resources: Vec<Resource>,
    pub resource_templates: Vec<ResourceTemplate>,
    pub prompts: Vec<Prompt>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    pub input_schema: Schema,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Schema>,
    pub annotations: Value,
}

/// What a tool does to the site, which decides its annotations.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Reads,
    /// Adds a version or a plan; all that was there before is kept.
    Drafts,
    /// Changes what the world sees or will see.
    ChangesLive,
}

impl Tool {
    pub fn new<Arguments: JsonSchema>(name: &'static str, effect: Effect, description: &'static str) -> Self {
        Self::with_schema(name.into(), effect, description.into(), schema_of::<Arguments>())
    }

    pub fn with_schema(
        name: Cow<'static, str>,
        effect: Effect,
        description: Cow<'static, str>,
        input_schema: Schema,
    ) -> Self {
        let annotations = match effect {
            Effect::Reads => json!({"readOnlyHint": true, "openWorldHint": false}),
            Effect::Drafts => json!({"readOnlyHint": false, "destructiveHint": false, "openWorldHint": false}),
            Effect::ChangesLive => json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true}),
        };
        Self { name, description, input_schema, output_schema: None, annotations }
    }

    #[must_use]
    pub fn returning<Output: JsonSchema>(self) -> Self {
        Self { output_schema: Some(schema_of::<Output>()), ..self }
    }
}

fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    schema.remove("description");
    // Some clients refuse an object without this key.
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema
}

/// Keeps to the part of JSON Schema that every client accepts.
fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "title" | "format" | "default" => false,
        "minimum" => *value != 0,
        "additionalProperties" => *value != true,
        _ => true,
    });
    // An absent value is left out, never null.
    if let Some(Value::Array(types)) = keywords.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        keywords.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub uri: Cow<'static, str>,
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    pub mime_type: &'static str,
}

impl Resource {
    pub const fn json(uri: &'static str, name: &'static str, description: &'static str) -> Self {
        Self {
            uri: Cow::Borrowed(uri),
            name: Cow::Borrowed(name),
            description: Cow::Borrowed(description),
            mime_type: "application/json",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTemplate {
    pub uri_template: Cow<'static, str>,
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    pub mime_type: &'static str,
}

impl ResourceTemplate {
    pub const fn json(uri_template: &'static str, name: &'static str, description: &'static str) -> Self {
        Self {
            uri_template: Cow::Borrowed(uri_template),
            name: Cow::Borrowed(name),
            description: Cow::Borrowed(description),
            mime_type: "application/json",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Prompt {
    pub name: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PromptArgument {
    pub name: String,
    pub description: String,
    pub required: bool,
}
