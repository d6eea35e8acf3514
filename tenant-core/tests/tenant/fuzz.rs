//! Made-up pages, arguments, policies and backups, sent as a caller would send them.

use jiff::SignedDuration;
use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use shared::{
    access::Channel::{Browser, Cli, Mcp},
    policy::Generator,
    refusal::Code,
};
use soup::{altered, markdown, seeded};

use crate::{
    backup::{Backup, lived_in},
    support::{Reply, World, listing, page, policy},
};

/// A refusal is an answer too, unless it is that of a fault.
#[track_caller]
pub fn sound(reply: Reply) -> Option<Value> {
    reply.inspect_err(|refusal| assert_ne!(refusal.code, Code::Unavailable, "{refusal}")).ok()
}

/// Lets each case start from the same rows, without the cost of making them.
pub fn undone<T>(world: &World, case: impl FnOnce() -> T) -> T {
    let (now, transaction) = (world.clock.get(), world.sqlite.0.unchecked_transaction().unwrap());
    let result = case();
    drop(transaction);
    world.clock.set(now);
    result
}

#[track_caller]
pub fn assert_jobs_hold(world: &World) {
    world.wait(SignedDuration::from_secs(10));
    assert_eq!(world.sqlite.count("jobs WHERE error IS NOT NULL"), 0);
}

/// Shows a request to a person, who allows it.
#[track_caller]
fn carry_out(world: &World, outcome: Option<Value>) {
    if let Some(request) = outcome.filter(|outcome| outcome["status"] == "pending") {
        sound(world.decide("owner", &world.show(&request), true, ""));
    }
}

#[test]
fn any_page_can_be_read_edited_and_published() {
    let world = World::with(&[]);
    let generators = select(&[Generator::Astro, Generator::Docusaurus, Generator::Hugo, Generator::Jekyll]);
    let paths = select(&["en/a.md", "en/a.mdx"]);
    proptest!(seeded(60), |(old in markdown::text(), new in markdown::text(), path in paths, generator in generators)| {
        undone(&world, || {
            world.amend(|policy| policy.site.generator = generator);
            world.import(&[(path, &page("A", &old))]);
            assert_eq!(world.fetch(path)["text"], old);
            sound(world.edit("ann", path, json!({"set": {"body": new, "description": new}, "allow_shrink": true})));
            let file = [(path, &*page("B", &new))];
            world.import_drafts(&file);
            carry_out(&world, sound(world.cli("publish_import", listing(&file, true))));
            world.call("check_content", json!({}));
            world.call("search", json!({"query": new}));
            world.through(Browser, "ann", "preview_content", json!({"id": world.draft(path)["id"]})).unwrap();
            assert_jobs_hold(&world);
        });
    });
}

#[test]
fn a_move_rewrites_its_links_and_no_other_byte() {
    let world = World::with(&[("en/old.md", &page("Old", ""))]);
    let moving = json!({"intent": "Move", "move": [{"id": world.draft("en/old.md")["id"], "expected_version": 1, "path": "en/moved.md"}]});
    let links = select(&["[a](/en/old/)", "[a](</en/old/> 'b')", "<a href=\"/en/old/\">", "[r]\n\n[r]: /en/old/\n"]);
    proptest!(seeded(150), |(around in (markdown::text(), markdown::text()), link in links)| undone(&world, || {
        let source = page("Links", &format!("[sure](/en/old/)\n\n{} {link} {}", around.0, around.1));
        world.import_drafts(&[("en/links.md", &source)]);
        let plan = world.call("create_plan", moving.clone());
        world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
        let relinked = world.stored("draft", "en/links.md").unwrap();
        assert_eq!(relinked.replace("/en/moved/", "/en/old/"), source);
        assert!(relinked.contains("[sure](/en/moved/)") || plan["notes"].to_string().contains("en/links.md"), "{plan}");
    }));
}

