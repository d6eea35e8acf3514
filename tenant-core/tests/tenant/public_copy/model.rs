//! Random commands against a simple model, down to what KV holds.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use shared::refusal::Code;

use super::network::Network;
use crate::support::{World, page};

/// Each number is taken modulo whatever it picks from.
#[derive(Clone, Debug)]
enum Step {
    Create,
    Edit { page: usize, expected: usize, appends: bool },
    Restore { page: usize, version: usize },
    ReplaceEverywhere,
    AskToPublish { page: usize, version: usize },
    AskToUnpublish { page: usize },
    Decide { request: usize, allow: bool },
    Wait(u8),
}

fn step() -> impl Strategy<Value = Step> {
    // Mostly the latest version, which 0 picks.
    let (any_of, recent) = (|| 0..100_usize, || prop_oneof![3 => Just(0), 1 => 1..4_usize]);
    prop_oneof![
        1 => Just(Step::Create),
        4 => (any_of(), recent(), any::<bool>()).prop_map(|(page, expected, appends)| Step::Edit { page, expected, appends }),
        1 => (any_of(), any_of()).prop_map(|(page, version)| Step::Restore { page, version }),
        1 => Just(Step::ReplaceEverywhere),
        4 => (any_of(), recent()).prop_map(|(page, version)| Step::AskToPublish { page, version }),
        1 => any_of().prop_map(|page| Step::AskToUnpublish { page }),
        4 => (any_of(), prop::bool::weighted(0.8)).prop_map(|(request, allow)| Step::Decide { request, allow }),
        2 => (0..5_u8).prop_map(Step::Wait),
    ]
}

struct Page {
    id: Value,
    /// Each version's body, the first first.
    bodies: Vec<String>,
    live: Option<usize>,
}

impl Page {
    fn draft(&self) -> usize {
        self.bodies.len()
    }

    fn recent(&self, back: usize) -> usize {
        self.draft() - back % self.draft()
    }

    fn live_body(&self) -> Option<&String> {
        self.live.map(|live| &self.bodies[live - 1])
    }
}

struct Model {
    pages: Vec<Page>,
    /// The outcome, its page, and the version that would be live.
    requests: Vec<(Value, usize, Option<usize>)>,
    words: Vec<String>,
    ever_live: String,
}

impl Model {
    fn new_word(&mut self) -> String {
        self.words.push(format!("marker{}q", self.words.len()));
        self.words.last().unwrap().clone()
    }

    fn run(&mut self, network: &Network, step: Step) {
        let (world, count, word) = (&network.world, self.pages.len(), self.new_word());
        match step {
            Step::Create => {
                let arguments = json!({"type": "page", "fields": {"title": count.to_string(), "body": word}, "idempotency_key": word});
                self.pages.push(Page {
                    id: world.call("create_draft", arguments)["id"].clone(),
                    bodies: vec![word],
                    live: None,
                });
            }
            Step::Edit { page, expected, appends } => {
                let page = &mut self.pages[page % count];
                let body = if appends { format!("{} {word}", page.bodies.last().unwrap()) } else { word };
                let arguments =
                    json!({"id": page.id, "expected_version": page.recent(expected), "set": {"body": body}});
                if page.recent(expected) == page.draft() {
                    world.call("edit_content", arguments);
                    page.bodies.push(body);
                } else {
                    world.refused(Code::Conflict, "edit_content", arguments);
                }
            }
            Step::Restore { page, version } => {
                let page = &mut self.pages[page % count];
                let version = page.recent(version);
                world.call(
                    "restore_version",
                    json!({"id": page.id, "version": version, "expected_version": page.draft()}),
                );
                page.bodies.push(page.bodies[version - 1].clone());
            }
            Step::ReplaceEverywhere => {
                let old = self.pages[0].bodies.last().unwrap().split(' ').next().unwrap().to_owned();
                let plan = world.call("create_plan", json!({"intent": "x", "replace_all": {"old": old, "new": word}}));
                world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
                for page in self.pages.iter_mut().filter(|page| page.bodies.last().unwrap().contains(&old)) {
                    page.bodies.push(page.bodies.last().unwrap().replace(&old, &word));
                }
            }
            Step::AskToPublish { page, version } => {
                self.ask(world, page % count, Some(self.pages[page % count].recent(version)))
            }
            Step::AskToUnpublish { page } => self.ask(world, page % count, None),
            Step::Decide { request, allow } if !self.requests.is_empty() => {
                let (outcome, page, version) = self.requests.remove(request % self.requests.len());
                let page = &mut self.pages[page];
                let is_behind = version.is_some() && version < page.live;
                assert_eq!(world.decide("publisher", &world.show(&outcome), allow, "").is_err(), allow && is_behind);
                if allow && !is_behind {
                    page.live = version;
                    self.ever_live.extend(page.live_body().cloned());
                }
            }
            Step::Decide { .. } => {}
            Step::Wait(seconds) => _ = network.wait(seconds.into()),
        }
    }

    fn ask(&mut self, world: &World, index: usize, version: Option<usize>) {
        let page = &self.pages[index];
        let reply = match version {
            Some(version) => {
                world.ask("publisher", "publish_content", json!({"items": [{"id": page.id, "version": version}]}))
            }
            None => world.ask("publisher", "unpublish_content", json!({"ids": [page.id], "reason": "x"})),
        };
        if version.is_some() && version < page.live {
            return assert_eq!(reply.unwrap_err().code, Code::Conflict);
        }
        let outcome = reply.unwrap();
        assert_eq!(outcome["status"], if version == page.live { "done" } else { "pending" });
        if version != page.live && self.requests.iter().all(|(known, ..)| *known != outcome) {
            self.requests.push((outcome, index, version));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_tenant_agrees_with_the_model_and_kv_holds_all_that_is_live_and_no_draft(steps in prop::collection::vec(step(), 1..50)) {
        let network = Network::settled(&[("en/first.md".to_owned(), page("First", "original"))], 0);
        let first = Page { id: network.world.draft("en/first.md")["id"].clone(), bodies: vec!["original".to_owned()], live: Some(1) };
        let words = first.bodies.clone();
        let mut model = Model { ever_live: words.concat(), pages: vec![first], requests: Vec::new(), words };
        for step in steps {
            model.run(&network, step);
            for page in &model.pages {
                let fetched = network.world.call("fetch", json!({"id": page.id}));
                let state = [&fetched["text"], &fetched["metadata"]["version"], &fetched["metadata"]["live_version"]];
                prop_assert_eq!(json!(state), json!([page.bodies.last(), page.draft(), page.live]));
            }
            for word in model.words.iter().filter(|word| !model.ever_live.contains(*word)) {
                prop_assert!(!network.holds(word), "the draft word {word} is in KV");
            }
        }
        network.wait(7_200);
        let reader = network.isolate();
        for page in &model.pages {
            prop_assert_eq!(reader.fetch(&page.id).ok(), page.live_body().cloned());
        }
        for word in &model.words {
            let holder = model.pages.iter().find(|page| page.live_body().is_some_and(|body| body.contains(word)));
            // Quoted, so that a near spelling doesn't stand in for it.
            prop_assert_eq!(reader.search(&format!("\"{word}\"")).unwrap(), Vec::from_iter(holder.map(|page| page.id.clone())));
            prop_assert_eq!(network.holds(word), holder.is_some(), "{}", word);
        }
    }
}
