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

impl<S: Store> Site<'_, S> {
    /// Returns the JSON of a [`PublicResults`].
    pub async fn search(&self, search: &Search) -> Result<Vec<u8>, Refusal> {
        let window = search.window()?;
        self.read(async |view| view.search(search, window).await.map_err(Miss::from)).await
    }
}

impl<S: Store> View<'_, S> {
    async fn search(&self, search: &Search, window: Window) -> Result<Vec<u8>, Unreadable> {
        let filter = Filter { type_name: search.type_name.as_ref(), locale: search.locale.as_ref() };
        let asked = [Analyzer::of(filter.locale)];
        let query = Query::parse(&search.query, if filter.locale.is_some() { &asked } else { &self.edition.analyzers });
        let locales = query.likely_locales(&self.edition.manifest.site.locales);
        let matcher = Matcher::new(&self.snapshot, &query, &search.query, Scope { filter, locales: &locales })?;
        let corrected =
            |(word, term): &(&str, String)| format!("No page has `{word}`, so `{term}` was searched, with any ending.");
        let corrections: Vec<String> = matcher.corrections.iter().map(corrected).collect();
        let mut notes = Vec::from_iter(query.is_cut_short.then_some(QUERY_CUT_SHORT));
        notes.extend(corrections.iter().map(String::as_str));
        if !query.phrases.is_empty() {
            let PhraseMatches { found, is_cut_short } =
                out_of_line(self.with_phrases(&matcher, &query.phrases, window.end() + 1)).await?;
            // Where quotes match nothing, the words around them may still find the answer.
            if !found.is_empty() || !query.has_loose_words {
                notes.extend(is_cut_short.then_some(PHRASE_CUT_SHORT));
                notes.extend((found.is_empty() && !is_cut_short).then_some(ONLY_PHRASE_ABSENT));
                let shown = found.get(window.offset..window.end().min(found.len())).unwrap_or_default();
                return self.results(shown, window.next_cursor(found.len() > window.end()), &notes).await;
            }
            notes.push(if is_cut_short { PHRASE_NOT_REACHED } else { PHRASE_ABSENT });
        }
        let best = matcher.best(window.end() + 1)?;
        let shown = best.get(window.offset..window.end().min(best.len())).unwrap_or_default();
        let coverage = matcher.coverage(shown)?;
        let found: Vec<Found> =
            shown.iter().zip(coverage).map(|(page, passages)| (*page, matcher.best_passage(page, &passages))).collect();
        self.results(&found, window.next_cursor(best.len() > window.end()), &notes).await
    }

    async fn results(
        &self,
        found: &[Found],
        next_cursor: Option<String>,
        notes: &[&str],
    ) -> Result<Vec<u8>, Unreadable> {
        let stored = self.records(found.iter().map(|(page, _)| page.place)).await?;
        let mut json = Vec::with_capacity(found.len() * 600);
        let mut results = Object::open(&mut json);
        let mut hits = results.list("results");
        for ((Candidate { place, .. }, passage), stored) in found.iter().zip(&stored) {
            let (name, record) = (self.snapshot.segment(*place).name(place.page)?, stored.record()?);
            let passage = passage.unwrap_or_else(|| record.opening());
            let mut hit = hits.object();
            hit.text("id", name.id).text("title", name.title).text("url", name.url);
            hit.text("section", record.section_of(passage)?).text("snippet", &record.passage(passage)?);
        }
        drop(hits);
        results.optional_text("next_cursor", next_cursor.as_deref());
        results.optional_text("note", (!notes.is_empty()).then(|| notes.join(" ")).as_deref());
        drop(results);
        Ok(json)
    }
}