#[test]
fn no_argument_is_a_fault() {
    let world = lived_in();
    let (green, red) = (world.draft("en/green.md"), world.draft("en/red.md"));
    let (id, time) = (&green["id"], "2031-03-03T09:00:00+09:00");
    let replace = json!([{"field": "body", "section": "body", "old": "Steep", "new": "Brew"}]);
    let fields =
        json!({"title": "New", "date": "2031-03-03", "price": 1, "tags": ["a"], "related": red["id"], "slug": "new"});
    let edit = json!({"id": id, "expected_version": 2, "set": fields, "replace": replace});
    let create = json!({"type": "page", "path": "en/new.md", "fields": {"title": "New"}});
    let plan = json!({
        "intent": "All", "create": [create], "edit": [edit], "move": [{"id": red["id"], "expected_version": 2, "path": "en/b.md"}],
        "replace_all": {"old": "malty", "new": "brisk", "folder": "en/"},
    });
    let plan_id = &world.call("create_plan", plan.clone())["plan_id"];
    let checkout = json!({"committed_at": "2031-01-01T00:00:00Z", "is_from_git": true, "prefer": "files"});
    let file = json!({"path": "en/c.md", "source": page("C", ""), "discoverable": true, "renamed_from": "en/black.md"});
    for (channel, operation, arguments) in [
        (Mcp, "search", json!({"query": "sencha", "limit": 1, "cursor": "0", "type": "page", "locale": "en"})),
        (Mcp, "fetch", json!({"id": "https://tea.example/en/green/", "section": "body", "cursor": null})),
        (Mcp, "list_content", json!({"folder": "en/", "state": "draft", "limit": 1, "cursor": null})),
        (Mcp, "get_history", json!({"id": id, "author": "editor@example.com", "cursor": "9"})),
        (Mcp, "get_diff", json!({"id": id, "from": 1, "to": 2, "cursor": null})),
        (Mcp, "get_diff", json!({"plan_id": plan_id, "cursor": "0"})),
        (Mcp, "check_content", json!({"folder": "en/", "checks": ["broken_link"], "cursor": "0:en/"})),
        (Mcp, "read_audit", json!({"since": time, "until": time, "limit": 1, "cursor": "9", "refused": false})),
        (Mcp, "edit_content", edit.clone()),
        (Mcp, "restore_version", json!({"id": id, "version": 1, "expected_version": 2})),
        (Mcp, "create_plan", plan.clone()),
        (Mcp, "create_plan", json!({"intent": "Undo", "undo": [green]})),
        (Mcp, "publish_content", json!({"items": [green], "at": time})),
        (Browser, "show_plan", json!({"plan_id": plan_id, "skip": 1})),
        (Browser, "count_calls", json!({"since": "2031-03-01T00:00:00Z", "hours": 24, "periods": 7})),
        (Cli, "import_pages", json!({"pages": [file], "checkout": checkout, "gone": ["en/black.md"]})),
        (Cli, "list_files", json!({"drafts": true, "after": 1})),
        (Cli, "purge", json!({"text": "sencha"})),
    ] {
        let call = |arguments| undone(&world, || world.through(channel, "owner", operation, arguments));
        call(arguments.clone()).unwrap_or_else(|refusal| panic!("{operation}: {refusal}"));
        proptest!(seeded(50), |(arguments in altered(arguments))| drop(sound(call(arguments))));
    }
}

#[test]
fn a_policy_is_refused_or_works() {
    let world = lived_in();
    let editorial: Value = toml::from_str(include_str!("../../../cli/templates/editorial/pressgate.toml")).unwrap();
    let mut with_pattern = json!(policy());
    with_pattern["types"]["page"]["url"] = "/{locale}/{year}/{slug}/".into();
    proptest!(seeded(150), |(policy in prop_oneof![altered(with_pattern), altered(editorial)])| undone(&world, || {
        carry_out(&world, sound(world.cli("apply_policy", json!({"policy": policy}))));
        for operation in ["get_overview", "get_schema", "list_content", "check_content"] {
            sound(world.ask("ann", operation, json!({})));
        }
        sound(world.ask("ann", "create_draft", json!({"type": "page", "fields": {"title": "A"}, "idempotency_key": "a"})));
        assert_jobs_hold(&world);
    }));
}

#[test]
fn a_backup_is_refused_or_gives_a_site_that_works() {
    let Backup { header, mut records } = Backup::of(&lived_in());
    records.dedup_by(|one, other| one.get("audit").and(other.get("audit")).is_some());
    let world = World::empty();
    world.cli("describe_site", json!({})).unwrap();
    proptest!(seeded(200), |(records in altered(records.into()))| undone(&world, || {
        let backup = Backup { header: header.clone(), records: serde_json::from_value(records).unwrap() };
        let Some(request) = sound(backup.offer_to(&world)) else { return };
        carry_out(&world, Some(request));
        for operation in ["get_overview", "list_content", "get_history", "read_audit", "read_provenance"] {
            sound(world.ask("ann", operation, json!({})));
        }
        for path in ["en/green.md", "en/red.md"] {
            let Some(draft) = sound(world.ask("ann", "fetch", json!({"id": path}))) else { continue };
            let edit = json!({"id": draft["id"], "expected_version": draft["metadata"]["version"], "set": {"title": "A"}});
            sound(world.ask("ann", "edit_content", edit));
        }
        assert_jobs_hold(&world);
    }));
}
