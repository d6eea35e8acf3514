//! A publication, under the policy of the `editorial` template.

mod campaigns;
mod configuration;
mod contacts;
mod generation;
mod limits;
mod mail;
mod providers;
mod records;

use std::{
    cell::RefCell,
    ops::Deref,
    pin::pin,
    rc::Rc,
    task::{Context, Waker},
};

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::policy::Policy;

use self::providers::{Fault, Providers};
use crate::support::{World, page, sqlite::Memory};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const SECRET: &str = r#"{
    "mailjet": {"api_key": "public-half", "secret_key": "private-half"},
    "model": {"url": "https://models.example.com/v1/", "name": "tiny", "api_key": "model-key"}
}"#;

fn policy() -> Policy {
    toml::from_str(include_str!("../../../../cli/templates/editorial/pressgate.toml")).unwrap()
}

pub struct Desk {
    world: World,
    providers: Rc<RefCell<Providers>>,
}

impl Deref for Desk {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Desk {
    fn new() -> Self {
        Self::with_secret("PROVIDERS_TEAS", SECRET)
    }

    fn with_secret(name: &str, secret: &str) -> Self {
        let desk = Self::serving(World::with_secret(true, name, secret));
        desk.apply(&policy());
        desk
    }

    /// On a database that has its site already.
    pub fn on(sqlite: Memory) -> Self {
        let desk = Self::serving(World::on(sqlite, true, "PROVIDERS_TEAS", SECRET));
        desk.providers.borrow_mut().completion = ("Plant each clove 15 cm from the next. ".repeat(15), "stop");
        desk
    }

    fn serving(world: World) -> Self {
        let providers = Rc::new(RefCell::new(Providers::default()));
        let (server, clock) = (providers.clone(), world.clock.clone());
        world.mailbox.server.replace(Some(Box::new(move |request| Providers::serve(&server, &clock, request))));
        Self { world, providers }
    }

    /// With `ISSUE-001` live.
    pub fn with_issue(title: &str, body: &str) -> Self {
        let desk = Self::new();
        desk.import(&[("issues/issue-001.md", &page(title, body))]);
        desk
    }

    fn change_policy(&self, change: impl FnOnce(&mut Policy)) {
        let mut policy = policy();
        change(&mut policy);
        self.apply(&policy);
    }

    /// Makes and applies a plan, as the editor.
    #[track_caller]
    fn propose(&self, mut plan: Value) -> Value {
        plan["intent"] = "A test".into();
        let plan = self.ask("editor", "create_plan", plan).unwrap();
        self.ask("editor", "apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]})).unwrap()
    }

    #[track_caller]
    fn accept(&self, id: &str) {
        self.confirm(&self.call("accept_records", json!({"items": [self.draft(id)]})));
    }

    /// A campaign of `ISSUE-001` waits to try again, and the generation of `TOPIC-001` has yet to start.
    pub fn leave_jobs_unfinished(&self) {
        let order =
            json!({"issue": "ISSUE-001", "list": "weekly", "at": "2031-03-03T09:00", "time_zone": "Asia/Tokyo"});
        self.confirm(&self.call("schedule_campaign", order));
        self.inject("create", Fault::Status(429));
        self.pass(SignedDuration::ZERO);
        self.confirm(&self.call("accept_records", json!({"plan_id": self.propose(topic_plan())["plan_id"]})));
        self.call("generate_issue", json!({"topic": "TOPIC-001"}));
    }

    fn inject(&self, call: &'static str, fault: Fault) {
        self.providers.borrow_mut().faults.push((call, fault));
    }

    /// The calls since this was last asked.
    fn calls(&self) -> Vec<&'static str> {
        std::mem::take(&mut self.providers.borrow_mut().calls)
    }

    /// Rings the alarm. If a call hangs, runs `meanwhile`, and then evicts the Object.
    fn ring(&self, meanwhile: impl FnOnce()) {
        let mut alarm = pin!(self.tenant.run_due_jobs(&self.kv));
        let mut poll = || {
            (0..20).any(|_| alarm.as_mut().poll(&mut Context::from_waker(Waker::noop())).map(Result::unwrap).is_ready())
        };
        if !poll() {
            meanwhile();
            poll();
        }
    }

    /// Lets time pass, with an eviction for each call that hangs.
    pub fn pass(&self, time: SignedDuration) {
        let end = self.clock.get() + time;
        while let Some(due) = self.tenant.next_job_at().unwrap().filter(|&due| due <= end) {
            self.clock.set(due.max(self.clock.get()));
            self.ring(|| ());
        }
        self.clock.set(end.max(self.clock.get()));
        self.providers.borrow_mut().catch_up(self.clock.get());
    }

    fn demote(&self, who: &str, role: &str) {
        let change = json!({"actor": who, "role": role});
        self.through(shared::access::Channel::Gateway, "gateway", "revoke_requests", change).unwrap();
    }
}

/// A topic, its asset and its term, which refer to each other in a circle.
fn topic_plan() -> Value {
    json!({"create": [
        {"type": "topic", "key": "t", "fields": {
            "title": "Garlic", "assets": ["@a"], "terms": ["@g"], "body": "When?",
        }},
        {"type": "asset", "key": "a", "fields": {
            "title": "Planting", "topic": "@t", "source": "https://seeds.example/garlic", "body": "Plant 15 cm apart.",
        }},
        {"type": "term", "key": "g", "fields": {"title": "Clove", "defined_in": "@a", "body": "One part of a bulb."}},
    ]})
}
