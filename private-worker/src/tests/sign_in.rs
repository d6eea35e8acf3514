//! Signing in through OpenID Connect and plain OAuth 2.

use serde_json::{Value, json};
use shared::access::Role;

use super::world::*;

fn signs_in(world: &World, account: Account) -> Reply {
    Browser::new(world, account).sign_in()
}

fn with_claim(world: &World, name: &'static str, value: Option<Value>) {
    world.internet.state().id_token = Some(Box::new(move |mut claims| {
        match &value {
            Some(value) => claims[name] = value.clone(),
            None => drop(claims.as_object_mut().unwrap().remove(name)),
        }
        SigningKey::default().sign(&claims)
    }));
}

fn publish_metadata(world: &World, name: &str, value: Value) {
    let mut metadata = json!({
        "issuer": ISSUER,
        "authorization_endpoint": format!("{ISSUER}/authorize"),
        "token_endpoint": format!("{ISSUER}/token"),
        "jwks_uri": format!("{ISSUER}/keys"),
    });
    metadata[name] = value;
    world.internet.publish(&format!("{ISSUER}/.well-known/openid-configuration"), 200, metadata.to_string());
}

#[test]
fn an_id_token_needs_the_right_issuer_audience_time_nonce_and_subject() {
    let world = World::new();
    let now = world.gateway.now();
    for (claim, value) in [
        ("iss", json!("https://other.example.net")),
        ("aud", json!("another-client")),
        ("aud", json!([])),
        ("aud", json!(["gateway", "another-client"])),
        ("azp", json!("another-client")),
        ("exp", json!(now - 60)),
        ("nbf", json!(now + 61)),
        ("nonce", json!("another")),
        ("sub", json!("")),
    ] {
        with_claim(&world, claim, Some(value));
        assert_eq!(world.browser(OWNER).sign_in().status(), 401, "a wrong {claim}");
    }
    for claim in ["iss", "aud", "exp", "nonce", "sub"] {
        with_claim(&world, claim, None);
        assert_eq!(world.browser(OWNER).sign_in().status(), 401, "no {claim}");
    }
    with_claim(&world, "aud", Some(json!(["gateway"])));
    world.browser(OWNER).sign_in().expect(200);
    world.internet.state().id_token = Some(Box::new(|mut claims| {
        (claims["aud"], claims["azp"]) = (json!(["gateway", "its-project"]), json!("gateway"));
        SigningKey::default().sign(&claims)
    }));
    world.browser(OWNER).sign_in().expect(200);
}

#[test]
fn a_provider_that_promises_to_name_itself_must() {
    let world = World::empty(&[]);
    publish_metadata(&world, "authorization_response_iss_parameter_supported", json!(true));
    let mut browser = world.browser(OWNER);
    let back = browser.go_to_provider();
    browser.open(&back).expect(401);
    browser.open(&format!("{back}&iss={ISSUER}")).expect(200);
}

#[test]
fn an_id_token_needs_the_providers_signature() {
    let world = World::new();
    for (key, algorithm) in [(9, "EdDSA"), (0, "none"), (0, "HS256"), (0, "ES256")] {
        let header = json!({"alg": algorithm, "kid": "0"});
        world.internet.state().id_token = Some(Box::new(move |claims| SigningKey(key).sign_under(&header, &claims)));
        assert_eq!(world.browser(OWNER).sign_in().status(), 401, "{algorithm}");
    }
}

#[test]
fn the_providers_new_key_is_found_and_its_old_one_forgotten() {
    let world = World::new();
    world.browser(OWNER).sign_in().expect(200);
    assert_eq!(world.internet.requests_to("/keys"), 1);
    world.wait(10);
    world.internet.state().published_key = SigningKey(1);
    world.browser(OWNER).sign_in().expect(200);

    world.internet.state().id_token = Some(Box::new(|claims| SigningKey(0).sign(&claims)));
    world.browser(OWNER).sign_in().expect(401);
    assert_eq!(world.internet.requests_to("/keys"), 2, "unknown keys must not turn into a flood of fetches");
}

#[test]
fn metadata_that_names_another_issuer_is_not_used() {
    let world = World::empty(&[("IDENTITY_ISSUER", &format!("{ISSUER}/"))]);
    world.browser(OWNER).sign_in().expect(503);
}

#[test]
fn the_client_secret_is_never_sent_over_plain_http() {
    let world = World::empty(&[]);
    publish_metadata(&world, "token_endpoint", json!("http://accounts.example.net/token"));
    world.browser(OWNER).sign_in().expect(503);
    assert_eq!(world.internet.requests_to("/token"), 0);
}

