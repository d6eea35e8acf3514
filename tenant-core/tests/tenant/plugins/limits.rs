//! The limits of plugins, from both sides.

use serde_json::json;
use shared::policy::Consent;

use super::{allow_plugins, changed, church, sermon, trusting};
use crate::support::{assert_limit, says};

#[test]
fn a_manifest_has_64_kib_and_40_entries() {
    let world = trusting();
    let padded = |bytes| {
        changed(|manifest| manifest["prompts"]["study"]["arguments"]["group"]["description"] = "x".repeat(bytes).into())
    };
    let others = padded(0).message().len();
    assert_limit(64 * 1024, "64 KiB", |bytes| world.cli("change_plugin", json!({"install": padded(bytes - others)})));
    let present = changed(|_| {}).checked_manifest().unwrap().entries().count();
    assert_limit(40, "at most 40", |count| {
        let artifact = changed(|manifest| {
            (present..count)
                .for_each(|number| manifest["tools"][format!("get{number}")] = manifest["tools"]["get"].clone());
        });
        world.cli("change_plugin", json!({"install": artifact}))
    });
}

#[test]
fn a_site_has_10_plugins() {
    let world = trusting();
    let install = |number| json!({"install": changed(|manifest| manifest["name"] = format!("plugin-{number}").into())});
    (0..10).for_each(|number| world.change_plugin(install(number)));
    says(world.cli("change_plugin", install(10)).unwrap_err(), &["10 plugins"]);
}

#[test]
fn a_plugin_has_5000_records_of_48_kib() {
    let world = church();
    world.amend(|policy| {
        allow_plugins(policy);
        policy.actions.plugin = Consent::Client;
    });
    let create = |bytes: usize| {
        let mut fields = sermon("");
        fields["title"] = "x".repeat(bytes - fields.to_string().len()).into();
        world.use_as("editor", "sermons__create", json!({"fields": fields, "idempotency_key": bytes.to_string()}))
    };
    assert_limit(48 * 1024, "48 KiB", create);
    let table =
        "plugin_records (site, plugin, collection, id, version, number, is_draft, is_live, caller, created_at, fields)";
    world.sqlite.fill(table, 4_998, "'default', 'sermons', 'sermons', n, 1, n + 1, 1, 0, '{}', 0, '{}'");
    create(200).unwrap();
    says(create(201).unwrap_err(), &["5000 records"]);
}
