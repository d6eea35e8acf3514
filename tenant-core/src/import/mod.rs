//! Import: files become versions, and never overwrite what was edited here.

mod recency;
mod release;
mod survey;
mod unpublished;
mod update;

use jiff::SignedDuration;
use shared::{
    command::{Checkout, ImportComparison, ImportPages, ImportReport, ImportedFiles, ImportedPage, RefusedFile, Side},
    digest::Digest,
    ids::PagePath,
    limits::{IMPORT_LISTED_FILES, IMPORT_SENT_FILES},
    line_ends,
    policy::Policy,
    refuse,
};

pub use self::release::Releasing;
use self::{survey::Survey, unpublished::Unpublished, update::Update};
use crate::{
    content::{Item, Lineage, NewVersion, Origin, Text, Version},
    db::params,
    error::{Error, Result},
    guard::{Answer, Permit},
    jobs::Job,
    records,
};

/// Drafts are indexed once no batch has come for this long, so that indexing never slows an import down.
const QUIET_TIME: SignedDuration = SignedDuration::from_secs(5);

pub fn compare(permit: &Permit, call: &ImportedFiles) -> Result<Answer> {
    let Survey { needed, steps, held } = match &call.part {
        Some(part) => permit.db.transaction(|| {
            recency::record_part(permit, part, call.checkout)?;
            Survey::remembering(permit, call)
        })?,
        None => Survey::of(permit, call)?,
    };
    let unreleased = steps.into_iter().map(|step| step.path).collect();
    let comparison = ImportComparison { needed, unreleased, held, layout: layout(permit.policy) };
    Answer::touching(&comparison, format!("{} files", call.files.len()))
}

fn layout(policy: &Policy) -> Policy {
    let mut types = policy.types.clone();
    types.values_mut().for_each(|content_type| content_type.fields.clear());
    Policy { site: policy.site.clone(), types, ..Policy::default() }
}

pub fn at_most(most: usize, files: usize) -> Result<()> {
    if files > most {
        refuse!(InvalidArgument, "name at most {most} files at once");
    }
    Ok(())
}

/// The item whose last import was this very file.
fn imported_item(permit: &Permit, path: &PagePath, digest: &Digest, discoverable: bool) -> Result<Option<Item>> {
    permit.db.row(
        &format!(
            "SELECT {} FROM paths CROSS JOIN items ON key = paths.item CROSS JOIN versions ON versions.item = key AND number = imported
             WHERE paths.site = ? AND paths.path = ? AND versions.path = ? AND digest = ? AND discoverable = ?",
            Item::COLUMNS
        ),
        params![permit.site, path.as_str().to_lowercase(), path, digest, discoverable],
    )
}

fn path_of(permit: &Permit, item: &Item, version: Option<u32>) -> Result<Option<PagePath>> {
    let sql = "SELECT path FROM versions WHERE item = ? AND number = ?";
    Ok(permit.db.values(sql, params![item.key, version])?.pop())
}

/// The item whose last import was a file at this path.
fn imported_at(permit: &Permit, path: &PagePath) -> Result<Option<Item>> {
    let Some(key) = Item::key_at_path(permit, path.as_str())? else { return Ok(None) };
    let item = Item::by_key(permit, key)?;
    Ok((path_of(permit, &item, item.imported)?.as_ref() == Some(path)).then_some(item))
}

/// The version that is live, or was until an import took it down.
fn last_live(permit: &Permit, item: &Item) -> Result<Option<u32>> {
    item.live.map_or_else(
        || permit.db.value("SELECT taken_down FROM items WHERE key = ?", params![item.key]),
        |live| Ok(Some(live)),
    )
}

/// Whether `version` has all that `other` changed, apart from line ends.
pub fn has_changes_of(permit: &Permit, item: &Item, version: u32, other: u32) -> Result<bool> {
    let Some(common) = Lineage::of(permit, item)?.common_ancestor(version, other) else { return Ok(false) };
    if common == other {
        return Ok(true);
    }
    let other = item.version(permit, other)?;
    Ok(is_alike(&item.version(permit, common)?, &other.text, other.discoverable))
}

/// Whether a file differs from a version in nothing but line ends.
fn is_alike(version: &Version, file: &Text, discoverable: bool) -> bool {
    (&version.text.path, version.discoverable) == (&file.path, discoverable)
        && line_ends::are_alike(&version.text.source, &file.source)
}

pub fn pages(permit: &Permit, call: &ImportPages) -> Result<Answer> {
    at_most(IMPORT_SENT_FILES, call.pages.len())?;
    at_most(IMPORT_LISTED_FILES, call.gone.len())?;
    let mut report = ImportReport::default();
    let imported = permit.db.transaction(|| {
        import_each(permit, call, &mut report)?;
        if call.is_trial {
            // Only a refusal rolls a transaction back.
            refuse!(Conflict, "this is a trial");
        }
        let indexing = Job::IndexDrafts { site: permit.site.clone() };
        indexing.cancel(permit.db)?;
        indexing.queue(permit.db, permit.now + QUIET_TIME)
    });
    if let Err(fault @ Error::Fault(_)) = imported {
        return Err(fault);
    }
    let ImportReport { created, updated, refused, .. } = &report;
    let trial = if call.is_trial { "as a trial, " } else { "" };
    Answer::touching(&report, format!("{trial}{created} created, {updated} updated, {} refused", refused.len()))
}

