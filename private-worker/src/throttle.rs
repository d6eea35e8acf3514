//! All tenants share D1, so a flood is turned away before it gets there. A tenant's quota comes too late for that.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use shared::{
    digest::Digest,
    network::subscriber,
    refusal::{Code, Refusal},
};

use crate::{
    gateway::Gateway,
    oauth::{AccessToken, Resource},
    web::Request,
};

/// A token's holder may make this many calls for each that a stranger may, so few of them wait for the limiter.
pub const CALLS_PER_CHARGE: u32 = 10;

/// The calls that this isolate has seen in this minute.
#[derive(Default)]
pub struct Tallies {
    minute: Cell<i64>,
    by_key: RefCell<HashMap<String, Tally>>,
}

#[derive(Clone, Copy)]
struct Tally {
    calls: u32,
    is_over: bool,
}

/// For callers who are not known yet. Each `kind` has a count of its own, so that a runaway program
/// doesn't lock its own person's browser out.
pub async fn by_address(gateway: &Gateway, request: &Request<'_>, kind: &str) -> Result<(), Refusal> {
    let address = request.header("cf-connecting-ip").as_deref().and_then(subscriber);
    charge(gateway, Digest::of(format!("{kind} {address:?}")).as_str()).await
}

/// Hosted agents share a few addresses, so calls are counted by person, and agents apart from the CLI.
pub async fn call(gateway: &Gateway, token: &AccessToken) -> Result<(), Refusal> {
    let kind = if token.audience == Resource::Admin { "cli " } else { "mcp " };
    sampled(gateway, [kind, token.person.as_str()].concat()).await
}

/// A revoked refresh token still opens for weeks, so its holder must not spend its person's count.
pub async fn refresh(gateway: &Gateway, token: &AccessToken) -> Result<(), Refusal> {
    sampled(gateway, ["refresh ", &token.grant].concat()).await
}

/// It has a count of its own, so that no other flood can stand in its way.
pub async fn revocation(gateway: &Gateway, token: &AccessToken) -> Result<(), Refusal> {
    charge(gateway, &["revoke ", &token.grant].concat()).await
}

async fn sampled(gateway: &Gateway, key: String) -> Result<(), Refusal> {
    let (Tallies { minute, by_key }, now) = (&gateway.tallies, gateway.now() / 60);
    if minute.replace(now) != now {
        by_key.take();
    }
    let first = Tally { calls: 1, is_over: false };
    let tally = *by_key.borrow_mut().entry(key.clone()).and_modify(|tally| tally.calls += 1).or_insert(first);
    if tally.is_over {
        return Err(too_many());
    }
    if tally.calls % CALLS_PER_CHARGE != 0 {
        return Ok(());
    }
    charge(gateway, &key).await.inspect_err(|_| by_key.borrow_mut().entry(key).or_insert(first).is_over = true)
}

/// The limiter guards capacity, not access. While it fails, people can still work and revoke.
async fn charge(gateway: &Gateway, key: &str) -> Result<(), Refusal> {
    match gateway.platform.limiter.admits(key).await {
        Ok(false) => return Err(too_many()),
        Ok(true) => {}
        Err(fault) => tracing::error!(part = "the rate limiter", cause = fault.0),
    }
    Ok(())
}

fn too_many() -> Refusal {
    Code::QuotaExceeded.because("too many requests have come from you. Wait a minute")
}
