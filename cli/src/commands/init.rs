//! `pressgate init`.

use std::{
    fs,
    io::Write as _,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use crate::{
    folder::{
        Source, policy_file,
        wordpress::{self, Export},
    },
    proposal::{Editing, Proposal},
    templates::Template,
    terminal::{Format, count},
};

#[derive(clap::Args)]
pub struct Init {
    /// A site's root, its folder of Markdown, or a WordPress export (FILE.xml)
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Fill an empty folder with a starter site
    #[arg(long)]
    template: Option<Template>,
    #[command(flatten)]
    format: Format,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let is_export = wordpress::is_export(&self.dir) && self.template.is_none();
        let file =
            if is_export { self.dir.with_file_name(policy_file::NAME) } else { self.dir.join(policy_file::NAME) };
        ensure!(!file.exists(), "{} exists already. Edit it, or delete it to start again", file.display());
        if let Some(template) = self.template {
            return self.fill_with(template, &file);
        }
        ensure!(
            is_export || self.dir.exists(),
            "there is no folder {}. To start a site there, add --template blog",
            self.dir.display()
        );
        let source = if is_export { Export::read(&self.dir, None, &[])?.source } else { Source::read(&self.dir, &[])? };
        let proposal = Proposal::of(&source, Editing::Allowed)?;
        fs::File::create_new(&file)
            .and_then(|mut new| new.write_all(proposal.to_toml().as_bytes()))
            .with_context(|| format!("cannot write {}", file.display()))?;
        let Proposal { policy, assumptions } = proposal;
        let failed: Vec<_> = source.faults.iter().filter(|fault| is_export || fault.concerns(&policy)).collect();
        let result = json!({"written": file.to_string_lossy(), "assumptions": assumptions, "failed": failed});
        self.format.print(&result, format_args!("Wrote {}", file.display()))?;
        assumptions.iter().filter(|_| !self.format.json).try_for_each(|assumption| say!("- {assumption}"))?;
        failed.iter().for_each(|fault| note!("{fault}"));
        ensure!(failed.is_empty(), "{} could not be read, and will not be imported", count(failed.len(), "file"));
        Ok(())
    }

    fn fill_with(&self, template: Template, file: &Path) -> Result<()> {
        let dir = self.dir.display();
        let mut names = fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.file_name());
        ensure!(names.all(|name| name == ".git"), "a template fills an empty folder, and {dir} has files");
        template.write_to(&self.dir)?;
        let text = format!("Wrote a starter site to {dir}. Try it with `pressgate dev`, naming that folder");
        self.format.print(&json!({"written": file.to_string_lossy(), "assumptions": [], "failed": []}), text)
    }
}
