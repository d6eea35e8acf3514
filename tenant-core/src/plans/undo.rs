//! Taking a change back while keeping what came after it.

use std::collections::{BTreeMap, BTreeSet};

use shared::{command::VersionRef, ids::PlanId, refuse};

use super::{drafting::Drafting, saved_versions};
use crate::{
    content::{Item, Text, Version, merging::merged},
    difference,
    editing::with_writable_fields_of,
    error::Result,
    guard::Permit,
};

/// How much of the pages' history one plan reads to find who wrote what comes back. Past it, all earlier writers count.
const MOST_TRACED_BYTES: usize = 64 * 1024 * 1024;
/// What reading a version costs however short it is.
const VERSION_OVERHEAD_BYTES: usize = 16 * 1024;

pub fn undo(drafting: &mut Drafting, versions: &[VersionRef], plan: Option<&PlanId>) -> Result<()> {
    let mut versions = versions.to_vec();
    // The later of two changes to one page comes off first.
    versions.sort_by_key(|change| std::cmp::Reverse(change.version));
    for change in &versions {
        undo_version(drafting, change, Drafting::change)?;
    }
    for change in plan.map(|plan| saved_versions(drafting.permit, plan)).transpose()?.iter().flatten() {
        undo_version(drafting, change, Drafting::change_if_allowed)?;
    }
    Ok(())
}

type Change<'a> = Box<dyn FnOnce(&Text) -> Result<Text> + 'a>;

fn undo_version<'a>(
    drafting: &mut Drafting<'a>,
    change: &VersionRef,
    apply: fn(&mut Drafting<'a>, &Item, Change<'a>) -> Result<()>,
) -> Result<()> {
    let permit = drafting.permit;
    let item = Item::load(permit, &change.id)?;
    let after = item.version(permit, change.version)?;
    let Some(&parent) = after.parents.first() else {
        drafting
            .notes
            .push(format!("That change made {}. No tool deletes a page; unpublish_content takes it down.", item.path));
        return Ok(());
    };
    let before = item.version(permit, parent)?;
    let writers = writers_of_what_went(permit, &item, &before, &after, &mut drafting.traced_bytes)?;
    drafting.revived.entry(item.key).or_default().extend(writers);
    let before = before.text;
    let before = Text {
        path: before.path.clone(),
        ..with_writable_fields_of(item.content_type(permit.policy)?, &after.text, &before)?
    };
    let undone = move |current: &Text| match merged(permit, &after.text, current, &before) {
        Some(text) => Ok(text),
        None => refuse!(
            Conflict,
            "a later edit changed the same words as version {}. See get_diff, and edit the page instead",
            after.number
        ),
    };
    apply(drafting, &item, Box::new(undone))
}

/// The versions that wrote the words which `before` has and `after` lacks.
fn writers_of_what_went(
    permit: &Permit,
    item: &Item,
    before: &Version,
    after: &Version,
    traced_bytes: &mut usize,
) -> Result<BTreeSet<u32>> {
    let source = &before.text.source;
    let gone = difference::changes(source, &after.text.source).into_iter().flat_map(|change| change.old);
    // Offsets into a version's text, whose writer is still sought. Parents have lower numbers, so none comes twice.
    let gone: Vec<_> = gone.filter(|&offset| !source.as_bytes()[offset].is_ascii_whitespace()).collect();
    let (mut sought, mut writers) = (BTreeMap::from([(before.number, gone)]), BTreeSet::new());
    while let Some((number, mut offsets)) = sought.pop_last() {
        if *traced_bytes > MOST_TRACED_BYTES && !offsets.is_empty() {
            writers.extend(1..=number);
            break;
        }
        let version = item.version(permit, number)?;
        *traced_bytes += version.text.source.len() + VERSION_OVERHEAD_BYTES;
        for &parent in &version.parents {
            if offsets.is_empty() {
                break;
            }
            let changes = difference::changes(&item.version(permit, parent)?.text.source, &version.text.source);
            offsets.retain(|&offset| {
                let inherited = offset_before(&changes, offset);
                inherited.inspect(|&offset| sought.entry(parent).or_default().push(offset)).is_none()
            });
        }
        writers.extend((!offsets.is_empty()).then_some(number));
    }
    Ok(writers)
}

/// Where a byte was before these changes. `None` if one of them wrote it.
fn offset_before(changes: &[difference::Change], offset: usize) -> Option<usize> {
    match changes[..changes.partition_point(|change| change.new.start <= offset)].last() {
        Some(change) => Some(change.old.end + offset.checked_sub(change.new.end)?),
        None => Some(offset),
    }
}
