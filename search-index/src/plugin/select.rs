//! Which records a search or a list finds, and in what order.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use shared::{
    limits::SEARCH_RESULTS,
    paging,
    plugin::{RecordOperation, ToolEntry},
    policy::Kind,
    reading::{Search, value_as_text},
    refusal::{Refusal, parse_arguments},
    refuse,
};

use super::{Needs, PluginReading, PluginRecord};
use crate::text::Query;

pub struct Selection {
    query: Option<Query>,
    filters: Vec<(String, Filter)>,
    pub offset: usize,
    pub limit: usize,
    pub has_cursor: bool,
}

enum Filter {
    /// Terms between spaces, so that "John 3" finds "John 3:16" and not "John 31".
    Phrase {
        terms: String,
        numbered: Option<Numbered>,
    },
    /// The start of a date.
    Period(String),
    Equal(Value),
}

/// A text that ends in a number or a range, as "Matthew 5:1-4" does.
struct Numbered {
    start: String,
    first: u32,
    last: u32,
}

impl Numbered {
    fn parse(text: &str) -> Option<Self> {
        fn split_number(text: &str) -> Option<(&str, u32)> {
            let start = text.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((start, text[start.len()..].parse().ok()?))
        }
        let (start, last) = split_number(text.trim_end())?;
        let (start, first) = start.strip_suffix(['-', '–']).and_then(split_number).unwrap_or((start, last));
        Some(Self { start: start.to_owned(), first, last })
    }

    /// Both texts, each ending in a number that their ranges share.
    fn overlap(&self, other: &Self) -> Option<(String, String)> {
        let shared = Some(self.first.max(other.first)).filter(|shared| *shared <= self.last.min(other.last))?;
        Some((format!("{}{shared}", self.start), format!("{}{shared}", other.start)))
    }
}

impl Selection {
    pub const NEWEST: Self =
        Self { query: None, filters: Vec::new(), offset: 0, limit: SEARCH_RESULTS, has_cursor: false };

    pub fn parse(reading: &PluginReading, tool: &ToolEntry, arguments: &str) -> Result<Self, Refusal> {
        let mut arguments: Map<String, Value> = parse_arguments(arguments)?;
        arguments.retain(|_, value| !value.is_null() && value != "");
        let mut filters = Vec::new();
        for name in &tool.filters {
            let collection = reading.manifest.collections.get(&tool.collection);
            let field = collection.and_then(|collection| collection.allowing(name.as_str(), reading.access));
            if let Some((field, value)) = field.and_then(|field| Some((field, arguments.remove(name.as_str())?))) {
                let Some(filter) = Filter::new(reading, field.kind, value) else {
                    refuse!(InvalidArgument, "`{name}` does not fit the tool's schema");
                };
                filters.push((name.to_string(), filter));
            }
        }
        let is_known = |name: &str| {
            ["limit", "cursor"].contains(&name) || name == "query" && tool.operation == RecordOperation::Search
        };
        if let Some(unknown) = arguments.keys().find(|name| !is_known(name)) {
            refuse!(InvalidArgument, "this tool has no such argument.\nIt was given `{unknown:.64}`");
        }
        arguments.entry("query").or_insert("".into());
        let mut call: Search = parse_arguments(&Value::from(arguments).to_string())?;
        // A collection is bounded, so a list can be followed to its end.
        let offset = call.cursor.take().map_or(Ok(0), |cursor| cursor.parse()).map_err(|_| paging::bad_cursor())?;
        let limit = call.window()?.limit;
        let query = (!call.query.trim().is_empty()).then(|| Query::parse(&call.query, &[reading.analyzer]));
        Ok(Self { query, filters, offset, limit, has_cursor: true })
    }

    pub fn needs(&self) -> Needs {
        Needs { fields: self.filters.iter().map(|(name, _)| name.clone()).collect(), terms: self.query.is_some() }
    }

