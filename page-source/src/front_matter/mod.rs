//! Finds a file's front matter, and hands it to the module for its syntax.

#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use std::{ops::Range, rc::Rc};

use serde_json::{Map, Value};
use shared::{ids::FieldName, line_ends::line_at, recent::Recent};

use crate::SourceError;

pub type Fields = Rc<Map<String, Value>>;

/// TOML's parser needs a hundred times as much. What YAML's aliases repeat counts too.
const MOST_BYTES: usize = 128 * 1024;
/// Whatever reads a value recurses on it.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Yaml,
    Toml,
}

impl Syntax {
    pub fn fence(self) -> &'static str {
        match self {
            Self::Yaml => "---",
            Self::Toml => "+++",
        }
    }

    fn read(self, text: &str) -> Result<Fields, SourceError> {
        Ok(Rc::new(match self {
            Self::Yaml => yaml::read(text)?,
            Self::Toml => toml::read(text)?,
        }))
    }

    fn opened_by(line: &str) -> Option<Self> {
        match line.trim() {
            "---" | "---yaml" | "---yml" => Some(Self::Yaml),
            "+++" => Some(Self::Toml),
            _ => None,
        }
    }

    fn is_closed_by(self, line: &str) -> bool {
        line.trim_end() == self.fence() || (self == Self::Yaml && line.trim_end() == "...")
    }
}

#[derive(Clone, Debug)]
pub struct FrontMatter {
    syntax: Syntax,
    /// The lines between the fences.
    span: Range<usize>,
}

/// A change to the text between the fences.
struct Splice {
    span: Range<usize>,
    text: String,
}

/// Generators let a byte-order mark and blank lines come before the fence.
fn skip_leading_space(source: &str) -> &str {
    source.trim_start_matches(|c: char| c == '\u{feff}' || c.is_whitespace())
}

/// Whether any generator could take the start of this text for front matter.
pub fn opens(text: &str) -> bool {
    let text = skip_leading_space(text);
    ["---", "+++"].iter().any(|fence| text.starts_with(fence)) || opens_json_or_org(text)
}

fn opens_json_or_org(text: &str) -> bool {
    text.starts_with("#+") || text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// Returns the front matter, if any, and where the body starts.
pub fn locate(source: &str) -> Result<(Option<FrontMatter>, usize), SourceError> {
    let text = skip_leading_space(source);
    let mut offset = source.len() - text.len();
    let fault = |cause: &str| SourceError { line: line_at(source, source.len() - text.len()), cause: cause.to_owned() };
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    let Some(syntax) = Syntax::opened_by(opening) else {
        // Read as body text, unread front matter would be public, its draft flag and all.
        if opening.trim_end().contains('\r') && opens(text) {
            return Err(fault("the lines end in a lone carriage return. Save the file with LF or CRLF line ends"));
        }
        let names_a_language = |rest: &str| rest.trim_start().starts_with(|c: char| c.is_ascii_alphabetic());
        if opens_json_or_org(text) || opening.strip_prefix("---").is_some_and(names_a_language) {
            return Err(fault("front matter must be YAML between --- lines or TOML between +++ lines"));
        }
        return Ok((None, source.len() - source.trim_start_matches('\u{feff}').len()));
    };
    offset += opening.len();
    let start = offset;
    for line in lines {
        if syntax.is_closed_by(line) {
            if offset - start > MOST_BYTES {
                return Err(fault("front matter holds at most 128 KiB. Move long text to the body"));
            }
            return Ok((Some(FrontMatter { syntax, span: start..offset }), offset + line.len()));
        }
        offset += line.len();
    }
    Err(fault(&format!("the front matter has no closing {} line", syntax.fence())))
}

impl FrontMatter {
    pub fn read(&self, source: &str) -> Result<Fields, SourceError> {
        thread_local! {
            /// Each step of a command reads the page for itself.
            static RECENT: Recent<Syntax, Result<Fields, SourceError>> = Recent::default();
        }
        let fields = RECENT.with(|recent| recent.get(self.syntax, &source[self.span.clone()], Syntax::read));
        fields.map_err(|error| SourceError { line: line_at(source, self.span.start) + error.line - 1, ..error })
    }

    pub fn assign(
        &self,
        source: &str,
        key: &str,
        value: Option<&Value>,
        is_bare: bool,
        line_end: &str,
    ) -> Option<String> {
        let written = match (value, self.syntax) {
            (None, _) => None,
            (Some(Value::String(text)), _) if is_bare => Some(text.clone()),
            (Some(value), Syntax::Yaml) => Some(yaml::write(value)),
            (Some(value), Syntax::Toml) => Some(toml::write(value)?),
        };
        let value = written.as_deref();
        let text = &source[self.span.clone()];
        let splice = match self.syntax {
            Syntax::Yaml => yaml::assign(text, key, value, line_end),
            Syntax::Toml => toml::assign(text, key, value, line_end)?,
        };
        let (start, end) = (self.span.start + splice.span.start, self.span.start + splice.span.end);
        Some([&source[..start], &splice.text, &source[end..]].concat())
    }
}

pub fn yaml_line(key: &str, value: &Value) -> String {
    let date = value.as_str().filter(|text| key != FieldName::TITLE && is_date(text));
    format!("{key}: {}\n", date.map_or_else(|| yaml::write(value), str::to_owned))
}

pub fn is_date(text: &str) -> bool {
    text.parse::<toml_edit::Datetime>().is_ok_and(|parsed| parsed.date.is_some() && parsed.to_string() == text)
}
