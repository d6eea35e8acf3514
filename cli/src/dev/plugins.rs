//! Gives the local site the signed plugins in its folder.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use shared::{
    command::{ChangePlugin, Command, InstalledPlugin, Nothing},
    plugin::{EntryKind, PluginManifest, UsePlugin},
    policy::Policy,
};

use crate::{folder::read_text, gateway::RemoteSite, plugin};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    tool: String,
    arguments: Box<RawValue>,
}

/// One that was disabled in an earlier run stays so.
pub fn install(site: &RemoteSite, policy: &Policy, folder: &Path) -> Result<()> {
    for file in plugin::signed_files(folder) {
        let artifact = plugin::read(&file)?;
        if !policy.plugins.trusts(&artifact.publisher) {
            note!("Leaving out {}: its publisher is not under [plugins.publishers]", file.display());
            continue;
        }
        let manifest = artifact.checked_manifest()?;
        let installed: Vec<InstalledPlugin> = site.ask(&Command::ListPlugins(Nothing {}))?;
        let is_new = installed.iter().all(|plugin| plugin.provenance.plugin != manifest.name);
        let change = if is_new { ChangePlugin::Install(artifact) } else { ChangePlugin::Upgrade(artifact) };
        let done = site.perform(&Command::ChangePlugin(Box::new(change)));
        note!("{}", done.with_context(|| format!("cannot install {}", file.display()))?);
        let examples = folder.join("examples.json");
        if is_new && examples.exists() {
            make_examples(site, &manifest, &examples).with_context(|| examples.display().to_string())?;
        }
    }
    Ok(())
}

fn make_examples(site: &RemoteSite, manifest: &PluginManifest, file: &Path) -> Result<()> {
    for Example { tool, arguments } in serde_json::from_str::<Vec<_>>(&read_text(file)?)? {
        let call = UsePlugin::named(EntryKind::Tool, &tool, arguments.get());
        let call = call.with_context(|| format!("{tool} is not of the form PLUGIN__TOOL"))?;
        if call.plugin == manifest.name {
            let operation = manifest.entry(&call).and_then(|entry| manifest.operation_for(entry));
            let operation = operation.with_context(|| format!("there is no private tool {tool}"))?;
            site.perform(&Command::parse(operation, &serde_json::to_string(&call)?)?)?;
        }
    }
    Ok(())
}
