//! What a visitor sees of a page's Markdown.

mod fences;
pub(crate) mod heading_id;
mod hidden;
mod mdx;
mod module;
mod plain;
mod regions;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde_json::Value;
use shared::{
    ids::PagePath,
    policy::{Generator, Kind},
};

pub use self::plain::{field_as_markdown, plain_text};
pub(crate) use self::regions::{Region, may_hide, regions};

/// Which Markdown a page is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialect {
    pub generator: Generator,
    pub is_mdx: bool,
}

impl Dialect {
    pub fn of(generator: Generator, path: &PagePath) -> Self {
        // Docusaurus compiles `.md` files as MDX too.
        Self { generator, is_mdx: generator == Generator::Docusaurus || path.extension().eq_ignore_ascii_case("mdx") }
    }

    /// The dialect in which to show this text. An unknown generator may compile `.md` files as MDX,
    /// as Next.js sites do, and only the text can tell.
    pub fn shown_by(self, text: &str) -> Self {
        Self { is_mdx: self.is_mdx || self.generator == Generator::Other && mdx::shows_mdx(text, self), ..self }
    }
}

/// The Markdown without its comments, scripts, styles and MDX imports. Code keeps all of these.
/// Lines end in `\n`.
pub fn visible_markdown(markdown: &str, dialect: Dialect) -> String {
    visible(markdown, dialect, false)
}

/// The same, but a heading whose id was in a comment has it as `{#id}`, and so keeps its anchor.
pub fn visible_with_ids(markdown: &str, dialect: Dialect) -> String {
    visible(markdown, dialect, true)
}

/// No kind of field is a table, so the keys of a nested one are never shown.
pub fn visible_value(value: &Value, kind: Kind, dialect: Dialect) -> Option<Value> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::Array(values) => Some(values.iter().filter_map(|value| visible_value(value, kind, dialect)).collect()),
        Value::String(text) if kind == Kind::Markdown => Some(visible_with_ids(text, dialect).into()),
        _ => Some(value.clone()),
    }
}

fn visible(markdown: &str, dialect: Dialect, keeps_ids: bool) -> String {
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let dialect = dialect.shown_by(&markdown);
    let (mut visible, mut kept_from) = (String::with_capacity(markdown.len()), 0);
    for (range, _) in regions(&markdown, dialect).into_iter().filter(|(_, region)| *region == Region::Hidden) {
        visible += &markdown[kept_from..range.start];
        kept_from = range.end;
        if keeps_ids {
            push_id(&mut visible, &markdown, range, dialect);
        }
    }
    visible += &markdown[kept_from..];
    visible.drain(..visible.len() - visible.trim_start_matches('\n').len());
    visible
}

/// Adds `{#id}` to what is visible so far, if the hidden part that comes next states a heading's id.
pub(crate) fn push_id(visible: &mut String, markdown: &str, hidden: Range<usize>, dialect: Dialect) {
    let (comment, after) = markdown[hidden.start..].split_at(hidden.len());
    if let Some(id) = heading_id::id_in_comment(visible, comment, after, dialect.generator) {
        visible.extend(["{#", id, "}"]);
    }
}

/// A line that only opens or closes a component. In MDX, Markdown goes on right after it.
pub(crate) fn is_tag_line(line: &str) -> bool {
    line.trim_start().starts_with('<') && line.trim_end().ends_with('>')
}
