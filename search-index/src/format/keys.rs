//! The exact names under which a segment files a page.

use page_source::Address;

use crate::{ranking::stable_hash, text::spelling};

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Id(&'a str),
    /// A path from the site's root.
    Url(&'a str),
    /// Such a path that redirects to the page.
    Alias(&'a str),
    Title(&'a str),
}

impl Key<'_> {
    /// A title without words has none, or every query without words would be that title.
    pub fn hash(self) -> Option<u64> {
        Some(match self {
            Self::Id(id) => tagged('i', id),
            Self::Url(path) => tagged('u', &comparable(path)),
            Self::Alias(path) => tagged('a', &comparable(path)),
            Self::Title(title) => tagged('t', &Some(spelling(title)).filter(|words| words != " ")?),
        })
    }
}

fn tagged(tag: char, text: &str) -> u64 {
    let mut tagged = String::with_capacity(1 + text.len());
    tagged.push(tag);
    stable_hash(&(tagged + text))
}

#[inline(never)]
fn comparable(path: &str) -> String {
    Address::comparable(path).to_lowercase()
}
