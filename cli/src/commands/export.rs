//! `pressgate export`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{
    gateway::Target,
    sync::export::export,
    terminal::{Format, count},
};

#[derive(clap::Args)]
pub struct Export {
    /// The folder that was imported, or an empty one
    dir: PathBuf,
    /// Write each page's draft, published or not. For a preview, never for the live site
    #[arg(long)]
    drafts: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let summary = export(&self.target.site()?, &self.dir, self.drafts)?;
        self.format.print(&summary, &summary)?;
        ensure!(summary.failed.is_empty(), "{} could not be exported", count(summary.failed.len(), "file"));
        Ok(())
    }
}
