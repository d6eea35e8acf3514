//! Finds the pages that have a query's phrases.
//!
//! The index says which passages have all of a phrase's words, and the pair filters rule out most
//! pages that have them apart. Only the text says for certain.

use rustc_hash::FxHashSet;

use super::{PAIR_FILTERS, Store, View, search::Found};
use crate::{
    format::{PairFilters, Record, Unreadable, WordPair},
    ranking::{Candidate, Matcher},
    text::{pattern, spelling},
};

/// These bound one search's CPU and KV reads.
const MOST_CANDIDATES: usize = 2_000;
const MOST_PACKS_READ: usize = 48;
const MOST_PASSAGES_READ: usize = 3_000;
/// Each look at the index walks the words' whole lists, so after a first few pages it takes many.
const PAGES_LOOKED_UP_FIRST: usize = 32;
const PAGES_LOOKED_UP_AT_ONCE: usize = 256;
/// As many as there are hits still to find, within these bounds.
const FEWEST_PAGES_READ_AT_ONCE: usize = 4;
const MOST_PAGES_READ_AT_ONCE: usize = 12;
/// The text of fewer pages costs no more to read than their segment's filters.
const FEWEST_PAGES_FILTERED: usize = 4;

pub(super) struct PhraseMatches {
    pub found: Vec<Found>,
    /// Whether the search gave up while more pages could have matched.
    pub is_cut_short: bool,
}

/// A page that has all the words, and perhaps all the pairs.
struct Suspect {
    page: Candidate,
    /// Whether a phrase could go on from one of its passages into the next.
    may_run_on: bool,
}

/// A page, and for each phrase the passages where it could start.
type Likely = (Candidate, Vec<Vec<usize>>);

impl<S: Store> View<'_, S> {
    pub(super) async fn with_phrases(
        &self,
        matcher: &Matcher<'_>,
        phrases: &[String],
        count: usize,
    ) -> Result<PhraseMatches, Unreadable> {
        let phrases: Vec<String> = phrases.iter().map(|phrase| pattern(phrase)).collect();
        let mut suspects = self.with_pairs(&matcher.with_phrase_words()?, &phrases).await?;
        suspects.sort_by(|a, b| b.page.score.total_cmp(&a.page.score));
        let (mut found, mut packs_read, mut passages_left) =
            (Vec::<Found>::new(), FxHashSet::default(), MOST_PASSAGES_READ);
        let is_new = |found: &[Found], page: &Candidate| found.iter().all(|(other, _)| other.group != page.group);
        let (mut looked_up, mut waiting) = (0, Vec::new());
        while looked_up < suspects.len() || !waiting.is_empty() {
            if packs_read.len() > MOST_PACKS_READ || waiting.is_empty() && looked_up >= MOST_CANDIDATES {
                return Ok(PhraseMatches { found, is_cut_short: true });
            }
            if waiting.is_empty() {
                let more = if looked_up == 0 { PAGES_LOOKED_UP_FIRST } else { PAGES_LOOKED_UP_AT_ONCE };
                let end = suspects.len().min(looked_up + more).min(MOST_CANDIDATES);
                (waiting, looked_up) = (likely_among(&suspects[looked_up..end], matcher, phrases.len())?, end);
            }
            waiting.retain(|(page, _)| is_new(&found, page));
            let wanted = (count - found.len()).clamp(FEWEST_PAGES_READ_AT_ONCE, MOST_PAGES_READ_AT_ONCE);
            let likely: Vec<Likely> = waiting.drain(..wanted.min(waiting.len())).collect();
            let stored = self.records(likely.iter().map(|(page, _)| page.place)).await?;
            for (stored, (page, starts)) in stored.iter().zip(likely) {
                packs_read.extend(self.snapshot.segment(page.place).record_place(page.place.page)?.0.blob());
                let mut text = Text { record: stored.record()?, passages_left: &mut passages_left };
                let place_of =
                    |(phrase, starts): (&String, Vec<usize>)| starts.into_iter().find(|at| text.starts_in(*at, phrase));
                let places = phrases.iter().zip(starts).map(place_of);
                if let Some(places) = places.collect::<Option<Vec<_>>>().filter(|_| is_new(&found, &page)) {
                    found.push((page, places.first().copied()));
                }
                if found.len() >= count || passages_left == 0 {
                    return Ok(PhraseMatches { is_cut_short: found.len() < count, found });
                }
            }
        }
        Ok(PhraseMatches { found, is_cut_short: false })
    }

    /// Takes candidates in the order of their segments, and holds one segment's filters at a time.
    async fn with_pairs(&self, candidates: &[Candidate], patterns: &[String]) -> Result<Vec<Suspect>, Unreadable> {
        let pairs: Vec<WordPair> = patterns.iter().flat_map(|pattern| WordPair::all_in(pattern)).collect();
        // A character at an edge is in no known pair, and a passage could end beside it.
        let has_loose_edge = patterns.iter().any(|pattern| !pattern.starts_with(' ') || !pattern.ends_with(' '));
        let mut kept = Vec::new();
        for run in candidates.chunk_by(|a, b| a.place.segment == b.place.segment) {
            let source = self.snapshot.segment(run[0].place).pair_filters();
            let Some(source) = source.filter(|_| !pairs.is_empty() && run.len() >= FEWEST_PAGES_FILTERED) else {
                kept.extend(run.iter().map(|&page| Suspect { page, may_run_on: true }));
                continue;
            };
            let pack = self.pack(source, PAIR_FILTERS).await?;
            let filters = PairFilters::read(pack.bytes())?;
            for &page in run.iter().filter(|candidate| filters.may_have(candidate.place.page, &pairs)) {
                kept.push(Suspect { page, may_run_on: has_loose_edge || filters.may_cut(page.place.page, &pairs) });
            }
        }
        Ok(kept)
    }
}

