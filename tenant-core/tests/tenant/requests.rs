//! Nothing but a person's decision confirms a request.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, policy::Consent, refusal::Code};

use crate::support::{World, listing, page, says};

fn asked() -> (World, Value) {
    let world = World::with(&[("en/a.md", &page("A", "one"))]);
    world.replace("ann", "en/a.md", "one", "two").unwrap();
    let request = world.call("publish_content", json!({"items": [world.draft("en/a.md")]}));
    (world, request)
}

fn is_published(world: &World) -> bool {
    world.stored("live", "en/a.md").is_some_and(|source| source.contains("two"))
}

#[test]
fn a_request_that_would_not_fit_a_row_on_cloudflare_is_refused() {
    let world = World::with(&[]);
    world.import_drafts(&[("en/a.md", "one")]);
    let ask = |gone: usize| {
        let mut call = listing(&[("en/a.md", "one")], true);
        call["removed"] = (0..gone).map(|number| format!("en/{number:0390}.md")).collect();
        world.cli("publish_import", call)
    };
    assert_eq!(ask(4_700).unwrap()["status"], "pending");
    says(ask(4_900).unwrap_err(), &["INVALID_ARGUMENT", "too large for one request"]);
}

#[test]
fn an_agent_cannot_publish_unasked_however_often_it_calls() {
    let (world, request) = asked();
    says(&request["confirm_url"], &["https://edit.example/sites/default/requests/"]);
    assert_eq!(world.call("publish_content", json!({"items": [world.draft("en/a.md")]})), request);
    world.wait(SignedDuration::from_hours(23));
    assert!(!is_published(&world));
    assert_eq!(world.confirm(&request)["status"], "done");
    assert!(is_published(&world));
}

#[test]
fn an_action_is_off_unless_the_policy_says_who_confirms_it() {
    let (world, _) = asked();
    let items = json!([world.draft("en/a.md")]);
    world.amend(|policy| policy.actions = Default::default());
    world.refused(Code::Forbidden, "publish_content", json!({"items": items}));
    world.refused(Code::Forbidden, "unpublish_content", json!({"ids": [items[0]["id"]], "reason": "x"}));
    world.refused(Code::Forbidden, "review_content", json!({"items": items, "decision": "approve"}));
    world.amend(|policy| policy.actions.schedule = Consent::Client);
    assert_eq!(
        world.call("publish_content", json!({"items": items, "at": "2031-03-01T12:00:01Z"}))["status"],
        "pending"
    );
    world.amend(|policy| policy.actions.publish = Consent::Client);
    let in_console = world.through(Channel::Browser, "publisher", "publish_content", json!({"items": items}));
    assert_eq!(in_console.unwrap()["status"], "pending");
    assert_eq!(world.call("publish_content", json!({"items": items}))["status"], "done");
    assert!(is_published(&world));
}

#[test]
fn a_request_expires() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.wait(SignedDuration::from_hours(24));
    says(world.decide("publisher", &view, true, "").unwrap_err(), &["expired"]);
    assert!(!is_published(&world));
}

#[test]
fn a_request_is_used_once() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.decide("publisher", &view, true, "").unwrap();
    world.confirm(&world.call("unpublish_content", json!({"ids": [world.draft("en/a.md")["id"]], "reason": "x"})));
    says(world.decide("publisher", &view, true, "").unwrap_err(), &["is done"]);
    assert!(!is_published(&world));
}

#[test]
fn the_agent_can_read_why_a_request_was_declined() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.decide("owner", &view, false, "Not before Friday.").unwrap();
    says(
        &world.call("get_overview", json!({}))["recently_ended"],
        &["declined", "owner@example.com", "Not before Friday."],
    );
    world.decide("publisher", &view, true, "").unwrap_err();
    assert!(!is_published(&world));
}

