//! An owner's commands. None of them is an MCP tool.

mod policy;
mod policy_difference;
mod purge;
mod redaction;

use shared::{command::AccessChange, policy::Consent};

pub use self::{
    policy::{PolicyChange, preview_policy},
    purge::Purging,
};
use crate::{
    error::Result,
    guard::{Action, Performed, Permit},
    public_copy, reading,
};

pub struct Reindexing;

impl Action for Reindexing {
    fn consent(&self, _: &Permit) -> Consent {
        Consent::Client
    }

    fn title(&self) -> String {
        "Rebuild the search indexes".to_owned()
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        reading::reindex_drafts(permit)?;
        public_copy::reindex(permit.db, permit.site, permit.now)?;
        Ok("Both indexes are being rebuilt from the stored versions.".to_owned().into())
    }
}

impl Action for AccessChange {
    fn consent(&self, _: &Permit) -> Consent {
        if self.widens() { Consent::Person } else { Consent::Client }
    }

    fn title(&self) -> String {
        AccessChange::describe(self)
    }

    fn perform(&self, _: &Permit) -> Result<Performed> {
        Ok(Performed { message: format!("Done: {}.", self.title()), access: Some(self.clone()) })
    }
}
