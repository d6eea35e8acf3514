//! Who may do what, found by making every call as every caller, and kept in `tests/auth/matrix.txt`.
//!
//! After a change that is meant, run `UPDATE_MATRIX=1 ./x run cargo test -p private-worker matrix`
//! and read the difference.

use std::{env, fmt::Write, fs};

use serde_json::{Value, json};
use shared::{
    access::{Role, Scope},
    command::Operation,
    digest::Digest,
    tools::{RESOURCE_TEMPLATES, RESOURCES},
};
use strum::VariantArray;

use super::world::*;
use crate::{
    console::SiteRouteName,
    routes::{Route, RouteName},
};

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/auth/matrix.txt");

const LEGEND: &str = "\
# Made by private-worker/src/tests/matrix.rs, from real calls.
#
# A role's cell has a letter for each scope that by itself lets the call through to the tenant:
# r site.read, w site.write, p site.publish, u site.audience, a site.admin. A dash means that none does.
";

#[test]
fn the_matrix_is_as_checked_in() {
    let world = World::new();
    let matrix = [LEGEND.to_owned(), tools(&world), commands(&world), decisions(&world), routes()].join("\n");
    if env::var_os("UPDATE_MATRIX").is_some() {
        fs::write(SNAPSHOT, &matrix).unwrap();
    }
    let checked_in = fs::read_to_string(SNAPSHOT).unwrap();
    let new: Vec<_> = matrix.lines().filter(|line| !checked_in.lines().any(|old| old == *line)).collect();
    assert!(
        matrix == checked_in,
        "Who may do what has changed. If that is meant, run\n  \
         UPDATE_MATRIX=1 ./x run cargo test -p private-worker matrix\n{}",
        new.join("\n")
    );
}

/// For each role, a token for each single scope. Each is got as an owner and then demoted, so that
/// it can hold a scope that consent would not give that role.
fn tokens_by_role(world: &World, path: &str) -> Vec<Vec<(Scope, String)>> {
    let holder = |role: &Role| {
        let email = format!("{role}{}@example.com", path.replace('/', "-"));
        world.set_role("default", &email, Some(Role::Owner));
        let token = |&scope: &Scope| {
            let asked = [("resource", &*world.url(path)), ("scope", scope.into())];
            let tokens = App::register(world).connect(&mut world.browser(&email), &asked);
            (tokens.scope == scope.to_string()).then_some((scope, tokens.access))
        };
        let tokens = Scope::VARIANTS.iter().filter_map(token).collect();
        if *role != Role::Owner {
            world.set_role("default", &email, Some(*role));
        }
        tokens
    };
    Role::VARIANTS.iter().map(holder).collect()
}

fn reaches_tenant(world: &World, call: impl FnOnce() -> Reply) -> bool {
    world.tenant.take_calls();
    let reply = call();
    let is_let_through = reply.0.traces.iter().all(|trace| trace.code.is_none());
    let operations = world.tenant.take_operations();
    // Whichever it is, the tenant hears of it exactly once.
    assert!(matches!(operations[..], [only] if (only != Operation::RecordRefusal) == is_let_through), "{operations:?}");
    is_let_through
}

fn cells(world: &World, holders: &[Vec<(Scope, String)>], call: impl Fn(&str) -> Reply) -> Vec<String> {
    let letter = |scope: &Scope| match scope {
        Scope::Audience => 'u',
        _ => scope.to_string().replace("site.", "").remove(0),
    };
    let cell = |tokens: &Vec<(Scope, String)>| {
        let passing = tokens.iter().filter(|(_, token)| reaches_tenant(world, || call(token)));
        passing.map(|(scope, _)| letter(scope)).collect()
    };
    holders.iter().map(cell).collect()
}

fn yes(is_so: bool) -> String {
    if is_so { "yes" } else { "" }.to_owned()
}

fn table(title: &str, columns: &[&str], rows: impl IntoIterator<Item = (String, Vec<String>)>) -> String {
    let heading = (format!("[{title}]"), columns.iter().map(|&name| name.to_owned()).collect());
    let mut table = String::new();
    for (name, cells) in [heading].into_iter().chain(rows) {
        let cells = cells.iter().map(|cell| format!("{:11}", if cell.is_empty() { "-" } else { cell }));
        writeln!(table, "{name:40}{}", cells.collect::<String>().trim_end()).unwrap();
    }
    table
}

fn roles() -> Vec<&'static str> {
    Role::VARIANTS.iter().map(Into::into).collect()
}

