//! Inviting, promoting, demoting and removing people.

use serde_json::{Value, json};
use shared::{
    access::{Channel, Role},
    command::Operation,
};

use super::world::*;

fn ask(world: &World, token: &str, email: &str, role: Option<Role>) -> Reply {
    world.admin(token, "/sites/default/members", json!({"email": email, "role": role}))
}

fn members(world: &World) -> Value {
    world.call("GET", "/admin/sites/default/access").bearer(&world.login(OWNER)).send().json()["members"].take()
}

#[test]
fn no_one_gains_a_role_until_an_owner_confirms_in_a_browser() {
    let world = World::new();
    let outcome = ask(&world, &world.login(OWNER), "new@example.com", Some(Role::Editor)).json();
    assert_eq!(outcome["status"], "pending");
    world.browser("new@example.com").sign_in().expect(403);

    world.browser(OWNER).allow_all(outcome["confirm_url"].as_str().unwrap()).expect(200);
    assert_eq!(members(&world)[0], json!({"email": "new@example.com", "role": "editor", "joined": false}));
    world.browser("new@example.com").sign_in().expect(200);
    assert_eq!(members(&world)[0]["joined"], true);
}

#[test]
fn a_site_keeps_an_owner_who_has_signed_in() {
    let world = World::new();
    let token = world.login(OWNER);
    world.set_role("default", "second@example.com", Some(Role::Owner));
    for role in [None, Some(Role::Publisher)] {
        world.tenant.take_calls();
        assert!(ask(&world, &token, OWNER, role).expect(409).text().contains("at least one owner"));
        assert_eq!(world.tenant.take_operations(), [Operation::RecordRefusal]);
    }
    let second = world.login("second@example.com");
    ask(&world, &token, OWNER, None).expect(200);
    ask(&world, &second, "second@example.com", None).expect(409);
}

#[test]
fn d1_refuses_a_change_that_the_tenant_agreed_to_but_that_breaks_a_rule_by_now() {
    let world = World::new();
    let editor = world.member(Role::Editor);
    let (token, before) = (world.login(OWNER), members(&world));
    for change in [
        json!({"reduce_role": {"email": OWNER, "role": null}}),
        json!({"reduce_role": {"email": editor, "role": "owner"}}),
        json!({"grant_role": {"email": OWNER, "role": "viewer"}}),
    ] {
        let outcome = json!({"status": "done", "message": "", "access": change});
        world.tenant.state().scripted = Some((Operation::ChangeAccess, 200, outcome.to_string()));
        ask(&world, &token, &editor, Some(Role::Publisher)).expect(409);
        assert_eq!(world.tenant.take_operations().pop(), Some(Operation::RecordRefusal));
    }
    assert_eq!((members(&world), world.database.count("notices")), (before, 0));
}

#[test]
fn a_lost_role_reaches_the_tenant_at_once_or_as_soon_as_it_listens() {
    let world = World::new();
    let email = world.member(Role::Publisher);
    assert!(world.works(&world.connect(&email, "/mcp").access));
    let actor = world.tenant.take_calls().pop().unwrap().0.caller.actor;
    let heard = || {
        let (grant, arguments) = world.tenant.take_calls().pop().unwrap();
        assert_eq!((grant.operation, grant.caller.channel), (Operation::RevokeRequests, Channel::Gateway));
        serde_json::from_str::<Value>(&arguments).unwrap()
    };
    world.set_role("default", &email, Some(Role::Editor));
    assert_eq!(heard(), json!({"actor": actor, "role": "editor"}));

    world.tenant.state().scripted = Some((Operation::RevokeRequests, 500, String::new()));
    world.set_role("default", &email, None);
    world.tick();
    assert_eq!(world.database.count("notices"), 1);
    world.tenant.state().scripted = None;
    world.tenant.take_calls();
    world.tick();
    assert_eq!(heard(), json!({"actor": actor, "role": null}));
    assert_eq!(world.database.count("notices"), 0);
}

#[test]
fn a_removed_persons_connections_stay_dead_if_they_are_invited_again() {
    let world = World::new();
    let email = world.member(Role::Editor);
    let token = world.connect(&email, "/mcp").access;
    world.set_role("default", &email, None);
    world.tool(&token, "search").expect(401);
    world.member(Role::Editor);
    assert!(world.works(&world.connect(&email, "/mcp").access) && !world.works(&token));
}

#[test]
fn a_pointless_or_malformed_change_gets_a_clear_error() {
    let world = World::new();
    let token = world.login(OWNER);
    ask(&world, &token, "nobody@example.com", None).expect(404);
    ask(&world, &token, OWNER, Some(Role::Owner)).expect(409);
    for email in ["", "no-at-sign", "a@b@c", "a b@example.com", "\u{212a}ate@example.com", "a@example.com\nb"] {
        ask(&world, &token, email, Some(Role::Viewer)).expect(400);
    }
    world.admin(&token, "/sites/default/members", json!({"email": OWNER, "rol": "viewer"})).expect(400);
}

#[test]
fn a_change_on_one_site_touches_nothing_on_another() {
    let world = World::new();
    world.create_site("other", "other");
    world.set_role("default", "second@example.com", Some(Role::Owner));
    let second = world.login("second@example.com");
    let agent = world.connect(OWNER, "/sites/other/mcp").access;
    for (site, label) in [("default", "ci"), ("other", "ci"), ("other", "nightly")] {
        world.deploy_token(site, label, true);
    }
    let access =
        |token: &str, site| world.call("GET", &format!("/admin/sites/{site}/access")).bearer(token).send().json();
    let before = access(&world.login(OWNER), "other");

    world.call("DELETE", "/admin/sites/default/tokens/ci").bearer(&second).send().expect(200);
    assert_eq!(access(&second, "default")["tokens"], json!([]));
    for role in [Some(Role::Viewer), None] {
        ask(&world, &second, OWNER, role).expect(200);
    }
    assert_eq!(access(&world.login(OWNER), "other"), before);
    world.rpc(&agent, "/sites/other/mcp", "ping", json!({})).expect(200);
}

#[test]
fn an_invitation_to_a_members_new_address_joins_their_seat_and_cannot_bring_them_back() {
    let world = World::new();
    let (old, token) = (world.member(Role::Editor), world.login(OWNER));
    let renamed = Account { email: "new@example.com".to_owned(), ..Account::verified(&old) };
    world.browser(&old).sign_in().expect(200);
    world.set_role("default", "new@example.com", Some(Role::Publisher));
    let mut browser = Browser::new(&world, renamed);
    browser.sign_in().expect(200);
    assert_eq!(members(&world)[0], json!({"email": old, "role": "publisher", "joined": true}));
    ask(&world, &token, &old, None).expect(200);
    browser.sign_in().expect(403);
    assert_eq!(members(&world).as_array().unwrap().len(), 1);
}
