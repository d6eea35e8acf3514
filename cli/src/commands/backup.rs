//! `pressgate backup` and `pressgate restore`.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use crate::{
    backup,
    gateway::Target,
    private_file,
    terminal::{Format, count},
};

#[derive(clap::Args)]
pub struct Backup {
    /// A new file, or - for standard output
    file: PathBuf,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Backup {
    pub fn run(self) -> Result<()> {
        let (site, name) = (self.target.site()?, self.file.display());
        if self.file == Path::new("-") {
            ensure!(!self.format.json, "with -, standard output is the backup itself. Leave out --json");
            return backup::take(&site, io::stdout().lock()).map(drop);
        }
        let records = private_file::create(&self.file, |file| backup::take(&site, BufWriter::new(file)))?;
        let text =
            format!("Wrote {} to {name}. It holds drafts and addresses: keep it private", count(records, "record"));
        self.format.print(&json!({"site": site.name, "file": self.file, "records": records}), text)
    }
}

#[derive(clap::Args)]
pub struct Restore {
    /// What `pressgate backup` wrote, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let (site, name) = (self.target.site()?, self.file.display());
        let restored = if self.file == Path::new("-") {
            backup::restore(&site, io::stdin().lock())
        } else {
            backup::restore(
                &site,
                BufReader::new(File::open(&self.file).with_context(|| format!("cannot read {name}"))?),
            )
        };
        self.format.message(restored.with_context(|| format!("cannot restore {name}"))?)
    }
}
