//! `[generation]`: how a model drafts an issue from a topic.

use serde::{Deserialize, Serialize};

use super::{Allow, Kind, Policy};
use crate::ids::{FieldName, TypeName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generation {
    pub topic_type: TypeName,
    pub issue_type: TypeName,
    /// The issue's field that names its topic.
    pub topic_field: FieldName,
    /// The topic's field that lists what to write from.
    pub sources_field: FieldName,
    /// The topic's field that lists terms to use as they are defined.
    pub glossary_field: Option<FieldName>,
    /// The house style, as the model is told it.
    pub instructions: String,
    /// How many accepted sources a topic needs.
    pub min_sources: usize,
    /// A shorter issue fails the quality check.
    pub min_words: usize,
    /// The most that the model may write.
    pub max_tokens: u32,
}

impl Generation {
    pub(super) fn fault(&self, policy: &Policy) -> Option<&'static str> {
        let (Some(topic), Some(issue)) = (policy.types.get(&self.topic_type), policy.types.get(&self.issue_type))
        else {
            return Some("`topic_type` and `issue_type` must name types");
        };
        let is_list = |name: &FieldName| {
            topic.allows_field(name.as_str(), Allow::Read) && topic.fields[name].kind == Kind::References
        };
        let set_by_the_job = [FieldName::TITLE, FieldName::BODY, self.topic_field.as_str()];
        if !is_list(&self.sources_field) || !self.glossary_field.iter().all(is_list) {
            Some(
                "`sources_field` and `glossary_field` must name readable fields of the topic, of the kind \"references\"",
            )
        } else if !set_by_the_job.iter().all(|name| issue.allows_field(name, Allow::Create)) {
            Some("the issue's title, body and `topic_field` must allow \"create\"")
        } else if issue.fields[&self.topic_field].kind != Kind::Reference {
            Some("`topic_field` must be of the kind \"reference\"")
        } else if issue.records.is_none() {
            Some("`issue_type` needs `records`, so that issues are numbered")
        } else if self.min_sources == 0 || self.max_tokens == 0 {
            Some("`min_sources` and `max_tokens` must be at least 1")
        } else {
            None
        }
    }
}
