//! Places where two long passages surely correspond, found without comparing them word by word.

use std::collections::HashMap;

/// Pairs of positions that hold the same word, ascending on both sides.
///
/// A word that both sides have equally often is taken to correspond in order. Words that have
/// moved break that order, and are left out.
pub fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut positions = HashMap::<&str, [Vec<usize>; 2]>::new();
    for (side, words) in [old, new].into_iter().enumerate() {
        // There are so many spaces that they would outvote the words.
        for (position, word) in words.iter().enumerate().filter(|(_, word)| **word != " ") {
            positions.entry(word).or_default()[side].push(position);
        }
    }
    let balanced = positions.into_values().filter(|[old, new]| old.len() == new.len());
    let mut pairs: Vec<_> = balanced.flat_map(|[old, new]| old.into_iter().zip(new)).collect();
    pairs.sort_unstable();
    longest_ascent(&pairs)
}

/// The longest subsequence whose second members ascend, by patience sorting.
fn longest_ascent(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut predecessors) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (index, &(_, value)) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|&top| pairs[top].1 < value);
        predecessors.push(pile.checked_sub(1).map(|before| tops[before]));
        match tops.get_mut(pile) {
            Some(top) => *top = index,
            None => tops.push(index),
        }
    }
    let backwards = std::iter::successors(tops.last().copied(), |&index| predecessors[index]);
    let mut ascent: Vec<_> = backwards.map(|index| pairs[index]).collect();
    ascent.reverse();
    ascent
}
