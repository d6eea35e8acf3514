//! YAML front matter.

use serde_json::{Map, Value};
use serde_saphyr::{Error, budget::BudgetBreach};

use super::{DEEPEST, MOST_BYTES, Splice};
use crate::SourceError;

pub fn read(text: &str) -> Result<Map<String, Value>, SourceError> {
    let options = serde_saphyr::options! {
        // Else `title: No` would be a boolean.
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 50_000, max_depth: DEEPEST, max_total_scalar_bytes: MOST_BYTES },
    };
    match serde_saphyr::from_str_with_options(text, options) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(SourceError { line: 1, cause: "the front matter must be `key: value` lines".to_owned() }),
        Err(error) => {
            let line = error.location().and_then(|at| usize::try_from(at.line()).ok()).unwrap_or(1).max(1);
            // The parser counts lines from the fence, not from the top of the file.
            let message = error.to_string();
            let cause = match &error {
                Error::DuplicateMappingKey { key: Some(key), .. } => format!("`{key}` appears twice; remove one"),
                Error::DuplicateMappingKey { .. } => "a key appears twice; remove one".to_owned(),
                Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
                    format!("it nests more than {DEEPEST} deep")
                }
                Error::Budget { .. } => "it has too many values, or its aliases repeat too much".to_owned(),
                _ => message.split(" at line ").next().unwrap_or_default().to_owned(),
            };
            Err(SourceError { line, cause: format!("invalid YAML: {cause}") })
        }
    }
}

pub fn assign(text: &str, key: &str, value: Option<&str>, line_end: &str) -> Splice {
    Splice {
        span: entry_span(text, key).unwrap_or(text.len()..text.len()),
        text: value.map(|value| format!("{key}: {value}{line_end}")).unwrap_or_default(),
    }
}

/// The lines of a top-level entry, without the comments and blank lines after it.
fn entry_span(text: &str, key: &str) -> Option<std::ops::Range<usize>> {
    let mut offset = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        offset += line.len();
        (offset - line.len()..offset, line)
    });
    let names_key =
        |line: &str| line.split_once(':').is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key);
    let (first, _) = lines.find(|(_, line)| names_key(line))?;
    let last = lines
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
        .take_while(|(_, line)| line.starts_with([' ', '\t', ']', '}']) || line.starts_with("- "))
        .last();
    Some(first.start..last.map_or(first.end, |(span, _)| span.end))
}

/// JSON is YAML, so only text that is safe bare gets a form of its own.
pub fn write(value: &Value) -> String {
    match value {
        Value::String(text) if is_safe_bare(text) => text.clone(),
        _ => value.to_string().chars().map(escape_unprintable).collect(),
    }
}

fn is_safe_bare(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " .,-()/?!".contains(c))
        && crate::as_flag(&text.into()).is_none()
        && !["null", "nan", "inf", "infinity"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// JSON leaves these raw, but YAML forbids them or reads them as line breaks.
fn escape_unprintable(c: char) -> String {
    if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') {
        format!("\\u{:04x}", u32::from(c))
    } else {
        c.to_string()
    }
}
