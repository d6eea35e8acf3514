//! Whether the policy lets an agent turn one text into another.
//!
//! This looks at the two files alone, not at how the change was asked for, so an edit, a restore
//! and a plan cannot differ in what they allow.

use std::collections::BTreeMap;

use page_source::{Dialect, Page};
use serde_json::Value;
use shared::{
    ids::{FieldName, ItemId, PagePath, TypeName},
    line_ends::line_at,
    policy::{Allow, ContentType, Field, Generator, Kind, Policy},
    refuse,
};

use crate::{
    content::{Item, Text, addresses},
    error::Result,
    guard::Permit,
    markup::{self, changed_code},
};

/// Pages that are being created together, and so can be referred to before they exist.
pub type Arrivals = BTreeMap<ItemId, TypeName>;

pub fn vet(permit: &Permit, before: Option<(&Item, &Text)>, after: &Text) -> Result<()> {
    vet_among(permit, before, after, &Arrivals::new())
}

pub fn vet_among(permit: &Permit, before: Option<(&Item, &Text)>, after: &Text, arrivals: &Arrivals) -> Result<()> {
    let policy = permit.policy;
    let (item, before) = before.unzip();
    let placement = policy.place(&after.path);
    let Some(placement) =
        placement.filter(|found| item.is_none_or(|item| item.type_name.as_ref() == Some(found.type_name)))
    else {
        refuse!(InvalidArgument, "{} is not in the folder of the page's type, or has another extension", after.path);
    };
    let (content_type, access) = (placement.content_type, if item.is_some() { Allow::Write } else { Allow::Create });
    if !content_type.allows(access) {
        refuse!(Forbidden, "the policy does not let agents {access} pages of the type {}", placement.type_name);
    }
    let (old, new) = (Page::parse(before.map_or("", |text| &text.source))?, after.page()?);
    vet_fields(permit, content_type, access, &old, &new, arrivals)?;
    if content_type.records.is_some() && before.is_some_and(|text| text.path != after.path) {
        refuse!(InvalidArgument, "a record's file is named after its id, so it cannot move");
    }
    if before.is_none_or(|text| text.path != after.path) {
        vet_path(permit, item, &after.path)?;
    }
    vet_address(permit, item, before, after)?;
    let dialect = |path| Dialect::of(policy.site.generator, path);
    if new.body() != old.body()
        && let Some(excess) = markup::excess(dialect(&after.path), new.body())
    {
        refuse!(InvalidArgument, "Pressgate could not parse the result to check it: {excess}");
    }
    let faults = markup::faults(dialect(&after.path), new.body());
    // A page that arrived with faults can still be edited, as long as it gains none.
    if let Some((offset, fault)) = faults.last()
        && faults.len() > before.map_or(0, |text| markup::faults(dialect(&text.path), old.body()).len())
    {
        let line = line_at(new.body(), *offset);
        refuse!(
            InvalidArgument,
            "the site's generator could not parse the result.\nAt line {line} of the body: {fault:.400}"
        );
    }
    if !content_type.allows(Allow::Code)
        && let Some(code) = code_changes(policy, before, after)?.first()
    {
        let as_mdx = match policy.site.generator {
            Generator::Other => {
                " The site's generator is `other`, which may run braces and imports outside backticks as MDX."
            }
            _ => "",
        };
        refuse!(
            Forbidden,
            "this would add or alter code that runs in the site's build or in visitors' browsers, which the policy does not \
             allow. Write it as plain Markdown, or leave it to a person.{as_mdx}\nThe code: {code:.300}"
        );
    }
    Ok(())
}

pub(super) fn require_field(content_type: &ContentType, name: &str, access: Allow) -> Result<()> {
    if content_type.allows_field(name, access) {
        return Ok(());
    }
    let allowed: Vec<_> = content_type.fields_that_allow(access).map(|(name, _)| name.as_str()).collect();
    refuse!(
        Forbidden,
        "the policy does not let agents {access} `{name:.64}`. They may {access}: [{}]",
        allowed.join(", ")
    )
}

fn vet_fields(
    permit: &Permit,
    content_type: &ContentType,
    access: Allow,
    old: &Page,
    new: &Page,
    arrivals: &Arrivals,
) -> Result<()> {
    if old.body() != new.body() {
        require_field(content_type, FieldName::BODY, access)?;
    }
    let keys = old.fields().keys().chain(new.fields().keys());
    for key in keys.filter(|&key| old.fields().get(key) != new.fields().get(key)) {
        let is_the_key = |name: &str| name != FieldName::BODY && name.eq_ignore_ascii_case(key);
        let Some((name, field)) = content_type.fields_that_allow(access).find(|(name, _)| is_the_key(name.as_str()))
        else {
            refuse!(Forbidden, "this would change a field that the policy does not let agents {access}");
        };
        if let Some(value) = new.fields().get(key) {
            vet_value(permit, name, field, value, arrivals)?;
        }
    }
    Ok(())
}

pub fn vet_value(permit: &Permit, name: &FieldName, field: &Field, value: &Value, arrivals: &Arrivals) -> Result<()> {
    if fits(permit, field, value, arrivals) {
        return Ok(());
    }
    let choices = if field.choices.is_empty() { String::new() } else { format!(": {}", field.choices.join(", ")) };
    let of_type = field.to.as_ref().map(|to| format!(", of the type {to}")).unwrap_or_default();
    refuse!(
        InvalidArgument,
        "`{name}` takes {}{choices}{of_type}.\nIt was given {:.80}",
        expectation(field.kind),
        value.to_string()
    )
}

