//! Cuts text into folded tokens, by the same rules in every language.

use unicode_normalization::char::is_combining_mark;

use super::fold::{fold, is_invisible, with_accents};

/// Longer runs of letters are hashes and encoded data, so only their start is kept.
const LONGEST_WORD_BYTES: usize = 64;
/// Compounds with a part this short are the ones that people also write as one word.
const LONGEST_AFFIX_LETTERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A word, or two adjacent characters of a script that has no spaces.
    Word,
    /// A word that `.`, `:`, `::` or `_` joins to another: `Vec::new`, `client:only`, `1.85.0`.
    Joined,
    /// Two such words as one token: `vec_new`, `1_85`, `85_0`. Also a word and the number that a
    /// hyphen ties to it: `cve_2024`.
    Pair,
    /// The word before, not folded but [`with_accents`], if it has any.
    Accented,
    /// A part of a camel-case word, or the `7` of `v7`.
    Hump,
    /// One of several adjacent characters of a script that has no spaces.
    Character,
    /// The `v2` of `v2.7.3`, which is otherwise read as `2.7.3`.
    Major,
    /// One of [`closed_compounds`].
    Closed,
}

impl Role {
    /// Whether these tokens alone spell out the text, once.
    pub fn is_primary(self) -> bool {
        matches!(self, Self::Word | Self::Joined)
    }
}

pub fn for_each_token(text: &str, mut emit: impl FnMut(&str, Role)) {
    cut(text, &mut emit);
}

/// One copy serves all callers, so a new isolate compiles it once.
fn cut(text: &str, emit: &mut dyn FnMut(&str, Role)) {
    let mut cutter = Cutter { emit, token: String::new(), previous: String::new() };
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        rest = if rest.starts_with(is_unspaced) { cutter.unspaced(rest) } else { cutter.name(rest) };
    }
}

/// Chinese, Japanese, Korean (whose particles are written onto words), Thai, Lao, Burmese and Khmer.
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17d3}' | '\u{3005}' | '\u{3041}'..='\u{30fa}'
            | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}'
            | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

/// One Han or Hangul character can be a word. One kana or Thai letter cannot.
fn can_be_a_word(c: char) -> bool {
    c >= '\u{3400}'
}

/// Whether the token is one character of a script that has no spaces.
pub fn is_lone_character(token: &str) -> bool {
    token.starts_with(is_unspaced) && token.chars().nth(1).is_none()
}

/// A lone character that is no token where it has a neighbour.
pub fn is_lone_letter(token: &str) -> bool {
    is_lone_character(token) && !token.starts_with(can_be_a_word)
}

fn is_in_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c) || is_invisible(c))
    }
}

