//! All that a caller can make a tenant store has a bound, and is cleaned up.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, refusal::Code};
use tenant_core::db::Sqlite as _;

use crate::{
    backup::lived_in,
    support::{World, page, says, sqlite::BALLAST},
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// Without SQLite's own, and those in which FTS5 keeps its index.
pub fn tables(world: &World) -> Vec<String> {
    let sql = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'";
    world.sqlite.query(sql, &[]).unwrap().iter().map(|row| row[0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_manual_gives_each_tables_bound() {
    for table in tables(&World::with(&[])) {
        assert!(include_str!("../../../docs/limits.md").contains(&format!("`{table}`")), "{table}");
    }
}

#[test]
fn a_full_tenant_adds_no_content_and_can_make_room() {
    let world =
        World::with(&[("en/a.md", &page("A", "one")), ("en/large.md", &page("Large", &"word ".repeat(99_999)))]);
    crate::plugins::install_sermons(&world);
    world.wait(HOUR);
    let id = world.draft("en/a.md")["id"].clone();
    let edit = json!({"id": id, "expected_version": 1, "set": {"body": "two"}, "idempotency_key": "a"});
    BALLAST.set(8_000_000_000 - world.sqlite.size() - 10_000);
    let saved = world.call("edit_content", edit.clone());

    BALLAST.set(BALLAST.get() + 10_001);
    let sermon = json!({"fields": crate::plugins::sermon("A"), "idempotency_key": "b"});
    for refused in [
        world.replace("editor", "en/a.md", "two", "three"),
        world.ask("editor", "create_draft", json!({"type": "page", "fields": {"title": "B"}, "idempotency_key": "b"})),
        world.ask("editor", "create_plan", json!({"intent": "Count", "replace_all": {"old": "two", "new": "three"}})),
        world.cli("import_pages", json!({"pages": []})),
        world.cli("stage_backup", json!({"records": []})),
        world.use_as("editor", "sermons__create", sermon),
    ] {
        says(refused.unwrap_err(), &["QUOTA_EXCEEDED", "8 GB"]);
    }
    assert_eq!(world.call("edit_content", edit), saved, "a repeat adds nothing");
    world.publish("en/a.md");

    world.confirm(&world.cli("purge", json!({"page": "en/large.md"})).unwrap());
    world.replace("editor", "en/a.md", "two", "three").unwrap();
}

#[test]
fn a_site_that_is_left_alone_keeps_only_its_content() {
    let world = lived_in();
    let plan = json!({"intent": "Never applied", "replace_all": {"old": "malty", "new": "brisk"}});
    world.call("create_plan", plan);
    world.call("create_draft", json!({"type": "page", "fields": {"title": "New"}, "idempotency_key": "a"}));
    world.call("publish_content", json!({"items": [world.draft("en/green.md")]}));
    world.cli("read_backup", json!({})).unwrap();
    world.site.replace("other");
    world.cli("stage_backup", json!({"records": []})).unwrap();
    let is_filled = |table: &&str| world.sqlite.count(table) > 0;
    let mut passing = vec![
        "spent_grants",
        "quotas",
        "plans WHERE applied_at IS NULL",
        "plan_steps WHERE saved IS NULL",
        "backups",
        "backup_rows",
        "restores",
        "unindexed_drafts",
        "idempotency_keys",
        "requests",
        "audit",
        "audit_hours",
        "audit_lookup",
        "jobs",
    ];
    assert!(passing.iter().all(is_filled));
    for (days, left) in [(3, 6), (3, 6), (2, 5), (21, 5), (4, 4), (369, 0)] {
        world.wait(HOUR * 24 * days);
        let kept = passing.split_off(passing.len() - left);
        assert_eq!(passing.into_iter().find(is_filled), None);
        assert!(kept.iter().all(is_filled), "{kept:?}");
        passing = kept;
    }
    assert_eq!(world.sqlite.count("versions"), 6);
}

#[test]
fn the_oldest_of_a_flood_give_way_and_nobody_elses_do() {
    let world = World::with(&[("en/a.md", &page("A", "one"))]);
    let open = world.call("unpublish_content", json!({"ids": [world.draft("en/a.md")["id"]], "reason": "Old"}));
    let earlier = world.clock.get().as_millisecond() - 99_999;
    for (table, columns) in [
        ("idempotency_keys", format!("'default', iif(n = 1, 'ann', 'bob'), n, '', '', {earlier} + n")),
        ("imported_parts", format!("iif(n = 1, 'other', 'default'), n, {earlier} + n")),
        (
            "requests",
            format!(
                "iif(n = 1, 'other', 'flooded'), n, 'cancelled', '', '', '{{}}', NULL, NULL, '', 0, {earlier} + n, ''"
            ),
        ),
    ] {
        world.sqlite.fill(table, 10_002, &columns);
    }
    world.wait(HOUR);
    for rows in ["idempotency_keys WHERE key", "imported_parts WHERE part", "requests WHERE id"] {
        assert_eq!([1, 2, 3].map(|number| world.sqlite.count(&format!("{rows} = '{number}'"))), [1, 0, 1], "{rows}");
    }
    assert_eq!(world.confirm(&open)["status"], "done");
}

#[test]
fn the_audit_log_keeps_its_last_million_rows() {
    let world = World::with(&[]);
    // The bound goes by the rows' numbers, so those between need not exist.
    let columns =
        format!("'default', 1000001, {}, 'ann', '', '', 'mcp', 'search', NULL, ''", world.clock.get().as_millisecond());
    world.sqlite.fill("audit", 1, &columns);
    world.wait(HOUR);
    assert_eq!([1, 2].map(|number| world.sqlite.count(&format!("audit WHERE number = {number}"))), [0, 1]);
}

#[test]
fn an_imported_part_is_a_path() {
    let world = World::with(&[]);
    let compare = |part: Value| {
        let checkout = json!({"committed_at": "2031-01-01T00:00:00Z", "is_from_git": true});
        world.through(Channel::Deploy, "ci", "compare_import", json!({"files": [], "part": part, "checkout": checkout}))
    };
    assert_eq!(compare("a".repeat(401).into()).unwrap_err().code, Code::InvalidArgument);
    compare("a".repeat(400).into()).unwrap();
    assert_eq!(world.sqlite.count("imported_parts"), 1);
}
