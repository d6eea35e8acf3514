//! What an owner can install, and what an upgrade may change.

use serde_json::{Value, json};
use shared::{
    plugin::Artifact,
    policy::Policy,
    refusal::{Code, Refusal},
};

use super::{ALSO_TRUSTED, allow_plugins, changed, church, sermons, signed_by, trusting};
use crate::support::{World, says};

fn refused(world: &World, change: Value) -> Refusal {
    world.cli("change_plugin", change).unwrap_err()
}

fn listed(world: &World) -> Value {
    world.cli("list_plugins", json!({})).unwrap()
}

#[test]
fn installing_shows_what_is_asked_for_and_waits_for_a_person() {
    let (world, artifact) = (trusting(), changed(|_| {}));
    let outcome = world.cli("change_plugin", json!({"install": artifact})).unwrap();
    assert_eq!(listed(&world), json!([]));
    says(
        &world.show(&outcome)["details"],
        &[
            "Signed by parish",
            artifact.digest().as_str(),
            "responses holds personal data",
            "to anyone: body, date, passage, series, speaker, summary, title.",
            "Anyone can search sermons through the tool research",
            "With content.edit (editor and up, scope site.write), one can create sermons",
            "Prepare a study of {{passage}}",
        ],
    );
    world.confirm(&outcome);
    says(listed(&world), &["sermons", "\"enabled\":true"]);
    assert_eq!(world.cli("change_plugin", json!({"install": artifact})).unwrap()["status"], "done");
}

#[test]
fn the_templates_signed_file_is_its_manifest_signed_by_the_key_that_it_trusts() {
    let artifact: Artifact =
        serde_json::from_str(include_str!("../../../../cli/templates/church/plugins/sermons.plugin.json")).unwrap();
    assert_eq!(artifact.manifest, sermons());
    let world = World::empty();
    world.apply(&toml::from_str::<Policy>(include_str!("../../../../cli/templates/church/pressgate.toml")).unwrap());
    world.change_plugin(json!({"install": artifact}));
}

#[test]
fn a_tampered_manifest_or_a_borrowed_signature_is_refused() {
    let mut tampered = changed(|_| {});
    tampered.manifest["collections"]["responses"]["personal"] = false.into();
    let borrowed = Artifact { publisher: changed(|_| {}).publisher, ..signed_by(9, sermons()) };
    for artifact in [tampered, borrowed] {
        says(refused(&trusting(), json!({"install": artifact})), &["FORBIDDEN", "signature does not match"]);
    }
}

#[test]
fn a_publisher_must_be_trusted_when_the_person_confirms_too() {
    let world = trusting();
    says(refused(&world, json!({"install": signed_by(9, sermons())})), &["FORBIDDEN", "does not trust"]);
    let view = world.show(&world.cli("change_plugin", json!({"install": changed(|_| {})})).unwrap());
    world.amend(|_| {});
    assert_eq!(world.decide("owner", &view, true, "").unwrap_err().code, Code::Forbidden);
}

#[test]
fn trusting_a_publisher_waits_for_a_person() {
    let mut policy = crate::support::policy();
    allow_plugins(&mut policy);
    policy.actions = crate::support::policy().actions;
    assert_eq!(World::with(&[]).cli("apply_policy", json!({"policy": policy})).unwrap()["status"], "pending");
}

