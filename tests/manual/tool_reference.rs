//! docs/tools.md, made from the definitions that the gateways give to clients.

#![cfg(test)]

use std::{env, fs};

use serde_json::Value;
use shared::{
    command::Operation,
    mcp::Tool,
    tools::{RESOURCE_TEMPLATES, RESOURCES},
};
use strum::VariantArray;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md");
const UPDATE: &str = "UPDATE_TOOLS=1 ./x run cargo test --workspace --test tool_reference";

#[test]
fn the_tool_reference_is_current() {
    let page = [introduction(), public_gateway(), private_gateway()].join("\n");
    if env::var_os("UPDATE_TOOLS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    let checked_in = fs::read_to_string(PAGE).unwrap();
    let new: Vec<_> = page.lines().filter(|line| !checked_in.lines().any(|old| old == *line)).collect();
    assert!(page.lines().eq(checked_in.lines()), "docs/tools.md is stale. Run\n  {UPDATE}\n{}", new.join("\n"));
}

fn introduction() -> String {
    format!(
        "<!-- Generated. To change it, change the tool and run: {UPDATE} -->

# Tools

These are the tools and resources of the [public](#public-gateway) and the [private](#private-gateway) gateway, in the words
that agents are given. An argument that is not listed is refused. [Plugins](plugins.md#entries) add their own.
"
    )
}

fn public_gateway() -> String {
    let catalog = public_worker::core_catalog();
    let fixed = catalog.resources.iter().map(|resource| (&resource.uri, &resource.description));
    let templates = catalog.resource_templates.iter().map(|template| (&template.uri_template, &template.description));
    let resources = fixed.chain(templates).map(|(uri, description)| [format!("`{uri}`"), description.to_string()]);
    let mut parts = vec![
        "## Public gateway\n\nAnyone can use these, with no sign-in. [Search](search.md) has their results and rules.\n"
            .to_owned(),
        table(["Resource", "Holds"], resources),
    ];
    parts.extend(catalog.tools.iter().map(|tool| section(&format!("Public `{}`", tool.name), tool)));
    parts.join("\n")
}

fn private_gateway() -> String {
    let tools: Vec<_> =
        Operation::VARIANTS.iter().filter_map(|&operation| Some((operation, operation.tool()?))).collect();
    let summary = tools.iter().map(|(operation, tool)| {
        let [role, permission, scope] = needs(*operation);
        [format!("[`{0}`](#{0})", tool.name), effect(tool).to_owned(), role, permission, scope]
    });
    let fixed = RESOURCES.iter().map(|(operation, resource)| (operation, &resource.uri, &resource.description));
    let templates = RESOURCE_TEMPLATES.iter().map(|(operation, it)| (operation, &it.uri_template, &it.description));
    let resources = fixed.chain(templates).map(|(operation, uri, description)| {
        let [role, permission, scope] = needs(*operation);
        [format!("`{uri}`"), description.to_string(), role, permission, scope]
    });
    let mut parts = vec![
        "## Private gateway

A call needs a [role](authorization.md#roles-and-scopes) that holds its permission, and a token with its scope. A tool that
the site's [policy](policy.md) leaves no use for is not offered. [Editing](editing.md) explains how they work together.
"
        .to_owned(),
        table(["Tool", "Marked as", "Least role", "Permission", "Scope"], summary),
        table(["Resource", "Holds", "Least role", "Permission", "Scope"], resources),
    ];
    parts.extend(tools.iter().map(|(_, tool)| section(&format!("`{}`", tool.name), tool)));
    parts.join("\n")
}

fn needs(operation: Operation) -> [String; 3] {
    let permission = operation.permission();
    [permission.least_role().unwrap().to_string(), format!("`{permission}`"), format!("`{}`", permission.scope())]
}

/// Clients go by these hints when they decide whether to ask first.
fn effect(tool: &Tool) -> &'static str {
    match ["readOnlyHint", "destructiveHint"].map(|hint| tool.annotations[hint] == true) {
        [true, _] => "read-only",
        [false, false] => "additive",
        [false, true] => "destructive",
    }
}

fn section(heading: &str, tool: &Tool) -> String {
    let rows = arguments("", tool.input_schema.as_value());
    let arguments = match rows.is_empty() {
        true => "It takes no arguments.\n".to_owned(),
        false => table(["Argument", "Type", "Required", "Meaning"], rows),
    };
    format!("### {heading}\n\n{}\n\n{arguments}", tool.description)
}

/// A row for each of an object's properties, followed by those of the objects within it.
fn arguments(prefix: &str, object: &Value) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let is_required = object["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let (required, meaning) = (if is_required { "yes" } else { "" }, schema["description"].as_str().unwrap_or(""));
        rows.push([format!("`{prefix}{name}`"), type_of(schema), required.to_owned(), meaning.to_owned()]);
        rows.extend(arguments(&format!("{prefix}{name}."), schema));
        rows.extend(arguments(&format!("{prefix}{name}[]."), &schema["items"]));
    }
    rows
}

fn type_of(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().map(|choice| format!("`{}`", choice.as_str().unwrap())).collect::<Vec<_>>().join(" or ");
    }
    match (schema["type"].as_str(), &schema["minimum"], &schema["maximum"]) {
        (Some("array"), ..) => format!("array of {}", type_of(&schema["items"])),
        (Some(name), Value::Number(least), Value::Number(most)) => format!("{name}, {least} to {most}"),
        (Some(name), ..) => name.to_owned(),
        (None, ..) => panic!("the reference cannot show {schema}"),
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        let cells = cells.map(|cell| cell.replace('\n', " ").replace('|', "\\|"));
        format!("| {} |\n", cells.join(" | ")).replace("  ", " ")
    };
    [header, ["---"; N]].map(|cells| cells.map(str::to_owned)).into_iter().chain(rows).map(line).collect()
}
