//! The private gateway's variables, and the routes that its two origins call for.

use std::str::FromStr;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use toml_edit::{Array, Item, Table};
use url::Url;

use super::{binding_file::BindingFile, environment::Environment};
use crate::gateway::Origin;

#[derive(Clone)]
pub struct Variable {
    name: String,
    value: String,
}

impl FromStr for Variable {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
        Ok(Self { name: parse_name(name)?, value: value.trim().to_owned() })
    }
}

pub fn parse_name(name: &str) -> Result<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    ensure!(is_name, "a name is upper-case letters, digits and underscores");
    Ok(name.to_owned())
}

pub fn set(gateway: &mut BindingFile, variables: &[Variable]) -> Result<()> {
    variables.iter().try_for_each(|Variable { name, value }| {
        // Each kind of provider has variables of its own.
        let is_known = name.starts_with("IDENTITY_") || gateway.keys("/vars").any(|known| known == name);
        ensure!(is_known, "{} has no variable {name}", gateway.path.display());
        gateway.set(&format!("/vars/{name}"), value)
    })
}

/// The variables that are still blank, and must not be. `/health` judges the values.
pub fn missing(gateway: &BindingFile) -> Vec<&str> {
    let is_optional = |name: &str| name == "PUBLIC_ORIGIN" || (name == "IDENTITY_CLIENT_ID" && !is_a_client(gateway));
    gateway.keys("/vars").filter(|name| gateway.get("/vars")[name] == "" && !is_optional(name)).collect()
}

/// Whether it has an id and a secret at the identity provider.
pub fn is_a_client(gateway: &BindingFile) -> bool {
    gateway.variable("IDENTITY_KIND") != "access"
}

pub fn origin(gateway: &BindingFile, name: &str) -> Result<Option<Origin>> {
    let text = gateway.variable(name);
    let origin = text.parse().ok().filter(|_| Url::parse(text).is_ok_and(|url| url.path() == "/"));
    ensure!(
        origin.is_some() || text.is_empty(),
        "{name} must be an origin with no path, such as https://edit.example.com"
    );
    Ok(origin)
}

/// Gives each gateway a route for its origin, and returns the domains that this has newly claimed.
pub fn route(environment: &mut Environment) -> Result<Vec<String>> {
    let (private, public) = (origin(&environment.private, "ORIGIN")?, origin(&environment.private, "PUBLIC_ORIGIN")?);
    ensure!(private.is_none() || private != public, "ORIGIN and PUBLIC_ORIGIN must differ");
    let mut claimed = Vec::new();
    for (file, origin) in [(&mut environment.public, public), (&mut environment.private, private)] {
        if let Some(origin) = origin.filter(|origin| !origin.is_loopback()) {
            claimed.extend(route_to(file, Url::parse(&origin.to_string())?.host_str().unwrap_or_default())?);
        }
    }
    Ok(claimed)
}

fn route_to(file: &mut BindingFile, host: &str) -> Result<Option<String>> {
    if host.ends_with(".workers.dev") {
        let name = file.name();
        ensure!(host.starts_with(&format!("{name}.")), "{host} cannot reach {name}. Use {name}.ACCOUNT.workers.dev");
        // Wrangler's default, unless there are routes.
        if !file.get("/routes").is_null() {
            file.set("/workers_dev", true)?;
        }
        return Ok(None);
    }
    let routes = file.get("/routes").as_array().into_iter().flatten().chain([file.get("/route")]);
    if routes.filter_map(host_of).any(|routed| routed == host || routed.contains('*')) {
        return Ok(None);
    }
    let mut route = Table::new();
    route.extend([("pattern", toml_edit::value(host)), ("custom_domain", toml_edit::value(true))]);
    file.edit("/routes", |routes| match routes {
        Item::ArrayOfTables(tables) => tables.push(route),
        Item::Value(toml_edit::Value::Array(values)) => values.push(route.into_inline_table()),
        _ => *routes = toml_edit::value(Array::from_iter([route.into_inline_table()])),
    })?;
    Ok(Some(host.to_owned()))
}

fn host_of(route: &Value) -> Option<&str> {
    let pattern = route.as_str().or(route["pattern"].as_str())?;
    pattern.trim_start_matches("https://").split('/').next()
}
