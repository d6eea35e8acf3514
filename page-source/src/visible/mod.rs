//! What a visitor sees of a page's Markdown.

mod hidden;
mod plain;
mod regions;
#[cfg(test)]
mod tests;

use shared::{ids::PagePath, policy::Generator};

pub use self::plain::plain_text;
pub(crate) use self::regions::{Region, may_hide, regions};

/// Which Markdown a page is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialect {
    pub generator: Generator,
    pub is_mdx: bool,
}

impl Dialect {
    pub fn of(generator: Generator, path: &PagePath) -> Self {
        // Docusaurus compiles `.md` files as MDX too.
        Self { generator, is_mdx: generator == Generator::Docusaurus || path.extension().eq_ignore_ascii_case("mdx") }
    }
}

/// The Markdown without its comments, scripts, styles and MDX imports. Code keeps all of these.
/// Lines end in `\n`.
pub fn visible_markdown(markdown: &str, dialect: Dialect) -> String {
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut visible, mut kept_from) = (String::with_capacity(markdown.len()), 0);
    for (range, _) in regions(&markdown, dialect).into_iter().filter(|(_, region)| *region == Region::Hidden) {
        visible += &markdown[kept_from..range.start];
        kept_from = range.end;
    }
    visible += &markdown[kept_from..];
    visible.drain(..visible.len() - visible.trim_start_matches('\n').len());
    visible
}

/// A line that only opens or closes a component. In MDX, Markdown goes on right after it.
pub(crate) fn is_tag_line(line: &str) -> bool {
    line.trim_start().starts_with('<') && line.trim_end().ends_with('>')
}
