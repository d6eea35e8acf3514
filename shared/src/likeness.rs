//! Finds the files that were renamed and edited at once, by the lines that they kept.

use std::{
    collections::HashMap,
    hash::{BuildHasher as _, RandomState},
};

/// Less than this could be the same front matter by chance.
const LEAST_SHARED_BYTES: usize = 120;

pub struct Likeness {
    hasher: RandomState,
    /// The old texts that have each line.
    owners: HashMap<u64, Vec<usize>>,
    most_owners: usize,
    sizes: Vec<usize>,
}

impl Likeness {
    /// A line that more old texts have than `most_owners` says nothing.
    pub fn new(most_owners: usize) -> Self {
        Self { hasher: RandomState::new(), owners: HashMap::new(), most_owners, sizes: Vec::new() }
    }

    pub fn add_old(&mut self, text: &str) {
        let (old, lines) = (self.sizes.len(), self.lines(text));
        self.sizes.push(lines.values().sum());
        lines.into_keys().for_each(|line| self.owners.entry(line).or_default().push(old));
    }

    /// The index of an old text and of the one new text that shares two thirds of both.
    pub fn pairs(&self, new: impl Iterator<Item = String>) -> Vec<(usize, usize)> {
        let mut heirs = HashMap::<usize, Option<usize>>::new();
        for (index, text) in new.enumerate() {
            if let Some(old) = self.origin_of(&text) {
                heirs.entry(old).and_modify(|heir| *heir = None).or_insert(Some(index));
            }
        }
        heirs.into_iter().filter_map(|(old, heir)| Some((old, heir?))).collect()
    }

    /// The index of the old text that shares most with this one, of those that share two thirds of both.
    pub fn origin_of(&self, text: &str) -> Option<usize> {
        let (lines, mut shared) = (self.lines(text), HashMap::<usize, usize>::new());
        for (line, bytes) in &lines {
            let owners = self.owners.get(line).filter(|owners| owners.len() <= self.most_owners);
            owners.into_iter().flatten().for_each(|old| *shared.entry(*old).or_default() += bytes);
        }
        let size: usize = lines.values().sum();
        shared.retain(|&old, bytes| *bytes >= LEAST_SHARED_BYTES && *bytes * 3 >= self.sizes[old].max(size) * 2);
        shared.into_iter().max_by_key(|&(old, bytes)| (bytes, old)).map(|(old, _)| old)
    }

    /// The length of each distinct line, by its hash.
    fn lines(&self, text: &str) -> HashMap<u64, usize> {
        text.lines().map(str::trim).map(|line| (self.hasher.hash_one(line), line.len())).collect()
    }
}

#[test]
fn only_a_clear_likeness_makes_a_pair() {
    let text = |lines: &[u8]| lines.iter().map(|line| format!("{line:>60}.\n").replace(' ', "x")).collect::<String>();
    let pairs = |old: &[&[u8]], new: &[&[u8]]| {
        let mut likeness = Likeness::new(1);
        old.iter().for_each(|lines| likeness.add_old(&text(lines)));
        likeness.pairs(new.iter().map(|lines| text(lines)))
    };
    assert_eq!(pairs(&[&[7, 8, 9], &[1, 2, 3]], &[&[1, 2, 4], &[5, 6, 7]]), [(1, 0)]);
    assert_eq!(pairs(&[&[1, 2, 3]], &[&[1, 2, 4], &[1, 2, 5]]), [], "two heirs");
    assert_eq!(pairs(&[&[1, 2, 3], &[1, 2, 4]], &[&[1, 2, 5]]), [], "a template's lines");
    assert_eq!(pairs(&[&[1, 2]], &[&[1, 2, 3, 4]]), [], "taken into a longer page");
    assert_eq!(pairs(&[&[1]], &[&[1]]), [], "too short to tell");
}
