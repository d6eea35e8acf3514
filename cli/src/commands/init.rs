//! `pressgate init`.

use std::{fs, io::Write as _, path::PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::{
    folder::{
        Source, policy_file,
        wordpress::{self, Export},
    },
    proposal::{Editing, Proposal},
    templates::Template,
    terminal::count,
};

#[derive(clap::Args)]
pub struct Init {
    /// A site's root, its folder of Markdown, or a WordPress export (FILE.xml)
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Fill an empty folder with a starter site
    #[arg(long)]
    template: Option<Template>,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let is_export = wordpress::is_export(&self.dir) && self.template.is_none();
        let file =
            if is_export { self.dir.with_file_name(policy_file::NAME) } else { self.dir.join(policy_file::NAME) };
        let dir = self.dir.display();
        ensure!(!file.exists(), "{} exists already. Edit it, or delete it to start again", file.display());
        if let Some(template) = self.template {
            let mut names = fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.file_name());
            ensure!(names.all(|name| name == ".git"), "a template fills an empty folder, and {dir} has files");
            template.write_to(&self.dir)?;
            return say!("Wrote a starter site to {dir}. Try it with `pressgate dev`, naming that folder");
        }
        let source = if is_export { Export::read(&self.dir, None, &[])?.source } else { Source::read(&self.dir, &[])? };
        let proposal = Proposal::of(&source, Editing::Allowed)?;
        fs::File::create_new(&file)
            .and_then(|mut new| new.write_all(proposal.to_toml().as_bytes()))
            .with_context(|| format!("cannot write {}", file.display()))?;
        say!("Wrote {}", file.display())?;
        proposal.assumptions.iter().try_for_each(|assumption| say!("- {assumption}"))?;
        let faults: Vec<_> =
            source.faults.iter().filter(|fault| is_export || fault.concerns(&proposal.policy)).collect();
        faults.iter().for_each(|fault| note!("{fault}"));
        ensure!(faults.is_empty(), "{} could not be read, and will not be imported", count(faults.len(), "file"));
        Ok(())
    }
}
