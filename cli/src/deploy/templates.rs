//! The binding files as this version would write them for one environment.

use std::{fs, path::Path};

use anyhow::{Context as _, Result};
use shared::{digest::Digest, ids::TenantId};
use toml_edit::Array;

use super::{
    binding_file::{BindingFile, place},
    keys::GRANT_PUBLIC_KEYS,
};
use crate::package::{Package, Worker};

pub const PRODUCTION: &str = "production";

/// What belongs to the Workers' code, and so changes with it. The rest of a file is its user's.
const FOLLOWS_THE_CODE: [&str; 6] =
    ["main", "compatibility_date", "compatibility_flags", "migrations", "secrets", "triggers"];

pub struct Templates<'a> {
    pub package: &'a Package,
    pub folder: &'a Path,
    pub environment: &'a str,
    pub is_isolated: bool,
}

impl Templates<'_> {
    /// The file in the folder, brought up to date, or else a new one.
    pub fn open(&self, worker: Worker, tenant: Option<&TenantId>) -> Result<BindingFile> {
        let template = self.write_out(worker, tenant)?;
        if !template.path.exists() {
            return Ok(template);
        }
        let mut file = BindingFile::read(worker, &template.path)?;
        FOLLOWS_THE_CODE.iter().try_for_each(|key| file.follow(&template, key))?;
        Ok(file)
    }

    fn write_out(&self, worker: Worker, tenant: Option<&TenantId>) -> Result<BindingFile> {
        let profile = if self.is_isolated && worker != Worker::Public { "isolated" } else { "" };
        let source = self.package.bindings().join(profile).join(file_name(worker, None));
        let text = fs::read_to_string(&source).with_context(|| format!("cannot read {}", source.display()))?;
        let text = text.replace("\"pressgate-", &format!("\"{}", prefix(self.environment)));
        let mut file = BindingFile::new(worker, self.folder.join(file_name(worker, tenant)), &text)?;
        file.set("/main", format!("build/{worker}/index.js"))?;
        // A preview URL would keep an old version running on the live data.
        file.set("/preview_urls", false)?;
        if worker != Worker::Tenant {
            file.set("/ratelimits/0/namespace_id", rate_limit_namespace(file.name())?)?;
        }
        if worker != Worker::Public {
            file.set("/vars/ENVIRONMENT", self.environment)?;
        }
        if worker == Worker::Private {
            file.set("/d1_databases/0/migrations_dir", "build/migrations")?;
        }
        if let Some(tenant) = tenant {
            file.set(place::NAME, tenant_script(tenant))?;
            file.set("/vars/TENANT_ID", tenant.as_str())?;
            file.set("/secrets/required", Array::from_iter([GRANT_PUBLIC_KEYS]))?;
        }
        Ok(file)
    }
}

/// Limiters in one account share their counts if they share this number.
fn rate_limit_namespace(worker_name: &str) -> Result<String> {
    Ok(u32::from_str_radix(&Digest::of(worker_name).as_str()[..7], 16)?.to_string())
}

/// What the names of an environment's Workers and storage begin with.
pub fn prefix(environment: &str) -> String {
    if environment == PRODUCTION { "pressgate-".to_owned() } else { format!("pressgate-{environment}-") }
}

/// The name that the gateway looks for in its environment's dispatch namespace.
pub fn tenant_script(tenant: &TenantId) -> String {
    format!("pressgate-tenant-{tenant}")
}

pub fn file_name(worker: Worker, tenant: Option<&TenantId>) -> String {
    let tenant = tenant.map(|tenant| format!(".{tenant}")).unwrap_or_default();
    format!("{worker}{tenant}.wrangler.toml")
}

/// Whose file this is, in the isolated profile.
pub fn tenant_of(file_name: &str) -> Option<TenantId> {
    file_name.strip_prefix("tenant.")?.strip_suffix(".wrangler.toml")?.parse().ok()
}
