//! Keeps links working when a plan moves pages or rewords their headings.

use std::collections::{BTreeSet, HashMap};

use page_source::{Address, Dialect, Outline};
use shared::{
    ids::{FieldName, PagePath},
    policy::{Allow, Generator},
};

use super::{drafting::Drafting, replace_all::spliced};
use crate::{
    checks::markdown_fields,
    content::{Item, Text, addresses},
    editing::with_text,
    error::Result,
    guard::Permit,
    markup::{self, Link, LinkKind},
    reading::{LinkTarget, warning_of_unread_links},
};

/// What becomes of the ways to link to one page.
struct Destination {
    /// Its new URL and path, if either changes.
    moved: Option<(String, PagePath)>,
    anchors: HashMap<String, String>,
}

type Destinations = HashMap<i64, Destination>;

pub fn update_links(drafting: &mut Drafting) -> Result<()> {
    let permit = drafting.permit;
    let (mut destinations, mut notes) = (Destinations::new(), Vec::new());
    for (item, text) in drafting.changed() {
        let base = drafting.base(item)?;
        let (old_url, url) = (base.address(permit.policy)?.url, text.address(permit.policy)?.url);
        let moved = (url != old_url || text.path != base.path).then(|| (url, text.path.clone()));
        if let Some((url, _)) = &moved {
            notes.push(match *url == old_url {
                true => format!("{} keeps the URL {url}.", text.path),
                false => format!("{old_url} becomes {url}. Once that is published, the old URL leads to it."),
            });
        }
        let anchors = reworded_anchors(permit, item, &base, text)?;
        if moved.is_some() || !anchors.is_empty() {
            destinations.insert(item.key, Destination { moved, anchors });
        }
    }
    drafting.notes.extend(notes);
    if destinations.is_empty() {
        return Ok(());
    }
    // First, since a long list of notes is cut short.
    drafting.notes.splice(..0, warning_of_unread_links(permit)?);
    let mut targets = Vec::new();
    for (&item, Destination { moved, anchors }) in &destinations {
        targets.extend(moved.as_ref().map(|_| LinkTarget { item, anchor: None }));
        targets.extend(anchors.keys().map(|anchor| LinkTarget { item, anchor: Some(anchor) }));
    }
    for item in drafting.linking_to(&targets)? {
        drafting.change_if_allowed(&item, |text| relinked(permit, &item, text, &destinations))?;
    }
    Ok(())
}

/// Old anchors to new ones, where the headings keep their number and levels.
fn reworded_anchors(permit: &Permit, item: &Item, base: &Text, text: &Text) -> Result<HashMap<String, String>> {
    let (old_body, new_body) = (base.page()?.body(), text.page()?.body());
    let dialect = Dialect::of(permit.policy.site.generator, &text.path);
    if old_body == new_body || !item.content_type(permit.policy)?.allows_field(FieldName::BODY, Allow::Read) {
        return Ok(HashMap::new());
    }
    let [old, new] = [old_body, new_body].map(|body| Outline::of(body, dialect).headings);
    if !old.iter().map(|heading| heading.level).eq(new.iter().map(|heading| heading.level)) {
        return Ok(HashMap::new());
    }
    // Only an anchor that is gone needs help, and only a new one can be its new name.
    let [before, after] =
        [&old, &new].map(|headings| headings.iter().map(|heading| &heading.anchor).collect::<BTreeSet<_>>());
    let gone = old.iter().zip(&new).filter(|(old, new)| !after.contains(&old.anchor) && !before.contains(&new.anchor));
    Ok(gone.map(|(old, new)| (old.anchor.clone(), new.anchor.clone())).collect())
}

