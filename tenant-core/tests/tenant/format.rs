//! Opens a database that an earlier build wrote, with work under way in it. If a test here fails, people's
//! sites would too: add a migration, and check in a sample of the new format beside this one, with
//! `./x run cargo test --workspace --test tenant format::write -- --ignored`.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::policy::{Consent, Webhook};
use tenant_core::db::{FORMAT_VERSION, Sqlite as _};

use crate::{
    editorial::Desk,
    plugins::{allow_plugins, install_sermons, sermon},
    storage::tables,
    support::{World, page, says, sqlite::Memory},
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const WRITTEN_AT: &str = "2031-03-01T14:00:00Z";

fn opened() -> Desk {
    let desk = Desk::on(Memory::holding(include_bytes!("format_1.sqlite")));
    desk.clock.set(WRITTEN_AT.parse::<jiff::Timestamp>().unwrap() + SignedDuration::from_mins(1));
    desk
}

fn keyed_edit(world: &World) -> Value {
    let replace = json!([{"old": "briefly", "new": "gently"}]);
    json!({"id": world.draft("en/green.md")["id"], "expected_version": 1, "replace": replace, "idempotency_key": "a"})
}

/// The first column of the one row, which is an id that a caller was once given.
fn stored(world: &World, sql: &str) -> Value {
    world.sqlite.query(sql, &[]).unwrap().remove(0).remove(0)
}

#[test]
fn format_1_has_rows_in_every_table_and_migrates_to_the_schema_of_a_new_tenant() {
    let (old, new) = (opened(), World::with(&[]));
    assert_eq!(tables(&old).into_iter().find(|table| old.sqlite.count(table) == 0), None);
    old.call("get_schema", json!({}));
    let schema = |world: &World| world.sqlite.query("SELECT name, sql FROM sqlite_schema ORDER BY name", &[]).unwrap();
    assert_eq!(schema(&old), schema(&new));
}

#[test]
fn the_pages_plans_requests_and_keys_of_format_1_still_work() {
    let desk = opened();
    desk.site.replace("teas");
    says(desk.call("search", json!({"query": "assam"})), &["Assam is malty"]);
    says(desk.fetch("https://tea.example/en/black/"), &["en/red.md"]);
    says(desk.call("get_history", json!({"id": desk.draft("en/red.md")["id"]})), &["publisher@example.com"]);
    says(desk.call("read_provenance", json!({})), &["Rename"]);
    says(desk.call("read_audit", json!({"operation": "apply_plan"})), &["publisher@example.com"]);
    says(desk.use_as("viewer", "sermons__find", json!({"query": "grace"})).unwrap(), &["Carried"]);
    assert_eq!(desk.call("edit_content", keyed_edit(&desk))["version"], 2, "it is known by its key");
    let secret = desk.cli("read_webhook_secret", json!({"rotate": false})).unwrap();
    says(secret, &[stored(&desk, "SELECT key FROM webhook_secrets").as_str().unwrap()]);

    let [plan_id, digest] =
        ["id", "digest"].map(|it| stored(&desk, &format!("SELECT {it} FROM plans WHERE applied_at IS NULL")));
    desk.call("apply_plan", json!({"plan_id": plan_id, "digest": digest}));
    says(desk.fetch("en/red.md"), &["brisk"]);
    desk.confirm(&desk.call("get_overview", json!({}))["to_confirm"][0]);
    assert_eq!(desk.stored("live", "en/red.md"), None);

    desk.site.replace("copy");
    desk.cli("stage_backup", json!({"after": stored(&desk, "SELECT digest FROM restores"), "records": []})).unwrap();
}

#[test]
fn the_jobs_of_format_1_run_to_their_end() {
    let desk = opened();
    // This stands for the alarm that the Object had set.
    pollster::block_on(desk.tenant.run_due_jobs(&desk.kv)).unwrap();
    desk.pass(HOUR * 48);
    assert_eq!(stored(&desk, "SELECT group_concat(job ->> 'kind') FROM jobs"), "apply_retention");
    let campaign = json!({"campaign_id": stored(&desk, "SELECT id FROM campaigns")});
    assert_eq!(desk.call("get_campaign", campaign)["state"], "sent");
    says(desk.call("check_topic", json!({"topic": "TOPIC-001"})), &["ISSUE-002"]);
    desk.site.replace("teas");
    says(desk.stored("live", "en/green.md").unwrap(), &["gently"]);
    says(desk.kv.text(), &["gently", "Oolong", "Carried"]);
    assert!(desk.mailbox.deliveries.borrow().iter().any(|request| request.url.contains("/hook")));
}

#[test]
#[ignore = "writes the sample of a new format"]
fn write_a_sample() {
    let desk = Desk::with_issue("Garlic", "Plant it now.");
    desk.site.replace("teas");
    install_sermons(&desk);
    desk.import(&[
        ("en/green.md", &page("Green", "Steep it briefly.")),
        ("en/black.md", &page("Black", "[Assam](/en/green/) is malty.")),
    ]);
    let moves = json!([{"id": desk.draft("en/black.md")["id"], "expected_version": 1, "path": "en/red.md"}]);
    let plan = desk.call("create_plan", json!({"intent": "Rename", "move": moves}));
    desk.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    desk.publish("en/red.md");
    desk.pass(HOUR * 2);

    desk.site.replace("default");
    desk.leave_jobs_unfinished();
    desk.site.replace("teas");
    desk.amend(|policy| {
        allow_plugins(policy);
        policy.actions.approve = Consent::Person;
        policy.webhook = Some(Webhook { url: "https://build.example.com/hook".to_owned() });
    });
    desk.cli("read_webhook_secret", json!({"rotate": false})).unwrap();
    desk.call("create_plan", json!({"intent": "Reword", "replace_all": {"old": "malty", "new": "brisk"}}));
    desk.call("edit_content", keyed_edit(&desk));
    let green = json!([desk.draft("en/green.md")]);
    desk.call("submit_for_review", json!({"items": green}));
    desk.confirm(&desk.call("publish_content", json!({"items": green, "at": "2031-03-02T09:00:00Z"})));
    desk.call("unpublish_content", json!({"ids": [desk.draft("en/red.md")["id"]], "reason": "Sold out"}));
    desk.import(&[("en/oolong.md", &page("Oolong", "Rolled."))]);
    desk.publish_sermon(sermon("Carried"));
    let checkout = json!({"committed_at": "2031-01-01T00:00:00Z", "is_from_git": true});
    desk.cli("compare_import", json!({"files": [], "part": "ja", "checkout": checkout})).unwrap();
    desk.cli("read_backup", json!({})).unwrap();
    desk.site.replace("copy");
    desk.cli("stage_backup", json!({"records": []})).unwrap();

    assert_eq!(desk.clock.get().to_string(), WRITTEN_AT);
    desk.sqlite.write_to(&format!("tests/tenant/format_{FORMAT_VERSION}.sqlite"));
}
