//! A flood is refused before it reaches D1, and leaves the others served.

use serde_json::json;
use shared::access::Role;

use super::world::*;
use crate::throttle::CALLS_PER_CHARGE;

const ADDRESS: &str = "cf-connecting-ip";

#[test]
fn whatever_a_stranger_can_make_us_query_or_fetch_is_counted() {
    let world = World::new();
    let document = App::with_document(&world, "https://agent.example.org/client.json", json!({}));
    let (authorize, requests) = (document.authorize_url(&[]), world.internet.requests_to(""));
    world.limiter.allow(0);
    world.database.statements.take();
    for (method, path) in [
        ("GET", "/health"),
        ("POST", "/register"),
        ("POST", "/token"),
        ("GET", &authorize),
        ("POST", "/sign-in"),
        ("GET", "/callback"),
        ("GET", "/admin/sites"),
    ] {
        let call = world.call(method, path).header("cookie", "__Host-pressgate-session=made-up").bearer("pgd_made-up");
        let reply = call.form(&[("grant_type", "refresh_token"), ("refresh_token", "made-up"), ("client_id", "a")]);
        assert_eq!(reply.status(), 429, "{path}");
    }
    for (method, path, status) in [
        ("GET", "/", 200),
        ("GET", "/sites/default", 303),
        ("POST", "/sites/default/tokens/revoke", 401),
        ("POST", "/authorize", 401),
        ("POST", "/disconnect", 401),
        ("POST", "/sign-out", 401),
    ] {
        let call = world.call(method, path).header("cookie", "__Host-pressgate-session=made-up");
        assert_eq!(call.send().status(), status, "{path}");
    }
    world.wait(DAY);
    world.get("/sites/default").expect(429);
    assert_eq!((world.database.statements.take().len(), world.internet.requests_to("")), (0, requests));
    assert_eq!(App::try_register(&world, json!({})).error(), "too_many_requests");
}

#[test]
fn a_stranger_spends_only_the_count_of_their_own_network_and_kind_of_request() {
    let world = World::new();
    world.limiter.allow(1);
    let ask = |path, address| world.call("GET", path).header(ADDRESS, address).send().status();
    assert_eq!(
        ["2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:2::1"].map(|from| ask("/health", from)),
        [200, 429, 200]
    );
    assert_eq!(["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"].map(|from| ask("/health", from)), [200, 429, 200]);
    assert_eq!(ask("/callback", "192.0.2.1"), 400);
    assert!(!world.limiter.counts.take().keys().any(|key| key.contains("192.0")));
}

#[test]
fn a_runaway_agent_stops_only_its_own_persons_agents_and_can_be_revoked() {
    let world = World::new();
    let colleague = world.connect(&world.member(Role::Editor), "/mcp");
    let (runaway, login) = (world.connect(OWNER, "/mcp"), world.login(OWNER));
    let ping = |token: &str| world.rpc(token, "/mcp", "ping", json!({})).status();
    world.wait(60);
    world.limiter.allow(2);
    world.database.statements.take();
    let answered = (0..100).filter(|_| ping(&runaway.access) == 200).count();
    assert_eq!([answered, world.database.statements.take().len()], [3 * CALLS_PER_CHARGE as usize - 1; 2]);

    assert!(world.works(&colleague.access));
    world.call("GET", "/admin/sites").bearer(&login).send().expect(200);
    world.call("POST", "/revoke").form(&[("token", &runaway.access)]).expect(200);
    world.wait(60);
    assert_eq!(ping(&runaway.access), 401);
}

#[test]
fn a_revoked_access_token_spends_nothing_of_its_persons_count() {
    for endpoint in ["/mcp", "/admin"] {
        let world = World::new();
        let [revoked, kept] = [(); 2].map(|()| world.connect(OWNER, endpoint).access);
        // Another isolate revokes it.
        world.redeployed(&[]).call("POST", "/revoke").form(&[("token", &revoked)]).expect(200);
        let call = |token: &str| match endpoint {
            "/mcp" => world.rpc(token, "/mcp", "ping", json!({})).status(),
            _ => world.call("GET", "/admin/sites").bearer(token).send().status(),
        };
        world.limiter.allow(2);
        world.database.statements.take();
        let unauthorized = (0..100).filter(|_| call(&revoked) == 401).count();
        assert_eq!([unauthorized, world.database.statements.take().len()], [3, 3]);
        assert!((0..CALLS_PER_CHARGE).all(|_| call(&kept) == 200));
    }
}

