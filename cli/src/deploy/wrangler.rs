//! Runs wrangler, which holds the Cloudflare login and makes every call.

use std::{
    collections::BTreeSet,
    io::{self, Write as _},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{binding_file::BindingFile, environment::Environment, keys::Secrets};
use crate::package::Package;

/// Each would send a call to another Worker than its file names, or change what wrangler prints.
const OVERRIDES: [&str; 4] = ["CLOUDFLARE_ENV", "WRANGLER_CI_OVERRIDE_NAME", "WRANGLER_CI_MATCH_TAG", "WRANGLER_LOG"];

pub struct Wrangler<'a> {
    package: &'a Package,
    folder: PathBuf,
    gateway: PathBuf,
    dispatch_namespace: Option<String>,
}

/// What wrangler complained of.
#[derive(Debug)]
struct Complaint(String);

impl std::fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

fn complains(error: &anyhow::Error, of: &str) -> bool {
    error.downcast_ref::<Complaint>().is_some_and(|Complaint(text)| text.contains(of))
}

/// Whether an upload was refused for want of a secret that its file requires.
pub fn lacks_a_secret(error: &anyhow::Error) -> bool {
    complains(error, "required secrets have not been set")
}

impl<'a> Wrangler<'a> {
    pub fn new(package: &'a Package, environment: &Environment) -> Result<Self> {
        Ok(Self {
            package,
            folder: environment.folder.clone(),
            gateway: std::path::absolute(&environment.private.path)?,
            dispatch_namespace: environment.dispatch_namespace().map(str::to_owned),
        })
    }

    /// Runs a command on the private gateway's file, and returns what it prints.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        quietly(self.command(arguments, &self.gateway)?, arguments, &[])
    }

    /// `None` if the Worker has never been deployed.
    pub fn secret_names(&self, worker: &str) -> Result<Option<BTreeSet<String>>> {
        #[derive(Deserialize)]
        struct Secret {
            name: String,
        }
        let printed = match self.run(&["secret", "list", "--name", worker]) {
            Err(error) if complains(&error, &format!("Worker \"{worker}\" not found.")) => return Ok(None),
            printed => printed?,
        };
        let secrets: Vec<Secret> = serde_json::from_str(&printed)?;
        Ok(Some(secrets.into_iter().map(|secret| secret.name).collect()))
    }

    pub fn has_dispatch_namespace(&self, name: &str) -> bool {
        // An account without Workers for Platforms gets an error of its own.
        self.run(&["dispatch-namespace", "get", name]).is_ok()
    }

    /// Stores them all or none, on an empty Worker if the gateway has never been deployed.
    pub fn store_gateway_secrets(&self, secrets: &Secrets) -> Result<()> {
        let arguments = ["secret", "bulk"];
        quietly(self.command(&arguments, &self.gateway)?, &arguments, &serde_json::to_vec(secrets)?).map(drop)
    }

    pub fn rehearse(&self, file: &BindingFile) -> Result<()> {
        let mut command = self.deploy_command(file)?;
        command.arg("--dry-run");
        quietly(command, &["deploy", "--dry-run"], &[]).map(drop)
    }

    /// Uploads a Worker together with these secrets. It keeps those that it has.
    pub fn deploy(&self, file: &BindingFile, secrets: &Secrets) -> Result<()> {
        // Only its owner can read a temporary file.
        let (secrets_file, record) = (NamedTempFile::new()?, NamedTempFile::new()?);
        serde_json::to_writer(&secrets_file, secrets)?;
        let mut command = self.deploy_command(file)?;
        command.arg("--secrets-file").arg(secrets_file.path()).env("WRANGLER_OUTPUT_FILE_PATH", record.path());
        if file.tenant().is_some() {
            quietly(command, &["deploy"], &[])?;
        } else {
            // On the terminal, it asks before it takes over a domain or undoes a change made in the dashboard.
            ensure!(command.stdout(io::stderr()).status()?.success(), "`wrangler deploy` failed for {}", file.name());
        }
        // It also ends well when its question is answered with no.
        let record = io::read_to_string(&record)?;
        let mut entries = record.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        ensure!(
            entries.any(|entry| entry["type"] == "deploy" && entry["bundle_size"].is_object()),
            "{} was not deployed",
            file.name()
        );
        Ok(())
    }

    fn deploy_command(&self, file: &BindingFile) -> Result<Command> {
        let mut command = self.command(&["deploy"], &std::path::absolute(&file.path)?)?;
        let namespace = self.dispatch_namespace.iter().filter(|_| file.tenant().is_some());
        command.args(namespace.flat_map(|name| ["--dispatch-namespace", name]));
        Ok(command)
    }

    fn command(&self, arguments: &[&str], config: &Path) -> Result<Command> {
        let mut command = self.package.wrangler()?;
        command.args(arguments).arg("--config").arg(config).current_dir(&self.folder);
        // Its banner comes with a look for a newer version than the one that this is tested with.
        command.env("WRANGLER_HIDE_BANNER", "true");
        for name in OVERRIDES {
            command.env_remove(name);
        }
        Ok(command)
    }
}

fn quietly(mut command: Command, arguments: &[&str], input: &[u8]) -> Result<String> {
    command.env("FORCE_COLOR", "0").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot run node")?;
    // If it has stopped reading, its status says why.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
        let error = anyhow::Error::msg(Complaint(complaint));
        return Err(error.context(format!("`wrangler {}` failed", arguments.join(" "))));
    }
    Ok(String::from_utf8(output.stdout)?)
}
