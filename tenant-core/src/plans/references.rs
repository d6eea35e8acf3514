//! Lets a plan's pages refer to pages that the same plan creates.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use shared::{command::CreateStep, ids::ItemId, policy::ContentType, refuse};

use super::store::Step;
use crate::{
    content::Text,
    editing::{Arrivals, new_item_id},
    error::Result,
    guard::Permit,
    records,
};

/// What to write in place of each name.
#[derive(Default)]
pub struct Renaming(BTreeMap<String, ItemId>);

/// The pages that a plan creates, before any is drafted.
#[derive(Default)]
pub struct Newcomers {
    /// One for each step.
    pub ids: Vec<ItemId>,
    pub arrivals: Arrivals,
    pub keys: Renaming,
}

impl Newcomers {
    pub fn of(permit: &Permit, steps: &[CreateStep]) -> Result<Self> {
        let mut newcomers = Self::default();
        for (index, step) in steps.iter().enumerate() {
            let is_record = permit.policy.types.get(&step.type_name).is_some_and(|known| known.records.is_some());
            let id = if is_record { records::placeholder(index)? } else { new_item_id()? };
            if let Some(key) = &step.key
                && newcomers.keys.0.insert(format!("@{}", key.trim_start_matches('@')), id.clone()).is_some()
            {
                refuse!(InvalidArgument, "create[{index}]: an earlier page has the same `key`");
            }
            newcomers.arrivals.insert(id.clone(), step.type_name.clone());
            newcomers.ids.push(id);
        }
        Ok(newcomers)
    }
}

impl Renaming {
    /// Gives each new record its id, path and number. Returns the ids that replace their placeholders.
    pub fn by_christening(permit: &Permit, steps: &mut [Step]) -> Result<Self> {
        let mut renaming = Self::default();
        for step in steps.iter_mut().filter(|step| step.base.is_none()) {
            if let Some(id) = records::christen(permit, &mut step.text)? {
                renaming.0.insert(step.id.to_string(), id);
            }
        }
        Ok(renaming)
    }

    pub fn of_id<'a>(&'a self, id: &'a ItemId) -> &'a ItemId {
        self.0.get(id.as_str()).unwrap_or(id)
    }

    pub fn in_fields(&self, content_type: Option<&ContentType>, fields: &Map<String, Value>) -> Map<String, Value> {
        let is_reference = |name: &str| content_type?.fields.get(name).filter(|field| field.is_reference());
        let renamed = |name, value: &Value| is_reference(name).map_or_else(|| value.clone(), |_| self.in_value(value));
        fields.iter().map(|(name, value)| (name.clone(), renamed(name, value))).collect()
    }

    pub fn in_text(&self, permit: &Permit, text: &mut Text) -> Result<()> {
        let Some(placement) = permit.policy.place(&text.path).filter(|_| !self.0.is_empty()) else { return Ok(()) };
        for (name, _) in placement.content_type.fields.iter().filter(|(_, field)| field.is_reference()) {
            let page = Text::page(text)?;
            if let Some(value) = page.field(name.as_str()) {
                text.source = page.with_field(name.as_str(), Some(&self.in_value(value)))?;
            }
        }
        Ok(())
    }

    fn in_value(&self, value: &Value) -> Value {
        match value {
            Value::Array(values) => values.iter().map(|value| self.in_value(value)).collect(),
            _ => {
                value.as_str().and_then(|name| self.0.get(name)).map_or_else(|| value.clone(), |id| id.as_str().into())
            }
        }
    }
}
