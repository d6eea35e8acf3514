//! `list_pages`: every page in the order of its URL, from the segments alone.

use std::{cmp::Reverse, collections::BinaryHeap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shared::{
    ids::{Locale, TypeName},
    limits::RESULT_PAGE_BYTES,
    paging,
    refusal::Refusal,
    refuse,
};

use super::{Site, Store};
use crate::{
    format::Unreadable,
    ranking::{Filter, Place, Snapshot},
};

const MOST_LISTED: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPages {
    /// Only pages of this content type.
    #[serde(rename = "type")]
    pub type_name: Option<TypeName>,
    /// Only pages in this language, such as `en`.
    pub locale: Option<Locale>,
    /// 50 unless set.
    #[schemars(range(min = 1, max = MOST_LISTED))]
    pub limit: Option<usize>,
    /// The last result's `next_cursor`.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub pages: Vec<Listed>,
    /// Of all the pages that match.
    pub total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// Says when the site has no such `type` or `locale`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub id: String,
    pub title: String,
    pub url: String,
    #[serde(rename = "type")]
    pub type_name: TypeName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
}

impl<S: Store> Site<'_, S> {
    pub async fn list(&self, list: &ListPages) -> Result<Listing, Refusal> {
        let limit = list.limit.unwrap_or(50);
        if !(1..=MOST_LISTED).contains(&limit) {
            refuse!(InvalidArgument, "`limit` is 1 to {MOST_LISTED}; follow `next_cursor` for more");
        }
        self.list_up_to(list, limit, RESULT_PAGE_BYTES).await
    }

    /// Ignores the list's own limit, for callers that are not bound by the size of a tool's result.
    pub async fn list_up_to(&self, list: &ListPages, pages: usize, bytes: usize) -> Result<Listing, Refusal> {
        // A cursor names the last page that was listed, so a publish in between skips or repeats none.
        let cursor = list.cursor.as_deref().map_or(Some(("", "")), |cursor| cursor.split_once('~'));
        let (id, url) = cursor.ok_or_else(paging::bad_cursor)?;
        self.read(async |view| {
            let filter =
                Filter::new(list.type_name.as_ref(), list.locale.as_ref(), &view.edition.manifest.site.locales);
            Ok(listing(&view.snapshot, &filter, (url, id), pages, bytes)?)
        })
        .await
    }
}

fn listing(
    snapshot: &Snapshot,
    filter: &Filter,
    after: (&str, &str),
    limit: usize,
    bytes: usize,
) -> Result<Listing, Unreadable> {
    // A run is the pages of one facet in one segment.
    let (mut runs, mut facets, mut total) = (Vec::new(), Vec::new(), 0);
    for (index, segment) in snapshot.segments.iter().enumerate() {
        let is_live = move |page: &u32| snapshot.is_live(Place { segment: index, page: *page });
        for (facet, pages) in segment.facets.iter().zip(segment.by_url()?).filter(|(facet, _)| filter.admits(facet)) {
            let is_listed = |page: &u32| segment.name(*page).is_ok_and(|name| (name.url, name.id) <= after);
            let later = pages[pages.partition_point(is_listed)..].iter().copied().filter(is_live);
            runs.push(later.map(|page| segment.name(page)));
            facets.push(facet);
            total += pages.len();
        }
        // Only an older generation can have lost a page that has no tombstone.
        let doubtful = match snapshot.withdrawn {
            Some(_) => &Vec::from_iter(0..segment.entries().len() as u32),
            None => &snapshot.generation.segments[index].tombstones,
        };
        let is_counted = |page: &&u32| segment.facet(**page).is_ok_and(|facet| filter.admits(facet));
        total = total.saturating_sub(doubtful.iter().filter(is_counted).filter(|page| !is_live(page)).count());
    }
    // Each run is in order, so the heap needs only the next page of each.
    let (mut heap, count) = (BinaryHeap::new(), runs.len());
    let mut next_of = |run: usize| -> Result<_, Unreadable> {
        Ok(runs[run].next().transpose()?.map(|name| Reverse((name.url, name.id, name.title, run))))
    };
    for run in 0..count {
        heap.extend(next_of(run)?);
    }
    let (mut pages, mut spent) = (Vec::new(), 0);
    while pages.len() < limit
        && spent <= bytes
        && let Some(Reverse((url, id, title, run))) = heap.pop()
    {
        let (id, title, url, facet) = (id.to_owned(), title.to_owned(), url.to_owned(), facets[run]);
        spent += id.len() + title.len() + url.len() + 100;
        pages.push(Listed { id, title, url, type_name: facet.type_name.clone(), locale: facet.locale.clone() });
        heap.extend(next_of(run)?);
    }
    let next_cursor = pages.last().filter(|_| !heap.is_empty()).map(|last| format!("{}~{}", last.id, last.url));
    Ok(Listing { pages, total, next_cursor, note: filter.note(snapshot) })
}
