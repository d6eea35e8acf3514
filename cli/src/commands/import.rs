//! `pressgate import`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shared::command::{Checkout, Side};
use strum::VariantNames as _;

use crate::{
    folder::{SiteFolder, wordpress},
    gateway::Target,
    sync::{
        committed_at,
        import::{Extent, Importer, layout_of},
    },
    terminal::{Format, count},
};

#[derive(clap::Args)]
pub struct Import {
    /// A site's folder, a folder or file inside it, or a WordPress export (FILE.xml)
    path: PathBuf,
    /// Also publish the pages that the site's generator would publish
    #[arg(long)]
    publish: bool,
    /// Also unpublish the pages whose files are gone
    #[arg(long)]
    prune: bool,
    /// Settle each conflict in favour of this side. The other stays in the page's history
    #[arg(long, value_name = "SIDE", value_parser = sides())]
    prefer: Option<Side>,
    /// Change nothing, and say what would change, conflict or stay out of public view
    #[arg(long)]
    dry_run: bool,
    /// WordPress shortcodes or blocks whose text every visitor sees, such as one_sixth or 'kadence/*'
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    unwrap: Vec<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

fn sides() -> impl TypedValueParser<Value = Side> {
    PossibleValuesParser::new(Side::VARIANTS).try_map(|side| side.parse::<Side>())
}

impl Import {
    pub fn run(self) -> Result<()> {
        let site = &self.target.site()?;
        let folder = if wordpress::is_export(&self.path) {
            SiteFolder::from_wordpress(&self.path, Some(layout_of(site)?), &self.unwrap)?
        } else {
            SiteFolder::around(&self.path)?
        };
        ensure!(!folder.is_empty(), "{} has nothing that belongs to a type of this site", self.path.display());
        ensure!(
            folder.has_policy_file || !self.prune,
            "--prune needs a pressgate.toml, which marks the folder as the whole site. `pressgate init` writes one"
        );
        let extent = match (self.dry_run, self.publish) {
            (true, _) => Extent::Compare,
            (_, true) => Extent::Publish,
            _ => Extent::Send,
        };
        let checkout = Checkout { committed_at: committed_at(folder.root()), is_from_git: true, prefer: self.prefer };
        let summary = Importer { site, folder: &folder, checkout, extent, prunes: self.prune }.run()?;
        self.format.print(&summary, &summary)?;
        ensure!(summary.failed.is_empty(), "{} could not be imported", count(summary.failed.len(), "file"));
        Ok(())
    }
}
