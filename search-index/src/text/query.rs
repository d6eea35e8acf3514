//! Reads a query. Its only syntax is pairs of quotes and of backticks, so no text is an error.

use std::borrow::Cow;

use shared::ids::Locale;

use super::{
    Analyzer,
    fold::fold,
    script::Script,
    tokens::{Role, closed_compounds, for_each_token, is_lone_character, is_lone_letter, is_unspaced, number_after_v},
};

/// Bounds the work of one query. Later words are ignored.
const MOST_WORDS: usize = 64;
const MOST_PHRASES: usize = 4;
/// In a longer text, quotes are punctuation.
const MOST_WORDS_BESIDE_A_PHRASE: usize = 10;
/// How much the pieces of a name count beside the whole of it.
const PIECE_WEIGHT: f32 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(crate) words: Vec<Word>,
    /// The quoted parts, as they were typed.
    pub(crate) phrases: Vec<String>,
    /// Whether any word stands outside the quotes.
    pub(crate) has_loose_words: bool,
    /// Whether it has more words or phrases than are searched for.
    pub(crate) is_cut_short: bool,
    script: Script,
    /// Those of the searched pages, the likeliest first.
    analyzers: Vec<Analyzer>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Word {
    pub token: String,
    pub role: Role,
    /// Its stem in each language that the query may be in.
    pub terms: Vec<String>,
    /// How many of those stand for it as it was typed. The others are what it would have without its accents.
    pub main_terms: usize,
    pub weight: f32,
    /// One bit for each phrase that holds it.
    pub phrases: u8,
    /// In backticks, in capitals or in a name, where no word is a stop word.
    is_name: bool,
    accented: Option<String>,
}

impl Query {
    /// `analyzers` are those of the pages to be searched, the site's main language first.
    pub fn parse(text: &str, analyzers: &[Analyzer]) -> Self {
        let mut query = Self {
            words: Vec::new(),
            phrases: Vec::new(),
            has_loose_words: false,
            is_cut_short: false,
            script: Script::of_text(text),
            analyzers: Vec::new(),
        };
        let (mut backticks, paired_backticks) = (0, text.matches('`').count() / 2 * 2);
        let mut pieces = text.split(['"', '“', '”', '„']).enumerate().peekable();
        while let Some((index, piece)) = pieces.next() {
            let is_closed = index % 2 == 1 && pieces.peek().is_some();
            let has_an_order = piece.matches(char::is_alphanumeric).nth(1).is_some();
            let is_phrase = is_closed && has_an_order && query.phrases.len() < MOST_PHRASES;
            query.is_cut_short |= is_closed && has_an_order && !is_phrase;
            let phrase = u8::from(is_phrase) << query.phrases.len();
            query.phrases.extend(is_phrase.then(|| piece.to_owned()));
            for span in piece.split_inclusive('`') {
                let is_code = backticks % 2 == 1 && backticks < paired_backticks;
                for_each_token(span, |token, role| query.add(token, role, phrase, is_code));
                closed_compounds(span).for_each(|closed| query.add(&closed, Role::Closed, phrase, is_code));
                backticks += usize::from(span.ends_with('`'));
            }
        }
        initialisms(text).for_each(|initialism| for_each_token(initialism, |token, _| query.keep(token)));
        query.analyzers = if analyzers.len() == 1 { analyzers.to_vec() } else { query.likely_languages(analyzers) };
        let likely = query.analyzers.len();
        for analyzer in analyzers {
            if !query.analyzers.contains(analyzer) {
                query.analyzers.push(*analyzer);
            }
        }
        query.drop_stop_words();
        if query.words.iter().filter(|word| word.phrases == 0).count() > MOST_WORDS_BESIDE_A_PHRASE {
            query.phrases.clear();
            query.words.iter_mut().for_each(|word| word.phrases = 0);
            query.drop_stop_words();
        }
        for word in &mut query.words {
            // A page in any language can quote a phrase.
            word.stem(if word.phrases == 0 { &query.analyzers[..likely] } else { &query.analyzers });
        }
        query
    }

