//! Cuts a page into passages: the few sentences that a search shows as its snippet.

use page_source::{Dialect, Outline, plain_text};
use shared::limits::SNIPPET_CODE_POINTS;

use super::{Analyzer, Query, pattern, spelling};

/// A passage ends with the first sentence that takes it past this many bytes.
const SHORTEST_BYTES: usize = 160;
const LONGEST_BYTES: usize = 360;
/// Each passage repeats its anchor. A longer heading is a paragraph that happens to be underlined.
const LONGEST_ANCHOR_BYTES: usize = 400;
const _: () = assert!(LONGEST_BYTES <= SNIPPET_CODE_POINTS);

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// `body`, or `body#anchor` under a heading.
    pub section: String,
    /// Plain text on one line.
    pub text: String,
    /// How many of the text's first bytes are its section's heading.
    pub heading_length: usize,
}

/// The passages of one field, in order. Whatever `markdown` holds is shown, comments included.
pub fn passages(field: &str, markdown: &str, dialect: Dialect) -> Vec<Passage> {
    let mut passages = Vec::new();
    for (heading, range) in Outline::of(markdown, dialect).parts() {
        let heading = heading.filter(|heading| heading.anchor.len() <= LONGEST_ANCHOR_BYTES);
        let section = heading.map_or_else(|| field.to_owned(), |heading| format!("{field}#{}", heading.anchor));
        let text = plain_text(&markdown[range], dialect);
        let mut heading_length = heading.and(text.lines().next()).map_or(0, str::len);
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (passage, after) = rest.split_at(passage_length(rest));
            let text = passage.trim_end().replace('\n', " ");
            passages.push(Passage { section: section.clone(), heading_length: heading_length.min(text.len()), text });
            (rest, heading_length) = (after.trim_start(), 0);
        }
    }
    passages
}

/// The most passages of one section that a text can touch.
pub(crate) fn most_passages_spanned(text: &str) -> usize {
    2 + text.len() / SHORTEST_BYTES
}

fn passage_length(text: &str) -> usize {
    if text.len() <= LONGEST_BYTES {
        return text.len();
    }
    let (shortest, longest) = (text.floor_char_boundary(SHORTEST_BYTES), text.floor_char_boundary(LONGEST_BYTES));
    let window = &text[shortest..longest];
    let sentence_end = window.char_indices().find_map(|(at, c)| {
        let end = at + c.len_utf8();
        let is_end = matches!(c, '\n' | '。' | '！' | '？' | '।');
        (is_end || matches!(c, '.' | '!' | '?') && window[end..].starts_with(' ')).then_some(end)
    });
    shortest + sentence_end.or_else(|| window.rfind([' ', '，', '、'])).unwrap_or(window.len())
}

/// The first of the passages that hold the most of the query.
pub fn best_passage<'a>(passages: &'a [Passage], analyzer: Analyzer, query: &Query) -> Option<&'a Passage> {
    let phrases: Vec<String> = query.phrases.iter().map(|phrase| pattern(phrase)).collect();
    let merit = |passage: &&Passage| {
        let terms = analyzer.terms(&passage.text) + &analyzer.accented_terms(&passage.text);
        let terms: Vec<&str> = terms.split(' ').collect();
        let found = query.words.iter().filter(|word| word.terms.iter().any(|term| terms.contains(&term.as_str())));
        let phrases = phrases.iter().filter(|phrase| spelling(&passage.text).contains(*phrase)).count();
        // Without counts over the site, a word's length stands in for its rarity.
        (phrases, found.map(|word| word.token.len()).sum::<usize>())
    };
    passages.iter().rev().max_by_key(merit)
}
