//! What a call at `/mcp` costs, carries and reveals.

use serde_json::{Value, json};
use shared::{
    access::{Channel, Role},
    command::Operation,
    tools::RESOURCES,
};
use strum::VariantArray;

use super::world::*;

fn refusal(reply: &Reply) -> String {
    let result = reply.json()["result"].take();
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap().to_owned()
}

fn listed(world: &World, token: &str) -> Vec<Value> {
    let tools = world.rpc(token, "/mcp", "tools/list", json!({})).json()["result"]["tools"].take();
    tools.as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
}

#[test]
fn each_tool_call_makes_one_query_and_one_tenant_call_allowed_or_not() {
    let world = World::new();
    let tools = Operation::VARIANTS.iter().filter_map(|operation| operation.tool()).map(|tool| tool.name);
    for email in [OWNER, &world.member(Role::Viewer)] {
        let token = world.connect(email, "/mcp").access;
        for name in tools.clone().chain(["no_such_tool".into()]) {
            let _earlier = (world.database.statements.take(), world.tenant.take_calls());
            world.tool(&token, &name).expect(200);
            assert_eq!((world.database.statements.take().len(), world.tenant.take_calls().len()), (1, 1), "{name}");
        }
    }
}

#[test]
fn the_query_of_a_call_scans_no_table() {
    let world = World::new();
    assert!(world.works(&world.connect(OWNER, "/mcp").access));
    let query = world.database.statements.take().pop().unwrap();
    for step in world.database.select(&format!("EXPLAIN QUERY PLAN {query}")) {
        let detail = step["detail"].as_str().unwrap();
        assert!(detail.starts_with("SEARCH") && !detail.contains("AUTOMATIC"), "{detail}");
    }
}

#[test]
fn the_grant_comes_from_the_credential_and_the_arguments_pass_untouched() {
    let world = World::new();
    world.create_site("other", "other");
    let token = world.connect(&world.member(Role::Editor), "/mcp").access;
    let arguments = r#"{ "tenant":"other", "site":"other", "role":"owner", "n":1.50 }"#;
    let message = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"search","arguments":{arguments}}}}}"#
    );
    world.call("POST", "/mcp").bearer(&token).bytes(message).expect(200);

    let (grant, sent) = world.tenant.take_calls().pop().unwrap();
    assert_eq!(sent, arguments);
    assert_eq!((grant.tenant.as_str(), grant.site.as_str(), &*grant.issuer), ("default", "default", ORIGIN));
    assert_eq!((&*grant.caller.name, &*grant.caller.client), ("editor@example.com", "Test agent"));
    assert_eq!((grant.caller.channel, grant.decides, grant.expires), (Channel::Mcp, None, world.gateway.now() + 30));
}

