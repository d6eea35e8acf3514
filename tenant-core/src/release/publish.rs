//! Publishing: a set of versions goes live at one moment, or none does.

use std::collections::HashSet;

use jiff::{Timestamp, ZonedDateTime};
use page_source::Address;
use shared::{access::Channel, command::Publish, policy::Consent, refuse};

use super::{Chosen, Describer, Shown, choose, future_time, live_state, pages_named, review};
use crate::{
    checks::{Checker, Finding},
    content::{
        Lineage, addresses,
        live::{self, ReleasedBy},
    },
    error::Result,
    guard::{Action, Description, Performed, Permit},
};

const TIME_ADVICE: &str =
    "`at` needs a date, a time and a zone, such as 2031-03-03T09:00[Asia/Tokyo] or 2031-03-03T09:00+09:00";

pub struct Publishing {
    /// Without the versions that are live already.
    pages: Vec<Chosen>,
    /// What each page introduces that doesn't block it.
    warnings: Vec<Vec<String>>,
    at: Option<ZonedDateTime>,
}

impl Publishing {
    pub fn prepare(permit: &Permit, call: &Publish) -> Result<Self> {
        let at = call.at.as_deref().map(|at| future_time(at, permit.now, TIME_ADVICE)).transpose()?;
        let mut pages = choose(permit, call.items.as_deref(), call.plan_id.as_ref())?;
        pages.retain(|page| page.item.live != Some(page.version));
        let checker = Checker::of_release(permit, pages.iter().map(|page| (page.item.key, page.version)).collect());
        refuse_shared_urls(permit, &pages)?;
        let (mut warnings, mut errors) = (Vec::new(), Vec::new());
        for page in &pages {
            refuse_undoing_live(permit, page)?;
            review::require_approval(permit, page)?;
            let (blocking, others): (Vec<_>, Vec<_>) =
                introduced(permit, &checker, page)?.into_iter().partition(Finding::is_error);
            errors.extend(
                blocking.iter().map(|error| format!("{}: `{}` {}", page.item.path, error.subject, error.problem)),
            );
            warnings.push(others.iter().take(20).map(ToString::to_string).collect());
        }
        if !errors.is_empty() {
            let first = errors[..errors.len().min(20)].join("\n");
            refuse!(
                InvalidArgument,
                "these versions introduce errors ({} in all). Fix them, then publish the new versions.\n{first}",
                errors.len()
            );
        }
        Ok(Self { pages, warnings, at })
    }

    fn named(&self) -> String {
        pages_named(self.pages.iter().map(|page| &page.item))
    }
}

impl Action for Publishing {
    fn consent(&self, permit: &Permit) -> Consent {
        let actions = &permit.policy.actions;
        // Else a schedule for a second from now would be a way around the rule for publishing.
        let consent = if self.at.is_some() { actions.schedule.min(actions.publish) } else { actions.publish };
        // `client` relies on an MCP client's prompt. The console has none, so it shows what would go live.
        if permit.caller.channel == Channel::Browser { consent.min(Consent::Person) } else { consent }
    }

    fn title(&self) -> String {
        let when = self.at.as_ref().map(|at| at.strftime(" on %A %F at %R %Q").to_string());
        format!("Publish {}{}", self.named(), when.unwrap_or_default())
    }

    fn state(&self) -> String {
        live_state(self.pages.iter().map(|page| &page.item))
    }

    fn is_moot(&self) -> bool {
        self.pages.is_empty()
    }

    fn due(&self) -> Option<Timestamp> {
        self.at.as_ref().map(ZonedDateTime::timestamp)
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let mut describer = Describer::new(permit, Shown::PermittedFields);
        let changes = self.pages.iter().zip(&self.warnings).map(|(page, warnings)| {
            let mut change = describer.version(&page.item, page.version)?;
            change.warnings.extend_from_slice(warnings);
            Ok(change)
        });
        let when = self.due().map(|due| match due > permit.now {
            true => {
                format!("These very versions go live at {}, whatever is drafted meanwhile.", due.strftime("%F %R UTC"))
            }
            false => "That time has passed, so confirming publishes at once.".to_owned(),
        });
        Ok(Description { details: when.into_iter().collect(), changes: changes.collect::<Result<_>>()? })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        if self.is_moot() {
            return Ok("Those versions are live already.".to_owned().into());
        }
        for Chosen { item, version } in &self.pages {
            live::release(permit, item, Some(&item.version(permit, *version)?), ReleasedBy::Person)?;
        }
        Ok(format!("Published {}. Public search follows within about a minute.", self.named()).into())
    }
}

fn refuse_undoing_live(permit: &Permit, Chosen { item, version }: &Chosen) -> Result<()> {
    let lineage = Lineage::of(permit, item)?;
    // A conflict outlasts an unpublish.
    if item
        .live
        .map_or(!item.conflicted || !lineage.includes(item.draft, *version), |live| lineage.includes(*version, live))
    {
        return Ok(());
    }
    let advice = if item.conflicted {
        "Compare them with get_diff, then edit the draft with resolves_conflict true".to_owned()
    } else {
        format!("The current draft is version {}. To go back on purpose, use restore_version", item.draft)
    };
    refuse!(Conflict, "version {version} of {} lacks changes that went live after it was begun. {advice}", item.path)
}

/// An older version may have a URL that another page has taken since.
fn refuse_shared_urls(permit: &Permit, pages: &[Chosen]) -> Result<()> {
    let released: HashSet<_> = pages.iter().map(|page| page.item.key).collect();
    let mut urls = HashSet::new();
    for Chosen { item, version } in pages {
        let url = if *version == item.draft {
            item.url.clone()
        } else {
            item.version(permit, *version)?.text.address(permit.policy)?.url
        };
        let live: Vec<_> =
            addresses::holders(permit, &url)?.into_iter().filter(|&(_, kind)| kind == addresses::Kind::Live).collect();
        // Two pages that were imported with one URL are no worse off for an edit.
        let is_there = live.iter().any(|&(holder, _)| holder == item.key);
        if (!urls.insert(Address::comparable(&url)) || live.iter().any(|(holder, _)| !released.contains(holder)))
            && !is_there
        {
            refuse!(Conflict, "version {version} of {} would go live at {url}, which another page has", item.path);
        }
    }
    Ok(())
}

/// Real sites arrive with errors, so what is live or was imported doesn't count.
fn introduced(permit: &Permit, checker: &Checker, Chosen { item, version }: &Chosen) -> Result<Vec<Finding>> {
    let mut known = vec![item.live, item.imported];
    known.dedup();
    let known = known.into_iter().flatten().map(|number| item.version(permit, number)).collect::<Result<Vec<_>>>()?;
    let known: Vec<_> = known.iter().map(|version| &version.text).collect();
    checker.introduced(item, &known, &item.version(permit, *version)?.text)
}
