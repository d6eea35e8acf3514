//! Makes up input for the tests of parsers. docs/reliability.md says how to run them for longer.

mod growth;
mod json;
pub mod markdown;

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

pub use self::{growth::assert_linear, json::altered};

/// The pieces that a grammar is made of.
pub type Tokens = &'static [&'static str];

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override both.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Tokens in any order, with a few stray characters.
pub fn soup(tokens: Tokens) -> impl Strategy<Value = String> {
    vec(token(tokens), 0..40).prop_map(|tokens| tokens.concat())
}

/// Valid text, with a few short stretches removed or replaced by tokens.
pub fn mutated(valid: &str, tokens: Tokens) -> impl Strategy<Value = String> + use<> {
    let valid = valid.to_owned();
    vec((any::<Index>(), 0..8_usize, vec(token(tokens), 0..3)), 0..5).prop_map(move |edits| {
        let mut text = valid.clone();
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + removed), &inserted.concat());
        }
        text
    })
}

/// Either of the two.
pub fn soup_or_mutated(valid: &str, tokens: Tokens) -> impl Strategy<Value = String> + use<> {
    prop_oneof![soup(tokens), mutated(valid, tokens)]
}

/// Valid bytes with a few runs overwritten. The length stays, so that a reader gets past its first check.
pub fn damaged(valid: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&[0, 1, 0x7f, 0x80, 0xff])];
    vec((any::<Index>(), 1..9_usize, byte), 1..4).prop_map(move |edits| {
        let mut bytes = valid.clone();
        for (place, length, byte) in edits {
            bytes.iter_mut().skip(place.index(valid.len())).take(length).for_each(|old| *old = byte);
        }
        bytes
    })
}

fn token(tokens: Tokens) -> impl Strategy<Value = String> {
    prop_oneof![12 => select(tokens).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)]
}
