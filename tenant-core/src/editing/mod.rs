//! Commands that save one draft. Plans are made of the same changes, vetted the same way.

mod assign;
mod new_page;
mod vet;

use std::collections::HashSet;

use page_source::{Address, Dialect, Outline};
use shared::{
    command::{CreateDraft, EditContent, RestoreVersion, Saved, preview_path},
    ids::ItemId,
    refuse,
};

pub use self::{
    assign::{edited, section_span, with_line_ends_of, with_text, with_writable_fields_of},
    new_page::{new_page, path_in},
    vet::{Arrivals, code_changes, vet, vet_address, vet_among, vet_value},
};
use crate::{
    checks::Checker,
    content::{Item, NewVersion, Origin, Text, Version},
    error::Result,
    guard::{Answer, Permit},
    random,
    reading::diff_of,
    records::{self, Lifecycle},
};

pub fn new_item_id() -> Result<ItemId> {
    random::id::<ItemId, 12>()
}

pub fn create(permit: &Permit, call: &CreateDraft) -> Result<Answer> {
    let mut text = new_page(permit, &call.type_name, call.path.as_ref(), &call.fields, 0)?;
    let item = save_new(permit, &mut text, Origin::Create)?;
    saved(permit, &item, item.draft, None, &text, Vec::new())
}

pub fn save_new(permit: &Permit, text: &mut Text, origin: Origin) -> Result<Item> {
    vet(permit, None, text)?;
    let id = records::christen(permit, text)?.map_or_else(new_item_id, Ok)?;
    NewVersion::first(text, origin).save_as_new_item(permit, &id)
}

pub fn edit(permit: &Permit, call: &EditContent) -> Result<Answer> {
    let item = Item::load(permit, &call.id)?;
    let (is_quick_fix, resolves) = (call.quick_fix == Some(true), call.resolves_conflict == Some(true));
    let base = expected_base(permit, &item, call.expected_version, is_quick_fix)?;
    if resolves && (is_quick_fix || !item.conflicted) {
        refuse!(InvalidArgument, "there is no conflict for this edit to resolve. Leave out `resolves_conflict`");
    }
    if call.set.is_none() && call.replace.is_none() && !resolves {
        refuse!(InvalidArgument, "say what to change, with `set` or `replace`");
    }
    let text = edited(permit, &item, &base.text, call.set.as_ref(), call.replace.as_deref(), call.allow_shrink)?;
    vet(permit, Some((&item, &base.text)), &text)?;
    if text == base.text && !resolves {
        let notes = vec!["The page already says this, so no version was saved.".to_owned()];
        return saved(permit, &item, base.number, Some(&base.text), &text, notes);
    }
    if base.number != item.draft {
        let number = NewVersion::after(&base, &text, Origin::QuickFix).save_aside(permit, item.key)?;
        let notes =
            vec![format!("The draft, version {}, gets this fix when you publish version {number}.", item.draft)];
        return saved(permit, &item, number, Some(&base.text), &text, notes);
    }
    let version = NewVersion::after(&base, &text, Origin::Edit);
    let version = if resolves { version.superseding(&item) } else { version };
    let notes = unpublished_work_of_others(permit, &item, &base).into_iter().collect();
    let item = version.save_as_draft(permit, item.key)?;
    saved(permit, &item, item.draft, Some(&base.text), &text, notes)
}

pub fn restore(permit: &Permit, call: &RestoreVersion) -> Result<Answer> {
    let item = Item::load(permit, &call.id)?;
    let draft = expected_draft(permit, &item, call.expected_version)?;
    let old = item.version(permit, call.version)?;
    let text = with_writable_fields_of(item.content_type(permit.policy)?, &draft.text, &old.text)?;
    vet(permit, Some((&item, &draft.text)), &text)?;
    let version = NewVersion { restored: Some(old.number), ..NewVersion::after(&draft, &text, Origin::Restore) };
    let item = version.superseding(&item).save_as_draft(permit, item.key)?;
    let notes =
        (old.text.path != text.path).then(|| format!("It stays at {}. To move it back, use create_plan.", text.path));
    saved(permit, &item, item.draft, Some(&draft.text), &text, notes.into_iter().collect())
}

