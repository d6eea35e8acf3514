//! The audit log and the quota.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, refusal::Code};

use crate::support::{World, page, says};

fn entries(world: &World, filter: Value) -> Vec<Value> {
    world.cli("read_audit", filter).unwrap()["entries"].as_array().unwrap().clone()
}

#[test]
fn each_call_leaves_one_row_and_a_refusal_keeps_its_reason() {
    let world = World::with(&[("en/a.md", &page("A", "one"))]);
    let id = world.draft("en/a.md")["id"].clone();
    let edit = json!({"id": id, "expected_version": 1, "set": {"body": "private words"}});
    world.ask("ann", "edit_content", edit.clone()).unwrap();
    world.ask("ann", "edit_content", edit).unwrap_err();
    world
        .ask(
            "ann",
            "record_refusal",
            json!({"operation": "publish_content", "refusal": {"code": "FORBIDDEN", "message": "not a publisher"}}),
        )
        .unwrap();
    let [at_gateway, at_tenant, allowed] = &entries(&world, json!({"actor": "ann@example.com"}))[..] else {
        panic!("not three rows")
    };
    says(allowed, &["edit_content", "en/a.md version 2", "Test agent", "\"mcp\"", "\"refused\":null"]);
    says(at_tenant, &["CONFLICT", "version 2, not 1", "!private words"]);
    says(at_gateway, &["publish_content", "FORBIDDEN", "not a publisher"]);
    assert_eq!(entries(&world, json!({"refused": true, "operation": "edit_content"})).len(), 1);
    assert_eq!(entries(&world, json!({"since": "2031-03-01T12:00:01Z"})).len(), 0);
}

#[test]
fn a_row_cannot_be_rewritten_and_goes_only_when_it_is_400_days_old() {
    let world = World::with(&[]);
    says(world.sqlite.0.execute("UPDATE audit SET refused = 'FORBIDDEN'", []).unwrap_err(), &["append-only"]);
    let policy_rows = || entries(&world, json!({"operation": "apply_policy"})).len();
    world.wait(SignedDuration::from_hours(399 * 24));
    assert_eq!(policy_rows(), 2);
    world.wait(SignedDuration::from_hours(2 * 24));
    assert_eq!(policy_rows(), 0);
}

#[test]
fn the_quota_is_each_persons_own_and_a_flood_leaves_one_row() {
    let world = World::empty();
    world.amend(|policy| policy.limits.calls_per_minute = 10);
    let codes: Vec<_> =
        (0..50).map(|_| world.ask("ann", "get_schema", json!({})).err().map(|refusal| refusal.code)).collect();
    assert_eq!(codes, [vec![None; 10], vec![Some(Code::QuotaExceeded); 40]].concat());
    world.ask("bob", "get_schema", json!({})).unwrap();
    world.through(Channel::Browser, "ann", "get_schema", json!({})).unwrap();
    assert_eq!(entries(&world, json!({"refused": true})).len(), 1);
    world.wait(SignedDuration::from_mins(1));
    world.ask("ann", "get_schema", json!({})).unwrap();
}

#[test]
fn a_change_whose_audit_row_cannot_be_written_is_undone() {
    let world = World::with(&[("en/a.md", &page("A", "one"))]);
    let id = world.draft("en/a.md")["id"].clone();
    world
        .sqlite
        .0
        .execute_batch("CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'disk full'); END")
        .unwrap();
    world.refused(Code::Unavailable, "edit_content", json!({"id": id, "expected_version": 1, "set": {"body": "two"}}));
    assert_eq!(world.stored("draft", "en/a.md").unwrap(), page("A", "one"));
}

#[test]
fn a_malformed_argument_is_not_quoted_in_the_log() {
    let world = World::with(&[("en/a.md", "")]);
    says(world.edit("ann", "en/a.md", json!({"set": "private words"})).unwrap_err(), &["private words"]);
    says(json!(entries(&world, json!({"refused": true}))), &["INVALID_ARGUMENT", "!private words"]);
}

#[test]
fn no_quota_holds_up_the_gateways_cancellations() {
    let world = World::empty();
    world.amend(|policy| policy.limits.calls_per_minute = 10);
    for _ in 0..20 {
        world.through(Channel::Gateway, "gateway", "revoke_requests", json!({"actor": "ann", "role": null})).unwrap();
    }
}

#[test]
fn a_read_of_the_log_is_bounded() {
    let world = World::with(&[]);
    let read = |limit: u32| world.cli("read_audit", json!({"limit": limit})).err().map(|refusal| refusal.code);
    let refused = Some(Code::InvalidArgument);
    assert_eq!([0, 1, 1_000, 1_001].map(read), [refused, None, None, refused]);
}
