//! Deterministic checks of one page or a whole site.

mod links;
mod translations;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    fmt,
};

use page_source::Dialect;
use serde::Serialize;
use serde_json::json;
use shared::{
    command::{Check, CheckContent},
    ids::FieldName,
    limits::RESULT_PAGE_BYTES,
    paging,
    policy::Allow,
};

pub use self::links::{Links, links_in, markdown_fields};
use crate::{
    content::{Item, Text, value_as_text},
    error::{Error, Result},
    guard::{Answer, Permit},
    markup::{self, LinkKind},
    reading::{Filter, with_cursor},
};

/// One call stops at whichever it meets first, and returns a cursor.
const MOST_PAGES_CHECKED: usize = 3_000;
const MOST_FINDINGS: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub check: Check,
    /// The field, link or image that it is about.
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub problem: String,
}

impl Finding {
    fn not_checked(subject: &str, cause: impl fmt::Display) -> Self {
        let problem = format!("could not be read through, so its links and images are not checked: {cause}");
        Self { check: Check::NotChecked, subject: subject.to_owned(), line: None, problem }
    }

    /// Errors block a publish that introduces them. The rest only warn.
    pub fn is_error(&self) -> bool {
        matches!(self.check, Check::MissingField | Check::BrokenLink | Check::BrokenAnchor)
    }

    /// A link to a missing heading is the same fault after its page has moved.
    fn identity(&self) -> (Check, &str) {
        let anchor = self.subject.rsplit_once('#').filter(|_| self.check == Check::BrokenAnchor);
        (self.check, anchor.map_or(&self.subject, |(_, anchor)| anchor))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.is_error() { "Error, which blocks publishing" } else { "Warning" };
        write!(formatter, "{severity}: `{}` {}", self.subject, self.problem)
    }
}

/// Checks pages against the site's drafts, or against the site as a release would leave it.
pub struct Checker<'a> {
    permit: &'a Permit<'a>,
    /// The versions that go live, by item.
    release: Option<HashMap<i64, u32>>,
    targets: RefCell<links::Targets>,
}

impl<'a> Checker<'a> {
    pub fn of_drafts(permit: &'a Permit<'a>) -> Self {
        Self { permit, release: None, targets: RefCell::default() }
    }

    pub fn of_release(permit: &'a Permit<'a>, versions: HashMap<i64, u32>) -> Self {
        Self { release: Some(versions), ..Self::of_drafts(permit) }
    }

    /// The findings in `text` that none of the `earlier` texts has.
    pub fn introduced(&self, item: &Item, earlier: &[&Text], text: &Text) -> Result<Vec<Finding>> {
        let here = links::Here::new(self.permit, item, text)?.after(earlier.first().copied());
        let mut findings = self.findings_at(&here)?;
        for earlier in earlier {
            if findings.is_empty() {
                break;
            }
            let earlier = self.findings(item, earlier)?;
            let known: HashSet<_> = earlier.iter().map(Finding::identity).collect();
            findings.retain(|finding| !known.contains(&finding.identity()));
        }
        Ok(findings)
    }

    pub fn findings(&self, item: &Item, text: &Text) -> Result<Vec<Finding>> {
        if let Err(Error::Refused(refusal)) = text.page() {
            return Ok(vec![Finding::not_checked(text.path.as_str(), refusal.message)]);
        }
        self.findings_at(&links::Here::new(self.permit, item, text)?)
    }

    fn findings_at(&self, here: &links::Here) -> Result<Vec<Finding>> {
        let (policy, links::Here { item, text, .. }) = (self.permit.policy, here);
        let (page, content_type) = (text.page()?, item.content_type(policy)?);
        let mut findings = Vec::new();
        for (name, _) in content_type.fields_that_allow(Allow::Read).filter(|(_, field)| field.required) {
            let name = name.as_str();
            let value = if name == FieldName::BODY {
                Some(page.body().to_owned())
            } else {
                page.field(name).map(value_as_text)
            };
            if value.is_none_or(|value| value.trim().is_empty()) {
                let problem = "is required".to_owned();
                findings.push(Finding { check: Check::MissingField, subject: name.to_owned(), line: None, problem });
            }
        }
        for (name, markdown) in markdown_fields(&page, content_type) {
            let scan = markup::scan(Dialect::of(policy.site.generator, &text.path), markdown);
            findings.extend(scan.unread.map(|cause| Finding::not_checked(name.as_str(), cause)));
            let (mut line, mut counted_to) = (1, 0);
            for link in scan.links {
                let problem = match link.kind {
                    LinkKind::Page => self.problem_with_link(here, &link.target)?,
                    LinkKind::Image => None,
                    LinkKind::ImageWithoutAlt => Some((Check::MissingAlt, "is an image without alt text")),
                };
                if let Some((check, problem)) = problem {
                    line += markdown.get(counted_to..link.offset).map_or(0, |between| between.matches('\n').count());
                    counted_to = counted_to.max(link.offset);
                    let subject = format!("{:.200}", link.target);
                    findings.push(Finding { check, subject, line: Some(line), problem: problem.to_owned() });
                }
            }
        }
        Ok(findings)
    }
}

pub fn check(permit: &Permit, call: &CheckContent) -> Result<Answer> {
    // A cursor is a number of findings to skip, and the path of the page that has them.
    let cursor = call.cursor.as_deref().unwrap_or("0:").split_once(':');
    let Some((Ok(skipped), from)) = cursor.map(|(count, path)| (count.parse::<usize>(), path)) else {
        return Err(paging::bad_cursor().into());
    };
    let items = match &call.id {
        Some(id) => vec![Item::load(permit, id)?],
        None => {
            let (folder, locale, limit) = (call.folder.as_deref(), call.locale.as_ref(), Some(MOST_PAGES_CHECKED + 1));
            Filter { from: Some(from), folder, locale, limit, ..Filter::default() }.pages(permit)?
        }
    };
    let wants = |check| call.checks.as_ref().is_none_or(|checks| checks.contains(&check));
    let needs_text =
        call.checks.as_ref().is_none_or(|checks| checks.iter().any(|&check| check != Check::StaleTranslation));
    let checker = Checker::of_drafts(permit);
    let (mut pages, mut checked, mut found, mut bytes, mut next_cursor) = (Vec::new(), 0, 0, 0, None);
    for item in &items {
        if checked == MOST_PAGES_CHECKED || found == MOST_FINDINGS || bytes > RESULT_PAGE_BYTES / 2 {
            next_cursor = Some(format!("0:{}", item.path));
            break;
        }
        checked += 1;
        let mut findings =
            if needs_text { checker.findings(item, &item.draft_version(permit)?.text)? } else { Vec::new() };
        // Else a page that was not checked would pass for a sound one.
        findings.retain(|finding| wants(finding.check) || finding.check == Check::NotChecked);
        if wants(Check::StaleTranslation) {
            findings.extend(translations::staleness(permit, item)?);
        }
        let skipped = if item.path.as_str() == from { skipped.min(findings.len()) } else { 0 };
        let shown = &findings[skipped..findings.len().min(skipped + MOST_FINDINGS - found)];
        if !shown.is_empty() {
            found += shown.len();
            let page = json!({"id": item.id, "path": item.path, "version": item.draft, "findings": shown});
            bytes += page.to_string().len();
            pages.push(page);
        }
        if skipped + shown.len() < findings.len() {
            next_cursor = Some(format!("{}:{}", skipped + shown.len(), item.path));
            break;
        }
    }
    Answer::new(&with_cursor(json!({"pages_checked": checked, "pages": pages}), next_cursor))
}
