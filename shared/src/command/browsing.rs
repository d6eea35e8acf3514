//! Commands that look at content and change nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PageHead;
use crate::ids::{ItemId, Locale, PlanId, SiteName, TypeName};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadSetting {
    pub name: Setting,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Navigation,
    Settings,
    Forms,
    Version,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListContent {
    #[serde(rename = "type")]
    pub type_name: Option<TypeName>,
    /// `draft` pages have changes that are not live.
    pub state: Option<State>,
    pub locale: Option<Locale>,
    /// Only paths that start with this.
    pub folder: Option<String>,
    /// A page's id: list it in every language.
    pub translations_of: Option<ItemId>,
    /// 50 unless set.
    #[schemars(range(min = 1, max = 100))]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Draft,
    Published,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetHistory {
    /// One page. Without it, the whole site's changes, leaving out first imports.
    pub id: Option<ItemId>,
    /// Only changes by this person's address.
    pub author: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetDiff {
    pub id: Option<ItemId>,
    /// Unless set: the live version or, if `to` is set, the one that `to` was made from.
    pub from: Option<u32>,
    /// The current draft unless set.
    pub to: Option<u32>,
    /// Instead of `id`: a whole plan.
    pub plan_id: Option<PlanId>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckContent {
    /// One page. Without it, the whole site.
    pub id: Option<ItemId>,
    /// Only these checks.
    pub checks: Option<Vec<Check>>,
    pub locale: Option<Locale>,
    /// Only paths that start with this.
    pub folder: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    MissingField,
    BrokenLink,
    BrokenAnchor,
    MissingAlt,
    StaleTranslation,
    NotChecked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PreviewContent {
    pub id: ItemId,
    /// The current draft unless set.
    pub version: Option<u32>,
}

/// The path on the private gateway where a member reads a version.
pub fn preview_path(site: &SiteName, id: &ItemId, version: u32) -> String {
    format!("/sites/{site}/pages/{id}?version={version}")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preview {
    pub head: PageHead,
    pub version: u32,
    pub title: String,
    pub url: String,
    pub locale: Option<Locale>,
    /// The readable front matter, each value as text.
    pub fields: Vec<(String, String)>,
    /// The body, rendered. It holds no tag that the page's author wrote, and loads nothing.
    pub html: String,
}
