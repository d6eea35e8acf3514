//! A command whose job does not grow with the site takes SQLite no more steps on a larger one.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{
    access::Channel::{self, Browser, Cli, Deploy, Mcp},
    policy::{Consent, Policy, Webhook},
};

use crate::support::{World, listing, page, policy, sqlite::STEPS};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

fn rules() -> Policy {
    let mut policy = policy();
    policy.actions.approve = Consent::Client;
    policy.actions.publish = Consent::Client;
    policy.types.insert("note".parse().unwrap(), policy.types["page"].clone());
    policy.types.get_mut("note").unwrap().folder = "notes".to_owned();
    policy.webhook = Some(Webhook { url: "https://build.example.com/hook".to_owned() });
    policy
}

/// Each page has been changed by a plan of its own, approved and published. What the calls below look
/// for is rare, and comes last by path and first by time.
fn lived_in(pages: usize) -> World {
    let world = World::empty();
    world.apply(&rules());
    world.import(&[
        ("en/tea.md", &page("Tea", "## Brewing\n\nOolong.\n")),
        ("en/teapot.md", &page("Teapot", "See [how](/en/tea/#brewing).\n")),
        ("ja/tea.md", &page("お茶", "烏龍茶。\n")),
        ("notes/kettle.md", &page("Kettle", "Descale it.\n")),
    ]);
    world.replace("early", "notes/kettle.md", "Descale", "Clean").unwrap();
    for number in 0..pages {
        let path = format!("en/{number}.md");
        world.import(&[(&path, &page("Filler", &format!("Read [the first](/en/0/), page {number}.\n")))]);
        let edit = json!({"id": world.draft(&path)["id"], "expected_version": 1, "set": {"title": "Padding"}});
        let plan = world.call("create_plan", json!({"intent": "Retitle", "edit": [edit]}));
        world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
        world.call("review_content", json!({"plan_id": plan["plan_id"], "decision": "approve"}));
        world.call("publish_content", json!({"plan_id": plan["plan_id"]}));
    }
    world.wait(HOUR);
    world
}

