//! What reaches KV, at what cost, and when it leaves.

use serde_json::{Value, json};
use shared::{policy::Allow, refusal::Code};

use super::network::Network;
use crate::support::{World, page};

/// Page 7 is `en/7.md`, and only it has the word `word7`.
pub fn posts(count: usize, sentences: usize) -> Vec<(String, String)> {
    let post =
        |number| page(&format!("Post {number}"), &format!("Tea word{number}. {}", "Steep it well. ".repeat(sentences)));
    (0..count).map(|number| (format!("en/{number}.md"), post(number))).collect()
}

pub fn id(world: &World, number: u64) -> Value {
    world.draft(&format!("en/{number}.md"))["id"].clone()
}

pub fn republish(world: &World, number: u64, body: &str) {
    let path = format!("en/{number}.md");
    world.edit("editor", &path, json!({"set": {"body": body}, "allow_shrink": true})).unwrap();
    world.publish(&path);
}

pub fn unpublish(world: &World, number: u64) {
    world.confirm(&world.call("unpublish_content", json!({"ids": [id(world, number)], "reason": "wrong"})));
}

/// A site that is too large for its segment to carry its text.
pub fn site_with_packs() -> Network {
    let network = Network::settled(&posts(40, 2_700), 0);
    assert!(network.values().len() > 8);
    network
}

#[test]
fn an_edit_costs_four_puts_and_two_deletes_in_all_on_a_small_site() {
    let network = Network::settled(&posts(30, 400), 0);
    republish(&network.world, 7, "Coffee now.");
    assert_eq!((network.wait(1), network.holds("word7.")), (2, true));
    assert_eq!((network.wait(3_900), network.holds("word7.")), (2, false));
    assert_eq!((network.wait(100_000), network.deletes.get(), network.values().len()), (0, 2, 2));
}

#[test]
fn on_a_larger_site_an_edit_costs_two_puts_and_an_hour_of_them_share_a_sweep_of_four() {
    let network = site_with_packs();
    let blobs = network.values().len();
    for body in ["Cocoa now.", "Milk now.", "Coffee now."] {
        republish(&network.world, 7, body);
        assert!(network.is_pending());
        assert_eq!((network.wait(1), network.is_pending(), network.wait(1_000)), (2, false, 0));
    }
    assert_eq!(network.isolate().search("coffee").unwrap(), [id(&network.world, 7)]);
    assert_eq!((network.holds("word7."), network.wait(900), network.holds("word7.")), (true, 4, false));
    assert_eq!((network.values().len(), network.manifest().generations[0].segments.len()), (blobs, 1));
    // Each edit's own segment, and the segment, pack and filters that the sweep replaced.
    assert_eq!((network.wait(100_000), network.deletes.get()), (0, 3 + 3));
    assert_eq!(network.isolate().fetch(&id(&network.world, 7)).unwrap().trim(), "Coffee now.");
}

#[test]
fn a_new_page_costs_two_puts_in_all() {
    let network = Network::settled(&posts(30, 400), 0);
    network.world.import(&[("en/new.md", &page("New", "Coffee now."))]);
    assert_eq!((network.wait(100_000), network.deletes.get()), (2, 0));
    assert_eq!(network.isolate().search("coffee").unwrap().len(), 1);
}

#[test]
fn a_new_title_for_the_site_costs_one_put_even_if_it_comes_during_another() {
    let network = Network::settled(&posts(3, 1), 0);
    network.world.amend(|policy| policy.site.title = "First".to_owned());
    network.interruption.set(Some(|world| world.amend(|policy| policy.site.title = "Second".to_owned())));
    assert_eq!((network.wait(0), network.wait(100_000)), (1, 1));
    assert_eq!(network.manifest().site.title, "Second");
}

#[test]
fn an_unpublish_hurries_the_sweep_of_the_pages_old_version() {
    let network = Network::settled(&posts(30, 400), 0);
    republish(&network.world, 7, "Coffee now.");
    network.wait(1);
    unpublish(&network.world, 7);
    network.wait(600);
    assert!(!network.holds("word7.") && !network.holds("Coffee") && network.holds("word8."));
}

#[test]
fn a_cursor_holds_through_sweeps_until_its_own_page_changes() {
    let network = Network::settled(&posts(3, 6_000), 0);
    let (world, isolate) = (&network.world, network.isolate());
    let cursor = isolate.fetch_part(json!({"id": id(world, 1)})).unwrap()["next_cursor"].clone();
    let second_part = || isolate.fetch_part(json!({"id": id(world, 1), "cursor": cursor}));
    let before = second_part().unwrap();
    republish(world, 2, "Coffee now.");
    assert_eq!((network.wait(3_600), second_part().unwrap()), (4, before));
    republish(world, 1, &format!("Tee word1. {}", "Steep it well. ".repeat(6_000)));
    network.wait(2);
    assert_eq!(second_part().unwrap_err().code, Code::Conflict);
}

