//! Which words are neighbours in each page of a segment, as one Bloom filter for each page.
//!
//! The index knows only that two words share a passage, and common words do in most pages. These
//! filters lie in a blob of their own, which only a search for a phrase reads.

use super::{Unreadable, table::Table};
use crate::ranking::stable_hash;

/// These let about one absent pair in eighteen pass.
const BITS_PER_PAIR: usize = 6;
const PROBES: u32 = 4;

/// The hash of two adjacent words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WordPair(u32);

impl WordPair {
    /// Takes the hash of each word of a text, in order.
    pub fn all_of(words: &[u64]) -> impl Iterator<Item = Self> {
        words.windows(2).map(|pair| Self((pair[0] >> 32) as u32 ^ pair[1] as u32))
    }

    /// Only a word with a space on both sides is known to be whole.
    pub fn all_in(pattern: &str) -> Vec<Self> {
        let whole = pattern.split_inclusive(' ').skip(1).filter_map(|word| word.strip_suffix(' '));
        Self::all_of(&whole.map(stable_hash).collect::<Vec<_>>()).collect()
    }

    /// Each probe's byte and bit in a filter of this length.
    fn probes(self, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
        let step = self.0.wrapping_mul(0x9e37_79b1).rotate_left(15);
        (0..PROBES).map(move |probe| {
            let hash = self.0.wrapping_add(step.wrapping_mul(probe));
            (((u64::from(hash) * bytes as u64) >> 32) as usize, 1 << (hash % 8))
        })
    }
}

#[derive(Clone, Copy)]
pub struct PairFilters<'a>(Table<'a>);

impl<'a> PairFilters<'a> {
    pub fn filter_of(words: &[u64]) -> Vec<u8> {
        let mut pairs: Vec<WordPair> = WordPair::all_of(words).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let bytes = (pairs.len() * BITS_PER_PAIR).div_ceil(8);
        let mut filter = vec![0; bytes];
        pairs.iter().flat_map(|pair| pair.probes(bytes)).for_each(|(byte, bit)| filter[byte] |= bit);
        filter
    }

    /// Laid out as a pack of one record, to be stored and cached like any other.
    pub fn write(filters: &[Vec<u8>]) -> Vec<u8> {
        Table::write(&[Table::write(filters)])
    }

    pub fn read(pack: &'a [u8]) -> Result<Self, Unreadable> {
        Table::read(pack)?.table(0).map(Self)
    }

    /// False only if the page lacks one of the pairs.
    pub fn may_have(self, page: u32, pairs: &[WordPair]) -> bool {
        let Ok(filter) = self.0.row(page as usize) else { return true };
        let mut probes = pairs.iter().flat_map(|pair| pair.probes(filter.len()));
        probes.all(|(byte, bit)| filter.get(byte).is_some_and(|byte| byte & bit != 0))
    }
}

#[test]
fn a_filter_keeps_its_bytes_in_format_1() {
    let filter = PairFilters::filter_of(&["we", "import", "things", "from", "afar"].map(stable_hash));
    assert_eq!(filter, [46, 185, 76]);
}
