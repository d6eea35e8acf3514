//! The private gateway's admin API, as the CLI calls it.
//!
//! Each call bears a deploy token, or an access token for the resource `ORIGIN/admin`, and is
//! answered with JSON: the result under 200, or a [`Refusal`](crate::refusal::Refusal) under its
//! code's status.
//!
//! | Call | Body | Result |
//! | --- | --- | --- |
//! | `GET /admin/sites` | | [`SiteList`] |
//! | `POST /admin/sites` | [`NewSite`] | [`SiteEntry`] |
//! | `POST /admin/tenants/{tenant}` | [`TenantState`] | [`TenantState`] |
//! | `GET /admin/sites/{site}/access` | | [`SiteAccess`] |
//! | `POST /admin/sites/{site}/members` | [`SetMember`] | [`Outcome`](crate::command::Outcome) |
//! | `POST /admin/sites/{site}/tokens` | [`NewToken`](crate::command::NewToken) | [`Outcome`](crate::command::Outcome) |
//! | `DELETE /admin/sites/{site}/tokens/{label}` | | [`Outcome`](crate::command::Outcome) |
//! | `POST /admin/sites/{site}/commands/{operation}` | The command's arguments | The command's result |

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    access::Role,
    ids::{SiteName, TenantId, TokenLabel},
};

/// After the gateway's origin, the OAuth resource that the CLI signs in to.
pub const ADMIN_PATH: &str = "/admin";
/// A deploy token is this, then 32 random bytes in base64url.
pub const DEPLOY_TOKEN_PREFIX: &str = "pgd_";

/// The sites that the caller can reach. A deploy token reaches one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteList {
    /// The caller's address, or the deploy token's label.
    pub caller: String,
    pub sites: Vec<SiteEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteEntry {
    pub name: SiteName,
    pub tenant: TenantId,
    /// Absent for a deploy token.
    pub role: Option<Role>,
}

/// Whoever makes a site is its first owner.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewSite {
    pub name: SiteName,
    /// The site's own name unless set. The installation's first owner can start a tenant, and the
    /// owner of one of its sites can add another.
    pub tenant: Option<TenantId>,
}

/// In the isolated profile, a tenant is not ready until the first owner says that its Worker is deployed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TenantState {
    pub ready: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteAccess {
    pub members: Vec<Member>,
    pub tokens: Vec<DeployToken>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub email: String,
    pub role: Role,
    /// False until someone with this verified address signs in.
    pub joined: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeployToken {
    pub label: TokenLabel,
    pub may_publish: bool,
    pub may_export_drafts: bool,
    /// The address of the owner who made it. It works only while they are an owner.
    pub created_by: String,
    pub expires_at: Timestamp,
}

/// Invites someone, changes their role, or without a role removes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetMember {
    pub email: String,
    pub role: Option<Role>,
}
