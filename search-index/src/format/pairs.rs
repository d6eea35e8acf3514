//! Which words are neighbours in each page of a segment, as one Bloom filter for each page.
//!
//! The index knows only that two words share a passage, and common words do in most pages. These
//! filters, unless the segment is small, lie in a blob of their own, which only a search for a phrase
//! reads.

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

    /// What a filter also has if a passage ends between the two words. Few pairs do, so each can afford two marks.
    fn marks_of_a_cut(self) -> [Self; 2] {
        [0x85eb_ca6b_u32, 0xc2b2_ae35].map(|factor| Self(self.0.wrapping_mul(factor).rotate_left(13)))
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
    /// `cuts` has the number of words before each passage.
    pub fn filter_of(words: &[u64], cuts: &[usize]) -> Vec<u8> {
        let mut pairs: Vec<WordPair> = WordPair::all_of(words).collect();
        let cut_pairs = cuts.iter().filter_map(|cut| pairs.get(cut.checked_sub(1)?));
        pairs.extend(cut_pairs.flat_map(|pair| pair.marks_of_a_cut()).collect::<Vec<_>>());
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

    /// False only if no passage of the page ends between the words of any of the pairs.
    pub fn may_cut(self, page: u32, pairs: &[WordPair]) -> bool {
        pairs.iter().any(|pair| self.may_have(page, &pair.marks_of_a_cut()))
    }
}

#[test]
fn a_filter_keeps_its_bytes_in_format_1() {
    let filter = PairFilters::filter_of(&["we", "import", "things", "from", "afar"].map(stable_hash), &[2]);
    assert_eq!(filter, [138, 254, 177, 197, 12]);
}
