//! Cloudflare Access as the way in.

use serde_json::{Value, json};

use super::world::*;

fn behind_access() -> World {
    World::empty(&[("IDENTITY_KIND", "access"), ("IDENTITY_AUDIENCE", "the-aud-tag"), ("IDENTITY_CLIENT_SECRET", "")])
}

fn asserting(world: &World, key: u8, changes: Value) -> Browser<'_> {
    let expires = world.gateway.now() + 600;
    let mut claims = json!({"iss": ISSUER, "aud": ["the-aud-tag"], "exp": expires, "sub": "1", "email": OWNER});
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let mut browser = world.browser(OWNER);
    browser.headers.push(("cf-access-jwt-assertion", SigningKey(key).sign(&claims)));
    browser
}

#[test]
fn a_person_behind_access_connects_a_client_that_then_needs_no_assertion() {
    let world = behind_access();
    let (app, mut browser) = (App::register(&world), asserting(&world, 0, json!({})));
    let login = app.connect(&mut browser, &[("resource", &world.url("/admin"))]);
    world.admin(&login.access, "/sites", json!({"name": "default"})).expect(200);
    assert!(world.works(&app.connect(&mut browser, &[]).access));
    assert!(browser.cookies.is_empty());
    assert_eq!(browser.open("/").attributes("footer a", "href"), ["/cdn-cgi/access/logout"]);
}

#[test]
fn a_missing_or_bad_assertion_is_unauthenticated() {
    let world = behind_access();
    let mut garbled = world.browser(OWNER);
    garbled.headers.push(("cf-access-jwt-assertion", "a.b.c".to_owned()));
    for mut browser in [
        world.browser(OWNER),
        garbled,
        asserting(&world, 9, json!({})),
        asserting(&world, 0, json!({"aud": ["another-application"]})),
        asserting(&world, 0, json!({"iss": "https://other.example.net"})),
        asserting(&world, 0, json!({"exp": world.gateway.now() - 60})),
    ] {
        for path in ["/", &App::register(&world).authorize_url(&[]), "/sites/default/requests/1"] {
            assert!(browser.open(path).expect(401).text().contains("UNAUTHENTICATED"));
        }
    }
}

#[test]
fn a_service_token_is_forbidden() {
    let world = behind_access();
    let service = json!({"sub": "", "email": null, "common_name": "abc.access"});
    assert!(asserting(&world, 0, service).open("/").expect(403).text().contains("FORBIDDEN"));
    assert_eq!(world.database.count("people"), 0);
}

#[test]
fn the_same_subject_from_another_issuer_is_another_person() {
    let world = World::new();
    let team = "https://team.example.net";
    let keys = json!({"keys": [SigningKey(0).jwk()]});
    world.internet.publish(&format!("{team}/cdn-cgi/access/certs"), 200, keys.to_string());
    let moved = world.redeployed(&[
        ("IDENTITY_KIND", "access"),
        ("IDENTITY_AUDIENCE", "the-aud-tag"),
        ("IDENTITY_ISSUER", team),
    ]);
    asserting(&moved, 0, json!({"iss": team, "sub": Account::verified(OWNER).subject})).open("/").expect(403);
}

#[test]
fn pages_are_counted_by_person_and_not_by_address() {
    let world = behind_access();
    world.limiter.allow(1);
    let mut stranger = asserting(&world, 0, json!({"sub": "2", "email": "stranger@example.com"}));
    assert_eq!([(); 2].map(|()| stranger.open("/").status()), [403, 429]);
    asserting(&world, 0, json!({})).open("/").expect(200);
}
