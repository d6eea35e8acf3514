//! A file as its front matter's fields and its body.

use serde_json::{Map, Value};
use shared::ids::FieldName;

use crate::{
    address, density,
    front_matter::{self, Fields, FrontMatter, Syntax},
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SourceError {
    pub line: usize,
    pub cause: String,
}

#[derive(Clone, Debug)]
pub struct Page<'a> {
    source: &'a str,
    front_matter: Option<FrontMatter>,
    body_start: usize,
    fields: Fields,
}

impl<'a> Page<'a> {
    pub fn parse(source: &'a str) -> Result<Self, SourceError> {
        density::check(source)?;
        let (front_matter, body_start) = front_matter::locate(source)?;
        let fields = front_matter.as_ref().map_or_else(|| Ok(Fields::default()), |found| found.read(source))?;
        let page = Self { source, front_matter, body_start, fields };
        address::check_aliases(&page).map(|()| page)
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    pub fn body(&self) -> &'a str {
        &self.source[self.body_start..]
    }

    /// The front matter. TOML's dates are given as text.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// A front matter value. Keys match in any letter case, as they do in Hugo.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.get(self.key_of(name)?)
    }

    /// The body, or a front matter value that is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        if name == FieldName::BODY { Some(self.body()) } else { self.field(name)?.as_str() }
    }

    /// A yes or a no, however it is spelt. Any other value is `None`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        as_flag(self.field(name)?)
    }

    /// Whether the page lets itself be in the public copy. A value that is not a clear yes is a no.
    pub fn allows_public_discovery(&self) -> bool {
        let is_the_key = |key: &str| key.replace(['_', '-'], "").eq_ignore_ascii_case("publicDiscovery");
        // Zola keeps custom keys under [extra], and Hugo under [params].
        let nested = ["extra", "params"].into_iter().filter_map(|table| self.field(table)?.as_object()).flatten();
        self.fields.iter().chain(nested).all(|(key, value)| !is_the_key(key) || as_flag(value) == Some(true))
    }

    /// The source of a page with no fields yet.
    pub fn blank(toml: bool) -> &'static str {
        if toml { "+++\n+++\n" } else { "---\n---\n" }
    }

    /// The source of a new page, with YAML front matter.
    pub fn compose(fields: &[(&str, Value)], body: &str) -> String {
        let lines: String = fields.iter().map(|(name, value)| front_matter::yaml_line(name, value)).collect();
        format!("---\n{lines}---\n{body}")
    }

    /// The source with another body.
    pub fn with_body(&self, body: &str) -> String {
        let head = &self.source[..self.body_start];
        match self.front_matter {
            // The file ended on its closing fence.
            Some(_) if !head.ends_with('\n') && !body.is_empty() => [head, self.line_end(), body].concat(),
            Some(_) => [head, body].concat(),
            // The body must never be taken for front matter: that would set any field.
            None if front_matter::opens(body) => self.with_blank_front_matter(body),
            None => [head, body].concat(),
        }
    }

    /// The source with one front matter value assigned or removed. Only that value's lines change.
    pub fn with_field(&self, name: &str, value: Option<&Value>) -> Result<String, SourceError> {
        self.assigned(name, value, false)
    }

    /// The same for a date, which is written without quotes so that generators take it for one.
    pub fn with_date(&self, name: &str, date: &str) -> Result<String, SourceError> {
        self.assigned(name, Some(&date.into()), front_matter::is_date(date))
    }

    fn assigned(&self, name: &str, value: Option<&Value>, is_bare: bool) -> Result<String, SourceError> {
        let Some(front_matter) = &self.front_matter else {
            return match value {
                Some(_) => Page::parse(&self.with_blank_front_matter(self.body()))?.assigned(name, value, is_bare),
                None => Ok(self.source.to_owned()),
            };
        };
        let key = self.key_of(name).unwrap_or(name);
        let mut expected = self.fields().clone();
        let before = match value {
            Some(value) => expected.insert(key.to_owned(), value.clone()),
            None => expected.remove(key),
        };
        if before.as_ref() == value {
            return Ok(self.source.to_owned());
        }
        // Reading the result back catches layouts that a change of a few lines would corrupt.
        front_matter
            .assign(self.source, key, value, is_bare, self.line_end())
            .filter(|edited| {
                Page::parse(edited).is_ok_and(|page| *page.fields == expected && page.body() == self.body())
            })
            .ok_or_else(|| SourceError {
                line: 1,
                cause: format!("`{name}` cannot be changed apart from the rest of the front matter. Edit the file"),
            })
    }

    /// How this file ends its lines.
    pub fn line_end(&self) -> &'static str {
        if self.source.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    }

    fn with_blank_front_matter(&self, body: &str) -> String {
        let fence = [Syntax::Yaml.fence(), self.line_end()].concat();
        [&self.source[..self.body_start], &fence, &fence, body].concat()
    }

    fn key_of<'s>(&'s self, name: &'s str) -> Option<&'s str> {
        if self.fields.contains_key(name) {
            return Some(name);
        }
        self.fields.keys().map(String::as_str).find(|key| key.eq_ignore_ascii_case(name))
    }
}

/// Reads `true`, `yes`, `on` and `1`, and their opposites, in any letter case, quoted or not.
pub fn as_flag(value: &Value) -> Option<bool> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_ascii_lowercase());
    match text.as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}
