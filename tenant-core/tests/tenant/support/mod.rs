//! A tenant, and a stand-in for the gateway that signs its grants.

pub mod courier;
pub mod kv;
pub mod sqlite;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};
use shared::{
    access::Channel,
    command::Operation,
    digest::Digest,
    grant::{Caller, DispatchGrant, GRANT_LIFETIME_SECONDS},
    policy::{Field, Policy},
    refusal::{Code, Refusal},
};
use tenant_core::{Config, GrantKeys, Tenant, outbound::Providers};

use self::{courier::Mailbox, kv::Kv, sqlite::Memory};

pub type Reply = Result<Value, Refusal>;

pub fn key(seed: u8) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap()
}

pub fn policy() -> Policy {
    toml::from_str(include_str!("policy.toml")).unwrap()
}

/// A field of the type `page`.
pub fn field<'a>(policy: &'a mut Policy, name: &str) -> &'a mut Field {
    policy.types.get_mut("page").unwrap().fields.get_mut(name).unwrap()
}

pub fn page(title: &str, body: &str) -> String {
    format!("---\ntitle: {title}\n---\n{body}")
}

pub struct World {
    pub tenant: Tenant,
    pub sqlite: Memory,
    pub kv: Kv,
    pub mailbox: Mailbox,
    pub clock: Rc<Cell<Timestamp>>,
    /// The site that calls go to.
    pub site: RefCell<&'static str>,
    key: Ed25519KeyPair,
    grants: Cell<u64>,
}

impl World {
    /// A tenant that has had no call. It trusts `key(1)` and `key(2)`.
    pub fn empty() -> Self {
        Self::new(false)
    }

    pub fn new(is_production: bool) -> Self {
        Self::with_secret(is_production, "", "")
    }

    /// The Worker has this one secret.
    pub fn with_secret(is_production: bool, name: &str, secret: &str) -> Self {
        Self::on(Memory::new(), is_production, name, secret)
    }

    pub fn on(sqlite: Memory, is_production: bool, name: &str, secret: &str) -> Self {
        let clock = Rc::new(Cell::new("2031-03-01T12:00:00Z".parse().unwrap()));
        let (now, mailbox) = (clock.clone(), Mailbox { clock: clock.clone(), ..Mailbox::default() });
        let keys = [1, 2].map(|seed| URL_SAFE_NO_PAD.encode(key(seed).public_key()));
        let id = "teas".parse().unwrap();
        let config = Config {
            providers: Providers::of(&id, is_production, |wanted| (wanted == name).then(|| secret.to_owned())),
            id,
            grant_keys: GrantKeys::parse(&keys.join(", ")).unwrap(),
            is_production,
            clock: Box::new(move || now.get()),
            courier: Box::new(mailbox.clone()),
        };
        let tenant = Tenant::new(config, sqlite.clone());
        Self {
            tenant,
            sqlite,
            kv: Kv::default(),
            mailbox,
            clock,
            site: "default".into(),
            key: key(1),
            grants: 0.into(),
        }
    }

