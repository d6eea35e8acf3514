//! Lists of pages.

use serde_json::json;
use shared::{
    command::{ListContent, PageEntry, PageFacts, PageHead},
    policy::Policy,
    refuse,
};

use super::{Filter, cut, disabled_by, with_cursor};
use crate::{
    content::Item,
    db::params,
    error::Result,
    guard::{Answer, Permit},
};

pub fn list(permit: &Permit, call: &ListContent) -> Result<Answer> {
    let (items, next_cursor) = listed(permit, call)?;
    Answer::new(&with_cursor(json!({"items": items}), next_cursor))
}

pub(super) fn listed(permit: &Permit, call: &ListContent) -> Result<(Vec<PageEntry>, Option<String>)> {
    let limit = call.limit.unwrap_or(50);
    if !(1..=100).contains(&limit) {
        refuse!(InvalidArgument, "`limit` is 1 to 100; follow `next_cursor` for more");
    }
    let translation_key =
        call.translations_of.as_ref().map(|id| Item::load(permit, id)).transpose()?.map(|item| item.translation_key);
    let filter = Filter {
        from: call.cursor.as_deref(),
        folder: call.folder.as_deref(),
        type_name: call.type_name.as_ref(),
        locale: call.locale.as_ref(),
        translation_key: translation_key.as_deref(),
        state: call.state,
        limit: Some(limit + 1),
    };
    let mut items = filter.pages_where(permit, "path IS NOT ?9", params![call.cursor])?;
    let next_cursor = cut(&mut items, limit, |item| item.path.clone());
    Ok((items.iter().map(|item| entry(permit.policy, item)).collect(), next_cursor))
}

pub fn entry(policy: &Policy, item: &Item) -> PageEntry {
    PageEntry {
        id: item.id.clone(),
        title: item.title(policy).to_owned(),
        facts: facts(policy, item),
        authors: Vec::new(),
    }
}

pub fn head(policy: &Policy, item: &Item) -> PageHead {
    PageHead { entry: entry(policy, item), disabled: disabled_by(policy) }
}

pub fn facts(policy: &Policy, item: &Item) -> PageFacts {
    PageFacts {
        type_name: item.type_name.clone(),
        path: item.path.clone(),
        locale: item.locale.clone().filter(|_| policy.site.locales.len() > 1),
        version: item.draft,
        state: item.state(),
        live_version: item.live,
        conflict: item.conflicted,
        updated_at: item.updated_at,
    }
}
