//! The tenant and the public Worker, upgraded and rolled back in any order.
//!
//! A later release is played by this one, with a higher number for its newest format.

use std::collections::BTreeSet;

use search_index::FORMAT;
use serde_json::json;
use shared::refusal::Code;

use super::{
    network::{Isolate, Network},
    writes::{hide_bodies, id, posts, republish, site_with_packs, unpublish},
};

/// As if a release had been skipped.
const LATER: u32 = FORMAT + 2;

fn formats(network: &Network) -> BTreeSet<u32> {
    network.manifest().generations[0].segments.iter().map(|segment| segment.format).collect()
}

fn reindex(network: &Network) {
    network.world.cli("reindex", json!({})).unwrap();
}

fn lagging(network: &Network, newest_format: u32) -> Isolate<'_> {
    let mut isolate = network.isolate();
    (isolate.newest_format, isolate.lag_ms) = (newest_format, 60_000);
    isolate
}

/// For twenty minutes of publishing, an isolate that lives through them and each new one serve the site.
fn assert_serves(network: &Network, newest_format: u32) {
    let (world, steady) = (&network.world, lagging(network, newest_format));
    for (round, seconds) in [0, 1, 1, 20, 45, 310, 1, 400, 420].into_iter().enumerate() {
        republish(world, 1, &format!("Take{round}."));
        network.wait(seconds);
        for isolate in [&steady, &lagging(network, newest_format)] {
            assert_eq!(isolate.search("word2").unwrap(), [id(world, 2)], "round {round}");
            assert!(isolate.fetch(&id(world, 2)).unwrap().contains("word2"), "round {round}");
        }
    }
    assert_eq!(steady.fetch(&id(world, 1)).unwrap().trim(), "Take8.");
}

#[test]
fn a_tenant_that_is_upgraded_first_keeps_to_the_format_that_the_public_worker_reads() {
    let network = Network::settled(&posts(30, 400), 0);
    network.newest_format.set(LATER);
    assert_serves(&network, FORMAT);
    unpublish(&network.world, 7);
    network.wait(7_200);
    assert!(!network.holds("word7.") && network.isolate().search("word8").unwrap().len() == 1);
    hide_bodies(&network.world);
    network.wait(1);
    assert_eq!((formats(&network), network.isolate().search("post").unwrap().len()), ([FORMAT].into(), 20));
}

#[test]
fn a_public_worker_that_is_upgraded_first_reads_the_earlier_format() {
    assert_serves(&Network::settled(&posts(30, 400), 0), LATER);
}

#[test]
fn a_reindex_moves_to_the_later_format_and_a_rollback_moves_back_without_a_gap() {
    let network = site_with_packs();
    network.newest_format.set(LATER);
    reindex(&network);
    assert_serves(&network, LATER);
    assert_eq!(formats(&network), [LATER].into());

    let before = network.values();
    network.newest_format.set(FORMAT);
    assert_serves(&network, LATER);
    assert!(network.values().keys().all(|key| key.ends_with("manifest") || !before.contains_key(key)));
    assert_serves(&network, FORMAT);
}

#[test]
fn a_reindex_moves_the_format_only_once() {
    let network = Network::settled(&posts(3, 1), 0);
    reindex(&network);
    network.wait(2);
    network.newest_format.set(LATER);
    hide_bodies(&network.world);
    network.wait(2);
    assert_eq!(formats(&network), [FORMAT].into());
}

#[test]
fn a_public_worker_left_behind_by_a_reindex_serves_the_old_copy_while_it_lasts_and_then_says_why() {
    let network = Network::settled(&posts(3, 1), 0);
    network.newest_format.set(LATER);
    reindex(&network);
    unpublish(&network.world, 1);
    network.wait(60);
    let found = network.isolate().search("tea").unwrap();
    assert!(found.len() == 2 && !found.contains(&id(&network.world, 1)));
    network.wait(300);
    let refusal = network.isolate().search("tea").unwrap_err();
    assert!(refusal.code == Code::Unavailable && refusal.message.contains("upgrade the public Worker"), "{refusal}");
}
