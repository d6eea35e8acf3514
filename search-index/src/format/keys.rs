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
        Some(stable_hash(&match self {
            Self::Id(id) => ["i", id].concat(),
            Self::Url(path) => ["u", &Address::comparable(path).to_lowercase()].concat(),
            Self::Alias(path) => ["a", &Address::comparable(path).to_lowercase()].concat(),
            Self::Title(title) => ["t", &Some(spelling(title)).filter(|words| words != " ")?].concat(),
        }))
    }
}
