//! The append-only log of every call.

use jiff::Timestamp;
use serde::Deserialize;
use shared::{
    access::Channel,
    command::{AuditEntry, AuditPage, Nothing, Operation, ReadAudit, RecordRefusal},
    ids::ActorId,
    limits::RESULT_PAGE_BYTES,
    refusal::{Code, Refusal},
    refuse,
};

use super::{Answer, Permit, audit_index};
use crate::{
    db::{self, params},
    error::Result,
};

pub fn record(permit: &Permit, operation: Option<Operation>, result: Result<&str, &Refusal>) -> Result<()> {
    let (refused, detail) = match result {
        Ok(touched) => (None, touched),
        // Later lines of a refusal may quote the page.
        Err(refusal) => (Some(refusal.code), refusal.message.lines().next().unwrap_or_default()),
    };
    let Permit { db, site, caller, now, .. } = permit;
    db.run(
        "INSERT INTO audit VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM audit WHERE site = +?1),
             ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        params![
            site,
            now.as_millisecond(),
            caller.actor,
            caller.name,
            caller.client,
            caller.channel,
            operation.map_or("unknown", Into::into),
            refused,
            format!("{detail:.300}"),
        ],
    )
}

pub(super) fn record_refusal(permit: &Permit, call: &RecordRefusal) -> Result<Answer> {
    record(permit, call.operation, Err(&call.refusal))?;
    Answer::new(&Nothing {})
}

#[derive(Deserialize)]
struct Row {
    number: u64,
    #[serde(deserialize_with = "db::time")]
    at: Timestamp,
    actor: ActorId,
    name: String,
    client: String,
    channel: Channel,
    operation: String,
    refused: Option<Code>,
    detail: String,
}

pub(super) fn read(permit: &Permit, filter: &ReadAudit) -> Result<Answer> {
    let most = if permit.caller.channel == Channel::Mcp { RESULT_PAGE_BYTES / 600 } else { 1_000 };
    let limit = filter.limit.unwrap_or(100);
    if !(1..=most).contains(&limit) {
        refuse!(InvalidArgument, "`limit` is 1 to {most}");
    }
    let mut rows: Vec<Row> = permit.db.rows(
        "SELECT number, at, actor, name, client, channel, operation, refused, detail FROM audit
         WHERE site = ? AND number IN (SELECT value FROM json_each(?)) ORDER BY number DESC",
        params![permit.site, audit_index::newest_matching(permit, filter, limit + 1)?],
    )?;
    let next_cursor = crate::reading::cut(&mut rows, limit, |row| row.number);
    let entries =
        rows.into_iter().map(|Row { at, actor, name, client, channel, operation, refused, detail, .. }| AuditEntry {
            at,
            actor,
            name,
            client,
            channel,
            operation,
            refused,
            detail,
        });
    Answer::new(&AuditPage { entries: entries.collect(), next_cursor })
}
