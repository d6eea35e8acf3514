//! What a person is shown of each page before they confirm.

use page_source::{Address, Dialect};
use shared::{
    command::{Extent, PageChange, Span},
    ids::{FieldName, ItemId},
    policy::{Allow, ContentType},
    refusal::Refusal,
    refuse,
};

use super::subtleties::{Markup, warnings};
use crate::{
    content::{Item, Lineage, Text, Version, rendered, value_as_text},
    difference,
    editing::code_changes,
    error::{Error, Result},
    guard::Permit,
    markup,
    reading::{body_as_html, warning_of_unread_links},
};

/// More than a browser shows well, and far more than anyone reads.
const MOST_DIFF_BYTES: usize = 4 * 1024 * 1024;
/// Past this much Markdown, a release's pages are previewed by link.
const MOST_PREVIEWED_BYTES: usize = 100 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    /// What members may read or the public will see. A release too large to show whole is refused.
    PermittedFields,
    /// What members may read, for a version that may never be public.
    ReadableFields,
    /// An owner's own files. Past the limit, pages are listed without their text.
    WholeFiles,
}

pub struct Describer<'a> {
    permit: &'a Permit<'a>,
    shown: Shown,
    spent: usize,
    previewed: usize,
    has_shown_a_move: bool,
}

impl<'a> Describer<'a> {
    pub fn new(permit: &'a Permit<'a>, shown: Shown) -> Self {
        Self { permit, shown, spent: 0, previewed: 0, has_shown_a_move: false }
    }

    /// A version against what is live.
    pub fn version(&mut self, item: &Item, number: u32) -> Result<PageChange> {
        let (live, Version { text: new, discoverable, .. }) =
            (item.live_version(self.permit)?, item.version(self.permit, number)?);
        let mut change = self.between(&item.id, live.as_ref().map(|live| &live.text), &new)?;
        change.version = Some(number);
        if discoverable && live.as_ref().is_some_and(|live| !live.discoverable) {
            change.warnings.push("It was kept out of public search, and no longer will be.".to_owned());
        }
        change.effect = match &live {
            Some(live) => format!("Version {number} replaces version {}", live.number),
            None => format!("Version {number} goes on the site"),
        };
        change.authors =
            Lineage::of(self.permit, item)?.authors(number, item.live).into_values().map(str::to_owned).collect();
        if self.previewed < MOST_PREVIEWED_BYTES && self.shows(&new, FieldName::BODY) {
            self.previewed += new.source.len();
            change.preview = Some(body_as_html(self.permit.policy, &new)?);
        }
        Ok(change)
    }

    /// What differs between two texts of a page. The caller says what effect that has.
    pub fn between(&mut self, id: &ItemId, mut old: Option<&Text>, new: &Text) -> Result<PageChange> {
        let policy = self.permit.policy;
        let mut change = self.heading(id, new);
        if let Some(Err(Error::Refused(Refusal { message, .. }))) = old.map(Text::page) {
            change.warnings.push(format!("The version before it cannot be read, so all is shown as new: {message}"));
            old = None;
        }
        if let Some(old) =
            old.filter(|old| old.path != new.path || old.address(policy).ok() != new.address(policy).ok())
        {
            let url = self.heading(id, old).url;
            change.warnings.push(format!("Its path or URLs change. It was {}, at {url}", old.path));
            // An import rewrites no link, and must not wait for the index.
            if self.shown != Shown::WholeFiles && !std::mem::replace(&mut self.has_shown_a_move, true) {
                change.warnings.extend(warning_of_unread_links(self.permit)?);
            }
        }
        let code = code_changes(policy, old, new)?.into_iter().map(|code| format!("{code:.2000}"));
        let (visible, hidden): (Vec<_>, Vec<_>) =
            code.partition(|code| [old, Some(new)].into_iter().flatten().all(|text| self.may_quote(text, code)));
        change.code = visible;
        change.code.extend(hidden.first().map(|_| "(in a field that is not shown here)".to_owned()));
        if self.shown != Shown::WholeFiles && self.hidden_fields_differ(old, new)? {
            change.warnings.push("Front matter that is not shown here comes with it, from an import.".to_owned());
        }
        let (old_values, new_values) = (old.map_or(Ok(Vec::new()), |old| self.values_of(old))?, self.values_of(new)?);
        let dialect = Dialect::of(policy.site.generator, &new.path);
        let (old_markup, new_markup) = (Markup::of(dialect, &old_values), Markup::of(dialect, &new_values));
        change.links = new_markup.links_changed_since(&old_markup);
        change.html = new_markup.tags_added_since(&old_markup);
        change.warnings.extend(warnings(dialect, &old_markup, &new_markup));
        let before = old.map_or(Ok(String::new()), |old| self.text_of(old))?;
        change.diff = difference::for_people(&before, &self.text_of(new)?);
        if self.spent > MOST_DIFF_BYTES {
            change.diff = vec![Span::LeftOut(Extent::of(&change.diff))];
            return Ok(change);
        }
        self.spent += serde_json::to_vec(&change)?.len();
        if self.spent > MOST_DIFF_BYTES && self.shown != Shown::WholeFiles {
            refuse!(
                InvalidArgument,
                "these changes exceed the 4 MiB that a person can be shown at once. Name fewer in `items`"
            );
        }
        Ok(change)
    }

