//! Lifts the pages that resemble the best few.
//!
//! Relevant pages share a vocabulary beyond the query's own words. Expanding the query would find
//! that with a second search. Comparing each page's few main terms takes microseconds.

use siphasher::sip::SipHasher13;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned, little_endian::U32};

use super::{Candidate, Snapshot, insert_in_order};
use crate::format::Unreadable;

/// Always this many, so that each page of results comes from one order.
pub const RERANKED: usize = 30;
const EXEMPLARS: usize = 6;
/// What a perfect likeness adds, as a share of the best score.
const WEIGHT: f32 = 2.0;
/// Enough that the exemplars' terms seldom want the same one.
const SLOTS: usize = 2048;

/// A page's most frequent terms as a unit vector: 24 bits of each one's hash, and 8 of its weight.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Signature([U32; Signature::TERMS]);

impl Signature {
    pub const TERMS: usize = 32;

    /// Takes each term's hash and weight.
    pub fn of(terms: &[(u64, f32)]) -> Self {
        // Two pages of a few words each must not seem identical.
        let padding = (Self::TERMS as f32 / 3.0 / terms.len() as f32).max(1.0);
        let length = (padding * terms.iter().map(|(_, weight)| weight * weight).sum::<f32>()).sqrt();
        let mut signature = Self::default();
        for (stored, (hash, weight)) in signature.0.iter_mut().zip(terms) {
            stored.set((*hash as u32) << 8 | u32::from((weight / length * 255.0).round() as u8));
        }
        signature
    }

    /// Each one's hash, and its weight in 255ths.
    fn terms(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().map(|term| (term.get() >> 8, term.get() & 0xff))
    }
}

fn share(weight: u32) -> f32 {
    weight as i32 as f32 * (1.0 / 255.0)
}

/// The same on every platform and in every release, since it is stored.
pub fn stable_hash(text: &str) -> u64 {
    SipHasher13::new().hash(text.as_bytes())
}

pub fn rerank(snapshot: &Snapshot, best: &mut [Candidate]) -> Result<(), Unreadable> {
    let Some(top) = best.first().map(|first| first.score) else { return Ok(()) };
    let signature = |candidate: &Candidate| snapshot.segment(candidate.place).signature(candidate.place.page);
    let (mut centroid, mut total) = ([(0, 0.0); SLOTS], 0.0);
    for exemplar in best.iter().take(EXEMPLARS) {
        let trust = (exemplar.score / top).powi(2);
        for (hash, weight) in signature(exemplar)?.terms() {
            let (holder, sum) = &mut centroid[hash as usize % SLOTS];
            if *holder == hash || *sum == 0.0 {
                (*holder, *sum) = (hash, *sum + trust * share(weight));
            }
        }
        total += trust;
    }
    let mut reranked = Vec::with_capacity(RERANKED);
    for candidate in best.iter().take(RERANKED) {
        let mut likeness = 0.0;
        for (hash, weight) in signature(candidate)?.terms() {
            let (holder, sum) = centroid[hash as usize % SLOTS];
            // A branch here would be mispredicted for every other term.
            likeness += share(weight * u32::from(holder == hash)) * sum;
        }
        let score = candidate.score + WEIGHT * top / total * likeness;
        insert_in_order(&mut reranked, Candidate { score, ..*candidate });
    }
    best[..reranked.len()].copy_from_slice(&reranked);
    Ok(())
}