    /// A site under `policy.toml`, with these files imported and live.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let world = Self::empty();
        world.apply(&policy());
        world.import(files);
        world
    }

    pub fn grant(&self, who: &str, channel: Channel, operation: Operation, arguments: &str) -> DispatchGrant {
        DispatchGrant {
            id: self.grants.replace(self.grants.get() + 1).to_string(),
            issuer: "https://edit.example".to_owned(),
            tenant: "teas".parse().unwrap(),
            expires: self.clock.get().as_second() + GRANT_LIFETIME_SECONDS,
            site: self.site.borrow().parse().unwrap(),
            caller: Caller {
                actor: who.parse().unwrap(),
                name: format!("{who}@example.com"),
                client: "Test agent".to_owned(),
                channel,
            },
            permission: operation.permission(),
            scope: operation.permission().scope(),
            operation,
            arguments: Digest::of(arguments),
            decides: None,
        }
    }

    pub fn sign(&self, grant: &DispatchGrant) -> String {
        grant.encode(|message| self.key.sign(message)).unwrap()
    }

    pub fn send(&self, grant: &DispatchGrant, arguments: &str) -> Reply {
        pollster::block_on(self.tenant.call(&self.sign(grant), arguments))
            .map(|json| serde_json::from_str(&json).unwrap())
    }

    pub fn through(&self, channel: Channel, who: &str, operation: &str, arguments: Value) -> Reply {
        let arguments = arguments.to_string();
        self.send(&self.grant(who, channel, operation.parse().unwrap(), &arguments), &arguments)
    }

    /// A call by someone's agent.
    pub fn ask(&self, who: &str, operation: &str, arguments: Value) -> Reply {
        self.through(Channel::Mcp, who, operation, arguments)
    }

    /// A call by the publisher's agent that must succeed.
    #[track_caller]
    pub fn call(&self, operation: &str, arguments: Value) -> Value {
        self.ask("publisher", operation, arguments).unwrap()
    }

    /// A call by the publisher's agent that must be refused with this code. Returns the message.
    #[track_caller]
    pub fn refused(&self, code: Code, operation: &str, arguments: Value) -> String {
        let refusal = self.ask("publisher", operation, arguments).unwrap_err();
        assert_eq!(refusal.code, code, "{refusal}");
        refusal.message
    }

    pub fn cli(&self, operation: &str, arguments: Value) -> Reply {
        self.through(Channel::Cli, "owner", operation, arguments)
    }

    pub fn show(&self, outcome: &Value) -> Value {
        self.through(Channel::Browser, "publisher", "show_request", json!({"request_id": outcome["request_id"]}))
            .unwrap()
    }

    /// Submits the form of a request's page.
    pub fn decide(&self, who: &str, view: &Value, allow: bool, note: &str) -> Reply {
        let arguments = json!({"allow": allow, "shown": view["shown"], "note": note}).to_string();
        let operation = view["operation"].as_str().unwrap().parse().unwrap();
        let mut grant = self.grant(who, Channel::Browser, operation, &arguments);
        grant.decides = view["id"].as_str().unwrap().parse().ok();
        self.send(&grant, &arguments)
    }

    #[track_caller]
    pub fn confirm(&self, outcome: &Value) -> Value {
        assert_eq!(outcome["status"], "pending", "{outcome}");
        self.decide("publisher", &self.show(outcome), true, "").unwrap()
    }

    #[track_caller]
    pub fn apply(&self, policy: &Policy) {
        let outcome = self.cli("apply_policy", json!({"policy": policy})).unwrap();
        if outcome["status"] != "done" {
            self.confirm(&outcome);
        }
    }

    /// Applies `policy.toml` with a change.
    #[track_caller]
    pub fn amend(&self, change: impl FnOnce(&mut Policy)) {
        let mut policy = policy();
        change(&mut policy);
        self.apply(&policy);
    }

    pub fn import_drafts(&self, files: &[(&str, &str)]) -> Value {
        let pages: Vec<_> =
            files.iter().map(|(path, source)| json!({"path": path, "source": source, "discoverable": true})).collect();
        self.through(Channel::Deploy, "ci", "import_pages", json!({"pages": pages})).unwrap()
    }

    /// Imports and publishes, as a deploy token.
    #[track_caller]
    pub fn import(&self, files: &[(&str, &str)]) {
        for files in files.chunks(shared::limits::IMPORT_SENT_FILES) {
            assert_eq!(self.import_drafts(files)["refused"], json!([]));
            self.through(Channel::Deploy, "ci", "publish_import", listing(files, true)).unwrap();
        }
    }

    #[track_caller]
    pub fn fetch(&self, page: &str) -> Value {
        self.call("fetch", json!({"id": page}))
    }

    /// The page's id and its draft's version, as `items` takes them.
    #[track_caller]
    pub fn draft(&self, page: &str) -> Value {
        let fetched = self.fetch(page);
        json!({"id": fetched["id"], "version": fetched["metadata"]["version"]})
    }

    /// Edits the page's current draft. `change` is the rest of the arguments.
    pub fn edit(&self, who: &str, page: &str, mut change: Value) -> Reply {
        let draft = self.draft(page);
        change["id"] = draft["id"].clone();
        change.as_object_mut().unwrap().entry("expected_version").or_insert(draft["version"].clone());
        self.ask(who, "edit_content", change)
    }

    pub fn replace(&self, who: &str, page: &str, old: &str, new: &str) -> Reply {
        self.edit(who, page, json!({"replace": [{"old": old, "new": new}]}))
    }

    #[track_caller]
    pub fn publish(&self, page: &str) {
        self.confirm(&self.call("publish_content", json!({"items": [self.draft(page)]})));
    }

    /// The file that is stored as the item's `draft` or `live` version.
    pub fn stored(&self, which: &str, path: &str) -> Option<String> {
        let sql = format!(
            "SELECT source FROM items JOIN versions ON item = key AND number = {which} WHERE items.path = ? AND items.site = ?"
        );
        self.sqlite.0.query_row(&sql, [path, *self.site.borrow()], |row| row.get(0)).ok()
    }

    /// Lets time pass, running each job when its alarm would ring.
    pub fn wait(&self, time: SignedDuration) {
        let end = self.clock.get() + time;
        while let Some(due) = self.tenant.next_job_at().unwrap().filter(|&due| due <= end) {
            self.clock.set(due.max(self.clock.get()));
            pollster::block_on(self.tenant.run_due_jobs(&self.kv)).unwrap();
        }
        self.clock.set(end);
    }
}

pub fn listing(files: &[(&str, &str)], live: bool) -> Value {
    let files = files
        .iter()
        .map(|(path, source)| json!({"path": path, "digest": Digest::of(source), "discoverable": true, "live": live}));
    json!({"files": files.collect::<Vec<_>>()})
}

/// Asserts that a value's text has each of these, and none of those marked with `!`.
#[track_caller]
pub fn says(value: impl ToString, expected: &[&str]) {
    let text = value.to_string();
    for part in expected {
        match part.strip_prefix('!') {
            Some(absent) => assert!(!text.contains(absent), "found {absent:?} in {text}"),
            None => assert!(text.contains(part), "no {part:?} in {text}"),
        }
    }
}

/// Asserts that one more than `limit` is refused with this cause, and then that `limit` itself is accepted.
#[track_caller]
pub fn assert_limit<T>(limit: usize, cause: &str, call: impl Fn(usize) -> Result<T, Refusal>) {
    says(call(limit + 1).map(drop).unwrap_err(), &[cause, "!UNAVAILABLE"]);
    call(limit).unwrap();
}
