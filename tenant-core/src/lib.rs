//! Owns a tenant's content and decides each command.
//!
//! A call goes one way: [`Tenant::call`] verifies its grant, the guard admits it and makes a
//! `Permit`, a handler runs with that permit, and the guard writes the audit row. All of that is
//! synchronous, in one SQLite transaction. Only jobs and errands wait for anything, and never within one.

mod admin;
mod backup;
mod capacity;
mod checks;
mod content;
pub mod db;
mod difference;
mod editing;
mod error;
mod export;
mod generation;
mod guard;
mod import;
mod jobs;
mod markup;
mod newsletter;
pub mod outbound;
mod plans;
mod plugins;
pub mod public_copy;
mod random;
mod reading;
mod records;
mod release;
mod retention;
mod webhook;

use std::cell::Cell;

use jiff::Timestamp;
use shared::ids::TenantId;

pub use self::{
    error::{Error, Result},
    guard::GrantKeys,
};
use crate::db::{Db, Sqlite};

pub struct Tenant {
    config: Config,
    db: Db,
    is_migrated: Cell<bool>,
    /// An errand may be writing at a provider until then.
    writes_until: Cell<Timestamp>,
}

pub struct Config {
    /// The pinned identity. A grant for any other tenant is refused.
    pub id: TenantId,
    pub grant_keys: GrantKeys,
    pub is_production: bool,
    pub clock: Box<dyn Fn() -> Timestamp>,
    pub courier: Box<dyn outbound::Courier>,
    pub providers: outbound::Providers,
}

impl Tenant {
    pub fn new(config: Config, sqlite: impl Sqlite + 'static) -> Self {
        Self { config, db: Db::new(sqlite), is_migrated: Cell::new(false), writes_until: Cell::new(Timestamp::MIN) }
    }

    fn now(&self) -> Timestamp {
        (self.config.clock)()
    }

    /// The database, migrated on first use: a call with a bad grant never gets this far.
    fn db(&self) -> Result<&Db> {
        if !self.is_migrated.get() {
            self.db.migrate()?;
            self.is_migrated.set(true);
        }
        Ok(&self.db)
    }
}
