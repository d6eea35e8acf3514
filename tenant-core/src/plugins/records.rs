//! Plugins' records. Each has versions, of which one is its draft and at most one is live.

use search_index::{Needs, PluginReading, PluginRecord};
use serde::Deserialize;
use serde_json::{Map, Value};
use shared::{
    command::State,
    grant::Caller,
    ids::{CollectionName, ItemId, PluginName, SiteName},
};

use crate::{
    db::{self, Db, params},
    error::{Error, Result},
    guard::Permit,
    public_copy::{self, Earlier},
};

const COLUMNS: &str = "collection, id, version, is_live, caller, fields";

#[derive(Clone, Deserialize)]
pub struct RecordVersion {
    pub collection: CollectionName,
    pub id: ItemId,
    pub version: u32,
    #[serde(deserialize_with = "db::flag")]
    pub is_live: bool,
    #[serde(deserialize_with = "db::json")]
    pub author: Caller,
    #[serde(deserialize_with = "db::json")]
    pub fields: Map<String, Value>,
}

impl From<RecordVersion> for PluginRecord {
    fn from(RecordVersion { collection, id, version, is_live, fields, .. }: RecordVersion) -> Self {
        let state = if is_live { State::Published } else { State::Draft };
        Self { collection, id, fields, terms: None, version: Some((version, state)) }
    }
}

/// A record's draft.
pub fn draft(permit: &Permit, plugin: &PluginName, id: &ItemId) -> Result<Option<PluginRecord>> {
    let sql = format!("SELECT {COLUMNS} FROM plugin_records WHERE site = ? AND plugin = ? AND id = ? AND is_draft");
    Ok(permit.db.row::<RecordVersion>(&sql, params![permit.site, plugin, id])?.map(Into::into))
}

/// The whole of a draft that [`outlines`] has listed.
pub fn whole(permit: &Permit, plugin: &PluginName, outline: &PluginRecord) -> Result<PluginRecord> {
    draft(permit, plugin, &outline.id)?.ok_or_else(|| Error::fault("a record is missing"))
}

/// These collections' drafts, newest first, with no more of each than it takes to choose among them.
pub fn outlines(
    permit: &Permit,
    reading: &PluginReading,
    collections: &[CollectionName],
    needs: &Needs,
) -> Result<Vec<PluginRecord>> {
    #[derive(Deserialize)]
    struct Row {
        collection: CollectionName,
        id: ItemId,
        #[serde(deserialize_with = "db::json")]
        fields: Option<Map<String, Value>>,
        terms: Option<String>,
    }

    let (db, site, plugin) = (permit.db, permit.site, &reading.manifest.name);
    let rows: Vec<Row> = db.rows(
        "SELECT collection, id,
             iif(?4 = '[]', NULL, (SELECT json_group_object(value, fields -> value) FROM json_each(?4))), iif(?5, terms, NULL)
         FROM plugin_records WHERE site = ?1 AND plugin = ?2 AND collection IN (SELECT value FROM json_each(?3)) AND is_draft
         ORDER BY number DESC",
        params![site, plugin, collections, needs.fields, needs.terms],
    )?;
    let outlines = rows.into_iter().map(|Row { collection, id, fields, terms }| {
        let mut outline = PluginRecord { collection, id, fields: fields.unwrap_or_default(), terms, version: None };
        if needs.terms && outline.terms.is_none() {
            outline.terms = Some(reading.terms_of(&whole(permit, plugin, &outline)?));
            let sql = "UPDATE plugin_records SET terms = ? WHERE site = ? AND plugin = ? AND id = ? AND is_draft";
            db.run(sql, params![outline.terms, site, plugin, outline.id])?;
        }
        Ok(outline)
    });
    outlines.collect()
}

/// For when the site's language changes, or which fields may be read.
pub fn forget_terms(permit: &Permit) -> Result<()> {
    permit.db.run("UPDATE plugin_records SET terms = NULL WHERE site = ? AND terms IS NOT NULL", params![permit.site])
}

