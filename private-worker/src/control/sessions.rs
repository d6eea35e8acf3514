//! Browsers' sign-ins.

use serde::Deserialize;
use shared::{digest::Digest, email::Email, ids::ActorId, refusal::Refusal};

use super::{json, returns_a_row, row, run};
use crate::{
    gateway::{Gateway, to_json},
    identity::Identity,
};

pub const SESSIONS_PER_PERSON: usize = 50;

/// Marks a sign-in's `state` as used. False if it was already.
pub async fn spend_state(gateway: &Gateway, state: &str, expires_at: i64) -> Result<bool, Refusal> {
    returns_a_row(gateway, &[sql!("INSERT OR IGNORE INTO spent_states VALUES (?1, ?2) RETURNING 1", state, expires_at)])
        .await
}

pub async fn start(
    gateway: &Gateway,
    secret: &str,
    person: &ActorId,
    verified_emails: &[Email],
    expires_at: i64,
) -> Result<(), Refusal> {
    let statements = [
        sql!(
            "DELETE FROM sessions WHERE digest IN
               (SELECT digest FROM sessions WHERE person = ?1 ORDER BY expires_at DESC LIMIT -1 OFFSET ?2)",
            person,
            SESSIONS_PER_PERSON - 1,
        ),
        sql!(
            "INSERT INTO sessions (digest, person, verified_emails, expires_at) VALUES (?1, ?2, ?3, ?4)",
            Digest::of(secret),
            person,
            to_json(&verified_emails)?,
            expires_at,
        ),
    ];
    run(gateway, &statements).await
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
    run(gateway, &[sql!("DELETE FROM sessions WHERE digest = ?1", Digest::of(secret))]).await
}

pub async fn end_all(gateway: &Gateway, person: &ActorId) -> Result<(), Refusal> {
    run(gateway, &[sql!("DELETE FROM sessions WHERE person = ?1", person)]).await
}
