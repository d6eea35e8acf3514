//! Serves published content to anyone.
//!
//! It reads KV and holds no secret, so there is nothing private that a fault in it could reach.

mod cloudflare;
mod exchange;
#[cfg(test)]
mod fuzz;
mod mcp;
mod plain;
mod rate;
mod routes;

pub use mcp::core_catalog;
