//! A plan as it is being worked out: each page's text so far, on top of the version that it starts from.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use page_source::Address;
use shared::{
    ids::{ItemId, PagePath},
    limits::PAGES_AT_ONCE,
    refusal::Code,
    refuse,
};

use super::store::Step;
use crate::{
    content::{Item, Text},
    db::params,
    editing::{Arrivals, vet_among},
    error::{Error, Result},
    guard::Permit,
    reading::{self, Filter, LinkTarget},
};

/// The isolate has 128 MB for everything.
const MOST_BYTES: usize = 32 * 1024 * 1024;

pub struct Drafting<'a> {
    pub permit: &'a Permit<'a>,
    is_quick_fix: bool,
    arrivals: Arrivals,
    created: Vec<Step>,
    changed: BTreeMap<ItemId, (Item, Text)>,
    bytes: usize,
    pub notes: Vec<String>,
    /// By item: the versions whose words an undo brings back.
    pub revived: HashMap<i64, BTreeSet<u32>>,
    /// How much history was read to find those.
    pub traced_bytes: usize,
}

impl<'a> Drafting<'a> {
    pub fn new(permit: &'a Permit<'a>, is_quick_fix: bool, arrivals: Arrivals) -> Self {
        Self {
            permit,
            is_quick_fix,
            arrivals,
            created: Vec::new(),
            changed: BTreeMap::new(),
            bytes: 0,
            notes: Vec::new(),
            revived: HashMap::new(),
            traced_bytes: 0,
        }
    }

    pub fn create(&mut self, id: ItemId, text: Text) -> Result<()> {
        vet_among(self.permit, None, &text, &self.arrivals)?;
        self.bytes += text.source.len();
        self.created.push(Step { id, base: None, is_authored: true, revived: None, text });
        self.refuse_excess()
    }

    /// Changes a page as the plan has left it so far.
    pub fn change(&mut self, item: &Item, change: impl FnOnce(&Text) -> Result<Text>) -> Result<()> {
        self.vetted_change(item, change).map_err(|error| error.about(&item.path))?;
        self.refuse_excess()
    }

    /// For a page that the caller did not name: if the change is refused, the plan goes on and says so.
    pub fn change_if_allowed(&mut self, item: &Item, change: impl FnOnce(&Text) -> Result<Text>) -> Result<()> {
        match self.vetted_change(item, change) {
            Err(Error::Refused(refusal)) => {
                self.notes.push(format!("Left out {}: {:.300}", item.path, refusal.message))
            }
            other => other?,
        }
        self.refuse_excess()
    }

    /// The page as it is before the plan.
    pub fn base(&self, item: &Item) -> Result<Text> {
        match item.base(self.is_quick_fix) {
            Some(number) => Ok(item.version(self.permit, number)?.text),
            None => refuse!(InvalidArgument, "it is not live, so a quick fix cannot change it"),
        }
    }

    fn vetted_change(&mut self, item: &Item, change: impl FnOnce(&Text) -> Result<Text>) -> Result<()> {
        let base = self.base(item)?;
        let so_far = self.changed.get(&item.id).map_or(&base, |(_, text)| text);
        let text = change(so_far)?;
        if text == base {
            self.changed.remove(&item.id);
        } else if text != *so_far {
            vet_among(self.permit, Some((item, &base)), &text, &self.arrivals)?;
            self.bytes += text.source.len();
            self.changed.insert(item.id.clone(), (item.clone(), text));
        }
        Ok(())
    }

    pub fn changed(&self) -> impl Iterator<Item = &(Item, Text)> {
        self.changed.values()
    }

    /// The pages that pass the filter, and that have this text or that the plan has changed.
    pub fn holding(&self, needle: &str, filter: &Filter) -> Result<Vec<Item>> {
        let changed: Vec<_> = self.changed.keys().collect();
        filter.pages_where(
            self.permit,
            "(id IN (SELECT value FROM json_each(?9)) OR EXISTS (
                 SELECT 1 FROM versions WHERE item = items.key AND number = iif(?10, live, draft) AND instr(source, ?11)))",
            params![changed, self.is_quick_fix, needle],
        )
    }

    /// The pages that may link to any of these, and those that the plan has changed.
    pub fn linking_to(&self, targets: &[LinkTarget]) -> Result<Vec<Item>> {
        let mut keys = reading::linking_to(self.permit, targets)?;
        keys.extend(self.changed().map(|(item, _)| item.key));
        if self.is_quick_fix {
            // The index knows nothing of a live version that is not the draft.
            let sql = "SELECT key FROM items WHERE site = ? AND live IS NOT draft AND live IS NOT NULL";
            keys.extend(self.permit.db.values::<i64>(sql, params![self.permit.site])?);
        }
        let mut items = Vec::new();
        for key in BTreeSet::from_iter(keys) {
            items.extend(Item::readable(self.permit, "key = ?3", params![key])?);
        }
        items.retain(|item| item.base(self.is_quick_fix).is_some());
        Ok(items)
    }

    fn refuse_excess(&self) -> Result<()> {
        if self.created.len() + self.changed.len() > PAGES_AT_ONCE || self.bytes > MOST_BYTES {
            let message = format!(
                "a plan holds at most {PAGES_AT_ONCE} pages and 32 MiB. Narrow it by `folder`, `type` or `locale`"
            );
            return Err(Code::InvalidArgument.because(message).into());
        }
        Ok(())
    }

    pub fn finish(mut self, authored: &HashSet<&ItemId>) -> Result<(Vec<Step>, Vec<String>)> {
        let (mut paths, mut urls) = (HashSet::new(), HashSet::new());
        let arrivals = self.created.iter().map(|step| (None, &step.text));
        for (item, text) in arrivals.chain(self.changed.values().map(|(item, text)| (Some(item), text))) {
            let url = text.address(self.permit.policy)?.url;
            let is_new_url = item.is_none_or(|item| item.url != url);
            if !paths.insert(text.path.as_str().to_lowercase()) || is_new_url && !urls.insert(Address::comparable(&url))
            {
                refuse!(Conflict, "two pages of this plan would have the path or the URL of {}", text.path);
            }
        }
        let changed = self.changed.into_values().map(|(item, text)| Step {
            base: item.base(self.is_quick_fix),
            is_authored: authored.contains(&item.id),
            revived: self.revived.remove(&item.key),
            id: item.id,
            text,
        });
        let mut steps: Vec<_> = self.created.into_iter().chain(changed).collect();
        steps.sort_by(|one, other| PagePath::cmp(&one.text.path, &other.text.path));
        Ok((steps, self.notes))
    }
}
