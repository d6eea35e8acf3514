//! The id that a heading states for itself, in braces or in a comment.

use shared::policy::Generator;

use crate::address::spelling::github_slug;

/// What is in the braces of `Title {#id .class}`. Other braces are part of the title.
pub fn attributes(heading: &str) -> Option<&str> {
    let inside = last_braces(heading)?;
    let is_name = |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(',');
    let is_class = |word: &str| word.strip_prefix('.').is_some_and(is_name);
    (id_among(inside).is_some() || words(inside).next().is_some_and(is_class)).then_some(inside)
}

/// What is in the braces that end a heading's source, unless they are in code.
pub fn last_braces(heading: &str) -> Option<&str> {
    let heading = heading.trim_end_matches(|c: char| c.is_whitespace() || "#=-*_".contains(c));
    Some(heading.strip_suffix('}')?.rsplit_once('{')?.1).filter(|inside| !inside.contains('`'))
}

pub fn id_among(attributes: &str) -> Option<String> {
    let id = words(attributes).find_map(|word| word.strip_prefix('#'))?;
    Some(id.replace('\\', "")).filter(|id| !id.is_empty())
}

fn words(attributes: &str) -> impl Iterator<Item = &str> {
    attributes.split([' ', ':']).filter(|word| !word.is_empty())
}

/// The id in a comment that ends a heading: Docusaurus's `{/* #id */}` and `<!-- #id -->`, or the
/// `{/*id*/}` of React's and Cloudflare's sites.
pub fn id_in_comment<'a>(before: &str, comment: &'a str, after: &str, generator: Generator) -> Option<&'a str> {
    let inside = |opener, closer| comment.strip_prefix(opener)?.strip_suffix(closer);
    let id = match (generator, inside("{/*", "*/}"), inside("<!--", "-->")) {
        (Generator::Docusaurus, script, html) => script.or(html)?.split_whitespace().next()?.strip_prefix('#')?,
        // Here it takes a plugin, so only a comment that is nothing but an id counts.
        (_, Some(note), _) => note.trim().strip_prefix('#').unwrap_or(note),
        (Generator::Other, _, Some(note)) => note.trim().strip_prefix('#')?,
        _ => return None,
    };
    let is_id = match generator {
        Generator::Docusaurus => id.chars().all(|c| !c.is_ascii_punctuation() || "-_./".contains(c)),
        _ => github_slug(id) == id,
    };
    (is_id && !id.is_empty() && is_end_of_heading(before, after)).then_some(id)
}

fn is_end_of_heading(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t', '\r']);
    let Some(below) = after.strip_prefix('\n').or(after.is_empty().then_some("")) else { return false };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
    let title = line.trim_start_matches('#');
    let rule = below.lines().next().unwrap_or_default().trim();
    let is_underlined = ['=', '-'].iter().any(|mark| rule.starts_with(*mark) && rule.trim_matches(*mark).is_empty());
    (1..=6).contains(&(line.len() - title.len())) && title.starts_with([' ', '\t']) || is_underlined && !line.is_empty()
}
