//! What members can do through a plugin's entries, and what nothing else can.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{policy::Consent, refusal::Code};

use super::{allow_plugins, changed, church, sermon, trusting};
use crate::support::{World, says};

fn found(world: &World) -> Value {
    world.use_as("viewer", "sermons__find", json!({})).unwrap()
}

fn creating(title: &str) -> Value {
    json!({"fields": sermon(title), "idempotency_key": title})
}

#[test]
fn a_change_waits_for_a_person_who_sees_its_words() {
    let world = church();
    let outcome = world.use_as("editor", "sermons__create", creating("New birth")).unwrap();
    assert_eq!(found(&world)["total"], 0);
    says(&world.show(&outcome)["changes"], &["New birth", "Grace.", "is not public", "editor@example.com"]);
    world.confirm(&outcome);
    let again = world.use_as("editor", "sermons__create", creating("New birth")).unwrap();
    assert_eq!((&again["status"], &again["id"]), (&json!("done"), &outcome["id"]));
    says(found(&world), &["\"total\":1", "\"state\":\"draft\"", "Microphone", "!Grace."]);
    says(world.use_as("viewer", "sermons__get", json!({"id": outcome["id"]})).unwrap(), &["Grace."]);
}

#[test]
fn nothing_is_writable_until_the_policy_says_so() {
    let world = church();
    world.amend(|policy| {
        allow_plugins(policy);
        policy.actions.plugin = Consent::Off;
    });
    says(world.use_as("editor", "sermons__create", creating("A")).unwrap_err(), &["FORBIDDEN", "policy"]);
}

#[test]
fn publishing_a_record_needs_the_capability_and_the_policys_own_consent() {
    let world = church();
    let mut arguments = creating("A");
    arguments["published"] = true.into();
    says(world.use_as("editor", "sermons__create", arguments.clone()).unwrap_err(), &["only saves drafts"]);
    world.amend(|policy| {
        allow_plugins(policy);
        policy.actions.plugin = Consent::Client;
    });
    assert_eq!(world.use_as("editor", "sermons__create", creating("B")).unwrap()["status"], "done");
    assert_eq!(world.use_as("publisher", "sermons__add", arguments).unwrap()["status"], "pending");
}

#[test]
fn an_entry_takes_exactly_its_declared_permission() {
    let world = church();
    for role in ["viewer", "publisher", "owner"] {
        says(world.use_as(role, "sermons__create", creating("A")).unwrap_err(), &["FORBIDDEN", "needs content.edit"]);
    }
    // A public entry is not for the private gateway.
    assert_eq!(world.use_as("viewer", "sermons__research", json!({})).unwrap_err().code, Code::NotFound);
}

#[test]
fn personal_data_needs_an_owner_whatever_the_manifest_says() {
    let world = trusting();
    let for_viewers = json!({"visibility": "private", "permission": "content.read", "scope": "site.read"});
    let artifact = changed(|manifest| {
        manifest["tools"]["list_responses"]["access"] = for_viewers.clone();
        manifest["resources"]["all"] =
            json!({"description": "", "access": for_viewers, "collections": ["sermons", "responses"]});
    });
    world.change_plugin(json!({"install": artifact}));
    world.respond("It moved me");
    says(world.use_as("viewer", "sermons__list_responses", json!({})).unwrap_err(), &["needs engagement.export"]);
    says(world.read_as("viewer", "pressgate://plugins/sermons/all").unwrap_err(), &["needs engagement.export"]);
    says(world.use_as("owner", "sermons__list_responses", json!({})).unwrap(), &["It moved me"]);
}

#[test]
fn an_entry_reaches_only_the_collections_that_it_names() {
    let world = trusting();
    let access = json!({"visibility": "private", "permission": "content.read", "scope": "site.read"});
    let resource = json!({"description": "", "access": access, "collections": ["sermons"]});
    let artifact = changed(|manifest| {
        (manifest["resources"]["ours"], manifest["resource_templates"]["one"]) = (resource.clone(), resource)
    });
    world.change_plugin(json!({"install": artifact}));
    let (id, _) = (world.respond("It moved me"), world.draft_sermon("A"));
    says(world.read_as("viewer", "pressgate://plugins/sermons/ours").unwrap(), &["\"total\":1", "!moved"]);
    let by_id = [
        world.read_as("viewer", &format!("pressgate://plugins/sermons/one/{}", id.as_str().unwrap())),
        world.use_as("viewer", "sermons__get", json!({"id": id})),
        world.use_as("editor", "sermons__update", json!({"id": id, "expected_version": 1, "set": {"title": "B"}})),
    ];
    by_id.into_iter().for_each(|reply| assert_eq!(reply.unwrap_err().code, Code::NotFound));
}