#[test]
fn a_burst_shares_its_writes() {
    let network = Network::settled(&posts(30, 1), 0);
    let writes: usize =
        (0..30).map(|number| (republish(&network.world, number, "Coffee now."), network.wait(0)).1).sum();
    assert_eq!((writes, network.wait(2)), (2, 2));
    assert!(network.isolate().search("tea").unwrap().is_empty());
}

#[test]
fn unpublished_text_leaves_results_at_once_and_kv_in_ten_minutes() {
    let network = Network::settled(&posts(9, 1), 0);
    unpublish(&network.world, 7);
    assert_eq!(network.wait(0), 1);
    assert!(network.isolate().search("word7").unwrap().is_empty() && network.holds("word7"));
    network.wait(600);
    assert!(!network.holds("word7") && network.holds("word8"));
}

#[test]
fn neither_a_draft_nor_an_undiscoverable_page_is_written() {
    let network = Network::settled(&posts(3, 1), 0);
    network.world.edit("editor", "en/1.md", json!({"set": {"body": "qzx"}})).unwrap();
    network.world.import(&[("en/2.md", "---\ntitle: Two\npublicDiscovery: false\n---\nqzx")]);
    network.world.cli("reindex", json!({})).unwrap();
    network.wait(1);
    assert_eq!(network.isolate().search("tea").unwrap().len(), 2);
    assert_eq!(network.isolate().fetch(&id(&network.world, 2)).unwrap_err().code, Code::NotFound);
    assert!(!network.holds("qzx"));
}

pub fn hide_bodies(world: &World) {
    world.amend(|policy| {
        policy.types.values_mut().filter_map(|known| known.fields.get_mut("body")).for_each(|body| {
            body.allow.remove(&Allow::Public);
        });
    });
}

#[test]
fn a_field_that_becomes_private_leaves_kv_with_no_way_back() {
    let network = Network::settled(&posts(3, 1), 0);
    let isolate = network.isolate();
    assert_eq!(isolate.search("tea").unwrap().len(), 3);
    hide_bodies(&network.world);
    network.wait(1);
    assert!(!network.holds("word1") && network.manifest().generations.len() == 1);
    assert_eq!((isolate.search("tea").unwrap().len(), isolate.search("post").unwrap().len()), (0, 3));
}

#[test]
fn a_segment_built_under_a_policy_that_has_since_tightened_is_never_listed() {
    let network = Network::settled(&posts(3, 1), 0);
    republish(&network.world, 1, "Coffee now.");
    network.interruption.set(Some(hide_bodies));
    network.wait(0);
    assert_eq!((network.manifest().generations.len(), network.holds("Coffee")), (1, false));
}

#[test]
fn a_publish_during_a_write_is_not_lost() {
    let network = Network::settled(&posts(3, 1), 0);
    republish(&network.world, 1, "Coffee now.");
    network.interruption.set(Some(|world| republish(world, 1, "Cocoa now.")));
    network.wait(2);
    assert_eq!(network.isolate().fetch(&id(&network.world, 1)).unwrap().trim(), "Cocoa now.");
}

#[test]
fn a_moved_page_is_found_at_its_old_url() {
    let network = Network::settled(&posts(3, 1), 0);
    let old = network.world.fetch("en/1.md")["url"].clone();
    network.world.import(&[("en/1.md", "---\ntitle: One\nslug: elsewhere\n---\nMoved.")]);
    network.wait(1);
    assert_ne!(network.world.fetch("en/1.md")["url"], old);
    assert_eq!(network.isolate().fetch(&old).unwrap(), "Moved.");
}

#[test]
fn a_reindex_restores_a_namespace_that_was_emptied() {
    let network = Network::settled(&posts(3, 1), 0);
    network.wipe();
    network.world.cli("reindex", json!({})).unwrap();
    network.wait(1);
    assert_eq!(network.isolate().search("tea").unwrap().len(), 3);
}

#[test]
fn a_failed_write_stays_pending_until_it_holds() {
    let network = Network::settled(&posts(3, 1), 0);
    network.write_failures.set(100);
    republish(&network.world, 1, "Coffee now.");
    network.wait(3_600);
    assert!(network.is_pending());
    network.write_failures.set(0);
    network.wait(1_800);
    assert!(!network.is_pending());
    assert_eq!((network.isolate().search("coffee").unwrap().len(), network.values().len()), (1, 2));
}
