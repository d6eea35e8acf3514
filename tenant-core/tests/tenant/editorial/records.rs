//! Ids from the server, proposals, and plans whose pages refer to each other.

use serde_json::{Value, json};
use shared::{policy::Consent, refusal::Code};

use super::{Desk, topic_plan};
use crate::support::{Reply, page, says};

fn create(desk: &Desk, type_name: &str, fields: Value) -> Reply {
    let key = desk.sqlite.0.total_changes().to_string();
    desk.ask("editor", "create_draft", json!({"type": type_name, "fields": fields, "idempotency_key": key}))
}

fn new_id(desk: &Desk, type_name: &str) -> Value {
    create(desk, type_name, json!({"title": "A"})).unwrap()["id"].clone()
}

#[test]
fn each_type_and_site_counts_for_itself_and_a_refusal_leaves_no_gap() {
    let desk = Desk::new();
    assert_eq!(
        ["topic", "asset", "term", "topic"].map(|name| new_id(&desk, name)),
        ["TOPIC-001", "KA-001", "TERM-001", "TOPIC-002"]
    );
    create(&desk, "topic", json!({"title": "A", "body": "<script></script>"})).unwrap_err();
    desk.call("create_plan", json!({"intent": "Never applied", "create": topic_plan()["create"]}));
    assert_eq!(new_id(&desk, "topic"), "TOPIC-003");
    desk.site.replace("other");
    desk.change_policy(|_| ());
    assert_eq!(new_id(&desk, "topic"), "TOPIC-001");
}

#[test]
fn an_import_keeps_its_ids_and_numbering_goes_on_past_999() {
    let desk = Desk::new();
    desk.import(&[("topics/TOPIC-998.md", &page("A", "")), ("topics/topic-007.md", &page("B", ""))]);
    assert_eq!(desk.fetch("TOPIC-007")["metadata"]["lifecycle"], "accepted");
    assert_eq!([(); 3].map(|()| new_id(&desk, "topic")), ["TOPIC-999", "TOPIC-1000", "TOPIC-1001"]);
    let files = ["topics/garlic.md", "topics/topic-7.md", "topics/old/topic-007.md", "topics/topic-99999999999.md"];
    let report = desk.import_drafts(&files.map(|path| (path, "text")));
    assert_eq!(report["refused"].as_array().unwrap().len(), 4);
    says(report, &["such as topics/topic-001.md", "another file is the record TOPIC-007"]);
    let numbered = |number| desk.import_drafts(&[("issues/issue-001.md", &format!("---\nnumber: {number}\n---\n"))]);
    let reports = [7, 1, 8].map(numbered);
    assert_eq!(reports.map(|report| report["refused"].to_string().contains("must be 1")), [true, false, true]);
    // The CLI's login is within an agent's reach, and importing a draft needs nobody's confirmation.
    desk.import_drafts(&[("topics/topic-008.md", &page("C", ""))]);
    assert_eq!(desk.fetch("TOPIC-008")["metadata"]["lifecycle"], "proposed");
}

#[test]
fn a_client_supplies_no_id_path_or_number_and_a_purged_id_is_not_used_again() {
    let desk = Desk::new();
    let path = json!({"type": "issue", "path": "issues/issue-009.md", "fields": {}, "idempotency_key": "a"});
    says(desk.refused(Code::InvalidArgument, "create_draft", path), &["Leave out `path`"]);
    for fields in [json!({"number": 9}), json!({"id": "ISSUE-009"})] {
        assert_eq!(create(&desk, "issue", fields).unwrap_err().code, Code::Forbidden);
    }
    assert_eq!(new_id(&desk, "issue"), "ISSUE-001");
    assert_eq!(desk.edit("editor", "ISSUE-001", json!({"set": {"number": 9}})).unwrap_err().code, Code::Forbidden);
    let moves = json!([{"id": "ISSUE-001", "expected_version": 1, "path": "issues/issue-009.md"}]);
    says(
        desk.refused(Code::InvalidArgument, "create_plan", json!({"intent": "Move", "move": moves})),
        &["cannot move"],
    );
    desk.confirm(&desk.cli("purge", json!({"page": "issues/issue-001.md"})).unwrap());
    assert_eq!(new_id(&desk, "issue"), "ISSUE-002");
    assert_eq!(desk.fetch("ISSUE-002")["metadata"]["fields"]["number"], 2);
}

