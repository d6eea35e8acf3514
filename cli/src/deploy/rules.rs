//! What no edit of a binding file may undo: the separation of the Workers, and of environments.

use anyhow::{Context as _, Result, bail, ensure};

use super::{
    binding_file::{BindingFile, place},
    environment::Environment,
    storage::is_id,
    templates::{prefix, tenant_of, tenant_script},
};
use crate::package::Worker;

/// Naming what is harmless, not what is harmful, covers kinds of binding that do not exist yet.
const PUBLIC_KEYS: [&str; 11] = [
    "name",
    "main",
    "compatibility_date",
    "observability",
    "kv_namespaces",
    "ratelimits",
    "account_id",
    "route",
    "routes",
    "workers_dev",
    "preview_urls",
];

pub fn check(environment: &Environment) -> Result<()> {
    environment.files().try_for_each(|file| {
        let of_its_own = || match file.worker {
            Worker::Public => check_public(file),
            Worker::Tenant => check_tenant(file, environment),
            Worker::Private => check_private(file, environment),
        };
        of_its_own()
            .and_then(|()| check_any(file, environment))
            .with_context(|| format!("refusing {}", file.path.display()))
    })
}

fn check_public(file: &BindingFile) -> Result<()> {
    const RULE: &str = "the public gateway may have PUBLIC_CONTENT, PUBLIC_RATE and its routes, and nothing else";
    let extra: Vec<_> = file.keys("").filter(|key| !PUBLIC_KEYS.contains(key)).collect();
    ensure!(extra.is_empty(), "{RULE}. Remove {}", extra.join(", "));
    for (list, key, only) in [("kv_namespaces", "binding", "PUBLIC_CONTENT"), ("ratelimits", "name", "PUBLIC_RATE")] {
        let is_alone = file.text(&format!("/{list}/0/{key}")) == only && file.get(&format!("/{list}/1")).is_null();
        ensure!(is_alone, "{RULE}. {list} must hold {only} alone");
    }
    Ok(())
}

fn check_tenant(file: &BindingFile, environment: &Environment) -> Result<()> {
    let is_closed = ["/workers_dev", "/preview_urls"].iter().all(|place| file.get(place) == false);
    let has_route = file.keys("").any(|key| key == "route" || key == "routes");
    ensure!(is_closed && !has_route, "a tenant has no address: no routes, and workers_dev and preview_urls false");

    let ids = environment.files().map(|other| other.text(place::KV_ID)).filter(|id| is_id(id));
    ensure!(ids.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]), "every PUBLIC_CONTENT must have one id");

    let owner = file.path.file_name().and_then(|name| tenant_of(name.to_str()?));
    ensure!(file.tenant() == owner, "TENANT_ID must be the tenant that the file's own name has");
    let expected = owner.map_or(environment.private.text(place::TENANT_SCRIPT).to_owned(), |id| tenant_script(&id));
    ensure!(file.name() == expected, "the private gateway looks for a Worker named {expected}");
    Ok(())
}

fn check_private(file: &BindingFile, environment: &Environment) -> Result<()> {
    ensure!(file.get("/kv_namespaces").is_null(), "the private gateway must not read KV, which others can write");
    ensure!(file.name() != environment.public.name(), "the gateways must have different names");
    Ok(())
}

fn check_any(file: &BindingFile, environment: &Environment) -> Result<()> {
    let is_secret = |name: &&str| name.contains("KEY") || name.contains("SECRET") || name.starts_with("PROVIDERS_");
    if let Some(name) = file.keys("/vars").find(is_secret) {
        bail!("{name} is a secret, and a variable would expose and replace it. Use --secret");
    }
    ensure!(
        file.get("/account_id") == environment.public.get("/account_id"),
        "every file must have one account_id, or none"
    );

    // A folder that was copied from another environment would deploy over that one.
    let (name, prefix) = (&environment.name, prefix(&environment.name));
    ensure!(
        file.tenant().is_some() || file.name().starts_with(&prefix),
        "the name of a Worker in {name} begins with {prefix}"
    );
    ensure!(file.worker == Worker::Public || file.variable("ENVIRONMENT") == name, "ENVIRONMENT must be {name}");
    Ok(())
}
