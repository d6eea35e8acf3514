//! The private gateway: it knows who is calling and what they may do.
//!
//! A request goes one way. [`routes`] finds its endpoint; a token ([`oauth`]) or a browser's sign-in
//! ([`identity`]) says who is calling; [`authority`] reloads their role from D1 ([`control`]) and
//! sends the tenant one signed grant. Only [`cloudflare`] touches the Workers runtime, so all the
//! rest runs under `cargo test`.

mod admin;
mod authority;
mod cloudflare;
mod config;
mod console;
mod control;
mod gateway;
mod health;
mod identity;
mod mcp;
mod oauth;
mod platform;
mod routes;
mod seal;
#[cfg(test)]
mod tests;
mod throttle;
mod upkeep;
mod web;
