//! Manifests that a trusted publisher has got wrong, and wrong arguments for their entries.

use proptest::prelude::*;
use serde_json::json;
use shared::policy::Consent;
use soup::{altered, seeded};

use super::{TRUSTED, allow_plugins, church, sermon, sermons, signed_by, trusting};
use crate::fuzz::{assert_jobs_hold, sound, undone};

#[test]
fn a_manifest_is_refused_or_works() {
    let world = trusting();
    proptest!(seeded(150), |(manifest in altered(sermons()))| undone(&world, || {
        let Some(request) = sound(world.cli("change_plugin", json!({"install": signed_by(TRUSTED, manifest)}))) else { return };
        world.confirm(&request);
        sound(world.use_as("viewer", "sermons__find", json!({"query": "grace"})));
        sound(world.use_as("publisher", "sermons__add", json!({"fields": sermon("A"), "idempotency_key": "a"})));
        assert_jobs_hold(&world);
    }));
}

#[test]
fn no_argument_of_an_entry_is_a_fault() {
    let world = church();
    let id = world.publish_sermon(sermon("Grace"));
    world.amend(|policy| {
        allow_plugins(policy);
        policy.actions.plugin = Consent::Client;
    });
    let filters = json!({"query": "grace", "passage": "John 3:16-21", "date": "2031-03", "limit": 5, "cursor": "0"});
    for (role, name, arguments) in [
        ("viewer", "sermons__find", filters),
        ("editor", "sermons__create", json!({"fields": sermon("New"), "idempotency_key": "a"})),
        ("editor", "sermons__update", json!({"id": id, "expected_version": 1, "set": sermon("Changed")})),
    ] {
        let call = |arguments| undone(&world, || world.use_as(role, name, arguments));
        call(arguments.clone()).unwrap();
        proptest!(seeded(100), |(arguments in altered(arguments))| drop(sound(call(arguments))));
    }
}
