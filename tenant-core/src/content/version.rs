//! Versions. One is never changed once it is saved, except by an owner's purge.

use jiff::{SignedDuration, Timestamp};
use page_source::{Address, Page};
use serde::Deserialize;
pub use shared::command::Origin;
use shared::{
    digest::Digest,
    grant::Caller,
    ids::{ItemId, PagePath, PlanId, SiteName},
    limits::PAGE_BYTES,
    policy::{Allow, Policy},
    refuse,
};

use super::{Item, addresses};
use crate::{
    db::{self, Db, params},
    error::Result,
    guard::Permit,
    jobs::Job,
};

/// Drafts are indexed when someone searches, or after this long, so that a run of edits is indexed once.
const INDEX_DELAY: SignedDuration = SignedDuration::from_secs(5);

/// A file: where it is and what it says.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub path: PagePath,
    pub source: String,
}

impl Text {
    pub fn page(&self) -> Result<Page<'_>> {
        if self.source.len() > PAGE_BYTES {
            refuse!(InvalidArgument, "a page holds at most 1 MiB. Split it");
        }
        Ok(Page::parse(&self.source)?)
    }

    pub fn with_source(&self, source: String) -> Self {
        Self { path: self.path.clone(), source }
    }

    pub fn address(&self, policy: &Policy) -> Result<Address> {
        match Address::of(policy, &self.path, &self.page()?) {
            Some(address) => Ok(address),
            None => {
                refuse!(InvalidArgument, "no type in the site's policy holds this path. See `folder` and `extensions`")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Version {
    pub number: u32,
    pub parents: Vec<u32>,
    pub author: Caller,
    pub discoverable: bool,
    pub text: Text,
}

#[derive(Deserialize)]
struct Row {
    #[serde(deserialize_with = "db::json")]
    parents: Vec<u32>,
    #[serde(deserialize_with = "db::json")]
    author: Caller,
    #[serde(deserialize_with = "db::flag")]
    discoverable: bool,
    path: PagePath,
    source: String,
}

impl Version {
    pub fn find(db: &Db, item: i64, number: u32) -> Result<Option<Self>> {
        let sql = "SELECT parents, caller, discoverable, path, source FROM versions WHERE item = ? AND number = ?";
        Ok(db.row(sql, params![item, number])?.map(|Row { parents, author, discoverable, path, source }| Self {
            number,
            parents,
            author,
            discoverable,
            text: Text { path, source },
        }))
    }
}

pub struct NewVersion<'a> {
    pub text: &'a Text,
    pub origin: Origin,
    pub parents: Vec<u32>,
    pub discoverable: bool,
    pub plan: Option<&'a PlanId>,
    pub restored: Option<u32>,
    pub settles_conflict: bool,
    /// The caller, unless set.
    pub author: Option<&'a Caller>,
}

impl<'a> NewVersion<'a> {
    pub fn first(text: &'a Text, origin: Origin) -> Self {
        Self {
            text,
            origin,
            parents: Vec::new(),
            discoverable: true,
            plan: None,
            restored: None,
            settles_conflict: false,
            author: None,
        }
    }

    pub fn after(parent: &Version, text: &'a Text, origin: Origin) -> Self {
        Self { parents: vec![parent.number], discoverable: parent.discoverable, ..Self::first(text, origin) }
    }

    /// Takes the place of whatever is live, on purpose, even if it lacks that version's changes.
    pub fn superseding(mut self, item: &Item) -> Self {
        self.parents.extend(item.live.filter(|live| !self.parents.contains(live)));
        Self { settles_conflict: true, ..self }
    }

    pub fn save_as_new_item(&self, permit: &Permit, id: &ItemId) -> Result<Item> {
        let key = permit.db.value(
            "INSERT INTO items (site, id, draft, path, title, url, translation_key, updated_at)
             VALUES (?, ?, 0, ?, '', '', '', 0) RETURNING key",
            params![permit.site, id, self.text.path],
        )?;
        self.save_as_draft(permit, key)
    }

    pub fn save_as_draft(&self, permit: &Permit, item: i64) -> Result<Item> {
        let number = self.save_aside(permit, item)?;
        let Permit { db, site, now, .. } = *permit;
        db.run(
            "UPDATE items SET draft = ?, updated_at = ?, conflicted = conflicted AND NOT ? WHERE key = ?",
            params![number, now.as_millisecond(), self.settles_conflict, item],
        )?;
        describe_draft(db, site, permit.policy, item, self.text)?;
        index_later(db, site, item, now)?;
        Item::by_key(permit, item)
    }

    /// Saves a version that is not the draft, and returns its number.
    pub fn save_aside(&self, permit: &Permit, item: i64) -> Result<u32> {
        let Text { path, source } = self.text;
        match Item::key_at_path(permit, path.as_str())? {
            Some(holder) if holder == item => {}
            Some(_) => refuse!(Conflict, "another page has, or has had, the path {path}. Choose another"),
            None => {
                let claim = params![permit.site, path.as_str().to_lowercase(), item];
                permit.db.run("INSERT INTO paths VALUES (?, ?, ?)", claim)?;
            }
        }
        let number: u32 =
            permit.db.value("SELECT coalesce(max(number), 0) + 1 FROM versions WHERE item = +?", params![item])?;
        permit.db.run(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                item,
                number,
                permit.site,
                self.parents,
                self.origin,
                self.plan,
                self.restored,
                self.author.unwrap_or(permit.caller),
                permit.now.as_millisecond(),
                path,
                self.discoverable,
                Digest::of(source),
                source,
            ],
        )?;
        Ok(number)
    }
}

/// Brings the columns that describe an item's draft in line with its text and the policy.
pub fn describe_draft(db: &Db, site: &SiteName, policy: &Policy, item: i64, text: &Text) -> Result<()> {
    let address = text.address(policy)?;
    let title = text.page()?.title(policy, &text.path, &address, Allow::Read);
    // Most edits change none of these, and writing them would rewrite their indexes too.
    db.run(
        "UPDATE items SET (type, path, title, url, locale, translation_key) = (?1, ?2, ?3, ?4, ?5, ?6)
         WHERE key = ?7 AND (type, path, title, url, locale, translation_key) IS NOT (?1, ?2, ?3, ?4, ?5, ?6)",
        params![
            policy.place(&text.path).map(|placement| placement.type_name),
            text.path,
            format!("{title:.300}"),
            address.url,
            address.locale,
            address.translation_key,
            item
        ],
    )?;
    addresses::record(db, site, item, addresses::Kind::Draft, &address)
}

fn index_later(db: &Db, site: &SiteName, item: i64, now: Timestamp) -> Result<()> {
    if db.writes("INSERT OR IGNORE INTO unindexed_drafts VALUES (?, ?)", params![site, item])? {
        Job::IndexDrafts { site: site.clone() }.queue(db, now + INDEX_DELAY)?;
    }
    Ok(())
}
