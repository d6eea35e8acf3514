use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::json;

use super::world::*;

#[test]
fn a_redirect_that_could_leak_a_code_or_run_a_script_is_not_registered() {
    let world = World::empty(&[]);
    for uri in [
        "http://agent.example.org/callback",
        "javascript:alert(1)",
        "JavaScript://x/%0aalert(1)",
        " javascript:alert(1)",
        "data:text/html,x",
        "file:///tmp/x",
        "https://agent.example.org/#fragment",
        "https://trusted.example.org@agent.example.org/",
        "https://agent.example.org/a\r\nb",
        "/relative",
        &format!("https://agent.example.org/{}", "x".repeat(500)),
    ] {
        assert_eq!(App::try_register(&world, json!({"redirect_uris": [uri]})).error(), "invalid_redirect_uri", "{uri}");
        let mixed = App::register_with(&world, json!({"redirect_uris": [uri, REDIRECT]}));
        assert_eq!(mixed.registration["redirect_uris"], json!([REDIRECT]));
    }
}

#[test]
fn bad_metadata_gets_a_clear_error_and_stores_nothing() {
    let world = World::empty(&[]);
    for (metadata, error) in [
        (json!({"redirect_uris": null}), "invalid_redirect_uri"),
        (json!({"redirect_uris": vec![REDIRECT; 21]}), "invalid_redirect_uri"),
        (json!({"redirect_uris": REDIRECT}), "invalid_client_metadata"),
        (json!({"grant_types": ["client_credentials"]}), "invalid_client_metadata"),
        (json!({"client_name": "x".repeat(17_000)}), "invalid_request"),
    ] {
        assert_eq!(App::try_register(&world, metadata).expect(400).error(), error);
    }
    for body in ["", "{", "[]", "null"] {
        assert_eq!(world.call("POST", "/register").bytes(body).expect(400).error(), "invalid_client_metadata");
    }
    assert_eq!(world.database.count("oauth_clients"), 0);
}

#[test]
fn a_name_becomes_one_short_plain_line() {
    let world = World::empty(&[]);
    let name_of =
        |name: &str| App::register_with(&world, json!({"client_name": name})).registration["client_name"].take();
    assert_eq!(name_of("Good\n\u{202e}agent\u{1b}"), "Good agent");
    assert_eq!(name_of(&"é".repeat(200)), "é".repeat(80));
    assert_eq!(name_of("\u{200b}"), "Unnamed client");
}

#[test]
fn a_client_that_asked_for_a_secret_must_show_it_in_either_place() {
    let world = World::new();
    let app = App::register_with(&world, json!({"token_endpoint_auth_method": "client_secret_basic"}));
    let secret = app.registration["client_secret"].as_str().unwrap();
    let code = app.code(&mut world.browser(OWNER), &[]);
    for wrong in ["", "guess"] {
        assert_eq!(app.redeem(&code, &[("client_secret", wrong)]).expect(401).error(), "invalid_client");
    }
    let tokens = Tokens::from(app.redeem(&code, &[("client_secret", secret)]));
    app.refresh(&tokens.refresh, &[]).expect(401);
    let basic = format!("Basic {}", STANDARD.encode(format!("{}:{secret}", app.id)));
    let form = [("grant_type", "refresh_token"), ("refresh_token", &tokens.refresh)];
    world.call("POST", "/token").header("authorization", &basic).form(&form).expect(200);
    assert!(!world.database.dump().contains(secret));
}

#[test]
fn an_unused_registration_expires_and_an_allowed_one_outlives_its_grant() {
    let world = World::new();
    let (unused, used) = (App::register(&world), App::register(&world));
    used.connect(&mut world.browser(OWNER), &[]);
    world.wait(7 * DAY);
    assert!(world.get(&unused.authorize_url(&[])).expect(400).text().contains("not registered"));
    world.wait(100 * DAY);
    world.tick();
    world.get(&used.authorize_url(&[])).expect(200);
    assert_eq!(world.database.count("oauth_clients WHERE allowed_by ISNULL"), 0);
}
