//! Tells MDX from Markdown where the file's name does not.

use super::{Dialect, regions};

const MODULE_OPENERS: [&str; 8] = [
    "import {",
    "import '",
    "import \"",
    "export {",
    "export const ",
    "export let ",
    "export default ",
    "export function ",
];

/// Whether text that would be read as Markdown has, outside its code, something that only MDX has.
pub fn shows_mdx(text: &str, markdown: Dialect) -> bool {
    let mut signs: Vec<usize> = text.match_indices("{/*").map(|(at, _)| at).collect();
    let last_closer = signs.first().and_then(|_| text.rfind("*/"));
    signs.retain(|at| Some(*at) < last_closer);
    let (mut at, mut starts_block) = (0, true);
    for line in text.split_inclusive('\n') {
        let is_sign = line.strip_prefix('<').is_some_and(is_component)
            || text[at..].strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("/* "))
            || starts_block && opens_module(line);
        signs.extend(is_sign.then_some(at));
        (at, starts_block) = (at + line.len(), line.trim().is_empty());
    }
    let regions = if signs.is_empty() { Vec::new() } else { regions(text, markdown) };
    signs.iter().any(|at| {
        regions.get(regions.partition_point(|(range, _)| range.end <= *at)).is_none_or(|(range, _)| range.start > *at)
    })
}

/// `Note` and `APITable` are components. `note` and `DIV` are HTML.
pub fn is_component(tag: &str) -> bool {
    let rest = tag.trim_start_matches(|c: char| c.is_ascii_uppercase());
    rest.len() < tag.len() && rest.starts_with(|c: char| c.is_ascii_lowercase())
}

/// A sentence can also begin with `import`.
fn opens_module(line: &str) -> bool {
    MODULE_OPENERS.iter().any(|opener| line.starts_with(opener))
        || line.starts_with("import ") && [" from '", " from \"", ", {"].iter().any(|part| line.contains(part))
}
