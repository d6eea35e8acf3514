//! Who may do what: roles, the permissions that they hold, and the OAuth scopes that cover them.

use serde::{Deserialize, Serialize};

/// An enum whose variants have one spelling, in JSON and in text.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
            strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
        )]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] #[strum(serialize = $text)] $variant,)+
        }
    };
}

spelled! {
    /// Each role holds all that the roles before it hold.
    Role {
        Viewer = "viewer",
        Editor = "editor",
        Publisher = "publisher",
        Owner = "owner",
    }
}

impl Role {
    pub fn holds(self, permission: Permission) -> bool {
        permission.least_role().is_some_and(|least| self >= least)
    }

    /// Whether the scope covers any permission that this role holds.
    pub fn can_use(self, scope: Scope) -> bool {
        <Permission as strum::VariantArray>::VARIANTS
            .iter()
            .any(|&permission| permission.scope() == scope && self.holds(permission))
    }
}

spelled! {
    Scope {
        Read = "site.read",
        Write = "site.write",
        Publish = "site.publish",
        /// The site's readers: mail to them, and their personal data.
        Audience = "site.audience",
        /// Only for the CLI and the console, never for an MCP audience.
        Admin = "site.admin",
    }
}

spelled! {
    Permission {
        ContentRead = "content.read",
        ContentEdit = "content.edit",
        PlanCreate = "plan.create",
        PlanApply = "plan.apply",
        GenerationRequest = "generation.request",
        ContentReview = "content.review",
        ContentPublish = "content.publish",
        CampaignRead = "campaign.read",
        CampaignSchedule = "campaign.schedule",
        CampaignAbort = "campaign.abort",
        ContactsRead = "contacts.read",
        ContactsManage = "contacts.manage",
        AuditView = "audit.view",
        /// Read a collection of personal data.
        EngagementExport = "engagement.export",
        /// Import and export whole files, whatever the policy lets agents touch.
        ContentSync = "content.sync",
        /// Export versions that are not live.
        DraftExport = "drafts.export",
        SiteConfigure = "site.configure",
        MemberManage = "member.manage",
        /// Record a call that the gateway refused. No role holds it.
        AuditRefusal = "audit.refusal",
        /// Cancel what someone asked for before they lost a role. No role holds it.
        RequestRevoke = "request.revoke",
    }
}

impl Permission {
    pub fn least_role(self) -> Option<Role> {
        match self {
            Self::ContentRead => Some(Role::Viewer),
            Self::ContentEdit | Self::PlanCreate | Self::PlanApply | Self::GenerationRequest => Some(Role::Editor),
            Self::ContentReview
            | Self::ContentPublish
            | Self::CampaignRead
            | Self::CampaignSchedule
            | Self::CampaignAbort
            | Self::ContactsRead
            | Self::ContactsManage => Some(Role::Publisher),
            Self::AuditView
            | Self::EngagementExport
            | Self::ContentSync
            | Self::DraftExport
            | Self::SiteConfigure
            | Self::MemberManage => Some(Role::Owner),
            Self::AuditRefusal | Self::RequestRevoke => None,
        }
    }

    pub fn scope(self) -> Scope {
        match self {
            Self::ContentRead | Self::AuditView | Self::AuditRefusal => Scope::Read,
            Self::ContentEdit | Self::PlanCreate | Self::PlanApply | Self::GenerationRequest => Scope::Write,
            Self::ContentReview | Self::ContentPublish => Scope::Publish,
            Self::CampaignRead
            | Self::CampaignSchedule
            | Self::CampaignAbort
            | Self::ContactsRead
            | Self::ContactsManage
            | Self::EngagementExport => Scope::Audience,
            Self::ContentSync | Self::DraftExport | Self::SiteConfigure | Self::MemberManage | Self::RequestRevoke => {
                Scope::Admin
            }
        }
    }
}

spelled! {
    /// How a call arrived, which says how far it can be taken for a person's own act.
    Channel {
        Mcp = "mcp",
        /// A signed-in person on the gateway's own pages.
        Browser = "browser",
        /// The CLI's stored login, which an agent with a shell can reach too.
        Cli = "cli",
        /// A deploy token.
        Deploy = "deploy",
        /// The private gateway, on its own account.
        Gateway = "gateway",
    }
}
