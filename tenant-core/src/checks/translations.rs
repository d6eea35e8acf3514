//! Whether a translation is older than its source.

use shared::command::Check;

use super::Finding;
use crate::{content::Item, db::params, error::Result, guard::Permit, reading::diff_of};

/// The files of one import arrive in no meaningful order.
const ONE_IMPORT_MILLISECONDS: i64 = 10 * 60 * 1000;

pub fn staleness(permit: &Permit, item: &Item) -> Result<Option<Finding>> {
    let Some(main) = permit.policy.site.locales.first().filter(|&main| item.locale.as_ref() != Some(main)) else {
        return Ok(None);
    };
    let same_page =
        Item::readable(permit, "translation_key = ?3 AND locale = ?4", params![item.translation_key, main])?;
    let Some(source) = same_page.first().filter(|source| source.draft > 1) else { return Ok(None) };
    let is_imported = |item: &Item| item.imported == Some(item.draft);
    let margin = if is_imported(source) && is_imported(item) && item.draft > 1 { ONE_IMPORT_MILLISECONDS } else { 0 };
    // A plan that only swept over the translation did not bring it up to date.
    let translated_at: i64 = permit.db.value(
        "SELECT max(created_at) FROM versions WHERE item = ?1 AND NOT EXISTS (
             SELECT 1 FROM plan_steps WHERE site = versions.site AND plan = versions.plan AND item_id = ?2 AND NOT is_authored)",
        params![item.key, item.id],
    )?;
    // Nor did it leave the translation behind, if it changed both alike.
    let first_missed: Option<u32> = permit.db.value(
        "SELECT min(number) FROM versions WHERE item = ? AND number BETWEEN 2 AND ? AND created_at > ? AND NOT EXISTS (
             SELECT 1 FROM plan_steps WHERE site = versions.site AND plan = versions.plan AND item_id = ?)",
        params![source.key, source.draft, translated_at + margin, item.id],
    )?;
    let Some(translated_from) = first_missed.map(|number| number - 1) else { return Ok(None) };
    let translated = source.version(permit, translated_from)?.text;
    let differs = |number: u32| -> Result<bool> {
        // A version that no longer parses may differ in anything.
        let is_alike = |text| diff_of(permit.policy, Some(&translated), &text).is_ok_and(|diff| diff.is_empty());
        Ok(number > translated_from && !is_alike(source.version(permit, number)?.text))
    };
    let when = if differs(source.live.unwrap_or(0))? { "" } else { ", in a draft that is not live yet" };
    Ok(differs(source.draft)?.then(|| Finding {
        check: Check::StaleTranslation,
        subject: source.path.to_string(),
        line: None,
        problem: format!(
            "changed after this translation{when}. See get_diff with id {} and from {translated_from}",
            source.id
        ),
    }))
}
