//! Changes on both sides, and files that are out of date.

use super::*;
use crate::support::says;

#[test]
fn a_file_that_has_the_published_edit_and_another_change_goes_live() {
    let world = World::with(&[(A, &text("one mid end"))]);
    world.publish_edit(A, "one", "two");
    world.replace("ann", A, "mid", "secret").unwrap();
    assert_eq!(world.push(A, &text("two mid fin"), json!({})), json!([]));
    assert_eq!(world.stored("live", A), Some(text("two mid fin")));
    assert_eq!(world.stored("draft", A), Some(text("two secret fin")));
}

#[test]
fn a_held_file_is_listed_with_its_reason() {
    let world = World::with(&[(A, &text("one end"))]);
    world.publish_edit(A, "one", "two");
    assert_eq!(world.push(A, &text("one fin"), json!({})), json!([{"path": A, "reason": "lacks_published_change"}]));
    world.take_down(A);
    assert_eq!(world.push(A, &text("one last"), prefer("files")), json!([{"path": A, "reason": "unpublished"}]));
    assert_eq!(world.stored("live", A), None);
}

#[test]
fn an_earlier_file_reverts_nothing_unless_its_commit_is_later() {
    let world = World::with(&[]);
    world.push(A, "one", commit(1));
    world.push(A, "three", commit(3));
    for (source, checkout) in [("one", json!({})), ("one", commit(1)), ("two", commit(2))] {
        says(world.push(A, source, checkout), &["CONFLICT", "--prefer"]);
        assert_eq!([world.stored("live", A).unwrap(), world.stored("draft", A).unwrap()], ["three"; 2]);
    }
    for (source, checkout) in [("one", commit(4)), ("three", prefer("files"))] {
        assert_eq!(world.push(A, source, checkout), json!([]));
        assert_eq!(world.stored("live", A).unwrap(), source);
    }
}

#[test]
fn a_commit_dated_ahead_does_not_block_those_after_it() {
    let world = World::with(&[]);
    world.push(A, "one", json!({"committed_at": "2099-01-01T00:00:00Z"}));
    assert_eq!(world.push(A, "two", json!({"committed_at": world.clock.get()})), json!([]));
}

fn in_conflict() -> World {
    let world = World::with(&[(A, &text("one"))]);
    world.publish_edit(A, "one", "two");
    says(world.push(A, &text("uno"), json!({})), &["CONFLICT", "same place"]);
    assert_eq!(world.state_of(&text("uno")), "diverged");
    world
}

#[test]
fn preferring_the_files_publishes_them_and_never_the_draft() {
    let world = in_conflict();
    world.replace("ann", A, "two", "secret").unwrap();
    assert_eq!(world.push(A, &text("uno"), prefer("files")), json!([]));
    assert_eq!([world.stored("live", A), world.stored("draft", A)], [Some(text("uno")), Some(text("uno"))]);
}

#[test]
fn preferring_the_site_lasts_and_lets_an_export_replace_the_file() {
    let world = in_conflict();
    for checkout in [prefer("site"), json!({})] {
        assert_eq!(world.push(A, &text("uno"), checkout), json!([]));
        assert_eq!([world.stored("live", A), world.stored("draft", A)], [Some(text("two")), Some(text("two"))]);
    }
    assert_eq!(world.state_of(&text("uno")), "behind");
}

#[test]
fn a_commit_that_changes_nothing_still_makes_earlier_ones_late() {
    let world = World::with(&[]);
    world.import_drafts(&[("en/draft.md", "draft")]);
    world.push(A, "one", commit(1));
    world.push(A, "one", commit(3));
    says(world.push(A, "two", commit(2)), &["CONFLICT", "later commit"]);
    says(world.push(B, "new", commit(2)), &["CONFLICT", "later commit"]);
    says(world.push("en/draft.md", "draft", commit(2)), &["late"]);
    says(world.prune(A, commit(2)), &["late"]);
    assert_eq!([A, B, "en/draft.md"].map(|path| world.stored("live", path)), [Some("one".to_owned()), None, None]);
    assert_eq!(world.push(B, "new", commit(3)), json!([]));
}

#[test]
fn a_commit_dates_only_the_part_that_was_imported_and_only_other_commits() {
    let world = World::with(&[]);
    for part in [json!("en/news"), Value::Null] {
        world.deploy("compare_import", json!({"files": [], "checkout": commit(3), "part": part}));
    }
    says(world.push("en/news/a.md", "one", commit(2)), &["CONFLICT"]);
    assert_eq!(world.push("en/newsletter.md", "one", commit(2)), json!([]));
    assert_eq!(world.push("en/news/a.md", "one", json!({"committed_at": commit(1)["committed_at"]})), json!([]));
}
