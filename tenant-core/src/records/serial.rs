//! Ids such as `TOPIC-001`. Each is taken in the transaction that saves its page, so a refusal or a
//! plan that is never applied leaves no gap.

use shared::{
    ids::{ItemId, PagePath},
    policy::{ContentType, Records},
    refuse,
};

use crate::{
    content::{Item, Text, value_as_text},
    db::params,
    editing::{new_item_id, path_in, vet_address},
    error::Result,
    guard::Permit,
};

/// Stands for a record's id until it is saved. These sort in the order that they were made.
pub fn placeholder(position: usize) -> Result<ItemId> {
    Ok(format!("new-{:04}", position + 1).parse()?)
}

/// A record's file is named after its id, so that the id survives an export and an import.
pub fn file_of(permit: &Permit, content_type: &ContentType, id: &ItemId) -> Result<PagePath> {
    path_in(permit, content_type, &id.as_str().to_lowercase())
}

/// If the new page is a record, takes the next id for it, and gives it that id's path and number.
pub fn christen(permit: &Permit, text: &mut Text) -> Result<Option<ItemId>> {
    let path = text.path.clone();
    let Some((content_type, records)) = records_at(permit, &path) else { return Ok(None) };
    let (id, number) = loop {
        let number: u32 = permit.db.value(
            "INSERT INTO serials VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last",
            params![permit.site, records.prefix],
        )?;
        let id = id_of(records, number)?;
        text.path = file_of(permit, content_type, &id)?;
        // A page from before the type had records may be in the way.
        if Item::key_at_path(permit, text.path.as_str())?.is_none() {
            break (id, number);
        }
    };
    if let Some(field) = &records.number_field {
        text.source = text.page()?.with_field(field.as_str(), Some(&number.into()))?;
    }
    vet_address(permit, None, None, text)?;
    Ok(Some(id))
}

/// The id of a file that is new to the site. A record keeps the one in its name, and numbering goes on after it.
pub fn imported_id(permit: &Permit, path: &PagePath) -> Result<ItemId> {
    let Some((content_type, records)) = records_at(permit, path) else { return new_item_id() };
    let (stem, number) = stem_and_number(path);
    let id = id_of(records, number.unwrap_or(1))?;
    if !stem.eq_ignore_ascii_case(id.as_str()) {
        refuse!(
            InvalidArgument,
            "a record's file is named after its id, such as {}",
            file_of(permit, content_type, &id)?
        );
    }
    if permit.db.exists("SELECT 1 FROM items WHERE site = ? AND id = ?", params![permit.site, id])? {
        refuse!(Conflict, "another file is the record {id}. Give this one a number of its own");
    }
    permit.db.run(
        "INSERT INTO serials VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last = max(last, ?3)",
        params![permit.site, records.prefix, number],
    )?;
    Ok(id)
}

/// A file that gave another number than its name's would share it with a record that is yet to come.
pub fn vet_imported_number(permit: &Permit, text: &Text) -> Result<()> {
    let field = records_at(permit, &text.path).and_then(|(_, records)| records.number_field.as_ref());
    let (Some(field), (_, Some(number))) = (field, stem_and_number(&text.path)) else { return Ok(()) };
    if text.page()?.field(field.as_str()).is_some_and(|given| value_as_text(given).parse() != Ok(number)) {
        refuse!(InvalidArgument, "`{field}` must be {number}, as in the file's name. Change one or the other");
    }
    Ok(())
}

fn stem_and_number(path: &PagePath) -> (&str, Option<u32>) {
    let stem = path.as_str().rsplit('/').next().and_then(|file| file.rsplit_once('.')).map_or("", |(stem, _)| stem);
    (stem, stem.rsplit('-').next().and_then(|digits| digits.parse().ok()).filter(|&number| number < 1_000_000_000))
}

fn records_at<'a>(permit: &Permit<'a>, path: &'a PagePath) -> Option<(&'a ContentType, &'a Records)> {
    let content_type = permit.policy.place(path)?.content_type;
    Some((content_type, content_type.records.as_ref()?))
}

fn id_of(records: &Records, number: u32) -> Result<ItemId> {
    Ok(format!("{}-{number:03}", records.prefix).parse()?)
}
