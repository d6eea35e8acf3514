//! Which drafts link to a page.
//!
//! A link is indexed by the place that it spells, since the page at that place can change. What is
//! found here only may link to the page: the caller follows each link to be sure.

use std::collections::BTreeSet;

use page_source::Address;
use percent_encoding::percent_decode_str;
use shared::{
    digest::Digest,
    ids::SiteName,
    policy::{ContentType, Policy},
};
use url::Url;

use super::index;
use crate::{
    checks::{Links, links_in},
    content::Text,
    db::{Db, params},
    error::Result,
    guard::Permit,
};

/// What a path is joined to, so that it can be read as a URL.
const ANY_HOST: &str = "https://site.invalid";
/// The terms of a page with more than this many would not fit a row. It is taken to link everywhere.
const MOST_TERMS: usize = 100_000;
const EVERYWHERE: &str = "everywhere";
/// The term of a page that could not be read through.
const UNREAD: &str = "unread";
const MOST_UNREAD_NAMED: usize = 20;

/// A page, or with an anchor one of its headings.
pub struct LinkTarget<'a> {
    pub item: i64,
    pub anchor: Option<&'a str>,
}

/// The keys of the drafts that may link to any of these, by any URL or path that its page has had.
pub fn linking_to(permit: &Permit, targets: &[LinkTarget]) -> Result<Vec<i64>> {
    let Permit { db, site, policy, .. } = *permit;
    index::catch_up(permit)?;
    let mut terms = BTreeSet::from([EVERYWHERE.to_owned()]);
    for &LinkTarget { item, anchor } in targets {
        let urls: Vec<String> = db.values("SELECT DISTINCT url FROM addresses WHERE item = ?", params![item])?;
        let paths: Vec<String> = db.values("SELECT path FROM paths WHERE item = ?", params![item])?;
        let urls = urls.iter().filter_map(|url| as_url(&Address::on_site(&policy.site, url)));
        terms.extend(urls.map(|url| Address::comparable(url.path())).chain(paths).map(|it| term(site, &it, anchor)));
    }
    db.values(
        "SELECT DISTINCT draft_links.rowid FROM json_each(?) CROSS JOIN draft_links WHERE draft_links MATCH value",
        params![terms],
    )
}

/// Names the drafts whose links are unknown, for whoever changes what links lead to.
pub fn warning_of_unread_links(permit: &Permit) -> Result<Option<String>> {
    index::catch_up(permit)?;
    // Only readable types are indexed.
    let mut names: Vec<String> = permit.db.values(
        "SELECT path FROM draft_links CROSS JOIN items ON key = draft_links.rowid
         WHERE draft_links MATCH ? AND site = ? ORDER BY path",
        params![UNREAD, permit.site],
    )?;
    if names.len() > MOST_UNREAD_NAMED {
        let more = names.split_off(MOST_UNREAD_NAMED).len();
        names.push(format!("and {more} more"));
    }
    Ok((!names.is_empty()).then(|| {
        format!(
            "These pages may still link to an old URL or heading, since Pressgate cannot read them through to update \
             their links: {}. check_content says why.",
            names.join(", ")
        )
    }))
}

/// Indexes the links in the fields that agents may read.
pub(super) fn record(
    db: &Db,
    site: &SiteName,
    policy: &Policy,
    item: i64,
    content_type: &ContentType,
    text: &Text,
) -> Result<()> {
    let Links { found, are_all } = links_in(policy, content_type, text);
    let mut terms = terms_of(site, policy, text, found.into_iter().map(|link| link.target).collect())?;
    terms.extend((!are_all).then(|| UNREAD.to_owned()));
    if terms.is_empty() {
        return Ok(());
    }
    db.run("INSERT INTO draft_links (rowid, targets) VALUES (?, ?)", params![item, terms])
}

fn terms_of(site: &SiteName, policy: &Policy, text: &Text, links: BTreeSet<String>) -> Result<BTreeSet<String>> {
    if links.is_empty() {
        return Ok(BTreeSet::new());
    }
    let url = as_url(&Address::on_site(&policy.site, &text.address(policy)?.url));
    let file = as_url(&format!("/{}", text.path));
    let mut terms = BTreeSet::new();
    for link in &links {
        let as_file = link.contains(".md").then(|| (&file, link.strip_prefix('@').unwrap_or(link)));
        for (from, link) in as_file.into_iter().chain([(&url, link.as_str())]) {
            let Some(to) = from.as_ref().and_then(|from| from.join(link).ok().filter(|to| to.host() == from.host()))
            else {
                continue;
            };
            let place = Address::comparable(to.path());
            let anchor = to.fragment().map(|anchor| percent_decode_str(anchor).decode_utf8_lossy());
            terms.extend([None, anchor.as_deref()].map(|anchor| term(site, &place, anchor)));
        }
    }
    Ok(if terms.len() > MOST_TERMS { BTreeSet::from([EVERYWHERE.to_owned()]) } else { terms })
}

fn as_url(url_or_path: &str) -> Option<Url> {
    Url::parse(url_or_path).or_else(|_| Url::parse(&[ANY_HOST, url_or_path].concat())).ok()
}

/// One short word for FTS5.
fn term(site: &SiteName, place: &str, anchor: Option<&str>) -> String {
    let spelled = format!("{site} {}#{}", place.to_lowercase(), anchor.unwrap_or_default());
    format!("{:.8}", Digest::of(spelled).as_str())
}
