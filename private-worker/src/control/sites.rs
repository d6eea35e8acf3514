//! Tenants, their sites, and the seats that people hold on them.

use serde::Deserialize;
use shared::{
    access::Role,
    ids::{ActorId, SiteName, TenantId},
    refusal::Refusal,
};

use super::{flag, notices::Record, people::Person, returns_a_row, row, rows, run};
use crate::gateway::Gateway;

pub const SITES_PER_TENANT: usize = 100;

/// A site, and where calls to it go.
#[derive(Clone, Debug, Deserialize)]
pub struct Site {
    #[serde(rename = "site")]
    pub name: SiteName,
    pub tenant: TenantId,
    #[serde(deserialize_with = "flag")]
    pub ready: bool,
}

/// Someone's current role on a site.
#[derive(Clone, Debug, Deserialize)]
pub struct Seat {
    #[serde(flatten)]
    pub site: Site,
    pub role: Role,
}

pub async fn probe(gateway: &Gateway) -> Result<(), Refusal> {
    run(gateway, &[sql!("SELECT 1 FROM seats LIMIT 1")]).await
}

pub async fn seats_of(gateway: &Gateway, person: &ActorId) -> Result<Vec<Seat>, Refusal> {
    rows(gateway, &[sql!("SELECT * FROM seats WHERE person = ?1 ORDER BY site", person)]).await
}

pub async fn seat(gateway: &Gateway, person: &ActorId, site: &SiteName) -> Result<Option<Seat>, Refusal> {
    row(gateway, &[sql!("SELECT * FROM seats WHERE person = ?1 AND site = ?2", person, site)]).await
}

/// Makes the site with its first owner. False if the name is taken or the tenant is full.
pub async fn create(
    gateway: &Gateway,
    name: &SiteName,
    tenant: &TenantId,
    owner: &Person,
    record: &Record,
) -> Result<bool, Refusal> {
    let statements = [
        sql!(
            "INSERT OR IGNORE INTO tenants (id, ready)
             SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM sites WHERE name = ?3)",
            tenant,
            gateway.platform.tenants.start_ready(),
            name,
        ),
        sql!(
            "INSERT OR IGNORE INTO sites (name, tenant)
             SELECT ?1, ?2 WHERE (SELECT count(*) FROM sites WHERE tenant = ?2) < ?3",
            name,
            tenant,
            SITES_PER_TENANT,
        ),
        // Every site keeps an owner, so one without members was made just now.
        sql!(
            "INSERT INTO notices (site, caller, operation, arguments)
             SELECT name, ?2, 'change_access', ?3 FROM sites
             WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM members WHERE site = ?1)",
            name,
            record.caller,
            record.change,
        ),
        sql!(
            "INSERT INTO members (site, email, role, person)
             SELECT name, ?2, 'owner', ?3 FROM sites
             WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM members WHERE site = ?1)
             RETURNING 1",
            name,
            owner.email,
            owner.id,
        ),
    ];
    returns_a_row(gateway, &statements).await
}

/// False if there is no such tenant.
pub async fn set_ready(gateway: &Gateway, tenant: &TenantId, ready: bool) -> Result<bool, Refusal> {
    returns_a_row(gateway, &[sql!("UPDATE tenants SET ready = ?2 WHERE id = ?1 RETURNING 1", tenant, ready)]).await
}
