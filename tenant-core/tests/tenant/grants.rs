//! Each check of a grant, broken alone.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::json;
use shared::{
    access::{Channel, Permission, Scope},
    command::Operation,
    grant::DispatchGrant,
    refusal::Code,
};

use crate::support::{World, key, page, says};

const ARGUMENTS: &str = r#"{"type":"page","fields":{"title":"New"},"idempotency_key":"k"}"#;

fn good_grant(world: &World) -> DispatchGrant {
    world.grant("editor", Channel::Mcp, Operation::CreateDraft, ARGUMENTS)
}

/// The tenant is new, so its database stays without even a table if the grant is refused first.
#[track_caller]
fn is_refused_before_sqlite(spoil: impl FnOnce(&mut DispatchGrant), reason: &str) {
    let world = World::empty();
    let mut grant = good_grant(&world);
    spoil(&mut grant);
    says(world.send(&grant, ARGUMENTS).unwrap_err(), &["UNAUTHENTICATED", reason]);
    assert_eq!(world.sqlite.dump(), "");
}

#[test]
fn a_good_grant_is_accepted_under_either_trusted_key() {
    let world = World::with(&[]);
    for seed in [1, 2] {
        let signed = good_grant(&world).encode(|message| key(seed).sign(message)).unwrap();
        says(pollster::block_on(world.tenant.call(&signed, ARGUMENTS)).unwrap(), &["en/new.md"]);
    }
}

#[test]
fn a_forged_grant_is_refused() {
    let world = World::empty();
    let sign = |seed, grant: &DispatchGrant| grant.encode(|message| key(seed).sign(message)).unwrap();
    let (genuine, other) = (sign(1, &good_grant(&world)), sign(1, &good_grant(&world)));
    let [header, claims, _] = genuine.split('.').collect::<Vec<_>>()[..] else { panic!("not a JWS") };
    let others_signature = other.rsplit('.').next().unwrap();
    let forgeries = [
        sign(3, &good_grant(&world)),
        format!("{header}.{claims}.{others_signature}"),
        format!("{header}.{claims}."),
        // {"alg":"none"}
        format!("eyJhbGciOiJub25lIn0.{claims}."),
        String::new(),
    ];
    for forgery in forgeries {
        says(
            pollster::block_on(world.tenant.call(&forgery, ARGUMENTS)).unwrap_err(),
            &["UNAUTHENTICATED", "not signed"],
        );
    }
    assert_eq!(world.sqlite.dump(), "");
}

#[test]
fn an_expired_grant_is_refused() {
    is_refused_before_sqlite(|grant| grant.expires -= 30, "expired");
}

#[test]
fn a_long_lived_grant_is_refused() {
    is_refused_before_sqlite(|grant| grant.expires += 31, "too long");
}

#[test]
fn a_grant_for_another_tenant_is_refused() {
    is_refused_before_sqlite(|grant| grant.tenant = "coffees".parse().unwrap(), "another tenant");
}

#[test]
fn a_grant_for_another_permission_is_refused() {
    is_refused_before_sqlite(|grant| grant.permission = Permission::PlanCreate, "another permission");
}

#[test]
fn a_grant_for_another_scope_is_refused() {
    is_refused_before_sqlite(|grant| grant.scope = Scope::Read, "another scope");
}

#[test]
fn a_grant_for_other_arguments_is_refused() {
    is_refused_before_sqlite(|grant| grant.arguments = shared::digest::Digest::of("{}"), "other arguments");
}

#[test]
fn a_grant_from_the_wrong_channel_is_refused() {
    is_refused_before_sqlite(|grant| grant.caller.channel = Channel::Deploy, "channel");
}

#[test]
fn only_the_browser_decides_a_request() {
    is_refused_before_sqlite(|grant| grant.decides = "request".parse().ok(), "channel");
}

#[test]
fn a_replayed_grant_is_refused_even_if_its_first_use_was() {
    let world = World::with(&[]);
    for arguments in [ARGUMENTS, "{}"] {
        let grant = world.grant("editor", Channel::Mcp, Operation::CreateDraft, arguments);
        assert_eq!(world.send(&grant, arguments).is_ok(), arguments == ARGUMENTS);
        let before = world.sqlite.dump();
        says(world.send(&grant, arguments).unwrap_err(), &["UNAUTHENTICATED", "has been used"]);
        assert_eq!(world.sqlite.dump(), before);
    }
}

#[test]
fn a_grant_reaches_only_its_own_site() {
    let world = World::with(&[("en/tea.md", &page("Tea", "Sencha"))]);
    let draft = world.draft("en/tea.md");
    let request = world.call("unpublish_content", json!({"ids": [draft["id"]], "reason": "old"}));
    let plan = world.call("create_plan", json!({"intent": "x", "replace_all": {"old": "Sencha", "new": "Matcha"}}));
    world.site.replace("other");
    world.apply(&crate::support::policy());
    for id in [draft["id"].as_str().unwrap(), "en/tea.md", "/en/tea/"] {
        world.refused(Code::NotFound, "fetch", json!({"id": id}));
    }
    world.refused(Code::NotFound, "publish_content", json!({"items": [draft]}));
    world.refused(Code::NotFound, "cancel_request", json!({"request_id": request["request_id"]}));
    world.refused(Code::NotFound, "get_diff", json!({"plan_id": plan["plan_id"]}));
    for (operation, arguments) in [
        ("search", json!({"query": "Sencha"})),
        ("list_content", json!({})),
        ("get_overview", json!({})),
        ("read_audit", json!({})),
    ] {
        says(world.call(operation, arguments), &["!tea.md", "!Tea"]);
    }
}

#[test]
fn another_kind_of_token_under_the_gateways_key_is_no_grant() {
    let world = World::empty();
    let grant = world.sign(&good_grant(&world));
    let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"EdDSA","typ":"JWT"}"#);
    let message = format!("{header}.{}", grant.split('.').nth(1).unwrap());
    let token = format!("{message}.{}", URL_SAFE_NO_PAD.encode(key(1).sign(message.as_bytes())));
    says(pollster::block_on(world.tenant.call(&token, ARGUMENTS)).unwrap_err(), &["UNAUTHENTICATED"]);
}

#[test]
fn an_idempotency_key_replays_nothing_from_another_site() {
    let world = World::with(&[]);
    let first = world.send(&good_grant(&world), ARGUMENTS).unwrap();
    world.site.replace("other");
    world.apply(&crate::support::policy());
    assert_ne!(world.send(&good_grant(&world), ARGUMENTS).unwrap()["id"], first["id"]);
}
