//! A text, cut into the lines or the words that are compared.

use std::ops::Range;

use shared::invisible::attaches;

use super::Change;

pub struct Parts<'a> {
    pub texts: Vec<&'a str>,
    /// Where each part starts, and then where the last one ends.
    starts: Vec<usize>,
}

/// Some consecutive [`Parts`].
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub texts: &'a [&'a str],
    starts: &'a [usize],
}

impl<'a> Parts<'a> {
    pub fn lines(text: &'a str) -> Self {
        let texts: Vec<_> = text.split_inclusive('\n').collect();
        let ends = texts.iter().scan(0, |offset, line| {
            *offset += line.len();
            Some(*offset)
        });
        Self { starts: [0].into_iter().chain(ends).collect(), texts }
    }

    pub fn words(text: &'a str, within: Range<usize>) -> Self {
        let (mut previous, mut in_word) = ('\n', false);
        let starts = text[within.clone()].char_indices().filter(|&(_, next)| {
            let is_attached = previous != '\n' && attaches(previous, next);
            let goes_on = is_attached || in_word && is_word_character(next);
            (previous, in_word) = (next, if is_attached { in_word } else { is_word_character(next) });
            !goes_on
        });
        let starts: Vec<_> = starts.map(|(offset, _)| within.start + offset).chain([within.end]).collect();
        Self { texts: starts.windows(2).map(|word| &text[word[0]..word[1]]).collect(), starts }
    }

    pub fn all(&self) -> Passage<'_> {
        Passage { texts: &self.texts, starts: &self.starts }
    }
}

impl Passage<'_> {
    pub fn cut(self, parts: Range<usize>) -> Self {
        Self { starts: &self.starts[parts.start..=parts.end], texts: &self.texts[parts] }
    }

    pub fn becoming(self, new: Self) -> Change {
        Change { old: self.bytes(), new: new.bytes() }
    }

    fn bytes(self) -> Range<usize> {
        self.starts[0]..self.starts[self.texts.len()]
    }
}

/// Whether a character joins its neighbours into a word. Scripts from Thai on use no spaces.
pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}' || matches!(c, '_' | '\u{1e00}'..='\u{1fff}')
}