fn import_each(permit: &Permit, call: &ImportPages, report: &mut ImportReport) -> Result<()> {
    let mut unpublished = None;
    for page in &call.pages {
        match permit.db.transaction(|| import(permit, page, call, &mut unpublished)) {
            Ok(Effect::Created) => report.created += 1,
            Ok(Effect::Updated) => report.updated += 1,
            Ok(Effect::Unchanged) => report.unchanged += 1,
            Err(Error::Refused(refusal)) => report.refused.push(RefusedFile { path: page.path.clone(), refusal }),
            Err(fault) => return Err(fault),
        }
    }
    Ok(())
}

enum Effect {
    Created,
    Updated,
    Unchanged,
}

/// `unpublished` is read when the first new file needs it.
fn import(
    permit: &Permit,
    page: &ImportedPage,
    call: &ImportPages,
    unpublished: &mut Option<Unpublished>,
) -> Result<Effect> {
    let checkout = call.checkout;
    if imported_item(permit, &page.path, &Digest::of(&page.source), page.discoverable)?.is_some() {
        return Ok(Effect::Unchanged);
    }
    let text = Text { path: page.path.clone(), source: page.source.clone() };
    records::vet_imported_number(permit, &text)?;
    text.address(permit.policy)?;
    let file = NewVersion { discoverable: page.discoverable, ..NewVersion::first(&text, Origin::Import) };
    let holder = Item::key_at_path(permit, page.path.as_str())?;
    let renamed = page.renamed_from.as_ref().map(|from| imported_at(permit, from)).transpose()?.flatten();
    let update = match (renamed.filter(|item| holder.is_none_or(|key| key == item.key)), holder) {
        (Some(item), _) => Update::new(permit, item, file, checkout)?,
        (None, None) => {
            let unpublished = match unpublished {
                Some(read) => read,
                None => unpublished.insert(Unpublished::read(permit)?),
            };
            match unpublished.origin_of(permit, &page.source)? {
                Some(item) if path_of(permit, &item, item.imported)?.is_some_and(|old| call.gone.contains(&old)) => {
                    Update::new(permit, item, file, checkout)?
                }
                origin => return import_as_new(permit, &file, origin.is_some(), checkout),
            }
        }
        (None, Some(key)) => {
            let update = Update::new(permit, Item::by_key(permit, key)?, file, checkout)?;
            if has_left(permit, &update.item, &page.path)? {
                return import_at_anothers_path(permit, update, checkout);
            }
            update
        }
    };
    let key = update.item.key;
    let Some(number) = update.save()? else { return Ok(Effect::Unchanged) };
    record(permit, key, number, checkout).map(|()| Effect::Updated)
}

fn import_as_new(permit: &Permit, file: &NewVersion, is_like_unpublished: bool, checkout: Checkout) -> Result<Effect> {
    let doubt = if recency::is_superseded(permit, &file.text.path, checkout)? {
        Some("a later commit has been imported, which made no page of this file")
    } else {
        is_like_unpublished.then_some("this new file is much like a page that a person unpublished")
    };
    match (doubt, checkout.prefer) {
        (None, _) | (_, Some(Side::Files)) => create(permit, file, checkout),
        (_, Some(Side::Site)) => Ok(Effect::Unchanged),
        (Some(cause), None) => refuse!(Conflict, "{cause}. `--prefer files` makes it a page"),
    }
}

fn create(permit: &Permit, file: &NewVersion, checkout: Checkout) -> Result<Effect> {
    let item = file.save_as_new_item(permit, &records::imported_id(permit, &file.text.path)?)?;
    record(permit, item.key, item.draft, checkout).map(|()| Effect::Created)
}

/// Makes a version the base that the next import is merged from.
fn record(permit: &Permit, item: i64, version: u32, checkout: Checkout) -> Result<()> {
    permit.db.run("UPDATE items SET imported = ? WHERE key = ?", params![version, item])?;
    recency::record(permit, item, checkout)
}

/// Whether a file at a path that the item holds is no longer the item's. A move that is only drafted doesn't count.
fn has_left(permit: &Permit, item: &Item, path: &PagePath) -> Result<bool> {
    let settled = [path_of(permit, item, item.live)?, path_of(permit, item, item.imported)?];
    let is_settled_at = |path: &PagePath| settled.iter().flatten().any(|known| known == path);
    Ok(*path != item.path && (is_settled_at(&item.path) || !is_settled_at(path)))
}

/// The file may be a stale copy of a page that has moved, or a new page. Only its owner knows.
fn import_at_anothers_path(permit: &Permit, update: Update, checkout: Checkout) -> Result<Effect> {
    let (item, path) = (&update.item, update.file.text.path.as_str().to_lowercase());
    let in_use = [Some(item.path.clone()), path_of(permit, item, item.live)?];
    match in_use.into_iter().flatten().find(|used| used.as_str().to_lowercase() == path) {
        Some(used) if used != update.file.text.path => {
            refuse!(Conflict, "this path and {used} differ only in letter case, which many disks ignore. Rename one")
        }
        None if checkout.prefer == Some(Side::Files) => {
            permit.db.run("DELETE FROM paths WHERE site = ? AND path = ?", params![permit.site, path])?;
            create(permit, &update.file, checkout)
        }
        Some(_) if checkout.prefer == Some(Side::Files) => {
            refuse!(Conflict, "a page is live at this path until its move to {} is published", item.path)
        }
        _ => {
            let cause = format!("the page that had this path has moved to {}, and this may be a new one", item.path);
            update.give_way(&cause).map(|()| Effect::Unchanged)
        }
    }
}
