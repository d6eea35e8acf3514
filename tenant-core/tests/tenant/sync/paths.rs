//! Which page a file belongs to, after moves and renames.

use super::*;
use crate::support::says;

#[test]
fn a_new_file_where_a_page_once_was_does_not_replace_that_page() {
    for is_move_imported in [false, true] {
        let world = World::with(&[(A, &text("one"))]);
        world.draft_move(A, B);
        world.publish(B);
        if is_move_imported {
            world.import(&[(B, &text("one"))]);
        }
        let moved = world.draft(B);
        says(world.push(A, "unrelated", json!({})), &["CONFLICT", "moved to en/b.md"]);
        assert_eq!(world.push(A, "unrelated", prefer("files")), json!([]));
        assert_eq!((world.draft(B), world.stored("live", B)), (moved, Some(text("one"))));
        assert_eq!(world.stored("live", A).unwrap(), "unrelated");
        assert_eq!(world.listed(false)["paths"], json!([B]));
    }
}

#[test]
fn a_file_still_reaches_a_page_whose_move_is_only_drafted() {
    let world = World::with(&[(A, &text("one"))]);
    world.draft_move(A, B);
    assert_eq!(world.push(A, &text("two"), json!({})), json!([]));
    assert_eq!([world.stored("live", B), world.stored("draft", B)], [Some(text("two")), Some(text("two"))]);
    assert_eq!(world.listed(false)["exported"]["path"], A);
}

#[test]
fn paths_that_differ_only_in_case_are_refused() {
    let world = World::with(&[]);
    let report = world.import_drafts(&[("en/A.md", "upper"), (A, "lower")]);
    assert_eq!((&report["created"], &report["updated"]), (&json!(1), &json!(0)));
    for refused in [report["refused"].clone(), world.push(A, "lower", prefer("files"))] {
        says(refused, &["en/a.md", "en/A.md", "letter case"]);
    }
    assert_eq!(world.stored("draft", "en/A.md").unwrap(), "upper");
}

#[test]
fn a_rename_keeps_the_id_and_the_draft_and_a_late_job_does_not_undo_it() {
    for to in [B, "en/A.md"] {
        let world = World::with(&[(A, &text("one"))]);
        world.replace("ann", A, "one", "two").unwrap();
        let id = world.draft(A)["id"].clone();
        assert_eq!(world.push_renamed(Some(A), to, &text("one"), json!({})), json!([]));
        says(world.push_renamed(Some(to), A, &text("one"), json!({})), &["CONFLICT"]);
        assert_eq!(world.draft(to)["id"], id);
        assert_eq!([world.stored("live", to), world.stored("draft", to)], [Some(text("one")), Some(text("two"))]);
    }
}

#[test]
fn pruning_spares_a_published_edit_and_a_later_commits_page() {
    let world = World::with(&[]);
    world.push(A, &text("one"), commit(2));
    says(world.prune(A, commit(1)), &["late"]);
    assert_eq!((world.prune(A, commit(3)), world.stored("live", A)), (json!([]), None));
    says(world.push(A, &text("one"), commit(2)), &["late"]);
    assert_eq!(world.push(A, &text("one"), commit(4)), json!([]));

    world.publish_edit(A, "one", "two");
    says(world.prune(A, json!({})), &["edited_since_import"]);
    assert_eq!(world.stored("live", A), Some(text("two")));
    assert_eq!((world.prune(A, prefer("files")), world.stored("live", A)), (json!([]), None));
}

#[test]
fn pruning_from_a_stored_login_waits_for_a_person() {
    let world = World::with(&[(A, "one")]);
    let request = world.cli("publish_import", json!({"files": [], "removed": [A]})).unwrap();
    assert!(world.stored("live", A).is_some());
    world.confirm(&request);
    assert!(world.stored("live", A).is_none());
}

#[test]
fn an_unpublished_page_stays_down_when_its_file_is_renamed_or_copied_with_an_edit() {
    let story =
        |end: &str| text(&(1..6).map(|line| format!("{line:x>60} ")).chain([end.to_owned()]).collect::<String>());
    let world = World::with(&[(A, &story("one"))]);
    let id = world.draft(A)["id"].clone();
    world.take_down(A);
    says(world.push(B, &story("two"), json!({})), &["CONFLICT", "a person unpublished"]);

    let pages = [B, "en/c.md"].map(|path| json!({"path": path, "source": story("two"), "discoverable": true}));
    let report = world.deploy("import_pages", json!({"pages": pages, "gone": [A]}));
    says(&report["refused"], &["en/c.md", "a person unpublished", "!en/b.md"]);
    assert_eq!(world.push(B, &story("two"), json!({})), json!([{"path": B, "reason": "unpublished"}]));
    assert_eq!((&world.draft(B)["id"], world.stored("live", B)), (&id, None));

    assert_eq!(world.push("en/d.md", &text("other"), json!({})), json!([]));
    assert_eq!(world.push("en/c.md", &story("two"), prefer("files")), json!([]));
}
