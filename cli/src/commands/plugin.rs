//! `pressgate plugin`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use shared::{
    command::{ChangePlugin, Command, InstalledPlugin, Nothing},
    ids::PluginName,
};

use crate::{
    gateway::Target,
    plugin::{self, SigningKey},
    terminal::Format,
};

#[derive(clap::Args)]
pub struct Plugin {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a publisher's key, and print the public half that owners trust
    Keygen {
        /// A new file for the secret half
        file: PathBuf,
    },
    /// Check a manifest, and write it with a signature beside itself as NAME.plugin.json
    Sign {
        /// The manifest, in TOML
        manifest: PathBuf,
        /// The file that keygen wrote
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
    },
    /// Show what a signed plugin asks for, then install and enable it
    Install {
        /// A NAME.plugin.json
        file: PathBuf,
    },
    /// Replace a plugin with a later version, keeping its records
    Upgrade {
        /// A NAME.plugin.json
        file: PathBuf,
    },
    /// Serve a disabled plugin again
    Enable {
        /// The plugin's name
        name: PluginName,
    },
    /// Stop serving a plugin, and withdraw it from the public copy. Its records stay
    Disable {
        /// The plugin's name
        name: PluginName,
    },
    /// List the site's plugins
    List,
}

impl Plugin {
    pub fn run(self) -> Result<()> {
        let change = match &self.action {
            Action::Keygen { file } => {
                let key = SigningKey::create(file)?.publisher()?;
                note!(
                    "Keep {} secret. Owners trust you by adding this key under [plugins.publishers]:",
                    file.display()
                );
                return self.format.print(&json!({"publisher": key}), &key);
            }
            Action::Sign { manifest, key } => {
                let (file, artifact) = plugin::sign(manifest, &SigningKey::read(key)?)?;
                let signed = json!({"file": file, "digest": artifact.digest()});
                return self.format.print(&signed, format!("Wrote {}", file.display()));
            }
            Action::List => return self.list(),
            Action::Install { file } => ChangePlugin::Install(shown(file)?),
            Action::Upgrade { file } => ChangePlugin::Upgrade(shown(file)?),
            Action::Enable { name } => ChangePlugin::Enable(name.clone()),
            Action::Disable { name } => ChangePlugin::Disable(name.clone()),
        };
        self.format.message(self.target.site()?.perform(&Command::ChangePlugin(Box::new(change)))?)
    }

    fn list(&self) -> Result<()> {
        let plugins: Vec<InstalledPlugin> = self.target.site()?.ask(&Command::ListPlugins(Nothing {}))?;
        self.format.list(plugins, ["plugin", "version", "publisher", "state", "records"], |plugin| {
            let state = match (plugin.enabled, &plugin.publisher) {
                (false, _) => "disabled",
                (true, None) => "not trusted",
                (true, Some(_)) => "enabled",
            };
            let (name, version) = (plugin.provenance.plugin.to_string(), plugin.provenance.version.to_string());
            [name, version, plugin.publisher.unwrap_or_default(), state.to_owned(), plugin.records.to_string()]
        })
    }
}

fn shown(file: &std::path::Path) -> Result<shared::plugin::Artifact> {
    let artifact = plugin::read(file)?;
    artifact.checked_manifest()?.in_words().iter().for_each(|asked| note!("- {asked}"));
    Ok(artifact)
}
