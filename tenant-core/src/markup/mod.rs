//! What a page's text means to the site's build: where it links, and what in it would run.
//!
//! MDX is read with the parser that Astro builds with, so that a fence or an expression ends
//! here where it ends there.

mod bounds;
mod code;
#[cfg(test)]
mod fuzz;
mod html;
mod javascript;
mod markdown;
mod maybe_mdx;
mod tag;
mod templates;

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use page_source::Dialect;
use shared::{policy::Generator, recent::Recent};

pub use bounds::excess;
pub use code::{Code, DISPLACED, Fragment, changed_code};

/// Pieces of code can overlap: each element that never closes runs to the end of the page.
const MOST_CODE_BYTES: usize = 4 * shared::limits::PAGE_BYTES;

/// Reads Markdown or MDX.
pub fn scan(dialect: Dialect, text: &str) -> Scan {
    thread_local! {
        /// A change is read for its code, and again for its links.
        static RECENT: Recent<Dialect, Scan> = Recent::default();
    }
    RECENT.with(|recent| recent.get(dialect, text, scan_afresh))
}

fn scan_afresh(dialect: Dialect, text: &str) -> Scan {
    let mut scan = Scan::default();
    if let Some(excess) = excess(dialect, text) {
        return Scan { unread: Some(excess), ..scan }.all_code(text);
    }
    markdown::scan(dialect, text, &mut scan);
    if dialect.generator == Generator::Other && !dialect.is_mdx {
        maybe_mdx::scan(text, &mut scan);
    }
    if let Some(expanded) = templates::without_tags(dialect, text) {
        // A tag that prints nothing joins what is on its two sides.
        scan.add_code_of(dialect, &expanded, 0..0);
    }
    // Parsers differ on whether this ends a line, and so on what is a sample.
    let has_lone_return = text.split('\r').skip(1).any(|after| !after.starts_with('\n'));
    if has_lone_return {
        scan.add_code_of(dialect, &text.replace('\r', " "), 0..0);
    }
    if templates::scan(dialect, text, &mut scan) || has_lone_return {
        // What a paired tag encloses may reach the page without passing through Markdown.
        let edges = std::mem::take(&mut scan.edges);
        html::scan(text, 0..text.len(), &mut scan, html::Links::Ignore);
        // That reading takes a sample for a tag, and so would pair the wrong ones.
        scan.edges = edges;
    }
    if scan.is_given_up() { scan.all_code(text) } else { scan }
}

/// Reads a front matter value, which a theme may put into a page or an attribute unescaped.
pub fn scan_plain(dialect: Dialect, text: &str) -> Scan {
    let mut scan = Scan::default();
    html::scan(text, 0..text.len(), &mut scan, html::Links::Ignore);
    templates::scan(dialect, text, &mut scan);
    // "JavaScript: The Good Parts" is a title; a space after the colon alone doesn't make one.
    let is_prose = text.split_once(": ").is_some_and(|(_, rest)| !rest.contains(['(', '`', '=']));
    if html::runs_when_followed(text) && !is_prose || html::breaks_out_of_attribute(text) {
        scan.add_code(Code::Script, text, 0..text.len());
    }
    scan
}

/// Why the generator could not parse this text, each reason with its offset.
pub fn faults(dialect: Dialect, text: &str) -> Vec<(usize, String)> {
    if let Some(excess) = excess(dialect, text) {
        return vec![(0, excess)];
    }
    [templates::faults(dialect, text), markdown::faults(dialect, text)].concat()
}

#[derive(Clone, Default)]
pub struct Scan {
    pub code: Vec<Fragment>,
    pub links: Vec<Link>,
    /// The start and end of each comment, and of each opening tag that is not a script.
    pub tags: BTreeMap<usize, usize>,
    /// The start and end of every opening tag, closing tag and comment, whether or not it is code.
    pub edges: BTreeMap<usize, usize>,
    /// Each of Markdown's own links and pictures, from its words to its target.
    pub written_links: Vec<Range<usize>>,
    /// Why the text was not read through, if so. Some or all of its links are then missing.
    pub unread: Option<String>,
    /// How much code has been found, in this reading and the others.
    code_bytes: usize,
}

#[derive(Clone)]
pub struct Link {
    pub target: String,
    /// What a reader follows, or what stands for the picture.
    pub words: String,
    /// Where the link is.
    pub offset: usize,
    /// Where the target is written, if it can be rewritten there.
    pub span: Option<Range<usize>>,
    pub kind: LinkKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LinkKind {
    Page,
    /// Or anything else that a page loads to show it, such as a film.
    Image,
    ImageWithoutAlt,
}

impl Scan {
    /// Adds the links of what only some parsers take for a tag. A person should see those, though no check needs to.
    pub fn with_doubtful_links(mut self, text: &str) -> Self {
        let read: HashSet<_> = self.links.iter().map(|link| link.offset).collect();
        for (start, end) in self.tags.clone() {
            if !read.contains(&start) && text[start + 1..].starts_with(char::is_alphabetic) {
                html::collect_links(text, &tag::read_tag(&text[..end], start), &mut self);
            }
        }
        self
    }

    /// Adds the code of another reading of the text at `span`.
    fn add_code_of(&mut self, dialect: Dialect, reading: &str, span: Range<usize>) {
        if self.is_given_up() {
            return;
        }
        if let Some(excess) = bounds::excess_afresh(dialect, reading) {
            return self.give_up(&excess);
        }
        let mut other = Self { code_bytes: self.code_bytes, ..Self::default() };
        // Astro's Markdown has no other readings, so this goes no deeper.
        markdown::scan(Dialect { generator: Generator::Astro, ..dialect }, reading, &mut other);
        self.code.extend(other.code.iter().map(|code| Fragment::new(code.kind, &code.text, span.clone())));
        (self.code_bytes, self.unread) = (other.code_bytes, other.unread);
    }

    fn add_code(&mut self, kind: Code, text: &str, span: Range<usize>) {
        if !self.is_given_up() {
            self.code_bytes += span.len();
            self.code.push(Fragment::new(kind, text[span.clone()].trim_end(), span));
        }
        if self.code_bytes > MOST_CODE_BYTES {
            self.give_up("elements that are never closed add up to more than 4 MiB of code");
        }
    }

    /// Has the whole text count as code.
    fn give_up(&mut self, cause: &str) {
        self.unread.get_or_insert_with(|| cause.to_owned());
    }

    fn is_given_up(&self) -> bool {
        self.unread.is_some()
    }

    /// For text that cannot be read through. Any change to it is a change of code.
    fn all_code(self, text: &str) -> Self {
        Self { code: vec![Fragment::new(Code::Structure, text.trim_end(), 0..text.len())], ..self }
    }
}
