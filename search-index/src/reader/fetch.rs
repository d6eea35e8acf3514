//! `fetch`: one page or one section of it, by id or by URL.

use std::{borrow::Cow, hash::BuildHasher as _};

use page_source::is_plain_permalink;
use percent_encoding::percent_decode_str;
use rustc_hash::FxBuildHasher;
use serde_json::Value;
use shared::{
    ids::FieldName, json::Object, limits::RESULT_PAGE_BYTES, paging, reading::Fetch, refusal::Refusal, refuse,
};

use super::{Miss, PACKS, Site, Store, View};
use crate::{
    format::{Key, Record, Unreadable},
    ranking::Place,
};

/// What is left of a tool's result beside a full part of the text.
const MOST_METADATA_BYTES: usize = 24 * 1024;

/// A page or a section, borrowed from its blobs. Checking that it is still UTF-8 would take as long as escaping it.
pub struct Content<'a> {
    id: &'a [u8],
    title: &'a [u8],
    text: &'a [u8],
    url: &'a [u8],
    metadata: &'a [u8],
}

impl Content<'_> {
    pub fn title(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.title)
    }

    pub fn markdown(&self) -> Cow<'_, str> {
        // The lossy check is several times slower.
        str::from_utf8(self.text).map_or_else(|_| String::from_utf8_lossy(self.text), Cow::Borrowed)
    }

    /// The JSON of a [`shared::reading::Fetched`] with all of the text.
    pub fn to_json(&self) -> Vec<u8> {
        self.json_with(self.text, None)
    }

    #[inline(never)]
    fn part_in_json(&self, cursor: Option<&str>) -> Result<Vec<u8>, Refusal> {
        // The text's blob would not do for a stamp: it changes with other pages too.
        let (markdown, stamp) = (self.markdown(), FxBuildHasher.hash_one(self.text));
        let (text, next_cursor) = paging::part(&markdown, &stamp.to_string(), cursor)?;
        Ok(self.json_with(text.as_bytes(), next_cursor.as_deref()))
    }

    fn json_with(&self, text: &[u8], next_cursor: Option<&str>) -> Vec<u8> {
        let mut json = Vec::with_capacity(text.len() + text.len() / 8 + self.metadata.len() + 4096);
        Object::open(&mut json)
            .utf8("id", self.id)
            .utf8("title", self.title)
            .utf8("text", text)
            .utf8("url", self.url)
            .raw("metadata", self.metadata)
            .optional_text("next_cursor", next_cursor);
        json
    }
}

impl<S: Store> Site<'_, S> {
    /// Returns the JSON of a [`shared::reading::Fetched`].
    pub async fn fetch(&self, fetch: &Fetch) -> Result<Vec<u8>, Refusal> {
        let page = |mut content: Content| {
            if content.metadata.len() > MOST_METADATA_BYTES {
                content.metadata =
                    br#"{"note":"The fields are too long to send here. Fetch each with its name as `section`"}"#;
            }
            // Most pages fit whole, and writing one is the quickest way to tell.
            let whole = (fetch.cursor.is_none() && content.text.len() <= RESULT_PAGE_BYTES).then(|| content.to_json());
            if let Some(whole) = whole.filter(|whole| whole.len() <= RESULT_PAGE_BYTES) {
                return Ok(whole);
            }
            content.part_in_json(fetch.cursor.as_deref())
        };
        self.with_content(&fetch.id, fetch.section.as_deref(), page).await?
    }

    /// `reference` is a page's id, its URL or path, or one that it has moved from, or where this gateway serves it.
    pub async fn with_content<T>(
        &self,
        reference: &str,
        section: Option<&str>,
        read: impl Fn(Content) -> T,
    ) -> Result<T, Refusal> {
        self.read(async |view| {
            let by_id = view.snapshot.find(Key::Id(reference)).first().map(|place| (*place, ""));
            let (place, fragment) = by_id.map_or_else(|| view.resolve(reference), Ok)?;
            let segment = view.snapshot.segment(place);
            let (source, slot) = segment.record_place(place.page)?;
            let pack = view.pack(source, PACKS).await?;
            let record = Record::read(pack.bytes(), slot)?;
            let text = match section {
                Some(section) => section_text(record, section)?,
                // A link to something other than a heading still leads to the page.
                None if !fragment.is_empty() => under_heading(record, fragment)?.unwrap_or(record.body()?).into(),
                None => record.body()?.into(),
            };
            let [id, url, title] = segment.name_in_bytes(place.page)?;
            Ok(read(Content { id, title, text: &text, url, metadata: record.metadata()? }))
        })
        .await
    }
}

