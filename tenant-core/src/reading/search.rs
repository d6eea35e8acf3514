//! Search of current drafts: SQLite's FTS5, fed by the public index's analyzer.

use search_index::{Analyzer, Query, best_passage, locales_meant};
use shared::{
    command::State,
    ids::{FieldName, Locale},
    reading::{Hit, Search, SearchResults},
};

use super::index::{catch_up, readable_passages};
use crate::{
    content::Item,
    db::params,
    error::Result,
    guard::{Answer, Permit},
};

pub fn search(permit: &Permit, call: &Search) -> Result<Answer> {
    let Found { pages, next_cursor } = find(permit, call, None)?;
    Answer::new(&SearchResults { results: pages.into_iter().map(|(_, hit)| hit).collect(), next_cursor })
}

#[derive(Default)]
pub(super) struct Found {
    pub pages: Vec<(Item, Hit)>,
    pub next_cursor: Option<String>,
}

pub(super) fn find(permit: &Permit, call: &Search, state: Option<State>) -> Result<Found> {
    let Permit { db, site, policy, .. } = *permit;
    let window = call.window()?;
    catch_up(permit)?;
    let asked = call.locale.as_ref().and_then(|asked| locales_meant(asked, &policy.site.locales));
    let locales = asked.clone().unwrap_or_else(|| policy.site.locales.iter().collect());
    let query = Query::parse(&call.query, &Analyzer::all_of(locales.iter().copied()));
    let Some(expression) = query.to_fts5() else { return Ok(Found::default()) };
    // Only readable types are indexed. FTS5 weighs a stem by its rarity on the whole site, so scores
    // do not compare across languages: the query's own comes first, and in a tie the main one.
    let mut items: Vec<Item> = db.rows(
        &format!(
            "SELECT {} FROM draft_search CROSS JOIN items ON items.key = draft_search.rowid
             WHERE draft_search MATCH ?1 AND site = ?2 AND (?3 IS NULL OR type = ?3)
               AND (?4 IS NULL OR locale IN (SELECT value FROM json_each(?4))) AND (?8 IS NULL OR (live IS draft) = ?8)
             ORDER BY locale IS NOT ?9, bm25(draft_search, 8, 4, 1) * iif(locale IS ?5, 1.2, 1), key LIMIT ?6 OFFSET ?7",
            Item::COLUMNS
        ),
        params![
            expression,
            site,
            call.type_name,
            asked,
            policy.site.locales.first(),
            window.limit + 1,
            window.offset,
            state.map(|state| state == State::Published),
            language_of(permit, &call.query, &locales)?,
        ],
    )?;
    let next_cursor = window.next_cursor(items.len() > window.limit);
    items.truncate(window.limit);
    let pages = items.into_iter().map(|item| hit(permit, &item, &query).map(|hit| (item, hit)));
    Ok(Found { pages: pages.collect::<Result<_>>()?, next_cursor })
}

/// Of several locales, the first in which some page has every word of the query.
fn language_of<'a>(permit: &Permit, query: &str, locales: &[&'a Locale]) -> Result<Option<&'a Locale>> {
    for &locale in locales.iter().filter(|_| locales.len() > 1) {
        let terms = Analyzer::of(Some(locale)).terms(query);
        let has_a_page = permit.db.exists(
            "SELECT 1 FROM draft_search CROSS JOIN items ON items.key = draft_search.rowid
             WHERE draft_search MATCH ? AND site = ? AND locale = ? LIMIT 1",
            params![format!("\"{}\"", terms.trim_end().replace(' ', "\" \"")), permit.site, locale],
        )?;
        if has_a_page {
            return Ok(Some(locale));
        }
    }
    Ok(None)
}

fn hit(permit: &Permit, item: &Item, query: &Query) -> Result<Hit> {
    let passages = readable_passages(permit.policy, &item.draft_version(permit)?.text);
    let best = best_passage(&passages, Analyzer::of(item.locale.as_ref()), query);
    Ok(Hit {
        id: item.id.clone(),
        title: item.title(permit.policy).to_owned(),
        url: item.full_url(permit.policy),
        section: best.map_or(FieldName::BODY, |passage| &passage.section).to_owned(),
        snippet: best.map(|passage| passage.text.clone()).unwrap_or_default(),
        version: Some(item.draft),
        state: Some(item.state()),
        live_version: item.live.filter(|&live| live != item.draft),
    })
}
