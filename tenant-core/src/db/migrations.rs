//! Brings a database to the current format. A released migration is never edited: add another.

use super::{Db, params};
use crate::error::{Error, Result};

pub const MIGRATIONS: &[&str] = &[concat!(
    include_str!("format_1.sql"),
    include_str!("backup.sql"),
    include_str!("editorial.sql"),
    include_str!("plugins.sql")
)];

pub const FORMAT_VERSION: usize = MIGRATIONS.len();

impl Db {
    pub(crate) fn migrate(&self) -> Result<()> {
        self.transaction(|| {
            // Durable Objects do not allow `PRAGMA user_version`.
            self.run("CREATE TABLE IF NOT EXISTS formats (version INTEGER PRIMARY KEY)", &[])?;
            let stored: usize = self.value("SELECT coalesce(max(version), 0) FROM formats", &[])?;
            let pending =
                MIGRATIONS.get(stored..).ok_or_else(|| Error::fault("a newer release wrote this database"))?;
            for (version, script) in (stored + 1..).zip(pending) {
                self.0.script(script).map_err(Error::Fault)?;
                self.run("INSERT INTO formats VALUES (?)", params![version])?;
            }
            Ok(())
        })
    }
}
