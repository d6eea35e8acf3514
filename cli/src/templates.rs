//! The starter sites, which are built into the command.

use std::path::Path;

use anyhow::{Context as _, Result};
use include_dir::{Dir, include_dir};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Template {
    Blog,
    Church,
    Editorial,
}

impl Template {
    pub fn write_to(self, folder: &Path) -> Result<()> {
        let files: Dir = match self {
            Self::Blog => include_dir!("$CARGO_MANIFEST_DIR/templates/blog"),
            Self::Church => include_dir!("$CARGO_MANIFEST_DIR/templates/church"),
            Self::Editorial => include_dir!("$CARGO_MANIFEST_DIR/templates/editorial"),
        };
        std::fs::create_dir_all(folder)
            .and_then(|()| files.extract(folder))
            .with_context(|| format!("cannot write to {}", folder.display()))
    }
}
