//! What takes access away holds without the tenant, which hears of it later.

use serde_json::{Value, json};
use shared::{
    access::{Channel, Role},
    command::{Command, Operation},
};

use super::world::*;
use crate::control::notices::AT_ONCE;

fn heard(world: &World) -> Vec<Value> {
    let calls = world.tenant.take_calls().into_iter();
    let told = calls.map(|(grant, arguments)| {
        Command::parse(grant.operation, &arguments).unwrap();
        json!([grant.site, grant.caller.name, grant.caller.channel, serde_json::from_str::<Value>(&arguments).unwrap()])
    });
    told.collect()
}

#[test]
fn every_revocation_holds_while_the_tenant_is_down_and_is_audited_once_it_is_up() {
    let world = World::new();
    let (email, login) = (world.member(Role::Editor), world.login(OWNER));
    let (agent, deploy_token) = (world.connect(&email, "/mcp").access, world.deploy_token("default", "ci", true));
    assert!(world.works(&agent));
    let actor = world.tenant.take_calls().pop().unwrap().0.caller.actor;
    world.tenant.state().down = vec!["default"];

    let mut browser = world.browser(OWNER);
    let page = browser.allow_all("/sites/default/access").expect(200);
    browser.submit(&page, "form[action$='/tokens/revoke']", &[("label", "ci")]).expect(200);
    world.call("GET", "/admin/sites").bearer(&deploy_token).send().expect(401);
    world.admin(&login, "/sites/default/members", json!({"email": email, "role": null})).expect(200);
    world.tool(&agent, "search").expect(401);
    world.admin(&login, "/sites/default/members", json!({"email": email, "role": "viewer"})).expect(503);

    world.tick();
    world.tenant.state().down.clear();
    world.tick();
    world.tick();
    assert_eq!(
        heard(&world),
        [
            json!(["default", OWNER, Channel::Browser, {"revoke_token": {"label": "ci"}}]),
            json!(["default", OWNER, Channel::Cli, {"reduce_role": {"email": email, "role": null}}]),
            json!(["default", "Pressgate", Channel::Gateway, {"actor": actor, "role": null}]),
        ]
    );
    assert_eq!(world.database.count("notices"), 0);
}

#[test]
fn a_tenant_that_hangs_holds_up_no_revocation_for_long() {
    let world = World::new();
    let (email, login) = (world.member(Role::Editor), world.login(OWNER));
    let mut browser = world.browser(OWNER);
    browser.sign_in();
    world.browser(&email).sign_in();
    world.tenant.take_calls();
    world.tenant.state().hangs = true;

    assert!(browser.open("/sites/default/access").expect(200).text().contains(&email));
    world.call("GET", "/admin/sites/default/access").bearer(&login).send().expect(200);
    for status in [200, 404] {
        let started = world.gateway.now();
        world.admin(&login, "/sites/default/members", json!({"email": email, "role": null})).expect(status);
        assert_eq!(world.gateway.now() - started, 5);
    }

    world.wait(60);
    world.tick();
    world.tenant.state().hangs = false;
    world.wait(60);
    world.tick();
    assert_eq!(world.tenant.take_operations(), [Operation::ChangeAccess, Operation::RevokeRequests]);
}

#[test]
fn a_sites_making_is_in_its_audit_log_once_its_tenant_is_ready() {
    let world = World::empty(&[]);
    world.create_site("default", "default");
    assert_eq!(heard(&world), [json!(["default", OWNER, Channel::Cli, {"create_site": {}}])]);

    world.tenant.state().is_isolated = true;
    world.create_site("acme", "acme");
    world.admin(&world.login(OWNER), "/sites", json!({"name": "acme"})).expect(409);
    world.tick();
    assert_eq!(world.tenant.take_operations(), []);
    world.admin(&world.login(OWNER), "/tenants/acme", json!({"ready": true})).expect(200);
    world.tick();
    assert_eq!(heard(&world), [json!(["acme", OWNER, Channel::Cli, {"create_site": {}}])]);
}

#[test]
fn one_tenants_backlog_holds_up_no_other() {
    let world = World::new();
    let labels: Vec<_> = (0..2 * AT_ONCE).map(|n| n.to_string()).collect();
    labels.iter().for_each(|label| drop(world.deploy_token("default", label, false)));
    world.tenant.state().down = vec!["default", "zenith"];
    let login = world.login(OWNER);
    for label in labels {
        world.call("DELETE", &format!("/admin/sites/default/tokens/{label}")).bearer(&login).send().expect(200);
    }
    world.wait(1);
    world.create_site("zenith", "zenith");
    world.tenant.state().down = vec!["default"];
    world.tenant.take_calls();
    world.tick();
    assert_eq!(world.tenant.take_operations(), [Operation::ChangeAccess]);
}

#[test]
fn a_notice_that_someone_is_sending_is_left_to_them_for_a_minute() {
    let world = World::empty(&[]);
    world.tenant.state().down = vec!["default"];
    world.create_site("default", "default");
    world.tenant.state().down.clear();
    assert_eq!(pollster::block_on(crate::control::notices::claim(&world.gateway, None)).unwrap().len(), 1);
    for (wait, delivered) in [(59, 0), (1, 1)] {
        world.wait(wait);
        world.tick();
        assert_eq!(world.tenant.take_calls().len(), delivered);
    }
}
