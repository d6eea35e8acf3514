//! TOML front matter.

use serde_json::{Map, Value};
use toml_edit::{Document, Item, TableLike};

use super::{DEEPEST, Splice, line_at};
use crate::SourceError;

pub fn read(text: &str) -> Result<Map<String, Value>, SourceError> {
    let document = Document::parse(text).map_err(|error| SourceError {
        line: line_at(text, error.span().map_or(0, |span| span.start)),
        cause: format!("invalid TOML: {}", error.message()),
    })?;
    let too_deep = || SourceError { line: 1, cause: format!("invalid TOML: it nests more than {DEEPEST} deep") };
    table_to_json(document.as_table(), DEEPEST).ok_or_else(too_deep)
}

/// `None` if it needs more `levels`, of which it takes one itself.
fn table_to_json(table: &dyn TableLike, levels: usize) -> Option<Map<String, Value>> {
    let levels = levels.checked_sub(1)?;
    let to_json = |item: &Item| match item {
        Item::None => Some(Value::Null),
        Item::Value(value) => value_to_json(value, levels),
        Item::Table(table) => table_to_json(table, levels).map(Value::from),
        Item::ArrayOfTables(tables) => {
            tables.iter().map(|table| table_to_json(table, levels.checked_sub(1)?)).collect()
        }
    };
    table.iter().map(|(key, item)| Some((key.to_owned(), to_json(item)?))).collect()
}

fn value_to_json(value: &toml_edit::Value, levels: usize) -> Option<Value> {
    use toml_edit::Value as Toml;
    Some(match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(date) => date.value().to_string().into(),
        Toml::Array(values) => {
            let levels = levels.checked_sub(1)?;
            values.iter().map(|value| value_to_json(value, levels)).collect::<Option<_>>()?
        }
        Toml::InlineTable(table) => table_to_json(table, levels)?.into(),
    })
}

pub fn assign(text: &str, key: &str, value: Option<&str>, line_end: &str) -> Option<Splice> {
    let document = Document::parse(text).ok()?;
    let end_of_line = |offset: usize| text[offset..].find('\n').map_or(text.len(), |newline| offset + newline + 1);
    Some(match (document.get_key_value(key), value) {
        (Some((_, item)), Some(value)) => Splice { span: item.as_value()?.span()?, text: value.to_owned() },
        (Some((key, item)), None) => {
            let line_start = text[..key.span()?.start].rfind('\n').map_or(0, |newline| newline + 1);
            Splice { span: line_start..end_of_line(item.as_value()?.span()?.end), text: String::new() }
        }
        (None, value) => {
            // After the last top-level value, and so before the first table.
            let ends = document.iter().filter_map(|(_, item)| Some(item.as_value()?.span()?.end));
            let at = ends.max().map_or(0, end_of_line);
            Splice { span: at..at, text: format!("{key} = {}{line_end}", value?) }
        }
    })
}

/// Always on one line, so that no text in a value can pass for a closing fence.
pub fn write(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Object(_) => None,
        // JSON's forms are TOML's too, but for this one character.
        _ => Some(value.to_string().replace('\u{7f}', "\\u007f")),
    }
}
