//! Line ends alone are never a conflict.

use shared::line_ends::crlf;

use super::*;
use crate::support::says;

#[test]
fn an_untouched_file_with_other_line_ends_is_behind_a_published_edit() {
    let (plain, mixed) = (text("one end"), text("one end").replacen('\n', "\r\n", 1));
    for (original, saved) in [(&plain, &crlf(&plain)), (&crlf(&plain), &plain), (&mixed, &plain)] {
        let world = World::with(&[(A, original)]);
        world.publish_edit(A, "one", "two");
        let live = world.stored("live", A);
        for file in [saved, original, saved] {
            assert_eq!(world.state_of(file), "behind");
            assert_eq!(world.push(A, file, json!({})), json!([]));
            assert_eq!(world.state_of(file), "behind");
            assert_eq!([&world.stored("live", A), &world.stored("draft", A)], [&live; 2]);
        }
    }
}

#[test]
fn a_change_merges_across_line_ends_and_a_real_clash_does_not() {
    let world = World::with(&[(A, &text("one mid end"))]);
    world.publish_edit(A, "one", "two");
    world.replace("ann", A, "mid", "secret").unwrap();
    says(world.push(A, &crlf(&text("uno mid end")), json!({})), &["CONFLICT"]);
    assert_eq!(world.push(A, &crlf(&text("two mid fin")), json!({})), json!([]));
    assert_eq!(world.stored("live", A), Some(crlf(&text("two mid fin"))));
    assert_eq!(world.stored("draft", A), Some(crlf(&text("two secret fin"))));
}

#[test]
fn an_exported_file_with_other_line_ends_reverts_nothing() {
    let world = World::with(&[(A, &text("one"))]);
    world.publish_edit(A, "one", "two");
    world.publish_edit(A, "two", "three");
    assert_eq!(world.push(A, &crlf(&text("two")), json!({})), json!([]));
    assert_eq!(world.state_of(&crlf(&text("two"))), "behind");
    says(world.push(A, &crlf(&text("one")), json!({})), &["CONFLICT", "out of date"]);
    assert_eq!(world.stored("live", A), Some(text("three")));
}
