//! All that a caller can make the gateway store has a limit.

use pollster::block_on;
use serde_json::{Value, json};
use shared::{access::Role, digest::Digest};

use super::world::*;
use crate::{
    control::{
        clients::{ALLOWED_CLIENTS, CLIENTS_PER_PERSON, SHARED_CLIENTS, UNUSED_CLIENTS},
        deploy_tokens::TOKENS_PER_SITE,
        grants::GRANTS_PER_PERSON,
        members::{self, MEMBERS_PER_SITE},
        sessions::SESSIONS_PER_PERSON,
        sites::SITES_PER_TENANT,
    },
    identity::sign_in::ATTEMPTS_AT_ONCE,
};

/// Asks twice for the last free place, confirms both, and asks once more.
fn assert_one_place_is_left(world: &World, kind: &str, change: impl Fn(&str) -> Value) {
    let token = world.login(OWNER);
    let ask = |name| world.admin(&token, &format!("/sites/default/{kind}"), change(name));
    let links = ["first", "second"].map(|name| ask(name).json()["confirm_url"].take());
    assert_eq!(links.map(|link| world.browser(OWNER).allow_all(link.as_str().unwrap()).status()), [200, 409]);
    ask("third").expect(429);
}

#[test]
fn a_sites_members_are_bounded() {
    let (world, site) = (World::new(), "default".parse().unwrap());
    for n in 2..MEMBERS_PER_SITE {
        assert_eq!(
            block_on(members::raise(&world.gateway, &site, &format!("{n}@example.com"), Role::Viewer)),
            Ok(true)
        );
    }
    assert_one_place_is_left(
        &world,
        "members",
        |name| json!({"email": format!("{name}@example.com"), "role": "viewer"}),
    );
    world.set_role("default", "2@example.com", Some(Role::Editor));
}

#[test]
fn a_sites_deploy_tokens_are_bounded() {
    let world = World::new();
    for n in 1..TOKENS_PER_SITE {
        world.deploy_token("default", &n.to_string(), false);
    }
    assert_one_place_is_left(
        &world,
        "tokens",
        |name| json!({"label": name, "digest": Digest::of(name), "days": 1, "may_publish": false}),
    );
    world.deploy_token("default", "1", true);
}

#[test]
fn a_tenants_sites_are_bounded() {
    let world = World::new();
    let token = world.login(OWNER);
    for n in 1..=SITES_PER_TENANT {
        let reply = world.admin(&token, "/sites", json!({"name": n.to_string(), "tenant": "default"}));
        reply.expect(if n < SITES_PER_TENANT { 200 } else { 409 });
    }
}

#[test]
fn a_persons_sign_ins_are_bounded_and_the_oldest_ends() {
    let world = World::empty(&[]);
    let mut browsers: Vec<_> = (0..=SESSIONS_PER_PERSON).map(|_| world.browser(OWNER)).collect();
    for browser in &mut browsers {
        world.wait(1);
        browser.sign_in();
    }
    assert_eq!([0, 1].map(|n| browsers[n].open("/").has("footer")), [false, true]);
}

#[test]
fn a_persons_grants_are_bounded_and_the_idlest_makes_way() {
    let world = World::new();
    let (app, mut browser) = (App::register(&world), world.browser(OWNER));
    let [busy, idle] = [(); 2].map(|()| app.connect(&mut browser, &[]));
    world.wait(1);
    let busy = Tokens::from(app.refresh(&busy.refresh, &[]));
    for _ in 1..GRANTS_PER_PERSON {
        world.wait(1);
        app.code(&mut browser, &[]);
    }
    assert_eq!(world.database.count("oauth_grants"), GRANTS_PER_PERSON);
    assert!(world.works(&busy.access) && !world.works(&idle.access));
}

#[test]
fn a_flood_of_registrations_is_bounded_and_displaces_only_the_unused() {
    let world = World::new();
    let (unused, used) = (App::register(&world), App::register(&world));
    used.connect(&mut world.browser(OWNER), &[]);
    world.database.select(&format!(
        "WITH RECURSIVE flood(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM flood WHERE n < {UNUSED_CLIENTS} - 2)
         INSERT INTO oauth_clients SELECT n, '', '[]', NULL, NULL, {} FROM flood",
        world.gateway.now() + 7 * DAY
    ));
    // These two push out the first two, but for the one that is in use.
    let [_, latest] = [(); 2].map(|()| App::register(&world));
    assert_eq!(world.database.count("oauth_clients WHERE allowed_by ISNULL"), UNUSED_CLIENTS);
    assert_eq!([unused, used, latest].map(|app| world.get(&app.authorize_url(&[])).status()), [400, 200, 200]);
}

