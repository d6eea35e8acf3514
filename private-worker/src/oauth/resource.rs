//! What a token can be for (RFC 8707).

use serde::{Deserialize, Serialize};
use shared::{access::Scope, admin_api::ADMIN_PATH, ids::SiteName};
use url::Url;

use super::Scopes;
use crate::web::{Origin, Parameters};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resource {
    /// The bare origin, or none named: either MCP endpoint of the site that the person picks.
    AnyMcp,
    /// `/mcp`, for the site that the person picks.
    Mcp,
    Site(SiteName),
    Admin,
}

impl Resource {
    pub fn at(segments: &[&str]) -> Option<Self> {
        match segments {
            [] => Some(Self::AnyMcp),
            ["mcp"] => Some(Self::Mcp),
            ["sites", site, "mcp"] => site.parse().ok().map(Self::Site),
            ["admin"] => Some(Self::Admin),
            _ => None,
        }
    }

    /// The one endpoint that the `resource` parameters name. Naming it twice, or the origin too, changes nothing.
    pub fn named_in(parameters: &Parameters, origin: &Origin) -> Option<Self> {
        parameters.all("resource").try_fold(Self::AnyMcp, |so_far, text| match (so_far, Self::parse(text, origin)?) {
            (Self::AnyMcp, only) | (only, Self::AnyMcp) => Some(only),
            (one, other) => (one == other).then_some(one),
        })
    }

    /// The host's case, a default port, extra slashes and a query don't count.
    fn parse(text: &str, origin: &Origin) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let named = url.origin().ascii_serialization();
        if named != origin.as_str() && !origin.has_alias(&named) {
            return None;
        }
        Self::at(&url.path_segments()?.filter(|segment| !segment.is_empty()).collect::<Vec<_>>())
    }

    pub fn path(&self) -> String {
        match self {
            Self::AnyMcp => String::new(),
            Self::Mcp => "/mcp".to_owned(),
            Self::Site(site) => format!("/sites/{site}/mcp"),
            Self::Admin => ADMIN_PATH.to_owned(),
        }
    }

    pub fn scopes(&self) -> Scopes {
        Scopes::all().only(|scope| scope != Scope::Admin || *self == Self::Admin)
    }
}
