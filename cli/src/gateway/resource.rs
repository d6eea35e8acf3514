//! What a login is for: a gateway's admin API, or one of its MCP endpoints. It works nowhere else.

use std::{fmt, str::FromStr};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shared::{admin_api::ADMIN_PATH, ids::SiteName};
use url::Url;

use super::Origin;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub origin: Origin,
    pub path: String,
}

impl Resource {
    pub fn admin(origin: Origin) -> Self {
        Self { origin, path: ADMIN_PATH.to_owned() }
    }

    pub fn mcp(origin: Origin, site: Option<&SiteName>) -> Self {
        Self { origin, path: site.map_or("/mcp".to_owned(), |site| format!("/sites/{site}/mcp")) }
    }

    /// What to tell someone who has no login for it.
    pub fn advice(&self) -> String {
        match self.path.as_str() {
            ADMIN_PATH => format!("Run `pressgate login {}`", self.origin),
            _ => format!("Run `pressgate login --mcp {self}`"),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.origin, self.path)
    }
}

/// Any URL on a gateway, as someone would paste it. One under `/sites/NAME` names that site.
#[derive(Clone)]
pub struct GatewayUrl {
    pub origin: Origin,
    pub site: Option<SiteName>,
}

impl GatewayUrl {
    /// The MCP endpoint of the site that this names, or else of `site`.
    pub fn mcp(&self, site: Option<&SiteName>) -> Resource {
        Resource::mcp(self.origin.clone(), self.site.as_ref().or(site))
    }
}

impl FromStr for GatewayUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (origin, url) = (text.parse()?, Url::parse(text)?);
        let site = url.path().strip_prefix("/sites/").and_then(|rest| rest.split('/').next());
        Ok(Self { origin, site: site.map(str::parse).transpose()? })
    }
}

#[test]
fn any_url_on_a_gateway_leads_to_its_endpoint() {
    for (path, endpoint) in
        [("", "/mcp"), ("/mcp/", "/mcp"), ("/sites/blog", "/sites/blog/mcp"), ("/sites/blog/mcp?a", "/sites/blog/mcp")]
    {
        let url: GatewayUrl = format!("https://Edit.example.com:443{path}").parse().unwrap();
        assert_eq!(url.mcp(None).to_string(), format!("https://edit.example.com{endpoint}"));
    }
}
