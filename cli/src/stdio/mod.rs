//! `pressgate mcp`: a gateway's MCP endpoint, for clients that only launch a process.
//!
//! It decides nothing. Each message goes to the gateway with a token for that endpoint alone.

mod local;
mod relay;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use shared::{access::Role, ids::SiteName};

use self::{local::LocalSite, relay::Upstream};
use crate::{
    commands::member::roles,
    folder::locate,
    gateway::{GatewayUrl, Logins, Resource},
};

#[derive(clap::Args)]
pub struct Mcp {
    /// Serve this folder or WordPress export from this machine, with no sign-in [default: a deployed site]
    dir: Option<PathBuf>,
    /// With DIR, the role that the agent has
    #[arg(long = "as", value_name = "ROLE", default_value = "editor", value_parser = roles(), requires = "dir")]
    role: Role,
    /// With DIR, where its drafts are kept [default: where `pressgate dev DIR` keeps them]
    #[arg(long, value_name = "PATH", requires = "dir")]
    state: Option<PathBuf>,
    /// Without DIR, either gateway's URL [default: that of the latest login]
    #[arg(long, env = "PRESSGATE_URL")]
    url: Option<GatewayUrl>,
    /// Without DIR, the site's name, as it was given to `pressgate login --mcp`
    #[arg(long, env = "PRESSGATE_SITE")]
    site: Option<SiteName>,
}

impl Mcp {
    pub fn run(self) -> Result<()> {
        if let Some(dir) = &self.dir {
            return relay::serve(LocalSite::start(locate(dir)?, self.state.as_deref(), self.role)?);
        }
        let endpoint = match self.url {
            Some(url) => url.mcp(self.site.as_ref()),
            None => {
                let origin = Logins::read()?.latest.context("name a folder, or run `pressgate login --mcp URL`")?;
                Resource::mcp(origin, self.site.as_ref())
            }
        };
        relay::serve(DeployedSite(endpoint))
    }
}

struct DeployedSite(Resource);

impl Upstream for DeployedSite {
    fn endpoint(&self) -> &Resource {
        &self.0
    }

    /// Looked up each time, so that signing in again needs no restart.
    fn access_token(&mut self) -> Result<Option<String>> {
        Logins::access_token(&self.0)
    }
}
