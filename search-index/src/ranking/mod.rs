//! Orders one generation's pages for a query. Nothing here waits, or reads a page's text.

mod passages;
mod resemblance;
mod scope;
mod typos;
mod usage;

use std::{collections::BTreeMap, rc::Rc};

use shared::ids::ItemId;

use self::usage::Census;
pub use self::{
    resemblance::{Signature, stable_hash},
    scope::{Filter, Scope},
    usage::Usage,
};
use crate::{
    format::{Generation, Inverted, Key, Posting, Postings, Segment, Unreadable},
    text::{Query, Word, hyphenated},
};

/// BM25's k1 and b.
const SATURATION: f32 = 1.6;
const LENGTH_NORMALIZATION: f32 = 0.6;
/// BM25+'s delta: what a word adds for being there at all, however long the page.
const PRESENCE_BONUS: f32 = 0.1;
/// Saturates a word's repeats in the query, as k1 does in the page.
const QUERY_SATURATION: f32 = 8.0;
/// What a word in the title adds, where any number of repeats in the text add up to 1.
const TITLE_BONUS: f32 = 0.15;
/// How much `e-mail` counts in a search for `email`, and `deploye` in one for `déployé`.
const OTHER_SPELLING_SHARE: f32 = 0.3;
/// Multiplies the score of a page whose title is the whole query. And again if the query has a
/// version or a serial number and the title has all of it: many pages cite one, and one is about it.
const TITLE_FACTOR: f32 = 3.0;

/// One generation, with its segments in memory.
pub struct Snapshot<'a> {
    pub generation: &'a Generation,
    pub segments: Vec<Rc<Segment>>,
    /// The manifest's list, unless this is its newest generation.
    pub withdrawn: Option<&'a BTreeMap<ItemId, u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub segment: usize,
    pub page: u32,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub place: Place,
    pub score: f32,
    /// Equal for translations of one page.
    pub group: u64,
    pub has_exact_title: bool,
}

/// The best first, and of equals the earliest. For a few dozen, a sort is no faster and much more to compile.
fn insert_in_order(sorted: &mut Vec<Candidate>, candidate: Candidate) {
    sorted.insert(sorted.partition_point(|better| better.score >= candidate.score), candidate);
}

impl Snapshot<'_> {
    pub fn segment(&self, place: Place) -> &Segment {
        &self.segments[place.segment]
    }

    pub fn is_live(&self, place: Place) -> bool {
        self.generation.segments[place.segment].tombstones.binary_search(&place.page).is_err()
            && !self.withdrawn.is_some_and(|withdrawn| self.is_among(withdrawn, place))
    }

    fn is_all_live(&self, segment: usize) -> bool {
        self.generation.segments[segment].tombstones.is_empty() && self.withdrawn.is_none_or(BTreeMap::is_empty)
    }

    #[inline(never)]
    fn is_among(&self, withdrawn: &BTreeMap<ItemId, u64>, place: Place) -> bool {
        let since = self.segment(place).name(place.page).map(|name| withdrawn.get(name.id));
        since.map_or(true, |since| since.is_some_and(|since| *since > self.generation.serial))
    }

    pub fn find(&self, key: Key) -> Vec<Place> {
        let (Some(key), mut found) = (key.hash(), Vec::new()) else { return Vec::new() };
        for (segment, index) in self.segments.iter().enumerate() {
            let places = index.pages_named(key).map(|page| Place { segment, page });
            found.extend(places.filter(|place| self.is_live(*place)));
        }
        found
    }
}

/// A query, looked up in a snapshot.
pub struct Matcher<'a> {
    snapshot: &'a Snapshot<'a>,
    /// For each of its segments.
    indexes: Vec<Inverted<'a>>,
    query: &'a Query,
    scope: Scope<'a>,
    /// For each of the query's words.
    weights: Vec<Weight>,
    /// In the order of the words.
    lists: Vec<List<'a>>,
    exact_titles: Vec<Place>,
    /// Each word that was taken for a typo, and the term that stands for it.
    pub corrections: Vec<(&'a str, String)>,
}

