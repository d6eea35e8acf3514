//! `search` and `fetch`, which have one shape on both gateways.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    command::State,
    ids::{ItemId, Locale, TypeName},
    limits::{QUERY_BYTES, SEARCH_RESULTS, SEARCH_RESULTS_DEFAULT},
    paging::bad_cursor,
    refusal::Refusal,
    refuse,
};

/// A field's value as it is searched and shown.
pub fn value_as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(value_as_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Keywords or a whole question. Put an exact phrase in double quotes.
    pub query: String,
    /// 10 unless set.
    #[schemars(range(min = 1, max = SEARCH_RESULTS))]
    pub limit: Option<usize>,
    /// The last result's `next_cursor`.
    pub cursor: Option<String>,
    /// Only pages of this content type.
    #[serde(rename = "type")]
    pub type_name: Option<TypeName>,
    /// Only pages in this language, such as `en`.
    pub locale: Option<Locale>,
}

/// The slice of the ranking that a search asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

impl Window {
    /// Bounds the work that a cursor can ask for.
    const DEEPEST: usize = 1_000;

    pub fn end(self) -> usize {
        self.offset + self.limit
    }

    pub fn next_cursor(self, has_more: bool) -> Option<String> {
        (has_more && self.end() <= Self::DEEPEST).then(|| self.end().to_string())
    }
}

impl Search {
    /// Checks the arguments against the limits.
    pub fn window(&self) -> Result<Window, Refusal> {
        if self.query.len() > QUERY_BYTES {
            refuse!(InvalidArgument, "shorten the query to {QUERY_BYTES} bytes");
        }
        let limit = self.limit.unwrap_or(SEARCH_RESULTS_DEFAULT);
        if !(1..=SEARCH_RESULTS).contains(&limit) {
            refuse!(InvalidArgument, "`limit` is 1 to {SEARCH_RESULTS}; follow `next_cursor` for more");
        }
        match self.cursor.as_deref().map_or(Ok(0), str::parse) {
            Ok(offset) if offset <= Window::DEEPEST => Ok(Window { offset, limit }),
            _ => Err(bad_cursor()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SearchResults {
    pub results: Vec<Hit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    pub id: ItemId,
    pub title: String,
    pub url: String,
    // A field's name, then `#` and a heading's anchor if the match is under one: `body#install`.
    pub section: String,
    pub snippet: String,
    // Only editors are told: these spare them a fetch before an edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    // Only where it differs from `version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_version: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fetch {
    /// A page's `id` or its URL on this site.
    pub id: String,
    /// Only this section, as search names it: `body#install`.
    pub section: Option<String>,
    /// The last result's `next_cursor`.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fetched {
    pub id: ItemId,
    pub title: String,
    pub text: String,
    pub url: String,
    pub metadata: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}
