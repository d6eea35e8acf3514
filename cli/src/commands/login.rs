//! `pressgate login` and `pressgate logout`.

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use shared::ids::SiteName;

use crate::{
    gateway::{Authority, Credential, Gateway, GatewayUrl, Logins, Origin, Resource, User},
    terminal::Format,
};

#[derive(clap::Args)]
pub struct Login {
    /// The console's URL, such as https://edit.example.com
    #[arg(env = "PRESSGATE_URL")]
    url: GatewayUrl,
    /// Sign in for `pressgate mcp`. That login serves an agent's tools, and cannot manage the site
    #[arg(long)]
    mcp: bool,
    /// With --mcp, the site [default: the one that you pick in the browser]
    #[arg(long, env = "PRESSGATE_SITE")]
    site: Option<SiteName>,
    #[command(flatten)]
    format: Format,
}

impl Login {
    pub fn run(self) -> Result<()> {
        let origin = &self.url.origin;
        let resource = if self.mcp { self.url.mcp(self.site.as_ref()) } else { Resource::admin(origin.clone()) };
        Logins::add(Authority::discover(origin)?.sign_in(&resource, &User)?)?;
        if self.mcp {
            let text = format!("Signed in. Have your MCP client run: pressgate mcp --url {resource}");
            return self.format.print(&json!({"url": resource.to_string()}), text);
        }
        let caller = Gateway::new(origin.clone(), Credential::Stored).sites()?.caller;
        self.format.print(&json!({"url": origin, "caller": caller}), format!("Signed in to {origin} as {caller}"))
    }
}

#[derive(clap::Args)]
pub struct Logout {
    /// The console's URL [default: that of the latest login]
    #[arg(env = "PRESSGATE_URL")]
    url: Option<Origin>,
    #[command(flatten)]
    format: Format,
}

impl Logout {
    pub fn run(self) -> Result<()> {
        let origin = self.url.or(Logins::read()?.latest).context("not signed in")?;
        let logins = Logins::remove(&origin)?;
        ensure!(!logins.is_empty(), "not signed in to {origin}");
        Authority::discover(&origin)
            .and_then(|authority| logins.iter().try_for_each(|login| authority.revoke(login)))
            .context("the login is forgotten here, but was not revoked")?;
        self.format.message(format!("Signed out of {origin}"))
    }
}