fn fits(permit: &Permit, field: &Field, value: &Value, arrivals: &Arrivals) -> bool {
    let leads_somewhere = |value: &Value| {
        let id = value.as_str().and_then(|id| id.parse::<ItemId>().ok());
        let found = id.and_then(|id| arrivals.get(&id).cloned().or_else(|| Item::load(permit, &id).ok()?.type_name));
        found.is_some_and(|found| field.to.as_ref().is_none_or(|to| *to == found))
    };
    match (field.kind, value) {
        (Kind::Text | Kind::Markdown, Value::String(_))
        | (Kind::Number, Value::Number(_))
        | (Kind::Boolean, Value::Bool(_)) => true,
        (Kind::Date, Value::String(text)) => {
            text.parse::<jiff::civil::Date>().is_ok_and(|date| date.to_string() == *text)
                || text.parse::<jiff::Timestamp>().is_ok() && text.get(4..5) == Some("-") && !text.contains('[')
        }
        (Kind::Choice, Value::String(text)) => field.choices.contains(text),
        (Kind::List, Value::Array(values)) => values.iter().all(Value::is_string),
        (Kind::Reference, _) => leads_somewhere(value),
        (Kind::References, Value::Array(values)) => values.iter().all(leads_somewhere),
        _ => false,
    }
}

fn expectation(kind: Kind) -> &'static str {
    match kind {
        Kind::Text | Kind::Markdown => "text",
        Kind::Number => "a number",
        Kind::Boolean => "true or false",
        Kind::Date => "a date such as 2031-03-03, or a time such as 2031-03-03T09:00:00+09:00",
        Kind::Choice => "one of",
        Kind::List => "a list of texts",
        Kind::Reference => "the id of a page on this site",
        Kind::References => "a list of ids of pages on this site",
    }
}

fn vet_path(permit: &Permit, item: Option<&Item>, path: &PagePath) -> Result<()> {
    if Item::key_at_path(permit, path.as_str())?.is_some_and(|holder| item.is_none_or(|item| item.key != holder)) {
        refuse!(Conflict, "another page has, or has had, the path {path} in some letter case. Choose another");
    }
    // Dot folders hold tools' settings, and generators load layouts and includes from underscored ones.
    let inner = permit.policy.place(path).map_or(path.as_str(), |placement| placement.inner_path);
    let is_special = |part: &str| {
        part.starts_with('.') || part.starts_with('_') && !part.starts_with("_index.") || part == "node_modules"
    };
    if inner.split('/').any(is_special) || inner.contains(|c| "<>\"|?*#%[]{}$`".contains(c)) {
        refuse!(InvalidArgument, "build tools give {path} a special meaning. Use letters, digits and hyphens");
    }
    Ok(())
}

/// Two pages at one URL would let a change to one replace the other.
pub fn vet_address(permit: &Permit, item: Option<&Item>, before: Option<&Text>, after: &Text) -> Result<()> {
    let urls = |text: &Text| text.address(permit.policy).map(|address| [vec![address.url], address.aliases].concat());
    let known = before.and_then(|text| urls(text).ok()).unwrap_or_default();
    for url in urls(after)?.iter().filter(|url| !known.contains(url)) {
        let is_taken = |&(holder, kind): &(i64, addresses::Kind)| {
            kind != addresses::Kind::Moved && item.is_none_or(|item| item.key != holder)
        };
        if addresses::holders(permit, url)?.iter().any(is_taken) {
            refuse!(Conflict, "another page has the URL {url}. Choose another path or slug");
        }
    }
    Ok(())
}

/// The code that a change adds or alters, in the body or in any front matter value.
pub fn code_changes(policy: &Policy, before: Option<&Text>, after: &Text) -> Result<Vec<String>> {
    let dialect = |text: &Text| Dialect::of(policy.site.generator, &text.path);
    let (old, new) = (Page::parse(before.map_or("", |text| &text.source))?, after.page()?);
    let (old_dialect, new_dialect) = (dialect(before.unwrap_or(after)), dialect(after));
    let (old_code, new_code) = (markup::scan(old_dialect, old.body()).code, markup::scan(new_dialect, new.body()).code);
    let mut changes = changed_code(&old_code, &new_code);
    if before.is_some_and(|text| text.path.folder() != after.path.folder()) {
        let is_relative = |code: &str| ["'./", "'../", "\"./", "\"../"].iter().any(|start| code.contains(start));
        let relative = new_code.iter().filter(|code| is_relative(&code.text));
        changes.extend(relative.map(|code| format!("{} (it names another file from the new folder)", code.text)));
    }
    for (key, value) in new.fields().iter().filter(|(key, value)| old.fields().get(*key) != Some(value)) {
        let earlier = old.fields().get(key).map(|value| code_in_value(old_dialect, value)).unwrap_or_default();
        changes.extend(changed_code(&earlier, &code_in_value(new_dialect, value)));
    }
    Ok(changes)
}

/// A theme may print a value as it is, or render it as Markdown.
fn code_in_value(dialect: Dialect, value: &Value) -> Vec<markup::Fragment> {
    match value {
        Value::String(text) => {
            let mut code = markup::scan_plain(dialect, text).code;
            code.extend(markup::scan(Dialect { is_mdx: false, ..dialect }, text).code);
            code.dedup_by(|one, other| one.span == other.span);
            code
        }
        Value::Array(values) => values.iter().flat_map(|value| code_in_value(dialect, value)).collect(),
        Value::Object(fields) => fields.values().flat_map(|value| code_in_value(dialect, value)).collect(),
        _ => Vec::new(),
    }
}
