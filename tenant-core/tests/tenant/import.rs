//! Import, and what a deploy token can and cannot publish.

use serde_json::json;
use shared::access::Channel;

use crate::support::{World, listing, page, says};

const PATH: &str = "en/a.md";

fn live(world: &World) -> String {
    world.stored("live", PATH).unwrap_or_default()
}

#[test]
fn a_second_import_changes_nothing() {
    let files = [(PATH, "\u{feff}---\r\ntitle: A\r\n---\r\none")];
    let world = World::with(&files);
    let comparison = world.through(Channel::Deploy, "ci", "compare_import", listing(&files, true)).unwrap();
    assert!(["needed", "unreleased", "held"].iter().all(|list| comparison[list] == json!([])), "{comparison}");
    assert_eq!(world.import_drafts(&files)["unchanged"], 1);
    assert_eq!(live(&world), files[0].1);
}

#[test]
fn a_trial_reports_what_would_happen_and_keeps_nothing() {
    let world = World::with(&[(PATH, "one")]);
    let pages =
        [PATH, "en/new.md", "elsewhere/b.md"].map(|path| json!({"path": path, "source": "two", "discoverable": true}));
    let report =
        world.through(Channel::Deploy, "ci", "import_pages", json!({"pages": pages, "is_trial": true})).unwrap();
    assert_eq!(
        [&report["created"], &report["updated"], &report["refused"][0]["path"]],
        [&json!(1), &json!(1), &json!("elsewhere/b.md")]
    );
    assert_eq!(world.stored("draft", PATH).unwrap(), "one");
    says(world.call("list_content", json!({})), &["!new.md"]);
}

#[test]
fn a_plain_permalink_leads_to_its_own_page_and_never_redirects_the_home_page() {
    let world = World::with(&[]);
    world.amend(|policy| policy.site.generator = shared::policy::Generator::Other);
    let at = |url: &str| format!("---\nurl: {url}\n---\nAt {url}");
    world.import(&[("en/home.md", &at("/")), (PATH, &at("/?p=12"))]);
    says(world.call("fetch", json!({"id": "/?p=12"})), &["At /?p=12"]);
    world.import(&[(PATH, &at("/a/"))]);
    says(world.through(Channel::Deploy, "ci", "list_files", json!({})).unwrap(), &["!\"from\""]);
}

#[test]
fn a_bad_file_is_named_with_its_line_and_the_rest_go_on() {
    let world = World::with(&[(PATH, "")]);
    let report = world.import_drafts(&[
        ("en/bad.md", "---\ntitle: A\ntags: [\n---\n"),
        ("elsewhere/b.md", ""),
        ("en/good.md", ""),
    ]);
    assert_eq!(report["created"], 1);
    says(&report["refused"], &["en/bad.md", "line ", "elsewhere/b.md", "no type"]);
    says(world.call("list_content", json!({})), &["!bad.md"]);
}

#[test]
fn a_deploy_token_never_publishes_an_editors_draft() {
    let (first, second) = (page("A", "one\n\nend"), page("A", "one\n\nfin"));
    let world = World::with(&[(PATH, &first)]);
    world.replace("ann", PATH, "one", "secret").unwrap();
    let draft = world.stored("draft", PATH).unwrap();
    world.through(Channel::Deploy, "ci", "publish_import", listing(&[(PATH, &draft)], true)).unwrap_err();
    world.import(&[(PATH, &second)]);
    assert_eq!(live(&world), second);
    assert_eq!(world.stored("draft", PATH).unwrap(), page("A", "secret\n\nfin"));
}

#[test]
fn an_import_from_a_stored_login_waits_for_a_person() {
    let world = World::with(&[]);
    let files = [(PATH, "---\nmargin: 5%\n---\none")];
    world.import_drafts(&files);
    let request = world.cli("publish_import", listing(&files, true)).unwrap();
    assert_eq!(live(&world), "");
    says(world.show(&request), &["margin: 5%"]);
    world.confirm(&request);
    assert_eq!(live(&world), files[0].1);
}

#[test]
fn an_import_undoes_neither_a_persons_publish_nor_their_unpublish() {
    let (first, second) = (page("A", "one\n\nend"), page("A", "one\n\nfin"));
    let world = World::with(&[(PATH, &first)]);
    world.replace("ann", PATH, "one", "two").unwrap();
    world.publish(PATH);
    world.import(&[(PATH, &first)]);
    world.import(&[(PATH, &second)]);
    assert_eq!(live(&world), page("A", "two\n\nend"));
    assert_eq!(world.stored("draft", PATH).unwrap(), page("A", "two\n\nfin"));
    world.confirm(&world.call("unpublish_content", json!({"ids": [world.draft(PATH)["id"]], "reason": "x"})));
    world.import(&[(PATH, &page("B", "one\n\nfin"))]);
    assert_eq!(live(&world), "");
}

#[test]
fn changes_to_the_same_words_are_a_conflict_that_overwrites_neither() {
    let world = World::with(&[(PATH, &page("A", "one"))]);
    world.replace("ann", PATH, "one", "two").unwrap();
    says(world.import_drafts(&[(PATH, &page("A", "uno"))]), &["CONFLICT"]);
    assert_eq!(world.draft(PATH)["version"], 2);
    world.import(&[(PATH, &page("A", "two"))]);
    assert_eq!((live(&world), &world.draft(PATH)["version"]), (page("A", "two"), &json!(2)));
}

#[test]
fn a_file_that_becomes_a_draft_comes_off_the_site() {
    let world = World::with(&[(PATH, "one")]);
    let files = [(PATH, "---\ndraft: true\n---\none")];
    world.import_drafts(&files);
    world.through(Channel::Deploy, "ci", "publish_import", listing(&files, false)).unwrap();
    assert_eq!(live(&world), "");
    world.import(&[(PATH, "two")]);
    assert_eq!(live(&world), "two");
}
