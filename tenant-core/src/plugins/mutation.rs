//! Creating and updating a plugin's record.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use shared::{
    digest::Digest,
    grant::Caller,
    ids::{IdempotencyKey, ItemId, PluginName},
    limits::{PLUGIN_BYTES, PLUGIN_RECORD_BYTES, PLUGIN_RECORDS},
    plugin::{Capability, Collection, RecordOperation, ToolEntry},
    policy::{Allow, Consent},
    refusal::parse_arguments,
    refuse,
};

use super::{
    Plugin,
    records::{self, RecordVersion},
    shown,
};
use crate::{
    capacity,
    content::value_as_text,
    editing::{Arrivals, vet_value},
    error::{Error, Result},
    guard::{Action, Description, Performed, Permit},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Create {
    fields: Map<String, Value>,
    idempotency_key: IdempotencyKey,
    published: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Update {
    id: ItemId,
    expected_version: u32,
    set: Option<Map<String, Value>>,
    published: Option<bool>,
    #[serde(rename = "idempotency_key")]
    _read_by_the_guard: Option<IdempotencyKey>,
}

pub struct Mutation {
    plugin: PluginName,
    digest: Digest,
    collection: Collection,
    /// The record's live version and those after it. Empty for a new one.
    earlier: Vec<RecordVersion>,
    draft: RecordVersion,
    /// Set only if it changes what is live.
    published: Option<bool>,
}

impl Mutation {
    pub fn prepare(permit: &Permit, plugin: &Plugin, tool: &ToolEntry, arguments: &str) -> Result<Self> {
        let name = &plugin.manifest.name;
        let collection =
            plugin.manifest.collections.get(&tool.collection).ok_or_else(|| Error::fault("a collection is missing"))?;
        let (id, expected_version, access, values, published) = if tool.operation == RecordOperation::Create {
            let Create { fields, idempotency_key, published } = parse_arguments(arguments)?;
            // The call is prepared again for each look at it, and must come to the same id.
            let id = Digest::of(serde_json::to_vec(&(
                permit.site,
                name,
                &tool.collection,
                &permit.caller.actor,
                idempotency_key,
            ))?);
            (format!("{:.16}", id.as_str()).parse()?, 0, Allow::Create, fields, published)
        } else {
            let Update { id, expected_version, set, published, .. } = parse_arguments(arguments)?;
            (id, expected_version, Allow::Write, set.unwrap_or_default(), published)
        };
        if published.is_some() && !tool.access.capabilities.contains(&Capability::Publish) {
            refuse!(Forbidden, "this tool only saves drafts. Leave out `published`");
        }
        let earlier = records::since_live(permit, name, &tool.collection, &id)?;
        let mut fields = match (earlier.last(), access) {
            (None, Allow::Create) => Map::new(),
            (Some(_), Allow::Create) => {
                refuse!(Conflict, "that idempotency_key has made the record {id}. Use a new key")
            }
            (None, _) => refuse!(NotFound, "no record here has the id {id}"),
            (Some(draft), _) if draft.version == expected_version => draft.fields.clone(),
            (Some(draft), _) => refuse!(Conflict, "the record is at version {} now. Read it again", draft.version),
        };
        assign(permit, collection, &mut fields, values, access)?;
        let draft = match earlier.last().filter(|draft| draft.fields == fields) {
            Some(unchanged) => unchanged.clone(),
            None => {
                let (collection, author) = (tool.collection.clone(), permit.caller.clone());
                let draft =
                    RecordVersion { collection, id, version: expected_version + 1, is_live: false, author, fields };
                require_room(permit, name, earlier.last(), &draft).map(|()| draft)?
            }
        };
        let is_on_site = earlier.iter().any(|version| version.is_live);
        let published = published.filter(|&published| if published { !draft.is_live } else { is_on_site });
        let digest = plugin.artifact.digest();
        let mutation = Self { plugin: name.clone(), digest, collection: collection.clone(), earlier, draft, published };
        if mutation.needs_review(permit) && mutation.saves() {
            refuse!(
                Forbidden,
                "the policy asks for a review, so save the record first, and publish it in a call of its own"
            );
        }
        Ok(mutation)
    }

    /// A record has no approval of its own. The person who confirms publishing it is its reviewer.
    fn needs_review(&self, permit: &Permit) -> bool {
        self.published == Some(true) && (permit.policy.review.required || permit.policy.review.second_person)
    }

    /// Of what would go live, or else be saved.
    fn authors(&self) -> impl Iterator<Item = &Caller> {
        let unpublished = self.earlier.iter().filter(|version| self.published == Some(true) && !version.is_live);
        unpublished.chain([&self.draft]).map(|version| &version.author)
    }

    fn saves(&self) -> bool {
        self.earlier.last().is_none_or(|last| last.version != self.draft.version)
    }

    fn live(&self) -> Option<&RecordVersion> {
        self.earlier.iter().find(|version| version.is_live)
    }
}

/// A refusal's first line is audited, so it quotes nothing that the caller sent.
fn assign(
    permit: &Permit,
    collection: &Collection,
    fields: &mut Map<String, Value>,
    values: Map<String, Value>,
    access: Allow,
) -> Result<()> {
    for (name, value) in values {
        let Some((declared, field)) =
            collection.fields.get_key_value(name.as_str()).filter(|(_, field)| field.allow.contains(&access))
        else {
            refuse!(Forbidden, "the plugin does not let agents {access} one of these fields.\nIt is `{name:.64}`");
        };
        if value.is_null() {
            fields.shift_remove(&name);
        } else {
            vet_value(permit, declared, field, &value, &Arrivals::new())?;
            fields.insert(name, value);
        }
    }
    let is_empty = |value: &Value| value_as_text(value).trim().is_empty();
    let mut required = collection.fields.iter().filter(|(_, field)| field.required && field.allow.contains(&access));
    match required.find(|(name, _)| fields.get(name.as_str()).is_none_or(is_empty)) {
        Some((name, _)) => refuse!(InvalidArgument, "`{name}` is required"),
        None => Ok(()),
    }
}

fn require_room(permit: &Permit, plugin: &PluginName, old: Option<&RecordVersion>, new: &RecordVersion) -> Result<()> {
    let size = |version: &RecordVersion| serde_json::to_vec(&version.fields).map(|json| json.len());
    let (before, after) = (old.map_or(Ok(0), size)?, size(new)?);
    if after > PLUGIN_RECORD_BYTES {
        refuse!(InvalidArgument, "a record holds at most {} KiB", PLUGIN_RECORD_BYTES / 1024);
    }
    capacity::require_room(permit)?;
    let usage = records::usage(permit, plugin)?;
    if old.is_none() && usage.records >= PLUGIN_RECORDS || after > before && usage.bytes + after - before > PLUGIN_BYTES
    {
        refuse!(QuotaExceeded, "a plugin holds at most {PLUGIN_RECORDS} records and {} MiB", PLUGIN_BYTES >> 20);
    }
    Ok(())
}

impl Action for Mutation {
    fn consent(&self, permit: &Permit) -> Consent {
        let actions = &permit.policy.actions;
        actions.plugin.min(match self.published {
            Some(true) if self.needs_review(permit) => actions.publish.min(Consent::Person),
            Some(true) => actions.publish,
            Some(false) => actions.unpublish,
            None => actions.plugin,
        })
    }

    fn title(&self) -> String {
        let verb = match (self.published, self.saves()) {
            (Some(true), true) => "Save and publish",
            (Some(true), false) => "Publish",
            (Some(false), true) => "Save and unpublish",
            (Some(false), false) => "Unpublish",
            (None, _) => "Save",
        };
        format!("{verb} the record {} in {} of the plugin {}", self.draft.id, self.draft.collection, self.plugin)
    }

    fn state(&self) -> String {
        format!("{:?} {} {:?}", self.digest, self.draft.version, self.live().map(|live| live.version))
    }

    fn is_moot(&self) -> bool {
        !self.saves() && self.published.is_none()
    }

    fn facts(&self) -> Map<String, Value> {
        Map::from_iter([("id".to_owned(), json!(self.draft.id)), ("version".to_owned(), self.draft.version.into())])
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        // What goes live is shown against what is live, with everyone's drafts since.
        let before = if self.published == Some(true) { self.live() } else { self.earlier.last() };
        let mut change = shown::change(permit, &self.plugin, &self.collection, before, &self.draft)?;
        change.effect = match self.published {
            Some(true) => format!("Version {} goes on the site", self.draft.version),
            Some(false) => "It comes off the site".to_owned(),
            None => format!("Version {} is saved, and is not public", self.draft.version),
        };
        change.authors = self.authors().map(|author| author.name.clone()).collect();
        change.authors.sort();
        change.authors.dedup();
        Ok(Description { changes: vec![change], ..Description::default() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let is_an_author = self.authors().any(|author| permit.caller.is_same_person(&author.actor, &author.name));
        if self.needs_review(permit) && permit.policy.review.second_person && is_an_author {
            refuse!(
                Forbidden,
                "the policy asks for a second person: someone who wrote none of this change must confirm it"
            );
        }
        if self.saves() {
            records::save_draft(permit, &self.plugin, &self.draft)?;
        }
        if let Some(is_live) = self.published {
            records::release(permit, &self.plugin, &self.draft.id, is_live)?;
        }
        Ok(if self.is_moot() { "The record is so already.".to_owned() } else { format!("Done: {}.", self.title()) }
            .into())
    }
}
