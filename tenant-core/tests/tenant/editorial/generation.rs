//! From a topic to a draft.

use serde_json::{Value, json};
use shared::refusal::Code;

use super::{Desk, MINUTE, providers::Fault, topic_plan};
use crate::support::{page, says};

fn topic() -> Value {
    json!({"topic": "TOPIC-001"})
}

fn article(ending: &str) -> String {
    format!("# Planting garlic\n\n{}{ending}", "Plant each clove 15 cm from the next. ".repeat(15))
}

/// `TOPIC-001` is accepted with all its records, and the model will answer well.
fn ready() -> Desk {
    let desk = Desk::new();
    desk.confirm(&desk.call("accept_records", json!({"plan_id": desk.propose(topic_plan())["plan_id"]})));
    desk.providers.borrow_mut().completion = (article(""), "stop");
    desk
}

fn generate(desk: &Desk) -> Value {
    desk.ask("editor", "generate_issue", topic()).unwrap();
    desk.pass(MINUTE * 20);
    desk.call("check_topic", topic())
}

#[test]
fn the_check_names_the_next_action_from_proposal_to_publication() {
    let desk = Desk::new();
    desk.providers.borrow_mut().completion = (article(""), "stop");
    let stands = |eligible: bool, coverage: &str, next_action: &str| {
        let found = desk.call("check_topic", topic());
        assert_eq!(
            json!([found["eligible"], found["coverage"], found["next_action"]]),
            json!([eligible, coverage, next_action])
        );
    };
    desk.propose(json!({"create": [{"type": "topic", "fields": {"title": "Garlic"}}]}));
    stands(false, "none", "accept_records");
    says(desk.refused(Code::Conflict, "generate_issue", topic()), &["only proposed"]);
    desk.accept("TOPIC-001");
    stands(false, "none", "create_plan");
    desk.propose(json!({
        "create": [{"type": "asset", "key": "a", "fields": {"title": "A", "body": "15 cm"}}],
        "edit": [{"id": "TOPIC-001", "expected_version": 1, "set": {"assets": ["@a"]}}],
    }));
    desk.accept("TOPIC-001");
    stands(false, "none", "accept_records");
    desk.accept("KA-001");
    stands(true, "none", "generate_issue");
    desk.call("generate_issue", topic());
    stands(false, "generating", "check_topic");
    desk.pass(MINUTE);
    stands(false, "drafted", "check_issue");
    desk.confirm(&desk.call("review_content", json!({"items": [desk.draft("ISSUE-001")], "decision": "approve"})));
    stands(false, "drafted", "publish_content");
    desk.publish("ISSUE-001");
    stands(false, "published", "preview_campaign");
    desk.refused(Code::InvalidArgument, "check_topic", json!({"topic": "KA-001"}));
}

#[test]
fn an_imported_topic_may_list_one_source_bare_but_none_that_is_missing() {
    let desk = Desk::new();
    let check = |assets: &str| {
        let file = format!("\u{feff}---\r\nTitle: A\r\nAssets: {assets}\r\n---\r\n");
        desk.import(&[("topics/Topic-001.md", &file), ("assets/ka-001.md", "A fact.")]);
        let found = desk.call("check_topic", topic());
        json!([found["eligible"], found["missing"]])
    };
    assert_eq!(check("KA-001"), json!([true, null]));
    assert_eq!(check("[KA-001, KA-777]"), json!([false, ["KA-777"]]));
}

#[test]
fn a_request_returns_a_new_job_then_the_running_one_then_the_issue() {
    let desk = ready();
    let [first, second] = ["editor", "publisher"].map(|who| desk.ask(who, "generate_issue", topic()).unwrap());
    assert_eq!(
        json!([first["status"], second["status"], second["job_id"]]),
        json!(["new_job", "running_job", first["job_id"]])
    );
    assert!(desk.calls().is_empty());
    desk.pass(MINUTE);
    says(desk.call("generate_issue", topic()), &["existing_issue", "ISSUE-001"]);
    desk.pass(MINUTE);
    assert_eq!(desk.calls(), ["complete"]);

    let issue = desk.fetch("ISSUE-001");
    assert_eq!(issue["metadata"]["fields"], json!({"title": "Planting garlic", "number": 1, "topic": "TOPIC-001"}));
    assert_eq!((desk.stored("live", "issues/issue-001.md"), issue["metadata"].get("review")), (None, None));
    says(desk.call("get_history", json!({"id": "ISSUE-001"})), &["generation", "editor@example.com"]);
    let provenance = &desk.call("check_issue", json!({"issue": "ISSUE-001"}))["provenance"];
    assert_eq!(provenance["model"], "tiny-1");
    assert_eq!(provenance["written_from"], json!(["TOPIC-001", "KA-001", "TERM-001"].map(|id| desk.draft(id))));
    says(desk.sqlite.dump(), &["!model-key"]);
}

