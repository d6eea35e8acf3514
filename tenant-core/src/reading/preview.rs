//! A version, rendered for a person to read.

use page_source::{Address, Dialect, visible_markdown};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream};
use shared::{
    command::{Preview, PreviewContent},
    ids::FieldName,
    invisible,
    policy::{Allow, Policy},
};

use super::list::head;
use crate::{
    content::{Item, Text, value_as_text},
    error::Result,
    guard::{Answer, Permit},
};

pub fn preview(permit: &Permit, call: &PreviewContent) -> Result<Answer> {
    let policy = permit.policy;
    let item = Item::load(permit, &call.id)?;
    let version = item.version(permit, call.version.unwrap_or(item.draft))?;
    let (page, content_type) = (version.text.page()?, item.content_type(policy)?);
    let names = content_type
        .fields_that_allow(Allow::Read)
        .map(|(name, _)| name.as_str())
        .filter(|&name| ![FieldName::BODY, FieldName::TITLE].contains(&name));
    let fields: Vec<_> = names.filter_map(|name| Some((name.to_owned(), value_as_text(page.field(name)?)))).collect();
    let address = version.text.address(policy)?;
    let preview = Preview {
        head: head(policy, &item),
        version: version.number,
        title: page.title(policy, &version.text.path, &address, Allow::Read),
        url: Address::on_site(&policy.site, &address.url),
        locale: item.locale,
        fields,
        html: match content_type.allows_field(FieldName::BODY, Allow::Read) {
            true => body_as_html(policy, &version.text)?,
            false => String::new(),
        },
    };
    Answer::touching(&preview, format!("{} version {}", version.text.path, version.number))
}

pub fn body_as_html(policy: &Policy, text: &Text) -> Result<String> {
    Ok(inert_html(&visible_markdown(text.page()?.body(), Dialect::of(policy.site.generator, &text.path))))
}

/// Parses the extensions that generators share, into nothing that needs an id, an attribute or a form control.
pub fn plainly_parsed(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    Parser::new_ext(markdown, extensions).map(|event| match event {
        Event::FootnoteReference(name) => Event::Text(format!("[{name}]").into()),
        Event::Start(Tag::FootnoteDefinition(name)) => Event::Text(format!("[{name}] ").into()),
        Event::End(TagEnd::FootnoteDefinition) => Event::Text("".into()),
        Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
        Event::Start(Tag::Heading { level, .. }) => {
            Event::Start(Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() })
        }
        other => other,
    })
}

/// Every tag in the result is the renderer's own: the author's are shown as text. Pictures are only
/// named, so that nothing is loaded, and only links to the web can be followed.
fn inert_html(markdown: &str) -> String {
    let events = TextMergeStream::new(plainly_parsed(markdown).map(inert)).flat_map(|event| match event {
        Event::Text(text) => with_invisibles_named(&text),
        Event::Code(text) => [vec![own("<code>")], with_invisibles_named(&text), vec![own("</code>")]].concat(),
        other => vec![other],
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn inert(event: Event) -> Event {
    let is_followable = |url: &str| ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme));
    match event {
        Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Html(markup) => Event::Text(markup),
        Event::InlineHtml(markup) => Event::Code(markup),
        // A heading must not pass for the console's own.
        Event::Start(Tag::Heading { level, .. }) => own(&format!("<{}>", lowered(level))),
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lowered(level))),
        // Its title would be a tooltip, which could pass for its address.
        Event::Start(Tag::Link { link_type, dest_url, id, .. }) if is_followable(&dest_url) => {
            Event::Start(Tag::Link { link_type, dest_url, id, title: "".into() })
        }
        Event::Start(Tag::Link { .. }) => own("<a>"),
        Event::Start(Tag::Image { dest_url, .. }) => Event::Text(format!("[Image {dest_url}: ").into()),
        Event::End(TagEnd::Image) => Event::Text("]".into()),
        // Its alignment would be an inline style, which the page's policy forbids.
        Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
        other => other,
    }
}

/// Else a character that changes direction would show the reader other words than the page has.
fn with_invisibles_named(text: &str) -> Vec<Event<'static>> {
    let pieces = invisible::pieces(text).into_iter().flat_map(|(run, name)| {
        [Some(Event::Text(run.to_owned().into())), name.map(|name| own(&format!("<mark>{name}</mark>")))]
    });
    pieces.flatten().collect()
}

fn own(html: &str) -> Event<'static> {
    Event::InlineHtml(html.to_owned().into())
}

fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from((level as usize + 1).max(3)).unwrap_or(HeadingLevel::H6)
}

#[test]
fn a_preview_runs_and_loads_nothing() {
    let html = inert_html(
        "<img src=x onerror=run()>\n\n[a](javascript:run()) <b>b</b> ![c](https://example.com/c.png) [d](https://example.com)",
    );
    assert_eq!(
        html,
        "<pre><code>&lt;img src=x onerror=run()&gt;\n</code></pre>\n<p><a>a</a> <code>&lt;b&gt;</code>b<code>&lt;/b&gt;</code> \
         [Image https://example.com/c.png: c] <a href=\"https://example.com\">d</a></p>\n"
    );
}

#[test]
fn a_pages_headings_rank_below_the_consoles() {
    assert_eq!(inert_html("# a\n### b\n###### c"), "<h3>a</h3>\n<h4>b</h4>\n<h6>c</h6>\n");
}

#[test]
fn a_preview_names_invisible_characters_and_obeys_none() {
    assert_eq!(
        inert_html("a\u{202e}b &#x202E; `\u{2066}` [c](https://example.com \"\u{202e}\") می&zwnj;رود\n\n    \u{200f}"),
        "<p>a<mark>U+202E</mark>b <mark>U+202E</mark> <code><mark>U+2066</mark></code> \
         <a href=\"https://example.com\">c</a> می\u{200c}رود</p>\n<pre><code><mark>U+200F</mark></code></pre>\n"
    );
}
