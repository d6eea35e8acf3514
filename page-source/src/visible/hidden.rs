//! The syntax that a visitor never sees: comments, scripts, styles and MDX's imports.

use shared::policy::Generator;

use super::{
    Dialect,
    mdx::is_component,
    module::module_length,
    regions::{backticks, inline_code_length},
};

/// Is asked about each character outside code, in order.
pub struct Hidden<'a> {
    text: &'a str,
    dialect: Dialect,
    /// In MDX, JavaScript's comments count inside braces and inside tags.
    open_braces: usize,
    in_tag: bool,
    /// An opener after the last of its closers is only text.
    last_template_closer: usize,
    last_script_closer: usize,
}

impl<'a> Hidden<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let [last_template_closer, last_script_closer] = [('#', '}'), ('*', '/')].map(|(first, last)| {
            // Searching backwards is far quicker for one character than for two.
            text.rmatch_indices(last).find(|(at, _)| text[..*at].ends_with(first)).map_or(0, |(at, _)| at - 1)
        });
        Self { text, dialect, open_braces: 0, in_tag: false, last_template_closer, last_script_closer }
    }

    pub fn length_at(&mut self, at: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(at);
        let first = *rest.as_bytes().first()?;
        let length = match first {
            b'<' if rest.starts_with("<!--") => Some(through(rest, 2, "-->")),
            b'<' => element_length(rest, self.dialect),
            b'{' if rest.starts_with("{#") => self.hash_comment_length(at),
            b'{' if rest.starts_with("{%") => liquid_comment_length(rest),
            b'{' if self.dialect.is_mdx => comment_expression_length(rest),
            b'/' if (self.in_tag || self.open_braces > 0) && before.ends_with(char::is_whitespace) => {
                (rest.starts_with("/* ") && at < self.last_script_closer).then(|| through(rest, 2, "*/"))
            }
            b'[' if starts_line(self.text, before.trim_end_matches([' ', '>']).len()) => link_comment_length(rest),
            b'i' | b'e' if self.dialect.is_mdx && starts_line(self.text, at) => module_length(before, rest),
            _ => None,
        };
        match first {
            _ if length.is_some() || !self.dialect.is_mdx => {}
            b'<' => self.in_tag = rest[1..].starts_with(char::is_alphabetic),
            b'>' => self.in_tag = false,
            b'{' => self.open_braces += 1,
            b'}' => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        length
    }

    /// Tera's and Nunjucks's `{# note #}`, which is not a heading's `{#id}`.
    fn hash_comment_length(&self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let first_brace =
            rest[2..].find(['{', '}', '\n']).map(|index| index + 2).filter(|&index| rest[index..].starts_with('}'));
        let is_id = first_brace.is_some_and(|index| !rest[2..index].ends_with('#'));
        let closes = at + 2 <= self.last_template_closer && self.dialect.generator != Generator::Hugo;
        (closes && !is_id).then(|| through(rest, 2, "#}"))
    }
}

pub fn starts_line(text: &str, at: usize) -> bool {
    at == 0 || text.as_bytes()[at - 1] == b'\n'
}

/// The length up to and including `closer`, or of all the text if it never closes.
fn through(text: &str, from: usize, closer: &str) -> usize {
    text[from..].find(closer).map_or(text.len(), |start| from + start + closer.len())
}