/// `2` for `v2`.
pub fn number_after_v(word: &str) -> Option<&str> {
    word.strip_prefix(['v', 'V'])
        .filter(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The pairs that a text's versions of two numbers would have with a third: `20_0` for `1.20`.
pub fn implied_zeros(text: &str) -> impl Iterator<Item = String> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.split(|c: char| c != '.' && !c.is_ascii_digit()).filter_map(move |run| {
        let (major, minor) = run.trim_end_matches('.').split_once('.')?;
        (is_number(major) && is_number(minor)).then(|| format!("{minor}_0"))
    })
}

/// The text's hyphenated words as they are also written, folded: `email`, `wifi`, `covid19`.
pub fn closed_compounds(text: &str) -> impl Iterator<Item = String> {
    text.match_indices('-').filter_map(|(at, _)| closed_around(text, at))
}

#[inline(never)]
fn closed_around(text: &str, hyphen: usize) -> Option<String> {
    let first = &text[text[..hyphen].trim_end_matches(is_in_word).len()..hyphen];
    let (second, _) = split_while(&text[hyphen + 1..], is_in_word);
    let is_affix = |part: &str| part.chars().nth(LONGEST_AFFIX_LETTERS).is_none();
    let is_compound = first.ends_with(char::is_alphabetic)
        && second.starts_with(char::is_alphanumeric)
        && (is_affix(first) || is_affix(second) || second.starts_with(char::is_numeric));
    (is_compound && first.len() + second.len() <= LONGEST_WORD_BYTES).then(|| {
        let mut closed = String::new();
        fold(&[first, second].concat(), &mut closed);
        closed
    })
}

/// The term under which the public index lists pages that write this one with a hyphen.
pub fn hyphenated(term: &str) -> String {
    ["-", term].concat()
}

/// What follows the separator, if that is a digit.
fn number_after(separator: char, text: &str) -> Option<&str> {
    text.strip_prefix(separator).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

struct Cutter<'e> {
    emit: &'e mut dyn FnMut(&str, Role),
    token: String,
    previous: String,
}

/// The methods that take text return what is left of it.
impl Cutter<'_> {
    #[inline(never)]
    fn unspaced<'a>(&mut self, text: &'a str) -> &'a str {
        let (run, rest) = split_while(text, |c| is_unspaced(c) || is_invisible(c));
        self.token.clear();
        fold(run, &mut self.token);
        let run = self.token.as_str();
        let mut previous = None;
        for (start, c) in run.char_indices() {
            let end = start + c.len_utf8();
            if let Some(previous) = previous.replace(start) {
                (self.emit)(&run[previous..end], Role::Word);
            }
            if c.len_utf8() == run.len() {
                (self.emit)(run, Role::Word);
            } else if can_be_a_word(c) {
                (self.emit)(&run[start..end], Role::Character);
            }
        }
        rest
    }

    /// A word, and any that are joined to it.
    fn name<'a>(&mut self, mut text: &'a str) -> &'a str {
        self.previous.clear();
        let mut follows_joiner = false;
        loop {
            let (word, rest) = split_while(text, is_in_word);
            let word = &word[..word.floor_char_boundary(LONGEST_WORD_BYTES)];
            let joiner = ["::", ":", ".", "_"].into_iter().find_map(|joiner| rest.strip_prefix(joiner));
            let joined = joiner.filter(|next| next.starts_with(is_in_word));
            let major = number_after('.', rest).and_then(|_| number_after_v(word));
            if let Some(major) = major {
                (self.emit)(&["v", major].concat(), Role::Major);
            }
            let role = if follows_joiner || joined.is_some() { Role::Joined } else { Role::Word };
            self.word(major.unwrap_or(word), rest, role);
            let Some(next) = joined.or_else(|| number_after('-', rest)) else { return rest };
            (text, follows_joiner) = (next, joined.is_some());
        }
    }

    fn word(&mut self, word: &str, rest: &str, role: Role) {
        self.token.clear();
        fold(word, &mut self.token);
        if matches!(self.token.as_str(), "c" | "f") {
            self.token.extend(["++", "#"].into_iter().find(|suffix| rest.starts_with(suffix)));
        }
        if self.token.is_empty() {
            return;
        }
        if !self.previous.is_empty() {
            self.previous.extend(["_", &self.token]);
            (self.emit)(&self.previous, Role::Pair);
        }
        (self.emit)(&self.token, role);
        let may_have_accents = !word.is_ascii() && word != self.token;
        if let Some(accented) = may_have_accents.then(|| with_accents(word)).filter(|it| *it != self.token) {
            (self.emit)(&accented, Role::Accented);
        }
        if let Some(number) = number_after_v(word) {
            (self.emit)(number, Role::Hump);
        }
        std::mem::swap(&mut self.previous, &mut self.token);
        self.humps(word);
    }

    fn humps(&mut self, word: &str) {
        let bytes = word.as_bytes();
        let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        // `HTMLElement` has two humps, and `URLs` has none.
        let starts_hump =
            |&at: &usize| bytes[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1) && is_lower(at + 2));
        let mut starts = (1..bytes.len()).filter(starts_hump).peekable();
        if starts.peek().is_none() || !word.is_ascii() {
            return;
        }
        let mut start = 0;
        for end in starts.chain([word.len()]) {
            self.token.clear();
            fold(&word[start..end], &mut self.token);
            (self.emit)(&self.token, Role::Hump);
            start = end;
        }
    }
}
