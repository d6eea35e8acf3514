//! HTML as Markdown, or as plain text.

use std::sync::LazyLock;

use anyhow::{Context as _, Result, ensure};
use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{Context, HandlerResult, Handlers},
    node::{Node, Tree},
    options::{BulletListMarker, LinkStyle, NestingDepthLimit, Options},
};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::hidden::is_hidden;

const DEEPEST_ELEMENT: usize = 200;
/// The parser looks through all open elements at each tag, so it is spared what is plainly far too deep.
const MOST_UNCLOSED: usize = 10 * DEEPEST_ELEMENT;
const NEED_NO_END: &str = "area br col dd dt embed hr img input li link meta option p param source td th tr track wbr";
/// In columns.
const WIDEST_CELL: usize = 20;
const UNSEEN: [&str; 8] = ["head", "noscript", "script", "select", "style", "svg", "template", "textarea"];

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        link_style: LinkStyle::InlinedPreferAutolinks,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(DEEPEST_ELEMENT),
        ..Options::default()
    };
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(UNSEEN.into())
        .add_handler(vec!["h1", "h2", "h3", "h4", "h5", "h6"], heading)
        .add_handler(vec!["audio", "iframe", "video"], player)
        .add_handler(vec!["del", "s", "strike", "sub", "sup"], meaningful_tag)
        .add_handler(vec!["table"], table)
        .build()
});

pub fn from_html(html: &str) -> Result<String> {
    let markdown = CONVERTER.convert(html).ok().with_context(too_deep)?;
    Ok(without_template_tags(markdown.trim()))
}

pub fn parse(html: &str) -> Result<Tree> {
    ensure!(most_unclosed(html) <= MOST_UNCLOSED, too_deep());
    Ok(CONVERTER.html_to_tree(html)?)
}

fn too_deep() -> String {
    format!("its HTML is nested more than {DEEPEST_ELEMENT} deep")
}

/// How deep the elements would nest if each needed its closing tag.
fn most_unclosed(html: &str) -> usize {
    let depths = html.split('<').skip(1).scan(0_usize, |depth, tag| {
        let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let has_end = !tag.split('>').next().is_some_and(|inside| inside.ends_with('/'));
        if has_end && !name.is_empty() && !NEED_NO_END.split(' ').any(|known| known.eq_ignore_ascii_case(name)) {
            *depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + 1 };
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// On one line, without tags or entities.
pub fn plain_text(html: &str) -> String {
    let (tree, mut text) = (parse(html), String::new());
    let mut pending: Vec<_> = tree.iter().map(|tree| tree.root()).collect();
    while let Some(node) = pending.pop() {
        let tag = node.tag_name().unwrap_or_default();
        text += node.text().as_deref().unwrap_or(if matches!(tag, "br" | "li" | "p") { " " } else { "" });
        pending.extend(node.next_sibling());
        pending.extend(node.first_child().filter(|_| !UNSEEN.contains(&tag) && !is_hidden(&node)));
    }
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Keeps a heading's id, so that a citation leads to it.
fn heading(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let written = handlers.fallback(element)?;
    let is_plain = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    match element.node.attr("id").filter(|id| is_plain(id)) {
        Some(id) => Some(format!("{} {{#{}}}\n\n", written.content.trim_end(), &*id).into()),
        None => Some(written),
    }
}

/// The library's own would drop the cell that heads a row, and leave a table without a head as loose text.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let is_any = |node: &Node, tags: &[&str]| node.tag_name().is_some_and(|tag| tags.contains(&tag));
    let on_one_line = |node: &Node| {
        handlers.walk_children_content(node, Context::INLINE).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    };
    let (mut caption, mut rows, mut has_head) = (String::new(), Vec::new(), false);
    for part in children(element.node) {
        if is_any(&part, &["caption"]) {
            caption = on_one_line(&part);
        }
        for row in children(&part).filter(|row| is_any(row, &["tr"])) {
            let cells: Vec<_> = children(&row).filter(|cell| is_any(cell, &["td", "th"])).collect();
            has_head |= rows.is_empty() && (is_any(&part, &["thead"]) || cells.iter().all(|it| is_any(it, &["th"])));
            rows.push(cells.iter().fold("|".to_owned(), |line, cell| {
                let span = cell.attr("colspan").and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, WIDEST_CELL);
                line + " " + &on_one_line(cell).replace('|', "&#124;") + &" |".repeat(span)
            }));
        }
    }
    let width_of = |row: &String| row.matches('|').count() - 1;
    let width = rows.iter().map(width_of).max().unwrap_or(0);
    let head = if has_head { rows.remove(0) } else { "|".to_owned() };
    let head = format!("{head}{}\n|{}", " |".repeat(width - width_of(&head)), " - |".repeat(width));
    Some(format!("\n\n{caption}\n\n{}\n{}\n\n", if width > 0 { &head } else { "" }, rows.join("\n")).into())
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

/// A link to what it plays.
fn player(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let source = element.node.find(|node| node.attr("src").is_some());
    let url = element.node.attr("src").or_else(|| source.as_ref()?.attr("src"))?;
    let url = url::Url::parse(&url).ok().filter(|url| url.scheme().starts_with("http"))?;
    Some(format!("\n\n<{url}>\n\n").into())
}

/// Markdown has no form for these, and without them a struck price or 10² would read as something else.
fn meaningful_tag(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let (tag, content) = (element.tag, handlers.walk_children_content(element.node, element.context));
    Some(if element.context.literal { content } else { format!("<{tag}>{content}</{tag}>") }.into())
}

/// `{{` and `{%` are text in WordPress, and must not run in a generator's build. Code cannot be escaped.
fn without_template_tags(markdown: &str) -> String {
    let (mut escaped, mut copied, mut in_code) = (String::with_capacity(markdown.len() + 1), 0, false);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if !in_code => {
                let after_braces = markdown[range.clone()].match_indices('{').map(|(at, _)| range.start + at + 1);
                for at in after_braces.filter(|&at| markdown[at..].starts_with(['{', '%'])) {
                    escaped.extend([&markdown[copied..at], "\\"]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    escaped + &markdown[copied..]
}
