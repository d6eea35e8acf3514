//! Installing, upgrading, enabling and disabling a plugin.

use shared::{
    command::ChangePlugin, ids::PluginName, limits::PLUGINS_PER_SITE, plugin::Artifact, policy::Consent, refuse,
};

use super::{Plugin, is_signed};
use crate::{
    error::Result,
    guard::{Action, Description, Performed, Permit},
    public_copy::{self, Earlier},
};

pub struct PluginChange {
    verb: &'static str,
    before: Option<Plugin>,
    after: Plugin,
}

impl PluginChange {
    pub fn prepare(permit: &Permit, call: &ChangePlugin) -> Result<Self> {
        let switched = |verb, name, is_enabled| -> Result<Self> {
            let before = installed(permit, name)?;
            Ok(Self { verb, after: Plugin { is_enabled, ..before.clone() }, before: Some(before) })
        };
        let change = match call {
            ChangePlugin::Install(artifact) => Self::install(permit, verified(artifact)?)?,
            ChangePlugin::Upgrade(artifact) => Self::upgrade(permit, verified(artifact)?)?,
            ChangePlugin::Enable(name) => switched("Enable", name, true)?,
            ChangePlugin::Disable(name) => return switched("Disable", name, false),
        };
        if change.after.publisher(permit.policy).is_none() {
            refuse!(
                Forbidden,
                "the site does not trust this plugin's publisher. If you do, add the key {} under [plugins.publishers] \
                 in pressgate.toml, and apply it",
                change.after.artifact.publisher
            );
        }
        Ok(change)
    }

    fn install(permit: &Permit, after: Plugin) -> Result<Self> {
        let (name, plugins) = (&after.manifest.name, Plugin::all(permit.db, permit.site)?);
        let before = plugins.iter().find(|plugin| plugin.manifest.name == *name).cloned();
        match &before {
            Some(before) if before.artifact != after.artifact => {
                refuse!(
                    Conflict,
                    "version {} of {name} is installed. Use `pressgate plugin upgrade`",
                    before.manifest.version
                )
            }
            None if plugins.len() >= PLUGINS_PER_SITE => {
                refuse!(Conflict, "a site has at most {PLUGINS_PER_SITE} plugins")
            }
            _ => Ok(Self { verb: "Install", before, after }),
        }
    }

    fn upgrade(permit: &Permit, new: Plugin) -> Result<Self> {
        let old = installed(permit, &new.manifest.name)?;
        let (name, version) = (&old.manifest.name, old.manifest.version);
        if new.manifest.version <= version && new.artifact != old.artifact {
            refuse!(Conflict, "version {version} of {name} is installed, and an upgrade must have a higher one");
        }
        // Else one trusted publisher could take over another's records.
        if new.artifact.publisher != old.artifact.publisher && old.publisher(permit.policy).is_some() {
            refuse!(Forbidden, "another publisher signed the installed {name}. To change keys, stop trusting that one");
        }
        for (collection, was) in &old.manifest.collections {
            let Some(is) = new.manifest.collections.get(collection).filter(|is| is.personal || !was.personal) else {
                refuse!(Conflict, "an upgrade must keep the collection {collection}, and keep it personal if it is");
            };
            let mut fields = was.fields.iter();
            if let Some((field, _)) =
                fields.find(|(name, was)| is.fields.get(*name).is_none_or(|is| is.kind != was.kind))
            {
                refuse!(Conflict, "an upgrade must keep the field {field} of {collection}, and its kind");
            }
        }
        Ok(Self { verb: "Upgrade", after: Plugin { is_enabled: old.is_enabled, ..new }, before: Some(old) })
    }

    fn keeps_the_artifact(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.artifact == self.after.artifact)
    }
}

fn verified(artifact: &Artifact) -> Result<Plugin> {
    if !is_signed(artifact) {
        refuse!(Forbidden, "the signature does not match: the plugin has changed since its publisher signed it");
    }
    Ok(Plugin { manifest: artifact.checked_manifest()?, artifact: artifact.clone(), is_enabled: true })
}

fn installed(permit: &Permit, name: &PluginName) -> Result<Plugin> {
    match Plugin::find(permit.db, permit.site, name)? {
        Some(plugin) => Ok(plugin),
        None => refuse!(NotFound, "the site has no plugin named {name}. Use `pressgate plugin install`"),
    }
}

impl Action for PluginChange {
    fn consent(&self, _: &Permit) -> Consent {
        if self.keeps_the_artifact() && !self.after.is_enabled { Consent::Client } else { Consent::Person }
    }

    fn title(&self) -> String {
        format!("{} the plugin {}, version {}", self.verb, self.after.manifest.name, self.after.manifest.version)
    }

    fn state(&self) -> String {
        format!("{:?}", self.before.as_ref().map(|before| (before.artifact.digest(), before.is_enabled)))
    }

    fn is_moot(&self) -> bool {
        self.keeps_the_artifact()
            && self.before.as_ref().is_some_and(|before| before.is_enabled == self.after.is_enabled)
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let Plugin { manifest, artifact, .. } = &self.after;
        let publisher = self.after.publisher(permit.policy).unwrap_or_default();
        let mut details = vec![
            manifest.description.clone(),
            format!("Signed by {publisher}. Its digest is {}.", artifact.digest().as_str()),
        ];
        let known =
            self.before.as_ref().filter(|_| !self.keeps_the_artifact()).map(|before| before.manifest.in_words());
        let mark = |asked: String| match &known {
            Some(known) if !known.contains(&asked) => format!("New or changed: {asked}"),
            _ => asked,
        };
        details.extend(manifest.in_words().into_iter().map(mark));
        Ok(Description { details, ..Description::default() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        if !self.is_moot() {
            self.after.save(permit)?;
            super::records::forget_terms(permit)?;
            let name = Some(&self.after.manifest.name);
            public_copy::plugins_changed(permit.db, permit.site, name, Earlier::MustNotBeServed, permit.now)?;
        }
        let state = if self.after.is_enabled { "enabled" } else { "disabled, and keeps its records" };
        Ok(format!("Version {} of {} is {state}.", self.after.manifest.version, self.after.manifest.name).into())
    }
}