/// The version that a change starts from: the live one for a quick fix, and else the draft.
pub fn expected_base(permit: &Permit, item: &Item, expected: u32, is_quick_fix: bool) -> Result<Version> {
    if is_quick_fix { expected_live(permit, item, expected) } else { expected_draft(permit, item, expected) }
}

/// The draft, if the caller has seen it. Else a conflict that shows what they missed.
fn expected_draft(permit: &Permit, item: &Item, expected: u32) -> Result<Version> {
    let draft = item.draft_version(permit)?;
    if expected == item.draft {
        return Ok(draft);
    }
    let advice = format!(
        "the draft of {} is version {}, not {expected}. Check your change against it, then send expected_version {1}",
        item.path, item.draft
    );
    let Some(seen) = Version::find(permit.db, item.key, expected)? else { refuse!(Conflict, "{advice}") };
    let diff = diff_of(permit.policy, Some(&seen.text), &draft.text)?;
    let more = if diff.chars().count() > 3_000 { "\n… get_diff shows the rest." } else { "" };
    refuse!(Conflict, "{advice}.\n{} saved it. What changed:\n{diff:.3000}{more}", draft.author.name)
}

fn expected_live(permit: &Permit, item: &Item, expected: u32) -> Result<Version> {
    match item.live {
        Some(live) if live == expected => item.version(permit, live),
        Some(live) => refuse!(Conflict, "a quick fix starts from the live version. Send expected_version {live}"),
        None => refuse!(InvalidArgument, "{} is not live, so edit its draft, without `quick_fix`", item.path),
    }
}

fn unpublished_work_of_others(permit: &Permit, item: &Item, draft: &Version) -> Option<String> {
    let live = item.live.filter(|&live| live != draft.number && draft.author.actor != permit.caller.actor)?;
    Some(format!(
        "This draft also holds unpublished changes by {}. To publish your change without them, make it again with \
         quick_fix true and expected_version {live}.",
        draft.author.name
    ))
}

fn lost_anchors(permit: &Permit, before: &Text, after: &Text) -> Result<Option<String>> {
    let bodies = [before.page()?.body(), after.page()?.body()];
    let [old_lines, new_lines] =
        bodies.map(|body| body.lines().filter(|line| line.trim_start().starts_with(['#', '=', '-'])));
    // Most edits touch no heading, and are spared the parsing.
    if old_lines.eq(new_lines) {
        return Ok(None);
    }
    let [old, new] =
        bodies.map(|body| Outline::of(body, Dialect::of(permit.policy.site.generator, &after.path)).headings);
    let kept: HashSet<_> = new.iter().map(|heading| &heading.anchor).collect();
    let lost = old.iter().find(|heading| !kept.contains(&heading.anchor));
    Ok(lost.map(|heading| {
        format!("Links from other pages to #{} would now be broken. check_content finds them.", heading.anchor)
    }))
}

fn saved(
    permit: &Permit,
    item: &Item,
    version: u32,
    before: Option<&Text>,
    text: &Text,
    mut notes: Vec<String>,
) -> Result<Answer> {
    let findings = Checker::of_drafts(permit).introduced(item, before.as_slice(), text)?;
    notes.extend(findings.iter().take(10).map(ToString::to_string));
    notes.extend(before.map(|before| lost_anchors(permit, before, text)).transpose()?.flatten());
    if item.conflicted && version == item.draft {
        notes.push(
            "This draft lacks a change that is live. See get_diff, then edit with resolves_conflict true.".to_owned(),
        );
    }
    if item.is_proposed(permit.policy) && Lifecycle::of(permit, item)? == Lifecycle::Proposed {
        notes.push(records::PROPOSAL_NOTE.to_owned());
    }
    let url = if version == item.draft { item.url.clone() } else { text.address(permit.policy)?.url };
    let saved = Saved {
        id: item.id.clone(),
        version,
        path: text.path.clone(),
        url: Address::on_site(&permit.policy.site, &url),
        preview_url: [permit.console, &preview_path(permit.site, &item.id, version)].concat(),
        notes,
    };
    Answer::touching(&saved, format!("{} version {version}", item.path))
}
