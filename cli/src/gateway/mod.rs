//! The private gateway's admin API.

mod http;
mod logins;
mod oauth;
mod person;
mod resource;
mod site;

use std::{fmt::Display, thread::sleep, time::Duration};

use anyhow::{Context as _, Result, bail};
use serde::{Serialize, de::DeserializeOwned};
use shared::{
    admin_api::{ADMIN_PATH, NewSite, SiteEntry, SiteList, TenantState},
    ids::{SiteName, TenantId},
    refusal::{Code, Refusal},
};
use ureq::http::{Method, Request};

pub use self::{
    http::Origin,
    logins::{Logins, has_ended},
    oauth::{Authority, Login, new_secret},
    person::{Person, User},
    resource::{GatewayUrl, Resource},
    site::{RemoteSite, new_deploy_token},
};

/// Quotas are counted by the minute, and these waits add up to more than one.
const QUOTA_WAITS: [Duration; 7] = [Duration::from_secs(10); 7];

/// Which installation and site a command is for.
#[derive(clap::Args)]
#[command(next_help_heading = "Where")]
pub struct Target {
    /// The console's URL [default: that of the latest login]
    #[arg(long, env = "PRESSGATE_URL", global = true)]
    url: Option<Origin>,
    /// The site's name [default: your only site, or else "default" if all are one tenant's]
    #[arg(long, env = "PRESSGATE_SITE", global = true)]
    site: Option<SiteName>,
}

impl Target {
    pub fn gateway(&self) -> Result<Gateway> {
        // Never an option: other users can read a command line.
        if let Ok(token) = std::env::var("PRESSGATE_TOKEN") {
            let origin = self.url.clone().context("PRESSGATE_TOKEN is set, so set PRESSGATE_URL too")?;
            if token.trim().is_empty() || !token.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
                bail!("PRESSGATE_TOKEN is empty, or is not a deploy token");
            }
            return Ok(Gateway::new(origin, Credential::Token(token.trim().to_owned())));
        }
        let origin = self.url.clone().or(Logins::read()?.latest).with_context(|| not_signed_in("URL"))?;
        Ok(Gateway::new(origin, Credential::Stored))
    }

    pub fn site(&self) -> Result<RemoteSite<'static>> {
        let gateway = self.gateway()?;
        let name = match &self.site {
            Some(name) => name.clone(),
            None => usual_site(&gateway.sites()?.sites)?,
        };
        Ok(RemoteSite::new(gateway, name, &User))
    }
}

fn not_signed_in(url: impl Display) -> String {
    format!("not signed in. Run `pressgate login {url}`, or set PRESSGATE_URL and PRESSGATE_TOKEN")
}

fn usual_site(sites: &[SiteEntry]) -> Result<SiteName> {
    let names: Vec<&str> = sites.iter().map(|site| site.name.as_str()).collect();
    match sites {
        [] => bail!("you belong to no site. Run `pressgate site create default`, or ask an owner to invite you"),
        [only] => Ok(only.name.clone()),
        // Any owner can invite anyone, and an invitation must not change where their files go.
        _ if names.contains(&SiteName::default_site().as_str())
            && sites.iter().all(|site| site.tenant == sites[0].tenant) =>
        {
            Ok(SiteName::default_site())
        }
        _ => bail!("choose a site with --site: {}", names.join(", ")),
    }
}

pub enum Credential {
    Token(String),
    /// The stored login, which is refreshed as it expires.
    Stored,
}

pub struct Gateway {
    origin: Origin,
    agent: ureq::Agent,
    credential: Credential,
}

impl Gateway {
    pub fn new(origin: Origin, credential: Credential) -> Self {
        Self { agent: origin.agent(), origin, credential }
    }

    pub fn sites(&self) -> Result<SiteList> {
        self.send(Method::GET, "/sites", &[])
    }

    pub fn create_site(&self, site: &NewSite) -> Result<SiteEntry> {
        self.post("/sites", site)
    }

    pub fn set_tenant_state(&self, tenant: &TenantId, state: &TenantState) -> Result<TenantState> {
        self.post(&format!("/tenants/{tenant}"), state)
    }

    fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.send(Method::POST, path, &serde_json::to_vec(body)?)
    }

    fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: &[u8]) -> Result<T> {
        let mut waits = QUOTA_WAITS.into_iter();
        loop {
            let request = Request::builder()
                .method(&method)
                .uri(format!("{}{ADMIN_PATH}{path}", self.origin))
                .header("authorization", format!("Bearer {}", self.bearer()?))
                .header("content-type", "application/json");
            let sent =
                if body.is_empty() { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) };
            let refusal: Refusal = match http::read_json(&self.origin, sent)? {
                Ok(result) => return Ok(result),
                Err(refusal) => refusal,
            };
            match (refusal.code, &self.credential, waits.next()) {
                (Code::QuotaExceeded, _, Some(wait)) => {
                    note!("{refusal}. Trying again in {} s", wait.as_secs());
                    sleep(wait);
                }
                (Code::Unauthenticated, Credential::Stored, _) => {
                    return Err(refusal).context(has_ended(&self.resource()));
                }
                _ => return Err(refusal.into()),
            }
        }
    }

    fn bearer(&self) -> Result<String> {
        match &self.credential {
            Credential::Token(token) => Ok(token.clone()),
            Credential::Stored => Logins::access_token(&self.resource())?.with_context(|| not_signed_in(&self.origin)),
        }
    }

    fn resource(&self) -> Resource {
        Resource::admin(self.origin.clone())
    }
}
