//! A body's headings, with the anchors that the site's generator gives them.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    ops::Range,
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use shared::policy::Generator;

use crate::{
    address::spelling::{ascii_slug, github_slug},
    visible::{Dialect, Region, is_tag_line, may_hide, regions},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub level: u8,
    pub text: String,
    pub anchor: String,
    /// From the heading to the next one of the same or a higher level.
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub headings: Vec<Heading>,
    length: usize,
}

impl Outline {
    pub fn of(markdown: &str, dialect: Dialect) -> Self {
        let mut anchors = Anchors { generator: dialect.generator, ..Anchors::default() };
        let (mut headings, mut unclosed) = (Vec::<Heading>::new(), Vec::<usize>::new());
        let masked = masked(markdown, dialect);
        let mut events = Parser::new_ext(&masked, Options::empty()).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Event::Start(Tag::Heading { level, .. }) = event else { continue };
            let (level, start) = (level as u8, markdown.floor_char_boundary(range.start));
            let inside = events.by_ref().map(|(event, _)| event);
            let (text, stated) =
                text_and_id(inside.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))));
            while let Some(earlier) = unclosed.pop_if(|earlier| headings[*earlier].level >= level) {
                headings[earlier].range.end = start;
            }
            unclosed.push(headings.len());
            let anchor = anchors.next(&text, stated);
            headings.push(Heading { level, text: text.trim().to_owned(), anchor, range: start..markdown.len() });
        }
        Self { headings, length: markdown.len() }
    }

    /// Where the section under this anchor is, with its subsections.
    pub fn section(&self, anchor: &str) -> Option<Range<usize>> {
        self.headings.iter().find(|heading| heading.anchor == anchor).map(|heading| heading.range.clone())
    }

    /// Cuts the text at every heading. The first part has none, and may be empty.
    pub fn parts(&self) -> impl Iterator<Item = (Option<&Heading>, Range<usize>)> {
        let headings = [None].into_iter().chain(self.headings.iter().map(Some));
        let ends = self.headings.iter().map(|heading| heading.range.start).chain([self.length]);
        headings.zip(ends).map(|(heading, end)| (heading, heading.map_or(0, |heading| heading.range.start)..end))
    }
}

/// The text with spaces in place of whatever CommonMark would misread, so that offsets still hold.
fn masked(markdown: &str, dialect: Dialect) -> Cow<'_, str> {
    if !may_hide(markdown, dialect) {
        return markdown.into();
    }
    let mut bytes = markdown.as_bytes().to_vec();
    let mut blank = |range: Range<usize>| {
        bytes[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    };
    for (range, region) in regions(markdown, dialect) {
        if region == Region::Hidden || dialect.is_mdx && markdown[range.clone()].contains('\n') {
            blank(range);
        }
    }
    let mut start = 0;
    for line in markdown.split_inclusive('\n').filter(|_| dialect.is_mdx) {
        if is_tag_line(line) {
            blank(start..start + line.len());
        }
        start += line.len();
    }
    // Only whole characters were blanked.
    String::from_utf8(bytes).unwrap_or_default().into()
}

/// Reads `Title {#id .class}`. Other braces are part of the title.
fn text_and_id<'a>(events: impl Iterator<Item = Event<'a>>) -> (String, Option<String>) {
    let (mut text, mut after_code) = (String::new(), 0);
    for event in events {
        match event {
            Event::Text(words) => text += &words,
            Event::Code(code) => {
                text += &code;
                after_code = text.len();
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    let braces = text[after_code..].strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    let stated = braces.and_then(|(before, attributes)| {
        let id = attributes.split([' ', ':']).find_map(|attribute| attribute.strip_prefix('#'))?;
        (!id.is_empty()).then(|| (after_code + before.len(), id.to_owned()))
    });
    text.truncate(stated.as_ref().map_or(text.len(), |(length, _)| *length));
    (text, stated.map(|(_, id)| id))
}

#[derive(Default)]
struct Anchors {
    generator: Generator,
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Anchors {
    fn next(&mut self, text: &str, stated: Option<String>) -> String {
        let slug = stated.unwrap_or_else(|| match self.generator {
            Generator::Zola | Generator::Eleventy => ascii_slug(text),
            _ => github_slug(text),
        });
        let repeats = self.repeats.entry(slug.clone()).or_default();
        let mut anchor = slug.clone();
        while !self.taken.insert(anchor.clone()) {
            *repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
        anchor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn anchors(markdown: &str, generator: Generator, is_mdx: bool) -> Vec<String> {
        Outline::of(markdown, Dialect { generator, is_mdx }).headings.into_iter().map(|found| found.anchor).collect()
    }

    #[test]
    fn anchors_follow_the_generator() {
        let page =
            "# Rust 1.85.0\n## `Vec::new` é\n## Again\nAgain\n---\n## Again-1\n## Mine {#own .wide}\n## `a {#b}`";
        assert_eq!(anchors("## स्लॉट्स", Generator::Astro, true), ["स्लॉट्स"]);
        let rest = ["again", "again-1", "again-1-1", "own", "a-b"];
        assert_eq!(anchors(page, Generator::Hugo, false), [&["rust-1850", "vecnew-é"][..], &rest].concat());
        assert_eq!(anchors(page, Generator::Zola, false), [&["rust-1-85-0", "vec-new-e"][..], &rest].concat());
    }

    #[test]
    fn code_and_comments_hold_no_headings() {
        let page = "<Tabs>\n```sh\n\n# code\n```\n</Tabs>\n## Real\n{/*\n\n## Draft\n*/}\n<!--\n\n# Draft\n-->\n";
        assert_eq!(anchors(page, Generator::Astro, true), ["real"]);
    }

    #[test]
    fn a_section_runs_to_the_next_heading_of_its_level_or_higher() {
        let page = "intro\r\n## A\r\na\r\n### B\r\nb\r\n# C\r\nc";
        let outline = Outline::of(page, Dialect::default());
        let section = |anchor| outline.section(anchor).map(|range| &page[range]);
        assert_eq!(section("a"), Some("## A\r\na\r\n### B\r\nb\r\n"));
        assert_eq!(section("b"), Some("### B\r\nb\r\n"));
        assert_eq!(section("c"), Some("# C\r\nc"));
        assert_eq!(section("d"), None);
    }
}
