//! Whether a checkout is older than one that has been imported.

use std::cmp::Ordering;

use shared::{
    command::{Checkout, Side},
    ids::PagePath,
};

use crate::{content::Item, db::params, error::Result, guard::Permit};

/// Against the checkout that last changed the page, unless a later one has left it as it is.
/// `Equal` where either time is unknown.
pub fn of(permit: &Permit, item: &Item, path: &PagePath, checkout: Checkout) -> Result<Ordering> {
    if is_superseded(permit, path, checkout)? {
        return Ok(Ordering::Less);
    }
    let last: Option<i64> = permit.db.value("SELECT committed_at FROM items WHERE key = ?", params![item.key])?;
    Ok(time(permit, checkout).zip(last).map_or(Ordering::Equal, |(this, last)| this.cmp(&last)))
}

/// Whether the checkout has no say in what is live at this path.
pub fn is_late(permit: &Permit, item: &Item, path: &PagePath, checkout: Checkout) -> Result<bool> {
    Ok(checkout.prefer != Some(Side::Files) && of(permit, item, path, checkout)?.is_lt())
}

/// Whether a later commit's import has covered this path, with a file there or without.
pub fn is_superseded(permit: &Permit, path: &PagePath, checkout: Checkout) -> Result<bool> {
    let Some(time) = commit_time(permit, checkout) else { return Ok(false) };
    let path = path.as_str();
    let parts: Vec<_> = path.match_indices('/').map(|(end, _)| &path[..end]).chain(["", path]).collect();
    permit.db.exists(
        "SELECT 1 FROM imported_parts WHERE site = ? AND part IN (SELECT value FROM json_each(?)) AND committed_at > ?",
        params![permit.site, parts, time],
    )
}

pub fn record(permit: &Permit, item: i64, checkout: Checkout) -> Result<()> {
    let Some(time) = time(permit, checkout) else { return Ok(()) };
    permit.db.run("UPDATE items SET committed_at = ? WHERE key = ?", params![time, item])
}

pub fn record_part(permit: &Permit, part: &str, checkout: Checkout) -> Result<()> {
    let Some(time) = commit_time(permit, checkout) else { return Ok(()) };
    if !part.is_empty() {
        part.parse::<PagePath>()?;
    }
    permit.db.run(
        "INSERT INTO imported_parts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET committed_at = ?3 WHERE committed_at < ?3",
        params![permit.site, part, time],
    )
}

fn commit_time(permit: &Permit, checkout: Checkout) -> Option<i64> {
    time(permit, checkout).filter(|_| checkout.is_from_git)
}

/// A commit that is dated ahead must not make all that follow it look late.
fn time(permit: &Permit, checkout: Checkout) -> Option<i64> {
    checkout.committed_at.map(|time| time.min(permit.now).as_millisecond())
}
