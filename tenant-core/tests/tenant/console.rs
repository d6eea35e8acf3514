//! What the console's pages ask for.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::access::Channel;

use crate::support::{World, listing, page, says};

fn look(world: &World, operation: &str, arguments: Value) -> Value {
    world.through(Channel::Browser, "owner", operation, arguments).unwrap()
}

/// Every 25 minutes from 12:00, one of two people makes one of two calls, and every third is refused.
fn busy_site() -> World {
    let world = World::with(&[("en/a.md", &page("A", "one"))]);
    world.wait(SignedDuration::from_hours(24));
    for call in 0..24 {
        let (who, operation) = (["ann", "bob"][call % 2], ["list_content", "get_history"][call / 2 % 2]);
        let arguments = if call % 3 == 0 { json!({"unknown": 1}) } else { json!({}) };
        assert_eq!(world.ask(who, operation, arguments).is_err(), call % 3 == 0);
        world.wait(SignedDuration::from_mins(25));
    }
    world
}

#[test]
fn the_audit_index_finds_what_a_scan_of_the_log_finds() {
    let world = busy_site();
    let filters = [
        (json!({}), "1"),
        (json!({"actor": "ANN@example.com"}), "name = 'ann@example.com'"),
        (json!({"refused": true}), "refused NOTNULL"),
        (json!({"operation": "get_history", "refused": false}), "operation = 'get_history' AND refused ISNULL"),
        (json!({"actor": "bob@example.com", "refused": true}), "name = 'bob@example.com' AND refused NOTNULL"),
    ];
    for (mut filter, condition) in filters {
        let scan = format!(
            "SELECT group_concat(strftime('%FT%TZ', at / 1000, 'unixepoch'), ' ' ORDER BY number DESC) FROM audit
             WHERE {condition} AND at >= unixepoch('2031-03-02 12:25') * 1000 AND at < unixepoch('2031-03-02 20:45') * 1000"
        );
        let expected: String = world.sqlite.0.query_row(&scan, [], |row| row.get(0)).unwrap();
        (filter["since"], filter["until"]) = (json!("2031-03-02T12:25:00Z"), json!("2031-03-02T20:45:00Z"));
        filter["limit"] = json!(3);
        let mut found = Vec::new();
        while found.is_empty() || !filter["cursor"].is_null() {
            let log = look(&world, "read_audit", filter.clone());
            assert_ne!(log["entries"], json!([]), "{condition}");
            found.extend(
                log["entries"].as_array().unwrap().iter().map(|entry| entry["at"].as_str().unwrap().to_owned()),
            );
            filter["cursor"] = log["next_cursor"].clone();
        }
        assert_eq!(found.join(" "), expected, "{condition}");
    }
}

#[test]
fn calls_are_counted_by_period_and_the_counts_go_with_the_log() {
    let world = busy_site();
    let count = || look(&world, "count_calls", json!({"since": "2031-03-02T07:00:00Z", "hours": 5, "periods": 3}));
    let (quiet, busy) = (json!({"calls": 0, "refusals": 0}), json!({"calls": 12, "refusals": 4}));
    assert_eq!(count(), json!([quiet, busy, busy]));
    world.wait(SignedDuration::from_hours(402 * 24));
    assert_eq!(count(), json!([quiet, quiet, quiet]));
    says(world.sqlite.dump(), &["!ann@example.com"]);
    assert_eq!(look(&world, "read_audit", json!({"operation": "count_calls"}))["entries"].as_array().unwrap().len(), 1);
}

#[test]
fn a_purged_address_leaves_the_audit_index_too() {
    let world = busy_site();
    world.confirm(&world.cli("purge", json!({"text": "ann@example.com"})).unwrap());
    says(world.sqlite.dump(), &["!ann@example.com", "bob@example.com"]);
    assert_eq!(look(&world, "read_audit", json!({"actor": "REDACTED"}))["entries"].as_array().unwrap().len(), 12);
}

#[test]
fn browsing_filters_a_search_and_a_list_alike() {
    let (tea, secret) = (page("Tea", "Green leaves"), page("Memo", "Green leaves"));
    let world = World::with(&[("en/a.md", &tea), ("en/b.md", &tea), ("ja/a.md", &tea), ("memos/a.md", &secret)]);
    world.replace("ann", "en/b.md", "Green", "Dark green").unwrap();
    for query in [Value::Null, json!("leaves")] {
        let browse = |name: &str, value: &str| look(&world, "browse_content", json!({"query": query, name: value}));
        says(browse("state", "draft"), &["en/b.md", "!en/a.md", "!ja/a.md"]);
        says(browse("locale", "ja"), &["ja/a.md", "!en/"]);
        says(browse("state", "published"), &["en/a.md", "ja/a.md", "!en/b.md", "!memo"]);
    }
}

#[test]
fn a_comparison_lists_changed_links_and_no_hidden_field() {
    let source =
        "---\ntitle: A\nmargin: '[costs](https://secret.example)'\n---\nSee [the shop](https://shop.example/).\n";
    let world = World::with(&[("en/a.md", source)]);
    let id = world.replace("ann", "en/a.md", "shop.example", "shop.example@other.example").unwrap()["id"].clone();
    let comparison = look(&world, "compare_versions", json!({"id": id}));
    assert_eq!((&comparison["from"], &comparison["to"]), (&json!(1), &json!(2)));
    says(&comparison["change"]["links"][0], &["\"fate\":\"retargeted\"", "\"host\":\"other.example\""]);
    says(look(&world, "compare_versions", json!({"id": id, "to": 1})), &["\"from\":null", "shop.example", "!secret"]);
}

#[test]
fn a_large_plan_is_shown_in_parts() {
    let files: Vec<_> = (0..41).map(|number| (format!("en/{number}.md"), page("A", "one"))).collect();
    let world = World::with(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    let plan = world.call("create_plan", json!({"intent": "Count on", "replace_all": {"old": "one", "new": "two"}}));
    let part = |skip: usize| {
        let view = look(&world, "show_plan", json!({"plan_id": plan["plan_id"], "skip": skip}));
        (view["changes"].as_array().unwrap().len(), view["next_skip"].as_u64())
    };
    assert_eq!([part(0), part(40)], [(40, Some(40)), (1, None)]);
}

#[test]
fn an_import_too_large_to_show_keeps_each_pages_counts() {
    // Each tab takes two bytes to send, so a few pages pass the limit.
    let (world, long, last) =
        (World::with(&[]), page("A", &format!("```\n{}\n```", "\t".repeat(750_000))), page("Z", "pay \u{202e}001$"));
    let files = [("en/a.md", &*long), ("en/b.md", &long), ("en/c.md", &long), ("en/z.md", &last)];
    for file in files {
        assert_eq!(world.import_drafts(&[file])["refused"], json!([]));
    }
    let view = world.show(&world.cli("publish_import", listing(&files, true)).unwrap());
    let counts = json!({"added_words": last.split_whitespace().count(), "removed_words": 0, "invisible": 1});
    assert_eq!(json!(view)["changes"][3]["diff"], json!([{"left_out": counts}]));
}
