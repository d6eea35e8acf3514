//! Stops content from growing before the Object is full. A full one could write no audit row, and so do nothing.

use shared::{command::Operation, refuse};

use crate::{error::Result, guard::Permit};

/// Of the 10 GB that a Durable Object holds.
const MOST_BYTES: u64 = 8_000_000_000;

/// Whatever reads, reviews, releases or erases goes on, and so does managing access.
pub fn admit(permit: &Permit, operation: Operation) -> Result<()> {
    use Operation::*;
    match operation {
        CreateDraft | EditContent | RestoreVersion | CreatePlan | ApplyPlan | ImportPages | GenerateIssue
        | ScheduleCampaign | StageBackup => require_room(permit),
        _ => Ok(()),
    }
}

pub fn require_room(permit: &Permit) -> Result<()> {
    if permit.db.size() > MOST_BYTES {
        refuse!(
            QuotaExceeded,
            "this tenant's sites hold more than 8 GB, so nothing can be added. An owner can make room with \
             `pressgate site purge`"
        );
    }
    Ok(())
}
