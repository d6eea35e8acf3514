//! Habits of real clients, each of which has broken some server's sign-in.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::json;
use shared::access::Role;

use super::world::*;

const DOCUMENT: &str = "https://agent.example.org/client.json";
const MCP_SCOPES: &str = "site.read site.write site.publish site.audience";

#[test]
fn a_loopback_redirect_may_have_any_port_but_nothing_else_may_differ() {
    let world = World::new();
    let listed =
        ["http://localhost/callback", "http://127.0.0.1:33418", "http://[::1]:1/cb", "http://app.localhost/", REDIRECT];
    let app = App::register_with(&world, json!({"redirect_uris": listed}));
    for uri in
        ["http://localhost:53117/callback", "http://127.0.0.1:9/", "http://[::1]:8080/cb", "http://app.localhost:1355/"]
    {
        let back = world.browser(OWNER).allow_all(&app.authorize_url(&[("redirect_uri", uri)]));
        assert!(back.header("location").starts_with(&format!("{uri}?code=")), "{uri}");
        assert!(
            world.works(&Tokens::from(app.redeem(&back.redirected("code").unwrap(), &[("redirect_uri", uri)])).access)
        );
    }
    for uri in [
        "http://localhost:53117/other",
        "http://localhost:53117/callback?x=1",
        "http://localhost:53117/x/../callback",
        "http://127.0.0.1:53117/callback",
        "http://app.localhost/callback",
        "https://localhost/callback",
        "http://localhost.example.org/callback",
        "http://localhost:1@example.org/callback",
        "https://agent.example.org:8443/callback",
        "https://agent.example.org/callback/",
    ] {
        assert_eq!(world.get(&app.authorize_url(&[("redirect_uri", uri)])).expect(400).header("location"), "", "{uri}");
    }
}

#[test]
fn a_document_may_list_grants_that_we_do_not_offer() {
    let world = World::new();
    let grants = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:jwt-bearer"];
    let app = App::with_document(&world, DOCUMENT, json!({"grant_types": grants}));
    assert!(world.works(&app.connect(&mut world.browser(OWNER), &[]).access));
}

#[test]
fn a_client_that_asks_for_the_device_grant_is_registered_with_the_grants_that_we_offer() {
    let world = World::new();
    let grants = ["urn:ietf:params:oauth:grant-type:device_code", "authorization_code"];
    let app = App::register_with(&world, json!({"grant_types": grants}));
    assert_eq!(app.registration["grant_types"], json!(["authorization_code", "refresh_token"]));
}

#[test]
fn a_client_that_prefers_private_key_jwt_gets_a_method_that_both_sides_have() {
    let world = World::new();
    let methods = json!({
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["private_key_jwt", "none"],
    });
    let registered = App::register_with(&world, methods.clone());
    assert_eq!(registered.registration["token_endpoint_auth_method"], "none");
    for app in [registered, App::with_document(&world, DOCUMENT, methods)] {
        assert!(world.works(&app.connect(&mut world.browser(OWNER), &[]).access));
    }
}

#[test]
fn a_refresh_without_a_resource_keeps_the_audience() {
    let world = World::new();
    let app = App::register(&world);
    let first = app.connect(&mut world.browser(OWNER), &[("resource", &world.url("/sites/default/mcp"))]);
    let next = Tokens::from(app.refresh(&first.refresh, &[]));
    world.rpc(&next.access, "/sites/default/mcp", "ping", json!({})).expect(200);
    world.rpc(&next.access, "/mcp", "ping", json!({})).expect(401);
}

#[test]
fn resources_are_compared_in_canonical_form() {
    let world = World::new();
    let app = App::register(&world);
    for resource in
        ["https://edit.example.com/mcp?utm=1", "https://EDIT.example.com:443/mcp/", "https://edit.example.com/"]
    {
        let code = app.code(&mut world.browser(OWNER), &[("resource", resource)]);
        assert!(world.works(&Tokens::from(app.redeem(&code, &[("resource", resource)])).access), "{resource}");
    }
}