#[test]
fn a_decision_is_bound_to_the_live_state_that_was_shown() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.confirm(&world.call("unpublish_content", json!({"ids": [world.draft("en/a.md")["id"]], "reason": "x"})));
    assert_eq!(world.decide("publisher", &view, true, "").unwrap_err().code, Code::Conflict);
    assert!(!is_published(&world));
    says(world.show(&request), &["goes on the site"]);
    world.confirm(&request);
    assert!(is_published(&world));
}

#[test]
fn a_decision_is_bound_to_the_policy_that_was_shown() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.amend(|policy| policy.site.url = Some("https://other.example".into()));
    assert_eq!(world.decide("publisher", &view, true, "").unwrap_err().code, Code::Conflict);
    world.amend(|policy| policy.actions.publish = Consent::Off);
    says(world.show(&request), &["can no longer be done"]);
    assert_eq!(world.decide("publisher", &view, true, "").unwrap_err().code, Code::Forbidden);
}

#[test]
fn a_later_draft_does_not_ride_on_a_request() {
    let (world, request) = asked();
    world.replace("ann", "en/a.md", "two", "two and more").unwrap();
    world.confirm(&request);
    says(world.stored("live", "en/a.md").unwrap(), &["two", "!more"]);
}

#[test]
fn a_grant_for_a_lesser_permission_cannot_decide_a_request() {
    let (world, request) = asked();
    let mut view = world.show(&request);
    view["operation"] = "fetch".into();
    says(world.decide("viewer", &view, true, "").unwrap_err(), &["FORBIDDEN", "another kind"]);
}

#[test]
fn a_request_dies_with_its_askers_role() {
    let (world, request) = asked();
    let view = world.show(&request);
    world.through(Channel::Gateway, "gateway", "revoke_requests", json!({"actor": "publisher", "role": null})).unwrap();
    says(world.decide("owner", &view, true, "").unwrap_err(), &["cancelled"]);
}

#[test]
fn open_requests_are_bounded() {
    let (world, _) = asked();
    let ask = |n: usize| {
        world.ask(
            "publisher",
            "unpublish_content",
            json!({"ids": [world.draft("en/a.md")["id"]], "reason": n.to_string()}),
        )
    };
    assert!((1..100).all(|n| ask(n).is_ok()));
    assert_eq!(ask(100).unwrap_err().code, Code::QuotaExceeded);
}

#[test]
fn giving_access_waits_for_a_person_and_is_hidden_from_agents() {
    let (world, _) = asked();
    let request =
        world.cli("change_access", json!({"grant_role": {"email": "new@example.com", "role": "owner"}})).unwrap();
    assert_eq!(request["access"], Value::Null);
    says(world.call("get_overview", json!({})), &["!new@example.com"]);
    world.refused(Code::Forbidden, "cancel_request", json!({"request_id": request["request_id"]}));
    says(&world.confirm(&request)["access"], &["new@example.com"]);
    assert_eq!(world.cli("get_request", json!({"request_id": request["request_id"]})).unwrap()["access"], Value::Null);
    assert_eq!(
        world.cli("change_access", json!({"reduce_role": {"email": "new@example.com", "role": null}})).unwrap()["status"],
        "done"
    );
}

#[test]
fn what_is_done_cannot_be_cancelled() {
    let (world, request) = asked();
    world.confirm(&request);
    let id = json!({"request_id": request["request_id"]});
    world.refused(Code::Conflict, "cancel_request", id.clone());
    assert_eq!(world.call("get_request", id)["status"], "done");
}

#[test]
fn nobody_is_asked_to_confirm_what_cannot_be_shown() {
    let world = World::with(&[]);
    let source = page("Long", &"tea".repeat(330_000));
    let paths: Vec<_> = (0..5).map(|number| format!("en/{number}.md")).collect();
    world.import_drafts(&paths.iter().map(|path| (path.as_str(), source.as_str())).collect::<Vec<_>>());
    let items: Vec<_> = paths.iter().map(|path| world.draft(path)).collect();
    says(world.refused(Code::InvalidArgument, "publish_content", json!({"items": items})), &["4 MiB"]);
    assert_eq!(world.call("publish_content", json!({"items": items[..4]}))["status"], "pending");
}
