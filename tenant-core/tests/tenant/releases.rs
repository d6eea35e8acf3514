//! Publishing now and later, quick fixes and unpublishing.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, policy::Consent, refusal::Code};

use crate::support::{World, page, says};

/// 00:00 UTC, a day and a half after the world's clock starts.
const MONDAY_IN_TOKYO: &str = "2031-03-03T09:00[Asia/Tokyo]";
const UNTIL_THEN: SignedDuration = SignedDuration::from_hours(36);

fn two_drafts() -> World {
    let world = World::with(&[("en/a.md", &page("A", "one\n\nend")), ("en/b.md", &page("B", "one\n\nend"))]);
    for path in ["en/a.md", "en/b.md"] {
        world.replace("ann", path, "one", "two").unwrap();
    }
    world
}

fn schedule(world: &World, at: &str) -> Value {
    let items = [world.draft("en/a.md"), world.draft("en/b.md")];
    let outcome = world.confirm(&world.call("publish_content", json!({"items": items, "at": at})));
    assert_eq!(outcome["status"], "scheduled");
    outcome
}

#[track_caller]
fn live_says(world: &World, expected: [&str; 2]) {
    for (path, word) in ["en/a.md", "en/b.md"].into_iter().zip(expected) {
        says(world.stored("live", path).unwrap_or("nothing".into()), &[word]);
    }
}

fn status(world: &World, outcome: &Value) -> Value {
    world.call("get_request", json!({"request_id": outcome["request_id"]}))
}

#[test]
fn a_release_is_all_or_nothing() {
    let world = two_drafts();
    world.replace("ann", "en/b.md", "end", "[gone](/gone/)").unwrap();
    world.refused(
        Code::InvalidArgument,
        "publish_content",
        json!({"items": [world.draft("en/a.md"), world.draft("en/b.md")]}),
    );
    live_says(&world, ["one", "one"]);
    let b = json!({"id": world.draft("en/b.md")["id"], "version": 2});
    world.confirm(&world.call("publish_content", json!({"items": [world.draft("en/a.md"), b]})));
    live_says(&world, ["two", "two\n\nend"]);
}

#[test]
fn a_schedule_fires_at_its_instant_with_the_versions_that_were_confirmed() {
    for at in [MONDAY_IN_TOKYO, "2031-03-03T09:00:00+09:00", "2031-03-03 00:00Z"] {
        let world = two_drafts();
        let outcome = schedule(&world, at);
        says(
            &world.call("get_overview", json!({}))["scheduled"],
            &["2031-03-03T00:00:00Z", "Publish 2 pages on Monday", "en/a.md", "en/b.md"],
        );
        world.replace("ann", "en/a.md", "two", "later").unwrap();
        world.wait(UNTIL_THEN - SignedDuration::from_secs(1));
        live_says(&world, ["one", "one"]);
        world.wait(SignedDuration::from_secs(1));
        live_says(&world, ["two", "two"]);
        assert_eq!(status(&world, &outcome)["status"], "done");
    }
}

#[test]
fn a_time_that_is_not_one_future_instant_is_refused() {
    let world = two_drafts();
    // New York's clocks skip the third and repeat the fourth.
    let times = [
        "2031-03-03T09:00",
        "Monday 9am",
        "2031-03-09T02:30[America/New_York]",
        "2031-11-02T01:30[America/New_York]",
        "2031-03-03T09:00+01:00[Asia/Tokyo]",
        "2030-01-01T00:00Z",
        "2131-01-01T00:00Z",
    ];
    for at in times {
        says(
            world.refused(
                Code::InvalidArgument,
                "publish_content",
                json!({"items": [world.draft("en/a.md")], "at": at}),
            ),
            &["`at`"],
        );
    }
}

#[test]
fn a_cancelled_schedule_publishes_nothing() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    assert_eq!(world.call("cancel_request", json!({"request_id": outcome["request_id"]}))["status"], "cancelled");
    world.wait(UNTIL_THEN);
    live_says(&world, ["one", "one"]);
}

#[test]
fn a_schedule_never_undoes_a_later_publish() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    world.replace("ann", "en/a.md", "two", "three").unwrap();
    world.publish("en/a.md");
    world.wait(UNTIL_THEN);
    live_says(&world, ["three", "one"]);
    says(status(&world, &outcome), &["failed", "lacks changes"]);
    says(&world.call("get_overview", json!({}))["recently_ended"], &["failed"]);
}