#[test]
fn one_persons_registrations_displace_only_their_own() {
    let world = World::new();
    let (others, mut browser) = (App::register(&world), world.browser(&world.member(Role::Viewer)));
    others.code(&mut world.browser(OWNER), &[]);
    others.code(&mut browser, &[]);
    let mut allowed = || Some(App::register(&world)).inspect(|app| drop(app.code(&mut browser, &[]))).unwrap();
    let mut theirs: Vec<_> = (0..=CLIENTS_PER_PERSON).map(|_| allowed()).collect();
    let apps = [others, theirs.remove(0), theirs.remove(0)];
    assert_eq!(apps.map(|app| world.get(&app.authorize_url(&[])).status()), [200, 400, 200]);
}

#[test]
fn no_one_person_pushes_out_a_client_that_several_have_allowed() {
    let world = World::new();
    let (shared, editor) = (App::register(&world), world.member(Role::Editor));
    let mut browser = world.browser(OWNER);
    shared.code(&mut browser, &[]);
    shared.code(&mut world.browser(&editor), &[]);
    shared.code(&mut browser, &[]);
    world.wait(1);
    for _ in 0..CLIENTS_PER_PERSON {
        App::register(&world).code(&mut browser, &[]);
    }
    world.get(&shared.authorize_url(&[])).expect(200);

    world.database.select(&format!(
        "WITH RECURSIVE flood(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM flood WHERE n < {SHARED_CLIENTS})
         INSERT INTO oauth_clients SELECT n, '', '[]', NULL, 'several', 0 FROM flood"
    ));
    shared.code(&mut browser, &[]);
    assert_eq!(world.database.count("oauth_clients WHERE allowed_by = 'several'"), SHARED_CLIENTS);
}

#[test]
fn allowed_registrations_are_bounded_in_all() {
    let world = World::new();
    world.database.select(&format!(
        "WITH RECURSIVE flood(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM flood WHERE n < {ALLOWED_CLIENTS})
         INSERT INTO oauth_clients SELECT n, '', '[]', NULL, n, 0 FROM flood"
    ));
    world.connect(OWNER, "/mcp");
    assert_eq!(world.database.count("oauth_clients"), ALLOWED_CLIENTS);
}

#[test]
fn signing_in_and_out_stores_no_more_than_staying_in() {
    let world = World::empty(&[]);
    for _ in 0..=SESSIONS_PER_PERSON {
        let mut browser = world.browser(OWNER);
        let page = browser.sign_in();
        browser.submit(&page, "form[action='/sign-out']", &[]).expect(200);
    }
    assert_eq!(world.database.count("sessions"), SESSIONS_PER_PERSON);
}

#[test]
fn a_browser_keeps_only_its_newest_attempts_to_sign_in() {
    let world = World::empty(&[]);
    let mut browser = world.browser(OWNER);
    let attempts = [(); ATTEMPTS_AT_ONCE + 5].map(|()| {
        world.wait(1);
        browser.go_to_provider()
    });
    assert_eq!(browser.cookies.len(), ATTEMPTS_AT_ONCE);
    assert_eq!(attempts.map(|back| browser.open(&back).status()), [401, 401, 401, 401, 401, 200, 200, 200]);
}

#[test]
fn nothing_of_a_person_outlasts_their_last_role_and_they_return_under_the_same_id() {
    let world = World::new();
    world.create_site("other", "other");
    let email = world.member(Role::Editor);
    world.set_role("other", &email, Some(Role::Owner));
    let actor = || {
        world.tool(&world.connect(&email, "/mcp").access, "search").expect(200);
        world.tenant.take_calls().pop().unwrap().0.caller.actor
    };
    let (before, login) = (actor(), world.login(&email));
    for (site, status) in [("default", 200), ("other", 401)] {
        world.set_role(site, &email, None);
        world.call("GET", "/admin/sites").bearer(&login).send().expect(status);
    }
    assert!(!world.database.dump().contains(&email));
    world.member(Role::Editor);
    assert_eq!(actor(), before);
}

#[test]
fn the_manual_gives_a_bound_for_every_table() {
    let manual = include_str!("../../../docs/authorization.md");
    let tables =
        Sqlite::migrated().select("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
    for table in tables {
        assert!(manual.contains(&format!("\n| `{}`", table["name"].as_str().unwrap())), "{table}");
    }
}
