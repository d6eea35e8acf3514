//! Plans: changes to many pages, read as one diff and saved as one step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Replacement, VersionRef};
use crate::{
    digest::Digest,
    ids::{ItemId, Locale, PagePath, PlanId, TypeName},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreatePlan {
    /// Why, in a sentence. It is kept with the change.
    pub intent: String,
    /// Your model's name.
    pub model: Option<String>,
    /// New pages, as in create_draft.
    pub create: Option<Vec<CreateStep>>,
    /// Edits, as in edit_content.
    pub edit: Option<Vec<EditStep>>,
    /// Give pages new paths. Their old URLs redirect, and links to them are updated.
    #[serde(rename = "move")]
    pub moves: Option<Vec<MoveStep>>,
    /// Replace text in every writable field of every page, except in code that runs and in link targets.
    pub replace_all: Option<ReplaceAll>,
    /// Take back what each of these versions changed, keeping later edits.
    pub undo: Option<Vec<VersionRef>>,
    /// Undo all that an applied plan changed.
    pub undo_plan: Option<PlanId>,
    /// Change each page's live version, so that the plan can go live without anyone's unfinished drafts.
    pub quick_fix: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateStep {
    #[serde(rename = "type")]
    pub type_name: TypeName,
    pub path: Option<PagePath>,
    pub fields: Map<String, Value>,
    /// Lets this plan's pages refer to the new one before it has an id: write `@` and this key in a reference field.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditStep {
    pub id: ItemId,
    pub expected_version: u32,
    pub set: Option<Map<String, Value>>,
    pub replace: Option<Vec<Replacement>>,
    pub allow_shrink: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveStep {
    pub id: ItemId,
    pub expected_version: u32,
    /// The new file path, in the same type's folder.
    pub path: PagePath,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplaceAll {
    /// Matched in exact case, as whole words. Text with a `/` is matched in link targets too.
    pub old: String,
    pub new: String,
    /// Also match inside longer words.
    pub inside_words: Option<bool>,
    #[serde(rename = "type")]
    pub type_name: Option<TypeName>,
    pub locale: Option<Locale>,
    /// Only paths that start with this.
    pub folder: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplyPlan {
    pub plan_id: PlanId,
    /// From create_plan: you apply exactly what you were shown.
    pub digest: Digest,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadProvenance {
    /// Only these.
    pub plan_ids: Option<Vec<PlanId>>,
    pub cursor: Option<String>,
}
