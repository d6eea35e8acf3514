//! Finds a dictionary's terms that are one edit from a word: a letter more, less or other, or two swapped.
//!
//! It walks along the word and tries each edit there. Building a Levenshtein automaton for the word
//! took longer than the rest of a search.

use fst::raw::{Fst, Node};

type Dictionary<'a> = Fst<&'a [u8]>;

/// The first letter is taken to be right. A term can be added twice.
pub fn add_terms(dictionary: &Dictionary, word: &str, terms: &mut Vec<String>) {
    let (mut node, mut rest) = (dictionary.root(), word);
    while let Some((letter, after)) = split_letter(rest)
        && let Some(next) = follow(dictionary, node, letter)
    {
        (node, rest) = (next, after);
        let start = &word[..word.len() - rest.len()];
        let mut add_if_known = |node, middle: &str, end: &str| {
            if follow(dictionary, node, end).is_some_and(|last| last.is_final()) {
                terms.push([start, middle, end].concat());
            }
        };
        let typed = split_letter(rest);
        for_each_letter(dictionary, node, &mut Vec::new(), &mut |letter, next| {
            add_if_known(next, letter, rest);
            typed.inspect(|(_, end)| add_if_known(next, letter, end));
        });
        let Some((first, end)) = typed else { return add_if_known(node, "", "") };
        add_if_known(node, "", end);
        if let Some((second, end)) = split_letter(end)
            && let Some(next) = follow(dictionary, node, second).and_then(|next| follow(dictionary, next, first))
        {
            add_if_known(next, &[second, first].concat(), end);
        }
    }
}

fn split_letter(text: &str) -> Option<(&str, &str)> {
    text.chars().next().map(|letter| text.split_at(letter.len_utf8()))
}

fn follow<'a>(dictionary: &'a Dictionary, node: Node<'a>, text: &str) -> Option<Node<'a>> {
    text.bytes().try_fold(node, |node, byte| Some(dictionary.node(node.transition_addr(node.find_input(byte)?))))
}

/// Each letter that can come next, with the node after it. `bytes` are those of it that are behind `node`.
fn for_each_letter<'a>(
    dictionary: &'a Dictionary,
    node: Node<'a>,
    bytes: &mut Vec<u8>,
    visit: &mut impl FnMut(&str, Node<'a>),
) {
    for transition in node.transitions() {
        bytes.push(transition.inp);
        match str::from_utf8(bytes) {
            Ok(letter) => visit(letter, dictionary.node(transition.addr)),
            Err(error) if error.error_len().is_none() => {
                for_each_letter(dictionary, dictionary.node(transition.addr), bytes, visit);
            }
            Err(_) => {}
        }
        bytes.pop();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::{collection::btree_set, prelude::*, test_runner::RngSeed};

    use super::*;

    fn is_near(a: &[char], b: &[char]) -> bool {
        match (a, b) {
            ([x, a @ ..], [y, b @ ..]) if x == y => is_near(a, b),
            ([w, x, a @ ..], [y, z, b @ ..]) if (w, x, a) == (z, y, b) => true,
            _ => {
                a == b
                    || a.get(1..) == Some(b)
                    || b.get(1..) == Some(a)
                    || a.get(1..).is_some_and(|a| b.get(1..) == Some(a))
            }
        }
    }

    const WORD: &str = "[abяю日]{1,4}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn the_walk_finds_what_comparing_each_term_does(terms in btree_set(WORD, 0..150), word in WORD) {
            let bytes = Fst::from_iter_set(&terms).unwrap().into_inner();
            let mut found = Vec::new();
            add_terms(&Fst::new(bytes.as_slice()).unwrap(), &word, &mut found);
            let letters = |text: &str| text.chars().collect::<Vec<_>>();
            let is_expected = |term: &String| letters(term)[0] == letters(&word)[0] && is_near(&letters(term), &letters(&word));
            prop_assert_eq!(BTreeSet::from_iter(found), terms.into_iter().filter(is_expected).collect());
        }
    }
}
