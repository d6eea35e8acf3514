//! Checks a backup's records and sets them aside.

use serde_json::{Map, Value, value::RawValue};
use shared::{
    command::{BACKUP_RECORDS, StageBackup, Staged},
    digest::Digest,
    refuse,
};

use super::{
    drop_staged, staging_name,
    tables::{AUDIT, Form, TABLES, Table},
};
use crate::{
    db::params,
    error::Result,
    guard::{Answer, Permit},
};

pub fn stage(permit: &Permit, call: &StageBackup) -> Result<Answer> {
    let Permit { db, site, now, .. } = *permit;
    if call.records.len() > BACKUP_RECORDS {
        refuse!(InvalidArgument, "send at most {BACKUP_RECORDS} records at once");
    }
    let earlier = match &call.after {
        Some(digest) => staged_records(permit, digest)?,
        None => require_empty_site(permit).and_then(|()| drop_staged(db, site)).map(|()| 0)?,
    };
    for (number, record) in (earlier + 1..).zip(&call.records) {
        insert(permit, record).map_err(|error| error.about(format!("record {number}")))?;
    }
    let digest = Digest::of(serde_json::to_vec(call)?);
    db.run(
        "INSERT OR REPLACE INTO restores VALUES (?, ?, ?, ?)",
        params![site, digest, earlier + call.records.len(), now.as_millisecond()],
    )?;
    Answer::touching(&Staged { digest }, format!("{} records", call.records.len()))
}

/// How many records are staged, provided that they are the ones with this digest.
pub fn staged_records(permit: &Permit, digest: &Digest) -> Result<usize> {
    let sql = "SELECT records FROM restores WHERE site = ? AND digest = ?";
    match permit.db.row(sql, params![permit.site, digest])? {
        Some((records,)) => Ok(records),
        None => refuse!(Conflict, "this restore has lapsed, or another has taken its place. Start it again"),
    }
}

pub fn require_empty_site(permit: &Permit) -> Result<()> {
    for table in TABLES.iter().filter(|table| table.name != AUDIT.name) {
        if permit.db.exists(&format!("SELECT 1 {} LIMIT 1", table.rows()), params![permit.site])? {
            refuse!(
                Conflict,
                "the site {} has content, and a restore overwrites nothing. Make a new site, and name it with --site",
                permit.site
            );
        }
    }
    Ok(())
}

fn insert(permit: &Permit, record: &RawValue) -> Result<()> {
    let parsed = serde_json::from_str::<Map<String, Value>>(record.get()).ok().filter(|record| record.len() == 1);
    let Some((kind, Value::Object(mut fields))) = parsed.and_then(|record| record.into_iter().next()) else {
        refuse!(InvalidArgument, "a record is an object with one key, its kind");
    };
    let Some(table) = Table::of_record(&kind) else {
        refuse!(InvalidArgument, "this release knows no record of the kind `{kind:.40}`");
    };
    let mut values = vec![staging_name(permit.site).into()];
    for column in table.columns {
        let value = fields.swap_remove(column.name).unwrap_or_default();
        if !(column.fits)(&value) {
            refuse!(InvalidArgument, "`{}` of this {kind} is missing or wrong", column.name);
        }
        values.push(if column.form == Form::Json && !value.is_null() { value.to_string().into() } else { value });
    }
    if let Some(unknown) = fields.keys().next() {
        refuse!(InvalidArgument, "this release knows no `{unknown:.40}` in a {kind}");
    }
    if !permit.db.exists(&table.insertion(), &values)? {
        refuse!(InvalidArgument, "this {kind} comes twice, or is of an item that the backup lacks");
    }
    Ok(())
}
