//! Finds the term that was meant by a word which none of the searched pages has.
//!
//! A dictionary still has the words of replaced and unpublished pages. A correction is shown to
//! the caller, so those pages must count for nothing here.

use std::collections::BTreeSet;

use super::{List, Matcher, Place};
use crate::{
    format::{Facet, Posting, Postings},
    text::{Analyzer, Role, Word, is_unspaced},
};

/// How much a corrected word counts beside one that was typed.
pub const CONFIDENCE: f32 = 0.7;
const SHORTEST_LETTERS: usize = 4;
const LONGEST_ENDING_LETTERS: usize = 5;
/// With less left of an ending, it is as likely another word's: `carpet` is no typo for `carped`.
const FEWEST_ENDING_LETTERS_RIGHT: usize = 2;

fn could_be_mistyped(word: &Word) -> bool {
    word.phrases == 0
        && matches!(word.role, Role::Word | Role::Joined)
        && word.token.chars().count() >= SHORTEST_LETTERS
        && word.token.chars().all(|c| c.is_alphabetic() && !is_unspaced(c))
}

impl Matcher<'_> {
    /// `lists` are the word's own. A page in another language vouches for the word only with that
    /// language's stem of it: the English stem of `autentication` is also that of a Spanish word.
    pub(super) fn is_mistyped(&self, word: &Word, lists: &[List]) -> bool {
        let any_has = |vouches: &dyn Fn(&List, &Facet) -> bool| {
            let count = |list: &List| self.count(list.segment, list.postings.clone(), &|facet| vouches(list, facet), 1);
            lists.iter().any(|list| count(list) > 0)
        };
        let has_own_stem = |list: &List, facet: &Facet| {
            let mut stems = word.stems_in(Analyzer::of(facet.locale.as_ref()));
            self.scope.filter.admits(facet) && stems.any(|stem| stem == word.terms[list.term])
        };
        could_be_mistyped(word) && !any_has(&|_, facet| self.scope.prefers(facet)) && !any_has(&has_own_stem)
    }

    /// The most common of the near terms. Or else, as a typo in an ending keeps the stemmer from
    /// removing it, the longest term that is the word less a mistyped ending. Pages in the query's
    /// language come first.
    #[inline(never)]
    pub(super) fn correct(&self, word: &Word) -> Option<String> {
        let near = self.near_terms(word);
        let shortest = SHORTEST_LETTERS.max(word.token.chars().count() * 3 / 5);
        let starts: Vec<&str> = word.token.char_indices().skip(shortest).map(|(end, _)| &word.token[..end]).collect();
        let tiers: [&dyn Fn(&Facet) -> bool; 2] =
            [&|facet| self.scope.prefers(facet), &|facet| self.scope.filter.admits(facet)];
        for is_counted in tiers {
            let mut commonest = (0, None);
            for term in &near {
                commonest = commonest.max((self.pages_with(term, is_counted), Some(term)));
            }
            if commonest.0 > 0 {
                return commonest.1.cloned();
            }
            for start in starts.iter().rev() {
                if self.pages_with(start, is_counted) > 0 && self.has_mistyped_ending(word, start) {
                    return Some((*start).to_owned());
                }
            }
        }
        None
    }

    /// Whether one edit makes what follows `stem` an ending that the stemmer removes.
    fn has_mistyped_ending(&self, word: &Word, stem: &str) -> bool {
        let typed: Vec<char> = word.token[stem.len()..].chars().collect();
        let is_ending = |parts: &[&[char]]| {
            let meant: String = stem.chars().chain(parts.concat()).collect();
            self.query.language().term(&meant, word.role) == stem
        };
        let may_lose_one = typed.len() > FEWEST_ENDING_LETTERS_RIGHT;
        (0..=typed.len()).map(|at| typed.split_at(at)).any(|(before, after)| {
            let after_next = after.get(1..).filter(|_| may_lose_one);
            let needs = |letter| {
                is_ending(&[before, &[letter], after])
                    || after_next.is_some_and(|rest| is_ending(&[before, &[letter], rest]))
            };
            matches!(after, [a, b, rest @ ..] if is_ending(&[before, &[*b, *a], rest]))
                || after_next.is_some_and(|rest| is_ending(&[before, rest]))
                || alphabet_of(typed[0]).any(needs)
        })
    }

    /// The terms that are one edit from the word or from its stem.
    fn near_terms(&self, word: &Word) -> BTreeSet<String> {
        let (stems, mut terms) = (&word.terms[..word.terms.len().min(2)], BTreeSet::new());
        // The word itself too, for when the stemmer took a typo for an ending.
        for typed in stems.iter().chain(Some(&word.token).filter(|token| !stems.contains(token))) {
            for term in self.one_edit_from(typed) {
                // Another language's stemmer may have left whole what this one shortens.
                if *typed == word.token {
                    terms.insert(self.query.language().term(&term, word.role).into_owned());
                }
                terms.insert(term);
            }
        }
        if terms.is_empty() { self.near_stems(word) } else { terms }
    }

    /// A typo in the stem can change where the stemmer cuts: `compon` is far from `comptnent`. These
    /// are the terms near the word's start that, with its ending put back, stem to themselves.
    fn near_stems(&self, word: &Word) -> BTreeSet<String> {
        let mut stems = BTreeSet::new();
        let cuts: Vec<usize> = word.token.char_indices().skip(SHORTEST_LETTERS).map(|(cut, _)| cut).collect();
        for (start, ending) in cuts.iter().rev().take(LONGEST_ENDING_LETTERS).map(|cut| word.token.split_at(*cut)) {
            let is_stem = |term: &String| self.query.language().term(&[term, ending].concat(), word.role) == **term;
            stems.extend(self.one_edit_from(start).into_iter().filter(is_stem));
            if !stems.is_empty() {
                break;
            }
        }
        stems
    }

    /// Only terms with the same first letter.
    fn one_edit_from(&self, typed: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.indexes.iter().for_each(|index| index.add_terms_near(typed, &mut terms));
        terms.sort_unstable();
        terms.dedup();
        terms.retain(|term| self.pages_with(term, &|_| true) > 0);
        terms
    }

    fn pages_with(&self, term: &str, is_counted: &dyn Fn(&Facet) -> bool) -> usize {
        let indexes = self.indexes.iter().enumerate();
        indexes.filter_map(|(segment, index)| Some(self.count(segment, index.get(term)?, is_counted, usize::MAX))).sum()
    }

    /// How many of a term's pages are live and have a facet that counts. It may stop once it has `enough`.
    fn count(&self, segment: usize, postings: Postings, is_counted: &dyn Fn(&Facet) -> bool, enough: usize) -> usize {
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

/// The small letters of this one's script. Unicode keeps each stemmed script in a block of 128.
fn alphabet_of(letter: char) -> impl Iterator<Item = char> {
    let block = u32::from(letter) & !0x7f..=u32::from(letter) | 0x7f;
    block.filter_map(char::from_u32).filter(|c| c.is_alphabetic() && !c.is_uppercase())
}