fn tools(world: &World) -> String {
    let holders = tokens_by_role(world, "/mcp");
    let tools = Operation::VARIANTS
        .iter()
        .map(|operation| (operation.to_string(), cells(world, &holders, |token| world.tool(token, operation.into()))));
    let fixed = RESOURCES.iter().map(|(_, resource)| &*resource.uri);
    let resources = fixed.chain(RESOURCE_TEMPLATES.iter().map(|(_, template)| &*template.uri_template)).map(|name| {
        let uri = name.replace(['{', '}'], "");
        let read = |token: &str| world.rpc(token, "/mcp", "resources/read", json!({"uri": uri}));
        (name.to_owned(), cells(world, &holders, read))
    });
    [table("MCP tool", &roles(), tools), table("MCP resource", &roles(), resources)].join("\n")
}

fn commands(world: &World) -> String {
    let holders = tokens_by_role(world, "/admin");
    let deploy_tokens =
        [("imports", false), ("publishes", true)].map(|(label, may)| world.deploy_token("default", label, may));
    let rows = Operation::VARIANTS.iter().map(|operation| {
        let call = |token: &str| world.admin(token, &format!("/sites/default/commands/{operation}"), json!({}));
        let by_deploy_token = deploy_tokens.iter().map(|token| yes(reaches_tenant(world, || call(token))));
        (operation.to_string(), cells(world, &holders, call).into_iter().chain(by_deploy_token).collect())
    });
    table("Admin command", &[roles(), vec!["deploy", "+publish"]].concat(), rows)
}

fn decisions(world: &World) -> String {
    let browsers: Vec<_> = Role::VARIANTS.iter().map(|&role| signed_in(world, &world.member(role))).collect();
    let rows = Operation::VARIANTS.iter().map(|operation| {
        let decide = |(browser, form_token): &(Browser, String)| {
            let form = [("operation", operation.into()), ("decision", "deny"), ("form_token", &**form_token)];
            yes(reaches_tenant(world, || browser.call("POST", "/sites/default/requests/any").form(&form)))
        };
        (operation.to_string(), browsers.iter().map(decide).collect())
    });
    table("Deciding a request in the browser", &roles(), rows)
}

fn signed_in<'a>(world: &'a World, email: &str) -> (Browser<'a>, String) {
    let mut browser = world.browser(email);
    let form_token = browser.sign_in().attributes("[name=form_token]", "value").remove(0);
    (browser, form_token)
}

