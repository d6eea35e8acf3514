//! Everything that a tenant can be asked. Tools, pages and the CLI are views of [`Command`].

mod admin;
mod backup;
mod browsing;
mod console;
mod editing;
mod export;
mod generation;
mod import;
mod listings;
mod members;
mod newsletter;
mod plan;
mod plugins;
mod release;
mod request;

pub use self::{
    admin::*, backup::*, browsing::*, console::*, editing::*, export::*, generation::*, import::*, listings::*,
    members::*, newsletter::*, plan::*, plugins::*, release::*, request::*,
};

use serde::{Deserialize, Serialize};

use crate::{
    access::{Channel, Permission},
    ids::IdempotencyKey,
    plugin::UsePlugin,
    reading::{Fetch, Search},
    refusal::{Refusal, parse_arguments},
};

/// Declares [`Command`], and [`Operation`] as its name without its arguments.
macro_rules! commands {
    ($($(#[$doc:meta])* $name:ident($arguments:ty),)+) => {
        #[derive(Clone, Debug)]
        pub enum Command {
            $($(#[$doc])* $name($arguments),)+
        }

        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
            strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Operation {
            $($name,)+
        }

        impl Command {
            pub fn parse(operation: Operation, arguments: &str) -> Result<Self, Refusal> {
                match operation {
                    $(Operation::$name => parse_arguments(arguments).map(Self::$name),)+
                }
            }

            pub fn operation(&self) -> Operation {
                match self {
                    $(Self::$name(_) => Operation::$name,)+
                }
            }

            /// The arguments as JSON, the same however the caller spaced them.
            pub fn arguments(&self) -> serde_json::Result<String> {
                match self {
                    $(Self::$name(arguments) => serde_json::to_string(arguments),)+
                }
            }
        }
    };
}

commands! {
    /// Returns [`SiteSummary`].
    DescribeSite(Nothing),
    GetSchema(Nothing),
    ReadSetting(ReadSetting),
    /// Returns [`Overview`].
    GetOverview(Nothing),
    ListContent(ListContent),
    /// Returns [`Catalog`].
    BrowseContent(BrowseContent),
    /// Returns [`SearchResults`](crate::reading::SearchResults).
    Search(Search),
    /// Returns [`Fetched`](crate::reading::Fetched).
    Fetch(Fetch),
    /// Returns [`Preview`].
    PreviewContent(PreviewContent),
    /// Returns [`History`].
    GetHistory(GetHistory),
    GetDiff(GetDiff),
    /// Returns [`Comparison`].
    CompareVersions(CompareVersions),
    CheckContent(CheckContent),
    /// Returns [`Saved`].
    CreateDraft(CreateDraft),
    /// Returns [`Saved`].
    EditContent(EditContent),
    /// Returns [`Saved`].
    RestoreVersion(RestoreVersion),
    CreatePlan(Box<CreatePlan>),
    ApplyPlan(ApplyPlan),
    /// Returns [`PlanView`].
    ShowPlan(ShowPlan),
    /// Returns [`Provenance`].
    ReadProvenance(ReadProvenance),
    SubmitForReview(Submit),
    /// Returns [`Outcome`].
    ReviewContent(ReviewContent),
    /// Returns [`Outcome`].
    AcceptRecords(AcceptRecords),
    /// Returns [`Outcome`].
    PublishContent(Publish),
    /// Returns [`Outcome`].
    UnpublishContent(Unpublish),
    CheckTopic(TopicRef),
    GenerateIssue(TopicRef),
    CheckIssue(IssueRef),
    GetMailingLists(Nothing),
    GetSubscription(GetSubscription),
    /// Returns [`Outcome`].
    SubscribeContact(Subscribe),
    /// Returns [`Outcome`].
    UnsubscribeContact(Unsubscribe),
    PreviewCampaign(PreviewCampaign),
    /// Returns [`Outcome`], with the ids of the campaign and its job.
    ScheduleCampaign(ScheduleCampaign),
    ListCampaigns(ListCampaigns),
    GetCampaign(CampaignRef),
    /// Returns [`Outcome`].
    AbortCampaign(AbortCampaign),
    /// Returns the request's [`Outcome`] so far.
    GetRequest(RequestRef),
    /// Returns [`RequestView`].
    ShowRequest(RequestRef),
    /// Returns [`Outcome`].
    CancelRequest(RequestRef),
    /// Returns a [`RequestEntry`] for each.
    ListRequests(ListRequests),
    /// Returns [`ImportComparison`].
    CompareImport(ImportedFiles),
    /// Returns [`ImportReport`].
    ImportPages(ImportPages),
    /// Returns [`Outcome`].
    PublishImport(ImportedFiles),
    /// Returns [`FileList`].
    ListFiles(ListFiles),
    /// Returns [`ExportComparison`].
    CompareExport(CompareExport),
    /// Live versions only. Returns [`ExportedPages`].
    ExportPages(ExportPages),
    /// Any versions. Returns [`ExportedPages`].
    ExportDrafts(ExportPages),
    /// Returns [`WebhookSecret`].
    ReadWebhookSecret(ReadWebhookSecret),
    /// Returns the whole [`Policy`](crate::policy::Policy).
    ShowPolicy(Nothing),
    /// Returns [`PolicyDifference`].
    PreviewPolicy(ApplyPolicy),
    /// Returns [`Outcome`].
    ApplyPolicy(ApplyPolicy),
    /// Returns [`Outcome`].
    Purge(Purge),
    /// Rebuilds the public copy from SQLite. Returns [`Outcome`].
    Reindex(Nothing),
    /// Returns an [`InstalledPlugin`] for each.
    ListPlugins(Nothing),
    /// Returns [`Outcome`].
    ChangePlugin(Box<ChangePlugin>),
    /// These four differ in their permission alone. An entry takes the one that its manifest declares.
    UsePluginAsViewer(UsePlugin),
    UsePluginAsEditor(UsePlugin),
    UsePluginAsPublisher(UsePlugin),
    UsePluginAsOwner(UsePlugin),
    /// Returns [`BackupPart`].
    ReadBackup(ReadBackup),
    /// Returns [`Staged`].
    StageBackup(StageBackup),
    /// Returns [`Outcome`], with the members to invite in `access`.
    RestoreBackup(Box<RestoreBackup>),
    /// Returns [`AuditPage`].
    ReadAudit(ReadAudit),
    /// Returns a [`CallCount`] for each period.
    CountCalls(CountCalls),
    /// Audits a look at members and tokens, which the gateway keeps. Returns [`Nothing`].
    ViewAccess(Nothing),
    /// Returns [`Outcome`], with the change in `access` once the gateway may make it.
    ChangeAccess(AccessChange),
    /// Returns [`Nothing`].
    RevokeRequests(RevokeRequests),
    /// Returns [`Nothing`].
    RecordRefusal(RecordRefusal),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

impl Command {
    pub fn idempotency_key(&self) -> Option<IdempotencyKey> {
        match self {
            Self::CreateDraft(call) => Some(call.idempotency_key.clone()),
            Self::EditContent(call) => call.idempotency_key.clone(),
            Self::SubscribeContact(call) => Some(call.idempotency_key.clone()),
            Self::UnsubscribeContact(call) => Some(call.idempotency_key.clone()),
            Self::UsePluginAsEditor(call) | Self::UsePluginAsPublisher(call) | Self::UsePluginAsOwner(call) => {
                call.idempotency_key()
            }
            _ => None,
        }
    }
}

impl Operation {
    pub const PLUGIN_USES: [Self; 4] =
        [Self::UsePluginAsViewer, Self::UsePluginAsEditor, Self::UsePluginAsPublisher, Self::UsePluginAsOwner];

    /// The one permission that a grant for this operation carries.
    pub fn permission(self) -> Permission {
        self.rule().0
    }

    /// Where this operation can be asked from. A request is always *decided* in the browser.
    pub fn channels(self) -> &'static [Channel] {
        self.rule().1
    }

    fn rule(self) -> (Permission, &'static [Channel]) {
        use Channel::{Browser, Cli, Deploy, Gateway, Mcp};
        use Permission::*;
        match self {
            Self::DescribeSite | Self::GetRequest => (ContentRead, &[Mcp, Browser, Cli]),
            Self::GetSchema
            | Self::ReadSetting
            | Self::GetOverview
            | Self::ListContent
            | Self::Search
            | Self::Fetch
            | Self::GetHistory
            | Self::GetDiff
            | Self::CheckContent => (ContentRead, &[Mcp, Browser]),
            Self::BrowseContent | Self::PreviewContent | Self::CompareVersions | Self::ShowPlan | Self::ShowRequest => {
                (ContentRead, &[Browser])
            }
            Self::ListRequests => (ContentEdit, &[Browser]),
            Self::ShowPolicy => (SiteConfigure, &[Browser]),
            Self::CountCalls => (AuditView, &[Browser]),
            Self::CreateDraft | Self::EditContent | Self::RestoreVersion | Self::SubmitForReview => {
                (ContentEdit, &[Mcp, Browser])
            }
            Self::CreatePlan => (PlanCreate, &[Mcp, Browser]),
            Self::ApplyPlan => (PlanApply, &[Mcp, Browser]),
            Self::ReviewContent => (ContentReview, &[Mcp, Browser]),
            Self::AcceptRecords => (ContentReview, &[Mcp]),
            Self::CheckTopic | Self::CheckIssue => (ContentRead, &[Mcp]),
            Self::GenerateIssue => (GenerationRequest, &[Mcp]),
            Self::GetMailingLists | Self::GetSubscription => (ContactsRead, &[Mcp]),
            Self::SubscribeContact | Self::UnsubscribeContact => (ContactsManage, &[Mcp]),
            Self::PreviewCampaign | Self::ListCampaigns | Self::GetCampaign => (CampaignRead, &[Mcp]),
            Self::ScheduleCampaign => (CampaignSchedule, &[Mcp]),
            Self::AbortCampaign => (CampaignAbort, &[Mcp]),
            Self::PublishContent | Self::UnpublishContent | Self::CancelRequest => (ContentPublish, &[Mcp, Browser]),
            Self::CompareImport | Self::ImportPages | Self::ListFiles | Self::CompareExport | Self::ExportPages => {
                (ContentSync, &[Cli, Deploy])
            }
            Self::ReadWebhookSecret | Self::ReadBackup | Self::StageBackup => (SiteConfigure, &[Cli]),
            Self::ListPlugins | Self::ChangePlugin => (SiteConfigure, &[Cli]),
            Self::UsePluginAsViewer => (ContentRead, &[Mcp, Cli]),
            Self::UsePluginAsEditor => (ContentEdit, &[Mcp, Cli]),
            Self::UsePluginAsPublisher => (ContentPublish, &[Mcp, Cli]),
            Self::UsePluginAsOwner => (EngagementExport, &[Mcp, Cli]),
            Self::RestoreBackup => (MemberManage, &[Cli]),
            Self::ExportDrafts => (DraftExport, &[Cli, Deploy]),
            Self::PublishImport => (ContentPublish, &[Cli, Deploy]),
            Self::PreviewPolicy | Self::ApplyPolicy | Self::Purge | Self::Reindex => (SiteConfigure, &[Browser, Cli]),
            Self::ReadAudit | Self::ReadProvenance => (AuditView, &[Mcp, Browser, Cli]),
            Self::ViewAccess | Self::ChangeAccess => (MemberManage, &[Browser, Cli]),
            Self::RevokeRequests => (RequestRevoke, &[Gateway]),
            Self::RecordRefusal => (AuditRefusal, &[Mcp, Browser, Cli, Deploy]),
        }
    }
}
