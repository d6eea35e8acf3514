//! One environment's folder: its binding files, and a copy of the Workers that they name.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use shared::ids::TenantId;
use strum::VariantArray as _;

use super::{
    binding_file::{BindingFile, place},
    templates::{Templates, file_name, tenant_of},
};
use crate::package::{Package, Worker};

pub struct Environment {
    pub name: String,
    pub folder: PathBuf,
    pub public: BindingFile,
    pub private: BindingFile,
    /// One, or in the isolated profile one for each tenant.
    pub tenants: Vec<BindingFile>,
}

impl Environment {
    /// Nothing is written yet. `isolated` chooses the profile of a new environment.
    pub fn open(package: &Package, folder: PathBuf, name: &str, isolated: bool, added: &[TenantId]) -> Result<Self> {
        let gateway = folder.join(file_name(Worker::Private, None));
        let is_isolated = match gateway.exists() {
            true => !BindingFile::read(Worker::Private, &gateway)?.get(place::DISPATCH_NAMESPACE).is_null(),
            false => isolated,
        };
        ensure!(is_isolated || !isolated, "{name} has the self-hosted profile. For the other, choose a new --env");
        ensure!(is_isolated || added.is_empty(), "--tenant is for the isolated profile. Here one Worker has them all");

        let templates = Templates { package, folder: &folder, environment: name, is_isolated };
        let tenants = match is_isolated {
            true => tenants_in(&folder, added)?.iter().map(|id| templates.open(Worker::Tenant, Some(id))).collect(),
            false => templates.open(Worker::Tenant, None).map(|file| vec![file]),
        }?;
        let (public, private) = (templates.open(Worker::Public, None)?, templates.open(Worker::Private, None)?);
        Ok(Self { name: name.to_owned(), folder, public, private, tenants })
    }

    pub fn dispatch_namespace(&self) -> Option<&str> {
        self.private.get(place::DISPATCH_NAMESPACE).as_str()
    }

    /// In the order that they are deployed.
    pub fn files(&self) -> impl Iterator<Item = &BindingFile> {
        [&self.public].into_iter().chain(&self.tenants).chain([&self.private])
    }

    /// The files that bind the published content.
    pub fn kv_holders(&mut self) -> impl Iterator<Item = &mut BindingFile> {
        [&mut self.public].into_iter().chain(&mut self.tenants)
    }

    pub fn save(&mut self) -> Result<()> {
        // The gateway's goes first, since it says which profile the others are in.
        self.private.save()?;
        self.kv_holders().try_for_each(BindingFile::save)
    }

    /// Copies the Workers and migrations in, so that the files name nothing outside their folder.
    /// No other `deploy` uses the folder while the file that this returns is open.
    pub fn stage(&self, package: &Package) -> Result<File> {
        let build = self.folder.join("build");
        fs::create_dir_all(&build).with_context(|| format!("cannot create {}", build.display()))?;
        let lock = File::create(build.join("lock"))?;
        lock.try_lock()
            .ok()
            .with_context(|| format!("another `pressgate deploy` is using {}", self.folder.display()))?;
        let ignored = self.folder.join(".gitignore");
        if !ignored.exists() {
            fs::write(ignored, "/build\n/.wrangler\n")?;
        }
        for worker in Worker::VARIANTS {
            copy_files(&package.build(*worker), &build.join(worker.to_string()), &["js", "wasm"])?;
        }
        copy_files(&package.bindings().join("migrations"), &build.join("migrations"), &["sql"])?;
        Ok(lock)
    }
}

fn tenants_in(folder: &Path, added: &[TenantId]) -> Result<BTreeSet<TenantId>> {
    let known =
        fs::read_dir(folder).into_iter().flatten().filter_map(|entry| tenant_of(entry.ok()?.file_name().to_str()?));
    let tenants: BTreeSet<_> = known.chain(added.iter().cloned()).collect();
    Ok(if tenants.is_empty() { ["default".parse()?].into() } else { tenants })
}

fn copy_files(from: &Path, to: &Path, extensions: &[&str]) -> Result<()> {
    let copy = || {
        if to.exists() {
            fs::remove_dir_all(to)?;
        }
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = PathBuf::from(entry?.file_name());
            if name.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
                fs::copy(from.join(&name), to.join(&name))?;
            }
        }
        std::io::Result::Ok(())
    };
    copy().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
