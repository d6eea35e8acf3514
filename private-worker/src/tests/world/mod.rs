//! One installation, with doubles for all that lies outside the gateway.

mod browser;
mod client;
mod database;
mod http;
mod internet;
mod limiter;
mod samples;
mod tenant;

use std::{cell::Cell, collections::HashMap, rc::Rc, time::Duration};

use async_trait::async_trait;
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde_json::{Value, json};
use shared::{access::Role, digest::Digest};

pub use self::{
    browser::Browser,
    client::{App, REDIRECT, Tokens, VERIFIER},
    database::Sqlite,
    http::{Call, Reply},
    internet::{Account, ISSUER, Internet, SigningKey},
    limiter::FakeLimiter,
    tenant::FakeTenant,
};
use crate::{
    config::Config,
    gateway::Gateway,
    platform::{Fault, Platform, System},
};

pub const ORIGIN: &str = "https://edit.example.com";
/// The first owner.
pub const OWNER: &str = "owner@example.com";
pub const DAY: i64 = 86_400;
const GRANT_SEED: [u8; 32] = [7; 32];

pub fn key(byte: u8) -> String {
    URL_SAFE_NO_PAD.encode([byte; 32])
}

pub fn settings(changes: &[(&str, &str)]) -> Result<Config, Vec<String>> {
    let (token_key, grant_key) = (key(1), URL_SAFE_NO_PAD.encode(GRANT_SEED));
    let mut variables = HashMap::from([
        ("ENVIRONMENT", "production"),
        ("ORIGIN", ORIGIN),
        ("FIRST_OWNER_EMAIL", OWNER),
        ("IDENTITY_KIND", "oidc"),
        ("IDENTITY_ISSUER", ISSUER),
        ("IDENTITY_CLIENT_ID", "gateway"),
        ("IDENTITY_CLIENT_SECRET", "provider-secret"),
        ("TOKEN_KEYS", &token_key),
        ("GRANT_SIGNING_KEY", &grant_key),
    ]);
    variables.extend(changes.iter().copied());
    Config::read(&|name| variables.get(name).map(|value| (*value).to_owned()))
}

#[derive(Clone, Default)]
pub struct Clock {
    elapsed: Rc<Cell<i64>>,
    draws: Rc<Cell<u64>>,
}

#[async_trait(?Send)]
impl System for Clock {
    fn now(&self) -> Timestamp {
        Timestamp::from_second(1_900_000_000 + self.elapsed.get()).unwrap()
    }

    fn random(&self) -> Result<[u8; 32], Fault> {
        let draw = self.draws.replace(self.draws.get() + 1);
        Ok(ring::digest::digest(&ring::digest::SHA256, &draw.to_le_bytes()).as_ref().try_into().unwrap())
    }

    async fn sleep(&self, time: Duration) {
        self.elapsed.set(self.elapsed.get() + time.as_secs() as i64);
    }
}

pub struct World {
    pub gateway: Gateway,
    pub database: Sqlite,
    pub internet: Internet,
    pub limiter: FakeLimiter,
    pub tenant: FakeTenant,
    clock: Clock,
}

impl World {
    /// With the site `default`, owned by [`OWNER`].
    pub fn new() -> Self {
        Self::with(&[])
    }

    pub fn with(changes: &[(&str, &str)]) -> Self {
        let world = Self::empty(changes);
        world.create_site("default", "default");
        world.tenant.take_calls();
        world
    }

    pub fn empty(changes: &[(&str, &str)]) -> Self {
        let clock = Clock::default();
        Self::assemble(changes, Sqlite::migrated(), Internet::new(clock.clone()), FakeTenant::default(), clock)
    }

    /// A new isolate with other settings, on the same data.
    pub fn redeployed(&self, changes: &[(&str, &str)]) -> Self {
        Self::assemble(changes, self.database.clone(), self.internet.clone(), self.tenant.clone(), self.clock.clone())
    }

    fn assemble(
        changes: &[(&str, &str)],
        database: Sqlite,
        internet: Internet,
        tenant: FakeTenant,
        clock: Clock,
    ) -> Self {
        let limiter = FakeLimiter::default();
        let platform = Platform {
            system: Box::new(clock.clone()),
            database: Box::new(database.clone()),
            network: Box::new(internet.clone()),
            limiter: Box::new(limiter.clone()),
            tenants: Box::new(tenant.clone()),
        };
        Self {
            gateway: Gateway::new(settings(changes).unwrap(), platform).unwrap(),
            database,
            internet,
            limiter,
            tenant,
            clock,
        }
    }

    pub fn wait(&self, seconds: i64) {
        self.clock.elapsed.set(self.clock.elapsed.get() + seconds);
    }

    /// What the cron trigger does.
    pub fn tick(&self) {
        pollster::block_on(crate::upkeep::run(&self.gateway));
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.gateway.config.origin)
    }

    pub fn call(&self, method: &'static str, path: &str) -> Call<'_> {
        Call::new(self, method, if path.starts_with('/') { self.url(path) } else { path.to_owned() })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path).send()
    }

    pub fn browser(&self, email: &str) -> Browser<'_> {
        Browser::new(self, Account::verified(email))
    }

    /// Signs in with a newly registered client, and allows what is ticked.
    pub fn connect(&self, email: &str, path: &str) -> Tokens {
        App::register(self).connect(&mut self.browser(email), &[("resource", &self.url(path))])
    }

    /// As `pressgate login` does.
    pub fn login(&self, email: &str) -> String {
        self.connect(email, "/admin").access
    }

    pub fn admin(&self, token: &str, path: &str, body: Value) -> Reply {
        self.call("POST", &format!("/admin{path}")).bearer(token).json(&body)
    }

    pub fn create_site(&self, name: &str, tenant: &str) {
        self.admin(&self.login(OWNER), "/sites", json!({"name": name, "tenant": tenant})).expect(200);
    }

    /// Asks for a change as the first owner, and confirms it if that is needed.
    pub fn change_access(&self, site: &str, kind: &str, change: Value) {
        let outcome = self.admin(&self.login(OWNER), &format!("/sites/{site}/{kind}"), change).expect(200).json();
        if let Some(url) = outcome["confirm_url"].as_str() {
            self.browser(OWNER).allow_all(url).expect(200);
        }
    }

    pub fn set_role(&self, site: &str, email: &str, role: Option<Role>) {
        self.change_access(site, "members", json!({"email": email, "role": role}));
    }

    /// Invites `ROLE@example.com` to the default site, and returns that address.
    pub fn member(&self, role: Role) -> String {
        let email = format!("{role}@example.com");
        if email != OWNER {
            self.set_role("default", &email, Some(role));
        }
        email
    }

    pub fn deploy_token(&self, site: &str, label: &str, may_publish: bool) -> String {
        let token = format!("pgd_{}", self.gateway.secret().unwrap());
        let new = json!({"label": label, "digest": Digest::of(&token), "days": 30, "may_publish": may_publish});
        self.change_access(site, "tokens", new);
        token
    }

    pub fn rpc(&self, token: &str, path: &str, method: &str, params: Value) -> Reply {
        self.call("POST", path)
            .bearer(token)
            .json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    pub fn tool(&self, token: &str, name: &str) -> Reply {
        self.rpc(token, "/mcp", "tools/call", json!({"name": name, "arguments": {}}))
    }

    /// Whether a search at `/mcp` is answered.
    pub fn works(&self, token: &str) -> bool {
        self.tool(token, "search").json()["result"]["structuredContent"].is_object()
    }
}
