//! Field assignments and exact replacements. Each changes only the bytes that it names.

use std::ops::Range;

use page_source::{Dialect, Outline, Page};
use serde_json::{Map, Value};
use shared::{
    command::Replacement,
    ids::FieldName,
    line_ends::{self, line_at},
    policy::{Allow, ContentType, Kind},
    refuse,
};

use super::vet::require_field;
use crate::{
    content::{Item, Text},
    error::Result,
    guard::Permit,
};

const MOST_REPLACEMENTS: usize = 100;
/// Losing more than half of a field this long is taken for a mistake.
const LONG_FIELD_BYTES: usize = 500;

pub fn edited(
    permit: &Permit,
    item: &Item,
    base: &Text,
    set: Option<&Map<String, Value>>,
    replacements: Option<&[Replacement]>,
    allow_shrink: Option<bool>,
) -> Result<Text> {
    let content_type = item.content_type(permit.policy)?;
    let replacements = replacements.unwrap_or_default();
    if replacements.len() > MOST_REPLACEMENTS {
        refuse!(InvalidArgument, "send at most {MOST_REPLACEMENTS} replacements at once");
    }
    let mut text = assigned(content_type, base.clone(), set.into_iter().flatten(), Allow::Write)?;
    for (index, replacement) in replacements.iter().enumerate() {
        text = replaced(permit, content_type, &text, replacement)
            .map_err(|error| error.about(format!("replace[{index}]")))?;
    }
    // Whoever quotes the text that they remove has seen it. Other edits may drop it unawares.
    let is_blind = set.is_some() || replacements.iter().any(|replacement| replacement.old.is_none());
    if is_blind && allow_shrink != Some(true) {
        refuse_shrinking(content_type, &base.page()?, &text.page()?)?;
    }
    Ok(text)
}

pub(super) fn assigned<'a>(
    content_type: &ContentType,
    mut text: Text,
    values: impl IntoIterator<Item = (&'a String, &'a Value)>,
    access: Allow,
) -> Result<Text> {
    for (name, value) in values {
        // Asked even if the value is the same, or the answer would tell a hidden field's value.
        require_field(content_type, name, access)?;
        text = match (name.as_str(), value) {
            (FieldName::BODY, Value::String(body)) => with_text(&text, name, body)?,
            (FieldName::BODY, _) => refuse!(InvalidArgument, "`body` is Markdown text"),
            _ => text.with_source(with_value(
                content_type,
                &text.page()?,
                name,
                Some(value).filter(|value| !value.is_null()),
            )?),
        };
    }
    Ok(text)
}

fn with_value(content_type: &ContentType, page: &Page, name: &str, value: Option<&Value>) -> Result<String> {
    let is_date = content_type.fields.get(name).is_some_and(|field| field.kind == Kind::Date);
    Ok(match value {
        Some(Value::String(date)) if is_date => page.with_date(name, date)?,
        _ => page.with_field(name, value)?,
    })
}

/// The file with one text field, or its body, assigned.
pub fn with_text(text: &Text, field: &str, value: &str) -> Result<Text> {
    let page = text.page()?;
    Ok(text.with_source(if field == FieldName::BODY {
        page.with_body(value)
    } else {
        page.with_field(field, Some(&value.into()))?
    }))
}