fn relinked(permit: &Permit, item: &Item, text: &Text, destinations: &Destinations) -> Result<Text> {
    let (page, content_type) = (text.page()?, item.content_type(permit.policy)?);
    let any_moved = destinations.values().any(|destination| destination.moved.is_some());
    let mut result = text.clone();
    for (name, markdown) in markdown_fields(&page, content_type) {
        let mut edits = Vec::new();
        for link in markup::scan(Dialect::of(permit.policy.site.generator, &text.path), markdown).links {
            if let Some(span) = link.span.clone().filter(|_| any_moved || link.target.contains('#'))
                && let Some(new) = rewritten(permit, item, text, &link, destinations)?
            {
                edits.push((span, new));
            }
        }
        // Several links can share one definition.
        edits.sort_by_key(|(span, _)| span.start);
        edits.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        if !edits.is_empty() {
            result = with_text(&result, name.as_str(), &spliced(markdown, edits)?)?;
        }
    }
    Ok(result)
}

/// The link in the style that it was written in, if the plan would else break or redirect it.
fn rewritten(
    permit: &Permit,
    from: &Item,
    text: &Text,
    link: &Link,
    destinations: &Destinations,
) -> Result<Option<String>> {
    // These two bundle a picture from beside the source file. Others serve it from beside the URL.
    let is_bundled =
        link.kind != LinkKind::Page && matches!(permit.policy.site.generator, Generator::Astro | Generator::Docusaurus);
    let link = link.target.as_str();
    let file = addresses::resolve_file(permit, from.path.as_str(), link)?;
    let names_file = file.is_some() || is_bundled;
    let target = if file.is_some() { file } else { addresses::resolve(permit, &from.url, link)? };
    let Some(target) = target else { return Ok(None) };
    let to = target.holders.first().and_then(|(key, _)| destinations.get(key));
    let (before_anchor, _) = link.split_once('#').unwrap_or((link, ""));
    let (place, query) = before_anchor.split_at(before_anchor.find('?').unwrap_or(before_anchor.len()));
    let is_relative = !place.contains("//") && !place.starts_with(['/', '@']);
    let has_moved = destinations.get(&from.key).is_some_and(|destination| destination.moved.is_some());
    let new_place = match to.and_then(|destination| destination.moved.as_ref()) {
        _ if place.is_empty() => None,
        Some((_, path)) if names_file => Some(file_link(place, &text.path, path.as_str())),
        Some((url, _)) if Address::comparable(url) != Address::comparable(&target.path) => {
            Some(url_link(permit, place, url))
        }
        _ if !is_relative || !has_moved => None,
        _ if names_file => addresses::file_named(from.path.as_str(), place)
            .filter(|_| from.path.folder() != text.path.folder())
            .map(|file| file_link(place, &text.path, &file)),
        _ => Some(url_link(permit, place, &target.path)),
    };
    let new_anchor = target.anchor.and_then(|anchor| to?.anchors.get(&anchor));
    let anchor = new_anchor.map_or(link[before_anchor.len()..].to_owned(), |anchor| format!("#{anchor}"));
    Ok((new_place.is_some() || new_anchor.is_some())
        .then(|| [new_place.as_deref().unwrap_or(place), query, &anchor].concat()))
}

fn url_link(permit: &Permit, written: &str, url: &str) -> String {
    let full = Address::on_site(&permit.policy.site, url);
    match url::Url::parse(&full) {
        Ok(parsed) if !written.contains("//") => parsed.path().to_owned(),
        _ => full,
    }
}

fn file_link(written: &str, from: &PagePath, to: &str) -> String {
    let link = match written.chars().next() {
        Some('@') => format!("@/{to}"),
        Some('/') => format!("/{to}"),
        _ => {
            let (from, to): (Vec<_>, Vec<_>) = (from.as_str().split('/').collect(), to.split('/').collect());
            let folders = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]);
            let shared = folders.take_while(|(one, other)| one == other).count();
            let up = "../".repeat(from.len() - 1 - shared);
            format!("{}{}", if up.is_empty() { "./" } else { &up }, to[shared..].join("/"))
        }
    };
    link.replace(' ', "%20")
}
