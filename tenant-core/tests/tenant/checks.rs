//! Diagnostics, and which of them block a publish.

use jiff::SignedDuration;
use serde_json::json;
use shared::refusal::Code;

use crate::support::{World, page, says, sqlite::STEPS};

fn findings(world: &World, path: &str) -> Vec<String> {
    let result = world.call("check_content", json!({"id": world.draft(path)["id"]}));
    let findings = result["pages"][0]["findings"].as_array().into_iter().flatten();
    findings
        .map(|finding| {
            format!(
                "{} {} {}",
                finding["check"].as_str().unwrap(),
                finding["subject"].as_str().unwrap(),
                finding["line"]
            )
        })
        .collect()
}

#[test]
fn checks_find_what_is_broken_and_nothing_else() {
    let body = "## Here\n\
        [a](/en/b/#there) [b](../b) [c](#here) [d](https://other.example/x) [e](/logo.png) [f](/ja/b/) [g](/tags/tea/) <mail@example.com>\n\
        [h](/en/gone/) [i](https://tea.example/en/b/#nowhere) [j](#lost)\n\
        ![](cup.png) ![A pot](pot.png) <img src=\"jar.png\"> <img src=\"rule.png\" alt=\"\"> `[k](/sample/)`\n";
    let world = World::with(&[("en/a.md", body), ("en/b.md", &page("B", "## There"))]);
    world.amend(|policy| policy.site.other_routes = vec!["/tags/".into()]);
    assert_eq!(
        findings(&world, "en/a.md"),
        [
            "missing_field title null",
            "broken_link /en/gone/ 3",
            "broken_anchor https://tea.example/en/b/#nowhere 3",
            "broken_anchor #lost 3",
            "missing_alt cup.png 4",
            "missing_alt jar.png 4",
        ]
    );
}

#[test]
fn only_errors_that_a_change_introduces_block_it() {
    let world = World::with(&[("en/a.md", &page("A", "[old](/gone/) text"))]);
    says(world.replace("ann", "en/a.md", "text", "![](cup.png) words").unwrap(), &["Warning", "!/gone/"]);
    let request = world.call("publish_content", json!({"items": [world.draft("en/a.md")]}));
    says(&world.show(&request)["changes"][0]["warnings"], &["cup.png"]);
    world.confirm(&request);
    says(
        world
            .edit(
                "ann",
                "en/a.md",
                json!({"set": {"title": null}, "replace": [{"old": "words", "new": "[new](/lost/)"}]}),
            )
            .unwrap(),
        &["Error"],
    );
    says(
        world.refused(Code::InvalidArgument, "publish_content", json!({"items": [world.draft("en/a.md")]})),
        &["/lost/", "title", "!/gone/"],
    );
}

#[test]
fn a_translation_is_stale_from_a_change_to_its_source_until_it_is_edited() {
    let world = World::with(&[("ja/a.md", &page("あ", "一")), ("en/a.md", &page("A", "one"))]);
    assert!(findings(&world, "ja/a.md").is_empty());
    world.wait(SignedDuration::from_secs(1));
    world.replace("ann", "en/a.md", "one", "two").unwrap();
    says(world.call("check_content", json!({"checks": ["stale_translation"]})), &["ja/a.md", "from 1", "not live yet"]);
    world.replace("ann", "en/a.md", "two", "one").unwrap();
    assert!(findings(&world, "ja/a.md").is_empty());
    world.replace("ann", "en/a.md", "one", "two").unwrap();
    world.wait(SignedDuration::from_secs(1));
    world.replace("ann", "ja/a.md", "一", "二").unwrap();
    assert!(findings(&world, "ja/a.md").is_empty());
}

#[test]
fn a_replacement_in_both_languages_neither_makes_nor_hides_staleness() {
    let world = World::with(&[("ja/a.md", &page("あ", "Acme 一")), ("en/a.md", &page("A", "Acme is one"))]);
    let rename = |old: &str, new: &str| {
        world.wait(SignedDuration::from_secs(1));
        let plan = world.call("create_plan", json!({"intent": "x", "replace_all": {"old": old, "new": new}}));
        world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    };
    rename("Acme", "Zenith");
    assert!(findings(&world, "ja/a.md").is_empty());
    world.replace("ann", "en/a.md", "one", "two").unwrap();
    rename("Zenith", "Acme");
    assert_eq!(findings(&world, "ja/a.md"), ["stale_translation en/a.md null"]);
}

#[test]
fn an_edit_answers_for_the_links_that_it_breaks_and_follows_no_other() {
    let steps_with = |links: usize| {
        let others: String = (0..links).map(|number| format!("[x](/en/lost-{number}/) ")).collect();
        let body = format!("## Water\n\nBoil it. [Up](#water) ![Kettle](/en/gone/) {others}");
        let world = World::with(&[("en/a.md", &page("A", &body))]);
        STEPS.set(0);
        assert!(world.replace("ann", "en/a.md", "Boil", "Heat").unwrap().get("notes").is_none());
        let steps = STEPS.get();
        says(world.replace("ann", "en/a.md", "Water", "Milk").unwrap(), &["#water", "!lost"]);
        says(world.replace("ann", "en/a.md", "![", "[").unwrap(), &["/en/gone/", "!lost"]);
        steps
    };
    assert_eq!(steps_with(50), steps_with(1));
}
