//! A page that cannot be read is named wherever that matters, and costs no other page anything.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, refusal::Code};

use crate::support::{World, field, page, says};

const LINK: &str = "[Old](/en/old/) [Gone](/en/gone/)\n\n";

fn moving(world: &World) -> Value {
    let step = json!({"id": world.draft("en/old.md")["id"], "expected_version": 1, "path": "en/new.md"});
    world.call("create_plan", json!({"intent": "Tidy up", "move": [step]}))
}

#[test]
fn a_page_past_a_bound_is_reported_as_not_checked() {
    let references = format!("{}\n\n[r]: https://other.example/{}", "[r] ".repeat(200), "a".repeat(1_000));
    let bodies = [
        ("en/a.md", ">".repeat(201), "200 deep"),
        ("en/a.mdx", "<A />\n\n".repeat(5_001), "5000"),
        ("en/a.md", references, "reference links"),
        ("en/a.md", "a <svg> ".repeat(1_050), "4 MiB"),
    ];
    for (path, body, cause) in bodies {
        let world = World::with(&[(path, &page("A", &[LINK, &body].concat()))]);
        for checks in [json!(null), json!(["broken_link"]), json!(["not_checked"])] {
            says(world.call("check_content", json!({"checks": checks})), &[path, "not_checked", cause]);
        }
        assert_eq!(world.call("check_content", json!({"checks": ["stale_translation"]}))["pages"], json!([]));
        world.edit("ann", path, json!({"set": {"title": "B"}})).unwrap();
        world.publish(path);
    }
}

#[test]
fn a_move_names_the_pages_whose_links_it_cannot_read() {
    let deep = page("Deep", &[LINK, &">".repeat(201)].concat());
    let files = [("en/old.md", &page("Old", "")), ("en/deep.md", &deep), ("memos/deep.md", &deep)];
    let world = World::with(&files.map(|(path, source)| (path, source.as_str())));
    let plan = moving(&world);
    let named = ["may still link", "en/deep.md", "!memos"];
    says(&plan["notes"], &named);
    let whole = json!({"plan_id": plan["plan_id"], "skip": 0});
    says(world.through(Channel::Browser, "publisher", "show_plan", whole).unwrap(), &named);
    world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    let request = world.call("publish_content", json!({"plan_id": plan["plan_id"]}));
    says(&world.show(&request)["changes"][0]["warnings"], &named);

    world.import(&[("en/deep.md", &page("Deep", ""))]);
    says(world.show(&request), &["It was en/old.md", "!may still link"]);
}

/// A site whose live page `en/bad.md` was stored under looser limits, and that page's id.
fn with_a_page_that_no_longer_parses() -> (World, Value) {
    let world = World::with(&[
        ("en/bad.md", &page("Bad tea", "Tea")),
        ("ja/bad.md", &page("Ocha", "")),
        ("en/old.md", &page("Old", "Tea")),
    ]);
    let id = world.draft("en/bad.md")["id"].clone();
    world.wait(SignedDuration::from_secs(1));
    world.replace("ann", "en/bad.md", "Tea", "More tea").unwrap();
    world.publish("en/bad.md");
    let source = page("Bad tea", &format!("Tea {LINK}{}", "!".repeat(250_000)));
    world.sqlite.0.execute("UPDATE versions SET source = ? WHERE path = 'en/bad.md'", [source]).unwrap();
    (world, id)
}

#[test]
fn a_page_that_no_longer_parses_costs_only_itself() {
    let (world, id) = with_a_page_that_no_longer_parses();
    says(world.refused(Code::InvalidArgument, "fetch", json!({"id": id})), &["250,000"]);
    for _ in ["as it was indexed", "indexed again"] {
        says(world.call("search", json!({"query": "tea"})), &["Bad tea", "Old"]);
        world.amend(|policy| field(policy, "price").required = false);
        world.amend(|policy| field(policy, "price").allow.clear());
        world.wait(SignedDuration::from_mins(1));
    }
    says(world.call("get_overview", json!({})), &["!index_drafts"]);
    says(world.call("check_content", json!({})), &["\"pages_checked\":3", "en/bad.md", "not_checked", "250,000"]);
    says(world.call("check_content", json!({"checks": ["stale_translation"]})), &["ja/bad.md"]);
    says(&moving(&world)["notes"], &["may still link", "en/bad.md"]);
    let replacing = json!({"intent": "x", "replace_all": {"old": "Tea", "new": "Chai"}});
    says(world.call("create_plan", replacing), &["Left out en/bad.md", "Chai"]);
}

#[test]
fn a_page_that_no_longer_parses_can_be_unpublished() {
    let (world, id) = with_a_page_that_no_longer_parses();
    let request = world.call("unpublish_content", json!({"ids": [id], "reason": "Too dense"}));
    says(world.show(&request), &["en/bad.md", "https://tea.example/en/bad/", "comes off the site"]);
    world.confirm(&request);
    assert_eq!(world.stored("live", "en/bad.md"), None);
}

#[test]
fn a_page_that_no_longer_parses_can_be_replaced() {
    let (world, _) = with_a_page_that_no_longer_parses();
    let mended = page("Good tea", "Shorter");
    let file = json!({"path": "en/bad.md", "source": mended, "discoverable": true});
    let imported = world.cli("import_pages", json!({"pages": [file], "checkout": {"prefer": "files"}})).unwrap();
    assert_eq!(imported["refused"], json!([]));
    let request = world.call("publish_content", json!({"items": [world.draft("en/bad.md")]}));
    says(world.show(&request), &["Shorter", "cannot be read", "250,000", "!URLs change"]);
    world.confirm(&request);
    assert_eq!(world.stored("live", "en/bad.md"), Some(mended));
}
