//! A replacement across the site.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

use page_source::{Address, Dialect};
use serde_json::Value;
use shared::{
    command::ReplaceAll,
    policy::{Allow, Kind},
    refuse,
};

use super::drafting::Drafting;
use crate::{
    content::{Item, Text},
    difference::is_word_character,
    editing::{with_line_ends_of, with_text},
    error::Result,
    guard::Permit,
    markup::{self, Code},
    reading::Filter,
};

/// Occurrences that were not replaced, by reason.
#[derive(Default)]
struct Left {
    /// By the word that holds them.
    longer_words: BTreeMap<String, usize>,
    in_code_or_links: usize,
    not_writable: usize,
}

pub fn replace_all(drafting: &mut Drafting, call: &ReplaceAll) -> Result<()> {
    let permit = drafting.permit;
    // In front matter, quotes and line breaks are written in many ways. The longest run without any is not.
    let needle =
        call.old.split(|c: char| !c.is_alphanumeric()).max_by_key(|run| run.len()).filter(|run| !run.is_empty());
    if call.old.trim().is_empty() {
        refuse!(InvalidArgument, "`replace_all.old` is empty");
    }
    let filter = Filter {
        folder: call.folder.as_deref(),
        type_name: call.type_name.as_ref(),
        locale: call.locale.as_ref(),
        ..Filter::default()
    };
    let mut left = Left::default();
    for item in drafting.holding(needle.unwrap_or(&call.old), &filter)? {
        drafting.change_if_allowed(&item, |text| replaced(permit, &item, text, call, &mut left))?;
    }
    let mut words: Vec<_> = left.longer_words.iter().collect();
    words.sort_by_key(|&(_, count)| Reverse(count));
    let commonest: Vec<_> = words.iter().take(5).map(|(word, count)| format!("{word} ×{count}")).collect();
    let in_words =
        format!("inside longer words, such as {}. Set inside_words to replace those too", commonest.join(", "));
    let reasons = [
        (left.longer_words.values().sum(), in_words.as_str()),
        (left.in_code_or_links, "in link targets, URL fields or code that runs"),
        (left.not_writable, "in fields that are not writable text"),
    ];
    let notes = reasons
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, place)| format!("Left {count} unchanged {place}."));
    drafting.notes.splice(..0, notes);
    Ok(())
}

fn replaced(permit: &Permit, item: &Item, text: &Text, call: &ReplaceAll, left: &mut Left) -> Result<Text> {
    let (page, content_type) = (text.page()?, item.content_type(permit.policy)?);
    let dialect = Dialect::of(permit.policy.site.generator, &text.path);
    let mut result = text.clone();
    for (name, field) in content_type.fields_that_allow(Allow::Read) {
        let name = name.as_str();
        let mut replace = |value: &str| -> Result<String> {
            let (old, new) = (with_line_ends_of(value, &call.old), with_line_ends_of(value, &call.new));
            if !value.contains(&old) {
                return Ok(value.to_owned());
            }
            let kept = match field.kind {
                Kind::Text | Kind::Markdown | Kind::List if content_type.allows_field(name, Allow::Write) => {
                    match field.kind {
                        _ if Address::KEYS.contains(&name) => Vec::from_iter(Some(0..value.len())),
                        Kind::Markdown => kept_spans(dialect, value, !old.contains('/')),
                        _ => Vec::new(),
                    }
                }
                _ => {
                    left.not_writable += value.matches(&old).count();
                    return Ok(value.to_owned());
                }
            };
            spliced(value, occurrences(value, &old, &kept, call, left).into_iter().map(|span| (span, &new)).collect())
        };
        if let Some(value) = page.text(name) {
            result = with_text(&result, name, &replace(value)?)?;
        } else if let Some(Value::Array(values)) = page.field(name) {
            let values = values
                .iter()
                .map(|value| value.as_str().map_or(Ok(value.clone()), |text| replace(text).map(Value::from)));
            result = result.with_source(result.page()?.with_field(name, Some(&values.collect::<Result<_>>()?))?);
        }
    }
    Ok(result)
}

/// Those that are to be replaced. The others are counted in `left`.
fn occurrences(value: &str, old: &str, kept: &[Range<usize>], call: &ReplaceAll, left: &mut Left) -> Vec<Range<usize>> {
    let mut kept = kept.iter().peekable();
    let mut spans = Vec::new();
    for (start, _) in value.match_indices(old) {
        let end = start + old.len();
        let joins =
            |before: &str, after: &str| before.ends_with(is_word_character) && after.starts_with(is_word_character);
        while kept.next_if(|span| span.end <= start).is_some() {}
        if kept.peek().is_some_and(|span| span.start < end) {
            left.in_code_or_links += 1;
        } else if call.inside_words != Some(true) && (joins(&value[..start], old) || joins(old, &value[end..])) {
            let before = value[..start].trim_end_matches(is_word_character).len();
            let after = value.len() - value[end..].trim_start_matches(is_word_character).len();
            *left.longer_words.entry(format!("{:.40}", &value[before..after])).or_default() += 1;
        } else {
            spans.push(start..end);
        }
    }
    spans
}

/// Where a replacement would break something rather than reword it, in order.
fn kept_spans(dialect: Dialect, markdown: &str, keeps_links: bool) -> Vec<Range<usize>> {
    let scan = markup::scan(dialect, markdown);
    let code = scan.code.into_iter().flat_map(|code| match code.kind {
        Code::Component => code.fixed_parts,
        _ => vec![code.span],
    });
    let links = scan.links.into_iter().filter_map(|link| link.span).filter(|_| keeps_links);
    let bare_urls = markdown.match_indices("://").filter(|_| keeps_links).map(|(start, _)| {
        let is_end = |c: char| c.is_whitespace() || !c.is_ascii() || "\"')>]`".contains(c);
        start..markdown[start..].find(is_end).map_or(markdown.len(), |length| start + length)
    });
    let mut spans: Vec<_> = code.chain(links).chain(bare_urls).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// Makes edits that are in order and don't overlap.
pub fn spliced<T: AsRef<str>>(text: &str, edits: Vec<(Range<usize>, T)>) -> Result<String> {
    let (mut result, mut copied_to) = (String::new(), 0);
    for (span, new) in edits {
        result.extend([&text[copied_to..span.start], new.as_ref()]);
        copied_to = span.end;
        if result.len() > shared::limits::PAGE_BYTES {
            refuse!(InvalidArgument, "a page holds at most 1 MiB");
        }
    }
    Ok(result + &text[copied_to..])
}
