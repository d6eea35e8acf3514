//! Commands that change nothing. Each shows only the types and fields that the policy lets agents read.

mod backlinks;
mod browse;
mod compare;
mod fetch;
mod filter;
mod history;
mod index;
mod list;
mod overview;
mod preview;
mod search;
mod site;

use serde_json::Value;
use shared::paging;

pub use self::{
    backlinks::{LinkTarget, linking_to, warning_of_unread_links},
    browse::browse,
    compare::compare,
    fetch::fetch,
    filter::Filter,
    history::{diff, diff_of, history},
    index::{erase_from_indexes, index_some_drafts, reindex_drafts},
    list::list,
    overview::{list_requests, overview},
    preview::{body_as_html, plainly_parsed, preview},
    search::search,
    site::{describe_site, disabled_by, policy_digest, schema, setting},
};
use crate::error::Result;

/// Trims rows that were fetched with one to spare, and returns the cursor if that one was there.
pub fn cut<T, C: ToString>(rows: &mut Vec<T>, limit: usize, cursor: impl Fn(&T) -> C) -> Option<String> {
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    rows.last().filter(|_| has_more).map(|row| cursor(row).to_string())
}

pub fn number_cursor(cursor: Option<&str>) -> Result<Option<u32>> {
    Ok(cursor.map(str::parse).transpose().map_err(|_| paging::bad_cursor())?)
}

pub fn with_cursor(mut result: Value, next_cursor: Option<String>) -> Value {
    result["next_cursor"] = next_cursor.into();
    without_nulls(result)
}

/// Clients expect an absent value to be left out.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
