//! Made-up paths, parameters, cookies and redirects. `properties.rs` has those of a caller who is not signed in.

use proptest::{prelude::*, sample::select};
use serde_json::json;
use soup::{Tokens, altered, mutated, seeded, soup_or_mutated};
use url::Url;

use super::world::*;

#[rustfmt::skip]
const TARGETS: Tokens = &[
    "/", "//", "?", "&", "=", "%", "%2f", "%0a", "%ff", "+", ".", "..", "-", "0", "99999999999", "a", "sites", "default", "admin",
    "pages", "mcp", "history", "requests", "plans", "version=", "cursor=", "days=", "from=", "until=", "9999-12-31", "-9999-01-01",
];
#[rustfmt::skip]
const URLS: Tokens = &[
    "/", "\\", ":", "@", ".", "?", "#", "%", "%2f", "\t", "\n", " ", "。", "https:", "http:", "javascript:", "evil.example", "localhost",
    "127.0.0.1", "[::1]", "80",
];
const COOKIES: Tokens = &[";", "; ", "=", "\"", "%", " ", ",", "__Host-", "A"];
const PAGES: [&str; 9] = [
    "sites/default/pages?query=tea&type=page&state=draft&cursor=1",
    "sites/default/pages/a?version=1",
    "sites/default/pages/a/compare?from=1&to=2",
    "sites/default/history?cursor=1",
    "sites/default/plans/a?skip=1",
    "sites/default/activity?from=2030-03-01&until=2030-03-17&who=a",
    "sites/default/activity.csv?from=2030-03-01&until=2030-03-17",
    "admin/sites/default/access",
    ".well-known/oauth-protected-resource/sites/default/mcp",
];

#[track_caller]
fn assert_sound(reply: &Reply) {
    assert!(reply.status() < 500, "{}", reply.text());
    assert!(reply.0.headers.iter().all(|(_, value)| http::HeaderValue::from_str(value).is_ok()));
}

/// As the runtime hands it over.
fn url_of(target: &str) -> String {
    Url::parse(&format!("{ORIGIN}/{target}")).unwrap().into()
}

#[test]
fn no_target_makes_a_page_fail() {
    let world = World::new();
    let mut browser = world.browser(OWNER);
    browser.sign_in();
    let targets = select(&PAGES).prop_flat_map(|page| soup_or_mutated(page, TARGETS));
    proptest!(seeded(1_000), |(method in select(&["GET", "POST", "DELETE", "OPTIONS"]), target in targets)| {
        assert_sound(&browser.call(method, &url_of(&target)).send());
        world.tenant.take_calls();
    });
}

#[test]
fn only_the_whole_cookie_signs_anyone_in() {
    let world = World::new();
    let mut browser = world.browser(OWNER);
    browser.sign_in();
    let (name, value) = browser.cookies.pop_first().unwrap();
    let is_signed_in = |cookie: &str| world.call("GET", "/").header("cookie", cookie).send().has("footer");
    assert!(is_signed_in(&format!("{name}={value}")));
    proptest!(seeded(300), |(cookie in mutated(&format!("a=b; {name}={value}; c=d"), COOKIES))| {
        prop_assert!(!is_signed_in(&cookie) || cookie.contains(&name) && cookie.contains(&value));
    });
}

#[test]
fn signing_in_ends_on_this_site_whatever_is_asked_for() {
    let world = World::new();
    proptest!(seeded(100), |(place in soup_or_mutated("/sites/default", URLS))| {
        let begun = world.browser(OWNER).call("POST", "/sign-in").form(&[("return_to", &place)]);
        let cookie = begun.header("set-cookie").split(';').next().unwrap();
        let callback = world.internet.sign_in(begun.header("location"), &Account::verified(OWNER));
        let ended = world.call("GET", &callback).header("cookie", cookie).send().expect(303);
        assert_sound(&ended);
        let origin = Url::parse(ORIGIN).unwrap();
        prop_assert_eq!(origin.join(ended.header("location")).unwrap().origin(), origin.origin());
    });
}

#[test]
fn a_faulty_request_goes_back_only_to_where_its_client_registered() {
    let world = World::empty(&[]);
    let app = App::register_with(&world, json!({"redirect_uris": ["http://127.0.0.1/cb"]}));
    proptest!(seeded(1_000), |(uri in soup_or_mutated("http://127.0.0.1:8080/cb", URLS))| {
        let reply = world.get(&app.authorize_url(&[("redirect_uri", &uri), ("response_type", "token")]));
        assert_sound(&reply);
        if let Ok(to) = Url::parse(reply.header("location")) {
            prop_assert_eq!((to.scheme(), to.host_str(), to.path()), ("http", Some("127.0.0.1"), "/cb"));
        }
    });
}

#[test]
fn no_registration_or_authorization_request_makes_the_gateway_fail() {
    let world = World::empty(&[]);
    let metadata = json!({
        "client_name": "Agent", "redirect_uris": [REDIRECT, "app:/cb"], "grant_types": ["authorization_code"],
        "token_endpoint_auth_method": "none",
    });
    let request = App::register(&world).authorize_url(&[("scope", "site.read")]);
    proptest!(seeded(500), |(metadata in altered(metadata), target in mutated(&request[1..], TARGETS))| {
        assert_sound(&world.call("POST", "/register").json(&metadata));
        assert_sound(&world.get(&url_of(&target)));
    });
}
