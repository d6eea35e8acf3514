//! Tells MDX from Markdown where the file's name does not.

use std::ops::Range;

use super::{Dialect, Region, regions};

type Regions = [(Range<usize>, Region)];

const EXPORTED: [&str; 9] = ["{", "* ", "const ", "let ", "var ", "class ", "function ", "async function ", "default "];

/// Whether text that would be read as Markdown has, outside its code, something that only MDX has.
pub fn shows_mdx(text: &str, markdown: Dialect) -> bool {
    let Signs { scripts, modules, components } = Signs::of(text);
    if scripts.is_empty() && components.is_empty() {
        return false;
    }
    let as_markdown = regions(text, markdown);
    let is_in_prose = |at: &usize| region_at(&as_markdown, *at).is_none();
    if scripts.iter().any(is_in_prose) {
        return true;
    } else if !components.iter().any(is_in_prose) {
        return false;
    }
    // Vue's Markdown has components too, and `<Enter>` may be a key. So they count only where MDX's
    // reading neither loses text nor shows a comment.
    let as_mdx = regions(text, Dialect { is_mdx: true, ..markdown });
    let is_hidden = |regions: &Regions, at: usize| region_at(regions, at) == Some(Region::Hidden);
    let is_comment = |at: &usize| !text[*at..].starts_with('<') || text[*at..].starts_with("<!--");
    let is_script = |at: usize| {
        let is_comment = text[at..].trim_start_matches('{').trim_start().starts_with('/');
        // An indented sample can have `{ /* … */ }` too, but seldom at the start of a line.
        let starts_line = text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        is_comment && (starts_line || is_in_prose(&at))
            || [&scripts, &modules].iter().any(|signs| signs.binary_search(&at).is_ok())
    };
    hidden_starts(&as_mdx).any(is_script)
        || hidden_starts(&as_mdx).all(|at| is_hidden(&as_markdown, at))
            && hidden_starts(&as_markdown).filter(is_comment).all(|at| is_hidden(&as_mdx, at))
}

/// Where the text looks like MDX, in order.
struct Signs {
    /// Comments, and the imports and exports that follow a blank line.
    scripts: Vec<usize>,
    /// All imports and exports.
    modules: Vec<usize>,
    components: Vec<usize>,
}

impl Signs {
    fn of(text: &str) -> Self {
        let mut scripts: Vec<usize> = text.match_indices("{/*").map(|(at, _)| at).collect();
        let last_closer = scripts.first().and_then(|_| text.rfind("*/"));
        scripts.retain(|at| Some(*at) < last_closer);
        let (mut modules, mut components) = (Vec::new(), Vec::new());
        let (mut at, mut starts_block, mut in_pre) = (0, true, false);
        for line in text.split_inclusive('\n') {
            let opens_comment = text[at..].strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with("/* "));
            let is_module = !in_pre && opens_module(line);
            scripts.extend((opens_comment || starts_block && is_module).then_some(at));
            modules.extend(is_module.then_some(at));
            components.extend(line.strip_prefix('<').is_some_and(is_component).then_some(at));
            in_pre = (in_pre || line.starts_with("<pre>") || line.starts_with("<pre ")) && !line.contains("</pre>");
            (at, starts_block) = (at + line.len(), line.trim().is_empty());
        }
        scripts.sort_unstable();
        Self { scripts, modules, components }
    }
}

fn region_at(regions: &Regions, at: usize) -> Option<Region> {
    let (range, region) = regions.get(regions.partition_point(|(range, _)| range.end <= at))?;
    (range.start <= at).then_some(*region)
}

fn hidden_starts(regions: &Regions) -> impl Iterator<Item = usize> {
    regions.iter().filter(|(_, region)| *region == Region::Hidden).map(|(range, _)| range.start)
}

/// `Note` and `APITable` are components. `note` and `DIV` are HTML.
pub fn is_component(tag: &str) -> bool {
    let rest = tag.trim_start_matches(|c: char| c.is_ascii_uppercase());
    rest.len() < tag.len() && rest.starts_with(|c: char| c.is_ascii_lowercase())
}

/// A sentence can also begin with `import` or `export`.
fn opens_module(line: &str) -> bool {
    let is_import = |rest: &str| {
        rest.starts_with(['{', '\'', '"']) || [" from '", " from \"", ", {"].iter().any(|part| rest.contains(part))
    };
    line.strip_prefix("import ").is_some_and(is_import)
        || line.strip_prefix("export ").is_some_and(|rest| EXPORTED.iter().any(|word| rest.starts_with(word)))
}
