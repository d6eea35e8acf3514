//! Who changed what, and the differences between versions.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use shared::{
    access::Channel,
    command::{GetDiff, GetHistory, History, VersionEntry},
    grant::Caller,
    ids::{ItemId, PagePath, PlanId},
    paging,
    policy::{Allow, Policy},
    refuse,
};

use super::{cut, list::head, number_cursor, with_cursor};
use crate::{
    content::{Item, Origin, Text, rendered},
    db::{self, params},
    difference,
    error::Result,
    guard::{Answer, Permit},
    plans,
};

const VERSIONS_LISTED: usize = 50;

#[derive(Deserialize)]
struct Row {
    position: i64,
    id: ItemId,
    path: PagePath,
    number: u32,
    #[serde(deserialize_with = "db::flag")]
    is_live: bool,
    origin: Origin,
    plan: Option<PlanId>,
    restored: Option<u32>,
    #[serde(deserialize_with = "db::json")]
    author: Caller,
    #[serde(deserialize_with = "db::time")]
    at: Timestamp,
}

pub fn history(permit: &Permit, call: &GetHistory) -> Result<Answer> {
    let item = call.id.as_ref().map(|id| Item::load(permit, id)).transpose()?;
    let scope =
        if item.is_some() { "item = ?3" } else { "versions.site = ?1 AND NOT (origin = 'import' AND number = 1)" };
    let author = if call.author.is_some() { "caller ->> 'name' = ?5 COLLATE NOCASE" } else { "?5 IS NULL" };
    let mut rows: Vec<Row> = permit.db.rows(
        &format!(
            "SELECT versions.rowid, id, versions.path, number, number IS live, origin, plan, restored, caller, created_at
             FROM versions CROSS JOIN items ON key = item
             WHERE {scope} AND type IN (SELECT value FROM json_each(?2)) AND versions.rowid < coalesce(?4, 1 << 53)
               AND {author}
             ORDER BY versions.rowid DESC LIMIT ?6"
        ),
        params![
            permit.site,
            crate::content::readable_types(permit.policy),
            item.as_ref().map(|item| item.key),
            number_cursor(call.cursor.as_deref())?,
            call.author,
            VERSIONS_LISTED + 1
        ],
    )?;
    let next_cursor = cut(&mut rows, VERSIONS_LISTED, |row| row.position);
    let versions = rows.into_iter().map(|row| VersionEntry {
        id: row.id,
        path: row.path,
        version: row.number,
        at: row.at,
        author: row.author.name,
        client: row.author.client,
        how: row.origin,
        plan_id: row.plan,
        restored: row.restored,
        live: row.is_live,
    });
    let is_for_console = permit.caller.channel == Channel::Browser;
    let head = item.as_ref().filter(|_| is_for_console).map(|item| head(permit.policy, item));
    let result = History { now: permit.now, versions: versions.collect(), next_cursor, head };
    Answer::touching(&result, item.map(|item| item.path.to_string()).unwrap_or_default())
}

pub fn diff(permit: &Permit, call: &GetDiff) -> Result<Answer> {
    let (mut result, (part, next_cursor)) = match (&call.id, &call.plan_id) {
        (Some(id), None) => {
            let item = Item::load(permit, id)?;
            let to = item.version(permit, call.to.unwrap_or(item.draft))?;
            let from = call.from.or(if call.to.is_some() { to.parents.first().copied() } else { item.live });
            let old = from.map(|number| item.version(permit, number)).transpose()?;
            let diff = diff_of(permit.policy, old.as_ref().map(|old| &old.text), &to.text)?;
            let (part, next_cursor) = paging::part_of_derived(&diff, call.cursor.as_deref())?;
            (json!({"id": id, "from": from, "to": to.number}), (part.to_owned(), next_cursor))
        }
        (None, Some(plan)) => (json!({"plan_id": plan}), plans::diff(permit, plan, call.cursor.as_deref())?),
        _ => refuse!(InvalidArgument, "give either a page's `id` or a `plan_id`"),
    };
    result["diff"] = if part.is_empty() { "No difference." } else { &part }.into();
    Answer::new(&with_cursor(result, next_cursor))
}

/// The changes to the readable fields. Lines are those of the body, as fetch returns it.
pub fn diff_of(policy: &Policy, old: Option<&Text>, new: &Text) -> Result<String> {
    let parts = |text: Option<&Text>| -> Result<(String, String)> {
        let Some((text, placement)) = text.and_then(|text| Some((text, policy.place(&text.path)?))) else {
            return Ok(Default::default());
        };
        let all = format!("\n{}", rendered(&text.page()?, placement.content_type, &[Allow::Read]));
        let (fields, body) = all.split_once("\n\n").unwrap_or((&all, ""));
        Ok((fields.trim().to_owned(), body.to_owned()))
    };
    let ((old_fields, old_body), (new_fields, new_body)) = (parts(old)?, parts(Some(new))?);
    let moved = old.filter(|old| old.path != new.path).map(|old| format!("path: [-{}-]{{+{}+}}\n", old.path, new.path));
    let only_in = |one: &str, other: &str, [opener, closer]: [&str; 2]| -> String {
        one.lines()
            .filter(|line| !other.lines().any(|same| same == *line))
            .map(|line| format!("{opener}{line}{closer}\n"))
            .collect()
    };
    Ok([
        moved.unwrap_or_default(),
        only_in(&old_fields, &new_fields, ["[-", "-]"]),
        only_in(&new_fields, &old_fields, ["{+", "+}"]),
        difference::for_agents(&old_body, &new_body),
    ]
    .concat())
}