/// Those that have each phrase's words close enough together.
fn likely_among(suspects: &[Suspect], matcher: &Matcher, phrases: usize) -> Result<Vec<Likely>, Unreadable> {
    let pages: Vec<Candidate> = suspects.iter().map(|suspect| suspect.page).collect();
    let with_starts = suspects.iter().zip(matcher.coverage(&pages)?).filter_map(|(suspect, passages)| {
        let starts = (0..phrases).map(|phrase| matcher.phrase_starts(phrase, &passages, suspect.may_run_on));
        Some((suspect.page, starts.map(|starts| (!starts.is_empty()).then_some(starts)).collect::<Option<_>>()?))
    });
    Ok(with_starts.collect())
}

/// One page's passages, for as long as the search may read more.
struct Text<'a> {
    record: Record<'a>,
    passages_left: &'a mut usize,
}

impl Text<'_> {
    fn spelling(&mut self, passage: usize) -> Option<String> {
        *self.passages_left = self.passages_left.checked_sub(1)?;
        self.record.passage(passage).ok().map(|text| spelling(&text))
    }

    /// A phrase may run on into the next passages of the same section.
    fn starts_in(&mut self, passage: usize, phrase: &str) -> bool {
        let Some(mut text) = self.spelling(passage) else { return false };
        if text.contains(phrase) {
            return true;
        }
        let mut word_ends = phrase.match_indices(' ').map(|(end, _)| end).filter(|end| *end > 0);
        let Some(earliest_end) = word_ends.find(|end| text.ends_with(&phrase[..=*end])) else { return false };
        let (own_length, section, mut next) = (text.len(), self.record.section_of(passage).ok(), passage + 1);
        while text.len() < own_length + phrase.len() - earliest_end - 1
            && self.record.section_of(next).ok() == section
            && let Some(more) = self.spelling(next)
        {
            text.push_str(&more[1..]);
            next += 1;
        }
        text.find(phrase).is_some_and(|start| start + 1 < own_length)
    }
}