#[test]
fn a_plugin_cannot_reach_the_records_of_another_or_of_another_site() {
    let world = church();
    let id = world.draft_sermon("Ours");
    world.change_plugin(json!({"install": changed(|manifest| manifest["name"] = "twin".into())}));
    assert_eq!(world.use_as("viewer", "twin__find", json!({})).unwrap()["total"], 0);
    assert_eq!(world.use_as("viewer", "twin__get", json!({"id": id})).unwrap_err().code, Code::NotFound);
    world.site.replace("other");
    world.amend(allow_plugins);
    world.change_plugin(json!({"install": changed(|_| {})}));
    assert_eq!(found(&world)["total"], 0);
}

#[test]
fn no_core_command_shows_a_record() {
    let world = church();
    let id = world.publish_sermon(sermon("Zymurgy"));
    world.respond("Zymurgy moved me");
    world
        .use_as("publisher", "sermons__publish", json!({"id": id, "expected_version": 1, "published": false}))
        .unwrap();
    world
        .use_as("owner", "sermons__record_response", json!({"fields": {"Zymurgy": 1}, "idempotency_key": "2"}))
        .unwrap_err();
    world.wait(SignedDuration::from_mins(1));
    for (operation, arguments) in [
        ("search", json!({"query": "zymurgy"})),
        ("list_content", json!({})),
        ("get_history", json!({})),
        ("get_overview", json!({})),
        ("get_schema", json!({})),
        ("check_content", json!({})),
    ] {
        says(world.call(operation, arguments), &["!ymurgy", &format!("!{}", id.as_str().unwrap())]);
    }
    world.refused(Code::NotFound, "fetch", json!({"id": id}));
    world.refused(Code::NotFound, "get_history", json!({"id": id}));
    world.refused(Code::NotFound, "publish_content", json!({"items": [{"id": id, "version": 1}]}));
    let plan =
        world.ask("editor", "create_plan", json!({"intent": "x", "replace_all": {"old": "Zymurgy", "new": "B"}}));
    assert!(plan.is_err());
    says(world.cli("list_files", json!({})).unwrap(), &["!sermons"]);
    says(world.cli("read_audit", json!({})).unwrap(), &["sermons", "!ymurgy", "!listener@"]);
}

#[test]
fn disabling_takes_no_confirmation_holds_at_once_and_keeps_the_records() {
    let world = church();
    world.draft_sermon("Kept");
    let view = world.show(&world.use_as("editor", "sermons__create", creating("Late")).unwrap());
    assert_eq!(world.cli("change_plugin", json!({"disable": "sermons"})).unwrap()["status"], "done");
    assert_eq!(world.use_as("viewer", "sermons__find", json!({})).unwrap_err().code, Code::NotFound);
    assert_eq!(world.decide("editor", &view, true, "").unwrap_err().code, Code::NotFound);
    says(world.cli("describe_site", json!({})).unwrap(), &["!sermons"]);
    world.confirm(&world.cli("change_plugin", json!({"enable": "sermons"})).unwrap());
    says(found(&world), &["Kept", "!Late"]);
}

#[test]
fn a_record_is_checked_against_its_collection_and_its_version() {
    let world = church();
    let id = world.draft_sermon("A");
    let update =
        |set: Value| world.use_as("editor", "sermons__update", json!({"id": id, "expected_version": 1, "set": set}));
    says(update(json!({"date": "last Sunday"})).unwrap_err(), &["INVALID_ARGUMENT", "`date` takes a date"]);
    says(update(json!({"title": null})).unwrap_err(), &["`title` is required"]);
    says(update(json!({"passage": []})).unwrap_err(), &["`passage` is required"]);
    says(update(json!({"colour": "red"})).unwrap_err(), &["FORBIDDEN", "colour"]);
    says(update(json!({"body": "x".repeat(48 * 1024)})).unwrap_err(), &["48 KiB"]);
    let (first, second) = (update(json!({"title": "B"})).unwrap(), update(json!({"title": "C"})).unwrap());
    let stale = world.show(&second);
    world.confirm(&first);
    assert_eq!(world.decide("editor", &stale, true, "").unwrap_err().code, Code::Conflict);
    says(found(&world), &["\"title\":\"B\"", "\"version\":2", "John Wesley"]);
}

