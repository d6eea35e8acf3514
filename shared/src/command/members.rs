//! Changes to who has access. The gateway keeps members and tokens in D1, but each change passes
//! the tenant's guard: beforehand if a person must confirm it, and otherwise afterwards, to be audited.

use serde::{Deserialize, Serialize};

use crate::{
    access::Role,
    digest::Digest,
    ids::{ActorId, TokenLabel},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum AccessChange {
    /// Whoever asks becomes its first owner.
    CreateSite {},
    /// Invites someone, or raises their role.
    GrantRole {
        email: String,
        role: Role,
    },
    /// The same for each member of a restored site. Whoever has a higher role keeps it.
    GrantRoles(Vec<Invitation>),
    /// Lowers someone's role, or without a role removes them. It can never raise one.
    ReduceRole {
        email: String,
        role: Option<Role>,
    },
    CreateToken(NewToken),
    RevokeToken {
        label: TokenLabel,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invitation {
    pub email: String,
    pub role: Role,
}

/// A deploy token. Its secret is made by the CLI and never leaves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// It replaces a token that has the same label.
    pub label: TokenLabel,
    /// Of the whole token, [prefix](crate::admin_api::DEPLOY_TOKEN_PREFIX) included.
    pub digest: Digest,
    /// From 1 to [`Self::MAX_DAYS`], counted from the confirmation.
    pub days: u16,
    /// Whether it may publish what it imports.
    pub may_publish: bool,
    /// Whether it may export what is not published.
    #[serde(default)]
    pub may_export_drafts: bool,
}

impl NewToken {
    pub const MAX_DAYS: u16 = 366;
}

impl AccessChange {
    /// Whether someone gains by it, so that a person must confirm it.
    pub fn widens(&self) -> bool {
        match self {
            Self::GrantRole { .. } | Self::GrantRoles(_) | Self::CreateToken(_) => true,
            Self::CreateSite {} | Self::ReduceRole { .. } | Self::RevokeToken { .. } => false,
        }
    }

    /// One line, for the person who confirms and for the audit log.
    pub fn describe(&self) -> String {
        match self {
            Self::CreateSite {} => "Make this site".to_owned(),
            Self::GrantRole { email, role } => format!("Give {email} the role {role}"),
            Self::GrantRoles(members) => format!("Give {} people their roles", members.len()),
            Self::ReduceRole { email, role: Some(role) } => format!("Lower {email} to the role {role}"),
            Self::ReduceRole { email, role: None } => format!("Remove {email}"),
            Self::CreateToken(NewToken { label, days, may_publish, may_export_drafts, .. }) => {
                let powers = if *may_publish { "import, export and publish" } else { "import and export" };
                let drafts = if *may_export_drafts { ", and read every draft," } else { "" };
                format!("Let the deploy token {label} {powers}{drafts} for {days} days")
            }
            Self::RevokeToken { label } => format!("Revoke the deploy token {label}"),
        }
    }
}

/// Cancels the requests and schedules that someone made or confirmed, and now could not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RevokeRequests {
    pub actor: ActorId,
    /// The role that they have left, if any.
    pub role: Option<Role>,
}
