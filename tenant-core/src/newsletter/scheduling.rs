//! Scheduling a campaign. This only stores it and queues its job: Mailjet is not called here.

use jiff::{SignedDuration, ZonedDateTime};
use serde_json::{Map, Value};
use shared::{
    command::{PageChange, ScheduleCampaign},
    digest::Digest,
    ids::{ActorId, CampaignId, JobId, ListAlias},
    policy::Consent,
    refuse,
};

use super::{
    campaign::{Campaign, State, job_id, job_of},
    channel,
    job::LAST_MOMENT,
    mail::Mail,
    target,
};
use crate::{
    db::params,
    error::Result,
    guard::{Action, Description, Performed, Permit},
    reading::body_as_html,
    release::{Describer, Shown, future_time},
};

/// Mailjet refuses a time that is too close, and does not say how close that is.
const LEAST_NOTICE: SignedDuration = SignedDuration::from_mins(5);
const TIME_ADVICE: &str =
    "`at` is a date and a time such as 2031-03-03T09:00, and `time_zone` a name such as Asia/Tokyo";

pub struct Scheduling {
    id: CampaignId,
    job: JobId,
    mail: Mail,
    alias: ListAlias,
    list: u64,
    at: ZonedDateTime,
    time_zone: String,
    asker: ActorId,
    /// If this very campaign exists already.
    existing: Option<State>,
}

impl Scheduling {
    pub fn prepare(permit: &Permit, call: &ScheduleCampaign) -> Result<Self> {
        let list = target(permit, &call.list)?.id;
        let mail = Mail::of(permit, &call.issue)?;
        let time_zone = call.time_zone.trim().to_owned();
        // A date alone would be taken for midnight.
        if !call.at.contains(':') || time_zone.contains(['[', ']']) {
            refuse!(InvalidArgument, "{TIME_ADVICE}");
        }
        let at = future_time(&format!("{}[{time_zone}]", call.at.trim()), permit.now, TIME_ADVICE)?;
        let earlier = Campaign::all(permit.db, permit.site, "issue = ?2 AND list_id = ?3", params![call.issue, list])?;
        let existing = earlier.iter().find(|campaign| !campaign.is_void());
        let id = match existing {
            Some(Campaign { id, state: State::Queued | State::Scheduled, send_at, version, .. })
                if (send_at.as_second(), *version) == (at.timestamp().as_second(), mail.version.number) =>
            {
                id.clone()
            }
            Some(other @ Campaign { state: State::Sent, .. }) => {
                refuse!(
                    Conflict,
                    "campaign {} has sent {}, and an issue goes to a list only once",
                    other.id,
                    other.named()
                )
            }
            Some(other) => refuse!(
                Conflict,
                "campaign {} of {} is {}. It must be aborted before there can be another. See get_campaign",
                other.id,
                other.named(),
                other.state
            ),
            None if at.timestamp() < permit.now + LEAST_NOTICE => {
                refuse!(InvalidArgument, "`at` must be at least five minutes ahead: it is now {:.0}", permit.now)
            }
            // Not random: the tool returns it before a person has confirmed and the campaign is stored.
            None => {
                let digest = Digest::of(serde_json::to_vec(&(permit.site, &call.issue, list, earlier.len()))?);
                format!("{:.12}", digest.as_str()).parse()?
            }
        };
        let (alias, asker) = (call.list.clone(), permit.caller.actor.clone());
        let existing = existing.map(|campaign| campaign.state);
        Ok(Self { job: job_id(&id)?, id, mail, alias, list, at, time_zone, asker, existing })
    }
}

impl Action for Scheduling {
    fn consent(&self, permit: &Permit) -> Consent {
        permit.policy.actions.send
    }

    fn title(&self) -> String {
        format!("Mail {} to {} on {}", self.mail.issue.id, self.alias, self.at.strftime("%A %F at %R %Q"))
    }

    fn state(&self) -> String {
        format!("{} {}", self.id, self.mail.version.number)
    }

    fn is_moot(&self) -> bool {
        self.existing.is_some()
    }

    fn facts(&self) -> Map<String, Value> {
        Map::from_iter([
            ("campaign_id".to_owned(), self.id.as_str().into()),
            ("job_id".to_owned(), self.job.as_str().into()),
        ])
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let (channel, Mail { issue, version, subject, .. }) = (channel(permit)?, &self.mail);
        let change = PageChange {
            effect: format!("The title and body of version {}, which is live, are mailed", version.number),
            version: Some(version.number),
            preview: Some(body_as_html(permit.policy, &version.text)?),
            ..Describer::new(permit, Shown::PermittedFields).between(&issue.id, None, &version.text)?
        };
        let details = vec![
            format!("Subject: {subject}"),
            format!("From: {} <{}>", channel.sender_name, channel.sender_email),
            format!("To: every subscriber of {}. {}", self.alias, target(permit, &self.alias)?.description),
            format!(
                "It goes out at {}, and after that cannot be taken back.",
                self.at.timestamp().strftime("%F %R UTC")
            ),
        ];
        Ok(Description { details, changes: vec![change] })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let Self { id, mail, alias, list, time_zone, asker, .. } = self;
        if let Some(state) = self.existing {
            return Ok(format!("Campaign {id} is {state} already. There is no second one.").into());
        }
        if self.at.timestamp() < permit.now + LAST_MOMENT {
            refuse!(Conflict, "its time has come or passed, so nothing was scheduled. Ask again with a later one");
        }
        let (send_at, version) = (self.at.timestamp().as_second() * 1000, mail.version.number);
        permit.db.run(
            "INSERT INTO campaigns (site, id, issue, version, list, list_id, send_at, time_zone, asker, caller)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![permit.site, id, mail.issue.id, version, alias, list, send_at, time_zone, asker, permit.caller],
        )?;
        job_of(permit.site, id).queue(permit.db, permit.now)?;
        Ok(format!(
            "Campaign {id} is queued, and its job is taking it to Mailjet. get_campaign shows when it is scheduled."
        )
        .into())
    }
}
