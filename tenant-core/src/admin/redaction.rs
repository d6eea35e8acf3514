//! Finds what a purge erases within a longer text.

use std::{collections::BTreeSet, ops::Range};

use crate::error::Result;

/// A bare word, so that it leaves YAML, TOML and MDX as parsable as it found them.
pub const REPLACEMENT: &str = "REDACTED";

pub enum Redaction {
    /// The words of each spelling of a text. Any white space may come between them, since lines wrap.
    Text(Vec<Vec<String>>),
    /// A page's path, where it is not part of a longer one.
    Path(String),
}

impl Redaction {
    /// The text as it is, and as JSON, YAML and TOML quote it.
    pub fn of_text(text: &str) -> Result<Self> {
        let quoted = serde_json::to_string(text)?;
        let spellings = [&quoted[1..quoted.len() - 1], &text.replace('\'', "''"), text];
        Ok(Self::Text(spellings.map(|spelling| spelling.split_whitespace().map(str::to_owned).collect()).into()))
    }

    /// Whatever holds a match holds one of these, so SQLite can narrow the search.
    pub fn needles(&self) -> BTreeSet<&String> {
        match self {
            Self::Text(spellings) => {
                spellings.iter().filter_map(|words| words.iter().max_by_key(|word| word.len())).collect()
            }
            Self::Path(path) => [path].into(),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.apply(text) != text
    }

    pub fn apply(&self, text: &str) -> String {
        match self {
            Self::Text(spellings) => {
                spellings.iter().fold(text.to_owned(), |text, words| replace(&text, words, |_| true))
            }
            Self::Path(path) => replace(text, std::slice::from_ref(path), |span| {
                let joins = |c: char| c.is_alphanumeric() || "/-_".contains(c);
                !text[..span.start].ends_with(joins) && !text[span.end..].starts_with(joins)
            }),
        }
    }
}

fn replace(text: &str, words: &[String], is_match: impl Fn(&Range<usize>) -> bool) -> String {
    let Some((first, others)) = words.split_first() else { return text.to_owned() };
    let (mut redacted, mut copied_to) = (String::new(), 0);
    for (start, _) in text.match_indices(first) {
        let rest = others.iter().try_fold(&text[start + first.len()..], |rest, word| {
            rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word.as_str())
        });
        if let Some(span) =
            rest.map(|rest| start..text.len() - rest.len()).filter(|span| start >= copied_to && is_match(span))
        {
            redacted.extend([&text[copied_to..start], REPLACEMENT]);
            copied_to = span.end;
        }
    }
    redacted + &text[copied_to..]
}
