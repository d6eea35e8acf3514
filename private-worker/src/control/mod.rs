//! The control plane in D1. All of the gateway's SQL is here.
//!
//! Requests interleave and D1 has no open transactions, so each rule that must hold (used once, at
//! least one owner, at most so many) is a condition of the statement that could break it.

/// A statement and the values of its `?1`, `?2` and so on.
macro_rules! sql {
    ($sql:expr $(, $parameter:expr)* $(,)?) => {
        $crate::platform::Statement { sql: $sql, parameters: vec![$(serde_json::json!($parameter)),*] }
    };
}

pub mod clients;
pub mod deploy_tokens;
pub mod grants;
pub mod members;
pub mod notices;
pub mod people;
pub mod sessions;
pub mod sites;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _, IgnoredAny},
};
use shared::refusal::Refusal;

use crate::{
    gateway::{Gateway, unavailable},
    platform::{Fault, Statement},
};

/// Deletes what has expired. Nothing depends on it for safety: every read checks the time too.
pub async fn sweep(gateway: &Gateway) -> Result<(), Refusal> {
    let now = gateway.now();
    let statements = [
        sql!("DELETE FROM oauth_grants WHERE expires_at <= ?1", now),
        sql!("DELETE FROM oauth_clients WHERE expires_at <= ?1", now),
        sql!("DELETE FROM deploy_tokens WHERE expires_at <= ?1", now),
        sql!("DELETE FROM sessions WHERE expires_at <= ?1", now),
    ];
    run(gateway, &statements).await
}

/// Runs the statements as one transaction, and returns the last one's rows.
async fn rows<T: DeserializeOwned>(gateway: &Gateway, statements: &[Statement]) -> Result<Vec<T>, Refusal> {
    let rows = async { Ok(serde_json::from_str(&gateway.platform.database.run(statements).await?)?) };
    rows.await.map_err(unavailable::<Fault>("the database"))
}

async fn row<T: DeserializeOwned>(gateway: &Gateway, statements: &[Statement]) -> Result<Option<T>, Refusal> {
    Ok(rows(gateway, statements).await?.pop())
}

async fn returns_a_row(gateway: &Gateway, statements: &[Statement]) -> Result<bool, Refusal> {
    Ok(row::<IgnoredAny>(gateway, statements).await?.is_some())
}

async fn run(gateway: &Gateway, statements: &[Statement]) -> Result<(), Refusal> {
    returns_a_row(gateway, statements).await.map(drop)
}

/// Reads a column that holds 0 or 1.
fn flag<'de, D: Deserializer<'de>>(column: D) -> Result<bool, D::Error> {
    Ok(u8::deserialize(column)? == 1)
}

/// Reads a column that holds JSON as text.
fn json<'de, D: Deserializer<'de>, T: DeserializeOwned>(column: D) -> Result<T, D::Error> {
    serde_json::from_str(&String::deserialize(column)?).map_err(D::Error::custom)
}

/// Reads a column that holds seconds since the Unix epoch.
fn time<'de, D: Deserializer<'de>>(column: D) -> Result<jiff::Timestamp, D::Error> {
    jiff::Timestamp::from_second(i64::deserialize(column)?).map_err(D::Error::custom)
}