fn replaced(permit: &Permit, content_type: &ContentType, text: &Text, replacement: &Replacement) -> Result<Text> {
    let Replacement { field, section, old, new } = replacement;
    let of_section = section.as_deref().and_then(|section| section.split('#').next());
    let field = field.as_ref().map(FieldName::as_str).or(of_section).unwrap_or(FieldName::BODY);
    require_field(content_type, field, Allow::Write)?;
    let page = text.page()?;
    let Some(value) = page.text(field) else { refuse!(InvalidArgument, "`{field}` holds no text. Use `set`") };
    let scope = match section {
        Some(_) if of_section != Some(field) => {
            refuse!(InvalidArgument, "`section` names another field than `field` does")
        }
        Some(section) => section_span(value, Dialect::of(permit.policy.site.generator, &text.path), section)?,
        None if old.is_none() => refuse!(InvalidArgument, "give `old`, the exact text to replace, or a `section`"),
        None => 0..value.len(),
    };
    let in_files_line_ends = |text: &str| with_line_ends_of(value, text);
    let (span, new) = match old {
        Some(old) => match in_files_line_ends(old) {
            // A file can mix its line ends.
            adapted if adapted != *old && !value[scope.clone()].contains(&adapted) => {
                (only_match(value, scope, old)?, new.clone())
            }
            adapted => (only_match(value, scope, &adapted)?, in_files_line_ends(new)),
        },
        // The blank lines before the next heading stay, so that it is still a heading.
        None => (scope.start..scope.start + value[scope].trim_end().len(), in_files_line_ends(new.trim_end())),
    };
    with_text(text, field, &[&value[..span.start], &new, &value[span.end..]].concat())
}

/// Agents write `\n` whatever the file has.
pub fn with_line_ends_of(file: &str, text: &str) -> String {
    if text.contains('\n') && file.contains("\r\n") { line_ends::crlf(text) } else { text.to_owned() }
}

fn only_match(value: &str, scope: Range<usize>, old: &str) -> Result<Range<usize>> {
    if old.is_empty() {
        refuse!(
            InvalidArgument,
            "`old` is empty. To add text, replace a few words next to the place with themselves and more"
        );
    }
    let within = &value[scope.clone()];
    match (within.find(old), within.rfind(old)) {
        (Some(first), Some(last)) if first == last => Ok(scope.start + first..scope.start + first + old.len()),
        (Some(first), Some(last)) => refuse!(
            InvalidArgument,
            "`old` occurs more than once ({} times, from line {} to line {}), so nothing was changed. Add words around \
             it, or name a `section`",
            within.matches(old).count().max(2),
            line_at(value, scope.start + first),
            line_at(value, scope.start + last),
        ),
        _ => refuse!(
            InvalidArgument,
            "`old` occurs nowhere, so nothing was changed. It must match the Markdown exactly, with its markup and line \
             breaks: fetch the section and copy it"
        ),
    }
}

/// Where a section such as `body#install` is in its field's text.
pub fn section_span(value: &str, dialect: Dialect, section: &str) -> Result<Range<usize>> {
    let Some((field, anchor)) = section.split_once('#') else { return Ok(0..value.len()) };
    let outline = Outline::of(value, dialect);
    match outline.section(anchor) {
        Some(span) => Ok(span),
        None => {
            let known: Vec<_> =
                outline.headings.iter().take(50).map(|heading| format!("{field}#{}", heading.anchor)).collect();
            refuse!(NotFound, "the page has no such section.\nIts first sections are: {field}, {}", known.join(", "))
        }
    }
}

fn refuse_shrinking(content_type: &ContentType, before: &Page, after: &Page) -> Result<()> {
    for (name, _) in content_type.fields_that_allow(Allow::Write) {
        let [old, new] = [before, after].map(|page| page.text(name.as_str()).map_or(0, str::len));
        if old >= LONG_FIELD_BYTES && new < old / 2 {
            refuse!(
                InvalidArgument,
                "this would cut `{name}` from {old} to {new} bytes. To change a part, use `replace`. To drop the rest on \
                 purpose, send allow_shrink true"
            );
        }
    }
    Ok(())
}

/// `current`, with each field that agents may write as it is in `other`.
pub fn with_writable_fields_of(content_type: &ContentType, current: &Text, other: &Text) -> Result<Text> {
    let wanted = other.page()?;
    let mut text = current.clone();
    for (name, _) in content_type.fields_that_allow(Allow::Write) {
        let page = text.page()?;
        text = text.with_source(match name.as_str() {
            FieldName::BODY => page.with_body(wanted.body()),
            name => with_value(content_type, &page, name, wanted.field(name))?,
        });
    }
    // Where that comes to the same page, keep the other's very bytes.
    let page = text.page()?;
    let is_same = page.fields() == wanted.fields() && page.body() == wanted.body();
    Ok(if is_same { text.with_source(other.source.clone()) } else { text })
}
