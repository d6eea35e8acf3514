//! Export: versions become files again, and never replace what the site has not seen.

mod list;

use shared::{
    command::{CompareExport, ExportComparison, ExportPages, ExportedPages, FileState, LocalFile},
    ids::ItemId,
    limits::{IMPORT_LISTED_FILES, IMPORT_SENT_FILES, PAGE_BYTES},
    refuse,
};

pub use self::list::{list, revision};
use crate::{
    content::{Item, Lineage, Origin, live::ReleasedBy},
    db::params,
    error::Result,
    guard::{Answer, Permit},
    import::at_most,
};

pub fn compare(permit: &Permit, call: &CompareExport) -> Result<Answer> {
    at_most(IMPORT_LISTED_FILES, call.files.len())?;
    let files = call.files.iter().map(|file| state_of(permit, file)).collect::<Result<_>>()?;
    Answer::touching(&ExportComparison { files }, format!("{} files", call.files.len()))
}

fn state_of(permit: &Permit, file: &LocalFile) -> Result<FileState> {
    let item = any_item(permit, &file.id)?;
    let sql = "SELECT number, origin FROM versions WHERE item = ? AND digest = ?";
    let same: Vec<(u32, Origin)> = permit.db.rows(sql, params![item.key, file.digest])?;
    let is_last_import = same.iter().any(|&(number, _)| item.imported == Some(number));
    let (file_leads, site_leads) = match (file.exported, item.imported) {
        (Some(exported), Some(imported)) => {
            let lineage = Lineage::of(permit, &item)?;
            (is_last_import && !lineage.includes(exported, imported), !lineage.includes(imported, exported))
        }
        (Some(_), None) => (false, true),
        (None, _) if item.released_by == Some(ReleasedBy::Person) => (false, true),
        // The files' own drafts stay. Those that an earlier export wrote go.
        (None, _) => (is_last_import || same.iter().any(|&(_, origin)| origin == Origin::Import), false),
    };
    Ok(match (file_leads || same.is_empty(), site_leads) {
        (false, _) => FileState::Behind,
        (true, false) => FileState::Ahead,
        (true, true) => FileState::Diverged,
    })
}

pub fn pages(permit: &Permit, call: &ExportPages) -> Result<Answer> {
    read(permit, call, |item, version| item.live == Some(version))
}

pub fn drafts(permit: &Permit, call: &ExportPages) -> Result<Answer> {
    read(permit, call, |_, _| true)
}

fn read(permit: &Permit, call: &ExportPages, may_read: fn(&Item, u32) -> bool) -> Result<Answer> {
    at_most(IMPORT_SENT_FILES, call.versions.len())?;
    let (mut sources, mut bytes) = (Vec::new(), 0);
    for wanted in &call.versions {
        let item = any_item(permit, &wanted.id)?;
        if !may_read(&item, wanted.version) {
            refuse!(Conflict, "version {} of {} is not live. Export again", wanted.version, wanted.id);
        }
        let source = item.version(permit, wanted.version)?.text.source;
        bytes += source.len();
        sources.push(source);
        if bytes >= PAGE_BYTES {
            break;
        }
    }
    let touched = format!("{} pages", sources.len());
    Answer::touching(&ExportedPages { sources }, touched)
}

/// Whatever the policy lets agents read: these are the owner's own files.
fn any_item(permit: &Permit, id: &ItemId) -> Result<Item> {
    let sql = format!("SELECT {} FROM items WHERE site = ? AND id = ?", Item::COLUMNS);
    match permit.db.row(&sql, params![permit.site, id])? {
        Some(item) => Ok(item),
        None => refuse!(NotFound, "no page has the id {id}. If it has just been purged, export again"),
    }
}
