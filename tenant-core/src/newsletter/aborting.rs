//! Aborting a campaign. Mailjet's draft is kept: only its schedule is cancelled.

use shared::{
    command::AbortCampaign,
    email::without_addresses,
    ids::ActorId,
    policy::{Consent, Policy},
    refuse,
};

use super::campaign::{Campaign, State, Step, UNTRACEABLE, job_of};
use crate::{
    db::params,
    error::Result,
    guard::{Action, Description, Performed, Permit},
    release::checked_note,
};

pub struct Aborting {
    campaign: Campaign,
    reason: String,
}

impl Aborting {
    pub fn prepare(permit: &Permit, call: &AbortCampaign) -> Result<Self> {
        let reason = without_addresses(&checked_note("reason", &call.reason)?);
        if reason.is_empty() {
            refuse!(InvalidArgument, "give a `reason`, for the person who confirms");
        }
        let campaign = Campaign::load(permit, &call.campaign_id)?;
        if campaign.state == State::Sent {
            refuse!(Conflict, "this campaign has been sent, and cannot be taken back");
        }
        Ok(Self { campaign, reason })
    }
}

impl Action for Aborting {
    fn consent(&self, permit: &Permit) -> Consent {
        let consent = permit.policy.actions.abort;
        // This is what allows another try, so no agent may decide it alone.
        if self.campaign.state == State::Stopped { consent.min(Consent::Person) } else { consent }
    }

    fn title(&self) -> String {
        format!("Abort the campaign of {}", self.campaign.named())
    }

    fn state(&self) -> String {
        (self.campaign.state == State::Stopped).to_string()
    }

    fn is_moot(&self) -> bool {
        self.campaign.is_void() || self.campaign.state == State::Aborting
    }

    fn describe(&self, _: &Permit) -> Result<Description> {
        let Campaign { id, state, send_at, problem, .. } = &self.campaign;
        let details = [
            Some(format!("The reason given: {}", self.reason)),
            Some(format!("Campaign {id}, for {}, is {state}.", send_at.strftime("%F %R UTC"))),
            problem.clone(),
            self.campaign.is_untraceable().then(|| UNTRACEABLE.to_owned()),
            Some("Its draft stays at Mailjet. Once it is aborted, the issue can be scheduled again.".to_owned()),
        ];
        Ok(Description { details: details.into_iter().flatten().collect(), changes: Vec::new() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let mut campaign = Campaign::load(permit, &self.campaign.id)?;
        if !self.is_moot() {
            abort(permit, &mut campaign, &self.reason)?;
        }
        Ok(match campaign.state {
            State::Aborting => {
                format!(
                    "Campaign {} is being taken off Mailjet's schedule. Until it is aborted, it may go out.",
                    campaign.id
                )
            }
            state if campaign.is_untraceable() => format!("Campaign {} is {state} here. {UNTRACEABLE}", campaign.id),
            state => format!("Campaign {} is {state}, and will not go out.", campaign.id),
        }
        .into())
    }
}

/// Aborts what an actor asked for or confirmed, and has not gone out.
pub fn abort_those_of(permit: &Permit, actor: &ActorId) -> Result<usize> {
    let theirs = "state IN ('queued', 'scheduled', 'stopped') AND send_at > ?2 AND ?3 IN (asker, caller ->> 'actor')";
    let mut campaigns = Campaign::all(permit.db, permit.site, theirs, params![permit.now.as_millisecond(), actor])?;
    // Only a person can look for these at Mailjet.
    campaigns.retain(|campaign| !campaign.is_untraceable());
    for campaign in &mut campaigns {
        abort(permit, campaign, "Someone who stood behind it has lost the role for it.")?;
    }
    Ok(campaigns.len())
}

/// Refuses a policy under which a campaign that may yet go out could not be aborted.
pub fn keep_abortable(permit: &Permit, policy: &Policy) -> Result<()> {
    if policy.newsletter.is_some() && !policy.actions.abort.is_off() {
        return Ok(());
    }
    let open = Campaign::all(permit.db, permit.site, "state IN ('queued', 'scheduled', 'stopped') LIMIT 20", &[])?;
    if !open.is_empty() {
        let named: Vec<_> = open.iter().map(|campaign| format!("{} ({})", campaign.id, campaign.named())).collect();
        refuse!(
            Conflict,
            "this policy leaves no way to stop these campaigns, so abort them first: {}",
            named.join(", ")
        );
    }
    Ok(())
}

fn abort(permit: &Permit, campaign: &mut Campaign, reason: &str) -> Result<()> {
    campaign.abort_reason = Some(reason.to_owned());
    if campaign.unsure_until.is_some() && !campaign.is_untraceable() {
        campaign.enter(State::Aborting, None);
        campaign.step = Step::ReadStatus;
    } else {
        campaign.enter(State::Aborted, None);
    }
    campaign.save(permit)?;
    job_of(permit.site, &campaign.id).queue(permit.db, permit.now)
}
