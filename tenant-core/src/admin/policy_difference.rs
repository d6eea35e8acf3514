//! What a new policy changes, in sentences.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use shared::{
    ids::{FieldName, PagePath},
    policy::{Allow, Consent, Policy},
};

use crate::error::Result;

#[derive(Default)]
pub struct Difference {
    pub changes: Vec<String>,
    /// Whether any change is not plainly a tightening.
    pub loosens: bool,
    /// Whether anything that was public no longer is.
    pub hides: bool,
}

pub fn difference(old: &Policy, new: &Policy, live_paths: &[&PagePath]) -> Result<Difference> {
    let mut difference = exposure(old, new, live_paths);
    let [before, after] = [old, new].map(|policy| serde_json::to_value(policy).map(|value| settings("", &value)));
    let (before, after) = (before?, after?);
    for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (was, is) = (before.get(key), after.get(key));
        if was == is {
            continue;
        }
        difference.loosens |= !tightens(key, was, is);
        let change = match (was, is) {
            (Some(was), Some(is)) => format!("{key} changes from {was} to {is}."),
            (None, Some(is)) => format!("{key} is set to {is}."),
            _ => format!("{key} is removed."),
        };
        let needs_nobody = key.starts_with("actions.") && is.is_some_and(|is| is == "client");
        let meaning = if needs_nobody { " An agent can then do that with no person’s confirmation." } else { "" };
        difference.changes.push(change + meaning);
    }
    // The pages of a type that goes may fall to another type, which allows more.
    difference.loosens |= old.types.keys().any(|name| !new.types.contains_key(name));
    Ok(difference)
}

/// Each value by its dotted key.
fn settings(key: &str, value: &Value) -> BTreeMap<String, Value> {
    match value {
        Value::Null => BTreeMap::new(),
        Value::Object(fields) if key.is_empty() || !["settings", "forms"].contains(&key) => fields
            .iter()
            .flat_map(|(name, value)| settings(format!("{key}.{name}").trim_start_matches('.'), value))
            .collect(),
        _ => BTreeMap::from([(key.to_owned(), value.clone())]),
    }
}

/// Only what is known to be stricter counts. Anything else, even a title, waits for a person:
/// it reaches the public, or steers agents.
fn tightens(key: &str, was: Option<&Value>, is: Option<&Value>) -> bool {
    let consent = |value: &Value| serde_json::from_value::<Consent>(value.clone()).ok();
    match (key.split('.').collect::<Vec<_>>().as_slice(), was, is) {
        (["types", _, "fields", ..] | ["plugins", "publishers", _], _, None) => true,
        (["types", .., "allow"], Some(Value::Array(was)), Some(Value::Array(is))) => {
            is.iter().all(|access| was.contains(access))
        }
        (["types", .., "required"] | ["review", _], Some(_), Some(Value::Bool(true))) => true,
        (["actions", _], Some(was), Some(is)) => consent(is) < consent(was),
        (["actions", _], Some(_), None) => true,
        (["limits", _], Some(was), Some(is)) => is.as_u64() < was.as_u64(),
        _ => false,
    }
}

/// Which fields of how many live pages become public or hidden.
fn exposure(old: &Policy, new: &Policy, live_paths: &[&PagePath]) -> Difference {
    fn public_fields<'a>(policy: &'a Policy, path: &'a PagePath) -> BTreeSet<&'a str> {
        let content_type =
            policy.place(path).map(|placement| placement.content_type).filter(|known| known.allows(Allow::Public));
        let fields = content_type.into_iter().flat_map(|known| known.fields_that_allow(Allow::Public));
        fields.map(|(name, _)| FieldName::as_str(name)).chain(content_type.map(|_| "URL")).collect()
    }
    let mut counts = BTreeMap::<(&str, &str), usize>::new();
    for path in live_paths {
        let (before, after) = (public_fields(old, path), public_fields(new, path));
        for field in before.symmetric_difference(&after) {
            *counts.entry((if after.contains(field) { "public" } else { "hidden" }, field)).or_default() += 1;
        }
    }
    // A page that was unpublished a moment ago may still be in an earlier copy, so fields count even with no live page.
    let withdraws = old.types.iter().any(|(name, known)| {
        let is_still_public =
            |field: &str| new.types.get(name).is_some_and(|known| known.allows_field(field, Allow::Public));
        known.fields_that_allow(Allow::Public).any(|(field, _)| !is_still_public(field.as_str()))
    });
    Difference {
        hides: withdraws || counts.keys().any(|(becomes, _)| *becomes == "hidden"),
        loosens: false,
        changes: counts
            .iter()
            .map(|((becomes, field), pages)| format!("Becomes {becomes}: {field}, on {pages} live pages."))
            .collect(),
    }
}
