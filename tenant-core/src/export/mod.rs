//! Export: versions become files again, and never replace what the site has not seen.

mod list;

use shared::{
    command::{CompareExport, ExportComparison, ExportPages, ExportedPages, FileState, LocalFile},
    digest::Digest,
    ids::ItemId,
    limits::{IMPORT_LISTED_FILES, IMPORT_SENT_FILES, PAGE_BYTES},
    line_ends, refuse,
};

pub use self::list::{list, revision};
use crate::{
    content::{Item, Origin, live::ReleasedBy},
    db::params,
    error::Result,
    guard::{Answer, Permit},
    import::{at_most, has_changes_of},
};

pub fn compare(permit: &Permit, call: &CompareExport) -> Result<Answer> {
    at_most(IMPORT_LISTED_FILES, call.files.len())?;
    let files = call.files.iter().map(|file| state_of(permit, file)).collect::<Result<_>>()?;
    Answer::touching(&ExportComparison { files }, format!("{} files", call.files.len()))
}

fn state_of(permit: &Permit, file: &LocalFile) -> Result<FileState> {
    let item = any_item(permit, &file.id)?;
    let same = versions_like(permit, &item, file)?;
    let is_last_import = same.iter().any(|&(number, _)| item.imported == Some(number));
    let (file_leads, site_leads) = match (file.exported, item.imported) {
        (Some(exported), Some(imported)) => {
            let lacks = |version, other| has_changes_of(permit, &item, version, other).map(|has| !has);
            (is_last_import && lacks(exported, imported)?, lacks(imported, exported)?)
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

/// The versions that are exactly the file, or else those that differ from it only in line ends.
fn versions_like(permit: &Permit, item: &Item, file: &LocalFile) -> Result<Vec<(u32, Origin)>> {
    let sql = "SELECT number, origin FROM versions WHERE item = ? AND digest IN (SELECT value FROM json_each(?))";
    for digests in [std::slice::from_ref(&file.digest), &file.alike] {
        let found = permit.db.rows(sql, params![item.key, digests])?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    // The last import may have had both kinds.
    let Some(imported) = item.imported else { return Ok(Vec::new()) };
    let digest = Digest::of(line_ends::lf(&item.version(permit, imported)?.text.source));
    Ok(file.alike.contains(&digest).then_some((imported, Origin::Import)).into_iter().collect())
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
