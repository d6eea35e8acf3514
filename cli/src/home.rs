//! Where the command keeps files for its user, and for nobody else.

use std::{
    fs::DirBuilder,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};

pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("PRESSGATE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::data_local_dir()?.join("pressgate"))).context("set PRESSGATE_HOME to a folder")
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).with_context(|| format!("cannot create {}", path.display()))
}
