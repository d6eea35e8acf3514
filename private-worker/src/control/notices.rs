//! What was done here that a tenant has yet to hear of. A notice is written with the change that it tells of.

use serde::Deserialize;
use shared::{
    command::{AccessChange, Operation},
    grant::Caller,
    ids::SiteName,
    refusal::Refusal,
};

use super::{json, rows, run, sites::Site};
use crate::gateway::{Gateway, to_json};

/// Each takes two subrequests, and the free plan allows an invocation 50.
pub const AT_ONCE: usize = 20;
/// How long a notice is left to whoever is sending it.
const CLAIM_SECONDS: i64 = 60;

#[derive(Deserialize)]
pub struct Notice {
    id: i64,
    #[serde(flatten)]
    pub site: Site,
    /// Absent if the gateway itself asks.
    #[serde(deserialize_with = "json")]
    pub caller: Option<Caller>,
    pub operation: Operation,
    pub arguments: String,
}

/// Who made a change and what it was, as JSON, for the tenant's audit log.
pub struct Record {
    pub(super) caller: String,
    pub(super) change: String,
}

impl Record {
    pub fn new(caller: &Caller, change: &AccessChange) -> Result<Self, Refusal> {
        Ok(Self { caller: to_json(caller)?, change: to_json(change)? })
    }
}

/// Takes some that are due, in order within each site. Sites take turns, so that one's backlog holds up no other.
pub async fn claim(gateway: &Gateway, site: Option<&SiteName>) -> Result<Vec<Notice>, Refusal> {
    let statement = sql!(
        "UPDATE notices SET due_at = ?2 + ?3 WHERE id IN (
           SELECT notices.id FROM notices CROSS JOIN sites ON sites.name = site CROSS JOIN tenants ON tenants.id = tenant
           WHERE site = coalesce(?1, site) AND due_at <= ?2 AND ready
           ORDER BY row_number() OVER (PARTITION BY site ORDER BY due_at, notices.id), due_at LIMIT ?4
         )
         RETURNING id, site, (SELECT tenant FROM sites WHERE name = site) AS tenant, 1 AS ready, caller, operation, arguments",
        site,
        gateway.now(),
        CLAIM_SECONDS,
        AT_ONCE,
    );
    let mut notices: Vec<Notice> = rows(gateway, &[statement]).await?;
    notices.sort_by(|one, other| (&one.site.name, one.id).cmp(&(&other.site.name, other.id)));
    Ok(notices)
}

pub async fn settle(gateway: &Gateway, notice: &Notice, is_delivered: bool) -> Result<(), Refusal> {
    let statement = if is_delivered {
        sql!("DELETE FROM notices WHERE id = ?1", notice.id)
    } else {
        sql!("UPDATE notices SET due_at = ?2 WHERE id = ?1", notice.id, gateway.now())
    };
    run(gateway, &[statement]).await
}