/// Each call, and some text of its answer.
fn calls(world: &World) -> Vec<(Channel, &'static str, Value, &'static str)> {
    let (tea, kettle) = (&world.draft("en/tea.md")["id"], &world.draft("notes/kettle.md")["id"]);
    let plan = |mut steps: Value| {
        steps["intent"] = "Tidy up".into();
        steps
    };
    let replacing = |narrowed: &str, to: &str| plan(json!({"replace_all": {"old": "it", "new": "that", narrowed: to}}));
    let moving = json!([{"id": tea, "expected_version": 1, "path": "en/leaves.md"}]);
    let rewording = json!([{"id": tea, "expected_version": 1, "replace": [{"old": "Brewing", "new": "Steeping"}]}]);
    let mut stricter = rules();
    stricter.actions.unpublish = Consent::Off;
    let file = [("en/coffee.md", "No.")];
    vec![
        (Mcp, "list_content", json!({"limit": 10}), "next_cursor"),
        (Mcp, "list_content", json!({"state": "draft"}), "kettle"),
        (Mcp, "list_content", json!({"type": "note"}), "kettle"),
        (Mcp, "list_content", json!({"locale": "JA"}), "ja/tea.md"),
        (Mcp, "list_content", json!({"folder": "notes/"}), "kettle"),
        (Mcp, "list_content", json!({"translations_of": tea, "state": "published", "type": "page"}), "ja/tea.md"),
        (Mcp, "search", json!({"query": "oolong"}), "Oolong"),
        (Mcp, "fetch", json!({"id": "https://tea.example/en/tea/"}), "Oolong"),
        (Mcp, "get_history", json!({}), "next_cursor"),
        (Mcp, "get_history", json!({"author": "Early@example.com"}), "kettle"),
        (Mcp, "get_history", json!({"id": kettle}), "early"),
        (Mcp, "get_diff", json!({"id": kettle}), "Clean"),
        (Mcp, "check_content", json!({"locale": "ja"}), r#""pages_checked":1"#),
        (Mcp, "check_content", json!({"folder": "notes/"}), r#""pages_checked":1"#),
        (Mcp, "create_plan", plan(json!({"move": moving})), "en/teapot.md"),
        (Mcp, "create_plan", plan(json!({"move": moving, "quick_fix": true})), "en/teapot.md"),
        (Mcp, "create_plan", plan(json!({"edit": rewording})), "en/teapot.md"),
        (Mcp, "create_plan", plan(json!({"undo": [{"id": kettle, "version": 2}]})), "Descale"),
        (Mcp, "create_plan", replacing("folder", "notes/"), "kettle"),
        (Mcp, "create_plan", replacing("type", "note"), "kettle"),
        (Mcp, "edit_content", json!({"id": tea, "expected_version": 1, "set": {"title": "Teas"}}), r#""version":2"#),
        (Mcp, "create_draft", json!({"type": "note", "fields": {"title": "Cups"}, "idempotency_key": "a"}), "cups"),
        (Mcp, "submit_for_review", json!({"items": [{"id": tea, "version": 2}]}), "submitted"),
        (Mcp, "publish_content", json!({"items": [{"id": tea, "version": 2}]}), "done"),
        (Mcp, "unpublish_content", json!({"ids": [kettle], "reason": "Old"}), "pending"),
        (Mcp, "get_overview", json!({}), "first_pages"),
        (Mcp, "read_provenance", json!({}), "next_cursor"),
        (Mcp, "read_audit", json!({"actor": "early@example.com"}), "kettle"),
        (Browser, "browse_content", json!({"state": "draft"}), "kettle"),
        (Browser, "compare_versions", json!({"id": kettle}), "Clean"),
        (Deploy, "compare_import", listing(&file, true), "coffee"),
        (
            Deploy,
            "import_pages",
            json!({"pages": [{"path": file[0].0, "source": file[0].1, "discoverable": true}]}),
            "1",
        ),
        (Deploy, "publish_import", listing(&file, true), "done"),
        (Deploy, "list_files", json!({"drafts": true, "after": 1_000_000}), "revision"),
        (Cli, "apply_policy", json!({"policy": stricter}), "done"),
    ]
}

/// The steps of each call.
fn steps_on(pages: usize) -> Vec<(String, u64)> {
    let (world, mut steps) = (lived_in(pages), Vec::new());
    for (channel, operation, arguments, expected) in calls(&world) {
        let name = format!("{operation} {:.100}", arguments.to_string());
        STEPS.set(0);
        let answer = world.through(channel, "publisher", operation, arguments).unwrap().to_string();
        assert!(answer.contains(expected), "{name} gave {answer}");
        steps.push((name, STEPS.get()));
    }
    steps
}

#[test]
fn no_call_scans_what_it_has_no_need_of() {
    let (small, large) = (60, 180);
    let steps = steps_on(small).into_iter().zip(steps_on(large));
    // A scan takes at least a step for each row.
    let scans: Vec<_> = steps.filter(|((_, few), (_, many))| *many >= few + (large - small) as u64).collect();
    assert!(scans.is_empty(), "{scans:#?}");
}

#[test]
fn a_purge_leaves_the_other_drafts_indexed() {
    let world = World::with(&[("en/a.md", &page("A", "The word is swordfish.")), ("en/b.md", &page("B", "Plain."))]);
    world.wait(HOUR);
    world.confirm(&world.cli("purge", json!({"text": "swordfish"})).unwrap());
    let sql = "SELECT group_concat(path) FROM unindexed_drafts JOIN items ON key = item";
    assert_eq!(world.sqlite.0.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap(), "en/a.md");
}

#[test]
fn a_batch_of_drafts_is_indexed_as_one_segment() {
    let paths: Vec<_> = (0..3).map(|number| format!("en/{number}.md")).collect();
    let world = World::with(&paths.iter().map(|path| (path.as_str(), "[Tea](/en/0/)")).collect::<Vec<_>>());
    world.wait(HOUR);
    for table in ["draft_search", "draft_links"] {
        let sql = format!("SELECT count(DISTINCT segid) FROM {table}_idx");
        assert_eq!(world.sqlite.0.query_row(&sql, [], |row| row.get::<_, i64>(0)).unwrap(), 1, "{table}");
    }
}
