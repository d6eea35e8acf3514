//! `pressgate dev`: the whole product on loopback.

mod plugins;
mod seed;
mod stack;
mod state;

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use serde_json::json;

use self::stack::{Stack, spare_ports};
pub use self::{seed::demo_address, state::State};
use crate::{
    folder::{SiteFolder, locate, policy_file},
    gateway::Origin,
    terminal::print_json,
};

#[derive(clap::Args)]
pub struct Dev {
    /// A site's root, its folder of Markdown, or a WordPress export. It is only read [default: a starter site]
    dir: Option<PathBuf>,
    /// The first of three ports: public gateway, private gateway, demo sign-in
    #[arg(long, default_value_t = 8787, value_parser = clap::value_parser!(u16).range(1..=65533))]
    port: u16,
    /// Where keys, drafts and members are kept between runs [default: under PRESSGATE_HOME]
    #[arg(long, value_name = "PATH")]
    state: Option<PathBuf>,
    /// Once public search answers, print the URLs and a deploy token as one line of JSON
    #[arg(long)]
    json: bool,
    /// For `pressgate mcp`: take any ports, give way to another stack, and stop when the input closes
    #[arg(long, hide = true)]
    attached: bool,
}

impl Dev {
    pub fn run(self) -> Result<()> {
        let dir = self.dir.as_deref().map(locate).transpose()?;
        let path = State::locate(self.state.as_deref(), dir.as_deref())?;
        let state = match State::open(&path)? {
            Some(state) => state,
            None if self.attached => return Ok(()),
            None => {
                let place = State::console_of(&path).map(|console| format!(", at {console}")).unwrap_or_default();
                bail!(
                    "another `pressgate dev` or `mcp` is using {}{place}. Stop it, or choose another --state",
                    path.display()
                )
            }
        };
        let port = if self.attached { spare_ports(&path)? } else { self.port };
        note!("Starting the Workers…");
        let stack = Stack::spawn(port, &state.path)?;
        if self.attached {
            stack.stop_with_input();
        }
        let folder = SiteFolder::at(&dir.map_or_else(|| state.starter_site(), Ok)?)?;
        if !folder.assumptions.is_empty() {
            note!("There is no {}, so agents can only read. `pressgate init` writes one.", policy_file::NAME);
            folder.assumptions.iter().for_each(|assumption| note!("- {assumption}"));
        }
        stack.answer()?;

        let (public, console) = (Origin::loopback(port), Origin::loopback(port + 1));
        let token = state.deploy_token()?;
        seed::seed(&public, &console, &stack, &folder, &token)
            .with_context(|| format!("cannot set up the site (the log is {})", stack.log.display()))?;
        let _announcement = state.announce(&console)?;
        if self.json {
            let (public_mcp, private_mcp) = (format!("{public}/mcp"), format!("{console}/mcp"));
            print_json(
                &json!({"public_mcp": public_mcp, "private_mcp": private_mcp, "console": console, "token": token}),
            )?;
        } else {
            welcome(&public, &console, &state)?;
        }
        stack.answer()
    }
}

fn welcome(public: &Origin, console: &Origin, state: &State) -> Result<()> {
    let text = format!(
        "
Pressgate is running. Ctrl-C stops it.

  Anyone searches   {public}/mcp
  Editors sign in   {console}/mcp
  People confirm    {console}
  Demo accounts     viewer@, editor@, publisher@ and owner@example.com
  State and log     {state}

Give either of the first two to any MCP client. For Claude Code:

  claude mcp add --transport http site {public}/mcp
  claude mcp add --transport http site-editor {console}/mcp

Your files change only by `pressgate export`. For that, and to manage the site, sign in as the owner:

  pressgate login {console}",
        state = state.path.display(),
    );
    text.lines().try_for_each(|line| say!("{line}"))
}
