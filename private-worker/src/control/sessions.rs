//! Browsers' sign-ins.

use serde::Deserialize;
use shared::{digest::Digest, email::Email, ids::ActorId, refusal::Refusal};

use super::{json, returns_a_row, row, run};
use crate::{
    gateway::{Gateway, to_json},
    identity::Identity,
};

pub const SESSIONS_PER_PERSON: usize = 50;

/// False if this `state` has started one already.
pub async fn start(
    gateway: &Gateway,
    state: &str,
    secret: &str,
    person: &ActorId,
    verified_emails: &[Email],
    expires_at: i64,
) -> Result<bool, Refusal> {
    let statements = [
        sql!(
            "DELETE FROM sessions WHERE state IN
               (SELECT state FROM sessions WHERE person = ?1 AND state != ?2 ORDER BY expires_at DESC LIMIT -1 OFFSET ?3)",
            person,
            state,
            SESSIONS_PER_PERSON - 1,
        ),
        sql!(
            "INSERT OR IGNORE INTO sessions (state, digest, person, verified_emails, expires_at)
             VALUES (?1, ?2, ?3, ?4, ?5) RETURNING 1",
            state,
            Digest::of(secret),
            person,
            to_json(&verified_emails)?,
            expires_at,
        ),
    ];
    returns_a_row(gateway, &statements).await
}

/// Who the provider said this was, when they signed in.
pub async fn identity(gateway: &Gateway, secret: &str) -> Result<Option<Identity>, Refusal> {
    #[derive(Deserialize)]
    struct Row {
        issuer: String,
        subject: String,
        #[serde(deserialize_with = "json")]
        verified_emails: Vec<Email>,
    }
    let statement = sql!(
        "SELECT issuer, subject, verified_emails FROM sessions JOIN people ON people.id = sessions.person
         WHERE digest = ?1 AND expires_at > ?2",
        Digest::of(secret),
        gateway.now(),
    );
    let found = row(gateway, &[statement]).await?;
    Ok(found.map(|Row { issuer, subject, verified_emails }| Identity { issuer, subject, verified_emails }))
}

pub async fn end(gateway: &Gateway, secret: &str) -> Result<(), Refusal> {
    run(gateway, &[sql!("UPDATE sessions SET digest = NULL WHERE digest = ?1", Digest::of(secret))]).await
}

pub async fn end_all(gateway: &Gateway, person: &ActorId) -> Result<(), Refusal> {
    run(gateway, &[sql!("UPDATE sessions SET digest = NULL WHERE person = ?1", person)]).await
}
