//! What differs between two texts: for people, for agents, and for merging.

mod anchors;
mod merge;
mod parts;
mod show;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::Range,
};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use self::{
    anchors::anchors,
    parts::{Parts, Passage},
};
pub use self::{
    merge::merge,
    parts::is_word_character,
    show::{for_agents, for_people},
};

/// Comparing more words than this at once would take long, so a longer passage is cut at anchors.
const MOST_WORDS_COMPARED: usize = 4_000;
const WORDS_BETWEEN_CUTS: usize = 200;
const FEWEST_WORDS_OF_A_REWRITE: usize = 10;

/// The bytes `old` of one text became the bytes `new` of the other.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Compares lines, then the words of the lines that differ.
pub fn changes(old: &str, new: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for block in changed_lines(old, new) {
        let words = (Parts::words(old, block.old), Parts::words(new, block.new));
        for change in changed_words(words.0.all(), words.1.all()) {
            match changes.last_mut() {
                // Words that only a space divides read as one change.
                Some(last) if matches!(&old[last.old.end..change.old.start], "" | " ") => {
                    (last.old.end, last.new.end) = (change.old.end, change.new.end);
                }
                _ => changes.push(change),
            }
        }
    }
    changes
}

/// Lines are paired whatever space surrounds them. Else new line ends would leave nothing in common.
fn changed_lines(old: &str, new: &str) -> Vec<Change> {
    let (old, new) = (Parts::lines(old), Parts::lines(new));
    let [old_keys, new_keys] = [&old, &new].map(|side| side.texts.iter().map(|line| line.trim()).collect::<Vec<_>>());
    let mut blocks = Vec::new();
    for (is_equal, old_lines, new_lines) in compare(&old_keys, &new_keys) {
        if is_equal {
            let respaced = old_lines.zip(new_lines).filter(|&(one, other)| old.texts[one] != new.texts[other]);
            blocks.extend(
                respaced.map(|(one, other)| old.all().cut(one..one + 1).becoming(new.all().cut(other..other + 1))),
            );
        } else {
            blocks.push(old.all().cut(old_lines).becoming(new.all().cut(new_lines)));
        }
    }
    blocks
}

fn changed_words(old: Passage, new: Passage) -> Vec<Change> {
    if old.texts.len() + new.texts.len() <= MOST_WORDS_COMPARED || is_rewritten(old.texts, new.texts) {
        return changed_words_of_short(old, new);
    }
    let (mut changes, mut from) = (Vec::new(), (0, 0));
    for (old_at, new_at) in anchors(old.texts, new.texts) {
        if old_at - from.0 + new_at - from.1 >= WORDS_BETWEEN_CUTS {
            changes.extend(changed_words_of_short(old.cut(from.0..old_at), new.cut(from.1..new_at)));
            from = (old_at + 1, new_at + 1);
        }
    }
    changes.extend(changed_words_of_short(old.cut(from.0..old.texts.len()), new.cut(from.1..new.texts.len())));
    changes
}

fn changed_words_of_short(old: Passage, new: Passage) -> Vec<Change> {
    if old.texts == new.texts {
        return Vec::new();
    }
    if old.texts.len() + new.texts.len() > MOST_WORDS_COMPARED || is_rewritten(old.texts, new.texts) {
        return vec![old.becoming(new)];
    }
    let differing = compare(old.texts, new.texts).filter(|(is_equal, ..)| !is_equal);
    differing.map(|(_, old_words, new_words)| old.cut(old_words).becoming(new.cut(new_words))).collect()
}

/// Each run of parts, and whether the two sides agree in it.
fn compare(old: &[&str], new: &[&str]) -> impl Iterator<Item = (bool, Range<usize>, Range<usize>)> + use<> {
    capture_diff_slices(Algorithm::Myers, old, new).into_iter().scan((0, 0), |at, operation| {
        let from = *at;
        *at = (from.0 + operation.old_range().len(), from.1 + operation.new_range().len());
        Some((operation.tag() == DiffTag::Equal, from.0..at.0, from.1..at.1))
    })
}

/// Whether two passages share little more than stray words, so that each reads better whole.
fn is_rewritten(old: &[&str], new: &[&str]) -> bool {
    let (old, new) = (word_pairs(old), word_pairs(new));
    let fewest = old.len().min(new.len());
    if fewest < FEWEST_WORDS_OF_A_REWRITE {
        return false;
    }
    4 * new.iter().filter(|pair| old.binary_search(pair).is_ok()).count() < fewest
}

