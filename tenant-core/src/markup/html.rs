//! Which HTML and JSX tags are mere markup. An attribute that is not known to be inert is code.

use std::ops::Range;

use html_escape::decode_html_entities;

use super::{
    Code, Fragment, Link, LinkKind, Scan,
    tag::{Attribute, Tag, read_tag},
};

/// Elements that run or load code, or change how a browser parses what follows them.
const ACTIVE_ELEMENTS: &[&str] = &[
    "animate",
    "applet",
    "base",
    "embed",
    "form",
    "frame",
    "frameset",
    "iframe",
    "link",
    "math",
    "meta",
    "noembed",
    "noframes",
    "noscript",
    "object",
    "plaintext",
    "script",
    "set",
    "style",
    "svg",
    "template",
    "textarea",
    "title",
    "xmp",
];
const URL_ATTRIBUTES: &[&str] = &["cite", "href", "poster", "src", "srcset"];
const INERT_ATTRIBUTES: &[&str] = &[
    "align",
    "alt",
    "border",
    "class",
    "classname",
    "colspan",
    "datetime",
    "dir",
    "height",
    "id",
    "lang",
    "loading",
    "name",
    "rel",
    "role",
    "rowspan",
    "scope",
    "slot",
    "start",
    "target",
    "title",
    "type",
    "valign",
    "width",
];
/// The only settings of a component that are taken for content. It could do anything with the others.
const PROSE_PROPERTIES: &[&str] = &["alt", "caption", "description", "href", "label", "summary", "title"];

pub const LONGEST_DOUBTFUL_TAG: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    Collect,
    Ignore,
}

/// Reads each tag that starts in `span`. Comments get no special treatment: browsers and Markdown
/// disagree on where they end.
pub fn scan(text: &str, span: Range<usize>, scan: &mut Scan, links: Links) {
    let (mut reported_to, mut commented_to) = (0, 0);
    for (index, _) in text[span.clone()].match_indices('<') {
        let start = span.start + index;
        if start >= reported_to && text[start + 1..].starts_with(|c: char| c.is_ascii_alphabetic()) {
            reported_to = judge(text, &read_tag(&text[..span.end], start), scan, links);
        } else if start >= reported_to.max(commented_to) && text[start + 1..].starts_with(['!', '?']) {
            let (rest, closer) = (&text[start..span.end], if text[start..].starts_with("<!--") { "-->" } else { ">" });
            commented_to = start + rest.find(closer).map_or(rest.len(), |length| length + closer.len());
            scan.tags.insert(start, commented_to);
            if closer == "-->" {
                scan.edges.insert(start, commented_to);
            }
        } else if text[start..span.end].starts_with("</") {
            scan.edges.insert(start, read_tag(&text[..span.end], start).span.end);
        }
    }
}

/// For a `<` that this parser left as text. Markdown parsers differ on what a tag is, so the
/// site's own may pass it through.
pub fn scan_doubtful(text: &str, start: usize, scan: &mut Scan) {
    let reach = &text[..text.floor_char_boundary(start + LONGEST_DOUBTFUL_TAG)];
    let paragraph = ["\n\n", "\n\r\n"].iter().filter_map(|blank| reach[start..].find(blank)).min();
    let tag = read_tag(&reach[..paragraph.map_or(reach.len(), |length| start + length)], start);
    let is_cut_short = tag.span.end == reach.len() && reach.len() < text.len();
    // "If a <b then" sets no attribute.
    if is_active(&tag) || is_cut_short || tag.attributes.iter().any(|attribute| !attribute.value.is_empty()) {
        judge(text, &tag, scan, Links::Ignore);
    }
}

pub fn scan_jsx(text: &str, span: Range<usize>, scan: &mut Scan) {
    let source = &text[span.clone()];
    if source.starts_with('<') {
        scan.edges.insert(span.start, span.end);
    }
    if !source.starts_with('<') || source.starts_with("</") {
        return;
    }
    let tag = read_tag(&text[..span.end], span.start);
    let is_in_quotes = |index: usize| {
        let at = span.start + index;
        let holder = tag.attributes.partition_point(|attribute| attribute.span.end <= at);
        tag.attributes.get(holder).is_some_and(|attribute| {
            attribute.span.contains(&at) && text[..attribute.span.start].ends_with(['"', '\''])
        })
    };
    let has_expression = !source.match_indices('{').all(|(index, _)| is_in_quotes(index));
    let is_component = !tag.name.starts_with(|c: char| c.is_ascii_lowercase()) || tag.name.contains('.');
    if is_active(&tag) || !has_expression && tag.span.end == span.end && !is_component {
        judge(text, &tag, scan, Links::Collect);
    } else if has_expression || tag.span.end != span.end || !tag.is_closed {
        scan.add_code(Code::Script, text, span);
    } else if !tag.name.is_empty() {
        scan.tags.insert(span.start, span.end);
        collect_links(text, &tag, scan);
        let settings = tag.attributes.iter().filter(|attribute| {
            !PROSE_PROPERTIES.contains(&attribute.name.as_str())
                || is_doubtful_url(attribute)
                || could_become_markup(attribute.value)
        });
        let name = span.start..span.start + 1 + tag.name.len();
        let fixed_parts = [name].into_iter().chain(settings.clone().map(|setting| setting.span.clone())).collect();
        let settings: String = settings.map(|Attribute { name, value, .. }| format!(" {name}={value:?}")).collect();
        scan.code.push(Fragment {
            fixed_parts,
            ..Fragment::new(Code::Component, &format!("<{}{settings}>", tag.name), span)
        });
    }
}

