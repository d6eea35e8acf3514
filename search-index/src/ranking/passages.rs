//! Finds where in a page the query's words are, from the index alone.

use super::{Candidate, Matcher, Place};
use crate::{format::Unreadable, text::most_passages_spanned};

/// What a word adds to a passage when it occurs there again. A heading's words always do.
const REPEAT_SHARE: f32 = 0.1;
/// What is left of a word's weight in a page whose title has it: it does not tell the sections apart.
const TITLE_WORD_SHARE: f32 = 0.25;

/// What one passage has of the query.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    /// One bit for each of the query's words.
    words: u64,
    merit: f32,
}

impl Matcher<'_> {
    /// For each candidate, the coverage of each of its passages. The first is the title.
    pub fn coverage(&self, candidates: &[Candidate]) -> Result<Vec<Vec<Coverage>>, Unreadable> {
        let mut pages = Vec::with_capacity(candidates.len());
        for Candidate { place, .. } in candidates {
            let passages = self.snapshot.segment(*place).entry(place.page)?.passages.get();
            pages.push(vec![Coverage::default(); passages as usize]);
        }
        // Postings can only be read forwards.
        let mut order = Vec::<(Place, usize)>::with_capacity(candidates.len());
        for (number, Candidate { place, .. }) in candidates.iter().enumerate() {
            order.insert(order.partition_point(|(earlier, _)| earlier < place), (*place, number));
        }
        let mut positions = Vec::new();
        for run in order.chunk_by(|(a, _), (b, _)| a.segment == b.segment) {
            let segment = run[0].0.segment;
            for list in self.lists.iter().filter(|list| list.segment == segment) {
                let mut occurrences = list.postings.clone().occurrences(self.snapshot.segments[segment].entries());
                for &(place, candidate) in run {
                    occurrences.read(place.page, &mut positions)?;
                    self.add_word(list.word, &positions, &mut pages[candidate])?;
                }
            }
        }
        Ok(pages)
    }

    fn add_word(&self, word: usize, positions: &[u32], passages: &mut [Coverage]) -> Result<(), Unreadable> {
        let weight = self.weights[word].of_passage * if positions.first() == Some(&0) { TITLE_WORD_SHARE } else { 1.0 };
        for repeats in positions.chunk_by(|a, b| a == b) {
            let passage = passages.get_mut(repeats[0] as usize).ok_or(Unreadable)?;
            passage.words |= 1 << word;
            passage.merit += weight * (1.0 + REPEAT_SHARE * (repeats.len() - 1).min(3) as f32);
        }
        Ok(())
    }

    /// The passages where a phrase could start, the best first.
    pub fn phrase_starts(&self, phrase: usize, passages: &[Coverage], may_run_on: bool) -> Vec<usize> {
        let needed = self.words_where(|word| word.is_required_by(1 << phrase));
        let span =
            self.query.phrases.get(phrase).filter(|_| may_run_on).map_or(1, |phrase| most_passages_spanned(phrase));
        let could_start = |&at: &usize| {
            let within_reach = passages[at..].iter().take(span).fold(0, |words, passage| words | passage.words);
            (needed == 0 || passages[at].words & needed != 0) && within_reach & needed == needed
        };
        let mut starts: Vec<usize> = (0..passages.len()).filter(could_start).collect();
        // A snippet from the text says more than the title again.
        starts.sort_by(|a, b| (*a == 0).cmp(&(*b == 0)).then(passages[*b].merit.total_cmp(&passages[*a].merit)));
        starts
    }

    /// The passage to show. There is none if the title has all that the page has of the query.
    pub fn best_passage(&self, page: &Candidate, passages: &[Coverage]) -> Option<usize> {
        let in_title = passages.first().map_or(0, |title| title.words);
        let (mut best, mut most, mut words) = (None, f32::MIN, 0);
        for (at, passage) in passages.iter().enumerate().skip(1) {
            words |= passage.words;
            if passage.merit > most {
                (best, most) = (Some(at), passage.merit);
            }
        }
        best.filter(|_| !page.has_exact_title && words & !in_title != 0)
    }
}