#[test]
fn a_plans_records_get_their_ids_when_it_is_applied_and_refer_to_each_other() {
    let desk = Desk::new();
    let mut plan = topic_plan();
    plan["intent"] = "Garlic".into();
    let waiting = desk.call("create_plan", plan);
    says(&waiting, &["topics/new-0001.md", "stand for the ids"]);
    desk.propose(topic_plan());
    let applied = desk.call("apply_plan", json!({"plan_id": waiting["plan_id"], "digest": waiting["digest"]}));
    says(applied, &["TOPIC-002", "KA-002", "TERM-002", "\"status\":\"proposed\"", "accept_records"]);
    let fields = |id| desk.fetch(id)["metadata"]["fields"].clone();
    assert_eq!(fields("TOPIC-002"), json!({"title": "Garlic", "assets": ["KA-002"], "terms": ["TERM-002"]}));
    assert_eq!(
        (&fields("KA-002")["topic"], &fields("TERM-002")["defined_in"]),
        (&json!("TOPIC-002"), &json!("KA-002"))
    );
    says(desk.call("get_diff", json!({"plan_id": waiting["plan_id"]})), &["topics/topic-002.md", "!new-000"]);

    desk.propose(json!({
        "create": [{"type": "asset", "key": "more", "fields": {"title": "@more", "body": "new-0001"}}],
        "edit": [{"id": "TOPIC-001", "expected_version": 1, "set": {"assets": ["KA-001", "@more"]}}],
    }));
    assert_eq!(fields("TOPIC-001")["assets"], json!(["KA-001", "KA-003"]));
    assert_eq!((&fields("KA-003")["title"], &desk.fetch("KA-003")["text"]), (&json!("@more"), &json!("new-0001")));
}

#[test]
fn a_reference_must_lead_to_a_page_of_its_type() {
    let desk = Desk::new();
    for (field, value) in [("assets", json!(["@nowhere"])), ("assets", json!(["@g"])), ("terms", json!("@g"))] {
        let mut plan = topic_plan();
        (plan["intent"], plan["create"][0]["fields"][field]) = ("Wrong".into(), value);
        says(desk.refused(Code::InvalidArgument, "create_plan", plan), &["create[0]", "of the type"]);
    }
    let mut plan = topic_plan();
    (plan["intent"], plan["create"][2]["key"]) = ("Twice".into(), "a".into());
    says(desk.refused(Code::InvalidArgument, "create_plan", plan), &["same `key`"]);
}

#[test]
fn accepting_waits_for_a_person_and_covers_one_version() {
    let desk = Desk::new();
    let plan = desk.propose(topic_plan());
    let lifecycle = || desk.fetch("TERM-001")["metadata"]["lifecycle"].clone();
    let publish = || json!({"items": [desk.draft("TERM-001")]});
    let request = desk.call("accept_records", json!({"plan_id": plan["plan_id"]}));
    says(desk.show(&request), &["Accept 3 pages", "One part of a bulb"]);
    assert_eq!(lifecycle(), "proposed");
    says(desk.refused(Code::Forbidden, "publish_content", publish()), &["only proposed"]);
    desk.confirm(&request);
    assert_eq!(lifecycle(), "accepted");
    says(desk.call("get_overview", json!({})), &["\"drafts\":[]", "\"reviews\":[]"]);
    assert_eq!(desk.call("publish_content", publish())["status"], "pending");

    says(desk.replace("editor", "TERM-001", "part", "piece").unwrap(), &["is proposed"]);
    desk.confirm(
        &desk.call("review_content", json!({"items": publish()["items"], "decision": "reject", "note": "No"})),
    );
    assert_eq!(lifecycle(), "rejected");
}

#[test]
fn approving_is_no_way_around_the_rule_for_accepting() {
    let desk = Desk::new();
    desk.change_policy(|policy| (policy.actions.approve, policy.actions.accept) = (Consent::Client, Consent::Off));
    let plan = desk.propose(topic_plan());
    desk.refused(Code::Forbidden, "review_content", json!({"plan_id": plan["plan_id"], "decision": "approve"}));
    desk.change_policy(|policy| policy.actions.accept = Consent::Client);
    new_id(&desk, "issue");
    desk.refused(Code::InvalidArgument, "accept_records", json!({"items": [desk.draft("ISSUE-001")]}));
}
