//! An item: one page, in one language.

use jiff::Timestamp;
use page_source::Address;
use serde::Deserialize;
use shared::{
    command::State,
    ids::{FieldName, ItemId, Locale, PagePath, TypeName},
    policy::{Allow, ContentType, Policy},
    refuse,
};

use super::{Version, addresses, live::ReleasedBy};
use crate::{
    db::{self, params},
    error::{Error, Result},
    guard::Permit,
};

#[derive(Clone, Debug, Deserialize)]
pub struct Item {
    pub key: i64,
    pub id: ItemId,
    pub type_name: Option<TypeName>,
    pub draft: u32,
    pub live: Option<u32>,
    pub releases: u32,
    pub released_by: Option<ReleasedBy>,
    #[serde(deserialize_with = "db::flag")]
    pub conflicted: bool,
    pub imported: Option<u32>,
    pub path: PagePath,
    title: String,
    pub url: String,
    pub locale: Option<Locale>,
    pub translation_key: String,
    #[serde(deserialize_with = "db::time")]
    pub updated_at: Timestamp,
}

impl Item {
    pub const COLUMNS: &str = "items.key, items.id, items.type, items.draft, items.live, items.releases, \
        items.released_by, items.conflicted, items.imported, items.path, items.title, items.url, items.locale, \
        items.translation_key, items.updated_at";

    /// The site's items that agents may read. `rest` continues the WHERE clause, with parameters from `?3` on.
    pub fn readable(permit: &Permit, rest: &str, parameters: &[serde_json::Value]) -> Result<Vec<Self>> {
        let own: &[_] = params![permit.site, readable_types(permit.policy)];
        permit.db.rows(
            &format!(
                "SELECT {} FROM items WHERE site = ?1 AND type IN (SELECT value FROM json_each(?2)) AND {rest}",
                Self::COLUMNS
            ),
            &[own, parameters].concat(),
        )
    }

    /// Nearly every call starts here, so it spares SQLite the list of types.
    fn readable_with_id(permit: &Permit, id: &str) -> Result<Option<Self>> {
        let sql = format!("SELECT {} FROM items WHERE site = ? AND id = ?", Self::COLUMNS);
        let item: Option<Self> = permit.db.row(&sql, params![permit.site, id])?;
        Ok(item
            .filter(|item| item.type_name.as_ref().is_some_and(|name| readable_types(permit.policy).contains(&name))))
    }

    /// An item that agents may not read is not found, exactly like one that doesn't exist.
    pub fn load(permit: &Permit, id: &ItemId) -> Result<Self> {
        match Self::readable_with_id(permit, id.as_str())? {
            Some(item) => Ok(item),
            None => refuse!(NotFound, "no page has the id {id}. Find it with search or list_content"),
        }
    }

    pub fn load_as(permit: &Permit, id: &ItemId, type_name: &TypeName) -> Result<Self> {
        let item = Self::load(permit, id)?;
        if item.type_name.as_ref() != Some(type_name) {
            refuse!(InvalidArgument, "{id} is not of the type {type_name}. Find one with list_content");
        }
        Ok(item)
    }

    /// Finds a readable item by its id, its file's path or its URL.
    pub fn find(permit: &Permit, name: &str) -> Result<Self> {
        let mut found = Self::readable_with_id(permit, name)?;
        if found.is_none() {
            let key = match Self::key_at_path(permit, name)? {
                Some(key) => Some(key),
                None if name.contains('/') => {
                    addresses::resolve(permit, "/", name)?.and_then(addresses::Resolved::item)
                }
                None => None,
            };
            found = Self::readable(permit, "key = ?3", params![key])?.pop();
        }
        match found {
            Some(item) => Ok(item),
            None => refuse!(NotFound, "no page has that id, path or URL. Find it with search or list_content"),
        }
    }

    /// Whatever the policy says of it: for owners' commands, and for telling what a link leads to.
    pub fn by_key(permit: &Permit, key: i64) -> Result<Self> {
        let sql = format!("SELECT {} FROM items WHERE site = ? AND key = ?", Self::COLUMNS);
        permit.db.row(&sql, params![permit.site, key])?.ok_or_else(|| Error::fault("an item is missing"))
    }

    /// The item that has, or has had, this path in any letter case.
    pub fn key_at_path(permit: &Permit, path: &str) -> Result<Option<i64>> {
        let sql = "SELECT item FROM paths WHERE site = ? AND path = ?";
        Ok(permit.db.values(sql, params![permit.site, path.to_lowercase()])?.pop())
    }

    pub fn content_type<'p>(&self, policy: &'p Policy) -> Result<&'p ContentType> {
        match self.type_name.as_ref().and_then(|name| policy.types.get(name)) {
            Some(content_type) => Ok(content_type),
            None => refuse!(Forbidden, "no type in the site's policy holds {}", self.path),
        }
    }

    /// Whether its versions have to be accepted.
    pub fn is_proposed(&self, policy: &Policy) -> bool {
        self.content_type(policy).is_ok_and(ContentType::is_proposed)
    }

    /// The draft's title, or its path if agents may not read titles.
    pub fn title(&self, policy: &Policy) -> &str {
        let is_readable =
            self.content_type(policy).is_ok_and(|known| known.allows_field(FieldName::TITLE, Allow::Read));
        if is_readable && !self.title.is_empty() { &self.title } else { self.path.as_str() }
    }

    pub fn full_url(&self, policy: &Policy) -> String {
        Address::on_site(&policy.site, &self.url)
    }

    pub fn state(&self) -> State {
        if self.live == Some(self.draft) { State::Published } else { State::Draft }
    }

    /// The version that a change starts from. A page that is not live has none for a quick fix.
    pub fn base(&self, is_quick_fix: bool) -> Option<u32> {
        if is_quick_fix { self.live } else { Some(self.draft) }
    }

    pub fn version(&self, permit: &Permit, number: u32) -> Result<Version> {
        match Version::find(permit.db, self.key, number)? {
            Some(version) => Ok(version),
            None => refuse!(NotFound, "{} has no version {number}. Its draft is version {}", self.path, self.draft),
        }
    }

    pub fn draft_version(&self, permit: &Permit) -> Result<Version> {
        self.version(permit, self.draft)
    }

    pub fn live_version(&self, permit: &Permit) -> Result<Option<Version>> {
        self.live.map(|live| self.version(permit, live)).transpose()
    }
}

pub fn readable_types(policy: &Policy) -> Vec<&TypeName> {
    policy.types.iter().filter(|(_, content_type)| content_type.allows(Allow::Read)).map(|(name, _)| name).collect()
}