struct Weight {
    /// In choosing a page's best passage.
    of_passage: f32,
    of_page: f32,
}

/// The pages of one segment that have one spelling of one word.
struct List<'a> {
    word: usize,
    /// Which of the word's terms.
    term: usize,
    segment: usize,
    postings: Postings<'a>,
    /// Of the word's weight.
    share: f32,
}

impl<'a> Matcher<'a> {
    /// The words that one query can have corrected. Each costs a walk of the dictionaries.
    const MOST_CORRECTIONS: usize = 2;

    pub fn new(snapshot: &'a Snapshot, query: &'a Query, text: &str, scope: Scope<'a>) -> Result<Self, Unreadable> {
        let exact_titles = snapshot.find(Key::Title(text));
        let indexes = snapshot.segments.iter().map(|segment| segment.index()).collect::<Result<_, _>>()?;
        let lists = Vec::with_capacity(query.words.len() * snapshot.segments.len());
        let mut matcher = Self {
            snapshot,
            indexes,
            query,
            scope,
            weights: Vec::with_capacity(query.words.len()),
            lists,
            exact_titles,
            corrections: Vec::new(),
        };
        let (census, mut attempts) = (Census::of(snapshot, scope), 0);
        for (index, word) in query.words.iter().enumerate() {
            let first_list = matcher.lists.len();
            let (mut usage, mut weight) = (matcher.look_up(index, &word.terms, word.main_terms), word.weight);
            if attempts < Self::MOST_CORRECTIONS && matcher.is_mistyped(word, &matcher.lists[first_list..]) {
                attempts += 1;
                if let Some(term) = matcher.correct(word) {
                    matcher.lists.truncate(first_list);
                    usage = matcher.look_up(index, std::slice::from_ref(&term), 1);
                    matcher.corrections.push((&word.token, term));
                    weight *= typos::CONFIDENCE;
                }
            }
            let rarity = census.rarity(usage, &matcher.lists[first_list..]);
            let of_passage = rarity * weight * (QUERY_SATURATION + 1.0) / (QUERY_SATURATION + weight);
            matcher.weights.push(Weight { of_passage, of_page: of_passage * usage.burstiness() });
        }
        Ok(matcher)
    }

    /// Returns the usage of these terms together. The first `main` of them count in full.
    fn look_up(&mut self, word: usize, terms: &[String], main: usize) -> Usage {
        let mut usage = Usage::default();
        for (number, term) in terms.iter().enumerate() {
            let share = if number < main { 1.0 } else { OTHER_SPELLING_SHARE };
            for (spelling, share) in [(term, share), (&hyphenated(term), share * OTHER_SPELLING_SHARE)] {
                for (segment, index) in self.indexes.iter().enumerate() {
                    if let Some(postings) = index.get(spelling) {
                        usage.pages += postings.len();
                        usage.occurrences += postings.total;
                        self.lists.push(List { word, term: number, segment, postings, share });
                    }
                }
            }
        }
        usage
    }

    /// The best pages that have any of the words, with one translation of each.
    pub fn best(&self, count: usize) -> Result<Vec<Candidate>, Unreadable> {
        let capacity = count.max(resemblance::RERANKED);
        let mut best = Vec::<Candidate>::with_capacity(capacity + 1);
        self.score(false, |candidate| {
            let rival = best.iter().position(|rival| rival.group == candidate.group);
            if rival.is_none_or(|rival| best[rival].score < candidate.score) {
                rival.map(|rival| best.remove(rival));
                insert_in_order(&mut best, candidate);
                best.truncate(capacity);
            }
            best.get(capacity - 1).map_or(0.0, |last| last.score)
        })?;
        resemblance::rerank(self.snapshot, &mut best)?;
        best.truncate(count);
        Ok(best)
    }

    /// Every page that has all the words of the query's phrases somewhere, in the order of their places.
    pub fn with_phrase_words(&self) -> Result<Vec<Candidate>, Unreadable> {
        let mut all = Vec::new();
        self.score(true, |candidate| {
            all.push(candidate);
            0.0
        })?;
        Ok(all)
    }

