//! Deploy tokens, kept as digests.

use jiff::Timestamp;
use serde::Deserialize;
use shared::{
    admin_api::DeployToken,
    command::NewToken,
    digest::Digest,
    ids::{ActorId, SiteName, TokenLabel},
    refusal::Refusal,
};

use super::{flag, notices::Record, returns_a_row, row, rows, sites::Site, time};
use crate::gateway::Gateway;

pub const TOKENS_PER_SITE: usize = 50;

#[derive(Deserialize)]
pub struct LiveToken {
    pub id: ActorId,
    pub label: TokenLabel,
    #[serde(flatten)]
    pub site: Site,
    #[serde(deserialize_with = "flag")]
    pub may_publish: bool,
    #[serde(deserialize_with = "flag")]
    pub may_export_drafts: bool,
}

pub async fn find(gateway: &Gateway, digest: &Digest) -> Result<Option<LiveToken>, Refusal> {
    let statement = sql!(
        "SELECT id, label, may_publish, may_export_drafts, site, tenant, ready FROM deploy_tokens JOIN seats USING (site)
         WHERE digest = ?1 AND expires_at > ?2 AND person = created_by AND role = 'owner'",
        stored_digest(gateway, digest),
        gateway.now(),
    );
    row(gateway, &[statement]).await
}

pub async fn list(gateway: &Gateway, site: &SiteName) -> Result<Vec<DeployToken>, Refusal> {
    #[derive(Deserialize)]
    struct Row {
        label: TokenLabel,
        #[serde(deserialize_with = "flag")]
        may_publish: bool,
        #[serde(deserialize_with = "flag")]
        may_export_drafts: bool,
        email: String,
        #[serde(deserialize_with = "time")]
        expires_at: Timestamp,
    }
    let statement = sql!(
        "SELECT label, may_publish, may_export_drafts, email, expires_at
         FROM deploy_tokens JOIN people ON people.id = created_by
         WHERE site = ?1 AND expires_at > ?2 ORDER BY label",
        site,
        gateway.now(),
    );
    let token = |Row { label, may_publish, may_export_drafts, email, expires_at }| DeployToken {
        label,
        may_publish,
        may_export_drafts,
        created_by: email,
        expires_at,
    };
    Ok(rows(gateway, &[statement]).await?.into_iter().map(token).collect())
}

/// False if the site is full, another token has this secret, or `owner` is one no longer.
pub async fn create(gateway: &Gateway, site: &SiteName, token: &NewToken, owner: &ActorId) -> Result<bool, Refusal> {
    let statement = sql!(
        "INSERT OR REPLACE INTO deploy_tokens (site, label, id, digest, may_publish, may_export_drafts, created_by, expires_at)
         SELECT site, ?2, ?3, ?4, ?5, ?9, person, ?7 FROM members
         WHERE site = ?1 AND person = ?6 AND role = 'owner'
           AND (SELECT count(*) FROM deploy_tokens WHERE site = ?1 AND label != ?2) < ?8
           AND NOT EXISTS (SELECT 1 FROM deploy_tokens WHERE digest = ?4 AND (site, label) != (?1, ?2))
         RETURNING 1",
        site,
        token.label,
        gateway.random_id("token")?,
        stored_digest(gateway, &token.digest),
        token.may_publish,
        owner,
        gateway.now() + i64::from(token.days) * 86_400,
        TOKENS_PER_SITE,
        token.may_export_drafts,
    );
    returns_a_row(gateway, &[statement]).await
}

/// False if there is no such token.
pub async fn revoke(gateway: &Gateway, site: &SiteName, label: &TokenLabel, record: &Record) -> Result<bool, Refusal> {
    let statements = [
        sql!(
            "INSERT INTO notices (site, caller, operation, arguments)
             SELECT site, ?3, 'change_access', ?4 FROM deploy_tokens WHERE site = ?1 AND label = ?2",
            site,
            label,
            record.caller,
            record.change,
        ),
        sql!("DELETE FROM deploy_tokens WHERE site = ?1 AND label = ?2 RETURNING 1", site, label),
    ];
    returns_a_row(gateway, &statements).await
}

/// Names the environment, so that a copy of the database carries no working token into another.
fn stored_digest(gateway: &Gateway, digest: &Digest) -> Digest {
    Digest::of(format!("{} {}", gateway.config.environment, digest.as_str()))
}
