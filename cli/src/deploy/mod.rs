//! `pressgate deploy`: from the binding files to Workers on Cloudflare.

mod binding_file;
mod environment;
mod keys;
mod rollout;
mod rules;
mod settings;
mod storage;
mod templates;
mod wrangler;

use std::{
    io::{self, IsTerminal as _},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use shared::ids::TenantId;

use self::{
    environment::Environment,
    keys::Secrets,
    rollout::{IDENTITY_CLIENT_SECRET, Rollout, Selection, secret_from_environment},
    settings::Variable,
    wrangler::Wrangler,
};
use crate::{
    gateway::Origin,
    package::{Package, Worker},
    terminal::{Format, print_json},
};

#[derive(clap::Args)]
pub struct Deploy {
    /// Only this Worker [default: all three]
    worker: Option<Worker>,
    /// An installation of its own, with its own Workers, storage and keys
    #[arg(long = "env", value_name = "NAME", default_value = templates::PRODUCTION, value_parser = parse_environment)]
    environment: String,
    /// Where each environment has a folder of binding files
    #[arg(long, default_value = ".pressgate")]
    dir: PathBuf,
    /// Set one of the private gateway's variables in its file
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<Variable>,
    /// Store the environment variable NAME as a secret: IDENTITY_CLIENT_SECRET, or a tenant's
    #[arg(long = "secret", value_name = "NAME", value_parser = parse_secret)]
    secrets: Vec<String>,
    /// Start an environment in which each tenant has a Worker of its own. It needs Workers for Platforms
    #[arg(long)]
    isolated: bool,
    /// In the isolated profile, add this tenant if it is new, and deploy no other
    #[arg(long = "tenant", value_name = "ID")]
    tenants: Vec<TenantId>,
    /// Only write and check the binding files. It needs no account
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Summary<'a> {
    environment: &'a str,
    folder: &'a Path,
    dry_run: bool,
    workers: Vec<&'a str>,
    /// Variables that are still blank.
    missing: Vec<&'a str>,
    console: Option<Origin>,
    public: Option<Origin>,
}

impl Deploy {
    pub fn run(self) -> Result<()> {
        let package = Package::find()?;
        let folder = self.dir.join(&self.environment);
        let mut environment = Environment::open(&package, folder, &self.environment, self.isolated, &self.tenants)?;
        settings::set(&mut environment.private, &self.variables)?;
        let claimed = settings::route(&mut environment)?;
        rules::check(&environment)?;
        let selection = Selection { worker: self.worker, tenants: &self.tenants };
        let (for_gateway, for_tenants) = self.given_secrets(&selection, &environment)?;

        let _lock = environment.stage(&package)?;
        environment.save()?;
        claimed.iter().for_each(|domain| note!("The files now claim {domain}, in place of whatever serves it."));
        let wrangler = Wrangler::new(&package, &environment)?;
        if self.dry_run {
            selection.files(&environment).try_for_each(|file| wrangler.rehearse(file))?;
        } else {
            check_ready(&environment, &selection, &claimed)?;
            Rollout { wrangler: &wrangler, selection: &selection, for_gateway, for_tenants }.run(&mut environment)?;
        }
        self.report(&environment, &selection)
    }

    /// The private gateway's, and the tenants'.
    fn given_secrets(&self, selection: &Selection, environment: &Environment) -> Result<(Secrets, Secrets)> {
        let given = self.secrets.iter().map(|name| secret_from_environment(name)).collect::<Result<Secrets>>()?;
        let (for_gateway, for_tenants): (Secrets, Secrets) =
            given.into_iter().partition(|(name, _)| name == IDENTITY_CLIENT_SECRET);
        let tenants = selection.files(environment).filter(|file| file.worker == Worker::Tenant).count();
        ensure!(for_gateway.is_empty() || selection.has(Worker::Private), "that secret is the private gateway's");
        ensure!(for_tenants.is_empty() || tenants > 0, "that secret is a tenant's");
        ensure!(for_tenants.is_empty() || tenants == 1, "say whose secret that is, with one --tenant");
        Ok((for_gateway, for_tenants))
    }

    fn report(&self, environment: &Environment, selection: &Selection) -> Result<()> {
        let summary = Summary {
            environment: &environment.name,
            folder: &environment.folder,
            dry_run: self.dry_run,
            workers: selection.files(environment).map(|file| file.name()).collect(),
            missing: settings::missing(&environment.private),
            console: settings::origin(&environment.private, "ORIGIN")?,
            public: settings::origin(&environment.private, "PUBLIC_ORIGIN")?,
        };
        if self.format.json {
            return print_json(&summary);
        }
        let (workers, folder) = (summary.workers.join(", "), summary.folder.display());
        if self.dry_run {
            say!("Would deploy {workers}. Review their files in {folder}")?;
            return summary.missing.iter().try_for_each(|name| say!("- {name} is still to be set"));
        }
        say!("Deployed {workers}. Commit {folder}, which holds no secret")?;
        let urls: String = summary.console.iter().chain(&summary.public).map(|origin| format!(" {origin}")).collect();
        if urls.is_empty() { Ok(()) } else { say!("Next: pressgate doctor{urls}") }
    }
}

fn check_ready(environment: &Environment, selection: &Selection, claimed: &[String]) -> Result<()> {
    let missing = settings::missing(&environment.private);
    ensure!(
        missing.is_empty() || !selection.has(Worker::Private),
        "set {} in {}, or with --var",
        missing.join(", "),
        environment.private.path.display()
    );
    ensure!(
        claimed.is_empty() || (io::stdin().is_terminal() && io::stderr().is_terminal()),
        "without a terminal, wrangler takes a domain over without asking. Review {}, and run this again",
        environment.folder.display()
    );
    Ok(())
}

fn parse_environment(name: &str) -> Result<String> {
    let slug = name.parse::<TenantId>().ok().context("write 1 to 40 lower-case letters, digits and inner hyphens")?;
    Ok(slug.to_string())
}

fn parse_secret(name: &str) -> Result<String> {
    ensure!(!keys::is_key(name), "`deploy` makes that key, and never replaces it");
    ensure!(name == IDENTITY_CLIENT_SECRET || !name.starts_with("IDENTITY_"), "that is a variable. Use --var");
    settings::parse_name(name)
}