#[test]
fn a_publisher_is_shown_every_draft_since_what_is_live() {
    let world = church();
    let id = world.publish_sermon(sermon("A"));
    world.save_as(
        "editor",
        "sermons__update",
        json!({"id": id, "expected_version": 1, "set": {"body": "Slipped in."}}),
    );
    let outcome =
        world.use_as("publisher", "sermons__publish", json!({"id": id, "expected_version": 2, "published": true}));
    says(
        &world.show(&outcome.unwrap())["changes"],
        &["Slipped in", "editor@example.com", "Version 2 goes on the site"],
    );
}

#[test]
fn a_purge_erases_from_records_too() {
    let world = church();
    world.respond("Pray for me");
    world.confirm(&world.cli("purge", json!({"text": "listener@example.com"})).unwrap());
    says(world.sqlite.dump(), &["!listener@", "Pray for me"]);
}

#[test]
fn a_backup_carries_plugins_and_their_records() {
    let original = church();
    original.publish_sermon(sermon("Carried"));
    original.respond("It moved me");
    let world = crate::backup::Backup::of(&original).restored();
    assert_eq!(found(&world), found(&original));
    says(world.use_as("owner", "sermons__list_responses", json!({})).unwrap(), &["It moved me"]);
    world.wait(SignedDuration::from_mins(1));
    assert!(world.kv.values.borrow().values().any(|value| String::from_utf8_lossy(value).contains("Carried")));
}

#[test]
fn where_the_policy_asks_for_a_second_person_no_author_publishes_a_record_alone() {
    let world = church();
    world.amend(|policy| {
        allow_plugins(policy);
        (policy.actions.plugin, policy.actions.publish) = (Consent::Client, Consent::Client);
        policy.review.second_person = true;
    });
    let mut at_once = creating("A");
    at_once["published"] = true.into();
    says(world.use_as("publisher", "sermons__add", at_once).unwrap_err(), &["FORBIDDEN", "asks for a review"]);
    let id = world.use_as("publisher", "sermons__add", creating("A")).unwrap()["id"].clone();
    let publishing = json!({"id": id, "expected_version": 1, "published": true});
    let view = world.show(&world.use_as("publisher", "sermons__publish", publishing).unwrap());
    says(world.decide("publisher", &view, true, "").unwrap_err(), &["second person"]);
    world.decide("owner", &view, true, "").unwrap();
    says(found(&world), &["published"]);
}

#[test]
fn a_full_plugin_refuses_more_and_can_be_made_smaller() {
    let world = church();
    world.amend(|policy| {
        allow_plugins(policy);
        policy.actions.plugin = Consent::Client;
    });
    let add = |number: usize| {
        let mut arguments = creating(&number.to_string());
        arguments["fields"]["body"] = "x".repeat(47 * 1024).into();
        world.use_as("editor", "sermons__create", arguments)
    };
    let ids: Vec<_> = (0..86).map(|number| add(number).unwrap()["id"].clone()).collect();
    assert_eq!(add(86).unwrap_err().code, Code::QuotaExceeded);
    let shortening = json!({"id": ids[0], "expected_version": 1, "set": {"body": null}});
    world.use_as("editor", "sermons__update", shortening).unwrap();
    add(86).unwrap();
}

#[test]
fn only_whoever_asked_can_cancel_a_change() {
    let world = church();
    let request =
        json!({"request_id": world.use_as("publisher", "sermons__add", creating("A")).unwrap()["request_id"]});
    assert_eq!(world.ask("other", "cancel_request", request.clone()).unwrap_err().code, Code::Forbidden);
    assert_eq!(world.call("cancel_request", request)["status"], "cancelled");
}

#[test]
fn a_members_search_keeps_its_terms_only_while_they_are_true() {
    let world = church();
    let total =
        |query: &str| world.use_as("viewer", "sermons__find", json!({"query": query})).unwrap()["total"].clone();
    let id = world.draft_sermon("Lilies");
    assert_eq!(total("lily hummed"), 1);
    let kept = world.sqlite.0.query_row("SELECT terms FROM plugin_records", [], |row| row.get::<_, String>(0));
    says(kept.unwrap(), &[" lili "]);

    world.save_as("editor", "sermons__update", json!({"id": id, "expected_version": 1, "set": {"title": "Sparrows"}}));
    assert_eq!([total("lily"), total("sparrow")], [0, 1]);
    world.confirm(&world.cli("purge", json!({"text": "Sparrows"})).unwrap());
    says(world.sqlite.dump(), &["!sparrow"]);
    assert_eq!(total("hummed"), 1);
    world.change_plugin(json!({"upgrade": changed(|manifest| {
        manifest["version"] = 2.into();
        manifest["collections"]["sermons"]["fields"]["staff_notes"]["allow"] = json!([]);
    })}));
    assert_eq!([total("hummed"), total("grace")], [0, 1]);
}
