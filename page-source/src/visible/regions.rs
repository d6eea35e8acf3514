//! Finds the parts of a page that are hidden from visitors. Where the syntax is in doubt, it hides.

use std::{iter::Peekable, ops::Range, vec};

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{
    Dialect,
    fences::Fences,
    hidden::{Hidden, starts_line},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Code,
    Hidden,
}

/// In order, and never overlapping.
pub fn regions(text: &str, dialect: Dialect) -> Vec<(Range<usize>, Region)> {
    let (mut code, mut hidden) = (Code::of(text, dialect), Hidden::new(text, dialect));
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(next) = text[at..].chars().next() {
        let region =
            match code.length_at(text, at).or_else(|| (next == '{').then(|| highlighted_length(&text[at..]))?) {
                Some(length) => Some((length, Region::Code)),
                None => hidden.length_at(at).map(|length| (length, Region::Hidden)),
            };
        found.extend(region.map(|(length, region)| (at..at + length, region)));
        at += match region {
            Some((length, _)) => length,
            None if next == '`' => backticks(&text[at..]),
            None if next == '\\'
                && text[at + 1..].starts_with(|c| "`\\<".contains(c) || dialect.is_mdx && c == '{') =>
            {
                2
            }
            None => next.len_utf8(),
        };
    }
    found
}

/// False only if [`regions`] would find nothing hidden. It is several times quicker, since it parses no Markdown.
pub fn may_hide(text: &str, dialect: Dialect) -> bool {
    let mut hidden = Hidden::new(text, dialect);
    dialect.is_mdx
        || text.bytes().enumerate().any(|(at, byte)| b"<{[".contains(&byte) && hidden.length_at(at).is_some())
}

enum Code {
    Parsed(Peekable<vec::IntoIter<Range<usize>>>),
    Scanned(Fences),
}

impl Code {
    fn of(text: &str, dialect: Dialect) -> Self {
        if dialect.is_mdx {
            return Self::Scanned(Fences::default());
        }
        let events = Parser::new_ext(text, Options::ENABLE_FOOTNOTES | Options::ENABLE_TABLES).into_offset_iter();
        let code = events.filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
        Self::Parsed(code.map(|(_, range)| range).collect::<Vec<_>>().into_iter().peekable())
    }

    fn length_at(&mut self, text: &str, at: usize) -> Option<usize> {
        match self {
            Self::Parsed(ranges) => {
                while ranges.next_if(|range| range.start < at).is_some() {}
                ranges.next_if(|range| range.start == at && !range.is_empty()).map(|range| range.len())
            }
            Self::Scanned(fences) => {
                let fenced = starts_line(text, at).then(|| fences.length_of(&text[at..])).flatten();
                fenced.or_else(|| inline_code_length(&text[at..]))
            }
        }
    }
}

pub fn backticks(text: &str) -> usize {
    text.len() - text.trim_start_matches('`').len()
}

/// Only code that closes soon, and in its own paragraph, counts. That keeps this linear.
pub fn inline_code_length(text: &str) -> Option<usize> {
    const LONGEST_BYTES: usize = 500;
    let ticks = Some(backticks(text)).filter(|ticks| (1..LONGEST_BYTES / 2).contains(ticks))?;
    let text = &text[..text.floor_char_boundary(LONGEST_BYTES)];
    let mut at = ticks;
    loop {
        at += text[at..].find(['`', '\n'])?;
        if let Some(next_line) = text[at..].strip_prefix('\n') {
            let next_line = next_line.trim_start_matches([' ', '\t']);
            if next_line.starts_with(|c: char| c.is_ascii_digit() || "\r\n#>|-*+{".contains(c))
                || next_line.starts_with("<!")
                || next_line.starts_with("```")
            {
                return None;
            }
            at += 1;
            continue;
        }
        let run = Some(backticks(&text[at..])).filter(|run| *run > 0)?;
        at += run;
        if run == ticks {
            return Some(at);
        }
    }
}

/// Jekyll's and Hugo's own tags for a sample.
fn highlighted_length(text: &str) -> Option<usize> {
    let is_tag = |text: &str, name: &str| {
        let inside = ["{%", "{{<"].into_iter().find_map(|opener| text.strip_prefix(opener));
        inside.is_some_and(|inside| inside.trim_start_matches(['-', ' ']).starts_with(name))
    };
    if !is_tag(text, "highlight ") {
        return None;
    }
    // Stopping at the next opening tag keeps this linear.
    let mut tags = text.match_indices('{').map(|(start, _)| start).filter(|&start| start > 1);
    let next = tags
        .find(|&start| ["highlight ", "endhighlight", "/highlight"].iter().any(|name| is_tag(&text[start..], name)))?;
    (!is_tag(&text[next..], "highlight ")).then_some(next)
}
