//! Finds and counts audit rows without scanning them.
//!
//! A call pays nothing for this. The index catches up before each read, and in the retention job.

use jiff::Timestamp;
use shared::{
    command::{CallCount, CountCalls, ReadAudit},
    ids::SiteName,
    refuse,
};

use super::{Answer, Permit};
use crate::{
    db::{Db, params},
    error::Result,
    reading::number_cursor,
};

/// Each operation in the log, found by one seek apiece.
const LOGGED_OPERATIONS: &str = "WITH RECURSIVE logged (operation) AS (
        SELECT '' UNION ALL
        SELECT (SELECT min(operation) FROM audit_lookup WHERE site = ?1 AND operation > logged.operation)
        FROM logged WHERE operation IS NOT NULL)
    SELECT operation FROM logged WHERE operation <> ''";

pub fn catch_up(db: &Db, site: &SiteName) -> Result<()> {
    let indexed: u64 =
        db.value("SELECT coalesce(max(last_number), 0) FROM audit_hours WHERE site = ?", params![site])?;
    db.run(
        "INSERT INTO audit_lookup
         SELECT site, name, operation, refused IS NOT NULL, number FROM audit WHERE site = ? AND number > ?",
        params![site, indexed],
    )?;
    db.run(
        "INSERT INTO audit_hours
         SELECT site, at / 3600000, min(number), max(number), count(*), count(refused) FROM audit
         WHERE site = ? AND number > ? GROUP BY at / 3600000
         ON CONFLICT DO UPDATE
         SET last_number = excluded.last_number, calls = calls + excluded.calls, refusals = refusals + excluded.refusals",
        params![site, indexed],
    )
}

/// The numbers of the newest rows that pass the filter.
pub(super) fn newest_matching(permit: &Permit, filter: &ReadAudit, limit: usize) -> Result<Vec<u32>> {
    let Permit { db, site, .. } = *permit;
    catch_up(db, site)?;
    let first = filter.since.map_or(Ok(0), |since| first_number_from(permit, since))?;
    let end = filter.until.map_or(Ok(u32::MAX), |until| first_number_from(permit, until))?;
    let end = end.min(number_cursor(filter.cursor.as_deref())?.unwrap_or(u32::MAX));
    if filter.actor.is_none() && filter.operation.is_none() && filter.refused.is_none() {
        let sql = "SELECT number FROM audit WHERE site = ? AND number >= ? AND number < ? ORDER BY number DESC LIMIT ?";
        return db.values(sql, params![site, first, end, limit]);
    }
    let operations: Vec<String> = match filter.operation {
        Some(operation) => vec![operation.to_string()],
        None => db.values(LOGGED_OPERATIONS, params![site])?,
    };
    let outcomes = filter.refused.map_or(vec![0, 1], |refused| vec![u8::from(refused)]);
    // With every column before `number` named, SQLite reads only the newest end of each run of the index.
    let source = if filter.actor.is_some() {
        "WHERE name = ?2"
    } else {
        "INDEXED BY audit_lookup_by_operation WHERE ?2 IS NULL"
    };
    db.values(
        &format!(
            "SELECT number FROM audit_lookup {source} AND site = ?1
               AND operation IN (SELECT value FROM json_each(?3)) AND is_refused IN (SELECT value FROM json_each(?4))
               AND number >= ?5 AND number < ?6
             ORDER BY number DESC LIMIT ?7"
        ),
        params![site, filter.actor, operations, outcomes, first, end, limit],
    )
}

/// Rows are in order of time, so this looks through one hour's at most.
fn first_number_from(permit: &Permit, time: Timestamp) -> Result<u32> {
    permit.db.value(
        "SELECT coalesce(min(number), ?4) FROM audit WHERE site = ?1 AND at >= ?2
           AND number >= (SELECT first_number FROM audit_hours WHERE site = ?1 AND hour >= ?3 ORDER BY hour LIMIT 1)",
        params![permit.site, time.as_millisecond(), hour_of(time), u32::MAX],
    )
}

pub(super) fn count(permit: &Permit, CountCalls { since, hours, periods }: CountCalls) -> Result<Answer> {
    if hours == 0 {
        refuse!(InvalidArgument, "a period lasts an hour at least");
    }
    catch_up(permit.db, permit.site)?;
    let busy: Vec<(usize, u32, u32)> = permit.db.rows(
        "SELECT CAST((hour - ?2) / ?3 AS INTEGER) AS period, sum(calls), sum(refusals) FROM audit_hours
         WHERE site = ?1 AND hour >= ?2 AND hour < ?2 + ?3 * ?4 GROUP BY period",
        params![permit.site, hour_of(since), hours, periods],
    )?;
    let mut counts = vec![CallCount::default(); periods.into()];
    for (period, calls, refusals) in busy {
        if let Some(count) = counts.get_mut(period) {
            *count = CallCount { calls, refusals };
        }
    }
    Answer::new(&counts)
}

fn hour_of(time: Timestamp) -> i64 {
    time.as_second().div_euclid(3600)
}