/// Newest first. Nothing has been filtered out of them yet: that is the sanitizer's job.
pub fn live(db: &Db, site: &SiteName, plugin: &PluginName) -> Result<Vec<PluginRecord>> {
    let sql =
        format!("SELECT {COLUMNS} FROM plugin_records WHERE site = ? AND plugin = ? AND is_live ORDER BY number DESC");
    Ok(db.rows::<RecordVersion>(&sql, params![site, plugin])?.into_iter().map(Into::into).collect())
}

/// One record's live version, if it has one, and all after it. The last is its draft.
pub fn since_live(
    permit: &Permit,
    plugin: &PluginName,
    collection: &CollectionName,
    id: &ItemId,
) -> Result<Vec<RecordVersion>> {
    permit.db.rows(
        &format!(
            "SELECT {COLUMNS} FROM plugin_records WHERE site = ?1 AND plugin = ?2 AND id = ?3 AND collection = ?4
               AND version >= coalesce((SELECT version FROM plugin_records WHERE site = ?1 AND plugin = ?2 AND id = ?3 AND is_live), 0)
             ORDER BY version"
        ),
        params![permit.site, plugin, id, collection],
    )
}

#[derive(Deserialize)]
pub struct Usage {
    pub records: usize,
    /// Of their drafts.
    pub bytes: usize,
}

pub fn usage(permit: &Permit, plugin: &PluginName) -> Result<Usage> {
    let sql = "SELECT count(*), coalesce(sum(octet_length(fields)), 0) FROM plugin_records
               WHERE site = ? AND plugin = ? AND is_draft";
    Ok(permit.db.row(sql, params![permit.site, plugin])?.unwrap_or(Usage { records: 0, bytes: 0 }))
}

pub fn save_draft(permit: &Permit, plugin: &PluginName, draft: &RecordVersion) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    let number: Vec<u32> = db.values(
        "UPDATE plugin_records SET is_draft = 0, terms = NULL WHERE site = ? AND plugin = ? AND id = ? AND is_draft
         RETURNING number",
        params![site, plugin, draft.id],
    )?;
    db.run(
        "INSERT INTO plugin_records VALUES (?1, ?2, ?3, ?4, ?5,
             coalesce(?6, (SELECT count(*) + 1 FROM plugin_records WHERE site = ?1 AND plugin = ?2 AND is_draft)),
             1, 0, ?7, ?8, NULL, ?9)",
        params![
            site,
            plugin,
            draft.collection,
            draft.id,
            draft.version,
            number.first(),
            draft.author,
            now.as_millisecond(),
            draft.fields
        ],
    )
}

/// Puts a record's draft live, or takes the record off the site.
pub fn release(permit: &Permit, plugin: &PluginName, id: &ItemId, is_live: bool) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    db.run(
        "UPDATE plugin_records SET is_live = is_draft AND ? WHERE site = ? AND plugin = ? AND id = ? AND (is_draft OR is_live)",
        params![is_live, site, plugin, id],
    )?;
    let earlier = if is_live { Earlier::StillServable } else { Earlier::MustNotBeServed };
    public_copy::plugins_changed(db, site, Some(plugin), earlier, now)
}

/// Rewrites each text in every version of the site's records, for an owner's purge.
pub fn redact(permit: &Permit, rewrite: impl Fn(&str) -> String) -> Result<()> {
    let Permit { db, site, now, .. } = *permit;
    for row in db.values::<i64>("SELECT rowid FROM plugin_records WHERE site = ?", params![site])? {
        let stored: String = db.value("SELECT fields FROM plugin_records WHERE rowid = ?", params![row])?;
        let before: Map<String, Value> = serde_json::from_str(&stored)?;
        let mut after = before.clone();
        let values = after.values_mut().flat_map(|value| match value {
            Value::Array(values) => values.as_mut_slice(),
            value => std::slice::from_mut(value),
        });
        for value in values {
            if let Value::String(text) = value {
                *text = rewrite(text);
            }
        }
        if after != before {
            let sql = "UPDATE plugin_records SET fields = ?, terms = NULL WHERE rowid = ? RETURNING plugin";
            let plugin: PluginName = db.value(sql, params![after, row])?;
            public_copy::plugins_changed(db, site, Some(&plugin), Earlier::MustNotBeServed, now)?;
        }
    }
    Ok(())
}
