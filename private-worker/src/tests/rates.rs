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
        ("GET", "/"),
        ("GET", "/sites/default"),
        ("GET", "/admin/sites"),
    ] {
        let call = world.call(method, path).header("cookie", "__Host-pressgate-session=made-up").bearer("pgd_made-up");
        let reply = call.form(&[("grant_type", "refresh_token"), ("refresh_token", "made-up"), ("client_id", "a")]);
        assert_eq!(reply.status(), 429, "{path}");
    }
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
    assert_eq!(ask("/", "192.0.2.1"), 200);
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
fn a_flood_with_a_revoked_refresh_token_stops_nothing_else_of_its_persons() {
    let world = World::new();
    let app = App::register(&world);
    let [stolen, kept] = [(); 2].map(|()| app.connect(&mut world.browser(OWNER), &[]).refresh);
    let revoke = || world.call("POST", "/revoke").form(&[("token", &stolen)]).status();
    world.limiter.allow(1);
    assert_eq!([revoke(), revoke()], [200, 429]);
    world.database.statements.take();
    let refused = (0..100).filter(|_| app.refresh(&stolen, &[("client_id", "")]).status() == 429).count();
    assert!(refused >= 80 && world.database.statements.take().len() <= 40, "{refused}");
    assert!(world.works(&Tokens::from(app.refresh(&kept, &[])).access));
}

#[test]
fn a_limiter_that_fails_stops_no_one() {
    let world = World::new();
    world.limiter.allow(0);
    world.limiter.is_down.set(true);
    assert!(world.works(&world.connect(OWNER, "/mcp").access));
}