#[test]
fn a_resource_or_an_unknown_parameter_may_come_twice() {
    let world = World::new();
    let (app, mcp, admin) = (App::register(&world), world.url("/mcp"), world.url("/admin"));
    for second in [&mcp, &format!("{mcp}/"), ORIGIN] {
        let twice = [("resource", &*mcp), ("resource", second), ("audience", "a"), ("audience", "b")];
        let tokens = Tokens::from(app.redeem(&app.code(&mut world.browser(OWNER), &twice), &twice));
        assert!(world.works(&tokens.access));
        world.rpc(&tokens.access, "/sites/default/mcp", "ping", json!({})).expect(401);
    }
    let both = [("resource", &*mcp), ("resource", &*admin)];
    assert!(
        world.get(&app.authorize_url(&both)).expect(400).attributes("a", "href").concat().contains("invalid_target")
    );
    assert_eq!(app.redeem(&app.code(&mut world.browser(OWNER), &[]), &both).error(), "invalid_target");
}

#[test]
fn a_multipart_form_is_refused_by_name() {
    let body = "--x\r\nContent-Disposition: form-data; name=\"grant_type\"\r\n\r\nrefresh_token\r\n--x--\r\n";
    let reply = World::empty(&[]).call("POST", "/token").bytes(body).expect(400);
    assert!(reply.json()["error_description"].as_str().unwrap().contains("x-www-form-urlencoded"));
}

#[test]
fn consent_says_how_long_it_lasts_and_warns_of_a_program_that_no_one_can_vouch_for() {
    let world = World::new();
    for (uri, is_warned) in [(REDIRECT, false), ("http://localhost/cb", true)] {
        let url = App::with_document(&world, DOCUMENT, json!({"redirect_uris": [uri]}))
            .authorize_url(&[("redirect_uri", uri)]);
        let page = world.browser(OWNER).reach_consent(&url);
        assert_eq!((page.has(".warn"), page.text().contains("until 16 Apr 2030")), (is_warned, true));
    }
}

#[test]
fn each_metadata_url_names_the_resource_that_its_reader_was_given() {
    let world = World::new();
    for (suffix, path) in [("", "/mcp"), ("/mcp", "/mcp"), ("/sites/docs/mcp", "/sites/docs/mcp"), ("/admin", "/admin")]
    {
        let metadata = world.get(&format!("/.well-known/oauth-protected-resource{suffix}")).json();
        assert_eq!(
            (&metadata["resource"], &metadata["authorization_servers"]),
            (&world.url(path).into(), &json!([ORIGIN]))
        );
        assert_eq!(world.get(&format!("/.well-known/oauth-authorization-server{suffix}")).json()["issuer"], ORIGIN);
    }
    world.get("/.well-known/oauth-protected-resource/other").expect(404);
}

#[test]
fn every_redirect_carries_the_issuer_byte_for_byte() {
    let world = World::new();
    let (app, mut browser) = (App::register(&world), world.browser(OWNER));
    let issuer = world.get("/.well-known/oauth-authorization-server").json()["issuer"].clone();
    for decision in ["allow", "deny"] {
        let page = browser.reach_consent(&app.authorize_url(&[]));
        assert_eq!(browser.allow(&page, &[("decision", decision)]).redirected("iss").unwrap(), issuer);
    }
}

#[test]
fn unknown_scopes_are_dropped() {
    let world = World::new();
    let app = App::register(&world);
    for (asked, granted) in [
        ("openid email profile", MCP_SCOPES),
        ("openid offline_access site.read", "site.read"),
        ("site.read,site.write", "site.read site.write"),
    ] {
        let tokens = app.connect(&mut world.browser(OWNER), &[("scope", asked)]);
        assert_eq!(Tokens::from(app.refresh(&tokens.refresh, &[("scope", asked)])).scope, granted);
    }
}

#[test]
fn the_scope_of_a_registration_limits_nothing() {
    let world = World::new();
    for metadata in [json!({}), json!({"scope": ""}), json!({"scope": "site.read"}), json!({"scope": null})] {
        let app = App::register_with(&world, metadata);
        assert_eq!(app.connect(&mut world.browser(OWNER), &[("scope", MCP_SCOPES)]).scope, MCP_SCOPES);
    }
}

