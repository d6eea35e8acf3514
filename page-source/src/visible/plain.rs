//! Markdown as the words that it shows.

use std::borrow::Cow;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::Value;
use shared::{policy::Kind, reading::value_as_text};

use super::{Dialect, heading_id, is_tag_line};

/// Markdown that shows a field's value. Unless the field holds Markdown, that is the very text.
pub fn field_as_markdown(value: &Value, kind: Kind) -> String {
    let text = value_as_text(value);
    if kind == Kind::Markdown {
        return text;
    }
    let mut line = String::new();
    push_words(&mut line, &text);
    line.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}

/// The text of some visible Markdown, without markup or link targets: a line for each block, with
/// single spaces.
pub fn plain_text(markdown: &str, dialect: Dialect) -> String {
    let dialect = dialect.shown_by(markdown);
    let markdown = if dialect.is_mdx { Cow::Owned(as_common_mark(markdown)) } else { Cow::Borrowed(markdown) };
    // A link's definition may be in another section.
    let link_anyway = |link: BrokenLink| (link.link_type != LinkType::Shortcut).then(|| ("".into(), "".into()));
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let (mut text, mut html, mut wraps) = (String::new(), String::new(), false);
    for (event, range) in
        Parser::new_with_broken_link_callback(&markdown, options, Some(link_anyway)).into_offset_iter()
    {
        let is_wrapped = wraps;
        wraps = matches!(event, Event::SoftBreak) || wraps && matches!(event, Event::Start(_));
        match event {
            Event::Text(words) | Event::Code(words) => {
                let follows_unspaced = || text.strip_suffix(' ').is_some_and(|text| text.ends_with(is_unspaced));
                if is_wrapped && words.starts_with(is_unspaced) && follows_unspaced() {
                    text.pop();
                }
                push_words(&mut text, &words);
            }
            Event::End(TagEnd::Heading(_)) => {
                // A draft's heading can still have its id in a comment.
                let is_comment =
                    heading_id::last_braces(&markdown[range.clone()]).is_some_and(|it| it.starts_with("/*"));
                let is_cut = is_comment || heading_id::attributes(&markdown[range]).is_some();
                text.truncate(is_cut.then(|| text.rfind(['{', '\n'])).flatten().unwrap_or(text.len()));
                end_line(&mut text);
            }
            Event::Html(line) => html += &line,
            Event::End(TagEnd::HtmlBlock) => {
                push_html(&mut text, &std::mem::take(&mut html));
                end_line(&mut text);
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => push_words(&mut text, " "),
            Event::InlineHtml(tag) if tag.starts_with("<br") => push_words(&mut text, " "),
            Event::InlineHtml(tag) if dialect.is_mdx => {
                captions(&tag).for_each(|caption| push_words(&mut text, &format!(" {caption} ")))
            }
            Event::Start(Tag::Item | Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow) => {
                end_line(&mut text)
            }
            _ => {}
        }
    }
    text.truncate(text.trim_end().len());
    text
}

/// MDX gives indentation no meaning, and has Markdown inside components and `:::` notes.
fn as_common_mark(mdx: &str) -> String {
    let mut markdown = String::with_capacity(mdx.len());
    for line in mdx.lines().map(str::trim_start) {
        let note_title = line.strip_prefix(":::").map(|note| note.split_once(['[', ' ']).unwrap_or_default().1);
        markdown += note_title.map_or(line, |title| title.trim_end_matches(']'));
        markdown += if note_title.is_some() || is_tag_line(line) { "\n\n" } else { "\n" };
    }
    markdown
}

fn push_html(text: &mut String, html: &str) {
    let mut pieces = html.split('<');
    let mut words = pieces.next().unwrap_or_default().to_owned();
    for (tag, after) in pieces.map(|piece| piece.split_once('>').unwrap_or(("", piece))) {
        words.extend(captions(tag).chain([after]).flat_map(|part| [" ", part]));
    }
    push_words(text, &html_escape::decode_html_entities(&words));
}

/// The properties that a component shows as text.
fn captions(tag: &str) -> impl Iterator<Item = &str> {
    let is_component = tag.trim_start_matches('<').starts_with(char::is_uppercase);
    let names = ["title=\"", "label=\"", "description=\""].into_iter().filter(move |_| is_component);
    names.filter_map(|name| {
        tag.split_once(name).filter(|(before, _)| before.ends_with(char::is_whitespace))?.1.split('"').next()
    })
}

fn push_words(text: &mut String, words: &str) {
    for c in words.chars() {
        if !c.is_whitespace() && !c.is_control() {
            text.push(c);
        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
            text.push(' ');
        }
    }
}

/// Chinese and Japanese, whose lines wrap without a space.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

fn end_line(text: &mut String) {
    text.truncate(text.trim_end().len());
    if !text.is_empty() {
        text.push('\n');
    }
}
