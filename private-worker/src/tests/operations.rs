//! Health, environments, logs and upkeep.

use std::cell::RefCell;

use serde_json::{Value, json};
use shared::access::Role;

use super::world::*;
use crate::health;

#[test]
fn every_wrong_setting_is_named_and_none_is_quoted() {
    let wrong = [
        ("ENVIRONMENT", " "),
        ("ORIGIN", "http://edit.example.com"),
        ("FIRST_OWNER_EMAIL", "nobody"),
        ("IDENTITY_ISSUER", "http://accounts.example.net"),
        ("IDENTITY_CLIENT_ID", ""),
        ("IDENTITY_CLIENT_SECRET", ""),
        ("TOKEN_KEYS", "too-short"),
        ("GRANT_SIGNING_KEY", ""),
        ("ACCESS_TOKEN_SECONDS", "-5"),
    ];
    let others = [("ORIGIN", "https://edit.example.com/path"), ("IDENTITY_KIND", "none"), ("TOKEN_KEYS", "")];
    for setting in wrong.into_iter().chain(others) {
        let problems = settings(&[setting]).err().unwrap();
        assert!(matches!(&problems[..], [only] if only.starts_with(setting.0)), "{problems:?}");
    }
    let reply = Reply(health::not_ready(&settings(&wrong).err().unwrap())).expect(503);
    assert_eq!(reply.json()["status"], "not_ready");
    assert_eq!(reply.json()["problems"].as_array().unwrap().len(), wrong.len());
    assert!(!reply.0.body.contains("too-short"));
}

#[test]
fn health_needs_the_database() {
    let world = World::empty(&[]);
    assert_eq!(world.get("/health").expect(200).json(), json!({"status": "ok"}));
    world.database.is_down.set(true);
    assert_eq!(world.get("/health").expect(503).json()["status"], "not_ready");
}

#[test]
fn over_plain_http_a_browser_is_sent_on_and_only_a_revocation_is_served() {
    let world = World::new();
    let (plain, token) = (ORIGIN.replace("https", "http"), world.connect(OWNER, "/mcp").access);
    assert_eq!(world.get(&format!("{plain}/authorize?a=b")).header("location"), world.url("/authorize?a=b"));
    for path in ["/mcp", "/token", "/register", "/sign-in", "/admin/sites"] {
        world.call("POST", &format!("{plain}{path}")).bearer(&token).send().expect(403);
    }
    world.call("POST", &format!("{plain}/revoke")).form(&[("token", &token)]).expect(200);
    assert!(!world.works(&token));
}

#[test]
fn the_server_is_marked_dev_outside_production() {
    for (environment, is_marked) in [("production", false), ("staging", true)] {
        let world = World::with(&[("ENVIRONMENT", environment)]);
        let reply = world.rpc(&world.connect(OWNER, "/mcp").access, "/mcp", "initialize", json!({})).json();
        assert_eq!(reply["result"]["serverInfo"]["name"].as_str().unwrap().ends_with(" - DEV"), is_marked);
    }
}

#[test]
fn no_token_works_in_another_environment_even_with_the_same_keys_and_data() {
    let production = World::new();
    let (tokens, deploy_token) = (production.connect(OWNER, "/mcp"), production.deploy_token("default", "ci", true));
    for (environment, statuses) in [("staging", [401, 401, 400]), ("production", [200; 3])] {
        let world = production.redeployed(&[("ENVIRONMENT", environment)]);
        let replies = [
            world.tool(&tokens.access, "search"),
            world.call("GET", "/admin/sites").bearer(&deploy_token).send(),
            world.call("POST", "/token").form(&[("grant_type", "refresh_token"), ("refresh_token", &tokens.refresh)]),
        ];
        assert_eq!(replies.map(|reply| reply.status()), statuses);
    }
}

thread_local!(static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

#[test]
fn the_log_says_what_happened_and_nothing_of_who_or_what_about() {
    shared::log::install(|line| LOG.with_borrow_mut(|log| log.push(line.to_owned())));
    let world = World::new();
    let token = world.connect(&world.member(Role::Viewer), "/mcp").access;
    world.get("/marker?marker");
    for name in ["marker", "search", "edit_content"] {
        world.rpc(&token, "/mcp?marker", "tools/call", json!({"name": name, "arguments": {"query": "marker"}}));
    }

    let log = LOG.take();
    let lines: Vec<Value> = log.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [.., allowed, refused] = &lines[..] else { panic!("{log:?}") };
    assert_ne!(allowed["request_id"], refused["request_id"]);
    let fields = |line: &Value| json!(["route", "tool", "outcome", "code", "duration_ms"].map(|name| &line[name]));
    assert_eq!(fields(allowed), json!(["mcp", "search", "ok", null, 0]));
    assert_eq!(fields(refused), json!(["mcp", "edit_content", "refused", "FORBIDDEN", 0]));
    for private in ["marker", "example", "person_", "subject", "pga_", "pgr_", "pgc_", "secret", "Test agent"] {
        assert!(!log.concat().contains(private), "{private}");
    }
}

#[test]
fn upkeep_deletes_all_that_expires_and_nothing_sooner() {
    let world = World::new();
    world.deploy_token("default", "ci", true);
    let tables = ["oauth_grants", "oauth_clients", "deploy_tokens", "sessions"];
    let before = world.database.dump();
    world.tick();
    assert_eq!(world.database.dump(), before);
    assert!(tables.iter().all(|table| world.database.count(table) > 0));
    world.wait(211 * DAY);
    world.tick();
    assert_eq!(tables.map(|table| world.database.count(table)), [0; 4]);
}
