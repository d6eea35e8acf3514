//! Opens a D1 database that an earlier build wrote, with the credentials that it gave out. If a test here fails,
//! an upgrade would sign people out: add a migration, and check in a sample of the new format beside this one, with
//! `./x run cargo test --workspace --lib format::write -- --ignored`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use shared::{access::Role, command::Operation};

use super::world::*;

const EDITOR: &str = "editor@example.com";
const CONSENT_INPUTS: &str = "form:has([name=decision]) input:is([type=hidden], [checked])";

/// What clients and browsers hold. The tests' own keys seal it.
#[derive(Serialize, Deserialize)]
struct Held {
    client_id: String,
    access_token: String,
    refresh_token: String,
    code: String,
    deploy_token: String,
    signed_in: BTreeMap<String, String>,
    /// A consent page that is still open in that browser.
    consent_form: Vec<(String, String)>,
    /// Another browser, which is at the identity provider.
    signing_in: BTreeMap<String, String>,
    provider_url: String,
}

fn opened() -> (World, Held) {
    let mut world = World::empty(&[]);
    world.database = Sqlite::holding(include_bytes!("format_1/control.sqlite"), 1);
    // Else the tests' randomness would make the same ids again.
    (0..1_000).for_each(|_| drop(world.gateway.secret()));
    world.wait(90);
    (world.redeployed(&[]), serde_json::from_str(include_str!("format_1/held.json")).unwrap())
}

#[test]
fn format_1_has_rows_in_every_table_and_migrates_to_the_schema_of_a_new_database() {
    let (world, _) = opened();
    for table in world.database.select("SELECT name FROM sqlite_schema WHERE type = 'table'") {
        assert_ne!(world.database.count(&table["name"].to_string()), 0, "{table}");
    }
    let schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    assert_eq!(world.database.select(schema), Sqlite::migrated().select(schema));
}

#[test]
fn the_tokens_of_format_1_still_work() {
    let (world, held) = opened();
    assert!(world.works(&held.access_token));
    for (grant_type, name, value) in
        [("refresh_token", "refresh_token", &held.refresh_token), ("authorization_code", "code", &held.code)]
    {
        let form =
            [("grant_type", grant_type), (name, value), ("client_id", &held.client_id), ("code_verifier", VERIFIER)];
        assert!(world.works(&Tokens::from(world.call("POST", "/token").form(&form)).access));
    }
    world.admin(&held.deploy_token, "/sites/default/commands/import_pages", json!({})).expect(200);
}

#[test]
fn the_sign_ins_invitations_and_notices_of_format_1_still_work() {
    let (world, held) = opened();
    world.tick();
    assert!(world.tenant.take_operations().contains(&Operation::RevokeRequests));

    let editor = Browser { cookies: held.signed_in, ..world.browser(EDITOR) };
    assert!(editor.call("POST", "/authorize").form(&held.consent_form).redirected("code").is_some());

    let mut invited = Browser { cookies: held.signing_in, ..world.browser("viewer@example.com") };
    invited.open(&world.internet.sign_in(&held.provider_url, &invited.account)).expect(200);
    assert_eq!(world.database.count("seats WHERE role = 'viewer'"), 1);
    assert_eq!(world.database.count("members WHERE person IS NULL"), 0);
}

#[test]
#[ignore = "writes the sample of a new format"]
fn write_a_sample() {
    let world = World::new();
    world.member(Role::Viewer);
    world.set_role("default", EDITOR, Some(Role::Publisher));
    let (app, mut editor, mut invited) = (App::register(&world), world.browser(EDITOR), world.browser(OWNER));
    let tokens = Tokens::from(app.refresh(&app.connect(&mut editor, &[]).refresh, &[]));
    let deploy_token = world.deploy_token("default", "ci", true);
    world.tenant.state().scripted = Some((Operation::RevokeRequests, 500, String::new()));
    world.set_role("default", EDITOR, Some(Role::Editor));

    let page = editor.reach_consent(&app.authorize_url(&[]));
    let [names, values] = ["name", "value"].map(|attribute| page.attributes(CONSENT_INPUTS, attribute));
    let to_provider = invited.call("POST", "/sign-in").send();
    invited.keep_cookies(&to_provider);
    let held = Held {
        code: app.code(&mut editor, &[]),
        client_id: app.id,
        access_token: tokens.access,
        refresh_token: tokens.refresh,
        deploy_token,
        signed_in: editor.cookies,
        consent_form: names.into_iter().zip(values).chain([("decision".to_owned(), "allow".to_owned())]).collect(),
        signing_in: invited.cookies,
        provider_url: to_provider.header("location").to_owned(),
    };
    let folder = format!("src/tests/format_{}", Sqlite::migrations().len());
    std::fs::create_dir_all(&folder).unwrap();
    world.database.write_to(&format!("{folder}/control.sqlite"));
    std::fs::write(format!("{folder}/held.json"), serde_json::to_string_pretty(&held).unwrap() + "\n").unwrap();
}