#[test]
fn a_schedule_never_undoes_a_later_unpublish_unless_it_is_confirmed_again() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    world.confirm(&world.call("unpublish_content", json!({"ids": [world.draft("en/a.md")["id"]], "reason": "wrong"})));
    world.wait(UNTIL_THEN);
    live_says(&world, ["nothing", "one"]);
    says(status(&world, &outcome), &["Held", "confirm_url"]);
    world.confirm(&status(&world, &outcome));
    live_says(&world, ["two", "two"]);
}

#[test]
fn a_schedule_dies_with_the_role_of_whoever_asked_or_confirmed() {
    for (demoted, role, expected) in [
        ("asker", "editor", "one"),
        ("publisher", "viewer", "one"),
        ("asker", "publisher", "two"),
        ("other", "viewer", "two"),
    ] {
        let world = two_drafts();
        let items = [world.draft("en/a.md"), world.draft("en/b.md")];
        world.confirm(&world.ask("asker", "publish_content", json!({"items": items, "at": MONDAY_IN_TOKYO})).unwrap());
        world.through(Channel::Gateway, "gateway", "revoke_requests", json!({"actor": demoted, "role": role})).unwrap();
        world.wait(UNTIL_THEN);
        live_says(&world, [expected; 2]);
    }
}

#[test]
fn a_schedule_runs_under_the_policy_of_that_moment() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    world.amend(|policy| policy.actions.publish = Consent::Off);
    world.wait(UNTIL_THEN);
    assert_eq!(status(&world, &outcome)["status"], "failed");

    world.amend(|policy| (policy.actions.publish, policy.actions.schedule) = (Consent::Client, Consent::Client));
    let outcome = world.call("publish_content", json!({"items": [world.draft("en/a.md")], "at": "2031-03-03T01:00Z"}));
    assert_eq!(outcome["status"], "scheduled");
    world.amend(|policy| policy.actions.schedule = Consent::Client);
    world.wait(SignedDuration::from_hours(1));
    assert_eq!(status(&world, &outcome)["status"], "pending");
    live_says(&world, ["one", "one"]);
}

#[test]
fn a_quick_fix_goes_live_without_a_colleagues_draft_which_is_rebased() {
    let world = two_drafts();
    let fix = json!({"expected_version": 1, "quick_fix": true, "replace": [{"old": "end", "new": "fin"}]});
    let saved = world.edit("bob", "en/a.md", fix).unwrap();
    let request = world.call("publish_content", json!({"items": [{"id": saved["id"], "version": saved["version"]}]}));
    assert_eq!(world.show(&request)["changes"][0]["authors"], json!(["bob@example.com"]));
    world.confirm(&request);
    live_says(&world, ["one\n\nfin", "one"]);
    says(world.stored("draft", "en/a.md").unwrap(), &["two\n\nfin"]);
    let request = world.call("publish_content", json!({"items": [world.draft("en/a.md")]}));
    assert_eq!(world.show(&request)["changes"][0]["authors"], json!(["ann@example.com"]));
}

#[test]
fn a_draft_that_clashes_with_a_quick_fix_cannot_go_live_until_it_is_resolved() {
    let world = two_drafts();
    let fix = json!({"expected_version": 1, "quick_fix": true, "replace": [{"old": "one", "new": "uno"}]});
    let saved = world.edit("bob", "en/a.md", fix).unwrap();
    world.confirm(&world.call("publish_content", json!({"items": [{"id": saved["id"], "version": 3}]})));
    says(world.fetch("en/a.md"), &["\"conflict\":true", "two"]);
    world.replace("ann", "en/a.md", "end", "the end").unwrap();
    says(
        world.refused(Code::Conflict, "publish_content", json!({"items": [world.draft("en/a.md")]})),
        &["resolves_conflict"],
    );
    world
        .edit("ann", "en/a.md", json!({"resolves_conflict": true, "replace": [{"old": "two", "new": "dos"}]}))
        .unwrap();
    says(world.fetch("en/a.md"), &["!conflict"]);
    world.publish("en/a.md");
    live_says(&world, ["dos\n\nthe end", "one"]);
}

