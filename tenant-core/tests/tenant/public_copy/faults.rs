//! What readers see while KV lags, reorders, caches misses and fails.

use std::collections::BTreeMap;

use search_index::Cache;
use shared::refusal::Code;

use super::{
    network::{Isolate, Network},
    writes::{id, posts, republish, unpublish},
};

#[test]
fn a_manifest_that_arrives_before_its_blobs_serves_the_generation_before_less_what_was_unpublished() {
    let network = Network::settled(&posts(3, 1), 0);
    let (world, old) = (&network.world, network.values());
    republish(world, 0, "Coffee now.");
    unpublish(world, 1);
    network.wait(1);
    let isolate = network.isolate();
    *isolate.hidden.borrow_mut() = network.values().into_keys().filter(|key| !old.contains_key(key)).collect();
    assert_eq!(isolate.search("tea").unwrap(), [id(world, 0), id(world, 2)]);
    assert!(isolate.fetch(&id(world, 1)).is_err());

    let without_any = network.isolate();
    *without_any.hidden.borrow_mut() = network.values().into_keys().filter(|key| key.contains("blobs")).collect();
    assert_eq!(without_any.search("tea").unwrap_err().code, Code::Unavailable);
}

#[test]
fn a_request_that_was_waiting_does_not_serve_what_another_has_seen_unpublished() {
    let network = Network::settled(&posts(3, 1), 0);
    let isolate = network.isolate();
    isolate.interruption.set(Some(|isolate| {
        unpublish(&isolate.network().world, 1);
        isolate.network().wait(2);
        isolate.serial();
    }));
    assert_eq!(isolate.fetch(&id(&network.world, 1)).unwrap_err().code, Code::NotFound);
}

#[test]
fn publishes_during_a_short_outage_do_not_lengthen_the_wait_after_it() {
    let network = Network::settled(&posts(3, 1), 0);
    network.write_failures.set(100);
    for round in 0..10 {
        republish(&network.world, 0, &format!("Round {round}."));
        network.wait(1);
    }
    network.write_failures.set(0);
    network.wait(10);
    assert!(!network.is_pending());
}

const PAGES: u64 = 12;

/// Random publishes and unpublishes, in bursts and lulls, under a KV that is up to two minutes behind.
#[test]
fn readers_keep_their_promises_under_any_lag() {
    for seed in 0..10 {
        let network = Network::settled(&posts(PAGES as usize, 1), seed);
        network.write_failures.set(u64::from(seed % 3) * 15);
        let lagging = |read_failures, cache_bytes| {
            let mut isolate = network.isolate();
            (isolate.lag_ms, isolate.read_failures, isolate.cache) = (60_000, read_failures, Cache::new(cache_bytes));
            isolate
        };
        let (steady, troubled) = (lagging(0, usize::MAX), lagging(30, 8_000));
        // Each unpublished page, with the serial of the first manifest that is known to lack it.
        let mut gone = BTreeMap::<u64, Option<u64>>::new();
        for step in 0..60 {
            let number = network.below(PAGES);
            match network.below(8) {
                _ if gone.contains_key(&number) => {}
                0 if number > 0 => (unpublish(&network.world, number), gone.insert(number, None)).0,
                _ => republish(&network.world, number, &format!("Tea word{number}, take {step}.")),
            }
            network.wait([0, 1, 1, 2, 20, 45, 310][network.below(7) as usize]);
            if !network.is_pending() {
                gone.values_mut().for_each(|since| *since = since.or(Some(network.manifest().serial())));
            }
            check(&steady, &gone);
            check(&troubled, &gone);
            check(&lagging(0, usize::MAX), &gone);
        }
        network.write_failures.set(0);
        network.wait(7_200);
        assert_eq!(steady.search("tea").unwrap().len(), PAGES as usize - gone.len(), "seed {seed}");
        assert_eq!(network.values().len(), 3, "seed {seed} left more than a manifest, a segment and a pack");
        assert!(gone.keys().all(|number| !network.holds(&format!("word{number},"))));
    }
}

fn check(isolate: &Isolate, gone: &BTreeMap<u64, Option<u64>>) {
    let (world, seen) = (&isolate.network().world, isolate.serial());
    let number = isolate.network().below(PAGES);
    let (fetched, found) = (isolate.fetch(&id(world, number)), isolate.search("tea"));
    let is_found = found.as_ref().is_ok_and(|ids| ids.contains(&id(world, number)));
    match gone.get(&number) {
        Some(since) if since.is_some_and(|since| since <= seen) => assert!(fetched.is_err() && !is_found),
        Some(_) => {}
        None if isolate.read_failures == 0 => assert!(fetched.unwrap().contains(&format!("word{number}")) && is_found),
        None => {
            assert!(fetched.err().is_none_or(|refusal| refusal.code == Code::Unavailable));
            assert!(is_found || found.unwrap_err().code == Code::Unavailable);
        }
    }
}
