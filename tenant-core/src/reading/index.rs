//! Keeps the indexes of current drafts, of their words and of their links, in step with them.

use jiff::Timestamp;
use page_source::{Dialect, field_as_markdown};
use search_index::{Analyzer, Passage, passages};
use shared::{
    ids::{FieldName, Locale, SiteName},
    policy::{Allow, Policy},
    refuse,
};

use super::backlinks;
use crate::{
    Tenant,
    content::{Text, Version, addresses, describe_draft},
    db::{Db, params},
    error::Result,
    guard::{Permit, load_policy},
    jobs::Job,
    plugins,
};

/// A call that reads an index first indexes the drafts that changed, if there are no more than this.
const MOST_INDEXED_BY_A_CALL: usize = 3_000;
const INDEXED_BY_A_JOB: usize = 100;
const TABLES: [&str; 2] = ["draft_search", "draft_links"];

pub(super) fn catch_up(permit: &Permit) -> Result<()> {
    let Permit { db, site, policy, .. } = *permit;
    let backlog = unindexed(db, site, MOST_INDEXED_BY_A_CALL + 1)?;
    if backlog.len() > MOST_INDEXED_BY_A_CALL {
        refuse!(
            Unavailable,
            "the draft index is catching up with a large change. Try again in a minute. list_content works meanwhile"
        );
    }
    index(db, site, policy, &backlog)
}

/// The body's passages come first, so that they win a tie. The title is searched apart, and is all
/// that finds a page which no longer parses.
pub(super) fn readable_passages(policy: &Policy, text: &Text) -> Vec<Passage> {
    let (Some(placement), Ok(page)) = (policy.place(&text.path), text.page()) else { return Vec::new() };
    let dialect = Dialect::of(policy.site.generator, &text.path).shown_by(page.body());
    let (mut in_body, mut in_fields) = (Vec::new(), Vec::new());
    for (name, field) in placement.content_type.fields_that_allow(Allow::Read) {
        match name.as_str() {
            FieldName::TITLE => {}
            FieldName::BODY => in_body = passages(FieldName::BODY, page.body(), dialect),
            name => in_fields.extend(
                page.field(name)
                    .into_iter()
                    .flat_map(|value| passages(name, &field_as_markdown(value, field.kind), dialect)),
            ),
        }
    }
    in_body.append(&mut in_fields);
    in_body
}

/// An item's key, its draft's number and its live version's.
type Unindexed = (i64, u32, Option<u32>);

fn unindexed(db: &Db, site: &SiteName, limit: usize) -> Result<Vec<Unindexed>> {
    db.rows(
        "SELECT key, draft, live FROM unindexed_drafts CROSS JOIN items ON key = item WHERE unindexed_drafts.site = ?
         ORDER BY item LIMIT ?",
        params![site, limit],
    )
}

/// FTS5 writes a segment whenever another statement needs a savepoint, so its rows come last and together.
fn index(db: &Db, site: &SiteName, policy: &Policy, drafts: &[Unindexed]) -> Result<()> {
    drafts.iter().try_for_each(|&draft| prepare(db, site, policy, draft))?;
    drafts.iter().try_for_each(|&(key, draft, _)| add(db, site, policy, key, draft))
}

/// Drops the item's entries, and brings its URLs in line with the policy, which may be what changed.
fn prepare(db: &Db, site: &SiteName, policy: &Policy, (key, draft, live): Unindexed) -> Result<()> {
    db.run("DELETE FROM unindexed_drafts WHERE site = ? AND item = ?", params![site, key])?;
    forget(db, key)?;
    let draft_version = Version::find(db, key, draft)?.filter(|version| policy.place(&version.text.path).is_some());
    let Some(Version { text, .. }) = draft_version else { return Ok(()) };
    // One that no longer parses keeps the title and the URLs that it had.
    if text.page().is_ok() {
        describe_draft(db, site, policy, key, &text)?;
    }
    let live = match live {
        Some(live) if live != draft => Version::find(db, key, live)?.and_then(|live| live.text.address(policy).ok()),
        Some(_) => text.address(policy).ok(),
        None => None,
    };
    live.map_or(Ok(()), |address| addresses::record(db, site, key, addresses::Kind::Live, &address))
}

