//! A type's fields, from its pages' front matter.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;
use shared::{
    ids::FieldName,
    policy::{Allow, Field, Kind},
};

use super::Editing;
use crate::folder::SourceFile;

pub const EDITABLE: [(&str, Kind); 3] =
    [(FieldName::TITLE, Kind::Text), ("description", Kind::Text), (FieldName::BODY, Kind::Markdown)];

/// What sites show beside a page. Any other field may be a note for colleagues.
const PLAINLY_PUBLIC: [&str; 6] = ["date", "pubdate", "author", "authors", "tags", "categories"];

pub fn propose(files: &[&SourceFile], editing: Editing) -> Result<BTreeMap<FieldName, Field>> {
    // Front matter ignores letter case, so the first spelling stands for all.
    let mut seen: BTreeMap<String, (&str, Vec<&Value>)> = BTreeMap::new();
    for (name, value) in files.iter().flat_map(|file| &file.fields).filter(|(_, value)| !value.is_null()) {
        seen.entry(name.to_lowercase()).or_insert((name, Vec::new())).1.push(value);
    }
    let field = |kind, allow| Field { kind, required: false, choices: Vec::new(), to: None, allow };
    let mut fields = BTreeMap::new();
    for (name, kind) in EDITABLE {
        seen.remove(name);
        fields.insert(name.parse()?, field(kind, editing.allowed()));
    }
    for (key, (name, values)) in seen {
        let (Ok(name), Some(kind)) = (name.parse(), common_kind(&values)) else { continue };
        let may_hold_address = values.iter().any(|value| holds_address(&value.to_string()));
        let is_public = PLAINLY_PUBLIC.contains(&key.as_str()) && !may_hold_address;
        fields.insert(name, field(kind, if is_public { [Allow::Read, Allow::Public].into() } else { BTreeSet::new() }));
    }
    Ok(fields)
}

/// A mail address, unlike a handle, has something before its `@`.
pub fn holds_address(text: &str) -> bool {
    text.match_indices('@').any(|(at, _)| text[..at].ends_with(char::is_alphanumeric))
}

fn common_kind(values: &[&Value]) -> Option<Kind> {
    values.iter().map(|value| kind_of(value)).reduce(|one, other| match (one?, other?) {
        (one, other) if one == other => Some(one),
        (Kind::Date | Kind::Text, Kind::Date | Kind::Text) => Some(Kind::Text),
        _ => None,
    })?
}

fn kind_of(value: &Value) -> Option<Kind> {
    match value {
        Value::Bool(_) => Some(Kind::Boolean),
        Value::Number(_) => Some(Kind::Number),
        Value::String(text) if text.parse::<toml::value::Datetime>().is_ok_and(|it| it.date.is_some()) => {
            Some(Kind::Date)
        }
        Value::String(_) => Some(Kind::Text),
        Value::Array(items) if items.iter().all(Value::is_string) => Some(Kind::List),
        _ => None,
    }
}
