//! `search`: ranks from the segments, then reads only the snippets that it shows.

use schemars::JsonSchema;
use serde::Deserialize;
use shared::{
    json::Object,
    out_of_line,
    reading::{Search, SearchResults, Window},
    refusal::Refusal,
};

use super::{Miss, Site, Store, View, phrases::PhraseMatches};
use crate::{
    format::Unreadable,
    ranking::{Candidate, Filter, Matcher, Scope},
    text::{Analyzer, Query},
};

const QUERY_CUT_SHORT: &str = "The query has too many keywords or phrases, so only its first ones were used.";
const PHRASE_CUT_SHORT: &str = "Too many pages have the quoted words to check them all, so matches may be missing. \
    Add a keyword, a `locale` or a `type`.";
const PHRASE_ABSENT: &str = "No page has the quoted words in that order, so these results ignore the quotes.";
const ONLY_PHRASE_ABSENT: &str = "No page has the quoted words in that order. Try them without the quotes.";
const PHRASE_NOT_REACHED: &str = "Too many pages have the quoted words to check them all. Those checked lack the \
    phrase, so these results ignore the quotes.";

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PublicResults {
    #[serde(flatten)]
    pub found: SearchResults,
    /// Says when the search was cut short, or did not take the query as written.
    pub note: Option<String>,
}

/// A page, and the passage of it to show, or else its opening.
pub(super) type Found = (Candidate, Option<usize>);

/// Sentences, each followed by a space.
#[derive(Default)]
struct Notes(String);

impl Notes {
    #[inline(never)]
    fn add(&mut self, sentence: &str) {
        self.0.extend([sentence, " "]);
    }

    #[inline(never)]
    fn add_correction(&mut self, word: &str, term: &str) {
        self.add(&format!("No page has `{word}`, so `{term}` was searched, with any ending."));
    }
}

impl<S: Store> Site<'_, S> {
    /// Returns the JSON of a [`PublicResults`].
    pub async fn search(&self, search: &Search) -> Result<Vec<u8>, Refusal> {
        let window = search.window()?;
        self.read(async |view| view.search(search, window).await.map_err(Miss::from)).await
    }
}

impl<S: Store> View<'_, S> {
    async fn search(&self, search: &Search, window: Window) -> Result<Vec<u8>, Unreadable> {
        let site_locales = &self.edition.manifest.site.locales;
        let filter = &Filter::new(search.type_name.as_ref(), search.locale.as_ref(), site_locales);
        let asked = [Analyzer::of(search.locale.as_ref())];
        let query =
            Query::parse(&search.query, if filter.locales.is_some() { &asked } else { &self.edition.analyzers });
        let locales = query.likely_locales(site_locales);
        let matcher = Matcher::new(&self.snapshot, &query, &search.query, Scope { filter, locales: &locales })?;
        let mut notes = Notes::default();
        filter.note(&self.snapshot).inspect(|note| notes.add(note));
        if query.is_cut_short {
            notes.add(QUERY_CUT_SHORT);
        }
        matcher.corrections.iter().for_each(|(word, term)| notes.add_correction(word, term));
        if !query.phrases.is_empty()
            && let Some(results) = out_of_line(self.search_phrases(&matcher, &query, window, &mut notes)).await?
        {
            return Ok(results);
        }
        let best = matcher.best(window.end() + 1)?;
        let shown = best.get(window.offset..window.end().min(best.len())).unwrap_or_default();
        let coverage = matcher.coverage(shown)?;
        let found: Vec<Found> =
            shown.iter().zip(coverage).map(|(page, passages)| (*page, matcher.best_passage(page, &passages))).collect();
        self.results(&found, window.next_cursor(best.len() > window.end()), &notes).await
    }

    /// `None` where quotes match nothing, and the words around them may still find the answer.
    async fn search_phrases(
        &self,
        matcher: &Matcher<'_>,
        query: &Query,
        window: Window,
        notes: &mut Notes,
    ) -> Result<Option<Vec<u8>>, Unreadable> {
        let PhraseMatches { found, is_cut_short } =
            self.with_phrases(matcher, &query.phrases, window.end() + 1).await?;
        if found.is_empty() && query.has_loose_words {
            notes.add(if is_cut_short { PHRASE_NOT_REACHED } else { PHRASE_ABSENT });
            return Ok(None);
        }
        if is_cut_short {
            notes.add(PHRASE_CUT_SHORT);
        } else if found.is_empty() {
            notes.add(ONLY_PHRASE_ABSENT);
        }
        let shown = found.get(window.offset..window.end().min(found.len())).unwrap_or_default();
        self.results(shown, window.next_cursor(found.len() > window.end()), notes).await.map(Some)
    }

    async fn results(
        &self,
        found: &[Found],
        next_cursor: Option<String>,
        notes: &Notes,
    ) -> Result<Vec<u8>, Unreadable> {
        let stored = self.records(found.iter().map(|(page, _)| page.place)).await?;
        let (mut json, mut snippet) = (Vec::with_capacity(found.len() * 600 + 1024), Vec::with_capacity(512));
        let mut results = Object::open(&mut json);
        let mut hits = results.list("results");
        for ((Candidate { place, .. }, passage), stored) in found.iter().zip(&stored) {
            let ([id, url, title], record) =
                (self.snapshot.segment(*place).name_in_bytes(place.page)?, stored.record()?);
            let passage = passage.unwrap_or_else(|| record.opening());
            snippet.clear();
            record.append_passage(passage, &mut snippet)?;
            let mut hit = hits.object();
            hit.utf8("id", id).utf8("title", title).utf8("url", url);
            hit.utf8("section", record.section_of(passage)?).utf8("snippet", &snippet);
        }
        drop(hits);
        results.optional_text("next_cursor", next_cursor.as_deref());
        results.optional_text("note", notes.0.strip_suffix(' '));
        drop(results);
        Ok(json)
    }
}
