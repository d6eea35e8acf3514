//! What an export lists, and which files it may replace.

use super::*;

#[test]
fn a_draft_is_listed_only_when_asked_for_and_the_revision_follows_the_list() {
    let world = World::with(&[(A, &text("one"))]);
    let revision = |drafts: bool| world.deploy("list_files", json!({"drafts": drafts}))["revision"].clone();
    let before = [revision(false), revision(true)];
    world.replace("ann", A, "one", "two").unwrap();
    assert_eq!([false, true].map(|drafts| world.listed(drafts)["exported"]["version"].clone()), [1, 2]);
    assert!(revision(false) == before[0] && revision(true) != before[1]);
    world.publish(A);
    assert_ne!(revision(false), before[0]);
}

#[test]
fn only_the_command_for_drafts_reads_a_version_that_is_not_live() {
    let world = World::with(&[(A, "one")]);
    world.replace("ann", A, "one", "two").unwrap();
    let call = json!({"versions": [world.draft(A)]});
    let refusal = world.through(Channel::Deploy, "ci", "export_pages", call.clone()).unwrap_err();
    assert_eq!(refusal.code, shared::refusal::Code::Conflict);
    assert_eq!(world.deploy("export_drafts", call)["sources"], json!(["two"]));
}

#[test]
fn only_a_file_that_the_site_has_and_has_passed_is_behind() {
    let world = World::with(&[(A, &text("one end"))]);
    assert_eq!(world.state_of(&text("one fin")), "ahead");
    world.import_drafts(&[(A, &text("one fin"))]);
    assert_eq!(world.state_of(&text("one fin")), "ahead");
    world.publish_edit(A, "one", "two");
    assert_eq!([world.state_of(&text("one fin")), world.state_of("other")], ["behind", "diverged"]);
    world.take_down(A);
    assert_eq!([world.state_of(&text("two fin")), world.state_of("other")], ["behind", "diverged"]);
}

#[test]
fn a_files_own_draft_stays_and_an_exported_one_goes() {
    let world = World::with(&[]);
    world.import_drafts(&[(A, &text("one"))]);
    world.replace("ann", A, "one", "two").unwrap();
    assert_eq!([world.state_of(&text("one")), world.state_of(&text("two"))], ["ahead", "behind"]);
}

#[test]
fn each_earlier_url_leads_straight_to_the_live_one() {
    let world = World::with(&[(A, &text("one"))]);
    world.amend(|policy| policy.site.url = Some("https://tea.example/docs".to_owned()));
    for (from, to) in [(A, B), (B, "en/c.md")] {
        world.draft_move(from, to);
        world.publish(to);
    }
    let redirects = ["a", "b"].map(|name| json!({"from": format!("/docs/en/{name}/"), "to": "/docs/en/c/"}));
    assert_eq!(world.listed(false)["redirects"], json!(redirects));
    world.take_down("en/c.md");
    assert_eq!(world.listed(false)["redirects"], json!([]));
}

#[test]
fn one_site_cannot_export_anothers_pages() {
    let world = World::with(&[(A, "one")]);
    let call = json!({"versions": [world.draft(A)]});
    assert_eq!(world.deploy("export_pages", call.clone())["sources"], json!(["one"]));
    world.site.replace("other");
    assert_eq!(world.listed(true), Value::Null);
    world.through(Channel::Deploy, "ci", "export_pages", call).unwrap_err();
}
