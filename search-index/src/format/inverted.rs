//! For each term, the pages that have it and the passages where they do.
//!
//! A general engine would serve, but a new isolate spends more on compiling its code than on the
//! search. This is an FST from each term to its list, and a list is bits:
//!
//! | Part | Holds |
//! | --- | --- |
//! | Head | The number of pages and of occurrences, and the widths of the next part's numbers |
//! | For each page | Its distance from the one before, the term's count, and whether the title has it |
//! | For each page | The passage of each occurrence, in Elias-Fano code |
//!
//! That code's length follows from the count and the page's number of passages, so a reader skips
//! to a page's passages without any stored offsets.

use std::io;

use fst::{Map, MapBuilder};
use rustc_hash::FxHashMap;

use super::{
    Entry, Unreadable,
    bits::{BitReader, BitWriter, width_of},
    near,
};

/// The width of a width.
const WIDTH: usize = 5;

#[derive(Default)]
pub struct InvertedWriter {
    /// Each term's passages, which are numbered through the whole segment.
    occurrences: FxHashMap<Box<str>, Vec<u32>>,
    passages: u32,
}

impl InvertedWriter {
    pub fn add(&mut self, term: &str) {
        match self.occurrences.get_mut(term) {
            Some(passages) => passages.push(self.passages),
            None => drop(self.occurrences.insert(term.into(), vec![self.passages])),
        }
    }

    pub fn end_passage(&mut self) {
        self.passages += 1;
    }

    /// Returns the dictionary and the lists. `entries` tell which passages are whose.
    pub fn finish(self, entries: &[Entry]) -> io::Result<[Vec<u8>; 2]> {
        let (mut owners, mut firsts) = (Vec::with_capacity(self.passages as usize), vec![0]);
        for (page, entry) in (0..=u16::MAX).zip(entries) {
            owners.resize(owners.len() + entry.passages.get() as usize, page);
            firsts.push(owners.len() as u32);
        }
        let mut terms: Vec<_> = self.occurrences.into_iter().collect();
        terms.sort_unstable();
        let (mut dictionary, mut lists) = (MapBuilder::memory(), BitWriter::default());
        for (term, passages) in terms {
            dictionary.insert(&*term, lists.align() as u64).map_err(io::Error::other)?;
            let page_of = |passage: &u32| usize::from(owners[*passage as usize]);
            let runs = passages.chunk_by(|a, b| page_of(a) == page_of(b));
            write_list(&mut lists, &runs.map(|run| (page_of(&run[0]), run)).collect::<Vec<_>>(), &firsts);
        }
        Ok([dictionary.into_inner().map_err(io::Error::other)?, lists.finish()])
    }
}

/// Takes each page with its occurrences, and the first passage of every page of the segment.
fn write_list(bits: &mut BitWriter, pages: &[(usize, &[u32])], firsts: &[u32]) {
    let gap = |at: usize| (pages[at].0 - at.checked_sub(1).map_or(0, |before| pages[before].0 + 1)) as u32;
    let repeats = |at: usize| pages[at].1.len() as u32 - 1;
    let widest = |number: &dyn Fn(usize) -> u32| width_of((0..pages.len()).map(number).fold(0, u32::max));
    let (more_pages, gap_width, repeats_width) = (pages.len() as u32 - 1, widest(&gap), widest(&repeats));
    for width in [gap_width, repeats_width, width_of(more_pages)] {
        bits.push(width as u32, WIDTH);
    }
    bits.push(more_pages, width_of(more_pages));
    bits.push((0..pages.len()).map(repeats).sum(), sum_width(width_of(more_pages), repeats_width));
    for (at, (page, passages)) in pages.iter().enumerate() {
        bits.push(u32::from(passages[0] == firsts[*page]), 1);
        bits.push(gap(at), gap_width);
        bits.push(repeats(at), repeats_width);
    }
    for &(page, passages) in pages {
        let (low_width, length) = code_of(passages.len() as u32, firsts[page + 1] - firsts[page]);
        let (end, mut high) = (bits.at + length, 0);
        for passage in passages.iter().map(|passage| passage - firsts[page]) {
            bits.at += ((passage >> low_width) - high) as usize;
            high = passage >> low_width;
            bits.push(1, 1);
            bits.push(passage - (high << low_width), low_width);
        }
        bits.at = end;
    }
}

/// The width of the sum of a list's repeats.
fn sum_width(pages_width: usize, repeats_width: usize) -> usize {
    if repeats_width == 0 { 0 } else { (pages_width + repeats_width).min(u32::BITS as usize) }
}

/// For `count` occurrences in a page of so many passages: how many low bits of each are written
/// as they are, and the length of the whole. The rest of each is written as its rise, in zeros.
#[inline]
fn code_of(count: u32, passages: u32) -> (usize, usize) {
    let low_width = count.leading_zeros().saturating_sub(passages.leading_zeros()) as usize;
    (low_width, count as usize * (low_width + 1) + (passages >> low_width) as usize)
}

pub struct Inverted<'a> {
    dictionary: Map<&'a [u8]>,
    lists: &'a [u8],
}

impl<'a> Inverted<'a> {
    pub fn read(dictionary: &'a [u8], lists: &'a [u8]) -> Result<Self, Unreadable> {
        Ok(Self { dictionary: Map::new(dictionary).map_err(|_| Unreadable)?, lists })
    }

