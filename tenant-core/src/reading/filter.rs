//! Narrows a site's pages by what lists, checks and replacements can name.

use serde_json::Value;
use shared::{
    command::State,
    ids::{Locale, TypeName},
};

use crate::{
    content::{Item, readable_types},
    db::params,
    error::Result,
    guard::Permit,
};

#[derive(Default)]
pub struct Filter<'a> {
    /// The first path that may be among them.
    pub from: Option<&'a str>,
    pub folder: Option<&'a str>,
    pub type_name: Option<&'a TypeName>,
    pub locale: Option<&'a Locale>,
    pub translation_key: Option<&'a str>,
    pub state: Option<State>,
    pub limit: Option<usize>,
}

impl Filter<'_> {
    /// The readable pages that pass, by path.
    pub fn pages(&self, permit: &Permit) -> Result<Vec<Item>> {
        self.pages_where(permit, "true", &[])
    }

    /// The parameters of `condition` start at `?9`.
    pub fn pages_where(&self, permit: &Permit, condition: &str, parameters: &[Value]) -> Result<Vec<Item>> {
        // Each term with its index, the narrowest first. SQLite has no counts by which to choose one.
        let terms = [
            self.translation_key.map(|_| ("translation_key = ?7", "items_by_translation")),
            (self.state == Some(State::Draft)).then_some(("live IS NOT draft", "items_waiting")),
            self.locale.map(|_| ("locale = ?6 COLLATE NOCASE", "items_by_locale")),
            self.type_name.map(|_| ("type = ?5 COLLATE NOCASE", "items_by_type")),
            (self.state == Some(State::Published)).then_some(("live IS draft", "items_published")),
            Some((condition, "items_by_path")),
        ];
        let (terms, indexes): (Vec<_>, Vec<_>) = terms.into_iter().flatten().unzip();
        let sql = format!(
            "SELECT {} FROM items INDEXED BY {}
             WHERE site = ?1 AND +type IN (SELECT value FROM json_each(?2))
               AND path >= max(?3, ?4) AND path < ?4 || char(0x10ffff) AND {}
             ORDER BY path LIMIT coalesce(?8, -1)",
            Item::COLUMNS,
            indexes[0],
            terms.join(" AND ")
        );
        let own: &[_] = params![
            permit.site,
            readable_types(permit.policy),
            self.from.unwrap_or_default(),
            self.folder.unwrap_or_default(),
            self.type_name,
            self.locale,
            self.translation_key,
            self.limit
        ];
        permit.db.rows(&sql, &[own, parameters].concat())
    }
}
