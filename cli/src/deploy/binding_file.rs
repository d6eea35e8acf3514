//! One Worker's wrangler file. Changing a value leaves its user's comments and layout as they were.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use serde_json::Value;
use shared::ids::TenantId;
use toml_edit::{DocumentMut, Item};

use crate::{folder::policy_file::parse_toml, package::Worker};

/// Places in a file, as JSON pointers.
pub mod place {
    pub const NAME: &str = "/name";
    pub const KV_ID: &str = "/kv_namespaces/0/id";
    pub const D1_ID: &str = "/d1_databases/0/database_id";
    pub const D1_NAME: &str = "/d1_databases/0/database_name";
    pub const DISPATCH_NAMESPACE: &str = "/dispatch_namespaces/0/namespace";
    pub const TENANT_SCRIPT: &str = "/durable_objects/bindings/0/script_name";
}

pub struct BindingFile {
    pub worker: Worker,
    pub path: PathBuf,
    document: DocumentMut,
    values: Value,
    is_saved: bool,
}

impl BindingFile {
    pub fn new(worker: Worker, path: PathBuf, text: &str) -> Result<Self> {
        let values = parse_toml(text, &path.display().to_string())?;
        Ok(Self { worker, path, document: text.parse()?, values, is_saved: false })
    }

    pub fn read(worker: Worker, path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { is_saved: true, ..Self::new(worker, path.to_owned(), &text)? })
    }

    pub fn save(&mut self) -> Result<()> {
        if !self.is_saved {
            let unfinished = self.path.with_extension("new");
            fs::write(&unfinished, self.document.to_string())
                .and_then(|()| fs::rename(&unfinished, &self.path))
                .with_context(|| format!("cannot write {}", self.path.display()))?;
            self.is_saved = true;
        }
        Ok(())
    }

    /// Null if the file has nothing there.
    pub fn get(&self, place: &str) -> &Value {
        self.values.pointer(place).unwrap_or(&Value::Null)
    }

    pub fn text(&self, place: &str) -> &str {
        self.get(place).as_str().unwrap_or_default()
    }

    pub fn keys(&self, place: &str) -> impl Iterator<Item = &str> {
        self.get(place).as_object().into_iter().flat_map(|table| table.keys().map(String::as_str))
    }

    pub fn name(&self) -> &str {
        self.text(place::NAME)
    }

    pub fn variable(&self, name: &str) -> &str {
        self.text(&format!("/vars/{name}")).trim()
    }

    /// In the isolated profile, whose Worker this is.
    pub fn tenant(&self) -> Option<TenantId> {
        self.variable("TENANT_ID").parse().ok()
    }

    pub fn set(&mut self, place: &str, value: impl Into<toml_edit::Value>) -> Result<()> {
        self.edit(place, |item| {
            let mut value = value.into();
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(value);
        })
    }

    /// Takes a top-level key from another file, if that has it and it differs.
    pub fn follow(&mut self, other: &Self, key: &str) -> Result<()> {
        let place = format!("/{key}");
        match other.document.get(key).filter(|_| self.get(&place) != other.get(&place)) {
            Some(theirs) => self.edit(&place, |item| item.clone_from(theirs)),
            None => Ok(()),
        }
    }

    pub fn edit(&mut self, place: &str, change: impl FnOnce(&mut Item)) -> Result<()> {
        let item =
            place.split('/').skip(1).try_fold(self.document.as_item_mut(), |item, step| match step.parse::<usize>() {
                Ok(index) => item.get_mut(index),
                Err(_) => item.get_mut(step),
            });
        change(item.with_context(|| format!("{} has no place for {place}", self.path.display()))?);
        let values = toml::from_str(&self.document.to_string())?;
        self.is_saved &= self.values == values;
        self.values = values;
        Ok(())
    }
}
