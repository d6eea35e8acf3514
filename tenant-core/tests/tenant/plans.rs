//! Plans: making, applying and reversing them.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{
    policy::{Allow, Generator},
    refusal::Code,
};

use crate::support::{World, field, page, says};

fn plan(world: &World, mut steps: Value) -> Value {
    steps["intent"] = "Tidy up".into();
    world.call("create_plan", steps)
}

fn reference(plan: &Value) -> Value {
    json!({"plan_id": plan["plan_id"], "digest": plan["digest"]})
}

fn apply(world: &World, steps: Value) -> Value {
    let plan = plan(world, steps);
    world.call("apply_plan", reference(&plan));
    plan
}

fn body(world: &World, path: &str) -> String {
    world.fetch(path)["text"].as_str().unwrap().to_owned()
}

fn rename() -> Value {
    json!({"model": "test-model", "replace_all": {"old": "Brewer", "new": "Steeper"}})
}

fn two_pages() -> World {
    World::with(&[
        ("en/a.md", &page("Brewer", "Buy a Brewer for tea today.")),
        ("en/b.md", &page("B", "The Brewer is good.")),
    ])
}

#[test]
fn a_plan_changes_nothing_until_it_is_applied_and_then_tells_each_next_step() {
    let world = two_pages();
    let plan = plan(&world, rename());
    says(
        &plan["diff"],
        &["## en/a.md", "Buy a [-Brewer-]{+Steeper+} for tea today.", "{+title: \\\"Steeper\\\"+}", "## en/b.md"],
    );
    assert_eq!(body(&world, "en/a.md"), "Buy a Brewer for tea today.");
    let status = || world.call("apply_plan", reference(&plan));
    says(status(), &["\"applied\"", "publish_content"]);
    let request = world.call("publish_content", json!({"plan_id": plan["plan_id"]}));
    says(status(), &["awaiting_confirmation", request["confirm_url"].as_str().unwrap()]);
    world.confirm(&request);
    assert_eq!(status()["status"], "publishing");
    world.wait(SignedDuration::from_secs(10));
    assert_eq!(status()["status"], "live");
    assert_eq!(world.draft("en/a.md")["version"], 2);
    says(
        world.call("read_provenance", json!({})),
        &["publisher@example.com", "Test agent", "test-model", "Tidy up", plan["digest"].as_str().unwrap()],
    );
}

#[test]
fn a_replacement_leaves_code_links_and_longer_words_and_says_so() {
    let source = "import Brewer from './Brewer.astro'\n\nBrewer, Brewers, [Brewer](https://x.example/Brewer) <Brewer title=\"Brewer\" />\n";
    let world = World::with(&[("en/a.mdx", &format!("---\ntitle: A\nauthor: Brewer\n---\n{source}"))]);
    says(
        &apply(&world, rename())["notes"],
        &[
            "1 unchanged inside longer words, such as Brewers ×1",
            "4 unchanged in link targets",
            "1 unchanged in fields",
        ],
    );
    assert_eq!(
        body(&world, "en/a.mdx"),
        "import Brewer from './Brewer.astro'\n\nSteeper, Brewers, [Steeper](https://x.example/Brewer) <Brewer title=\"Steeper\" />\n"
    );
}

