//! The steps of a deployment. Each finds what an earlier run has done, so a failure at any of them
//! is mended by running again.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail, ensure};
use shared::ids::TenantId;

use super::{
    binding_file::{BindingFile, place},
    environment::Environment,
    keys::{GRANT_PUBLIC_KEYS, GRANT_SIGNING_KEY, Keys, Secrets},
    settings, storage,
    templates::prefix,
    wrangler::{Wrangler, lacks_a_secret},
};
use crate::package::Worker;

pub const IDENTITY_CLIENT_SECRET: &str = "IDENTITY_CLIENT_SECRET";

/// Which Workers a run is for.
pub struct Selection<'a> {
    pub worker: Option<Worker>,
    pub tenants: &'a [TenantId],
}

impl Selection<'_> {
    pub fn has(&self, worker: Worker) -> bool {
        self.worker.is_none_or(|only| only == worker)
    }

    pub fn files<'a>(&self, environment: &'a Environment) -> impl Iterator<Item = &'a BindingFile> {
        let is_named = |tenant: TenantId| self.tenants.is_empty() || self.tenants.contains(&tenant);
        environment.files().filter(move |file| self.has(file.worker) && file.tenant().is_none_or(is_named))
    }
}

pub struct Rollout<'a> {
    pub wrangler: &'a Wrangler<'a>,
    pub selection: &'a Selection<'a>,
    /// The secrets that were given for each side.
    pub for_gateway: Secrets,
    pub for_tenants: Secrets,
}

/// What Cloudflare has of the keys, and lacks.
struct Survey {
    keys: Keys,
    /// Unknown in a dispatch namespace, where wrangler cannot list secrets.
    tenant_has_key: Option<bool>,
}

impl Rollout<'_> {
    pub fn run(mut self, environment: &mut Environment) -> Result<()> {
        let (wrangler, selection) = (self.wrangler, self.selection);
        if selection.worker == Some(Worker::Public) {
            storage::provide_kv(environment, wrangler)?;
            return self.deploy(&environment.public);
        }
        let survey = self.survey(environment)?;
        if selection.has(Worker::Tenant) {
            storage::provide_kv(environment, wrangler)?;
        }
        if selection.has(Worker::Private) {
            storage::provide_d1(environment, wrangler)?;
        }
        if let Some(name) = environment.dispatch_namespace() {
            storage::provide_dispatch_namespace(name, wrangler)?;
        }
        if !survey.keys.new.is_empty() {
            note!("Making the keys…");
            wrangler.store_gateway_secrets(&survey.keys.new)?;
        }
        selection.files(environment).try_for_each(|file| match file.worker {
            Worker::Tenant => self.deploy_tenant(file, &survey),
            Worker::Public | Worker::Private => self.deploy(file),
        })
    }

    /// Changes nothing, and refuses what would leave the Workers unable to talk.
    fn survey(&mut self, environment: &Environment) -> Result<Survey> {
        note!("Looking at what is deployed…");
        let gateway = &environment.private;
        let held = self.wrangler.secret_names(gateway.name())?.unwrap_or_default();
        if self.selection.has(Worker::Private) {
            self.check_gateway(gateway, &held)?;
        }
        let keys = Keys::beside(&held)?;
        if !keys.has_new_pair() && !storage::is_id(gateway.text(place::D1_ID)) {
            self.check_profile(environment)?;
        }
        let tenant_has_key = match (environment.dispatch_namespace(), &environment.tenants[..]) {
            (None, [tenant]) => {
                let has_key =
                    self.wrangler.secret_names(tenant.name())?.is_some_and(|held| held.contains(GRANT_PUBLIC_KEYS));
                ensure!(!(has_key && keys.has_new_pair()), orphaned_key(tenant));
                ensure!(has_key || self.selection.has(Worker::Tenant), "deploy the tenant first, or all three at once");
                Some(has_key)
            }
            _ => None,
        };
        Ok(Survey { keys, tenant_has_key })
    }

    /// New files for an old installation must not turn its gateway away from its tenants.
    fn check_profile(&self, environment: &Environment) -> Result<()> {
        let prefix = prefix(&environment.name);
        let (has_other, how) = match environment.dispatch_namespace() {
            Some(_) => (self.wrangler.secret_names(&format!("{prefix}tenant"))?.is_some(), "without"),
            None => (self.wrangler.has_dispatch_namespace(&format!("{prefix}tenants")), "with"),
        };
        ensure!(
            !has_other,
            "{} is deployed in the other profile. Restore {}, or delete it and run this {how} --isolated",
            environment.name,
            environment.folder.display()
        );
        Ok(())
    }

    fn check_gateway(&mut self, gateway: &BindingFile, held: &BTreeSet<String>) -> Result<()> {
        if let Some(name) = gateway.keys("/vars").find(|name| held.contains(*name)) {
            bail!("the variable {name} in {} would replace the secret of that name", gateway.path.display());
        }
        if settings::is_a_client(gateway) && !held.contains(IDENTITY_CLIENT_SECRET) {
            self.for_gateway.extend([secret_from_environment(IDENTITY_CLIENT_SECRET)?]);
        }
        Ok(())
    }

    fn deploy(&self, file: &BindingFile) -> Result<()> {
        note!("Deploying {}…", file.name());
        let secrets = if file.worker == Worker::Private { &self.for_gateway } else { &Secrets::new() };
        self.wrangler.deploy(file, secrets)
    }

    fn deploy_tenant(&self, file: &BindingFile, Survey { keys, tenant_has_key }: &Survey) -> Result<()> {
        note!("Deploying {}…", file.name());
        if *tenant_has_key != Some(false) {
            match self.wrangler.deploy(file, &self.for_tenants) {
                Err(error) if lacks_a_secret(&error) => {}
                Ok(()) if keys.has_new_pair() => bail!(orphaned_key(file)),
                result => return result,
            }
        }
        let key = match &keys.public {
            Some(key) => (GRANT_PUBLIC_KEYS.to_owned(), Some(key.clone())),
            None => secret_from_environment(GRANT_PUBLIC_KEYS)
                .with_context(|| format!("{GRANT_SIGNING_KEY} was set by hand, so its public key is not known"))?,
        };
        self.wrangler.deploy(file, &self.for_tenants.clone().into_iter().chain([key]).collect())
    }
}

fn orphaned_key(tenant: &BindingFile) -> String {
    format!(
        "{} trusts a {GRANT_SIGNING_KEY} that the private gateway has lost. \
         Delete its secret {GRANT_PUBLIC_KEYS} in Cloudflare's dashboard, and deploy again",
        tenant.name()
    )
}

/// Never an option's value: other users can read a command line.
pub fn secret_from_environment(name: &str) -> Result<(String, Option<String>)> {
    let value = std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    ensure!(value.is_some(), "set the environment variable {name}");
    Ok((name.to_owned(), value))
}
