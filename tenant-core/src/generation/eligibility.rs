//! Whether a topic is ready for an issue, and what to do next.

use serde_json::{Value, json};
use shared::{
    command::{Operation, Stage},
    ids::ItemId,
    policy::Generation,
    refusal::{Code, Refusal},
};

use super::{
    material::{MOST_BYTES, MOST_RECORDS, Material, Record},
    settings,
    store::{Run, RunStatus},
};
use crate::{
    content::Item,
    db::params,
    error::Result,
    guard::Permit,
    reading::{Filter, without_nulls},
    records::{Lifecycle, Standing},
    release::review_of,
};

pub struct Eligibility<'a> {
    pub settings: &'a Generation,
    pub material: Material,
    /// The issue that names this topic, whoever wrote it.
    pub issue: Option<Item>,
    /// The latest.
    pub job: Option<Run>,
    pub obstacle: Option<Obstacle>,
}

pub struct Obstacle {
    pub refusal: Refusal,
    /// The tool that removes it, if one can.
    remedy: Option<Operation>,
}

impl<'a> Eligibility<'a> {
    pub fn of(permit: &Permit<'a>, topic: &ItemId) -> Result<Self> {
        let settings = settings(permit)?;
        let material = Material::of(permit, settings, &Item::load_as(permit, topic, &settings.topic_type)?)?;
        let lacks_a_model =
            || permit.errands.providers().model_name().err().map(|refusal| Obstacle { refusal, remedy: None });
        Ok(Self {
            obstacle: obstacle(settings, &material).or_else(lacks_a_model),
            issue: issue_about(permit, settings, topic)?,
            job: Run::latest_for(permit, topic)?,
            settings,
            material,
        })
    }

    pub fn running_job(&self) -> Option<&Run> {
        self.job.as_ref().filter(|job| job.status == RunStatus::Running)
    }

    pub fn report(&self, permit: &Permit) -> Result<Value> {
        let Material { topic, sources, terms, missing, .. } = &self.material;
        let coverage = match &self.issue {
            Some(issue) if issue.live.is_some() => "published",
            Some(_) => "drafted",
            None if self.running_job().is_some() => "generating",
            None => "none",
        };
        let (next_action, next) = self.next_action(permit)?;
        Ok(without_nulls(json!({
            "topic": topic.standing,
            "eligible": coverage == "none" && self.obstacle.is_none(),
            "sources": standings(sources),
            "sources_needed": self.settings.min_sources,
            "terms": standings(terms),
            "missing": (!missing.is_empty()).then_some(missing),
            "coverage": coverage,
            "issue": self.issue.as_ref().map(|issue| json!({"id": issue.id, "version": issue.draft})),
            "job": self.job.as_ref().map(Run::report),
            "next_action": next_action,
            "next": next,
        })))
    }

    /// The tool to call, and why.
    pub fn next_action(&self, permit: &Permit) -> Result<(Option<Operation>, String)> {
        let Some(issue) = &self.issue else {
            return Ok(match (self.running_job(), &self.obstacle) {
                (Some(_), _) => (
                    Some(Operation::CheckTopic),
                    "A job is drafting the issue. Call check_topic in a minute.".to_owned(),
                ),
                (_, Some(Obstacle { refusal, remedy })) => (*remedy, format!("Not eligible: {}.", refusal.message)),
                _ => {
                    (Some(Operation::GenerateIssue), "Call generate_issue. It reads only what is accepted.".to_owned())
                }
            });
        };
        let (action, advice) = match review_of(permit, issue, issue.draft)?.map(|review| review.status) {
            _ if issue.live == Some(issue.draft) => match permit.policy.newsletter {
                Some(_) => (Some(Operation::PreviewCampaign), "is published. To mail it, start with preview_campaign"),
                None => (None, "is published"),
            },
            Some(Stage::Approved | Stage::Accepted) => {
                (Some(Operation::PublishContent), "is approved. To put it live, call publish_content")
            }
            Some(Stage::Rejected) => {
                (Some(Operation::EditContent), "was rejected. Edit it, or clear its topic and generate another")
            }
            Some(Stage::Submitted) => (Some(Operation::ReviewContent), "waits for a publisher's review_content"),
            None => (Some(Operation::CheckIssue), "is a draft. Call check_issue"),
        };
        Ok((action, format!("{} {advice}.", issue.id)))
    }
}

fn standings(records: &[Record]) -> Vec<&Standing> {
    records.iter().map(|record| &record.standing).collect()
}

fn obstacle(settings: &Generation, material: &Material) -> Option<Obstacle> {
    let count = |lifecycle| material.sources.iter().filter(|source| source.standing.lifecycle == lifecycle).count();
    let (accepted, needed, id) = (count(Lifecycle::Accepted), settings.min_sources, &material.topic.standing.id);
    let lack = format!("{id} has {accepted} accepted sources, and needs {needed}");
    let (remedy, message) = match material.topic.standing.lifecycle {
        Lifecycle::Proposed => (Operation::AcceptRecords, format!("{id} is only proposed. Use accept_records")),
        Lifecycle::Rejected => (Operation::EditContent, format!("{id} was rejected. Edit it, then have it accepted")),
        _ if material.is_too_large => (
            Operation::EditContent,
            format!("{id} has more than {MOST_RECORDS} sources and terms, or {MOST_BYTES} bytes of them. Split it"),
        ),
        _ if !material.missing.is_empty() => (
            Operation::EditContent,
            format!("{id} lists sources or terms that do not exist. See check_topic's `missing`"),
        ),
        _ if accepted >= needed => return None,
        _ if accepted + count(Lifecycle::Proposed) >= needed => {
            (Operation::AcceptRecords, format!("{lack}. Use accept_records on those that are proposed"))
        }
        _ => (Operation::CreatePlan, format!("{lack}. Add some to its `{}` with create_plan", settings.sources_field)),
    };
    Some(Obstacle { refusal: Code::Conflict.because(message), remedy: Some(remedy) })
}

fn issue_about(permit: &Permit, settings: &Generation, topic: &ItemId) -> Result<Option<Item>> {
    let issues = Filter { type_name: Some(&settings.issue_type), ..Filter::default() };
    let mentions = "EXISTS (SELECT 1 FROM versions WHERE item = key AND number = draft AND instr(source, ?9))";
    let mut mentioning = issues.pages_where(permit, mentions, params![topic])?;
    mentioning.sort_by_key(|issue| issue.key);
    for issue in mentioning {
        if issue.draft_version(permit)?.text.page()?.text(settings.topic_field.as_str()) == Some(topic.as_str()) {
            return Ok(Some(issue));
        }
    }
    Ok(None)
}
