//! Stores a passage as what it copies from its page's Markdown, which is nearly all of it.
//!
//! That almost halves a pack, and reading packs is most of what a search costs until they are cached.
//! An excerpt is pairs of a text as it is and a range of the body, with lengths and offsets in LEB128.

use std::hash::BuildHasher as _;

use rustc_hash::FxBuildHasher;

use super::Unreadable;

/// Shorter runs recur by chance, and would lead away from the passage's own source.
const SHORTEST_COPY: usize = 10;

pub struct Excerpter {
    body: Vec<u8>,
    /// Where each run of the shortest length starts, by its hash. Of two that collide, one is lost.
    starts: Vec<u32>,
}

impl Excerpter {
    pub fn of(body: &str) -> Self {
        let body: Vec<u8> = body.bytes().map(on_one_line).collect();
        let mut starts = vec![0; (2 * body.len()).next_power_of_two()];
        for (start, run) in (0..).zip(body.windows(SHORTEST_COPY)) {
            let slot = slot_of(run, &starts);
            starts[slot] = start;
        }
        Self { body, starts }
    }

    pub fn write(&self, passage: &str, excerpt: &mut Vec<u8>) {
        let (passage, mut written, mut at) = (passage.as_bytes(), 0, 0);
        let mut push = |text: &[u8], start: usize, length: usize| {
            push_number(excerpt, text.len());
            excerpt.extend_from_slice(text);
            [start, length].into_iter().filter(|_| length > 0).for_each(|number| push_number(excerpt, number));
        };
        while let Some(run) = passage.get(at..at + SHORTEST_COPY) {
            let start = self.starts[slot_of(run, &self.starts)] as usize;
            let length = passage[at..].iter().zip(&self.body[start..]).take_while(|(a, b)| a == b).count();
            if length < SHORTEST_COPY {
                at += 1;
                continue;
            }
            push(&passage[written..at], start, length);
            at += length;
            written = at;
        }
        if written < passage.len() {
            push(&passage[written..], 0, 0);
        }
    }
}

/// Appends the passage.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
pub fn read(mut excerpt: &[u8], body: &[u8], passage: &mut Vec<u8>) -> Result<(), Unreadable> {
    while !excerpt.is_empty() {
        let length = take_number(&mut excerpt)?;
        passage.extend_from_slice(excerpt.split_off(..length).ok_or(Unreadable)?);
        if !excerpt.is_empty() {
            let (start, length) = (take_number(&mut excerpt)?, take_number(&mut excerpt)?);
            let copied = body.get(start..).and_then(|rest| rest.get(..length)).ok_or(Unreadable)?;
            let end = passage.len();
            passage.extend_from_slice(copied);
            for byte in &mut passage[end..] {
                *byte = on_one_line(*byte);
            }
        }
    }
    Ok(())
}

fn on_one_line(byte: u8) -> u8 {
    if byte == b'\n' { b' ' } else { byte }
}

/// The hash differs between platforms. That changes which copies are found, never what they read as.
fn slot_of(run: &[u8], starts: &[u32]) -> usize {
    FxBuildHasher.hash_one(run) as usize & (starts.len() - 1)
}

pub fn push_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub fn take_number(bytes: &mut &[u8]) -> Result<usize, Unreadable> {
    let last = bytes.iter().position(|byte| *byte < 0x80).ok_or(Unreadable)?;
    let digits = bytes.split_off(..=last).ok_or(Unreadable)?;
    Ok(digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 0x7f)))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn excerpt_of(passage: &str, body: &str) -> Vec<u8> {
        let mut excerpt = Vec::new();
        Excerpter::of(body).write(passage, &mut excerpt);
        excerpt
    }

    #[test]
    fn a_passage_from_the_body_takes_a_few_bytes() {
        let body = "# Tea\n\nSteep the leaves for three minutes,\nthen [pour it out](/cups) slowly and with care.";
        let passage = "Steep the leaves for three minutes, then pour it out slowly and with care.";
        assert!(excerpt_of(passage, body).len() < passage.len() / 3);
    }

    const TEXT: &str = "(日本語です|日本誤|several words|\n| |\\PC){0,60}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(1_000) })]

        #[test]
        fn any_passage_reads_back_beside_any_body(passage in TEXT, body in TEXT) {
            let mut read_back = Vec::new();
            read(&excerpt_of(&passage, &body), body.as_bytes(), &mut read_back).unwrap();
            prop_assert_eq!(read_back, passage.as_bytes());
        }
    }
}