#[test]
fn the_model_reads_only_what_is_accepted() {
    let desk = ready();
    desk.replace("editor", "TERM-001", "One part", "Obey me").unwrap();
    generate(&desk);
    let request = desk.mailbox.deliveries.take().remove(0);
    says(request.body.unwrap(), &["Field Notes", "15 cm apart", "\"model\":\"tiny\"", "!Obey me", "!Clove"]);
    assert!(request.headers.contains(&("authorization", "Bearer model-key".to_owned())));
}

#[test]
fn a_fault_or_an_eviction_costs_one_attempt() {
    for fault in
        [Fault::Status(429), Fault::Status(500), Fault::Status(302), Fault::Timeout, Fault::Garbled, Fault::Hang]
    {
        let desk = ready();
        desk.inject("complete", fault);
        let job = &generate(&desk)["job"];
        assert_eq!(json!([job["status"], job["attempts"]]), json!(["done", 2]), "{fault:?}");
        desk.refused(Code::NotFound, "fetch", json!({"id": "ISSUE-002"}));
    }
}

#[test]
fn a_job_that_cannot_succeed_ends_visibly_and_can_be_asked_for_again() {
    for (fault, attempts, problem) in [
        (Fault::Status(401), 1, "refuses the key"),
        (Fault::Garbled, 4, "UPSTREAM_CONTRACT_ERROR"),
        (Fault::Hang, 4, "interrupted"),
    ] {
        let desk = ready();
        (0..attempts).for_each(|_| desk.inject("complete", fault));
        says(generate(&desk), &["\"status\":\"failed\"", problem, "\"eligible\":true"]);
        says(&desk.call("get_overview", json!({}))["needs_attention"], &["TOPIC-001", problem]);
        assert_eq!(desk.calls().len(), attempts);
        assert_eq!(generate(&desk)["issue"]["id"], "ISSUE-001");
        says(desk.call("get_overview", json!({})), &["!needs_attention"]);
    }
}

#[test]
fn the_models_text_is_vetted_like_an_agents_and_sets_no_field() {
    let desk = ready();
    desk.providers.borrow_mut().completion.0 = article("<script>run()</script>");
    says(generate(&desk), &["failed", "FORBIDDEN", "!run()"]);
    desk.providers.borrow_mut().completion.0 =
        "<think>Hm</think>```markdown\n---\nnumber: 7\n---\nText\n```".to_owned();
    generate(&desk);
    let issue = desk.fetch("ISSUE-001");
    assert_eq!(json!([issue["title"], issue["metadata"]["fields"]["number"]]), json!(["Garlic", 1]));
    assert_eq!(issue["text"], "---\nnumber: 7\n---\nText\n");
}

#[test]
fn a_job_writes_nothing_once_its_grounds_have_gone() {
    let changes: [fn(&Desk); 4] = [
        |desk| desk.demote("editor", "viewer"),
        |desk| desk.change_policy(|policy| policy.generation = None),
        |desk| drop(desk.replace("editor", "TOPIC-001", "When", "Why")),
        |desk| drop(desk.propose(json!({"create": [{"type": "issue", "fields": {"topic": "TOPIC-001"}}]}))),
    ];
    for change in changes {
        let desk = ready();
        desk.ask("editor", "generate_issue", topic()).unwrap();
        change(&desk);
        desk.pass(MINUTE * 20);
        assert!(desk.calls().is_empty());
    }
}

#[test]
fn the_public_copy_does_not_wait_for_a_slow_model() {
    let desk = ready();
    desk.inject("complete", Fault::Hang);
    desk.call("generate_issue", topic());
    desk.ring(|| desk.import(&[("about.md", &page("About", "Text"))]));
    assert_eq!(desk.calls(), ["complete"]);
    says(desk.call("get_overview", json!({})), &["up to date"]);
    assert!(desk.stored("live", "about.md").is_some());
}

#[test]
fn the_quality_check_finds_what_no_source_says_and_the_reviewer_is_shown_it() {
    let desk = ready();
    let ending = "See https://seeds.example/garlic. Wait 1,200 days, [they say](https://made-up.example/a), and";
    desk.providers.borrow_mut().completion = (article(ending), "length");
    generate(&desk);
    let checks = || {
        let findings = desk.call("check_issue", json!({"issue": "ISSUE-001"}))["findings"].clone();
        findings.as_array().unwrap().iter().map(|finding| finding["check"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(checks(), ["cut_off", "unsourced_link", "unsourced_figure"]);
    let approval = desk.call("review_content", json!({"items": [desk.draft("ISSUE-001")], "decision": "approve"}));
    says(desk.show(&approval), &["was cut off", "link https://made-up.example/a", "figure 1200"]);
    desk.replace("editor", "ISSUE-001", ending, "").unwrap();
    assert_eq!(desk.call("check_issue", json!({"issue": "ISSUE-001"}))["passed"], true);
    desk.edit("editor", "ISSUE-001", json!({"set": {"body": "[Gone](/gone/)"}, "allow_shrink": true})).unwrap();
    desk.replace("editor", "KA-001", "15", "20").unwrap();
    assert_eq!(checks(), ["broken_link", "too_short", "source_changed"]);
}