#[test]
fn an_edit_on_top_of_a_colleagues_draft_says_so_and_the_confirmation_names_both() {
    let world = two_drafts();
    says(world.replace("bob", "en/a.md", "end", "fin").unwrap(), &["ann@example.com", "quick_fix"]);
    let view = world.show(&world.call("publish_content", json!({"items": [world.draft("en/a.md")]})));
    assert_eq!(view["changes"][0]["authors"], json!(["ann@example.com", "bob@example.com"]));
    says(
        &view["changes"][0]["diff"],
        &[r#"{"removed":"one"},{"added":"two"}"#, r#"{"removed":"end"},{"added":"fin"}"#],
    );
}

#[test]
fn unpublishing_keeps_the_draft_and_the_history() {
    let world = two_drafts();
    let request =
        world.call("unpublish_content", json!({"ids": [world.draft("en/a.md")["id"]], "reason": "Out of season"}));
    says(world.show(&request), &["Out of season", "comes off the site"]);
    world.confirm(&request);
    live_says(&world, ["nothing", "one"]);
    world.publish("en/a.md");
    live_says(&world, ["two", "one"]);
}

#[test]
fn a_restore_names_everyone_whose_words_it_brings_back() {
    let world = two_drafts();
    world.replace("bob", "en/a.md", "end", "fin").unwrap();
    let id = world.draft("en/a.md")["id"].clone();
    world.call("restore_version", json!({"id": id, "version": 1, "expected_version": 3}));
    world.publish("en/a.md");
    world.ask("cat", "restore_version", json!({"id": id, "version": 3, "expected_version": 4})).unwrap();
    let view = world.show(&world.call("publish_content", json!({"items": [world.draft("en/a.md")]})));
    assert_eq!(view["changes"][0]["authors"], json!(["ann@example.com", "bob@example.com", "cat@example.com"]));
}

#[test]
fn a_conflict_outlasts_an_unpublish() {
    let world = two_drafts();
    let fix = world
        .edit("bob", "en/a.md", json!({"expected_version": 1, "quick_fix": true, "set": {"body": "uno"}}))
        .unwrap();
    world.confirm(&world.call("publish_content", json!({"items": [{"id": fix["id"], "version": 3}]})));
    world.confirm(&world.call("unpublish_content", json!({"ids": [fix["id"]], "reason": "x"})));
    world.refused(Code::Conflict, "publish_content", json!({"items": [world.draft("en/a.md")]}));
    world.edit("ann", "en/a.md", json!({"resolves_conflict": true})).unwrap();
    world.publish("en/a.md");
}

#[test]
fn an_old_version_cannot_go_live_at_another_pages_url() {
    let world = two_drafts();
    let create = |path: &str| {
        world.call(
            "create_draft",
            json!({"type": "page", "path": path, "fields": {"title": "C"}, "idempotency_key": path}),
        )
    };
    let first = create("en/c.md");
    world.edit("ann", "en/c.md", json!({"set": {"slug": "en/elsewhere"}})).unwrap();
    create("en/c/index.md");
    world.publish("en/c/index.md");
    says(
        world.refused(Code::Conflict, "publish_content", json!({"items": [{"id": first["id"], "version": 1}]})),
        &["/en/c/"],
    );
}

#[test]
fn a_schedules_job_does_nothing_if_it_runs_again_after_the_request_has_ended() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    world.sqlite.0.execute_batch("CREATE TABLE queued AS SELECT * FROM jobs").unwrap();
    world.call("cancel_request", json!({"request_id": outcome["request_id"]}));
    world.sqlite.0.execute_batch("INSERT OR IGNORE INTO jobs SELECT * FROM queued").unwrap();
    world.wait(UNTIL_THEN);
    assert_eq!(status(&world, &outcome)["status"], "cancelled");
    live_says(&world, ["one", "one"]);
}

#[test]
fn a_schedule_that_is_refused_halfway_publishes_nothing() {
    let world = two_drafts();
    let outcome = schedule(&world, MONDAY_IN_TOKYO);
    let lose_the_other_page = "CREATE TRIGGER halfway AFTER UPDATE OF live ON items
        BEGIN DELETE FROM versions WHERE item <> new.key AND number = 2; END";
    world.sqlite.0.execute_batch(lose_the_other_page).unwrap();
    world.wait(UNTIL_THEN);
    assert_eq!(status(&world, &outcome)["status"], "failed");
    live_says(&world, ["one", "one"]);
}