#[test]
fn a_demotion_refuses_the_very_next_call_and_the_refusal_is_audited() {
    let world = World::new();
    let email = world.member(Role::Editor);
    let token = world.connect(&email, "/mcp").access;
    assert_eq!(world.tool(&token, "edit_content").json()["result"]["isError"], Value::Null);
    world.set_role("default", &email, Some(Role::Viewer));
    assert!(refusal(&world.tool(&token, "edit_content")).starts_with("FORBIDDEN: edit_content needs the role editor"));

    let (grant, record) = world.tenant.take_calls().pop().unwrap();
    assert_eq!(grant.operation, Operation::RecordRefusal);
    assert!(record.starts_with(r#"{"operation":"edit_content","refusal":{"code":"FORBIDDEN""#), "{record}");
}

#[test]
fn a_missing_scope_is_a_403_that_names_what_to_ask_for() {
    let world = World::new();
    let token = App::register(&world).connect(&mut world.browser(OWNER), &[("scope", "site.read")]).access;
    let reply = world.tool(&token, "publish_content").expect(403);
    let challenge = reply.header("www-authenticate");
    assert!(
        challenge.contains(r#"error="insufficient_scope""#) && challenge.contains(r#"scope="site.read site.publish""#)
    );
}

#[test]
fn discovery_follows_role_scope_and_policy_but_authorizes_nothing() {
    let world = World::new();
    let owner = world.connect(OWNER, "/mcp").access;
    let viewer = world.connect(&world.member(Role::Viewer), "/mcp").access;
    let reader = App::register(&world).connect(&mut world.browser(OWNER), &[("scope", "site.read")]).access;
    let sees = |token: &str, name: &str| listed(&world, token).contains(&name.into());
    assert_eq!([&owner, &viewer, &reader].map(|token| sees(token, "edit_content")), [true, false, false]);
    assert_eq!([&owner, &viewer, &reader].map(|token| sees(token, "search")), [true; 3]);

    world.tenant.state().disabled = vec![Operation::EditContent];
    assert!(!sees(&owner, "edit_content"));
    world.tool(&owner, "edit_content");
    assert_eq!(
        world.tenant.take_operations().pop(),
        Some(Operation::EditContent),
        "the policy is the tenant's to apply"
    );
}

#[test]
fn a_resource_is_guarded_like_a_tool() {
    let world = World::new();
    let (_, audit) = RESOURCES.iter().find(|(operation, _)| *operation == Operation::ReadAudit).unwrap();
    for (email, is_allowed) in [(OWNER, true), (&world.member(Role::Publisher), false)] {
        let token = world.connect(email, "/mcp").access;
        assert_eq!(world.rpc(&token, "/mcp", "resources/list", json!({})).0.body.contains(&*audit.uri), is_allowed);
        let read = world.rpc(&token, "/mcp", "resources/read", json!({"uri": audit.uri})).json();
        assert_eq!(read["result"]["contents"].is_array(), is_allowed);
    }
}

#[test]
fn malformed_and_oversized_requests_reach_no_tenant() {
    let world = World::new();
    let token = world.connect(OWNER, "/mcp").access;
    for (body, status, code) in
        [(b"{".to_vec(), 400, -32700), (vec![0xff], 400, -32700), (vec![b' '; 131_073], 413, -32600)]
    {
        assert_eq!(world.call("POST", "/mcp").bearer(&token).bytes(body).expect(status).json()["error"]["code"], code);
    }
    assert_eq!(world.tenant.take_operations(), []);
}

#[test]
fn a_tenants_refusal_is_passed_on_and_its_failure_is_unavailable() {
    let world = World::new();
    let token = world.connect(OWNER, "/mcp").access;
    for (status, body, told) in [
        (409, r#"{"code":"CONFLICT","message":"it moved"}"#, "CONFLICT: it moved"),
        (401, r#"{"code":"UNAUTHENTICATED","message":"bad grant"}"#, "UNAVAILABLE"),
        (500, "a stack trace", "UNAVAILABLE"),
    ] {
        world.tenant.state().scripted = Some((Operation::Search, status, body.to_owned()));
        assert!(refusal(&world.tool(&token, "search")).starts_with(told));
    }
}

#[test]
fn when_d1_is_down_nothing_is_allowed_and_no_one_is_signed_out() {
    let world = World::new();
    let token = world.connect(OWNER, "/mcp").access;
    world.database.is_down.set(true);
    assert_eq!(world.tool(&token, "search").expect(503).header("www-authenticate"), "");
    assert_eq!(world.tenant.take_operations(), []);
}

#[test]
fn an_isolated_tenant_is_unavailable_until_its_worker_is_ready() {
    let world = World::empty(&[]);
    world.tenant.state().is_isolated = true;
    world.create_site("default", "acme");
    let token = world.connect(OWNER, "/mcp").access;
    assert!(refusal(&world.tool(&token, "search")).starts_with("UNAVAILABLE"));
    assert_eq!(world.tenant.take_operations(), []);
    world.admin(&world.login(OWNER), "/tenants/acme", json!({"ready": true})).expect(200);
    assert!(world.works(&token));
}
