//! All tenants share D1, so a flood is turned away before it gets there. A tenant's quota comes too late for that.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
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
const NOTED_CREDENTIALS: usize = 10_000;

/// The calls that this isolate has seen in this minute, and what D1 last said of their credentials.
#[derive(Default)]
pub struct Tallies {
    minute: Cell<i64>,
    by_key: RefCell<HashMap<String, Tally>>,
    /// A sealed credential still opens once it is revoked, but has no count of its own any more.
    dead: Notes,
    /// Only D1 can tell a deploy token from a made-up one.
    live_deploy_tokens: Notes,
}

/// A note decides only which count is charged, so they can all be forgotten.
#[derive(Default)]
struct Notes(RefCell<HashSet<String>>);

impl Notes {
    fn has(&self, id: &str) -> bool {
        self.0.borrow().contains(id)
    }

    fn set(&self, id: &str, is_noted: bool) {
        let mut ids = self.0.borrow_mut();
        if !is_noted {
            ids.remove(id);
        } else if ids.insert(id.to_owned()) && ids.len() > NOTED_CREDENTIALS {
            ids.clear();
        }
    }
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
pub async fn call(gateway: &Gateway, request: &Request<'_>, token: &AccessToken) -> Result<(), Refusal> {
    let kind = if token.audience == Resource::Admin { "cli " } else { "mcp " };
    unless_dead(gateway, request, &token.grant, sampled(gateway, [kind, token.person.as_str()].concat())).await
}

pub async fn refresh(gateway: &Gateway, request: &Request<'_>, token: &AccessToken) -> Result<(), Refusal> {
    unless_dead(gateway, request, &token.grant, sampled(gateway, ["refresh ", &token.grant].concat())).await
}

/// It has a count of its own, so that no other flood can stand in its way.
pub async fn revocation(gateway: &Gateway, request: &Request<'_>, token: &AccessToken) -> Result<(), Refusal> {
    unless_dead(gateway, request, &token.grant, charge(gateway, &["revoke ", &token.grant].concat())).await
}

/// Not by person, or a stolen cookie could keep its owner from signing out everywhere.
pub async fn page(gateway: &Gateway, request: &Request<'_>, sign_in: &Digest) -> Result<(), Refusal> {
    unless_dead(gateway, request, sign_in.as_str(), charge(gateway, &["page ", sign_in.as_str()].concat())).await
}

/// A CI runner shares its address with strangers, so a token that has worked is counted by itself.
pub async fn deploy_token(gateway: &Gateway, request: &Request<'_>, token: &Digest) -> Result<(), Refusal> {
    if gateway.tallies.live_deploy_tokens.has(token.as_str()) {
        return sampled(gateway, ["deploy ", token.as_str()].concat()).await;
    }
    by_address(gateway, request, "deploy").await
}

/// Its documents are kept, so strangers can make us ask often only while it fails.
pub async fn provider_fetch(gateway: &Gateway) -> Result<(), Refusal> {
    charge(gateway, "provider").await
}

/// Takes down what D1 has just said of a grant or a sign-in.
pub fn note(gateway: &Gateway, id: &str, is_live: bool) {
    gateway.tallies.dead.set(id, !is_live);
}

pub fn note_deploy_token(gateway: &Gateway, token: &Digest, is_live: bool) {
    gateway.tallies.live_deploy_tokens.set(token.as_str(), is_live);
}

async fn unless_dead(
    gateway: &Gateway,
    request: &Request<'_>,
    id: &str,
    own_count: impl Future<Output = Result<(), Refusal>>,
) -> Result<(), Refusal> {
    if gateway.tallies.dead.has(id) { by_address(gateway, request, "dead").await } else { own_count.await }
}

async fn sampled(gateway: &Gateway, key: String) -> Result<(), Refusal> {
    let (Tallies { minute, by_key, .. }, now) = (&gateway.tallies, gateway.now() / 60);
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

#[test]
fn notes_are_bounded() {
    let notes = Notes::default();
    (0..NOTED_CREDENTIALS).for_each(|id| notes.set(&id.to_string(), true));
    assert!(notes.has("0"));
    notes.set("one more", true);
    assert!(notes.0.borrow().len() <= NOTED_CREDENTIALS);
}