/// A hash of each word with the next, sorted.
fn word_pairs(words: &[&str]) -> Vec<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let words = words.iter().filter(|word| word.starts_with(char::is_alphanumeric));
    let hashes: Vec<u64> = words.map(|word| hasher.hash_one(word)).collect();
    let mut pairs: Vec<_> = hashes.windows(2).map(|pair| pair[0].rotate_left(1) ^ pair[1]).collect();
    pairs.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use shared::command::Span;

    use super::*;

    const TEXT: &str = "(one|two|три|語| |\u{200d}|\n|\r\n|\\.){0,60}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_person_is_shown_every_changed_byte(old in TEXT, new in TEXT) {
            let (mut old_lines, mut rebuilt) = (old.as_str(), String::new());
            for span in for_people(&old, &new) {
                match span {
                    Span::Added(text) => rebuilt += &text,
                    Span::LeftOut(_) => prop_assert!(false, "nothing is left out"),
                    Span::Removed(text) => old_lines = old_lines.strip_prefix(&text).unwrap(),
                    Span::Same(text) => {
                        old_lines = old_lines.strip_prefix(&text).unwrap();
                        rebuilt += &text;
                    }
                    Span::Folded(lines) => {
                        let folded: String = old_lines.split_inclusive('\n').take(lines).collect();
                        old_lines = &old_lines[folded.len()..];
                        rebuilt += &folded;
                    }
                }
            }
            prop_assert_eq!((old_lines, rebuilt), ("", new));
        }

        #[test]
        fn a_long_passage_loses_nothing_at_its_cuts(edits in prop::collection::vec((0..1_100_usize, TEXT), 0..9)) {
            let mut words: Vec<_> = (0..1_100).map(|number| format!("w{} ", number % 400)).collect();
            let old = words.concat();
            edits.into_iter().for_each(|(position, text)| words[position] = text.replace('\n', ""));
            prop_assert_eq!(merge(&old, &words.concat(), &old), Some(words.concat()));
        }

        #[test]
        fn merging_with_no_change_or_the_same_change_gives_the_change(base in TEXT, edited in TEXT) {
            prop_assert_eq!(merge(&base, &base, &edited), Some(edited.clone()));
            prop_assert_eq!(merge(&base, &edited, &base), Some(edited.clone()));
            prop_assert_eq!(merge(&base, &edited, &edited), Some(edited));
        }
    }

    #[test]
    fn changes_to_one_line_merge_unless_they_touch() {
        let base = "The plan costs $10 a month.";
        let merged = merge(base, "The new plan costs $10 a month.", "The plan costs $12 a month.");
        assert_eq!(merged.as_deref(), Some("The new plan costs $12 a month."));
        assert_eq!(merge(base, "The plan costs $11 a month.", "The plan costs $12 a month."), None);
        assert_eq!(merge("It is $10.50 now", "It is $12.50 now", "It is $10.99 now"), None);
        assert_eq!(merge("On 1 March", "On 15 March", "On 1 April"), None);
        assert_eq!(merge("三月一日に", "四月一日に", "三月五日に"), None);
        assert_eq!(merge("a\n", "a\nb\n", "a\nc\n"), None);
    }

    #[test]
    fn a_rewritten_paragraph_is_shown_whole_and_an_edited_one_by_word() {
        let old = "Sow the seeds in the spring, and water the bed in the evening.";
        let new = "Lift the bulbs in the autumn, then dry the crop on a rack.";
        assert_eq!(for_people(old, new), [Span::Removed(old.into()), Span::Added(new.into())]);
        assert_eq!(for_people(old, &old.replace("spring", "autumn"))[2], Span::Added("autumn".into()));
    }

    /// What is removed and added, less any white space.
    fn words_changed(old: &str, new: &str) -> Vec<(String, String)> {
        let changes = changes(old, new).into_iter();
        let words = changes.map(|change| (old[change.old].trim().to_owned(), new[change.new].trim().to_owned()));
        words.filter(|(old, new)| old != new).collect()
    }

    #[test]
    fn a_change_to_the_space_on_every_line_hides_no_other() {
        let sentences = (0..2_000).map(|number| format!("Row {number} of the bed holds leeks and beans."));
        let sentences: Vec<_> = sentences.collect();
        for gap in ["\n", "\n\n"] {
            let old = sentences.join(gap);
            let edited =
                old.replace("Row 700 of the bed", "Row 700 of the tub").replace("Row 9 ", &format!("New.{gap}Row 9 "));
            for (end, respaced) in [(".\n", ". \n"), ("\n", "\r\n"), ("\nRow", "\n  Row")] {
                let changed = words_changed(&old, &edited.replace(end, respaced));
                assert_eq!(
                    changed,
                    [("", "New."), ("bed", "tub")].map(|(old, new)| (old.into(), new.into())),
                    "{respaced:?}"
                );
            }
        }
    }

    #[test]
    fn a_long_passage_is_compared_by_word_when_rewrapped_or_changed_on_every_line() {
        let old: String =
            (0..2_000).map(|number| format!("Row {number} of the bed holds leeks and beans.\n")).collect();
        let rewrapped =
            old.replace('\n', " ").replace("holds ", "holds\n").replace(" 700 of the bed", " 700 of the tub");
        assert_eq!(words_changed(&old, &rewrapped), [("bed".into(), "tub".into())]);
        let renamed = old.replace("leeks", "kale");
        assert_eq!(words_changed(&old, &renamed), vec![("leeks".into(), "kale".into()); 2_000]);
        assert_eq!(merge(&old, &rewrapped, &old), Some(rewrapped));
    }

    #[test]
    fn a_letter_or_an_emoji_stays_whole() {
        for (old, new) in
            [("👩\u{200d}💻", "👩\u{200d}🔬"), ("می\u{200c}روم", "می\u{200c}روی"), ("cafe", "cafe\u{301}")]
        {
            assert_eq!(for_people(old, new), [Span::Removed(old.into()), Span::Added(new.into())]);
        }
    }

    #[test]
    fn an_agent_sees_each_change_with_its_line_and_a_little_context() {
        let diff = for_agents("Intro\n\nIt costs $10 a month.\n", "Intro\n\nIt costs $12 a month.\n");
        assert_eq!(diff, "line 3: It costs $[-10-]{+12+} a month.\n");
    }
}