    fn add(&mut self, token: &str, role: Role, phrase: u8, is_in_backticks: bool) {
        let weight = match role {
            Role::Character | Role::Major => return,
            Role::Accented => return self.accent(token),
            Role::Word | Role::Pair => 1.0,
            Role::Joined | Role::Hump | Role::Closed => PIECE_WEIGHT,
        };
        self.has_loose_words |= phrase == 0;
        // A page may spell the phrase without these humps and joints.
        let phrases = if role.is_primary() { phrase } else { 0 };
        // The letters of `i.e.` are no name.
        let is_name = is_in_backticks || role == Role::Joined && token.len() > 1;
        if let Some(word) = self.words.iter_mut().find(|word| word.token == token) {
            word.weight += weight;
            word.phrases |= phrases;
            word.is_name |= is_name;
        } else if self.words.len() < MOST_WORDS * 2 {
            let (token, terms) = (token.to_owned(), Vec::new());
            self.words.push(Word { token, role, terms, main_terms: 0, weight, phrases, is_name, accented: None });
        } else {
            self.is_cut_short = true;
        }
    }

    #[inline(never)]
    fn accent(&mut self, accented: &str) {
        let mut token = String::new();
        fold(accented, &mut token);
        if let Some(word) = self.words.iter_mut().find(|word| word.token == token) {
            word.accented = Some(accented.to_owned());
        }
    }

    fn keep(&mut self, token: &str) {
        self.words.iter_mut().filter(|word| word.token == token).for_each(|word| word.is_name = true);
    }

    /// Stop words give away a sentence's language. Keywords could be in any. One in the query's script leads.
    #[inline(never)]
    fn likely_languages(&self, analyzers: &[Analyzer]) -> Vec<Analyzer> {
        let words = if self.words.len() < 3 { &[] } else { self.words.as_slice() };
        let count = |analyzer: &Analyzer| words.iter().filter(|word| word.is_stop_word(*analyzer)).count();
        let counts: Vec<usize> = analyzers.iter().map(count).collect();
        let most = counts.iter().copied().max().filter(|most| *most >= 2).unwrap_or(0);
        let mut likely: Vec<Analyzer> =
            analyzers.iter().zip(counts).filter(|(_, count)| *count >= most).map(|(analyzer, _)| *analyzer).collect();
        if let Some(first) = likely.iter().position(|analyzer| analyzer.script() == self.script) {
            let leader = likely.remove(first);
            likely.insert(0, leader);
        }
        likely
    }

    /// The language that the query is most likely in.
    pub(crate) fn language(&self) -> Analyzer {
        self.analyzers.first().copied().unwrap_or_default()
    }

    /// Those of a site's locales that the query is most likely in.
    pub(crate) fn likely_locales<'a>(&self, locales: &'a [Locale]) -> Vec<&'a Locale> {
        let written_in = |script: Script| locales.iter().filter(move |locale| script.is_used_by(locale));
        if self.script != Script::Latin && written_in(self.script).next().is_some() {
            // Where several share the script, as Chinese and Japanese do, the words themselves decide.
            return written_in(self.script).collect();
        }
        let has_language = |locale: &&Locale| Analyzer::of(Some(locale)) == self.language();
        let latin = written_in(Script::Latin).find(has_language).or_else(|| written_in(Script::Latin).next());
        latin.or(locales.first()).into_iter().collect()
    }

    fn drop_stop_words(&mut self) {
        let main = self.language();
        let is_noise = |word: &Word| {
            let is_piece_of_version = word.role == Role::Joined && word.token.bytes().all(|byte| byte.is_ascii_digit());
            word.phrases == 0 && (is_piece_of_version || word.is_stop_word(main))
        };
        if !self.words.iter().all(is_noise) {
            self.words.retain(|word| !is_noise(word));
        }
        self.is_cut_short |= self.words.len() > MOST_WORDS;
        self.words.truncate(MOST_WORDS);
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        self.words.iter().flat_map(|word| &word.terms).map(String::as_str)
    }

    /// An FTS5 expression for rows that have every phrase and any word. `None` if nothing can match.
    pub fn to_fts5(&self) -> Option<String> {
        let any_of = |options: Vec<String>| format!("(\"{}\")", options.join("\" OR \""));
        let spellings = |phrase: &String| {
            self.analyzers.iter().map(|analyzer| without_edge_letters(&analyzer.terms(phrase))).collect()
        };
        let terms: Vec<String> = self.terms().map(str::to_owned).collect();
        let required = self.phrases.iter().map(spellings);
        (!terms.is_empty()).then(|| required.chain([terms]).map(any_of).collect::<Vec<_>>().join(" AND "))
    }
}

