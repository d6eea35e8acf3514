//! Reads a site as it was at one moment, a part at a time.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use shared::{
    command::{BACKUP_BYTES, BACKUP_FORMAT, BACKUP_RECORDS, BackupHeader, BackupPart, ReadBackup},
    ids::RequestId,
    refuse,
};

use super::{
    drop_snapshot,
    tables::{TABLES, Table},
};
use crate::{
    db::params,
    error::{Error, Result},
    guard::{Answer, Permit},
    random,
};

#[derive(Serialize, Deserialize)]
struct Cursor {
    backup: RequestId,
    /// In the order of reading.
    unread: Vec<Stretch>,
}

/// Rows of one table, by their place in it or in the snapshot.
#[derive(Serialize, Deserialize)]
struct Stretch {
    record: String,
    after: i64,
    last: i64,
}

pub fn read(permit: &Permit, call: &ReadBackup) -> Result<Answer> {
    let Permit { db, site, policy, now, .. } = *permit;
    let mut cursor = call.cursor.as_deref().map_or_else(|| start(permit), |cursor| resume(permit, cursor))?;
    let mut records = Vec::new();
    if let Some(stretch) = cursor.unread.first_mut() {
        records = stretch.read_some(permit)?;
    }
    cursor.unread.retain(|stretch| stretch.after < stretch.last);
    let next_cursor = if cursor.unread.is_empty() {
        drop_snapshot(db, site).map(|()| None)?
    } else {
        Some(serde_json::to_string(&cursor)?)
    };
    let header = call.cursor.is_none().then(|| BackupHeader {
        format: BACKUP_FORMAT,
        site: site.clone(),
        taken_at: now,
        policy: policy.clone(),
        members: Vec::new(),
    });
    let touched = format!("{} records", records.len());
    Answer::touching(&BackupPart { header, records, next_cursor }, touched)
}

/// Copies the rows that could change, and notes how far the others reach.
fn start(permit: &Permit) -> Result<Cursor> {
    let Permit { db, site, now, .. } = *permit;
    let backup = random::id::<RequestId, 26>()?;
    drop_snapshot(db, site)?;
    db.run("INSERT INTO backups VALUES (?, ?, ?)", params![site, backup, now.as_millisecond()])?;
    let (mut unread, mut copied) = (Vec::new(), 0);
    for table in TABLES {
        let (order, rows, record) = (table.order, table.rows(), table.record.to_owned());
        unread.push(if table.immutable_size.is_some() {
            let last = db.value(&format!("SELECT coalesce(max({order}), 0) {rows}"), params![site])?;
            Stretch { record, after: 0, last }
        } else {
            let cells = table.selection();
            let copy =
                format!("INSERT INTO backup_rows (site, cells) SELECT ?1, json_array({cells}) {rows} ORDER BY {order}");
            db.run(&copy, params![site])?;
            let last = db.value("SELECT coalesce(max(rowid), 0) FROM backup_rows WHERE site = ?", params![site])?;
            Stretch { record, after: std::mem::replace(&mut copied, last), last }
        });
    }
    unread.retain(|stretch| stretch.after < stretch.last);
    Ok(Cursor { backup, unread })
}

fn resume(permit: &Permit, cursor: &str) -> Result<Cursor> {
    let Ok(cursor) = serde_json::from_str::<Cursor>(cursor) else {
        refuse!(InvalidArgument, "`cursor` is not one that this backup returned");
    };
    let is_current = permit.db.exists(
        "UPDATE backups SET touched_at = ? WHERE site = ? AND id = ? RETURNING 1",
        params![permit.now.as_millisecond(), permit.site, cursor.backup],
    )?;
    if !is_current {
        refuse!(Conflict, "a purge or another backup has ended this one. Start it again");
    }
    Ok(cursor)
}

impl Stretch {
    fn read_some(&mut self, permit: &Permit) -> Result<Vec<Box<RawValue>>> {
        let Some(table) = Table::of_record(&self.record) else {
            refuse!(InvalidArgument, "`cursor` is not one that this backup returned");
        };
        let cells = match table.immutable_size {
            Some(size) => self.take(permit, &table.selection(), &table.rows(), table.order, size)?,
            None => {
                let copies: Vec<(String,)> =
                    self.take(permit, "cells", "FROM backup_rows WHERE site = ?1", "rowid", "octet_length(cells)")?;
                copies.iter().map(|(cells,)| serde_json::from_str(cells).map_err(Error::from)).collect::<Result<_>>()?
            }
        };
        cells.into_iter().map(|cells: Vec<Value>| table.record_of(cells)).collect()
    }

    /// The next rows that fit one part.
    fn take<T: serde::de::DeserializeOwned>(
        &mut self,
        permit: &Permit,
        selection: &str,
        rows: &str,
        place: &str,
        size: &str,
    ) -> Result<Vec<T>> {
        let between = format!("{rows} AND {place} > ?2 AND {place} <= ?3 ORDER BY {place}");
        let last: i64 = permit.db.value(
            &format!(
                "SELECT coalesce(max(place), ?3) FROM (
                     SELECT place, sum(size) OVER (ORDER BY place) - size AS before
                     FROM (SELECT {place} AS place, {size} AS size {between} LIMIT {BACKUP_RECORDS}))
                 WHERE before < {BACKUP_BYTES}"
            ),
            params![permit.site, self.after, self.last],
        )?;
        let after = std::mem::replace(&mut self.after, last);
        permit.db.rows(&format!("SELECT {selection} {between}"), params![permit.site, after, last])
    }
}
