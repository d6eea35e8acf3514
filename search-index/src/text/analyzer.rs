//! What differs between languages: stems and stop words.

use std::{borrow::Cow, sync::OnceLock};

use frostem::{
    Algorithm::{self, *},
    Stemmer,
};
use rustc_hash::{FxBuildHasher, FxHashSet};
use shared::ids::Locale;

use super::{
    fold::fold,
    script::{Script, language_code},
    tokens::{Role, for_each_token, is_unspaced},
};

/// The `tokenize` option under which FTS5 takes [`Analyzer::terms`] as they are.
pub const FTS5_TOKENIZER: &str = "ascii tokenchars '_+#'";

/// English comes first: it is the fallback, and stems the Latin words of pages in other scripts.
const LANGUAGES: [(&str, Algorithm); 23] = [
    ("en", English),
    ("ar", Arabic),
    ("ca", Catalan),
    ("cs", Czech),
    ("da", Danish),
    ("de", German),
    ("el", Greek),
    ("es", Spanish),
    ("fi", Finnish),
    ("fr", French),
    ("hi", Hindi),
    ("hu", Hungarian),
    ("id", Indonesian),
    ("it", Italian),
    ("nl", Dutch),
    ("no", Norwegian),
    ("pl", Polish),
    ("pt", Portuguese),
    ("ro", Romanian),
    ("ru", Russian),
    ("sv", Swedish),
    ("ta", Tamil),
    ("tr", Turkish),
];

/// Stop words that NLTK's lists have only without their accents, or with the wrong ones.
const ACCENTED_STOP_WORDS: [(&str, &str); 4] = [
    ("es", "cómo cuál cuándo dónde quién quiénes"),
    ("fr", "où"),
    ("hu", "elő először előtt első ő ők őket"),
    (
        "ro",
        "aceeași același acești aceștia aș așa ați aveți când câți decât deși ești își îți între niște și toți totuși",
    ),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Analyzer {
    language: usize,
}

impl Analyzer {
    pub fn of(locale: Option<&Locale>) -> Self {
        let code = locale.map(language_code).unwrap_or_default();
        let code = if ["nb", "nn"].contains(&code) { "no" } else { code };
        Self { language: LANGUAGES.iter().position(|(known, _)| known.eq_ignore_ascii_case(code)).unwrap_or(0) }
    }

    /// One analyzer for each language among a site's locales, in their order. Never empty.
    pub fn all_of<'a>(locales: impl IntoIterator<Item = &'a Locale>) -> Vec<Self> {
        let mut analyzers = Vec::new();
        for analyzer in locales.into_iter().map(|locale| Self::of(Some(locale))) {
            if !analyzers.contains(&analyzer) {
                analyzers.push(analyzer);
            }
        }
        if analyzers.is_empty() { vec![Self::default()] } else { analyzers }
    }

    /// The text's terms, each followed by a space. Stop words are kept, for the sake of phrases.
    pub fn terms(self, text: &str) -> String {
        let mut terms = String::with_capacity(text.len());
        for_each_token(text, |token, role| {
            if role != Role::Accented {
                terms.extend([&self.term(token, role), " "]);
            }
        });
        terms
    }

    /// The further terms of the text's accented words, each followed by a space. They have no place in a phrase.
    pub fn accented_terms(self, text: &str) -> String {
        let mut terms = String::new();
        for_each_token(if text.is_ascii() { "" } else { text }, |token, role| {
            if let Some(term) = (role == Role::Accented).then(|| self.accented_term(token)).flatten() {
                terms.extend([&term, " "]);
            }
        });
        terms
    }

    pub(crate) fn accented_term(self, accented: &str) -> Option<String> {
        let mut folded = String::new();
        fold(accented, &mut folded);
        self.term_beside(&self.term(&folded, Role::Word), accented)
    }

    /// A stemmer needs the accents to see that `déployé` and `déployer` are one word. But people also
    /// type without them, so this is a word's second term, if it differs from the folded word's.
    #[inline(never)]
    pub(crate) fn term_beside(self, folded_term: &str, accented: &str) -> Option<String> {
        let mut term = String::new();
        fold(&self.term(accented, Role::Word), &mut term);
        (!term.is_empty() && term != folded_term).then_some(term)
    }

    pub(crate) fn term(self, token: &str, role: Role) -> Cow<'_, str> {
        let is_word = role != Role::Pair && token.len() > 2 && !token.starts_with(is_unspaced);
        if !is_word || token.bytes().any(|byte| byte.is_ascii_digit()) {
            return Cow::Borrowed(token);
        }
        let stem = Stemmer::new(LANGUAGES[self.for_token(token).language].1).stem(token);
        if stem.is_empty() { Cow::Borrowed(token) } else { stem }
    }

    /// The analyzer that handles this token on a page in this language.
    pub(crate) fn for_token(self, token: &str) -> Self {
        if !self.is_latin() && token.is_ascii() { Self::default() } else { self }
    }

    pub(crate) fn script(self) -> Script {
        Script::of_language(LANGUAGES[self.language].0)
    }

    pub(crate) fn is_latin(self) -> bool {
        self.script() == Script::Latin
    }

    /// Takes a token with its accents or without: Spanish has `te` and `él`, so `el` is one and `té` is not.
    pub(crate) fn is_stop_word(self, token: &str) -> bool {
        static LISTS: [OnceLock<FxHashSet<Cow<str>>>; LANGUAGES.len()] = [const { OnceLock::new() }; LANGUAGES.len()];
        // Spares a new isolate the lists of other scripts.
        if token.is_ascii() && !self.is_latin() || token.starts_with(is_unspaced) {
            return false;
        }
        let list = || {
            let code = LANGUAGES[self.language].0;
            let words = stop_words::lookup(code).unwrap_or_default();
            let accented = ACCENTED_STOP_WORDS.iter().filter(|(language, _)| *language == code);
            let mut list = FxHashSet::with_capacity_and_hasher(words.len(), FxBuildHasher);
            for word in words.iter().copied().chain(accented.flat_map(|(_, words)| words.split(' '))) {
                list.insert(Cow::Borrowed(word));
                if !word.is_ascii() {
                    let mut folded = String::new();
                    fold(word, &mut folded);
                    list.insert(folded.into());
                }
            }
            list
        };
        LISTS[self.language].get_or_init(list).contains(token)
    }
}
