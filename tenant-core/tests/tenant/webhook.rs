//! The call that starts the site's build.

use jiff::SignedDuration;
use serde_json::json;
use shared::{
    policy::{Policy, Webhook},
    refusal::Code,
};

use crate::support::{World, page, policy, says};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

fn calling(url: &str) -> Policy {
    Policy { webhook: Some(Webhook { url: url.to_owned() }), ..policy() }
}

/// The id of each call that the next minute brings.
fn calls(world: &World) -> Vec<String> {
    world.wait(MINUTE);
    let headers = world.mailbox.deliveries.take().into_iter().flat_map(|delivery| delivery.headers);
    headers.filter(|(name, _)| *name == "webhook-id").map(|(_, id)| id).collect()
}

#[test]
fn a_release_is_announced_once_and_a_draft_never() {
    let world = World::with(&[]);
    world.apply(&calling("https://build.example.com/hook"));
    world.mailbox.status.set(Some(204));
    world.import(&[("en/a.md", &page("A", "one")), ("en/b.md", "two")]);
    let first = calls(&world);
    world.replace("ann", "en/a.md", "one", "three").unwrap();
    assert_eq!((first.len(), calls(&world).len()), (1, 0));
    world.publish("en/a.md");
    assert!(matches!(&calls(&world)[..], [second] if *second != first[0]));
}

#[test]
fn a_failed_call_is_shown_and_repeated_under_one_id_until_it_holds() {
    let world = World::with(&[]);
    world.apply(&calling("https://build.example.com/hidden-token"));
    world.import(&[("en/a.md", "one")]);
    let mut ids = calls(&world);
    says(world.call("get_overview", json!({})), &["call_webhook", "!hidden-token"]);
    for status in [302, 200] {
        world.mailbox.status.set(Some(status));
        world.wait(MINUTE * 5);
        let more = calls(&world);
        assert!(!more.is_empty());
        ids.extend(more);
    }
    assert!(ids.iter().all(|id| *id == ids[0]));
    world.wait(MINUTE * 60);
    assert!(calls(&world).is_empty());
}

#[test]
fn the_url_needs_a_person_and_a_public_host() {
    let world = World::with(&[]);
    let apply = |url| world.cli("apply_policy", json!({"policy": calling(url)}));
    assert_eq!(apply("https://build.example.com").unwrap()["status"], "pending");
    for url in [
        "http://example.com",
        "https://192.0.2.1",
        "https://[::1]",
        "https://ci",
        "https://ci.internal.",
        "https://ci.corp",
        "https://a:b@example.com",
        "hook",
    ] {
        assert_eq!(apply(url).unwrap_err().code, Code::InvalidArgument, "{url}");
    }
}

#[test]
fn loopback_is_called_only_in_development() {
    for is_production in [false, true] {
        let world = World::new(is_production);
        world.apply(&calling("http://127.0.0.1:9000"));
        world.import(&[("en/a.md", "one")]);
        assert_eq!(calls(&world).is_empty(), is_production);
    }
}

#[test]
fn each_site_has_a_secret_that_lasts_until_it_is_replaced_and_is_not_audited() {
    let world = World::with(&[]);
    let secret = |rotate: bool| world.cli("read_webhook_secret", json!({"rotate": rotate})).unwrap();
    let [first, again, replaced] = [false, false, true].map(secret);
    assert!(first == again && first != replaced);
    says(world.cli("read_audit", json!({})).unwrap(), &["read_webhook_secret", "!whsec_"]);
    world.site.replace("other");
    assert_ne!(secret(false), replaced);
}
