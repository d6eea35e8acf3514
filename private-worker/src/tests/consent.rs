//! The authorization request and the consent page.

use serde_json::json;
use shared::access::Role;

use super::world::*;

#[test]
fn a_person_hears_who_is_asking_before_the_provider_does_and_again_when_signed_in() {
    let world = World::new();
    let (url, mut browser) = (App::register(&world).authorize_url(&[]), world.browser(OWNER));
    let first = browser.open(&url).expect(200);
    assert!(first.text().contains("Test agent") && first.text().contains(REDIRECT));
    browser.allow_all(&url).expect(303);

    let again = browser.open(&url).expect(200).text();
    for fact in ["Test agent", "Access goes to agent.example.org", "default Your role: owner", OWNER] {
        assert!(again.contains(fact), "{fact} is not in: {again}");
    }
}

#[test]
fn only_s256_codes_for_our_own_resources_are_offered() {
    let world = World::empty(&[]);
    let app = App::register_with(&world, json!({"redirect_uris": [REDIRECT, "http://127.0.0.1/cb"]}));
    for (change, error) in [
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", "short"), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://other.example.org/mcp"), "invalid_target"),
        (("resource", "https://edit.example.com/token"), "invalid_target"),
    ] {
        let back = world.get(&app.authorize_url(&[change, ("redirect_uri", "http://127.0.0.1:7/cb")]));
        let answer = ["error", "state", "iss"].map(|name| back.redirected(name).unwrap());
        assert_eq!(answer, [error, "the-state", ORIGIN]);

        // Anyone can register a web address, so no link of ours bounces there by itself.
        let page = world.get(&app.authorize_url(&[change])).expect(400);
        assert!(page.attributes("main a", "href")[0].starts_with(&format!("{REDIRECT}?error={error}")));
    }
    world.get(&format!("{}&client_id=another", app.authorize_url(&[]))).expect(400);
    world.get(&app.authorize_url(&[("state", &"s".repeat(3_000))])).expect(400);
}

#[test]
fn a_person_picks_the_site_and_gets_only_ticked_scopes_that_their_role_there_can_use() {
    let world = World::new();
    world.create_site("blog", "default");
    world.create_site("closed", "default");
    let email = world.member(Role::Publisher);
    world.set_role("blog", &email, Some(Role::Viewer));
    let (app, mut browser) = (App::register(&world), world.browser(&email));
    let mut answer = |changes: &[(&str, &str)]| {
        let page = browser.reach_consent(&app.authorize_url(&[]));
        assert_eq!(page.attributes("[name=site]", "value"), ["blog", "default"]);
        browser.allow(&page, changes)
    };
    for (changes, site, scope) in [
        (&[][..], "default", "site.read site.write site.publish site.audience"),
        (&[("scope", "site.read"), ("scope", "site.write")], "default", "site.read site.write"),
        (&[("scope", "site.read"), ("scope", "site.admin")], "default", "site.read"),
        (&[("site", "blog")], "blog", "site.read"),
    ] {
        let tokens = Tokens::from(app.redeem(&answer(changes).redirected("code").unwrap(), &[]));
        assert!(world.works(&tokens.access));
        assert_eq!((world.tenant.take_calls().pop().unwrap().0.site.as_str(), &*tokens.scope), (site, scope));
    }
    answer(&[("site", "closed")]).expect(403);
    answer(&[("scope", "")]).expect(400);
}

#[test]
fn a_viewer_is_offered_only_reading_and_no_mcp_client_is_offered_admin() {
    let world = World::new();
    let app = App::register(&world);
    let offered = |email: &str, scope| {
        let page = world.browser(email).reach_consent(&app.authorize_url(&[("scope", scope)]));
        [page.attributes("[name=scope]", "value"), page.attributes("[name=scope][checked]", "value")]
            .map(|all| all.join(" "))
    };
    assert_eq!(offered(&world.member(Role::Viewer), "site.write"), ["site.read", "site.read"]);
    assert_eq!(
        offered(OWNER, "site.admin site.write"),
        ["site.read site.write site.publish site.audience", "site.write"]
    );
}

