//! The quality check of an issue. It is deterministic, so it cannot tell whether a sentence is true:
//! it finds the links and figures that a person should look up.

use std::{collections::BTreeSet, fmt};

use page_source::{Dialect, plain_text};
use serde::Serialize;
use serde_json::json;
use shared::{
    command::{IssueRef, VersionRef},
    ids::FieldName,
    policy::Generation,
};

use super::{
    material::{Material, readable_text},
    settings,
    store::{Provenance, Run},
};
use crate::{
    checks::Checker,
    content::{Item, Text},
    error::Result,
    guard::{Answer, Permit},
    reading::without_nulls,
};

/// Of each kind.
const MOST_FINDINGS: usize = 20;

#[derive(Serialize)]
pub struct Doubt {
    check: &'static str,
    problem: String,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Quality check: {}.", self.problem)
    }
}

pub fn check_issue(permit: &Permit, call: &IssueRef) -> Result<Answer> {
    let issue = Item::load_as(permit, &call.issue, &settings(permit)?.issue_type)?;
    let faults = Checker::of_drafts(permit).findings(&issue, &issue.draft_version(permit)?.text)?;
    let doubts = doubts(permit, &issue, issue.draft)?;
    let faults = faults.iter().take(MOST_FINDINGS).map(|fault| json!(fault));
    let findings: Vec<_> = faults.chain(doubts.iter().map(|doubt| json!(doubt))).collect();
    let result = json!({
        "id": issue.id,
        "version": issue.draft,
        "passed": findings.is_empty(),
        "next": match findings.is_empty() {
            true => "This approves nothing. Read it, then call submit_for_review, or as a publisher review_content.",
            false => "Mend these with edit_content, and check again. Whoever reviews the issue is shown what remains.",
        },
        "findings": findings,
        "provenance": Run::that_wrote(permit, &issue.id)?.and_then(|run| run.provenance),
    });
    Answer::touching(&without_nulls(result), format!("{} version {}", issue.path, issue.draft))
}

/// What is amiss in a version of an issue, beyond the checks of any page. Other pages have none.
pub fn doubts(permit: &Permit, item: &Item, version: u32) -> Result<Vec<Doubt>> {
    let is_issue = |settings: &&Generation| item.type_name.as_ref() == Some(&settings.issue_type);
    let Some(settings) = permit.policy.generation.as_ref().filter(is_issue) else { return Ok(Vec::new()) };
    let text = item.version(permit, version)?.text;
    let (page, dialect) = (text.page()?, Dialect::of(permit.policy.site.generator, &text.path));
    let prose = plain_text(page.body(), dialect);
    let mut doubts = Vec::new();
    let words = count_words(&prose);
    if words < settings.min_words {
        let problem = format!("it has {words} words, and needs {}", settings.min_words);
        doubts.push(Doubt { check: "too_short", problem });
    }
    if let Some(provenance) = Run::that_wrote(permit, &item.id)?.and_then(|run| run.provenance) {
        doubts.extend(cut_off(permit, item, &text, &provenance)?);
        doubts.extend(changed_sources(permit, &provenance));
    }
    let topic = page.text(settings.topic_field.as_str()).and_then(|id| Item::load(permit, &id.parse().ok()?).ok());
    let Some(topic) = topic else { return Ok(doubts) };
    let known: String = Material::of(permit, settings, &topic)?.accepted().map(|record| record.text.as_str()).collect();
    let (links, known_links): (BTreeSet<_>, BTreeSet<_>) = (urls(page.body()).collect(), urls(&known).collect());
    let unsourced = links.difference(&known_links);
    doubts.extend(unsourced.take(MOST_FINDINGS).map(|link| Doubt {
        check: "unsourced_link",
        problem: format!("no accepted source has the link {link:.200}"),
    }));
    let title = page.text(FieldName::TITLE).unwrap_or_default();
    let (stated, known) = (&figures(title) | &figures(&prose), figures(&known));
    doubts.extend(stated.difference(&known).take(MOST_FINDINGS).map(|figure| Doubt {
        check: "unsourced_figure",
        problem: format!("no accepted source has the figure {figure:.40}"),
    }));
    Ok(doubts)
}

/// It holds until someone changes how the text ends.
fn cut_off(permit: &Permit, issue: &Item, text: &Text, provenance: &Provenance) -> Result<Option<Doubt>> {
    let last_line = |text: &str| text.trim_end().lines().next_back().map(str::to_owned);
    let is_open = provenance.cut_off && last_line(&readable_text(permit, issue, 1)?) == last_line(&text.source);
    Ok(is_open.then(|| Doubt { check: "cut_off", problem: "the model was cut off before it had finished".to_owned() }))
}

fn changed_sources(permit: &Permit, provenance: &Provenance) -> Vec<Doubt> {
    let has_changed = |read: &&VersionRef| !Item::load(permit, &read.id).is_ok_and(|item| item.draft == read.version);
    let doubt = |read: &VersionRef| Doubt {
        check: "source_changed",
        problem: format!("{} has changed since the model read version {}", read.id, read.version),
    };
    provenance.written_from.iter().filter(has_changed).take(MOST_FINDINGS).map(doubt).collect()
}

/// Chinese and Japanese have no spaces, and about two characters to a word.
fn count_words(prose: &str) -> usize {
    let is_unspaced = |c: char| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let spaced = prose.split_whitespace().filter(|word| !word.contains(is_unspaced));
    spaced.count() + prose.matches(is_unspaced).count() / 2
}

/// Each web address in Markdown or in prose, less the punctuation after it.
fn urls(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "<>()[]\"".contains(c));
    words.filter(|word| word.contains("://")).map(|url| url.trim_end_matches(['.', ',', ';', ':', '!', '?', '/']))
}

/// Numbers of two digits or more, without the commas that group them.
fn figures(text: &str) -> BTreeSet<String> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    runs.map(|run| run.trim_matches(['.', ',']).replace(',', "")).filter(|figure| figure.len() > 1).collect()
}
