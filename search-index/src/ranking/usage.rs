//! How much a word says, going by how many pages have it and how often.

use super::{List, Matcher, Place};
use crate::format::{Facet, Posting, Postings};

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

impl Matcher<'_> {
    /// `lists` are the word's own. On a site in many languages, any word of one is rare beside the
    /// names from code that all of them share. So it is no rarer than it is in the query's language.
    pub(super) fn rarity(&self, usage: Usage, lists: &[List]) -> f32 {
        let is_preferred = |facet: &Facet| self.scope.prefers(facet);
        let (mut all, mut preferred) = (0, 0);
        for (facet, pages) in self.snapshot.segments.iter().flat_map(|it| it.facets.iter().zip(&it.facet_pages)) {
            all += pages;
            preferred += pages * usize::from(is_preferred(facet));
        }
        let mut rarity = usage.rarity(all);
        if (1..all).contains(&preferred) {
            let pages =
                lists.iter().map(|list| self.count(list.segment, list.postings.clone(), &is_preferred, usize::MAX));
            rarity = rarity.min(Usage { pages: pages.sum(), ..usage }.rarity(preferred));
        }
        rarity.powf(RARITY_POWER)
    }

    /// How many of a term's pages are live and have a facet that counts. It may stop once it has `enough`.
    pub(super) fn count(
        &self,
        segment: usize,
        postings: Postings,
        is_counted: &dyn Fn(&Facet) -> bool,
        enough: usize,
    ) -> usize {
        let counted: Vec<bool> = self.snapshot.segments[segment].facets.iter().map(is_counted).collect();
        if !counted.contains(&true) {
            return 0;
        }
        if !counted.contains(&false) && self.snapshot.is_all_live(segment) {
            return postings.len();
        }
        let entries = self.snapshot.segments[segment].entries();
        let counts = |&Posting { page, .. }: &Posting| {
            let facet = entries.get(page as usize).map(|entry| usize::from(entry.facet.get()));
            facet.and_then(|facet| counted.get(facet)) == Some(&true) && self.snapshot.is_live(Place { segment, page })
        };
        postings.filter(counts).take(enough).count()
    }
}
