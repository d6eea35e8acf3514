//! An owner's commands about plugins.

use serde::{Deserialize, Serialize};

use crate::{
    ids::PluginName,
    plugin::{Artifact, Provenance},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum ChangePlugin {
    /// Installs and enables it.
    Install(Artifact),
    /// Keeps its records, and whether it is enabled.
    Upgrade(Artifact),
    Enable(PluginName),
    /// Keeps its records, and withdraws them from the public copy.
    Disable(PluginName),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstalledPlugin {
    #[serde(flatten)]
    pub provenance: Provenance,
    /// What the policy calls its publisher. Absent if the policy no longer trusts that key, and then it is not served.
    pub publisher: Option<String>,
    pub enabled: bool,
    pub records: usize,
}