#[test]
fn a_plan_warns_of_a_colleagues_draft_and_as_a_quick_fix_leaves_it_out() {
    let world = two_pages();
    world.import_drafts(&[("en/c.md", &page("C", "An unannounced Brewer."))]);
    world.replace("ann", "en/a.md", "today", "TODO").unwrap();
    says(&plan(&world, rename())["warning"], &["quick_fix", "en/a.md (ann@example.com)", "en/c.md", "!en/b.md"]);
    let mut steps = rename();
    steps["quick_fix"] = true.into();
    let fix = apply(&world, steps);
    assert_eq!((&fix["pages"], fix.get("warning")), (&json!(2), None));
    world.confirm(&world.call("publish_content", json!({"plan_id": fix["plan_id"]})));
    assert_eq!(world.stored("live", "en/a.md").unwrap(), page("Steeper", "Buy a Steeper for tea today."));
    assert_eq!(body(&world, "en/a.md"), "Buy a Steeper for tea TODO.");
    says(&world.call("get_overview", json!({}))["drafts"], &[r#""authors":["ann@example.com"]"#]);
}

#[test]
fn one_stale_page_stops_the_whole_plan() {
    let world = two_pages();
    let plan = plan(&world, rename());
    world.replace("ann", "en/b.md", "good", "fine").unwrap();
    says(world.refused(Code::Conflict, "apply_plan", reference(&plan)), &["en/b.md"]);
    assert_eq!(world.draft("en/a.md")["version"], 1);
}

#[test]
fn a_plan_is_bound_to_its_maker_digest_steps_policy_and_day() {
    type Spoil = fn(&World, &mut Value) -> &'static str;
    let cases: [(Spoil, &str); 6] = [
        (|_, _| "ann", "only the person"),
        (|_, call| (call["digest"] = "0".into(), "publisher").1, "not this plan's digest"),
        (
            |world, _| (world.sqlite.0.execute("UPDATE plan_steps SET source = 'x'", []), "publisher").1,
            "no longer matches",
        ),
        (|world, _| (world.sqlite.0.execute("UPDATE plan_steps SET base = 2", []), "publisher").1, "no longer matches"),
        (|world, _| (world.amend(|policy| policy.review.required = true), "publisher").1, "policy has changed"),
        (|world, _| (world.clock.set(world.clock.get() + SignedDuration::from_hours(24)), "publisher").1, "day old"),
    ];
    for (spoil, reason) in cases {
        let world = two_pages();
        let mut call = reference(&plan(&world, rename()));
        let who = spoil(&world, &mut call);
        says(world.ask(who, "apply_plan", call).unwrap_err(), &[reason]);
        assert_eq!(world.draft("en/a.md")["version"], 1);
    }
}

#[test]
fn new_pages_that_link_to_each_other_are_made_and_published_together() {
    let world = two_pages();
    let step = |name: &str, other: &str| json!({"type": "page", "fields": {"title": name, "body": format!("[next](/en/{other}/)")}});
    world.refused(Code::Conflict, "create_plan", json!({"intent": "x", "create": [step("x", "y"), step("X", "y")]}));
    let edit = json!({"id": world.draft("en/a.md")["id"], "expected_version": 1, "set": {"title": "A"}});
    let plan = apply(&world, json!({"create": [step("x", "y"), step("y", "x")], "edit": [edit]}));
    says(
        world.refused(Code::InvalidArgument, "publish_content", json!({"items": [world.draft("en/x.md")]})),
        &["not live"],
    );
    world.confirm(&world.call("publish_content", json!({"plan_id": plan["plan_id"]})));
    assert!(world.stored("live", "en/y.md").is_some());
}

#[test]
fn reversing_a_plan_respects_later_edits() {
    let world = two_pages();
    let applied = apply(&world, rename());
    world.replace("ann", "en/a.md", "today", "now").unwrap();
    world.replace("ann", "en/b.md", "Steeper", "Kettle").unwrap();
    says(&apply(&world, json!({"undo_plan": applied["plan_id"]}))["notes"], &["Left out en/b.md", "later edit"]);
    assert_eq!(world.stored("draft", "en/a.md").unwrap(), page("Brewer", "Buy a Brewer for tea now."));
    assert_eq!(body(&world, "en/b.md"), "The Kettle is good.");
}

#[test]
fn one_change_can_be_undone_from_under_a_later_one() {
    let world = two_pages();
    let change = world.replace("ann", "en/a.md", "Buy", "Steal").unwrap();
    world.replace("bob", "en/a.md", "today", "now").unwrap();
    apply(&world, json!({"undo": [{"id": change["id"], "version": 2}]}));
    assert_eq!(body(&world, "en/a.md"), "Buy a Brewer for tea now.");
}

#[test]
fn a_move_updates_links_in_their_own_style_and_its_old_url_still_resolves() {
    let links = "[a](/en/old/#top) [b](../old/) [c](https://tea.example/en/old/?q) [d][r] <a href=\"/en/old\">e</a> [f](/en/older/) `/en/old/`\n\n[r]: /en/old/\n";
    let world = World::with(&[
        ("en/old.md", &page("Old", "[sibling](../links/)")),
        ("en/older.md", &page("Older", "")),
        ("en/links.md", &page("Links", links)),
    ]);
    let id = world.draft("en/old.md")["id"].clone();
    let plan = apply(&world, json!({"move": [{"id": id, "expected_version": 1, "path": "en/deep/new.md"}]}));
    assert_eq!(
        body(&world, "en/links.md"),
        "[a](/en/deep/new/#top) [b](/en/deep/new/) [c](https://tea.example/en/deep/new/?q) [d][r] <a href=\"/en/deep/new/\">e</a> [f](/en/older/) `/en/old/`\n\n[r]: /en/deep/new/\n"
    );
    assert_eq!(body(&world, "en/deep/new.md"), "[sibling](/en/links/)");
    let request = world.call("publish_content", json!({"plan_id": plan["plan_id"]}));
    says(world.show(&request), &["It was en/old.md"]);
    world.confirm(&request);
    assert_eq!(world.fetch("https://tea.example/en/old/")["id"], id);
    apply(&world, json!({"undo_plan": plan["plan_id"]}));
    assert_eq!(
        (body(&world, "en/links.md").as_str(), &world.fetch("en/old.md")["metadata"]["path"]),
        (links, &json!("en/old.md"))
    );
}

#[test]
fn a_move_updates_links_that_name_the_file() {
    let world = World::empty();
    world.amend(|policy| policy.site.generator = Generator::Zola);
    world.import(&[
        ("en/old.md", &page("Old", "")),
        ("en/links.md", &page("Links", "[a](@/en/old.md#top) [b](./old.md)")),
    ]);
    apply(
        &world,
        json!({"move": [{"id": world.draft("en/old.md")["id"], "expected_version": 1, "path": "en/deep/new.md"}]}),
    );
    assert_eq!(body(&world, "en/links.md"), "[a](@/en/deep/new.md#top) [b](./deep/new.md)");
}

#[test]
fn links_follow_a_heading_that_a_plan_rewords() {
    let world = World::with(&[
        ("en/a.md", &page("A", "## Your Brewer\n\n[here](#your-brewer)\n\n## Care")),
        ("en/b.md", &page("B", "[there](/en/a/#your-brewer) [care](/en/a/#care) [lost](/en/a/#lost)")),
    ]);
    let plan = apply(&world, rename());
    says(body(&world, "en/a.md"), &["[here](#your-steeper)"]);
    assert_eq!(body(&world, "en/b.md"), "[there](/en/a/#your-steeper) [care](/en/a/#care) [lost](/en/a/#lost)");
    world.confirm(&world.call("publish_content", json!({"plan_id": plan["plan_id"]})));
    apply(&world, json!({"undo_plan": plan["plan_id"]}));
    says(body(&world, "en/b.md"), &["#your-brewer"]);
}

#[test]
fn a_page_cannot_move_out_of_its_type() {
    let world = two_pages();
    let step = json!({"id": world.draft("en/a.md")["id"], "expected_version": 1, "path": "memos/a.md"});
    world.refused(Code::InvalidArgument, "create_plan", json!({"intent": "x", "move": [step]}));
}

#[test]
fn plans_that_are_never_applied_do_not_pile_up() {
    let world = two_pages();
    let count = || world.sqlite.0.query_row("SELECT count(*) FROM plan_steps", [], |row| row.get::<_, i64>(0)).unwrap();
    (0..15).for_each(|_| drop(plan(&world, rename())));
    assert_eq!(count(), 20);
    world.wait(SignedDuration::from_hours(49));
    assert_eq!(count(), 0);
}

#[test]
fn a_plan_is_not_live_just_because_a_later_quick_fix_is() {
    let world = World::with(&[("en/a.md", &page("A", "Brewer\n\nend"))]);
    let plan = apply(&world, rename());
    let fix =
        world.edit("ann", "en/a.md", json!({"expected_version": 1, "quick_fix": true, "set": {"title": "B"}})).unwrap();
    world.confirm(&world.call("publish_content", json!({"items": [{"id": fix["id"], "version": 3}]})));
    world.wait(SignedDuration::from_secs(10));
    assert_eq!(world.call("apply_plan", reference(&plan))["status"], "edited_since");
    world.publish("en/a.md");
    assert_eq!(world.call("apply_plan", reference(&plan))["status"], "publishing");
}

#[test]
fn a_move_keeps_pictures_and_files_and_is_refused_if_an_import_would_break() {
    let world = World::with(&[
        ("en/guide/index.md", &page("Guide", "![p](./p.png) ![q](../../../q.png) [f](./f.pdf)")),
        ("en/guide/part.md", &page("Part", "[up](../) [file](./index.md)")),
        ("en/code.mdx", &page("Code", "import X from './X.astro'")),
    ]);
    let step = |from: &str, to: &str| json!([{"id": world.draft(from)["id"], "expected_version": 1, "path": to}]);
    says(
        world.refused(
            Code::Forbidden,
            "create_plan",
            json!({"intent": "x", "move": step("en/code.mdx", "en/x/code.mdx")}),
        ),
        &["new folder"],
    );
    apply(&world, json!({"move": step("en/guide/index.md", "en/manual.md")}));
    assert_eq!(body(&world, "en/manual.md"), "![p](./guide/p.png) ![q](../../q.png) [f](/en/guide/f.pdf)");
    assert_eq!(body(&world, "en/guide/part.md"), "[up](/en/manual/) [file](../manual.md)");
    says(world.replace("ann", "en/guide/part.md", "../manual.md", "./index.md").unwrap(), &["leads to no page"]);
}

#[test]
fn a_link_to_a_removed_section_is_not_pointed_at_its_neighbour() {
    let world = World::with(&[
        ("en/a.md", &page("A", "## Refunds\n## Shipping\n")),
        ("en/b.md", &page("B", "[r](/en/a/#refunds)")),
    ]);
    let edit = json!({"id": world.draft("en/a.md")["id"], "expected_version": 1, "set": {"body": "## Shipping\n## Contact\n"}});
    assert_eq!(plan(&world, json!({"edit": [edit]}))["pages"], 1);
    says(world.call("edit_content", edit), &["Links from other pages to #refunds"]);
}

#[test]
fn relinking_tells_nothing_of_a_hidden_field() {
    let pages = ["zebra", "other"].map(|margin| {
        let linking = format!("---\nmargin: {margin}\n---\n[z](/en/%7Aebra/)");
        let world = World::with(&[("en/zebra.md", ""), ("en/a.md", &linking)]);
        plan(
            &world,
            json!({"move": [{"id": world.draft("en/zebra.md")["id"], "expected_version": 1, "path": "en/z.md"}]}),
        )["pages"]
            .clone()
    });
    assert_eq!(pages[0], pages[1]);
}

#[test]
fn a_replacement_reaches_lists_and_windows_files() {
    let world = World::with(&[("en/a.md", "---\r\ntags: [Brewer, tea]\r\n---\r\nOne\r\ntwo\r\n")]);
    apply(&world, rename());
    apply(&world, json!({"replace_all": {"old": "One\ntwo", "new": "Three\nfour"}}));
    assert_eq!(
        world.stored("draft", "en/a.md").unwrap(),
        "---\r\ntags: [\"Steeper\",\"tea\"]\r\n---\r\nThree\r\nfour\r\n"
    );
}

#[test]
fn a_large_plans_diff_comes_whole_in_parts() {
    let files: Vec<_> = [3_000, 1, 900, 900, 1]
        .iter()
        .enumerate()
        .map(|(n, lines)| (format!("en/{n}.md"), "A Brewer here.\n\n".repeat(*lines)))
        .collect();
    let world = World::with(&files.iter().map(|(path, source)| (path.as_str(), source.as_str())).collect::<Vec<_>>());
    let (mut part, mut diff) = (plan(&world, rename()), String::new());
    loop {
        diff += part["diff"].as_str().unwrap();
        let Some(cursor) = part.get("next_cursor") else { break };
        part = world.call("get_diff", json!({"plan_id": part["plan_id"], "cursor": cursor}));
    }
    assert_eq!((diff.matches("## en/").count(), diff.matches("Steeper").count()), (5, 4_802));
}

#[test]
fn a_move_finds_links_by_an_alias_under_a_base_path_and_in_a_live_version() {
    let world = World::empty();
    world.amend(|policy| policy.site.url = Some("https://tea.example/docs".to_owned()));
    world.import(&[
        ("en/thé.md", "---\ntitle: Old\naliases: [/en/once/]\n---\n"),
        ("en/alias.md", &page("Alias", "[a](/docs/en/once/)")),
        ("en/encoded.md", &page("Encoded", "[a](../th%C3%A9/)")),
        ("en/dropped.md", &page("Dropped", "See [a](/docs/en/thé/) now.")),
    ]);
    world.replace("ann", "en/dropped.md", "[a](/docs/en/thé/)", "nothing").unwrap();
    let moving = json!([{"id": world.draft("en/thé.md")["id"], "expected_version": 1, "path": "en/new.md"}]);
    says(&plan(&world, json!({"move": moving}))["diff"], &["en/alias.md", "en/encoded.md", "!en/dropped.md"]);
    says(&plan(&world, json!({"move": moving, "quick_fix": true}))["diff"], &["en/alias.md", "en/dropped.md"]);
}

#[test]
fn an_undo_names_whoever_wrote_the_words_that_it_brings_back() {
    let world = World::with(&[("en/a.md", &page("A", "One.\n\nTwo.\n"))]);
    world.replace("ann", "en/a.md", "Two.", "Two. Tea cures all.").unwrap();
    world.replace("bob", "en/a.md", "One.", "Number one, at length.").unwrap();
    let removal = world.replace("cat", "en/a.md", " Tea cures all.", "").unwrap();
    world.publish("en/a.md");
    let plan = apply(&world, json!({"undo": [{"id": removal["id"], "version": removal["version"]}]}));
    let view = world.show(&world.call("publish_content", json!({"plan_id": plan["plan_id"]})));
    assert_eq!(view["changes"][0]["authors"], json!(["ann@example.com", "publisher@example.com"]));
}

#[test]
fn a_move_rewrites_no_link_in_a_body_that_agents_cannot_write() {
    let world = World::with(&[("en/old.md", &page("Old", "Tea")), ("en/b.md", &page("B", "[Old](/en/old/)"))]);
    world.amend(|policy| field(policy, "body").allow.retain(|&access| access != Allow::Write));
    let id = &world.draft("en/old.md")["id"];
    let plan = apply(&world, json!({"move": [{"id": id, "expected_version": 1, "path": "en/new.md"}]}));
    says(&plan["notes"], &["Left out en/b.md"]);
    assert_eq!(body(&world, "en/b.md"), "[Old](/en/old/)");
}

#[test]
fn an_undo_of_a_long_history_stops_tracing_and_counts_every_earlier_writer() {
    let authors = |removals: usize| {
        let words: String = (0..removals).map(|number| format!("Line {number}.\n\nKept {number}.\n\n")).collect();
        let world = World::with(&[("en/a.md", &page("A", &format!("{words}End")))]);
        world.replace("bob", "en/a.md", "End", "Fin").unwrap();
        let remove = |number| world.replace("publisher", "en/a.md", &format!("Line {number}."), "Gone.").unwrap();
        let undo: Vec<_> =
            (0..removals).map(remove).map(|it| json!({"id": it["id"], "version": it["version"]})).collect();
        world.publish("en/a.md");
        let plan = apply(&world, json!({"undo": undo}));
        assert_eq!(body(&world, "en/a.md"), format!("{words}Fin"));
        world.show(&world.call("publish_content", json!({"plan_id": plan["plan_id"]})))["changes"][0]["authors"].clone()
    };
    says(authors(5), &["ci@", "!bob@"]);
    says(authors(100), &["ci@", "bob@"]);
}
