//! Who changed what: on one page, or on the whole site.

use askama::Template;
use shared::{
    command::{GetHistory, History, Operation, Origin, PlanRecord, VersionEntry},
    ids::ItemId,
    refusal::Refusal,
};

use super::{Forms, Frame, Section, plans, render, visit::Visit};
use crate::web::{Parameters, Response};

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame<'a>,
    given: &'a Parameters,
    history: History,
    provenance: Vec<PlanRecord>,
    may_restore: bool,
}

impl HistoryPage<'_> {
    fn plan_of(&self, entry: &VersionEntry) -> Option<&PlanRecord> {
        self.provenance.iter().find(|record| entry.plan_id.as_ref() == Some(&record.plan_id))
    }

    /// On the whole site, the versions that one plan saved are one event.
    fn events(&self) -> impl Iterator<Item = (&VersionEntry, usize)> {
        let runs = self.history.versions.chunk_by(|one, next| one.plan_id.is_some() && one.plan_id == next.plan_id);
        runs.filter_map(|run| Some((run.first()?, run.len() - 1)))
    }
}

pub async fn show(visit: &Visit<'_>, id: Option<&ItemId>) -> Result<Response, Refusal> {
    let given = &visit.given;
    let wanted = GetHistory { id: id.cloned(), author: given.parsed("author")?, cursor: given.parsed("cursor")? };
    let history: History = visit.ask(Operation::GetHistory, &wanted).await?;
    let plan_ids = history.versions.iter().filter_map(|entry| entry.plan_id.clone()).collect();
    let page = HistoryPage {
        frame: visit.frame(if id.is_some() { Section::Content } else { Section::History })?,
        given,
        provenance: plans::provenance(visit, plan_ids).await?,
        may_restore: history.head.as_ref().is_some_and(|head| visit.offers(Operation::RestoreVersion, &head.disabled)),
        history,
    };
    render(200, &page, Forms::StayHere)
}

fn describe_origin(entry: &VersionEntry) -> String {
    match (entry.how, entry.restored) {
        (_, Some(version)) => return format!("Restored from version {version}"),
        (Origin::Import, _) => "Imported",
        (Origin::Create, _) => "Created",
        (Origin::Edit, _) => "Edited",
        (Origin::QuickFix, _) => "Fixed, apart from the draft,",
        (Origin::Restore, _) => "Restored",
        (Origin::Plan, _) => "Changed in a plan",
        (Origin::Generation, _) => "Drafted by a model",
        (Origin::Merge, _) => "Merged",
        (Origin::SetAside, _) => "Imported and set aside",
    }
    .to_owned()
}
