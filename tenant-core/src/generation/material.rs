//! What an issue is written from: a topic, its sources and its terms.

use serde_json::Value;
use shared::{
    command::VersionRef,
    ids::FieldName,
    policy::{Allow, Generation},
};

use crate::{
    content::{Item, text_fields, value_as_text},
    db::params,
    error::Result,
    guard::Permit,
    records::{Lifecycle, Standing},
};

pub const MOST_RECORDS: usize = 100;
/// About 50,000 tokens.
pub const MOST_BYTES: usize = 200_000;

pub struct Material {
    pub topic: Record,
    pub sources: Vec<Record>,
    pub terms: Vec<Record>,
    /// What the topic lists that is no readable page, as an import or a purge can leave it.
    pub missing: Vec<String>,
    /// If so, some of it has not been read.
    pub is_too_large: bool,
}

pub struct Record {
    pub standing: Standing,
    /// Empty unless it is accepted: the model reads nothing else.
    pub text: String,
}

impl Record {
    pub fn is_accepted(&self) -> bool {
        self.standing.lifecycle == Lifecycle::Accepted
    }
}

impl Material {
    pub fn of(permit: &Permit, settings: &Generation, topic: &Item) -> Result<Self> {
        let draft = topic.draft_version(permit)?;
        let page = draft.text.page()?;
        let listed_in = |field: Option<&FieldName>| match field.and_then(|field| page.field(field.as_str())) {
            Some(Value::Array(ids)) => ids.iter().map(value_as_text).collect(),
            Some(Value::Null) | None => Vec::new(),
            Some(id) => vec![value_as_text(id)],
        };
        let ids = [Some(&settings.sources_field), settings.glossary_field.as_ref()].map(listed_in);
        let load = |ids: &[String]| {
            let rest = "id IN (SELECT value FROM json_each(?3)) ORDER BY key LIMIT ?4";
            Item::readable(permit, rest, params![ids, MOST_RECORDS])
        };
        let (sources, terms, ids) = (load(&ids[0])?, load(&ids[1])?, ids.concat());
        let has_too_many = ids.len() > MOST_RECORDS;
        let is_missing =
            |id: &&String| !has_too_many && sources.iter().chain(&terms).all(|item| item.id.as_str() != *id);
        let mut bytes = 0;
        let mut read = |item: &Item| {
            let mut record = Record { standing: Standing::of(permit, item)?, text: String::new() };
            if record.is_accepted() && bytes <= MOST_BYTES {
                record.text = readable_text(permit, item, item.draft)?;
                bytes += record.text.len();
            }
            Ok(record)
        };
        Ok(Self {
            topic: read(topic)?,
            sources: sources.iter().map(&mut read).collect::<Result<_>>()?,
            terms: terms.iter().map(&mut read).collect::<Result<_>>()?,
            missing: ids.iter().filter(is_missing).map(|id| format!("{id:.64}")).collect(),
            is_too_large: has_too_many || bytes > MOST_BYTES,
        })
    }

    pub fn accepted(&self) -> impl Iterator<Item = &Record> {
        [&self.topic].into_iter().chain(&self.sources).chain(&self.terms).filter(|record| record.is_accepted())
    }

    pub fn versions(&self) -> Vec<VersionRef> {
        let version =
            |Record { standing, .. }: &Record| VersionRef { id: standing.id.clone(), version: standing.version };
        self.accepted().map(version).collect()
    }
}

/// The text fields that agents may read, as `name: value` lines, then the body.
pub fn readable_text(permit: &Permit, item: &Item, version: u32) -> Result<String> {
    let version = item.version(permit, version)?;
    let page = version.text.page()?;
    let mut fields: Vec<_> = text_fields(&page, item.content_type(permit.policy)?, Allow::Read).collect();
    fields.sort_by_key(|(name, ..)| (name.as_str() != FieldName::TITLE, name.as_str() == FieldName::BODY));
    let lines = fields.into_iter().map(|(name, _, text)| match name.as_str() {
        FieldName::BODY => format!("{}\n", text.trim()),
        name => format!("{name}: {text}\n"),
    });
    Ok(lines.collect())
}
