//! Finds the pages that have a query's phrases.
//!
//! The index says which passages have all of a phrase's words, and the pair filters rule out most
//! pages that have them apart. Only the text says for certain.

use rustc_hash::FxHashSet;

use super::{Store, View, search::Found};
use crate::{
    format::{PairFilters, Record, Unreadable, WordPair},
    ranking::{Candidate, Matcher},
    text::{pattern, spelling},
};

/// These bound one search's CPU and KV reads.
const MOST_CANDIDATES: usize = 2_000;
const MOST_PACKS_READ: usize = 128;
const MOST_PASSAGES_READ: usize = 3_000;
const PAGES_READ_AT_ONCE: usize = 12;
/// The text of fewer pages costs no more to read than their segment's filters.
const FEWEST_PAGES_FILTERED: usize = 4;

pub(super) struct PhraseMatches {
    pub found: Vec<Found>,
    /// Whether the search gave up while more pages could have matched.
    pub is_cut_short: bool,
}

impl<S: Store> View<'_, S> {
    pub(super) async fn with_phrases(
        &self,
        matcher: &Matcher<'_>,
        phrases: &[String],
        count: usize,
    ) -> Result<PhraseMatches, Unreadable> {
        let phrases: Vec<String> = phrases.iter().map(|phrase| pattern(phrase)).collect();
        let mut candidates = self.with_pairs(&matcher.with_phrase_words()?, &phrases).await?;
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (mut found, mut packs_read, mut passages_read) = (Vec::<Found>::new(), FxHashSet::default(), 0);
        let is_new = |found: &[Found], page: &Candidate| found.iter().all(|(other, _)| other.group != page.group);
        for (batch, seen) in candidates.chunks(PAGES_READ_AT_ONCE).zip((0..).step_by(PAGES_READ_AT_ONCE)) {
            if seen >= MOST_CANDIDATES || packs_read.len() > MOST_PACKS_READ {
                return Ok(PhraseMatches { found, is_cut_short: true });
            }
            let starts =
                |passages: Vec<_>| (0..phrases.len()).map(|phrase| matcher.phrase_starts(phrase, &passages)).collect();
            let mut likely: Vec<(&Candidate, Vec<Vec<usize>>)> =
                batch.iter().zip(matcher.coverage(batch)?.into_iter().map(starts)).collect();
            likely.retain(|(page, starts)| is_new(&found, page) && starts.iter().all(|starts| !starts.is_empty()));
            let stored = self.records(likely.iter().map(|(page, _)| page.place)).await?;
            for (stored, (page, starts)) in stored.iter().zip(likely) {
                packs_read.insert(self.snapshot.segment(page.place).record_place(page.place.page)?.0);
                let record = stored.record()?;
                let places = phrases.iter().zip(starts).map(|(phrase, starts)| {
                    let allowed = starts.into_iter().take(MOST_PASSAGES_READ - passages_read);
                    allowed.inspect(|_| passages_read += 1).find(|start| starts_in(record, *start, phrase))
                });
                if let Some(places) = places.collect::<Option<Vec<_>>>().filter(|_| is_new(&found, page)) {
                    found.push((*page, places.first().copied()));
                }
                if found.len() >= count || passages_read == MOST_PASSAGES_READ {
                    return Ok(PhraseMatches { is_cut_short: found.len() < count, found });
                }
            }
        }
        Ok(PhraseMatches { found, is_cut_short: false })
    }

    /// Takes candidates in the order of their segments, and holds one segment's filters at a time.
    async fn with_pairs(&self, candidates: &[Candidate], patterns: &[String]) -> Result<Vec<Candidate>, Unreadable> {
        let pairs: Vec<WordPair> = patterns.iter().flat_map(|pattern| WordPair::all_in(pattern)).collect();
        let mut kept = Vec::new();
        for run in candidates.chunk_by(|a, b| a.place.segment == b.place.segment) {
            let blob = self.snapshot.segment(run[0].place).pair_filters();
            let Some(blob) = blob.filter(|_| !pairs.is_empty() && run.len() >= FEWEST_PAGES_FILTERED) else {
                kept.extend(run);
                continue;
            };
            let pack = self.pack(blob).await?;
            let filters = PairFilters::read(&pack)?;
            kept.extend(run.iter().filter(|candidate| filters.may_have(candidate.place.page, &pairs)));
        }
        Ok(kept)
    }
}

/// A phrase may run on into the next passages, though not from the title.
fn starts_in(record: Record, passage: usize, phrase: &str) -> bool {
    let own = spelling(&record.passage(passage).unwrap_or_default());
    let runs_on =
        |(end, _): (usize, &str)| own.ends_with(&phrase[..=end]) && opens(record, passage + 1, &phrase[end..]);
    own.contains(phrase) || passage > 0 && phrase.match_indices(' ').filter(|(at, _)| *at > 0).any(runs_on)
}

/// Whether the text from this passage on begins with these words.
fn opens(record: Record, first: usize, mut words: &str) -> bool {
    for text in (first..).map_while(|passage| record.passage(passage).ok()).map(|text| spelling(&text)) {
        if !words.starts_with(&text) {
            return text.starts_with(words);
        }
        words = &words[text.trim_end().len()..];
    }
    words == " "
}
