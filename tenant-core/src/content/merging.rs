//! Joining two lines of change to one page.

use page_source::Dialect;
use shared::line_ends;

use super::{Item, Lineage, NewVersion, Origin, Text, Version};
use crate::{difference, editing::code_changes, error::Result, guard::Permit, markup};

/// Saves a draft that has the changes of both the current draft and `other`, if they can be merged.
pub fn merge_into_draft(permit: &Permit, item: &Item, other: &Version) -> Result<bool> {
    let Some(base) = Lineage::of(permit, item)?.common_ancestor(item.draft, other.number) else { return Ok(false) };
    let (base, draft) = (item.version(permit, base)?, item.draft_version(permit)?);
    let Some(text) = merged(permit, &base.text, &draft.text, &other.text) else { return Ok(false) };
    NewVersion {
        parents: vec![draft.number, other.number],
        // Whichever side changed it decides.
        discoverable: if other.discoverable == base.discoverable { draft.discoverable } else { other.discoverable },
        author: Some(&draft.author),
        ..NewVersion::first(&text, Origin::Merge)
    }
    .save_as_draft(permit, item.key)?;
    Ok(true)
}

/// Both sides' changes to `base`, unless they clash, or together make what neither side had:
/// a page that doesn't parse, or code.
pub fn merged(permit: &Permit, base: &Text, ours: &Text, theirs: &Text) -> Option<Text> {
    let path = if theirs.path == base.path { &ours.path } else { &theirs.path };
    if ours.path != base.path && ours.path != *path {
        return None;
    }
    let text = Text { path: path.clone(), source: merged_source(&base.source, &ours.source, &theirs.source)? };
    let dialect = Dialect::of(permit.policy.site.generator, path);
    let faults = |text: &Text| Some(markup::faults(dialect, text.page().ok()?.body()).len());
    let new_code = |side| code_changes(permit.policy, Some(side), &text).ok();
    let beyond_theirs = new_code(theirs)?;
    let is_sound = faults(&text)? <= faults(ours)?.max(faults(theirs)?)
        && !new_code(ours)?.iter().any(|code| beyond_theirs.contains(code));
    is_sound.then_some(text)
}

/// Line ends never clash: the side that changed them decides.
fn merged_source(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [was_crlf, ours_is, theirs_is] = [base, ours, theirs].map(|text| text.contains("\r\n"));
    let is_crlf = if theirs_is == was_crlf { ours_is } else { theirs_is };
    let exact = (ours_is == was_crlf && theirs_is == was_crlf).then(|| difference::merge(base, ours, theirs));
    exact.flatten().or_else(|| {
        let [base, ours, theirs] = [base, ours, theirs].map(line_ends::lf);
        difference::merge(&base, &ours, &theirs).map(|text| if is_crlf { line_ends::crlf(&text) } else { text })
    })
}
