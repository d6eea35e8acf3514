//! How much a word says, going by how many pages have it and how often.

use super::{List, Scope, Snapshot};
use crate::format::Entry;

/// A word is no more telling for being repeated more than this in each page. Long pages repeat common words.
const MOST_REPEATS: f32 = 2.5;
/// Rare words count a little more than in BM25.
const RARITY_POWER: f32 = 1.15;

/// How widely a term is used.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub pages: usize,
    pub occurrences: usize,
}

impl Usage {
    /// BM25's inverse document frequency.
    pub fn rarity(self, all_pages: usize) -> f32 {
        ((all_pages as f32 + 1.0) / (self.pages.min(all_pages) as f32 + 0.5)).ln()
    }

    /// Pages repeat the words that name their topics, and not those that are merely rare, such as `pertaining`.
    pub fn burstiness(self) -> f32 {
        ((self.occurrences as f32 + 1.0) / (self.pages as f32 + 1.0)).min(MOST_REPEATS).sqrt()
    }
}

/// The pages that a word's rarity is judged among.
pub struct Census<'a> {
    snapshot: &'a Snapshot<'a>,
    pages: usize,
    /// Those that the search prefers, and for each segment the facets that they have.
    preferred_pages: usize,
    preferred_facets: Vec<Vec<bool>>,
}

impl<'a> Census<'a> {
    pub fn of(snapshot: &'a Snapshot, scope: Scope) -> Self {
        let mut census = Self { snapshot, pages: 0, preferred_pages: 0, preferred_facets: Vec::new() };
        for segment in &snapshot.segments {
            let preferred: Vec<bool> = segment.facets.iter().map(|facet| scope.prefers(facet)).collect();
            for (pages, is_preferred) in segment.facet_pages.iter().zip(&preferred) {
                census.pages += pages;
                census.preferred_pages += pages * usize::from(*is_preferred);
            }
            census.preferred_facets.push(preferred);
        }
        census
    }

    /// `lists` are the word's own. On a site in many languages, any word of one is rare beside the
    /// names from code that all of them share. So it is no rarer than it is in the query's language.
    pub(super) fn rarity(&self, usage: Usage, lists: &[List]) -> f32 {
        let mut rarity = usage.rarity(self.pages);
        if (1..self.pages).contains(&self.preferred_pages) {
            let pages = lists.iter().map(|list| self.preferred_pages_in(list)).sum();
            rarity = rarity.min(Usage { pages, ..usage }.rarity(self.preferred_pages));
        }
        rarity.powf(RARITY_POWER)
    }

    #[inline(never)]
    fn preferred_pages_in(&self, list: &List) -> usize {
        let (entries, facets) = (self.snapshot.segments[list.segment].entries(), &self.preferred_facets[list.segment]);
        let is_preferred = |entry: &Entry| facets.get(usize::from(entry.facet.get())) == Some(&true);
        let postings = if facets.contains(&true) { list.postings.clone() } else { return 0 };
        postings.filter(|posting| entries.get(posting.page as usize).is_some_and(is_preferred)).count()
    }
}