#[test]
fn userinfo_about_someone_else_claims_nothing() {
    let world = World::empty(&[]);
    with_claim(&world, "email", None);
    let other = json!({"sub": "another", "email": OWNER, "email_verified": true});
    world.internet.publish(&format!("{ISSUER}/userinfo"), 200, other.to_string());
    world.browser(OWNER).sign_in().expect(403);
}

#[test]
fn an_address_that_the_id_token_lacks_comes_from_userinfo() {
    let world = World::empty(&[]);
    with_claim(&world, "email", None);
    assert!(world.browser(OWNER).sign_in().expect(200).text().contains(OWNER));
}

#[test]
fn a_state_works_once_for_a_while_and_only_in_the_browser_that_began() {
    let world = World::new();
    let mut browser = world.browser(OWNER);
    let [first, second, late] = [(); 3].map(|()| browser.go_to_provider());
    world.browser(OWNER).open(&first).expect(401);
    browser.open(&format!("{first}&iss=https://other.example.net")).expect(401);

    let cookies = browser.cookies.clone();
    let page = browser.open(&first).expect(200);
    browser.submit(&page, "form[action='/sign-out']", &[]).expect(200);
    browser.open(&second).expect(200);
    browser.cookies = cookies;
    browser.open(&first).expect(401);
    browser.open(&format!("{first}-respelled")).expect(401);
    world.wait(15 * 60);
    browser.open(&late).expect(401);
}

#[test]
fn cookies_are_host_only_on_https_and_still_work_on_loopback() {
    for (origin, name, is_secure) in
        [(ORIGIN, "__Host-pressgate-", true), ("http://127.0.0.1:8788", "pressgate-8788-", false)]
    {
        let world = World::empty(&[("ORIGIN", origin)]);
        let mut browser = world.browser(OWNER);
        let back = browser.go_to_provider();
        let reply = browser.call("GET", &back).send();
        assert_eq!(reply.headers("set-cookie").len(), 2);
        for cookie in reply.headers("set-cookie") {
            assert!(cookie.starts_with(name) && cookie.contains("HttpOnly; SameSite=Lax") && cookie.contains("Path=/"));
            assert_eq!(cookie.contains("Secure"), is_secure);
        }
    }
}

#[test]
fn signing_in_never_ends_on_another_site() {
    let world = World::new();
    for path in
        ["https://other.example.org/", "//other.example.org/", "@other.example.org", ".other.example.org", "/\r\nx: y"]
    {
        let mut browser = world.browser(OWNER);
        let page = browser.open("/");
        assert_eq!(browser.allow(&page, &[("return_to", path)]).header("location"), "", "{path}");
    }
}

#[test]
fn a_sign_in_ends_by_signing_out_or_after_twelve_hours() {
    let world = World::new();
    let (mut leaver, mut stayer) = (world.browser(OWNER), world.browser(OWNER));
    let (home, _) = (leaver.sign_in(), stayer.sign_in());
    assert!(home.has("a[href='/sites/default']"));
    let cookies = leaver.cookies.clone();
    leaver.submit(&home, "form[action='/sign-out']", &[]);
    leaver.cookies = cookies;
    assert!(!leaver.open("/").has("footer") && stayer.open("/").has("footer"));
    world.wait(12 * 3600);
    assert!(!stayer.open("/").has("footer"));
}

#[test]
fn an_invitation_is_claimed_once_and_only_by_a_verified_address() {
    let world = World::new();
    world.set_role("default", " Editor@Example.com", Some(Role::Editor));
    let invited = Account::verified("EDITOR@example.com");
    let before = world.database.dump();
    signs_in(&world, Account { is_verified: false, ..invited.clone() }).expect(403);
    signs_in(&world, Account::verified("stranger@example.com")).expect(403);
    assert_eq!(world.database.dump(), before, "someone who is turned away leaves nothing stored");

    assert_eq!(signs_in(&world, invited.clone()).texts("li .tag"), ["editor"]);
    signs_in(&world, Account { subject: "a later holder of the address".to_owned(), ..invited.clone() }).expect(403);
    let renamed = signs_in(&world, Account { email: "renamed@example.com".to_owned(), ..invited });
    assert_eq!(renamed.texts("li .tag, footer strong"), ["editor", "renamed@example.com"]);
}