    pub fn get(&self, term: &str) -> Option<Postings<'a>> {
        let mut bits = BitReader { bytes: self.lists.get(self.dictionary.get(term)? as usize..)?, at: 0 };
        let [gap_width, repeats_width, pages_width] = [(); 3].map(|()| bits.take(WIDTH) as usize);
        let left = bits.take(pages_width) as usize + 1;
        let total = left + bits.take(sum_width(pages_width, repeats_width)) as usize;
        Some(Postings { total, bits, left, gap_width, repeats_width, next_page: 0 })
    }

    /// Adds the terms that have the word's first letter and are at most one edit from it.
    pub fn add_terms_near(&self, word: &str, terms: &mut Vec<String>) {
        near::add_terms(self.dictionary.as_fst(), word, terms);
    }
}

/// The pages that have one term, in order.
#[derive(Clone)]
pub struct Postings<'a> {
    /// The term's occurrences in all of them.
    pub total: usize,
    bits: BitReader<'a>,
    left: usize,
    gap_width: usize,
    repeats_width: usize,
    next_page: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posting {
    pub page: u32,
    pub count: u32,
    pub is_in_title: bool,
}

impl Iterator for Postings<'_> {
    type Item = Posting;

    #[inline]
    fn next(&mut self) -> Option<Posting> {
        self.left = self.left.checked_sub(1)?;
        let bits = self.bits.take(self.width());
        let page = self.next_page + ((bits >> 1) as u32 & ((1 << self.gap_width) - 1));
        self.next_page = page + 1;
        Some(Posting { page, count: (bits >> (1 + self.gap_width)) as u32 + 1, is_in_title: bits & 1 == 1 })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Postings<'_> {}

impl<'a> Postings<'a> {
    #[inline]
    fn width(&self) -> usize {
        1 + self.gap_width + self.repeats_width
    }

    /// Call it before any page is read.
    pub fn occurrences(self, entries: &'a [Entry]) -> Occurrences<'a> {
        let codes = BitReader { at: self.bits.at + self.left * self.width(), ..self.bits };
        Occurrences { postings: self.peekable(), entries, codes }
    }
}

/// Where one term is in its pages, which must be asked for in order.
pub struct Occurrences<'a> {
    postings: std::iter::Peekable<Postings<'a>>,
    entries: &'a [Entry],
    codes: BitReader<'a>,
}

impl Occurrences<'_> {
    /// Puts the passage of each occurrence in `passages`, in order.
    pub fn read(&mut self, page: u32, passages: &mut Vec<u32>) -> Result<(), Unreadable> {
        passages.clear();
        while let Some(posting) = self.postings.next_if(|posting| posting.page <= page) {
            let entry = self.entries.get(posting.page as usize).ok_or(Unreadable)?;
            let (low_width, length) = code_of(posting.count, entry.passages.get());
            if posting.page == page {
                let (mut code, mut high) = (self.codes, 0);
                passages.extend((0..posting.count).map(|_| {
                    high += code.take_zeros() as u32;
                    high << low_width | code.take(low_width) as u32
                }));
            }
            self.codes.at += length;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use zerocopy::FromZeros as _;

    use super::*;

    /// A passage is a few terms, each repeated, and then some passages that are empty.
    fn passage() -> impl Strategy<Value = (Vec<(u8, usize)>, usize)> {
        let repeats = prop_oneof![9 => 1..3_usize, 1 => 1..300_usize];
        (vec((0..6_u8, repeats), 0..4), prop_oneof![9 => Just(0), 1 => 0..300_usize])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

        #[test]
        fn every_occurrence_reads_back(pages in vec(vec(passage(), 1..6), 1..40), step in 1..4_usize) {
            let (mut writer, mut entries) = (InvertedWriter::default(), Vec::new());
            let mut expected = vec![vec![Vec::<u32>::new(); pages.len()]; 6];
            for (page, passages) in pages.iter().enumerate() {
                let mut number = 0;
                for (terms, empty) in passages {
                    for term in terms.iter().flat_map(|&(term, repeats)| std::iter::repeat_n(term, repeats)) {
                        writer.add(&term.to_string());
                        expected[usize::from(term)][page].push(number);
                    }
                    (0..=*empty).for_each(|_| writer.end_passage());
                    number += *empty as u32 + 1;
                }
                entries.push(Entry { passages: number.into(), ..Entry::new_zeroed() });
            }
            let [dictionary, lists] = writer.finish(&entries).unwrap();
            let index = Inverted::read(&dictionary, &lists).unwrap();
            for (term, pages) in expected.iter().enumerate() {
                let found = index.get(&term.to_string());
                let postings = (0..).zip(pages).filter_map(|(page, passages)| {
                    Some(Posting { page, count: passages.len() as u32, is_in_title: *passages.first()? == 0 })
                });
                prop_assert!(found.clone().into_iter().flatten().eq(postings));
                prop_assert_eq!(found.as_ref().map_or(0, |found| found.total), pages.iter().map(Vec::len).sum::<usize>());
                let Some(mut occurrences) = found.map(|found| found.occurrences(&entries)) else { continue };
                for (page, passages) in (0..).zip(pages).step_by(step) {
                    let mut read = Vec::new();
                    occurrences.read(page, &mut read).unwrap();
                    prop_assert_eq!(&read, passages);
                }
            }
        }
    }
}
