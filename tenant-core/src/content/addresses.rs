//! Which item a URL or a link leads to.

use std::collections::BTreeMap;

use page_source::{Address, is_plain_permalink};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use shared::ids::SiteName;
use url::Url;

use super::Item;
use crate::{
    db::{Db, params},
    error::Result,
    guard::Permit,
};

/// Stands in for `site.url` where the policy has none, so that links can be resolved at all.
const NO_SITE_URL: &str = "https://site.invalid";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Draft,
    Live,
    Moved,
}

pub fn record(db: &Db, site: &SiteName, item: i64, kind: Kind, address: &Address) -> Result<()> {
    let urls = [(&address.url, false)].into_iter().chain(address.aliases.iter().map(|alias| (alias, true)));
    let rows: Vec<_> = urls.map(|(url, is_alias)| (Address::comparable(url), is_alias, url)).collect();
    if kind == Kind::Draft && is_recorded(db, item, &rows)? {
        return Ok(());
    }
    db.run("DELETE FROM addresses WHERE item = ? AND kind = ?", params![item, kind])?;
    db.run(
        "INSERT OR IGNORE INTO addresses SELECT ?, value ->> 0, ?, ?, value ->> 1, value ->> 2 FROM json_each(?)",
        params![site, item, kind, rows],
    )?;
    if kind == Kind::Live {
        // A live page's URL redirects nowhere, whichever page had it before.
        let sql = "DELETE FROM addresses WHERE site = ? AND lookup = ? AND kind = 'moved'";
        db.run(sql, params![site, Address::comparable(&address.url)])?;
    }
    Ok(())
}

/// Most edits leave a draft's URLs alone, and reading is much cheaper than writing.
fn is_recorded(db: &Db, item: i64, rows: &[(String, bool, &String)]) -> Result<bool> {
    let sql = "SELECT lookup, is_alias, url FROM addresses WHERE item = +? AND kind = 'draft'";
    let stored: Vec<(String, u8, String)> = db.rows(sql, params![item])?;
    let stored: BTreeMap<_, _> = stored.iter().map(|(lookup, is_alias, url)| (lookup, (*is_alias == 1, url))).collect();
    // Of several URLs with one lookup, the first is the one that is stored.
    Ok(stored == rows.iter().rev().map(|(lookup, is_alias, url)| (lookup, (*is_alias, *url))).collect())
}

/// Keeps the URL at which the item is live as one that it has moved from.
pub fn retire_live(db: &Db, item: i64) -> Result<()> {
    db.run("DELETE FROM addresses WHERE item = ? AND kind = 'live' AND is_alias", params![item])?;
    db.run("UPDATE OR REPLACE addresses SET kind = 'moved' WHERE item = ? AND kind = 'live'", params![item])
}

/// The items that answer at a URL path, the one with the best claim first.
pub fn holders(permit: &Permit, url: &str) -> Result<Vec<(i64, Kind)>> {
    permit.db.rows(
        "SELECT item, kind FROM addresses WHERE site = ? AND lookup = ? ORDER BY kind = 'moved', is_alias, kind DESC",
        params![permit.site, Address::comparable(url)],
    )
}

/// A link within the site.
pub struct Resolved {
    /// From the site's root.
    pub path: String,
    pub anchor: Option<String>,
    pub holders: Vec<(i64, Kind)>,
}

impl Resolved {
    pub fn item(self) -> Option<i64> {
        self.holders.first().map(|&(item, _)| item)
    }
}

/// Follows a link from the page at the URL path `from`. `None` if it leaves the site.
pub fn resolve(permit: &Permit, from: &str, link: &str) -> Result<Option<Resolved>> {
    let base = permit.policy.site.url.as_deref().unwrap_or(NO_SITE_URL).trim_end_matches('/');
    let Some((path, anchor)) = within(base, from, link) else { return Ok(None) };
    Ok(Some(Resolved { holders: holders(permit, &path)?, path, anchor }))
}

/// Follows a link that names a source file, as Zola's `@/a.md` and Docusaurus's `../a.md` do.
pub fn resolve_file(permit: &Permit, from: &str, link: &str) -> Result<Option<Resolved>> {
    let file = link.split(['#', '?']).next().unwrap_or_default();
    let found = (file.ends_with(".md") || file.ends_with(".mdx"))
        .then(|| within(NO_SITE_URL, &format!("/{from}"), link.strip_prefix('@').unwrap_or(link)));
    let Some((path, anchor)) = found.flatten() else { return Ok(None) };
    let item = Item::key_at_path(permit, &percent_decode_str(path.trim_start_matches('/')).decode_utf8_lossy())?;
    let holders = item.into_iter().flat_map(|item| [(item, Kind::Live), (item, Kind::Draft)]).collect();
    Ok(Some(Resolved { path, anchor, holders }))
}

/// The file that a relative link in the file `from` names. It may lie outside the content folder.
pub fn file_named(from: &str, link: &str) -> Option<String> {
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop()?;
    for part in link.split('/').filter(|part| *part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

fn within(base: &str, from: &str, link: &str) -> Option<(String, Option<String>)> {
    let root = Url::parse(base).ok()?;
    let target = Url::parse(&[base, from].concat()).ok()?.join(link).ok()?;
    let path = target.path().strip_prefix(root.path().trim_end_matches('/'))?;
    let query = target.query().filter(|query| is_plain_permalink(query)).map(|query| format!("?{query}"));
    let anchor = target.fragment().filter(|anchor| !anchor.is_empty());
    (target.host() == root.host() && (path.is_empty() || path.starts_with('/'))).then(|| {
        (
            path.to_owned() + &query.unwrap_or_default(),
            anchor.map(|anchor| percent_decode_str(anchor).decode_utf8_lossy().into_owned()),
        )
    })
}
