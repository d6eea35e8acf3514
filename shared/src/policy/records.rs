//! Types whose pages the server numbers, and the references between them.

use serde::{Deserialize, Serialize};

use super::{Allow, ContentType, Field, Kind, Policy};
use crate::ids::{FieldName, TypeName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Records {
    /// `TOPIC` gives the ids `TOPIC-001`, `TOPIC-002` and so on.
    pub prefix: String,
    /// A field in which the server writes the id's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number_field: Option<FieldName>,
    /// Each new version is a proposal, until a publisher accepts it.
    #[serde(default)]
    pub proposed: bool,
}

impl ContentType {
    pub fn is_proposed(&self) -> bool {
        self.records.as_ref().is_some_and(|records| records.proposed)
    }
}

impl Field {
    pub fn is_reference(&self) -> bool {
        matches!(self.kind, Kind::Reference | Kind::References)
    }
}

impl Policy {
    pub(super) fn fault_in_records(&self, name: &TypeName, content_type: &ContentType) -> Option<&'static str> {
        let Records { prefix, number_field, .. } = content_type.records.as_ref()?;
        let has_the_prefix = |other: &ContentType| other.records.as_ref().is_some_and(|other| other.prefix == *prefix);
        let is_the_servers = |field: &Field| {
            field.kind == Kind::Number && !field.allow.contains(&Allow::Create) && !field.allow.contains(&Allow::Write)
        };
        if !(1..=16).contains(&prefix.len()) || !prefix.bytes().all(|byte| byte.is_ascii_uppercase()) {
            Some("`records.prefix` is 1 to 16 capital letters")
        } else if self.types.iter().any(|(other_name, other)| other_name != name && has_the_prefix(other)) {
            Some("another type has the same `records.prefix`")
        } else if content_type.folder.contains("{locale}") {
            Some("a record has one file, so `folder` cannot use {locale}")
        } else if number_field.as_ref().is_some_and(|name| !content_type.fields.get(name).is_some_and(is_the_servers)) {
            Some("`records.number_field` must name a field of the kind \"number\" that agents cannot create or write")
        } else {
            None
        }
    }
}
