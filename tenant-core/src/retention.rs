//! Deletes what is past its time or its number, so that only content grows. `capacity` bounds that.

use jiff::{SignedDuration, Timestamp};
use shared::ids::SiteName;

use crate::{
    Tenant, backup,
    db::{Db, params},
    error::Result,
    guard::audit_index,
};

pub const DAY: SignedDuration = SignedDuration::from_hours(24);
/// How long a request waits for a person, and a plan for being applied.
pub const OPEN_FOR: SignedDuration = DAY;
const IDEMPOTENCY_DAYS: i32 = 7;
const ENDED_REQUEST_DAYS: i32 = 30;
const IDEMPOTENCY_KEYS_PER_ACTOR: u32 = 10_000;
const ENDED_REQUESTS_PER_SITE: u32 = 10_000;
const IMPORTED_PARTS_PER_SITE: u32 = 10_000;
const AUDIT_DAYS: i32 = 400;
const AUDIT_ROWS: u32 = 1_000_000;

pub fn apply(tenant: &Tenant) -> Result<Option<Timestamp>> {
    let (db, now) = (tenant.db()?, tenant.now());
    let ago = |age: SignedDuration| (now - age).as_millisecond();
    db.transaction(|| {
        // Kept a little longer than they are valid, in case the clock steps back.
        let recently = ago(SignedDuration::from_mins(5));
        db.run("DELETE FROM spent_grants WHERE expires_at < ?", params![recently])?;
        db.run("DELETE FROM quotas WHERE minute * 60000 < ?", params![recently])?;
        db.run("DELETE FROM idempotency_keys WHERE created_at < ?", params![ago(DAY * IDEMPOTENCY_DAYS)])?;
        // A request that nobody confirmed may hold a reader's address.
        db.run(
            "UPDATE requests SET arguments = '{}' WHERE status = 'pending' AND due_at < ? AND arguments <> '{}'",
            params![recently],
        )?;
        db.run(
            "DELETE FROM requests WHERE status <> 'scheduled' AND due_at < ?",
            params![ago(DAY * ENDED_REQUEST_DAYS)],
        )?;
        let lapsed = "FROM plans WHERE applied_at IS NULL AND created_at < ?";
        db.run(&format!("DELETE FROM plan_steps WHERE (site, plan) IN (SELECT site, id {lapsed})"), params![ago(OPEN_FOR)])?;
        db.run(&format!("DELETE {lapsed}"), params![ago(OPEN_FOR)])?;
        backup::drop_abandoned(db, now - OPEN_FOR)?;
        drop_surplus(db, now)?;
        for site in db.values::<SiteName>("SELECT name FROM sites", &[])? {
            // Rows are in order of time, so both bounds cut a prefix and neither scans the log.
            db.run(
                "DELETE FROM audit WHERE site = ?1 AND number < max(
                     (SELECT max(number) FROM audit WHERE site = ?1) + 1 - ?2,
                     coalesce((SELECT number FROM audit WHERE site = ?1 AND at >= ?3 ORDER BY number LIMIT 1), 1 << 53))",
                params![site, AUDIT_ROWS, ago(DAY * AUDIT_DAYS)],
            )?;
            audit_index::catch_up(db, &site)?;
        }
        Ok(db.exists("SELECT 1 FROM audit LIMIT 1", &[])?.then(|| now + DAY))
    })
}

/// At the full rate, a caller could store millions of these before the first is old enough to go.
fn drop_surplus(db: &Db, now: Timestamp) -> Result<()> {
    let keep_first = |table: &str, key: &str, ranked: &str, most: u32| {
        db.run(
            &format!("DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM ({ranked}) WHERE place > ?)"),
            params![most],
        )
    };
    let keys = "SELECT site, actor, key, row_number() OVER (PARTITION BY site, actor ORDER BY created_at DESC) AS place
                FROM idempotency_keys";
    keep_first("idempotency_keys", "site, actor, key", keys, IDEMPOTENCY_KEYS_PER_ACTOR)?;
    let parts =
        "SELECT site, part, row_number() OVER (PARTITION BY site ORDER BY part <> '', committed_at DESC) AS place
                 FROM imported_parts";
    keep_first("imported_parts", "site, part", parts, IMPORTED_PARTS_PER_SITE)?;
    let ended = format!(
        "SELECT site, id, row_number() OVER (PARTITION BY site ORDER BY due_at DESC) AS place
         FROM requests WHERE status <> 'scheduled' AND due_at <= {}",
        now.as_millisecond()
    );
    keep_first("requests", "site, id", &ended, ENDED_REQUESTS_PER_SITE)?;
    // Only a topic's latest job is ever shown.
    db.run(
        "DELETE FROM generations AS failed WHERE status = 'failed' AND EXISTS (
             SELECT 1 FROM generations WHERE site = failed.site AND topic = failed.topic AND rowid > failed.rowid)",
        &[],
    )
}
