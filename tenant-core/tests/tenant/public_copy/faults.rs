//! What readers see while KV lags, reorders, caches misses and fails.

use std::collections::BTreeMap;

use search_index::{Cache, Manifest};
use shared::refusal::Code;

use super::{
    network::{Isolate, Network},
    writes::{id, posts, republish, site_with_packs, unpublish},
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
    let found = isolate.search("tea").unwrap();
    assert!(found.len() == 2 && [0, 2].iter().all(|number| found.contains(&id(world, *number))));
    assert!(isolate.fetch(&id(world, 1)).is_err());

    let without_any = network.isolate();
    *without_any.hidden.borrow_mut() = network.values().into_keys().filter(|key| key.contains("blobs")).collect();
    assert_eq!(without_any.search("tea").unwrap_err().code, Code::Unavailable);
}

#[test]
fn a_segment_that_arrives_before_its_pack_serves_the_generation_before_and_then_that_is_forgotten() {
    let network = site_with_packs();
    let (world, isolate) = (&network.world, network.isolate());
    let read_all = || (0..40).for_each(|number| drop(isolate.fetch(&id(world, number)).unwrap()));
    read_all();
    let whole_site = isolate.cache.bytes();
    republish(world, 7, "Coffee now.");
    network.wait(1);
    let before_sweep = network.values();
    network.wait(3_600);
    let segment = format!("default/blobs/{}", network.manifest().generations[0].segments[0].blob);
    let is_late = |key: &String| !before_sweep.contains_key(key) && *key != segment;
    isolate.hidden.replace(network.values().into_keys().filter(is_late).collect());
    assert_eq!(isolate.fetch(&id(world, 7)).unwrap().trim(), "Coffee now.");
    isolate.hidden.take();
    republish(world, 8, "Cocoa now.");
    network.wait(2);
    read_all();
    assert!(isolate.cache.bytes() < whole_site, "the pack with the long version of page 7 should be gone");
}

#[test]
fn an_isolate_keeps_two_generations_however_many_it_has_served() {
    let network = Network::settled(&posts(3, 100), 0);
    let isolate = network.isolate();
    isolate.search("tea").unwrap();
    for round in 0..30 {
        republish(&network.world, round % 3, &format!("Round{round}. {}", "Steep it well. ".repeat(100)));
        network.wait(20);
        assert_eq!(isolate.search(&format!("round{round}")).unwrap().len(), 1);
        let Manifest { generations, .. } = network.manifest();
        let segments: usize = generations[..2].iter().flat_map(|each| &each.segments).map(|each| each.bytes).sum();
        assert_eq!(isolate.cache.bytes(), segments + 2 * network.values()["default/manifest"].len());
    }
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
        assert_eq!(network.values().len(), 2, "seed {seed} left more than a manifest and a segment");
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
