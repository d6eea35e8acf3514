//! Shows a change to a record as a change to a page, so that a person reads both alike.

use page_source::Page;
use serde_json::json;
use shared::{
    command::PageChange,
    ids::{FieldName, PluginName},
    plugin::Collection,
    policy::Policy,
};

use super::records::RecordVersion;
use crate::{
    content::Text,
    error::Result,
    guard::Permit,
    release::{Describer, Shown},
};

pub fn change(
    permit: &Permit,
    plugin: &PluginName,
    collection: &Collection,
    before: Option<&RecordVersion>,
    after: &RecordVersion,
) -> Result<PageChange> {
    let as_type = json!({"extensions": ["md"], "allow": ["read", "public"], "fields": collection.fields});
    let policy: Policy = serde_json::from_value(json!({"types": {"record": as_type}}))?;
    let before = before.map(|before| as_page(plugin, before)).transpose()?;
    let change = Describer::new(&permit.under(&policy), Shown::PermittedFields).between(
        &after.id,
        before.as_ref(),
        &as_page(plugin, after)?,
    )?;
    Ok(PageChange { url: String::new(), ..change })
}

fn as_page(plugin: &PluginName, record: &RecordVersion) -> Result<Text> {
    let mut source = "---\n---\n".to_owned();
    for (name, value) in &record.fields {
        let page = Page::parse(&source)?;
        source = match value.as_str().filter(|_| name == FieldName::BODY) {
            Some(body) => page.with_body(body),
            None => page.with_field(name, Some(value))?,
        };
    }
    Ok(Text { path: format!("{plugin}/{}/{}.md", record.collection, record.id).parse()?, source })
}