/// Records the tag if it is code, and returns where the recorded code ends.
fn judge(text: &str, tag: &Tag, scan: &mut Scan, links: Links) -> usize {
    scan.edges.entry(tag.span.start).or_insert(tag.span.end);
    let is_inert = |attribute: &Attribute| {
        let name = attribute.name.as_str();
        let is_known = URL_ATTRIBUTES.contains(&name) || INERT_ATTRIBUTES.contains(&name) || name.starts_with("aria-");
        attribute.value.is_empty() && !name.contains(':') || is_known && !is_doubtful_url(attribute)
    };
    let end = if is_active(tag)
        && !["base", "embed", "link", "meta"].iter().any(|void| tag.name.eq_ignore_ascii_case(void))
    {
        if scan.is_given_up() { text.len() } else { end_of_element(text, tag) }
    } else if is_active(tag) || !tag.is_closed || !tag.attributes.iter().all(is_inert) {
        tag.span.end
    } else {
        scan.tags.insert(tag.span.start, tag.span.end);
        if links == Links::Collect {
            collect_links(text, tag, scan);
        }
        return 0;
    };
    scan.add_code(Code::Script, text, tag.span.start..end);
    end
}

fn is_active(tag: &Tag) -> bool {
    ACTIVE_ELEMENTS.iter().any(|name| tag.name.eq_ignore_ascii_case(name))
}

fn end_of_element(text: &str, tag: &Tag) -> usize {
    let rest = &text[tag.span.end..];
    let closes = |index: &usize| {
        let after = &rest.as_bytes()[index + 2..];
        after.get(..tag.name.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.name.as_bytes()))
            && after.get(tag.name.len()) == Some(&b'>')
    };
    let closing = rest.match_indices("</").map(|(index, _)| index).find(closes);
    closing.map_or(text.len(), |index| tag.span.end + index + tag.name.len() + "</>".len())
}

pub fn collect_links(text: &str, tag: &Tag, scan: &mut Scan) {
    let alt = tag.attributes.iter().find(|attribute| attribute.name == "alt").map(|alt| alt.value);
    let words = alt.or_else(|| text[tag.span.end..].split('<').next().filter(|_| tag.name.eq_ignore_ascii_case("a")));
    let link = |target: &str, span, kind| {
        let words = format!("{:.200}", words.unwrap_or_default());
        Link { target: target.to_owned(), words, offset: tag.span.start, span, kind }
    };
    for Attribute { name, value, span } in &tag.attributes {
        match name.as_str() {
            "href" => scan.links.push(link(value, Some(span.clone()), LinkKind::Page)),
            "src" if tag.name.eq_ignore_ascii_case("img") => {
                // An empty `alt` marks an image as decoration, on purpose.
                let kind = if alt.is_some() { LinkKind::Image } else { LinkKind::ImageWithoutAlt };
                scan.links.push(link(value, Some(span.clone()), kind));
            }
            "src" | "poster" => scan.links.push(link(value, None, LinkKind::Image)),
            "srcset" => {
                let list = decode_html_entities(value);
                scan.links.extend(candidates(&list).map(|target| link(target, None, LinkKind::Image)));
            }
            _ => {}
        }
    }
}

/// The URLs of a `srcset`. Each runs to a space, commas and all, and its descriptors to a comma.
fn candidates(mut list: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        list = list.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',');
        let (url, rest) = list.split_at(list.find(|c: char| c.is_ascii_whitespace()).unwrap_or(list.len()));
        list = if url.ends_with(',') { rest } else { rest.split_once(',').map_or("", |(_, next)| next) };
        Some(url.trim_end_matches(',')).filter(|url| !url.is_empty())
    })
}

/// MDX decodes a property's entities, and a component may then print it as HTML.
fn could_become_markup(value: &str) -> bool {
    let is_entity =
        |rest: &str| rest.starts_with('#') || rest.trim_start_matches(char::is_alphanumeric).starts_with(';');
    value.split('&').skip(1).any(|rest| is_entity(rest) && !rest.starts_with("amp;")) || breaks_out_of_attribute(value)
}

fn is_doubtful_url(attribute: &Attribute) -> bool {
    // An entity could spell part of a scheme.
    let start = attribute.value.split(['/', '?']).next().unwrap_or_default();
    URL_ATTRIBUTES.contains(&attribute.name.as_str()) && (runs_when_followed(attribute.value) || start.contains('&'))
}

pub fn runs_when_followed(url: &str) -> bool {
    // Browsers skip control characters and spaces in a scheme.
    let url: String = url.chars().filter(|&c| c > ' ').take(20).collect::<String>().to_ascii_lowercase();
    let format = url.strip_prefix("data:image/").unwrap_or_default();
    let is_picture = ["png", "jpeg", "gif", "webp"].iter().any(|known| format.starts_with(known));
    ["javascript:", "vbscript:", "data:"].iter().any(|scheme| url.starts_with(scheme)) && !is_picture
}

/// Whether the text, put into an attribute unescaped, could end it and add an event handler.
pub fn breaks_out_of_attribute(text: &str) -> bool {
    let Some((_, after_quote)) = text.split_once(['"', '\'']) else { return false };
    after_quote.split('=').rev().skip(1).any(|before| {
        let name = before.trim_end().rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        name.len() > 3 && name[..2].eq_ignore_ascii_case("on")
    })
}