impl<S> View<'_, S> {
    /// The page, and what follows `#`.
    #[inline(never)]
    fn resolve<'r>(&self, reference: &'r str) -> Result<(Place, &'r str), Miss> {
        let (reference, fragment) = reference.trim().split_once('#').unwrap_or((reference.trim(), ""));
        if let Some(place) = self.snapshot.find(Key::Id(reference)).first() {
            return Ok((*place, fragment));
        }
        let paths = paths_on_site(reference, self.edition.manifest.site.url.as_deref());
        for key in
            paths.iter().flatten().map(|path| Key::Url(path)).chain(paths.iter().flatten().map(|path| Key::Alias(path)))
        {
            let places = self.snapshot.find(key);
            // Two pages can differ in nothing but letter case or a final slash.
            let is_exact = |place: &&Place| {
                self.snapshot.segment(**place).name(place.page).is_ok_and(|name| name.url.ends_with(reference))
            };
            if let Some(place) = places.iter().find(is_exact).or(places.first()) {
                return Ok((*place, fragment));
            }
        }
        for key in keys_on_gateway(reference).into_iter().flatten() {
            if let Some(place) = self.snapshot.find(key).first() {
                return Ok((*place, fragment));
            }
        }
        refuse!(NotFound, "no published page has that id or URL. Find one with search or list_pages")
    }
}

/// The id in `pressgate://pages/{id}`, or in `/pages/{id}.md` or `.json` on any host: a gateway can have many.
/// A path can stand for the id only without a host, since another site could have the same.
fn keys_on_gateway(reference: &str) -> [Option<Key<'_>>; 2] {
    let url = reference.split('?').next().unwrap_or_default();
    let stem = url.strip_suffix(".md").or(url.strip_suffix(".json"));
    let id = stem.unwrap_or(url).rsplit_once("/pages/").map(|(_, id)| Key::Id(id));
    [id, stem.and_then(|stem| stem.strip_prefix("/pages/")).map(Key::Url)]
}

/// The paths from the site's root that a reference could mean: with a site at `/docs`, `/docs/a`
/// is `/a` or `/docs/a`. A URL of another host means none.
fn paths_on_site<'a>(reference: &'a str, site_url: Option<&str>) -> [Option<&'a str>; 2] {
    fn host_and_path(url: &str) -> (&str, &str) {
        let (host, path) = url.split_at(url.find('/').unwrap_or(url.len()));
        (host.trim_start_matches("www."), path)
    }
    let without_query = reference.split_once('?').filter(|(_, query)| !is_plain_permalink(query));
    let url = without_query.map_or(reference, |(path, _)| path);
    let (own_host, base) = site_url.and_then(|url| url.split_once("://")).map(|(_, rest)| host_and_path(rest)).unzip();
    let is_own = |host: &str| own_host.map(|own| host.eq_ignore_ascii_case(own));
    let path = match url.split_once("://").map(|(_, rest)| host_and_path(rest)) {
        Some((host, _)) if is_own(host) == Some(false) => return [None, None],
        Some((_, path)) => path,
        // Without a scheme, only the site's own host can be told from a folder.
        None => Some(host_and_path(url.trim_start_matches("//")))
            .filter(|(host, _)| is_own(host) == Some(true))
            .map_or(url, |(_, path)| path),
    };
    if reference.is_empty() {
        return [None, None];
    }
    let base = base.unwrap_or_default().trim_end_matches('/');
    let below_base =
        path.strip_prefix(base).filter(|rest| !base.is_empty() && (rest.is_empty() || rest.starts_with('/')));
    [below_base, Some(path)]
}

#[inline(never)]
fn section_text<'a>(record: Record<'a>, section: &str) -> Result<Cow<'a, [u8]>, Miss> {
    let (field, anchor) = section.split_once('#').unwrap_or((section, ""));
    let text = match field {
        FieldName::BODY | "" if anchor.is_empty() => Some(record.body()?.into()),
        FieldName::BODY | "" => under_heading(record, anchor)?.map(Cow::from),
        FieldName::TITLE => Some(record.passage(0)?.into_bytes().into()),
        _ => {
            let metadata: Value = serde_json::from_slice(record.metadata()?).map_err(|_| Unreadable)?;
            metadata["fields"]
                .get(field)
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned).into_bytes().into())
        }
    };
    let Some(text) = text else {
        let anchors = record.sections()?.into_iter().map(|(anchor, _)| anchor).filter(|anchor| !anchor.is_empty());
        let anchors: Vec<String> = anchors.take(50).map(|anchor| format!(", body#{anchor:.80}")).collect();
        refuse!(NotFound, "the page has no such section. It has body{}", anchors.concat());
    };
    Ok(text)
}

fn under_heading<'a>(record: Record<'a>, anchor: &str) -> Result<Option<&'a [u8]>, Unreadable> {
    let anchor = percent_decode_str(anchor).decode_utf8_lossy();
    let range = record.sections()?.into_iter().find(|(known, _)| *known == anchor).map(|(_, range)| range);
    range.map(|range| record.body()?.get(range).ok_or(Unreadable)).transpose()
}