    pub fn apply<'r>(
        &self,
        reading: &PluginReading,
        records: impl Iterator<Item = &'r PluginRecord>,
    ) -> Vec<&'r PluginRecord> {
        let passes = |record: &&PluginRecord| {
            self.filters
                .iter()
                .all(|(name, filter)| record.fields.get(name).is_some_and(|value| filter.matches(reading, value)))
        };
        let records: Vec<_> = records.filter(passes).collect();
        match &self.query {
            Some(query) => ranked(query, records),
            None => records,
        }
    }
}

impl Filter {
    fn new(reading: &PluginReading, kind: Kind, value: Value) -> Option<Self> {
        match (kind, value) {
            (Kind::Text | Kind::Markdown | Kind::List, Value::String(text)) => {
                let terms = Some(reading.spaced_terms(&text)).filter(|terms| terms != " ")?;
                Some(Self::Phrase { terms, numbered: Numbered::parse(&text) })
            }
            (Kind::Date, Value::String(start)) => {
                let shape = start.replace(|c: char| c.is_ascii_digit(), "0");
                ["0000", "0000-00", "0000-00-00"].contains(&shape.as_str()).then_some(Self::Period(start))
            }
            (Kind::Choice, value @ Value::String(_))
            | (Kind::Number, value @ Value::Number(_))
            | (Kind::Boolean, value @ Value::Bool(_)) => Some(Self::Equal(value)),
            _ => None,
        }
    }

    fn matches(&self, reading: &PluginReading, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Array(values)) => values.iter().any(|value| self.matches(reading, value)),
            (Self::Phrase { terms, numbered }, Value::String(text)) => {
                let overlap = || numbered.as_ref()?.overlap(&Numbered::parse(text)?);
                reading.spaced_terms(text).contains(terms)
                    || overlap().is_some_and(|(wanted, found)| {
                        reading.spaced_terms(&found).contains(&reading.spaced_terms(&wanted))
                    })
            }
            (Self::Period(start), Value::String(date)) => date.starts_with(start),
            (Self::Equal(Value::Number(wanted)), Value::Number(number)) => wanted.as_f64() == number.as_f64(),
            (Self::Equal(wanted), _) => wanted == value,
            _ => false,
        }
    }
}

/// The records with any of the words. A rare word counts for more, and each repetition for less.
fn ranked<'r>(query: &Query, records: Vec<&'r PluginRecord>) -> Vec<&'r PluginRecord> {
    // For each term, its weight and its count in each record.
    let mut tallies = FxHashMap::<&[u8], (f32, Vec<f32>)>::default();
    for (term, weight) in query.words.iter().flat_map(|word| word.terms.iter().map(|term| (term, word.weight))) {
        tallies.entry(term.as_bytes()).or_insert_with(|| (0.0, vec![0.0; records.len()])).0 += weight;
    }
    for (index, record) in records.iter().enumerate() {
        for term in record.terms.as_deref().unwrap_or_default().as_bytes().split(|byte| *byte == b' ') {
            if let Some((_, counts)) = tallies.get_mut(term) {
                counts[index] += 1.0;
            }
        }
    }
    let mut scores = vec![0.0; records.len()];
    for (weight, counts) in tallies.into_values() {
        let holders = counts.iter().filter(|count| **count > 0.0).count();
        let rarity = (records.len() as f32 / (holders as f32 + 0.5)).ln_1p();
        scores.iter_mut().zip(counts).for_each(|(score, count)| *score += weight * rarity * count / (count + 1.0));
    }
    let mut scored: Vec<_> = scores.into_iter().zip(records).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    scored.into_iter().map(|(_, record)| record).collect()
}

impl PluginReading<'_> {
    /// The terms of the fields that this caller may see.
    pub fn terms_of(&self, record: &PluginRecord) -> String {
        let texts = self.visible_fields(record).map(|(_, value)| value_as_text(value));
        texts.map(|text| self.spaced_terms(&text) + &self.analyzer.accented_terms(&text)).collect()
    }

    fn spaced_terms(&self, text: &str) -> String {
        [" ", &self.analyzer.terms(text)].concat()
    }
}