#[test]
fn entras_word_on_an_address_counts_as_verifying_it() {
    for (vouches, status) in [(false, 403), (true, 200)] {
        let world = World::empty(&[]);
        let key = world.internet.state().published_key;
        world.internet.state().id_token = Some(Box::new(move |mut claims| {
            claims.as_object_mut().unwrap().remove("email_verified");
            (claims["email"], claims["xms_edov"]) = (OWNER.into(), vouches.into());
            key.sign(&claims)
        }));
        signs_in(&world, Account { is_verified: false, ..Account::verified(OWNER) }).expect(status);
    }
}

#[test]
fn a_member_cannot_claim_an_invitation_by_stating_its_address() {
    let world = World::new();
    world.create_site("docs", "default");
    let viewer = Account::verified(&world.member(Role::Viewer));
    signs_in(&world, viewer.clone()).expect(200);
    world.set_role("docs", "chief@example.com", Some(Role::Owner));
    let home = signs_in(&world, Account { email: "chief@example.com".to_owned(), is_verified: false, ..viewer });
    assert_eq!(home.texts("li .tag, footer strong"), ["viewer", "viewer@example.com"]);
}

#[test]
fn an_invitation_reaches_someone_who_is_signed_in_already() {
    let world = World::new();
    world.create_site("docs", "default");
    let email = world.member(Role::Viewer);
    let mut browser = world.browser(&email);
    browser.sign_in();
    world.set_role("docs", &email, Some(Role::Editor));
    assert_eq!(browser.open("/").texts("li .tag"), ["viewer", "editor"]);
}

#[test]
fn the_first_owner_is_whoever_first_proves_the_configured_address() {
    let world = World::empty(&[]);
    signs_in(&world, Account { is_verified: false, ..Account::verified(OWNER) }).expect(403);
    let token = world.login(OWNER);
    signs_in(&world, Account { subject: "another".to_owned(), ..Account::verified(OWNER) }).expect(403);
    world.admin(&token, "/sites", json!({"name": "one"})).expect(200);

    let handed_over = world.redeployed(&[("FIRST_OWNER_EMAIL", "next@example.com")]);
    handed_over.admin(&token, "/sites", json!({"name": "two"})).expect(403);
    handed_over.admin(&handed_over.login("next@example.com"), "/sites", json!({"name": "two"})).expect(200);
}

const GITHUB_STYLE: [(&str, &str); 5] = [
    ("IDENTITY_KIND", "oauth2"),
    ("IDENTITY_AUTHORIZE_URL", "https://accounts.example.net/authorize"),
    ("IDENTITY_TOKEN_URL", "https://accounts.example.net/token"),
    ("IDENTITY_USER_URL", "https://accounts.example.net/user"),
    ("IDENTITY_EMAILS_URL", "https://accounts.example.net/user/emails"),
];

#[test]
fn plain_oauth_knows_a_person_by_number_and_by_any_verified_address() {
    let world = World::empty(&GITHUB_STYLE);
    signs_in(&world, Account { is_verified: false, ..Account::verified(OWNER) }).expect(403);
    world.create_site("default", "default");
    assert!(world.works(&world.connect(OWNER, "/mcp").access));
    let number = Account::verified(OWNER).subject.len().to_string();
    assert_eq!(
        world.database.select("SELECT subject, email FROM people"),
        [json!({"subject": number, "email": OWNER})]
    );
}

#[test]
fn plain_oauth_trusts_no_profile_address_and_reads_an_error_sent_with_200() {
    World::empty(&GITHUB_STYLE[..4]).browser(OWNER).sign_in().expect(403);
    let world = World::empty(&[&GITHUB_STYLE[..], &[("IDENTITY_CLIENT_SECRET", "wrong")]].concat());
    assert!(world.browser(OWNER).sign_in().expect(401).text().contains("client secret"));
}

#[test]
fn nothing_of_a_clients_travels_to_the_provider_or_the_tenant() {
    let world = World::new();
    let (app, mut browser) = (App::register(&world), world.browser(OWNER));
    let tokens = app.connect(&mut browser, &[]);
    assert!(world.works(&Tokens::from(app.refresh(&tokens.refresh, &[])).access));
    let upstream: Vec<_> = world.internet.state().requests.drain(..).map(|sent| sent.map(String::from_utf8)).collect();
    let sent = format!("{upstream:?} {:?}", world.tenant.take_calls());
    assert!(sent.contains("code_verifier") && sent.contains("Search"));
    for secret in ["pga_", "pgr_", "pgc_", "the-state", &app.id] {
        assert!(!sent.contains(secret), "{secret}");
    }
}
