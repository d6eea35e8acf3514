//! Which version of each page an export writes, and where its other files may be.

use page_source::Address;
use serde::Deserialize;
use shared::{
    command::{FileList, FileVersion, ListFiles, ListedPage, Redirect},
    digest::Digest,
    ids::{ItemId, PagePath, SiteName},
};
use url::{Position, Url};

use crate::{
    content::Item,
    db::{self, Db, params},
    error::Result,
    guard::{Answer, Permit},
};

const PAGES_IN_A_PART: usize = 2_000;

#[derive(Deserialize)]
struct Row {
    key: i64,
    id: ItemId,
    draft_path: PagePath,
    live: Option<u32>,
    #[serde(deserialize_with = "db::json")]
    exported: Option<FileVersion>,
    #[serde(deserialize_with = "db::json")]
    imported: Option<FileVersion>,
    #[serde(deserialize_with = "db::json")]
    paths: Vec<PagePath>,
    #[serde(deserialize_with = "db::json")]
    moves: Vec<(String, String)>,
}

pub fn list(permit: &Permit, call: &ListFiles) -> Result<Answer> {
    const FILE: &str =
        "SELECT json_object('version', number, 'path', path, 'digest', digest) FROM versions WHERE item = items.key";
    // The `+` keeps SQLite on the primary key, which is in order already.
    let rows: Vec<Row> = permit.db.rows(
        &format!(
            "SELECT key, id, path, live,
                 ({FILE} AND number = iif(?2, draft, live)),
                 ({FILE} AND number = imported),
                 (SELECT json_group_array(DISTINCT path) FROM versions WHERE item = items.key),
                 (SELECT json_group_array(json_array(old.url, new.url)) FROM addresses AS old JOIN addresses AS new USING (item)
                  WHERE item = items.key AND old.kind = 'moved' AND new.kind = 'live' AND NOT new.is_alias)
             FROM items WHERE +site = ?1 AND key > ?3 ORDER BY key LIMIT ?4"
        ),
        params![permit.site, call.drafts, call.after, PAGES_IN_A_PART],
    )?;
    let list = FileList {
        revision: revision(permit.db, permit.site, call.drafts)?,
        next: rows.get(PAGES_IN_A_PART - 1).map(|row| row.key),
        pages: rows.into_iter().map(|row| listed(permit, row)).collect::<Result<_>>()?,
    };
    Answer::touching(&list, format!("{} pages{}", list.pages.len(), if call.drafts { ", as drafted" } else { "" }))
}

fn listed(permit: &Permit, row: Row) -> Result<ListedPage> {
    let mut paths = Vec::new();
    for path in row.paths {
        // An import can give a path that a page has left to a new page.
        if path == row.draft_path || Item::key_at_path(permit, path.as_str())? == Some(row.key) {
            paths.push(path);
        }
    }
    let on_host = |path: String| {
        Url::parse(&Address::on_site(&permit.policy.site, &path))
            .map_or(path, |url| url[Position::BeforePath..].to_owned())
    };
    // A rule cannot match a query, and without it `/?p=12` would redirect the home page.
    let moves = row.moves.into_iter().filter(|(from, _)| !from.contains('?'));
    let redirects = moves.map(|(from, to)| Redirect { from: on_host(from), to: on_host(to) }).collect();
    Ok(ListedPage {
        id: row.id,
        is_live: row.live.is_some(),
        exported: row.exported,
        imported: row.imported,
        paths,
        redirects,
    })
}

/// Names what is live, and with `drafts` what is drafted too. It differs after any change to that.
pub fn revision(db: &Db, site: &SiteName, drafts: bool) -> Result<Digest> {
    let state: String = db.value(
        "SELECT json_array(?1, (SELECT revision FROM revisions WHERE site = ?1),
             iif(?2, (SELECT max(rowid) FROM versions WHERE site = ?1), NULL))",
        params![site, drafts],
    )?;
    Ok(Digest::of(state))
}