#[test]
fn a_sites_own_url_offers_that_site_alone() {
    let world = World::new();
    world.create_site("docs", "default");
    let url = App::register(&world).authorize_url(&[("resource", &world.url("/sites/docs/mcp"))]);
    let mut browser = world.browser(OWNER);
    let page = browser.reach_consent(&url);
    assert_eq!(page.attributes("[name=site]", "value"), ["docs"]);
    browser.allow(&page, &[("site", "default")]).expect(403);

    let outsider = world.browser(&world.member(Role::Editor)).reach_consent(&url).expect(403);
    assert!(outsider.attributes("main a", "href")[0].contains("error=access_denied"));
}

#[test]
fn declining_tells_the_client_and_makes_no_grant() {
    let world = World::new();
    let (grants, mut browser) = (world.database.count("oauth_grants"), world.browser(OWNER));
    let page = browser.reach_consent(&App::register(&world).authorize_url(&[]));
    let back = browser.allow(&page, &[("decision", "deny")]);
    assert_eq!((back.redirected("error").unwrap().as_str(), back.redirected("code")), ("access_denied", None));
    assert_eq!(world.database.count("oauth_grants"), grants);
}

#[test]
fn one_consent_gives_one_connection_however_often_it_is_sent() {
    let world = World::new();
    let (app, mut browser) = (App::register(&world), world.browser(OWNER));
    let page = browser.reach_consent(&app.authorize_url(&[]));
    let codes = [(); 2].map(|()| browser.allow(&page, &[]).redirected("code").unwrap());
    browser.allow(&page, &[("scope", "site.read")]).expect(400);
    assert_eq!(codes.map(|code| app.redeem(&code, &[]).status()), [200, 400]);
    browser.allow(&page, &[]).expect(400);
}

#[test]
fn consent_cannot_be_framed_or_sent_from_elsewhere() {
    let world = World::new();
    let (url, mut browser) = (App::register(&world).authorize_url(&[]), world.browser(OWNER));
    let page = browser.reach_consent(&url);
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert_eq!(page.header("x-frame-options"), "DENY");

    for header in [("origin", "https://agent.example.org"), ("origin", "null"), ("sec-fetch-site", "same-site")] {
        browser.headers = vec![(header.0, header.1.to_owned())];
        browser.allow(&page, &[]).expect(403);
    }
    browser.headers.clear();
    browser.allow(&page, &[("form_token", "")]).expect(403);
    // A page that was served to another sign-in, even the same person's.
    browser.allow(&world.browser(OWNER).reach_consent(&url), &[]).expect(403);
    world.browser(OWNER).allow(&page, &[]).expect(401);
    browser.allow(&page, &[]).expect(303);
}

#[test]
fn the_page_lists_a_persons_own_grants_and_revokes_only_those() {
    let world = World::new();
    let email = world.member(Role::Editor);
    let (tokens, mut browser) = (world.connect(&email, "/mcp"), world.browser(&email));
    let page = browser.reach_consent(&App::register(&world).authorize_url(&[]));
    let [grant] = &page.attributes("[name=grant]", "value")[..] else { panic!("{}", page.text()) };

    let mut other = world.browser(OWNER);
    let home = other.sign_in();
    other.submit(&home, "li:first-child form[action='/disconnect']", &[("grant", grant)]).expect(200);
    assert!(world.works(&tokens.access));

    let after = browser.submit(&page, "form[action='/disconnect']", &[]);
    assert!(after.has("[name=question]") && !after.has("[name=grant]"));
    assert!(!world.works(&tokens.access));
}

#[test]
fn a_clients_name_stays_text_on_every_page() {
    let world = World::new();
    let name = r#""><script>alert(1)</script>"#;
    let (app, mut browser) = (App::register_with(&world, json!({"client_name": name})), world.browser(OWNER));
    let sign_in = browser.open(&app.authorize_url(&[]));
    app.connect(&mut browser, &[]);
    for page in [sign_in, browser.open(&app.authorize_url(&[])), browser.open("/")] {
        assert!(page.text().contains(name) && !page.has("script"));
    }
}

#[test]
fn an_invitation_from_another_tenant_does_not_pick_its_site_for_a_person() {
    let world = World::empty(&[]);
    for (site, picked) in [("mine", vec!["mine"]), ("aaa", vec![])] {
        world.create_site(site, site);
        world.set_role(site, "bob@example.com", Some(Role::Owner));
        let page = world.browser("bob@example.com").reach_consent(&App::register(&world).authorize_url(&[]));
        assert_eq!(page.attributes("input[name=site][checked]", "value"), picked);
    }
    world.admin(&world.login("bob@example.com"), "/sites", json!({"name": "default", "tenant": "mine"})).expect(403);
}