    pub fn removal(&self, item: &Item) -> Result<PageChange> {
        let live = item.version(self.permit, item.live.unwrap_or(item.draft))?;
        let heading = self.heading(&item.id, &live.text);
        Ok(PageChange {
            effect: format!("Version {} comes off the site", live.number),
            version: Some(live.number),
            // A page that no longer parses has only the URL that was noted of it.
            url: if live.text.page().is_ok() { heading.url } else { item.full_url(self.permit.policy) },
            ..heading
        })
    }

    fn heading(&self, id: &ItemId, text: &Text) -> PageChange {
        let policy = self.permit.policy;
        let page = text.page().ok().filter(|_| self.shows(text, FieldName::TITLE));
        let title = page.and_then(|page| page.field(FieldName::TITLE).map(value_as_text));
        PageChange {
            id: id.clone(),
            title: title.map_or_else(|| text.path.to_string(), |title| format!("{title:.300}")),
            path: text.path.clone(),
            url: text.address(policy).map(|address| Address::on_site(&policy.site, &address.url)).unwrap_or_default(),
            effect: String::new(),
            authors: Vec::new(),
            code: Vec::new(),
            warnings: Vec::new(),
            links: Vec::new(),
            html: Vec::new(),
            diff: Vec::new(),
            version: None,
            preview: None,
        }
    }

    fn text_of(&self, text: &Text) -> Result<String> {
        Ok(match (self.shown, self.type_of(text)) {
            (Shown::WholeFiles, _) => text.source.clone(),
            (_, Some(content_type)) => rendered(&text.page()?, content_type, self.access()),
            // A version from before a move may lie where the policy has no type now.
            (_, None) => String::new(),
        })
    }

    fn values_of(&self, text: &Text) -> Result<Vec<String>> {
        let page = text.page()?;
        let fields = page.fields().iter().filter(|(key, _)| self.shows(text, key));
        let body = self.shows(text, FieldName::BODY).then(|| page.body().to_owned());
        Ok(fields.map(|(_, value)| value_as_text(value)).chain(body).collect())
    }

    fn type_of<'t>(&'t self, text: &'t Text) -> Option<&'t ContentType> {
        self.permit.policy.place(&text.path).map(|placement| placement.content_type)
    }

    fn access(&self) -> &'static [Allow] {
        if self.shown == Shown::ReadableFields { &[Allow::Read] } else { &[Allow::Read, Allow::Public] }
    }

    /// Front matter's keys match in any letter case.
    fn shows(&self, text: &Text, key: &str) -> bool {
        let allows = |known: &ContentType| {
            let mut fields = self.access().iter().flat_map(|&access| known.fields_that_allow(access));
            fields.any(|(name, _)| name.as_str().eq_ignore_ascii_case(key))
        };
        self.shown == Shown::WholeFiles || self.type_of(text).is_some_and(allows)
    }

    /// Code is quoted unless it may come from a field that is not shown.
    fn may_quote(&self, text: &Text, code: &str) -> bool {
        let Ok(page) = text.page() else { return false };
        let code = code.trim_end_matches(markup::DISPLACED);
        let mut hidden = page.fields().iter().filter(|(key, _)| !self.shows(text, key));
        self.shows(text, FieldName::BODY)
            && !hidden.any(|(_, value)| {
                value_as_text(value).contains(code) || value.to_string().contains(&code.replace('"', "\\\""))
            })
    }

    fn hidden_fields_differ(&self, old: Option<&Text>, new: &Text) -> Result<bool> {
        let (before, after) = (page_source::Page::parse(old.map_or("", |old| &old.source))?, new.page()?);
        let mut keys = before.fields().keys().chain(after.fields().keys());
        Ok(keys.any(|key| !self.shows(new, key) && before.fields().get(key) != after.fields().get(key)))
    }
}
