//! Clients that registered themselves. Anyone can, so those that no one has allowed are few and short-lived.

use serde::Deserialize;
use shared::{digest::Digest, ids::ActorId, refusal::Refusal};

use super::{json, row, run};
use crate::{
    gateway::{Gateway, to_json},
    oauth::{Client, ClientProof},
};

pub const UNUSED_CLIENTS: usize = 5_000;
const UNUSED_SECONDS: i64 = 7 * 86_400;
pub const ALLOWED_CLIENTS: usize = 100_000;
/// So that no one member can push the others' clients out.
pub const CLIENTS_PER_PERSON: usize = 200;
/// A client that a second person allows is no one's, so that neither can push it out.
const SHARED: &str = "several";
pub const SHARED_CLIENTS: usize = 10_000;
/// How long a registration outlives its last grant. Clients keep theirs, and few notice that it is gone.
const IDLE_SECONDS: i64 = 180 * 86_400;

/// When there are too many, the oldest unused registration makes way.
pub async fn register(gateway: &Gateway, client: &Client) -> Result<(), Refusal> {
    let statements = [
        // Anyone can make us run this, so it reads one row: the one that this registration pushes out.
        sql!(
            "DELETE FROM oauth_clients WHERE rowid = (SELECT max(rowid) FROM oauth_clients) + 1 - ?1 AND allowed_by ISNULL",
            UNUSED_CLIENTS,
        ),
        sql!(
            "INSERT INTO oauth_clients (id, name, redirect_uris, secret_digest, expires_at) VALUES (?1, ?2, ?3, ?4, ?5)",
            client.proof.id,
            client.name,
            to_json(&client.redirect_uris)?,
            client.proof.secret_digest,
            gateway.now() + UNUSED_SECONDS,
        ),
    ];
    run(gateway, &statements).await
}

pub async fn find(gateway: &Gateway, id: &str) -> Result<Option<Client>, Refusal> {
    #[derive(Deserialize)]
    struct Row {
        id: String,
        name: String,
        #[serde(deserialize_with = "json")]
        redirect_uris: Vec<String>,
        secret_digest: Option<Digest>,
    }
    let statement = sql!("SELECT * FROM oauth_clients WHERE id = ?1 AND expires_at > ?2", id, gateway.now());
    Ok(row(gateway, &[statement]).await?.map(|Row { id, name, redirect_uris, secret_digest }| Client {
        proof: ClientProof { id, secret_digest },
        name,
        redirect_uris,
    }))
}

/// Keeps a registration that this person has just allowed.
pub async fn keep(gateway: &Gateway, id: &str, person: &ActorId) -> Result<(), Refusal> {
    let trim = |allowed_by: &str, most: usize| {
        sql!(
            "DELETE FROM oauth_clients WHERE rowid IN (
               SELECT rowid FROM oauth_clients WHERE allowed_by = ?1 ORDER BY expires_at DESC, rowid DESC LIMIT -1 OFFSET ?2
             )",
            allowed_by,
            most,
        )
    };
    let statements = [
        sql!(
            "UPDATE oauth_clients SET allowed_by = iif(allowed_by != ?2, ?4, ?2), expires_at = ?3 WHERE id = ?1",
            id,
            person,
            gateway.now() + gateway.config.refresh_token_seconds + IDLE_SECONDS,
            SHARED,
        ),
        trim(person.as_str(), CLIENTS_PER_PERSON),
        trim(SHARED, SHARED_CLIENTS),
        sql!(
            "DELETE FROM oauth_clients WHERE rowid IN (
               SELECT rowid FROM oauth_clients WHERE allowed_by NOTNULL ORDER BY expires_at DESC, rowid DESC LIMIT -1 OFFSET ?1
             )",
            ALLOWED_CLIENTS,
        ),
    ];
    run(gateway, &statements).await
}
