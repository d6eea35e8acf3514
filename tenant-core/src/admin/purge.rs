//! Erasing for good: the one exception to immutable versions and an append-only log.

use serde_json::Value;
use shared::{command::Purge, policy::Consent, refuse};

use super::redaction::{REPLACEMENT, Redaction};
use crate::{
    backup,
    content::{Item, Version},
    db::params,
    error::{Error, Result},
    guard::{Action, Description, Performed, Permit},
    plugins,
    public_copy::{self, Earlier},
    reading,
};

/// A shorter text would be found in too many innocent places.
const SHORTEST_TEXT: usize = 6;

pub enum Purging {
    Page(Box<Item>),
    Text { text: String, versions: Vec<(i64, u32)> },
}

impl Purging {
    pub fn prepare(permit: &Permit, call: &Purge) -> Result<Self> {
        let text = match call {
            Purge::Page(path) => match Item::key_at_path(permit, path.as_str())? {
                Some(key) => return Ok(Self::Page(Box::new(Item::by_key(permit, key)?))),
                None => refuse!(NotFound, "no page has that path"),
            },
            Purge::Text(text) => text,
        };
        if !(SHORTEST_TEXT..=10_000).contains(&text.trim().len()) || REPLACEMENT.contains(text) {
            refuse!(InvalidArgument, "the text to erase is {SHORTEST_TEXT} to 10,000 bytes long");
        }
        let in_a_path = "SELECT 1 FROM versions WHERE site = ? AND instr(path, ?) LIMIT 1";
        if permit.db.exists(in_a_path, params![permit.site, text])? {
            refuse!(Conflict, "the text is part of a page's path. Purge that page first");
        }
        let redaction = Redaction::of_text(text)?;
        let candidates: Vec<(i64, u32)> = permit.db.rows(
            &format!("SELECT item, number FROM versions WHERE site = ?1 AND {}", has_needle("source", &redaction)),
            params![permit.site, redaction.needles()],
        )?;
        let mut versions = Vec::new();
        for (item, number) in candidates {
            let holds_it =
                Version::find(permit.db, item, number)?.is_some_and(|version| redaction.is_in(&version.text.source));
            versions.extend(holds_it.then_some((item, number)));
        }
        Ok(Self::Text { text: text.clone(), versions })
    }
}

impl Action for Purging {
    fn consent(&self, _: &Permit) -> Consent {
        Consent::Person
    }

    /// This is all that the audit log keeps, so it names nothing.
    fn title(&self) -> String {
        match self {
            Self::Page(_) => "Erase a page and all its versions".to_owned(),
            Self::Text { .. } => "Erase a text wherever it is stored".to_owned(),
        }
    }

    fn state(&self) -> String {
        match self {
            Self::Page(item) => format!("{} {}", item.key, item.draft),
            Self::Text { versions, .. } => format!("{versions:?}"),
        }
    }

