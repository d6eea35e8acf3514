//! What can be read of campaigns. None of it calls Mailjet.

use jiff::tz::TimeZone;
use serde_json::{Value, json};
use shared::{
    command::{CampaignRef, ListCampaigns, PreviewCampaign},
    paging,
};

use super::{
    attempts,
    campaign::{Campaign, State, UNTRACEABLE, job_id},
    channel,
    mail::Mail,
};
use crate::{
    content::Item,
    db::params,
    error::Result,
    guard::{Answer, Permit},
    reading::{cut, number_cursor, with_cursor, without_nulls},
    retention::DAY,
};

const LISTED: usize = 25;

pub fn preview(permit: &Permit, call: &PreviewCampaign) -> Result<Answer> {
    let Mail { issue, version, subject, html, text } = Mail::of(permit, &call.issue)?;
    // The two parts are paged as one text.
    let both = [text.as_str(), &html].concat();
    let (part, next_cursor) = paging::part_of_derived(&both, call.cursor.as_deref())?;
    let start = part.as_ptr().addr() - both.as_ptr().addr();
    let (text, html) = part.split_at(text.len().saturating_sub(start).min(part.len()));
    let result = json!({"issue": issue.id, "version": version.number, "subject": subject, "text": text, "html": html});
    Answer::touching(&with_cursor(result, next_cursor), format!("{} version {}", issue.path, version.number))
}

pub fn list_campaigns(permit: &Permit, call: &ListCampaigns) -> Result<Answer> {
    channel(permit)?;
    let mut campaigns = Campaign::all(
        permit.db,
        permit.site,
        "rowid < coalesce(?2, 1 << 53) AND (?3 IS NULL OR issue = ?3) ORDER BY rowid DESC LIMIT ?4",
        params![number_cursor(call.cursor.as_deref())?, call.issue, LISTED + 1],
    )?;
    let next_cursor = cut(&mut campaigns, LISTED, |campaign| campaign.position);
    Answer::new(&with_cursor(json!({"campaigns": campaigns.iter().map(summary).collect::<Vec<_>>()}), next_cursor))
}

pub fn get_campaign(permit: &Permit, call: &CampaignRef) -> Result<Answer> {
    let campaign = Campaign::load(permit, &call.campaign_id)?;
    let (job_status, next) = match campaign.state {
        State::Queued => ("running", "Mailjet does not have it yet. Call get_campaign again in a minute."),
        State::Scheduled => ("waiting", "Nothing is needed. To call it off, use abort_campaign."),
        State::Sent => ("done", "Nothing is needed."),
        State::Stopped => (
            "stopped",
            "It is not known what Mailjet did, so it may go out, and nothing will be tried again. Call abort_campaign, \
             which a person confirms. Once it is aborted, it can be scheduled anew.",
        ),
        State::Failed => ("failed", "Nothing will go out. Mend the problem, then call schedule_campaign again."),
        State::Aborting => ("running", "It may still go out until it is aborted. Call get_campaign again in a minute."),
        State::Aborted if campaign.is_untraceable() => ("done", UNTRACEABLE),
        State::Aborted => ("done", "Nothing will go out, and Mailjet keeps its draft. It can be scheduled anew."),
    };
    let mut result = summary(&campaign);
    result["job"] = without_nulls(json!({
        "job_id": job_id(&campaign.id)?,
        "status": job_status,
        "provider_draft_id": campaign.draft_id,
        "attempts": attempts::history(permit, &campaign.id)?,
    }));
    result["abort_reason"] = json!(campaign.abort_reason);
    result["next"] = next.into();
    Answer::touching(&without_nulls(result), format!("campaign {}", campaign.id))
}

fn summary(campaign: &Campaign) -> Value {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(&campaign.time_zone).unwrap_or(TimeZone::UTC);
    without_nulls(json!({
        "campaign_id": campaign.id,
        "state": campaign.state,
        "issue": campaign.issue,
        "version": campaign.version,
        "list": campaign.list,
        "at": campaign.send_at.to_zoned_datetime(zone).to_string(),
        "problem": campaign.problem,
    }))
}

/// A sentence for each campaign that is stopped, keeps failing, or failed and has not been scheduled anew.
pub fn troubles(permit: &Permit) -> Result<Vec<String>> {
    let campaigns = Campaign::all(
        permit.db,
        permit.site,
        "problem IS NOT NULL AND (state <> 'failed' OR send_at > ?2 AND NOT EXISTS (
             SELECT 1 FROM campaigns AS later WHERE later.site = ?1 AND later.issue = campaigns.issue
                 AND later.list_id = campaigns.list_id AND later.rowid > campaigns.rowid))
         ORDER BY state = 'failed', rowid DESC LIMIT 20",
        params![(permit.now - DAY * 7).as_millisecond()],
    )?;
    let sentence = |campaign: &Campaign| {
        let how = match campaign.state {
            State::Stopped => "has stopped, and may go out unless a publisher aborts it".to_owned(),
            State::Failed => "has failed, and will not go out".to_owned(),
            state => format!("is {state}, and its job is trying again"),
        };
        format!(
            "Campaign {} of {} {how}. {}",
            campaign.id,
            campaign.named(),
            campaign.problem.as_deref().unwrap_or_default()
        )
    };
    Ok(campaigns.iter().map(sentence).collect())
}

/// A warning, if Mailjet may yet mail one of these pages. Unpublishing does not stop that.
pub fn still_going_out(permit: &Permit, items: &[Item]) -> Result<Option<String>> {
    let ids: Vec<_> = items.iter().map(|item| &item.id).collect();
    let pending = "state IN ('scheduled', 'stopped') AND issue IN (SELECT value FROM json_each(?2)) LIMIT 20";
    let campaigns = Campaign::all(permit.db, permit.site, pending, params![ids])?;
    let named: Vec<_> = campaigns.iter().map(|campaign| format!("{} ({})", campaign.id, campaign.named())).collect();
    Ok((!named.is_empty())
        .then(|| format!("These campaigns still go out unless they are aborted: {}.", named.join(", "))))
}
