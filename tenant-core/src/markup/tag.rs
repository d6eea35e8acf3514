//! Splits one HTML or JSX tag into its name and attributes.

use std::{cell::LazyCell, ops::Range};

pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    /// False if another `<` or the end of the text came before its `>`.
    pub is_closed: bool,
    pub span: Range<usize>,
}

pub struct Attribute<'a> {
    pub name: String,
    pub value: &'a str,
    pub span: Range<usize>,
}

/// Reads a tag as a browser would, but stops at any further `<`, which is then judged itself.
pub fn read_tag(text: &str, start: usize) -> Tag<'_> {
    let end = text[start + 1..].find('<').map_or(text.len(), |next| start + 1 + next);
    let until = |from: usize, stops: &dyn Fn(char) -> bool| text[from..end].find(stops).map_or(end, |at| from + at);
    let is_space = |c: char| c.is_ascii_whitespace();
    // In a block quote, a `>` that starts a line is Markdown's, and the tag goes on after it.
    let is_quoted = LazyCell::new(|| {
        text[..start].rsplit('\n').next().is_some_and(|line| {
            line.trim_start_matches(|c: char| !c.is_alphabetic() && !"<>".contains(c)).starts_with('>')
        })
    });
    let skip = |from: usize, is_skipped: &dyn Fn(char) -> bool| {
        let mut at = until(from, &|c| !is_skipped(c));
        let has_new_line = text[from..at].contains('\n');
        while text[at..end].starts_with('>') && has_new_line && *is_quoted {
            at = until(at + 1, &|c| !is_skipped(c));
        }
        at
    };
    let mut at = until(start + 1, &|c| is_space(c) || c == '/' || c == '>');
    let (name, mut attributes) = (&text[start + 1..at], Vec::new());
    loop {
        at = skip(at, &|c| is_space(c) || c == '/');
        if at == end || text[at..].starts_with('>') {
            return Tag { name, attributes, is_closed: at < end, span: start..end.min(at + 1) };
        }
        let first = text[at..].chars().next().map_or(0, char::len_utf8);
        let name_end = until(at + first, &|c| is_space(c) || "/>=".contains(c));
        let name = text[at..name_end].to_ascii_lowercase();
        at = skip(name_end, &is_space);
        let mut span = at..at;
        if text[at..end].starts_with('=') {
            at = skip(at + 1, &is_space);
            span = match text[at..end].chars().next() {
                Some(quote @ ('"' | '\'')) => at + 1..until(at + 1, &|c| c == quote),
                _ => at..until(at, &|c| is_space(c) || c == '>'),
            };
            at = if span.start > at { end.min(span.end + 1) } else { span.end };
        }
        attributes.push(Attribute { name, value: &text[span.clone()], span });
    }
}