fn add(db: &Db, site: &SiteName, policy: &Policy, key: i64, draft: u32) -> Result<()> {
    let Some(Version { text, .. }) = Version::find(db, key, draft)? else { return Ok(()) };
    let Some(placement) = policy.place(&text.path).filter(|it| it.content_type.allows(Allow::Read)) else {
        return Ok(());
    };
    backlinks::record(db, site, policy, key, placement.content_type, &text)?;
    let (title, locale): (String, Option<Locale>) =
        db.row("SELECT title, locale FROM items WHERE key = ?", params![key])?.unwrap_or_default();
    let analyzer = Analyzer::of(locale.as_ref());
    let title = if placement.content_type.allows_field(FieldName::TITLE, Allow::Read) {
        analyzer.terms(&title) + &analyzer.accented_terms(&title)
    } else {
        String::new()
    };
    let passages = readable_passages(policy, &text);
    let terms = |part: fn(&Passage) -> &str, most_bytes: usize| {
        let mut terms: String = passages.iter().map(|passage| analyzer.terms(part(passage))).collect();
        terms.extend(passages.iter().map(|passage| analyzer.accented_terms(part(passage))));
        terms.truncate(terms.floor_char_boundary(most_bytes));
        terms
    };
    // A row can't exceed 2 MB, and a page in Chinese or Japanese has more terms than text.
    let headings = terms(|passage| &passage.text[..passage.heading_length], 100_000);
    let body = terms(|passage| &passage.text[passage.heading_length..], 1_800_000);
    db.run(
        "INSERT INTO draft_search (rowid, title, headings, body) VALUES (?, ?, ?, ?)",
        params![key, title, headings, body],
    )
}

fn forget(db: &Db, key: i64) -> Result<()> {
    TABLES.iter().try_for_each(|table| db.run(&format!("DELETE FROM {table} WHERE rowid = ?"), params![key]))
}

/// Leaves no trace of these items in the indexes. Those that still exist are then indexed again.
pub fn erase_from_indexes(permit: &Permit, keys: &[i64]) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    keys.iter().try_for_each(|&key| forget(db, key))?;
    for table in TABLES {
        // FTS5 only marks deleted terms; merging its segments drops them.
        db.run(&format!("INSERT INTO {table} ({table}) VALUES ('optimize')"), &[])?;
    }
    db.run(
        "INSERT OR IGNORE INTO unindexed_drafts SELECT site, key FROM items WHERE key IN (SELECT value FROM json_each(?))",
        params![keys],
    )?;
    Job::IndexDrafts { site: site.clone() }.queue(db, now)
}

/// Has all of a site's drafts indexed again. No search runs until they are.
pub fn reindex_drafts(permit: &Permit) -> Result<()> {
    permit.db.run(
        "INSERT OR IGNORE INTO unindexed_drafts SELECT site, key FROM items WHERE site = ?",
        params![permit.site],
    )?;
    plugins::records::forget_terms(permit)?;
    Job::IndexDrafts { site: permit.site.clone() }.queue(permit.db, permit.now)
}

pub fn index_some_drafts(tenant: &Tenant, site: &SiteName) -> Result<Option<Timestamp>> {
    let db = tenant.db()?;
    db.transaction(|| {
        let (policy, drafts) = (load_policy(db, site)?, unindexed(db, site, INDEXED_BY_A_JOB)?);
        let has_more = drafts.len() == INDEXED_BY_A_JOB;
        index(db, site, &policy, &drafts)?;
        Ok(has_more.then(|| tenant.now()))
    })
}

#[test]
fn the_table_splits_terms_as_the_analyzer_expects() {
    assert!(include_str!("../db/format_1.sql").contains(search_index::FTS5_TOKENIZER));
}