#[test]
fn the_first_consent_offers_all_that_the_role_allows() {
    let world = World::new();
    let challenge = world.call("POST", "/mcp").send().expect(401);
    assert!(challenge.header("www-authenticate").ends_with(&format!(r#"scope="{MCP_SCOPES}""#)));
    let url = App::register(&world).authorize_url(&[("scope", "site.read")]);
    let page = world.browser(&world.member(Role::Publisher)).reach_consent(&url);
    assert_eq!(page.attributes("[name=scope]", "value").join(" "), MCP_SCOPES);
    assert_eq!(page.attributes("[name=scope][checked]", "value"), ["site.read"]);
}

#[test]
fn the_consent_form_redirects_with_303() {
    let world = World::new();
    let back = world.browser(OWNER).allow_all(&App::register(&world).authorize_url(&[])).expect(303);
    assert!(back.header("location").starts_with(REDIRECT));
}

#[test]
fn no_form_action_policy_stands_between_a_form_and_its_redirect() {
    let world = World::new();
    let (url, mut browser) = (App::register(&world).authorize_url(&[]), world.browser(OWNER));
    for page in [browser.open(&url), browser.reach_consent(&url)] {
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && !policy.contains("form-action"), "{policy}");
    }
}

#[test]
fn a_client_in_a_web_page_can_reach_and_read_all_that_it_needs() {
    let world = World::new();
    for (method, path) in [
        ("GET", "/.well-known/oauth-protected-resource/mcp"),
        ("GET", "/.well-known/oauth-authorization-server"),
        ("GET", "/.well-known/openid-configuration"),
        ("POST", "/register"),
        ("POST", "/token"),
        ("POST", "/revoke"),
        ("POST", "/mcp"),
        ("POST", "/sites/default/mcp"),
    ] {
        let preflight = world.call("OPTIONS", path).send().expect(204);
        assert!(preflight.header("access-control-allow-methods").contains(method));
        assert!(preflight.header("access-control-allow-headers").contains("authorization"));
        for reply in [preflight, world.call(method, path).header("origin", "https://agent.example.org").send()] {
            assert_eq!(reply.header("access-control-allow-origin"), "*", "{path}");
        }
    }
    assert_eq!(world.call("POST", "/mcp").send().header("access-control-expose-headers"), "WWW-Authenticate");
    for path in ["/", "/authorize", "/admin/sites"] {
        assert_eq!(world.call("OPTIONS", path).send().expect(405).header("access-control-allow-origin"), "");
    }
}

#[test]
fn lists_in_2026_carry_private_cache_hints() {
    let world = World::new();
    let token = world.connect(OWNER, "/mcp").access;
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for method in ["server/discover", "tools/list", "resources/list", "resources/templates/list"] {
        let call = world.call("POST", "/mcp").bearer(&token).header("mcp-protocol-version", "2026-07-28");
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": meta}});
        let result = call.header("mcp-method", method).json(&message).json()["result"].take();
        assert_eq!((&result["cacheScope"], &result["ttlMs"]), (&json!("private"), &json!(0)), "{method}");
    }
}

#[test]
fn each_site_has_a_url_of_its_own() {
    let world = World::new();
    world.create_site("docs", "default");
    let connections =
        ["default", "docs"].map(|site| (site, world.connect(OWNER, &format!("/sites/{site}/mcp")).access));
    for (site, token) in connections {
        world.rpc(&token, &format!("/sites/{site}/mcp"), "tools/call", json!({"name": "search"})).expect(200);
        assert_eq!(world.tenant.take_calls().pop().unwrap().0.site.as_str(), site);
    }
}

#[test]
fn a_client_that_names_no_resource_reaches_the_picked_site_by_either_url() {
    let world = World::new();
    world.create_site("docs", "default");
    let token = App::register(&world).connect(&mut world.browser(OWNER), &[("resource", "")]).access;
    for (path, status) in [("/mcp", 200), ("/mcp/", 200), ("/sites/default/mcp", 200), ("/sites/docs/mcp", 401)] {
        world.rpc(&token, path, "ping", json!({})).expect(status);
    }
    world.call("GET", "/admin/sites").bearer(&token).send().expect(401);
}

#[test]
fn a_client_may_probe_with_get_and_spell_bearer_as_it_likes() {
    let world = World::new();
    let metadata = world.url("/.well-known/oauth-protected-resource/sites/default/mcp");
    assert!(world.get("/sites/default/mcp").expect(401).header("www-authenticate").contains(&metadata));
    let header = format!("bearer  {}", world.connect(OWNER, "/mcp").access);
    world.call("GET", "/mcp").header("authorization", &header).send().expect(405);
}

#[test]
fn a_client_may_send_json_or_an_empty_basic_password_to_the_token_endpoint() {
    let world = World::new();
    let app = App::with_document(&world, DOCUMENT, json!({}));
    let code = app.code(&mut world.browser(OWNER), &[]);
    let body = json!({"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, "scope": null});
    let basic = format!("Basic {}", STANDARD.encode(format!("{DOCUMENT}:")));
    assert!(
        world.works(&Tokens::from(world.call("POST", "/token").header("authorization", &basic).json(&body)).access)
    );
}

#[test]
fn a_native_application_keeps_its_own_scheme_query_and_long_state() {
    let world = World::new();
    let state = format!("{}&=+ é", "s".repeat(2_000));
    for uri in
        ["cursor://anysphere.cursor-mcp/oauth/callback", "com.example.app:/callback", "https://a.example.org/?t=1"]
    {
        let app = App::register_with(&world, json!({"redirect_uris": [uri]}));
        let back = world.browser(OWNER).allow_all(&app.authorize_url(&[("redirect_uri", ""), ("state", &state)]));
        assert!(back.header("location").starts_with(uri));
        assert_eq!(back.redirected("state").unwrap(), state);
    }
}

#[test]
fn a_client_that_outlived_its_registration_is_told_to_register_again() {
    let world = World::new();
    let (registered, documented) = (App::register(&world), App::with_document(&world, DOCUMENT, json!({})));
    let tokens = [&registered, &documented].map(|app| app.connect(&mut world.browser(OWNER), &[]).refresh);
    world.wait(30 * DAY);
    assert_eq!(registered.refresh(&tokens[0], &[]).error(), "invalid_grant");
    world.wait(180 * DAY);
    assert_eq!(registered.refresh(&tokens[0], &[]).expect(401).error(), "invalid_client");
    let basic = format!("Basic {}", STANDARD.encode(format!("{}:", registered.id)));
    let form = [("grant_type", "refresh_token"), ("refresh_token", &tokens[0])];
    assert_eq!(world.call("POST", "/token").header("authorization", &basic).form(&form).error(), "invalid_client");
    assert_eq!(documented.refresh(&tokens[1], &[]).error(), "invalid_grant");
}

#[test]
fn a_local_gateway_answers_to_localhost_too() {
    let world = World::with(&[("ORIGIN", "http://127.0.0.1:8788")]);
    let metadata_url = "http://localhost:8788/.well-known/oauth-protected-resource/mcp";
    assert!(world.get("http://localhost:8788/mcp").header("www-authenticate").contains(metadata_url));
    assert_eq!(world.get(metadata_url).json()["resource"], "http://localhost:8788/mcp");

    let app = App::register(&world);
    let url = format!("http://localhost:8788{}", app.authorize_url(&[("resource", "http://localhost:8788/mcp")]));
    let code = world.browser(OWNER).allow_all(&url).redirected("code").unwrap();
    assert!(world.works(&Tokens::from(app.redeem(&code, &[])).access));

    let by_another_name = world.get("http://other.example.org:8788/.well-known/oauth-protected-resource/mcp");
    assert_eq!(by_another_name.json()["resource"], "http://127.0.0.1:8788/mcp");
}