    /// Scores by BM25. `collect` returns the score that a later page must beat.
    fn score(&self, needs_phrase_words: bool, mut collect: impl FnMut(Candidate) -> f32) -> Result<(), Unreadable> {
        let mut threshold = 0.0;
        for (index, segment) in self.snapshot.segments.iter().enumerate() {
            let mut scores = self.sum_words(index);
            if needs_phrase_words {
                let have_all = self.have_all(index, self.words_where(|word| word.is_required_by(u8::MAX)), |_| true);
                scores.iter_mut().zip(have_all).filter(|(_, has_all)| !has_all).for_each(|(score, _)| *score = 0.0);
            }
            if self.query.words.iter().any(Word::is_numbered_name) {
                let named = self.have_all(index, self.words_where(|_| true), |posting| posting.is_in_title);
                scores
                    .iter_mut()
                    .zip(named)
                    .filter(|(_, is_named)| *is_named)
                    .for_each(|(score, _)| *score *= TITLE_FACTOR);
            }
            for place in self.exact_titles.iter().filter(|place| place.segment == index) {
                let score = scores.get_mut(place.page as usize).ok_or(Unreadable)?;
                *score = (*score + 1.0) * TITLE_FACTOR;
            }
            let factors: Vec<f32> = segment.facets.iter().map(|facet| self.scope.factor(facet)).collect();
            for ((page, score), entry) in (0..).zip(scores).zip(segment.entries()) {
                if score <= threshold {
                    continue;
                }
                let score = score * factors.get(usize::from(entry.facet.get())).ok_or(Unreadable)?;
                let place = Place { segment: index, page };
                if score > threshold && self.snapshot.is_live(place) {
                    let has_exact_title = self.exact_titles.binary_search(&place).is_ok();
                    threshold = collect(Candidate { place, score, group: entry.group.get(), has_exact_title });
                }
            }
        }
        Ok(())
    }

    fn sum_words(&self, segment: usize) -> Vec<f32> {
        let lengths = &self.snapshot.segments[segment].lengths;
        let all = self.snapshot.segments.iter();
        let (words, pages) =
            all.fold((1.0, 0), |(words, pages), each| (words + each.total_length, pages + each.lengths.len()));
        let (fixed, per_word) =
            (SATURATION * (1.0 - LENGTH_NORMALIZATION), SATURATION * LENGTH_NORMALIZATION * pages as f32 / words);
        let mut scores = vec![0.0; lengths.len()];
        for list in self.lists.iter().filter(|list| list.segment == segment) {
            let weight = self.weights[list.word].of_page * list.share;
            for Posting { page, count, is_in_title } in list.postings.clone() {
                if let (Some(score), Some(length)) = (scores.get_mut(page as usize), lengths.get(page as usize)) {
                    let (count, bonus) = (count as f32, PRESENCE_BONUS + TITLE_BONUS * f32::from(is_in_title));
                    *score += weight * (count / (count + fixed + per_word * length) + bonus);
                }
            }
        }
        scores
    }

    /// For each page of a segment, whether it has all these words in postings that count.
    #[inline(never)]
    fn have_all(&self, segment: usize, words: u64, counts: fn(&Posting) -> bool) -> impl Iterator<Item = bool> {
        let mut found = vec![0_u64; self.snapshot.segments[segment].lengths.len()];
        for list in self.lists.iter().filter(|list| list.segment == segment) {
            for Posting { page, .. } in list.postings.clone().filter(counts) {
                if let Some(found) = found.get_mut(page as usize) {
                    *found |= 1 << list.word;
                }
            }
        }
        found.into_iter().map(move |found| found & words == words)
    }

    /// One bit for each of the query's words.
    fn words_where(&self, is_wanted: impl Fn(&Word) -> bool) -> u64 {
        self.query.words.iter().enumerate().fold(0, |bits, (index, word)| bits | u64::from(is_wanted(word)) << index)
    }
}