    fn describe(&self, _: &Permit) -> Result<Description> {
        let what = match self {
            Self::Page(item) => format!("The page: {}", item.path),
            Self::Text { text, versions } => {
                format!("It becomes {REPLACEMENT}. Versions that hold it: {}. The text: {text}", versions.len())
            }
        };
        Ok(Description { details: vec![what, "This cannot be undone.".to_owned()], changes: Vec::new() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let mut keys: Vec<_> = match self {
            Self::Page(item) => vec![item.key],
            Self::Text { versions, .. } => versions.iter().map(|&(item, _)| item).collect(),
        };
        let was_live = permit.db.exists(
            "SELECT 1 FROM items WHERE releases > 0 AND key IN (SELECT value FROM json_each(?))",
            params![keys],
        )?;
        match self {
            Self::Page(item) => erase_page(permit, item)?,
            Self::Text { text, versions } => {
                let redaction = Redaction::of_text(text)?;
                versions.iter().try_for_each(|&(item, number)| redact_version(permit, item, number, &redaction))?;
                redact_callers(permit, text)?;
                keys.extend(drop_addresses(permit, text)?);
                plugins::records::redact(permit, |text| redaction.apply(text))?;
                redact_free_text(permit, &redaction)?;
            }
        }
        backup::drop_snapshot(permit.db, permit.site)?;
        backup::drop_staged(permit.db, permit.site)?;
        reading::erase_from_indexes(permit, &keys)?;
        if was_live {
            public_copy::rebuild(permit.db, permit.site, Earlier::MustNotBeServed, permit.now)?;
        }
        Ok("It is erased, and is leaving the public copy if it was there. Remove it from the site's own files too."
            .to_owned()
            .into())
    }
}

/// A condition: the expression holds one of the texts in the JSON list `?2`.
fn has_needle(expression: &str, redaction: &Redaction) -> String {
    // Each subquery runs once, where `json_each` would parse the list again for every row.
    let holds = |index| format!("instr({expression}, (SELECT ?2 ->> {index}))");
    format!("({})", (0..redaction.needles().len()).map(holds).collect::<Vec<_>>().join(" OR "))
}

fn erase_page(permit: &Permit, item: &Item) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    let paths: Vec<String> = db.values("SELECT DISTINCT path FROM versions WHERE item = ?", params![item.key])?;
    public_copy::page_changed(db, site, item.key, now)?;
    for table in ["versions", "paths", "addresses", "reviews", "unindexed_drafts"] {
        db.run(&format!("DELETE FROM {table} WHERE item = ?"), params![item.key])?;
    }
    db.run("DELETE FROM items WHERE key = ?", params![item.key])?;
    db.run("DELETE FROM plan_steps WHERE site = ? AND item_id = ?", params![site, item.id])?;
    paths.into_iter().try_for_each(|path| redact_free_text(permit, &Redaction::Path(path)))
}

fn redact_version(permit: &Permit, item: i64, number: u32, redaction: &Redaction) -> Result<()> {
    let Version { text, .. } =
        Version::find(permit.db, item, number)?.ok_or_else(|| Error::fault("a version is missing"))?;
    let redacted = text.with_source(redaction.apply(&text.source));
    // Erasing a key or a fence could expose what it kept hidden.
    let old = text.page()?;
    if !redacted.page().is_ok_and(|page| page.fields().keys().eq(old.fields().keys())) {
        refuse!(
            Conflict,
            "erasing this would break the front matter of {}. Name less text, or purge the page",
            text.path
        );
    }
    // The digest stays, so that importing the unchanged file does not bring the text back.
    permit
        .db
        .run("UPDATE versions SET source = ? WHERE item = ? AND number = ?", params![redacted.source, item, number])
}

fn redact_callers(permit: &Permit, text: &str) -> Result<()> {
    let Permit { db, site, .. } = *permit;
    for (table, column) in [
        ("versions", "caller"),
        ("reviews", "caller"),
        ("plans", "caller"),
        ("requests", "caller"),
        ("requests", "decider"),
        ("generations", "caller"),
        ("campaigns", "caller"),
        ("plugin_records", "caller"),
    ] {
        db.run(
            &format!(
                "UPDATE {table} SET {column} = json_set({column},
                     '$.name', replace({column} ->> 'name', ?2, ?3), '$.client', replace({column} ->> 'client', ?2, ?3))
                 WHERE site = ?1 AND instr(({column} ->> 'name') || ' ' || ({column} ->> 'client'), ?2)"
            ),
            params![site, text, REPLACEMENT],
        )?;
    }
    Ok(())
}

/// Returns the items that had them.
fn drop_addresses(permit: &Permit, text: &str) -> Result<Vec<i64>> {
    let sql = "DELETE FROM addresses WHERE site = ?1 AND (instr(lookup, ?2) OR instr(url, ?2)) RETURNING item";
    permit.db.values(sql, params![permit.site, text])
}

fn redact_free_text(permit: &Permit, redaction: &Redaction) -> Result<()> {
    /// Each table, with what tells its rows apart within a site, and its columns of free text.
    const TABLES: &[(&str, &str, &[&str])] = &[
        ("items", "key", &["title", "url", "translation_key"]),
        ("reviews", "item || ' ' || version", &["note"]),
        ("plans", "id", &["intent", "model"]),
        ("requests", "id", &["title", "message"]),
        ("campaigns", "id", &["abort_reason"]),
        ("audit", "number", &["name", "client", "detail"]),
    ];
    let Permit { db, site, .. } = *permit;
    let holders = |table: &str, key: &str, text: &str| -> Result<Vec<(Value, String)>> {
        let sql = format!("SELECT {key}, {text} FROM {table} WHERE site = ?1 AND {}", has_needle(text, redaction));
        let rows: Vec<(Value, String)> = db.rows(&sql, params![site, redaction.needles()])?;
        Ok(rows.into_iter().filter(|(_, text)| redaction.is_in(text)).collect())
    };
    for (table, key, columns) in TABLES {
        for column in *columns {
            for (row, text) in holders(table, key, column)? {
                let sql = format!("UPDATE {table} SET {column} = ? WHERE site = ? AND {key} = ?");
                db.run(&sql, params![redaction.apply(&text), site, row])?;
            }
        }
    }
    // What only waits is dropped rather than rewritten: nobody agreed to the rewritten form.
    for (key, _) in holders("idempotency_keys", "key", "idempotency_keys.key || ' ' || result")? {
        db.run("DELETE FROM idempotency_keys WHERE site = ? AND key = ?", params![site, key])?;
    }
    for (id, _) in holders("requests", "id", "arguments")? {
        db.run(
            "UPDATE requests SET status = 'cancelled', arguments = '{}', message = 'Cancelled by a purge.'
             WHERE site = ? AND id = ?",
            params![site, id],
        )?;
    }
    for (plan, _) in holders("plan_steps", "plan", "plan_steps.path || ' ' || source")? {
        db.run("DELETE FROM plans WHERE site = ? AND id = ?", params![site, plan])?;
        db.run("DELETE FROM plan_steps WHERE site = ? AND plan = ?", params![site, plan])?;
    }
    Ok(())
}