fn element_length(text: &str, dialect: Dialect) -> Option<usize> {
    if !is_named(&text[1..], "template", dialect) {
        return script_or_style_length(text, dialect);
    }
    // Templates nest, and a tag in a comment, a script or backticks counts for nothing.
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(start) = text[at..].find(['<', '`']) {
        let rest = &text[at + start..];
        let length = if rest.starts_with('`') {
            inline_code_length(rest).unwrap_or_else(|| backticks(rest))
        } else if is_named(&rest[1..], "template", dialect) {
            let opening = through(rest, 0, ">");
            // Vue lets one close itself.
            let may_be_vue = dialect.generator == Generator::Other && rest[..opening].ends_with("/>");
            depth += usize::from(!may_be_vue && !closes_itself(&rest[..opening], dialect));
            opening
        } else if rest.starts_with("</") && is_named(&rest[2..], "template", dialect) {
            depth -= 1;
            through(rest, 0, ">")
        } else if rest.starts_with("<!--") {
            through(rest, 2, "-->")
        } else {
            script_or_style_length(rest, dialect).unwrap_or(1)
        };
        at += start + length;
        if depth == 0 {
            return Some(at);
        }
    }
    Some(text.len())
}

fn script_or_style_length(text: &str, dialect: Dialect) -> Option<usize> {
    let name = ["script", "style"].into_iter().find(|name| is_named(&text[1..], name, dialect))?;
    let opening = through(text, 0, ">");
    if closes_itself(&text[..opening], dialect) {
        return Some(opening);
    }
    let closing = text.match_indices("</").find(|(start, _)| is_named(&text[start + 2..], name, dialect));
    Some(closing.map_or(text.len(), |(start, _)| through(text, start, ">")))
}

fn is_named(tag: &str, name: &str, dialect: Dialect) -> bool {
    tag.split_at_checked(name.len()).is_some_and(|(found, rest)| {
        found.eq_ignore_ascii_case(name)
            && !(dialect.is_mdx && is_component(found))
            && rest.starts_with(|c: char| c.is_whitespace() || matches!(c, '>' | '/'))
    })
}

fn closes_itself(tag: &str, dialect: Dialect) -> bool {
    dialect.is_mdx && tag.ends_with("/>")
}

/// An MDX expression that starts with comments. All of it is hidden.
fn comment_expression_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        let rest = text[at..].trim_start();
        let closer = match rest.get(..2) {
            Some("/*") => "*/",
            Some("//") => "\n",
            _ => return (at > 1).then(|| through(text, at, "}")),
        };
        at = through(text, text.len() - rest.len() + 2, closer);
    }
}

fn liquid_comment_length(text: &str) -> Option<usize> {
    let is_tag = |text: &str, name| {
        let rest = text[2..].trim_start_matches(['-', ' ', '\n']).strip_prefix(name);
        rest.is_some_and(|rest| name == "#" || !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    if is_tag(text, "comment") {
        // These nest too.
        let mut depth = 0;
        let closing = text.match_indices("{%").find(|(start, _)| {
            depth += i32::from(is_tag(&text[*start..], "comment")) - i32::from(is_tag(&text[*start..], "endcomment"));
            depth == 0
        });
        return Some(closing.map_or(text.len(), |(start, _)| through(text, start, "%}")));
    }
    is_tag(text, "#").then(|| through(text, 2, "%}"))
}

/// `[//]: # (a note)` defines a link that nothing uses, which is how plain Markdown spells a comment.
fn link_comment_length(text: &str) -> Option<usize> {
    let (_, target) = text.split_at(text.find([']', '\n'])?);
    let target = target.strip_prefix("]:")?.trim_start_matches(' ');
    let note = target.strip_prefix("<>").or(target.strip_prefix('#'))?;
    if !note.is_empty() && !note.starts_with(|c: char| c.is_whitespace() || "(\"'".contains(c)) {
        return None;
    }
    // A note that opens with a bracket or a quote may run over several lines.
    let closer = match note.trim_start_matches(' ').chars().next() {
        Some('(') => Some(')'),
        quote => quote.filter(|quote| "\"'".contains(*quote)),
    };
    let mut length = text.len() - note.len();
    for (index, line) in note.split_inclusive('\n').enumerate() {
        if index > 0 && line.trim().is_empty() {
            break;
        }
        if closer.is_none_or(|closer| line.trim_end().ends_with(closer)) {
            return Some(length + line.trim_end().len());
        }
        length += line.len();
    }
    Some(length)
}
