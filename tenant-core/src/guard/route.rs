//! Which handler answers which command.

use shared::command::{Command, Nothing};

use super::{Action, Answer, Permit, audit, audit_index, protected, requests};
use crate::{
    admin, backup, checks, editing, error::Result, export, generation, import, newsletter, plans, plugins, reading,
    release, webhook,
};

pub enum Routed {
    Answered(Answer),
    /// Checked, but not yet performed: the guard first finds out who stands behind it.
    Protected(Box<dyn Action>),
}

impl From<Answer> for Routed {
    fn from(answer: Answer) -> Self {
        Self::Answered(answer)
    }
}

impl<A: Action + 'static> From<A> for Routed {
    fn from(action: A) -> Self {
        Self::Protected(Box::new(action))
    }
}

pub fn route(permit: &Permit, command: &Command) -> Result<Routed> {
    Ok(match command {
        Command::DescribeSite(_) => reading::describe_site(permit)?.into(),
        Command::GetSchema(_) => reading::schema(permit)?.into(),
        Command::ReadSetting(call) => reading::setting(permit, *call)?.into(),
        Command::GetOverview(_) => reading::overview(permit)?.into(),
        Command::ListContent(call) => reading::list(permit, call)?.into(),
        Command::BrowseContent(call) => reading::browse(permit, call)?.into(),
        Command::Search(call) => reading::search(permit, call)?.into(),
        Command::Fetch(call) => reading::fetch(permit, call)?.into(),
        Command::PreviewContent(call) => reading::preview(permit, call)?.into(),
        Command::GetHistory(call) => reading::history(permit, call)?.into(),
        Command::GetDiff(call) => reading::diff(permit, call)?.into(),
        Command::CompareVersions(call) => reading::compare(permit, call)?.into(),
        Command::CheckContent(call) => checks::check(permit, call)?.into(),

        Command::CreateDraft(call) => editing::create(permit, call)?.into(),
        Command::EditContent(call) => editing::edit(permit, call)?.into(),
        Command::RestoreVersion(call) => editing::restore(permit, call)?.into(),
        Command::CreatePlan(call) => plans::create(permit, call)?.into(),
        Command::ApplyPlan(call) => plans::apply(permit, call)?.into(),
        Command::ShowPlan(call) => plans::show(permit, call)?.into(),
        Command::ReadProvenance(call) => plans::provenance(permit, call)?.into(),

        Command::SubmitForReview(call) => release::submit(permit, call)?.into(),
        Command::ReviewContent(call) => release::Reviewing::prepare(permit, call)?.into(),
        Command::AcceptRecords(call) => release::Reviewing::accepting(permit, call)?.into(),
        Command::PublishContent(call) => release::Publishing::prepare(permit, call)?.into(),
        Command::UnpublishContent(call) => release::Unpublishing::prepare(permit, call)?.into(),

        Command::CheckTopic(call) => generation::check_topic(permit, call)?.into(),
        Command::GenerateIssue(call) => generation::request(permit, call)?.into(),
        Command::CheckIssue(call) => generation::check_issue(permit, call)?.into(),

        Command::GetMailingLists(_) => newsletter::mailing_lists(permit)?.into(),
        Command::GetSubscription(call) => newsletter::subscription(permit, call)?.into(),
        Command::SubscribeContact(call) => newsletter::ContactChange::subscribing(permit, call)?.into(),
        Command::UnsubscribeContact(call) => newsletter::ContactChange::unsubscribing(permit, call)?.into(),
        Command::PreviewCampaign(call) => newsletter::preview(permit, call)?.into(),
        Command::ScheduleCampaign(call) => newsletter::Scheduling::prepare(permit, call)?.into(),
        Command::ListCampaigns(call) => newsletter::list_campaigns(permit, call)?.into(),
        Command::GetCampaign(call) => newsletter::get_campaign(permit, call)?.into(),
        Command::AbortCampaign(call) => newsletter::Aborting::prepare(permit, call)?.into(),

        Command::ListPlugins(_) => plugins::list(permit)?.into(),
        Command::ChangePlugin(call) => plugins::PluginChange::prepare(permit, call)?.into(),
        Command::UsePluginAsViewer(call)
        | Command::UsePluginAsEditor(call)
        | Command::UsePluginAsPublisher(call)
        | Command::UsePluginAsOwner(call) => plugins::use_entry(permit, command.operation(), call)?,

        Command::GetRequest(call) => requests::get(permit, call)?.into(),
        Command::ShowRequest(call) => protected::show(permit, call)?.into(),
        Command::CancelRequest(call) => requests::cancel(permit, call)?.into(),
        Command::ListRequests(call) => reading::list_requests(permit, call)?.into(),
        Command::RevokeRequests(call) => requests::revoke(permit, call)?.into(),

        Command::CompareImport(call) => import::compare(permit, call)?.into(),
        Command::ImportPages(call) => import::pages(permit, call)?.into(),
        Command::PublishImport(call) => import::Releasing::prepare(permit, call)?.into(),
        Command::ListFiles(call) => export::list(permit, call)?.into(),
        Command::CompareExport(call) => export::compare(permit, call)?.into(),
        Command::ExportPages(call) => export::pages(permit, call)?.into(),
        Command::ExportDrafts(call) => export::drafts(permit, call)?.into(),
        Command::ReadWebhookSecret(call) => webhook::read_secret(permit, call)?.into(),

        Command::ShowPolicy(_) => Answer::new(permit.policy)?.into(),
        Command::PreviewPolicy(call) => admin::preview_policy(permit, call)?.into(),
        Command::ApplyPolicy(call) => admin::PolicyChange::prepare(permit, call)?.into(),
        Command::Purge(call) => admin::Purging::prepare(permit, call)?.into(),
        Command::Reindex(_) => admin::Reindexing.into(),
        Command::ReadBackup(call) => backup::read(permit, call)?.into(),
        Command::StageBackup(call) => backup::stage(permit, call)?.into(),
        Command::RestoreBackup(call) => backup::Restoring::prepare(permit, call)?.into(),
        Command::ViewAccess(_) => Answer::new(&Nothing {})?.into(),
        Command::ChangeAccess(change) => change.clone().into(),
        Command::ReadAudit(call) => audit::read(permit, call)?.into(),
        Command::CountCalls(call) => audit_index::count(permit, *call)?.into(),
        Command::RecordRefusal(call) => audit::record_refusal(permit, call)?.into(),
    })
}
