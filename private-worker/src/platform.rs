//! What the gateway needs from the world. Cloudflare supplies it in production, and doubles in tests.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::Value;
use shared::ids::TenantId;

pub struct Platform {
    pub system: Box<dyn System>,
    pub database: Box<dyn Database>,
    pub network: Box<dyn Network>,
    pub limiter: Box<dyn Limiter>,
    pub tenants: Box<dyn Tenants>,
}

/// Why the platform failed. It goes to the log, never to a caller.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

#[async_trait(?Send)]
pub trait System {
    fn now(&self) -> Timestamp;
    fn random(&self) -> Result<[u8; 32], Fault>;
    async fn sleep(&self, time: Duration);
}

pub struct Statement {
    pub sql: &'static str,
    pub parameters: Vec<Value>,
}

#[async_trait(?Send)]
pub trait Database {
    /// Runs all the statements or none, and returns the last one's rows as a JSON array of objects.
    async fn run(&self, statements: &[Statement]) -> Result<String, Fault>;
}

#[async_trait(?Send)]
pub trait Network {
    /// Follows no redirect, and fails after five seconds or `max_bytes` of body.
    async fn fetch(&self, request: http::Request<Vec<u8>>, max_bytes: usize) -> Result<http::Response<Vec<u8>>, Fault>;
}

#[async_trait(?Send)]
pub trait Limiter {
    /// Counts one request under this key. False if the key has had its share of this minute.
    async fn admits(&self, key: &str) -> Result<bool, Fault>;
}

/// The way to a tenant. Each deployment profile is one implementation.
#[async_trait(?Send)]
pub trait Tenants {
    /// Whether a new tenant can be called at once, with no Worker of its own to deploy first.
    fn start_ready(&self) -> bool;
    /// Returns the reply's status and body.
    async fn call(&self, tenant: &TenantId, grant: &str, arguments: &str) -> Result<(u16, String), Fault>;
}
