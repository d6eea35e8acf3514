//! From text to search terms, for the public index and for SQLite's FTS5 alike.

mod analyzer;
mod fold;
mod passage;
mod query;
mod script;
#[cfg(test)]
mod tests;
mod tokens;

pub use self::{
    analyzer::{Analyzer, FTS5_TOKENIZER},
    passage::{Passage, best_passage, passages},
    query::Query,
    script::locales_meant,
};
pub(crate) use self::{
    passage::most_passages_spanned,
    query::{Word, pattern, spelled, spelling},
    script::covers,
    tokens::{Role, closed_compounds, for_each_token, hyphenated, implied_zeros, is_unspaced},
};
