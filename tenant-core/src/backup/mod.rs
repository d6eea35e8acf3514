//! Carries a whole site out of the tenant, and into an empty one.
//!
//! Both take many calls. A backup sets aside what could change meanwhile. A restore gathers its
//! rows under a name that no site can have, and one confirmed transaction then makes them the site's.

mod read;
mod restore;
mod stage;
mod tables;

use jiff::Timestamp;
use shared::ids::SiteName;

use self::tables::TABLES;
pub use self::{read::read, restore::Restoring, stage::stage};
use crate::{
    db::{Db, params},
    error::Result,
};

fn staging_name(site: &SiteName) -> String {
    format!("{site}/restoring")
}

/// Ends the site's unfinished backup, if it has one.
pub fn drop_snapshot(db: &Db, site: &SiteName) -> Result<()> {
    db.run("DELETE FROM backups WHERE site = ?", params![site])?;
    db.run("DELETE FROM backup_rows WHERE site = ?", params![site])
}

/// Ends the site's unfinished restore, if it has one.
pub fn drop_staged(db: &Db, site: &SiteName) -> Result<()> {
    for table in TABLES {
        db.run(&format!("DELETE FROM {} WHERE site = ?", table.name), params![staging_name(site)])?;
    }
    db.run("DELETE FROM restores WHERE site = ?", params![site])
}

pub fn drop_abandoned(db: &Db, idle_since: Timestamp) -> Result<()> {
    let abandoned = |table: &str| -> Result<Vec<SiteName>> {
        db.values(&format!("SELECT site FROM {table} WHERE touched_at < ?"), params![idle_since.as_millisecond()])
    };
    abandoned("backups")?.iter().try_for_each(|site| drop_snapshot(db, site))?;
    abandoned("restores")?.iter().try_for_each(|site| drop_staged(db, site))
}