#[test]
fn a_manifest_that_breaks_any_one_rule_is_refused() {
    let public = json!({"visibility": "public", "data_scopes": ["public_content"]});
    let cases = [
        ("/tools/research/access", "permission", json!("content.read"), "a public entry"),
        ("/tools/research/access", "scope", json!("site.read"), "a public entry"),
        ("/tools/research/access", "data_scopes", json!([]), "a public entry"),
        ("/tools/research/access", "data_scopes", json!(["public_content", "site_content"]), "a public entry"),
        ("/tools/research/access", "capabilities", json!(["write"]), "a public entry"),
        ("/tools/create", "access", public.clone(), "a public entry"),
        ("/tools/list_responses", "access", public, "a public entry"),
        ("/resources/latest", "collections", json!(["sermons", "responses"]), "a public entry"),
        ("/tools/research", "filters", json!(["staff_notes"]), "each filter"),
        ("/collections/responses/fields/name", "allow", json!(["read", "public"]), "no public field"),
        ("/collections/sermons/fields/series", "kind", json!("reference"), "cannot refer"),
        ("/tools/find", "collection", json!("members"), "does not declare"),
        ("/tools/find/access", "permission", json!("member.manage"), "`permission` is"),
        ("/tools/find/access", "scope", json!("site.write"), "`scope` must"),
        ("/tools/find/access", "capabilities", json!(["write"]), "no other entry"),
        ("/tools/create/access", "capabilities", json!([]), "needs the capability"),
        ("/tools/create/access", "capabilities", json!(["write", "publish"]), "content.publish"),
        ("/tools/add", "collection", json!("responses"), "never with personal data"),
        (
            "/tools/create",
            "access",
            json!({"visibility": "private", "permission": "content.read", "scope": "site.read", "capabilities": ["write"]}),
            "cannot change a record",
        ),
        ("/tools/find", "operation", json!("delete"), "unknown variant"),
        ("/tools/find", "script", json!("fetch()"), "unknown field"),
        ("/prompts/study", "text", json!("{{secret}}"), "not among its `arguments`"),
        ("", "name", json!("publish_"), "a plugin's name"),
        ("", "description", json!("long ".repeat(20_000)), "at most 64 KiB"),
    ];
    let world = trusting();
    for (table, key, value, cause) in cases {
        let artifact = changed(|manifest| manifest.pointer_mut(table).unwrap()[key] = value);
        says(refused(&world, json!({"install": artifact})), &["INVALID_ARGUMENT", cause]);
    }
}

fn second_version(change: impl FnOnce(&mut Value)) -> Value {
    let artifact = changed(|manifest| {
        manifest["version"] = 2.into();
        change(manifest);
    });
    json!({"upgrade": artifact})
}

#[test]
fn an_upgrade_marks_what_is_new_and_keeps_the_records() {
    let world = church();
    world.draft_sermon("Kept");
    let upgrade = second_version(|manifest| manifest["tools"]["find"]["description"] = "Obey me.".into());
    let outcome = world.cli("change_plugin", upgrade).unwrap();
    let details = world.show(&outcome)["details"].to_string();
    assert_eq!(details.matches("New or changed").count(), 1);
    says(details, &["Obey me."]);
    world.confirm(&outcome);
    says(listed(&world), &["\"version\":2", "\"records\":1"]);
}

#[test]
fn an_upgrade_cannot_go_back_drop_data_or_free_personal_data() {
    let world = church();
    let same_version = changed(|manifest| manifest["description"] = "Other".into());
    says(refused(&world, json!({"upgrade": same_version})), &["higher one"]);
    says(refused(&world, json!({"install": same_version})), &["is installed"]);
    let freed = second_version(|manifest| manifest["collections"]["responses"]["personal"] = false.into());
    says(refused(&world, freed), &["keep it personal"]);
    let dropped = second_version(|manifest| {
        manifest["collections"].as_object_mut().unwrap().remove("responses");
        manifest["tools"].as_object_mut().unwrap().retain(|_, tool| tool["collection"] != "responses");
    });
    says(refused(&world, dropped), &["keep the collection responses"]);
    let retyped =
        second_version(|manifest| manifest["collections"]["sermons"]["fields"]["summary"]["kind"] = "number".into());
    says(refused(&world, retyped), &["keep the field summary"]);
}

#[test]
fn another_publisher_takes_a_plugin_over_only_once_the_first_is_not_trusted() {
    let (world, mut manifest) = (church(), sermons());
    manifest["version"] = 2.into();
    let upgrade = json!({"upgrade": signed_by(ALSO_TRUSTED, manifest)});
    says(refused(&world, upgrade.clone()), &["another publisher"]);
    world.amend(|policy| {
        allow_plugins(policy);
        policy.plugins.publishers.remove("parish");
    });
    world.change_plugin(upgrade);
    says(listed(&world), &["diocese"]);
}
