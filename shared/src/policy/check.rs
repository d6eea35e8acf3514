//! The rules of a policy that its shape alone does not hold.

use std::collections::BTreeSet;

use super::{Allow, ContentType, Field, Kind, Policy};
use crate::{
    ids::{FieldName, PagePath},
    refusal::Refusal,
    refuse,
};

impl Policy {
    pub fn check(&self) -> Result<(), Refusal> {
        if let Some(url) = &self.site.url
            && (!(url.starts_with("https://") || url.starts_with("http://")) || url.contains(char::is_whitespace))
        {
            refuse!(InvalidArgument, "site.url must be a URL such as https://example.com");
        }
        if self.limits.calls_per_minute < 10 {
            refuse!(InvalidArgument, "limits.calls_per_minute must be at least 10");
        }
        for (index, (name, content_type)) in self.types.iter().enumerate() {
            if let Some(fault) = self.fault_in_type(content_type).or_else(|| self.fault_in_records(name, content_type))
            {
                refuse!(InvalidArgument, "types.{name}: {fault}");
            }
            if let Some((other, _)) = self.types.iter().take(index).find(|(_, other)| overlap(content_type, other)) {
                refuse!(InvalidArgument, "types.{name} and types.{other} claim the same files");
            }
            for (field_name, field) in &content_type.fields {
                if let Some(fault) = fault_in_field(self, field_name, field) {
                    refuse!(InvalidArgument, "types.{name}.fields.{field_name}: {fault}");
                }
            }
        }
        if let Some(fault) = self.generation.as_ref().and_then(|generation| generation.fault(self)) {
            refuse!(InvalidArgument, "generation: {fault}");
        }
        self.newsletter.as_ref().map_or(Ok(()), |newsletter| newsletter.check(self))
    }

    fn fault_in_type(&self, content_type: &ContentType) -> Option<&'static str> {
        let folder = content_type.folder.trim_end_matches('/');
        let is_extension = |text: &String| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric());
        if !folder.is_empty() && folder.parse::<PagePath>().is_err() {
            Some("`folder` must be a relative path, or empty for the whole content folder")
        } else if folder.contains("{locale}") && self.site.locales.is_empty() {
            Some("`folder` uses {locale}, so site.locales must list the languages")
        } else if content_type.extensions.is_empty() || !content_type.extensions.iter().all(is_extension) {
            Some("`extensions` must list file endings without the dot, such as \"md\"")
        } else if content_type.fields.keys().map(|name| name.as_str().to_lowercase()).collect::<BTreeSet<_>>().len()
            < content_type.fields.len()
        {
            Some("two fields differ only in letter case, which front matter ignores")
        } else if changes_unread(|access| content_type.allows(access)) {
            Some("what agents can create or write must also allow \"read\"")
        } else {
            None
        }
    }
}

pub(crate) fn fault_in_field(policy: &Policy, name: &FieldName, field: &Field) -> Option<&'static str> {
    if field.allow.contains(&Allow::Code) {
        Some("\"code\" is allowed for a whole type, not for one field")
    } else if (field.kind == Kind::Choice) == field.choices.is_empty() {
        Some("`choices` goes with the kind \"choice\", which needs at least one")
    } else if field.to.as_ref().is_some_and(|to| !field.is_reference() || !policy.types.contains_key(to)) {
        Some("`to` goes with the kinds \"reference\" and \"references\", and names a type")
    } else if name.as_str() == FieldName::BODY && field.kind != Kind::Markdown {
        Some("the body's kind is \"markdown\"")
    } else if changes_unread(|access| field.allow.contains(&access)) {
        Some("what agents can create or write must also allow \"read\"")
    } else {
        None
    }
}

/// An exact replacement in a field that can't be read would reveal it, one guess at a time.
fn changes_unread(allows: impl Fn(Allow) -> bool) -> bool {
    (allows(Allow::Create) || allows(Allow::Write)) && !allows(Allow::Read)
}

fn overlap(one: &ContentType, other: &ContentType) -> bool {
    one.folder_parts().map(str::to_lowercase).eq(other.folder_parts().map(str::to_lowercase))
        && one.extensions.iter().any(|a| other.extensions.iter().any(|b| a.eq_ignore_ascii_case(b)))
}
