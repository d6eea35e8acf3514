//! Files that take their pages out of view.

use super::*;
use crate::support::says;

#[derive(Clone, Copy, PartialEq)]
enum Marked {
    Public,
    Unlisted,
    Draft,
}

impl World {
    /// Imports a file at `A` as the CLI does, which goes on after a conflict. Returns what was refused and held.
    fn sync(&self, source: &str, marked: Marked, checkout: Value) -> Value {
        let (discoverable, live) = (marked != Marked::Unlisted, marked != Marked::Draft);
        let file = json!({"path": A, "digest": Digest::of(source), "discoverable": discoverable, "live": live});
        let listing = json!({"files": [file], "checkout": checkout, "part": ""});
        self.deploy("compare_import", listing.clone());
        let page = json!({"path": A, "source": source, "discoverable": discoverable});
        let report = self.deploy("import_pages", json!({"pages": [page], "checkout": checkout}));
        let comparison = self.deploy("compare_import", listing.clone());
        if comparison["unreleased"] != json!([]) {
            self.deploy("publish_import", listing);
        }
        json!([report["refused"], comparison["held"]])
    }

    fn is_discoverable(&self, which: &str) -> bool {
        let sql = format!("SELECT discoverable FROM items JOIN versions ON item = key AND number = {which}");
        self.sqlite.0.query_row(&sql, [], |row| row.get(0)).unwrap()
    }
}

/// The file says "one end", and a person has published "two end".
fn with_a_published_edit() -> World {
    let world = World::with(&[]);
    world.sync(&text("one end"), Marked::Public, json!({}));
    world.publish_edit(A, "one", "two");
    world
}

#[test]
fn a_page_that_a_person_published_comes_down_when_its_unchanged_file_turns_into_a_draft() {
    let world = with_a_published_edit();
    world.sync(&text("two end"), Marked::Public, json!({}));
    // As an import without `--publish` does.
    let files = listing(&[(A, &text("two end"))], false)["files"].clone();
    world.deploy("compare_import", json!({"files": files, "part": ""}));
    assert_eq!(world.sync(&text("two end"), Marked::Draft, json!({})), json!([[], []]));
    assert_eq!(world.stored("live", A), None);
    world.sync(&text("two end"), Marked::Public, json!({}));
    assert_eq!(world.stored("live", A), Some(text("two end")));
}

#[test]
fn a_page_that_came_down_does_not_go_up_again_without_its_published_edit() {
    let world = with_a_published_edit();
    world.sync(&text("one end"), Marked::Draft, json!({}));
    says(world.sync(&text("one end"), Marked::Public, json!({})), &["lacks_published_change"]);
    assert_eq!(world.stored("live", A), None);
    assert_eq!(world.sync(&text("two fin"), Marked::Public, json!({})), json!([[], []]));
    assert_eq!(world.stored("live", A), Some(text("two fin")));
}

#[test]
fn a_draft_file_that_a_person_published_is_reported_until_it_turns_into_a_draft_anew() {
    let world = World::with(&[]);
    for _ in 0..2 {
        world.sync(&text("one"), Marked::Draft, json!({}));
        assert_eq!(world.stored("live", A), None);
        world.publish(A);
        says(world.sync(&text("one"), Marked::Draft, json!({})), &["published_as_draft"]);
        assert_eq!(world.stored("live", A), Some(text("one")));
        world.sync(&text("one"), Marked::Public, json!({}));
    }
}

#[test]
fn a_file_that_is_held_or_in_conflict_still_hides_its_page() {
    for (file, complaint) in [("one fin", "lacks_published_change"), ("uno end", "CONFLICT")] {
        let world = with_a_published_edit();
        says(world.sync(&text(file), Marked::Unlisted, json!({})), &[complaint]);
        assert_eq!(world.stored("live", A), Some(text("two end")));
        assert_eq!(["live", "draft"].map(|which| world.is_discoverable(which)), [false; 2]);
        assert_eq!(world.sync(&text("two end"), Marked::Public, json!({})), json!([[], []]));
        assert_eq!(["live", "draft"].map(|which| world.is_discoverable(which)), [true; 2]);
    }
}

#[test]
fn a_draft_file_that_is_in_conflict_still_takes_its_page_down() {
    let world = with_a_published_edit();
    world.replace("ann", A, "end", "secret").unwrap();
    says(world.sync(&text("two fin"), Marked::Draft, json!({})), &["CONFLICT"]);
    assert_eq!([world.stored("live", A), world.stored("draft", A)], [None, Some(text("two secret"))]);
}

#[test]
fn neither_a_late_job_nor_a_file_that_lost_its_conflict_takes_a_page_down() {
    let world = with_a_published_edit();
    world.sync(&text("one end"), Marked::Public, commit(2));
    says(world.sync(&text("one end"), Marked::Draft, commit(1)), &["late"]);
    says(world.sync(&text("uno end"), Marked::Draft, prefer("site")), &["set_aside"]);
    assert_eq!(world.stored("live", A), Some(text("two end")));
}