#[test]
fn dead_refresh_tokens_share_their_addresses_count_and_stop_nothing_else() {
    let world = World::new();
    let app = App::register(&world);
    let [kept, dead @ ..] = [(); 4].map(|()| app.connect(&mut world.browser(OWNER), &[]).refresh);
    let revoke = |world: &World, token: &str| world.call("POST", "/revoke").form(&[("token", token)]).status();
    assert!(dead.iter().all(|token| revoke(&world.redeployed(&[]), token) == 200));
    let refresh = |token: &str| app.refresh(token, &[("client_id", "")]).status();
    world.limiter.allow(1);
    assert_eq!([refresh(&dead[0]), refresh(&dead[1]), revoke(&world, &dead[2])], [400, 400, 200]);
    assert_eq!(refresh(&dead[0]), 400);

    world.wait(60);
    world.database.statements.take();
    assert!(dead.iter().all(|token| [refresh(token), revoke(&world, token)] == [429; 2]));
    assert_eq!(world.database.statements.take().len(), 0);
    assert!(world.works(&Tokens::from(app.refresh(&kept, &[])).access));
}

#[test]
fn neither_a_neighbour_nor_a_stolen_cookie_keeps_an_owner_from_their_pages() {
    let world = World::new();
    let [mut owner, mut stolen] = [(); 2].map(|()| world.browser(OWNER));
    let home = owner.sign_in();
    stolen.sign_in();
    world.limiter.allow(3);
    assert!((0..10).all(|_| world.get("/sites/default/access").status() == 303));
    assert_eq!(world.browser(OWNER).sign_in().texts("h1"), home.texts("h1"));
    assert_eq!([(); 4].map(|()| stolen.open("/").status()), [200, 200, 200, 429]);

    owner.open("/sites/default/access").expect(200);
    owner.submit(&home, "form[action='/sign-out']", &[("everywhere", "yes")]).expect(200);
    assert_eq!(world.database.count("sessions WHERE digest NOTNULL"), 0);
}

#[test]
fn cookies_that_were_signed_out_share_their_addresses_count() {
    let world = World::new();
    let mut browsers = [(); 2].map(|()| world.browser(OWNER));
    browsers.iter_mut().for_each(|browser| drop(browser.sign_in()));
    world.database.select("UPDATE sessions SET digest = NULL");
    world.limiter.allow(2);
    let statuses = [(); 3].map(|()| browsers.each_mut().map(|browser| browser.open("/").status()));
    assert_eq!(statuses, [[200, 200], [200, 200], [429, 429]]);
}

#[test]
fn a_deploy_token_has_a_count_of_its_own_while_it_works() {
    let world = World::new();
    let [busy, quiet] = ["busy", "quiet"].map(|label| world.deploy_token("default", label, false));
    let call = |token: &str| world.call("GET", "/admin/sites").bearer(token).send().status();
    assert_eq!([call(&busy), call(&quiet)], [200, 200]);
    world.wait(60);
    world.limiter.allow(1);
    assert_eq!([call("pgd_made-up"), call("pgd_another")], [401, 429]);
    assert_eq!((0..100).filter(|_| call(&busy) == 200).count(), 2 * CALLS_PER_CHARGE as usize - 1);
    assert_eq!(call(&quiet), 200);

    world.database.select("DELETE FROM deploy_tokens");
    assert_eq!([call(&quiet), call(&quiet)], [401, 429]);
}

#[test]
fn a_limiter_that_fails_stops_no_one() {
    let world = World::new();
    world.limiter.allow(0);
    world.limiter.is_down.set(true);
    assert!(world.works(&world.connect(OWNER, "/mcp").access));
}