impl Word {
    /// Part of a version or a serial number, which names one thing and no other.
    pub fn is_numbered_name(&self) -> bool {
        self.role == Role::Pair && self.token.ends_with(|c: char| c.is_ascii_digit())
    }

    /// Whether the index lists it for every page that has one of these phrases.
    pub fn is_required_by(&self, phrases: u8) -> bool {
        self.phrases & phrases != 0 && !is_lone_letter(&self.token)
    }

    fn is_stop_word(&self, analyzer: Analyzer) -> bool {
        // The list for Greek has no accents, and that for Russian no `ё`.
        let spelling = self.accented.as_ref().filter(|_| analyzer.is_latin()).unwrap_or(&self.token);
        self.role != Role::Pair && !self.is_name && analyzer.is_stop_word(spelling)
    }

    /// Its terms on a page in this language, the main one first.
    pub fn stems_in(&self, analyzer: Analyzer) -> impl Iterator<Item = Cow<'_, str>> {
        let folded = analyzer.term(&self.token, self.role);
        let accented = self.accented.as_ref().and_then(|accented| analyzer.term_beside(&folded, accented));
        accented.map(Cow::Owned).into_iter().chain([folded])
    }

    fn stem(&mut self, analyzers: &[Analyzer]) {
        let (mut terms, mut main_terms) = (Vec::<String>::new(), 0);
        for (index, analyzer) in analyzers.iter().enumerate() {
            let handler = analyzer.for_token(&self.token);
            if handler != *analyzer && analyzers[..index].contains(&handler) {
                continue;
            }
            for (rank, term) in self.stems_in(*analyzer).enumerate() {
                if !terms.iter().any(|known| *known == term) {
                    terms.insert(if rank == 0 { main_terms } else { terms.len() }, term.into_owned());
                    main_terms += usize::from(rank == 0);
                }
            }
        }
        (self.terms, self.main_terms) = (terms, main_terms);
    }
}

/// The words whose capitals set them apart: `WHO`, the `D` of `vitamin D`. None in a text that is all capitals.
fn initialisms(text: &str) -> impl Iterator<Item = &str> {
    let has_both_cases =
        text.contains(char::is_uppercase) && text.contains(|c: char| c.is_alphabetic() && !c.is_uppercase());
    let sentences = has_both_cases.then(|| text.split(['.', '?', '!', '\n'])).into_iter().flatten();
    // What stands alone between full stops is an initial: `W.M. Kahan`.
    sentences.filter(|sentence| sentence.trim().len() > 1).flat_map(|sentence| {
        let words = sentence.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty());
        // `AND` and `OR` are other engines' operators.
        let is_usual = |at: usize, word: &str| matches!((at, word), (_, "I" | "AND" | "OR") | (0, "A"));
        words
            .enumerate()
            .filter(move |(at, word)| word.chars().all(char::is_uppercase) && !is_usual(*at, word))
            .map(|(_, word)| word)
    })
}

/// A page may have the letter at a phrase's edge only inside a pair, where FTS5 cannot look.
fn without_edge_letters(terms: &str) -> String {
    let terms: Vec<&str> = terms.split_inclusive(' ').collect();
    let is_letter = |term: Option<&&str>| usize::from(term.is_some_and(|term| is_lone_letter(term.trim_end())));
    terms.get(is_letter(terms.first())..terms.len() - is_letter(terms.last())).unwrap_or_default().concat()
}

/// A token as phrases compare it. `v5` loses its letter as `v5.0` has, so that one starts the other.
pub(crate) fn spelled(token: &str) -> &str {
    number_after_v(token).unwrap_or(token)
}

/// The text's words, folded but not stemmed, with a space on both sides of each.
pub(crate) fn spelling(text: &str) -> String {
    let mut spelling = String::from(" ");
    for_each_token(text, |token, role| {
        if role.is_primary() {
            spelling.extend([spelled(token), " "]);
        }
    });
    spelling
}

/// What a text's [`spelling`] contains if it has the phrase. A lone character at an edge has no space
/// outside it, as the text may have it in a pair: `3月` is in `3月に`.
pub(crate) fn pattern(phrase: &str) -> String {
    let spelling = spelling(phrase);
    let mut words = spelling.split_ascii_whitespace();
    let [start, end] = [words.next(), words.next_back()].map(|word| usize::from(word.is_some_and(is_lone_character)));
    spelling[start..spelling.len() - end].to_owned()
}
