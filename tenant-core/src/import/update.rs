//! A changed file meets its page, which may have changed too.

use std::cmp::Ordering;

use shared::{
    command::{Checkout, Side},
    digest::Digest,
    line_ends, refuse,
};

use super::{is_alike, last_live, recency};
use crate::{
    content::{
        Item, Lineage, NewVersion, Origin, Text,
        merging::{merge_into_draft, merged},
    },
    db::params,
    error::{Error, Result},
    guard::Permit,
};

pub struct Update<'a> {
    permit: &'a Permit<'a>,
    pub item: Item,
    pub file: NewVersion<'a>,
    checkout: Checkout,
    lineage: Lineage,
    /// The versions that are exactly the file, oldest first.
    same: Vec<u32>,
    /// Whether this file has lost a conflict before.
    was_set_aside: bool,
}

impl<'a> Update<'a> {
    pub fn new(permit: &'a Permit<'a>, item: Item, file: NewVersion<'a>, checkout: Checkout) -> Result<Self> {
        let same: Vec<(u32, Origin)> = permit.db.rows(
            "SELECT number, origin FROM versions WHERE item = ? AND digest = ? AND path = ? AND discoverable = ? ORDER BY number",
            params![item.key, Digest::of(&file.text.source), file.text.path, file.discoverable],
        )?;
        let (set_aside, same): (Vec<_>, Vec<_>) = same.into_iter().partition(|(_, origin)| *origin == Origin::SetAside);
        let (lineage, same) = (Lineage::of(permit, &item)?, same.into_iter().map(|(number, _)| number).collect());
        Ok(Self { permit, item, file, checkout, lineage, same, was_set_aside: !set_aside.is_empty() })
    }

    /// Returns the version that is exactly the file, or `None` if the site's side was preferred.
    pub fn save(self) -> Result<Option<u32>> {
        let is_earlier = |&number: &u32| self.item.imported.is_some_and(|base| self.lineage.includes(base, number));
        if let Some(live) = self.item.live.filter(|live| self.same.contains(live) && !is_earlier(live)) {
            return Ok(Some(live));
        }
        let recency = recency::of(self.permit, &self.item, &self.file.text.path, self.checkout)?;
        if let Some(base) = self.item.imported
            && is_alike(&self.item.version(self.permit, base)?, self.file.text, self.file.discoverable)
        {
            return if recency.is_lt() { Ok(None) } else { self.save_with_other_line_ends(base).map(Some) };
        }
        let alike = self.alike()?;
        match recency {
            Ordering::Less => return self.conflict("a later commit has been imported"),
            Ordering::Equal if self.same.iter().chain(&alike).any(is_earlier) => {
                return self.conflict("the file is as it was before its last import, so it may be out of date");
            }
            _ => {}
        }
        // The file has caught up with a version that was made here.
        if !self.would_unhide()? {
            if let Some(&number) = self.same.iter().rfind(|number| !is_earlier(number)) {
                return Ok(Some(number));
            }
            if let Some(&number) = alike.iter().rfind(|number| !is_earlier(number)) {
                return self.save_with_other_line_ends(number).map(Some);
            }
        }
        let Some(base) = self.item.imported else {
            return self.conflict("a page with this path was made in Pressgate, and the file differs from it");
        };
        match self.permit.db.transaction(|| self.merge(base)) {
            Err(Error::Refused(clash)) => self.conflict(&clash.message),
            saved => saved.map(Some),
        }
    }

    /// The versions that are the file with either kind of line end, oldest first.
    fn alike(&self) -> Result<Vec<u32>> {
        let (Self { permit, item, file, .. }, [lf, crlf]) = (self, line_ends::digests(&self.file.text.source));
        permit.db.values(
            "SELECT number FROM versions WHERE item = ? AND digest IN (?, ?) AND path = ? AND discoverable = ? AND origin <> ?
             ORDER BY number",
            params![item.key, lf, crlf, file.text.path, file.discoverable, Origin::SetAside],
        )
    }

    /// Whether the file is the live text, which an earlier file had hidden from public search.
    fn would_unhide(&self) -> Result<bool> {
        let live = self.item.live_version(self.permit)?;
        Ok(self.file.discoverable && live.is_some_and(|live| is_alike(&live, self.file.text, false)))
    }

    /// A draft that has moved on gains nothing from such a file.
    fn save_with_other_line_ends(&self, original: u32) -> Result<u32> {
        let file = NewVersion { parents: vec![original], ..self.file };
        if original == self.item.draft {
            return Ok(file.save_as_draft(self.permit, self.item.key)?.draft);
        }
        file.save_aside(self.permit, self.item.key)
    }

    fn merge(&self, base: u32) -> Result<u32> {
        let Self { permit, item, .. } = self;
        let parents: Vec<_> = [base].into_iter().chain(self.live_version_within(base)?).collect();
        let follows_draft = parents.contains(&item.draft);
        let file = NewVersion { parents, ..self.file };
        if follows_draft {
            return Ok(file.save_as_draft(permit, item.key)?.draft);
        }
        let number = file.save_aside(permit, item.key)?;
        if !merge_into_draft(permit, item, &item.version(permit, number)?)? {
            refuse!(Conflict, "the file and its draft in Pressgate changed in the same place");
        }
        Ok(number)
    }

    /// The last live version, if it was published since `base` and the file has all of its changes.
    fn live_version_within(&self, base: u32) -> Result<Option<u32>> {
        let Self { permit, item, lineage, file, .. } = self;
        let Some(live) = last_live(permit, item)?.filter(|&live| !lineage.includes(base, live)) else {
            return Ok(None);
        };
        let Some(common) = lineage.common_ancestor(base, live) else { return Ok(None) };
        let both = merged(permit, &item.version(permit, common)?.text, file.text, &item.version(permit, live)?.text);
        let is_the_file =
            |both: Text| both.path == file.text.path && line_ends::are_alike(&both.source, &file.text.source);
        Ok(both.is_some_and(is_the_file).then_some(live))
    }

    fn conflict(&self, cause: &str) -> Result<Option<u32>> {
        if self.checkout.prefer != Some(Side::Files) {
            return self.give_way(cause).map(|()| None);
        }
        let mut parents: Vec<_> = [self.item.imported, last_live(self.permit, &self.item)?, Some(self.item.draft)]
            .into_iter()
            .flatten()
            .collect();
        parents.dedup();
        Ok(Some(NewVersion { parents, ..self.file }.save_as_draft(self.permit, self.item.key)?.draft))
    }

    /// Keeps the file in the page's history, so that an export may replace it, if the site's side is preferred.
    pub fn give_way(&self, cause: &str) -> Result<()> {
        if self.was_set_aside {
            return Ok(());
        }
        if self.checkout.prefer != Some(Side::Site) {
            refuse!(Conflict, "{cause}. Nothing was overwritten. Settle it with `--prefer files` or `--prefer site`");
        }
        let parents = self.item.imported.into_iter().collect();
        NewVersion { parents, origin: Origin::SetAside, ..self.file }.save_aside(self.permit, self.item.key).map(drop)
    }
}
