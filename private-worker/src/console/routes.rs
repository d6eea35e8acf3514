//! The pages and forms under `/sites/{site}`.

use shared::{
    ids::{ItemId, PlanId, RequestId, SiteName},
    refusal::Refusal,
};

use super::{Section, access, activity, confirm, connect, content, history, inbox, plans, versions, visit::Visit};
use crate::{
    gateway::Gateway,
    identity::sign_in::{self, RETURN_PATH_BYTES},
    web::{Request, Response},
};

/// A new variant fails the access matrix's test until it has a row there.
#[derive(Debug, strum::IntoStaticStr, strum::EnumDiscriminants)]
#[strum(serialize_all = "snake_case")]
#[strum_discriminants(name(SiteRouteName), derive(strum::VariantArray))]
pub enum SiteRoute {
    Inbox,
    ShowRequest(RequestId),
    DecideRequest(RequestId),
    CancelRequest(RequestId),

    Content,
    Preview(ItemId),
    History(Option<ItemId>),
    Compare(ItemId),
    Restore(ItemId),
    Review(ItemId),
    Publish(ItemId),

    ShowPlan(PlanId),
    ReversePlan(PlanId),
    ApplyPlan(PlanId),
    PublishPlan(PlanId),

    Activity,
    ExportActivity,
    Access,
    ChangeMember,
    RemoveToken,
    Connect,
}

impl SiteRoute {
    pub fn find(method: &str, segments: &[&str]) -> Option<Self> {
        Some(match (method, segments) {
            ("GET", []) => Self::Inbox,
            ("GET", ["requests", id]) => Self::ShowRequest(id.parse().ok()?),
            ("POST", ["requests", id]) => Self::DecideRequest(id.parse().ok()?),
            ("POST", ["requests", id, "cancel"]) => Self::CancelRequest(id.parse().ok()?),

            ("GET", ["pages"]) => Self::Content,
            ("GET", ["pages", id]) => Self::Preview(id.parse().ok()?),
            ("GET", ["history"]) => Self::History(None),
            ("GET", ["pages", id, "history"]) => Self::History(Some(id.parse().ok()?)),
            ("GET", ["pages", id, "compare"]) => Self::Compare(id.parse().ok()?),
            ("POST", ["pages", id, "restore"]) => Self::Restore(id.parse().ok()?),
            ("POST", ["pages", id, "review"]) => Self::Review(id.parse().ok()?),
            ("POST", ["pages", id, "publish"]) => Self::Publish(id.parse().ok()?),

            ("GET", ["plans", id]) => Self::ShowPlan(id.parse().ok()?),
            ("POST", ["plans", id, "reverse"]) => Self::ReversePlan(id.parse().ok()?),
            ("POST", ["plans", id, "apply"]) => Self::ApplyPlan(id.parse().ok()?),
            ("POST", ["plans", id, "publish"]) => Self::PublishPlan(id.parse().ok()?),

            ("GET", ["activity"]) => Self::Activity,
            ("GET", ["activity.csv"]) => Self::ExportActivity,
            ("GET", ["access"]) => Self::Access,
            ("POST", ["members"]) => Self::ChangeMember,
            ("POST", ["tokens", "revoke"]) => Self::RemoveToken,
            ("GET", ["connect"]) => Self::Connect,
            _ => return None,
        })
    }

    pub async fn handle(&self, gateway: &Gateway, request: &Request<'_>, site: &SiteName) -> Result<Response, Refusal> {
        let Some(visit) = &Visit::begin(gateway, request, site).await? else {
            let fits = request.target.len() <= RETURN_PATH_BYTES;
            return sign_in::begin(gateway, request, if fits { request.target } else { request.path() }).await;
        };
        self.serve(visit).await.or_else(|refusal| visit.refusal_page(self.section(), &refusal))
    }

    /// Where a visitor whom this route refuses can best go on from.
    fn section(&self) -> Section {
        use SiteRouteName::*;
        match self.into() {
            Content | Preview | Compare | Restore | Review | Publish => Section::Content,
            History | ShowPlan | ReversePlan | ApplyPlan | PublishPlan => Section::History,
            Activity | ExportActivity => Section::Activity,
            Access | ChangeMember | RemoveToken => Section::Access,
            _ => Section::Inbox,
        }
    }

    async fn serve(&self, visit: &Visit<'_>) -> Result<Response, Refusal> {
        match self {
            Self::Inbox => inbox::show(visit).await,
            Self::ShowRequest(id) => confirm::show(visit, id, None).await,
            Self::DecideRequest(id) => confirm::decide(visit, id).await,
            Self::CancelRequest(id) => confirm::cancel(visit, id).await,

            Self::Content => content::browse(visit).await,
            Self::Preview(id) => content::preview(visit, id).await,
            Self::History(id) => history::show(visit, id.as_ref()).await,
            Self::Compare(id) => versions::compare(visit, id).await,
            Self::Restore(id) => versions::restore(visit, id).await,
            Self::Review(id) => versions::review(visit, id).await,
            Self::Publish(id) => versions::publish(visit, id).await,

            Self::ShowPlan(id) => plans::show(visit, id).await,
            Self::ReversePlan(id) => plans::reverse(visit, id).await,
            Self::ApplyPlan(id) => plans::apply(visit, id).await,
            Self::PublishPlan(id) => plans::publish(visit, id).await,

            Self::Activity => activity::show(visit).await,
            Self::ExportActivity => activity::export(visit).await,
            Self::Access => access::show(visit).await,
            Self::ChangeMember => access::change_member(visit).await,
            Self::RemoveToken => access::revoke_token(visit).await,
            Self::Connect => connect::show(visit),
        }
    }
}
