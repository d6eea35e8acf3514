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
    visible::{Dialect, Region, heading_id, is_tag_line, may_hide, push_id, regions},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub level: u8,
    pub text: String,
    /// Empty where the generator makes none, as for an emoji.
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
        let shown = Shown::of(markdown, dialect.shown_by(markdown));
        let mut events = Parser::new_ext(&shown.text, Options::empty()).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Event::Start(Tag::Heading { level, .. }) = event else { continue };
            let (level, start) = (level as u8, markdown.floor_char_boundary(shown.offset_in_source(range.start)));
            let inside = events.by_ref().map(|(event, _)| event);
            let mut text = words(inside.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))));
            let attributes = heading_id::attributes(&shown.text[range]);
            if let Some((title, _)) = attributes.and_then(|_| text.rsplit_once('{')) {
                text.truncate(title.trim_end().len());
            }
            while let Some(earlier) = unclosed.pop_if(|earlier| headings[*earlier].level >= level) {
                headings[earlier].range.end = start;
            }
            unclosed.push(headings.len());
            let anchor = anchors.next(&text, attributes.and_then(heading_id::id_among));
            headings.push(Heading { level, text: text.trim().to_owned(), anchor, range: start..markdown.len() });
        }
        Self { headings, length: markdown.len() }
    }

    /// Where the section under this anchor is, with its subsections.
    pub fn section(&self, anchor: &str) -> Option<Range<usize>> {
        self.headings.iter().find(|heading| heading.anchor == anchor).map(|heading| heading.range.clone())
    }

    /// Cuts the text at every heading. The first part has none, and may be empty. Nor has one without an anchor.
    pub fn parts(&self) -> impl Iterator<Item = (Option<&Heading>, Range<usize>)> {
        let headings = [None].into_iter().chain(self.headings.iter().map(Some));
        let ends = self.headings.iter().map(|heading| heading.range.start).chain([self.length]);
        headings.zip(ends).map(|(heading, end)| {
            (
                heading.filter(|heading| !heading.anchor.is_empty()),
                heading.map_or(0, |heading| heading.range.start)..end,
            )
        })
    }
}

/// What a visitor sees, so that a draft and its public copy have the same anchors. Spaces stand in for
/// whatever CommonMark would misread.
struct Shown<'a> {
    text: Cow<'a, str>,
    /// Where the text goes on after each hidden part: here, and in the source.
    resumptions: Vec<(usize, usize)>,
}

impl<'a> Shown<'a> {
    fn of(markdown: &'a str, dialect: Dialect) -> Self {
        if !may_hide(markdown, dialect) {
            return Self { text: markdown.into(), resumptions: Vec::new() };
        }
        let (mut text, mut resumptions, mut kept_from) = (String::with_capacity(markdown.len()), Vec::new(), 0);
        for (range, region) in regions(markdown, dialect) {
            text += &markdown[kept_from..range.start];
            kept_from = range.end;
            let part = &markdown[range.clone()];
            if region == Region::Hidden {
                push_id(&mut text, markdown, range, dialect);
                resumptions.push((text.len(), kept_from));
            } else {
                push_or_blank(&mut text, part, dialect.is_mdx && part.contains('\n'));
            }
        }
        text += &markdown[kept_from..];
        if dialect.is_mdx {
            for line in std::mem::take(&mut text).split_inclusive('\n') {
                push_or_blank(&mut text, line, is_tag_line(line));
            }
        }
        Self { text: text.into(), resumptions }
    }

    fn offset_in_source(&self, at: usize) -> usize {
        let passed = &self.resumptions[..self.resumptions.partition_point(|(here, _)| *here <= at)];
        passed.last().map_or(at, |(here, in_source)| in_source + at - here)
    }
}

fn push_or_blank(text: &mut String, part: &str, is_blanked: bool) {
    if is_blanked {
        text.extend(part.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    } else {
        *text += part;
    }
}

fn words<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut text = String::new();
    for event in events {
        match event {
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text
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
            Generator::Hugo if github_slug(text).is_empty() => "heading".to_owned(),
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
        assert_eq!(anchors("## 🎉\n## 🎉", Generator::Hugo, false), ["heading", "heading-1"]);
        let rest = ["again", "again-1", "again-1-1", "own", "a-b"];
        assert_eq!(anchors(page, Generator::Hugo, false), [&["rust-1850", "vecnew-é"][..], &rest].concat());
        assert_eq!(anchors(page, Generator::Zola, false), [&["rust-1-85-0", "vec-new-e"][..], &rest].concat());
    }

    #[test]
    fn a_comment_states_an_id_only_where_the_site_reads_one_and_a_draft_agrees_with_its_public_copy() {
        use Generator::{Astro, Docusaurus, Hugo, Other};
        for (heading, generator, is_mdx, anchor) in [
            ("## `use(a)` {/*use*/}", Other, false, "use"),
            ("> ## A {/*_b_*/} ", Astro, true, "_b_"),
            ("## A <!-- #my-id -->", Other, false, "my-id"),
            ("## A {/* #My.id secret */}", Docusaurus, true, "My.id"),
            ("A <!-- #my-id -->\n---", Docusaurus, true, "my-id"),
            ("## A {/*secret*/}", Docusaurus, true, "a"),
            ("## A <!-- #secret --> b", Docusaurus, true, "a--b"),
            ("## A {/* secret */}", Other, false, "a"),
            ("## A {/*SECRET*/}", Other, false, "a"),
            ("## A <!-- #1 secret -->", Other, false, "a"),
            ("## A <!-- #secret -->", Hugo, false, "a"),
            ("## A<!-- a\n\nsecret -->b {.wide}", Hugo, false, "ab"),
            ("## A {#__init__}", Hugo, false, "__init__"),
            ("## A \\{#escaped\\}", Astro, true, "escaped"),
            ("<Note>\n## A {/*b*/}\n</Note>\n\nText {/*secret*/}", Other, false, "b"),
        ] {
            let (page, dialect) = (format!("<!-- secret -->\n\nIntro\n\n{heading}\n"), Dialect { generator, is_mdx });
            let public = crate::visible_with_ids(&page, dialect);
            assert!(!public.to_lowercase().contains("secret"), "{public}");
            for text in [&page, &page.replace('\n', "\r\n"), &public] {
                assert_eq!(anchors(text, generator, is_mdx), [anchor], "{text}");
                let section = Outline::of(text, dialect).section(anchor).unwrap();
                assert!(text[section].starts_with(['#', 'A']), "{text}");
            }
        }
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