/// A request that would succeed for the right caller, where one can be written down. The match is
/// exhaustive, so a new route does not compile until it is here.
fn example(route: RouteName) -> (&'static str, &'static str, Value) {
    let none = json!({});
    match route {
        RouteName::Health => ("GET", "/health", none),
        RouteName::ResourceMetadata => ("GET", "/.well-known/oauth-protected-resource", none),
        RouteName::ServerMetadata => ("GET", "/.well-known/oauth-authorization-server", none),
        RouteName::Register => ("POST", "/register", json!({"redirect_uris": [REDIRECT]})),
        RouteName::Token => ("POST", "/token", json!({"grant_type": "refresh_token", "refresh_token": "unknown"})),
        RouteName::Revoke => ("POST", "/revoke", json!({"token": "unknown"})),
        RouteName::Mcp => ("POST", "/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})),
        RouteName::Stylesheet => ("GET", "/console.css", none),
        RouteName::Home => ("GET", "/", none),
        RouteName::SignIn => ("POST", "/sign-in", none),
        RouteName::Callback => ("GET", "/callback?state=unknown&code=0", none),
        RouteName::SignOut => ("POST", "/sign-out", none),
        RouteName::Authorize => ("GET", "/authorize?client_id=unknown", none),
        RouteName::Consent => ("POST", "/authorize", json!({"question": "unknown"})),
        RouteName::Disconnect => ("POST", "/disconnect", json!({"grant": "unknown"})),
        RouteName::Console => ("GET", "/sites/default", none),
        RouteName::ListSites => ("GET", "/admin/sites", none),
        RouteName::CreateSite => ("POST", "/admin/sites", json!({"name": "new", "tenant": "default"})),
        RouteName::SetTenantState => ("POST", "/admin/tenants/default", json!({"ready": true})),
        RouteName::ViewAccess => ("GET", "/admin/sites/default/access", none),
        RouteName::SetMember => {
            ("POST", "/admin/sites/default/members", json!({"email": "new@example.com", "role": "viewer"}))
        }
        RouteName::CreateToken => {
            let token = json!({"label": "new", "digest": Digest::of("new"), "days": 1, "may_publish": false});
            ("POST", "/admin/sites/default/tokens", token)
        }
        RouteName::RevokeToken => ("DELETE", "/admin/sites/default/tokens/spare", none),
        RouteName::Command => ("POST", "/admin/sites/default/commands/import_pages", none),
    }
}

fn console_example(route: SiteRouteName) -> (&'static str, &'static str, Value) {
    let (none, version) = (json!({}), json!({"version": "1", "expected_version": "2", "verdict": "approve"}));
    match route {
        SiteRouteName::Inbox => ("GET", "/sites/default", none),
        SiteRouteName::ShowRequest => ("GET", "/sites/default/requests/0", none),
        SiteRouteName::DecideRequest => {
            ("POST", "/sites/default/requests/0", json!({"operation": "publish_content", "decision": "deny"}))
        }
        SiteRouteName::CancelRequest => ("POST", "/sites/default/requests/0/cancel", none),
        SiteRouteName::Content => ("GET", "/sites/default/pages", none),
        SiteRouteName::Preview => ("GET", "/sites/default/pages/0", none),
        SiteRouteName::History => ("GET", "/sites/default/history", none),
        SiteRouteName::Compare => ("GET", "/sites/default/pages/0/compare", none),
        SiteRouteName::Restore => ("POST", "/sites/default/pages/0/restore", version),
        SiteRouteName::Review => ("POST", "/sites/default/pages/0/review", version),
        SiteRouteName::Publish => ("POST", "/sites/default/pages/0/publish", version),
        SiteRouteName::ShowPlan => ("GET", "/sites/default/plans/0", none),
        SiteRouteName::ReversePlan => ("POST", "/sites/default/plans/0/reverse", none),
        SiteRouteName::ApplyPlan => ("POST", "/sites/default/plans/0/apply", json!({"digest": "0"})),
        SiteRouteName::PublishPlan => ("POST", "/sites/default/plans/0/publish", none),
        SiteRouteName::Activity => ("GET", "/sites/default/activity", none),
        SiteRouteName::ExportActivity => ("GET", "/sites/default/activity.csv", none),
        SiteRouteName::Access => ("GET", "/sites/default/access", none),
        SiteRouteName::ChangeMember => {
            ("POST", "/sites/default/members", json!({"email": "new@example.com", "role": "viewer"}))
        }
        SiteRouteName::RemoveToken => ("POST", "/sites/default/tokens/revoke", json!({"label": "spare"})),
        SiteRouteName::Connect => ("GET", "/sites/default/connect", none),
    }
}

/// The status of each route for each kind of credential.
fn routes() -> String {
    let columns = ["nobody", "mcp", "deploy", "cli:O", "cli:V", "cli:X", "web:O", "web:V", "web:X"];
    let found = |(method, target, body): (&'static str, &'static str, Value)| {
        (Route::find(method, target.split('?').next().unwrap()).unwrap(), method, target, body)
    };
    let own = RouteName::VARIANTS.iter().filter(|&&name| name != RouteName::Console).map(|&name| {
        let example = found(example(name));
        assert_eq!(RouteName::from(&example.0), name);
        example
    });
    let of_console = SiteRouteName::VARIANTS.iter().map(|&name| {
        let example = found(console_example(name));
        assert!(matches!(&example.0, Route::Console(_, route) if SiteRouteName::from(route) == name));
        example
    });
    let rows = own.chain(of_console).map(|(route, method, target, body)| {
        let world = World::new();
        let agent = world.connect(OWNER, "/mcp").access;
        world.tool(&agent, "publish_content");
        world.create_site("other", "other");
        world.set_role("other", "stranger@example.com", Some(Role::Owner));
        world.deploy_token("default", "spare", false);
        let people = [OWNER, &world.member(Role::Viewer), "stranger@example.com"];
        let bearers = [agent, world.deploy_token("default", "ci", true)]
            .into_iter()
            .chain(people.map(|email| world.login(email)));

        let mut replies = vec![world.call(method, target).json(&body)];
        replies.extend(bearers.map(|token| world.call(method, target).bearer(&token).json(&body)));
        replies.extend(people.map(|email| {
            let ((browser, form_token), mut body) = (signed_in(&world, email), body.clone());
            body["form_token"] = form_token.into();
            browser.call(method, target).json(&body)
        }));
        (format!("{method} {}", route.name()), replies.iter().map(|reply| reply.status().to_string()).collect())
    });
    let legend = "# mcp is an owner's agent. cli is a login and web a browser: of an owner (O), a viewer (V),\n\
        # or the owner of another tenant's site (X).\n";
    format!("{legend}{}", table("Route", &columns, rows))
}
