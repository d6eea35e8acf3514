//! One reader's subscription. The address goes to Mailjet, and to the person who confirms, and nowhere else.

use serde::{Serialize, de::IgnoredAny};
use serde_json::json;
use shared::{
    command::{GetSubscription, Subscribe, Unsubscribe},
    email::Email,
    ids::ListAlias,
    policy::Consent,
    refuse,
};

use super::{
    mailjet::{self, ContactAction, Membership},
    target,
};
use crate::{
    error::Result,
    guard::{Action, Answer, Description, Performed, Permit},
    outbound::{Effect, Route},
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Subscription {
    Subscribed,
    Unsubscribed,
    NotOnTheList,
}

pub fn subscription(permit: &Permit, call: &GetSubscription) -> Result<Answer> {
    let found = look_up(permit, target(permit, &call.list)?.id, &call.email.parse()?)?;
    Answer::touching(&json!({"list": call.list, "subscription": found}), &call.list)
}

fn look_up(permit: &Permit, list: u64, email: &Email) -> Result<Subscription> {
    let memberships: Vec<Membership> = match permit.errands.answer(Route::ListsOfContact(email.clone()).into())? {
        Err(failure) if failure.status == Some(404) => Vec::new(),
        answer => answer.and_then(mailjet::rows)?,
    };
    Ok(match memberships.iter().find(|membership| membership.list_id == list) {
        Some(Membership { is_unsub: true, .. }) => Subscription::Unsubscribed,
        Some(_) => Subscription::Subscribed,
        None => Subscription::NotOnTheList,
    })
}

pub struct ContactChange {
    alias: ListAlias,
    list: u64,
    email: Email,
    action: ContactAction,
}

impl ContactChange {
    pub fn subscribing(permit: &Permit, call: &Subscribe) -> Result<Self> {
        let action = if call.resubscribe == Some(true) { ContactAction::AddForce } else { ContactAction::AddNoForce };
        Self::prepare(permit, &call.list, &call.email, action)
    }

    pub fn unsubscribing(permit: &Permit, call: &Unsubscribe) -> Result<Self> {
        Self::prepare(permit, &call.list, &call.email, ContactAction::Unsub)
    }

    fn prepare(permit: &Permit, alias: &ListAlias, email: &str, action: ContactAction) -> Result<Self> {
        Ok(Self { alias: alias.clone(), list: target(permit, alias)?.id, email: email.parse()?, action })
    }
}

impl Action for ContactChange {
    fn consent(&self, permit: &Permit) -> Consent {
        permit.policy.actions.contacts
    }

    fn title(&self) -> String {
        match self.action {
            ContactAction::AddNoForce => format!("Subscribe a reader to {}", self.alias),
            ContactAction::AddForce => format!("Subscribe a reader to {}, even if they had unsubscribed", self.alias),
            ContactAction::Unsub => format!("Unsubscribe a reader from {}", self.alias),
        }
    }

    fn describe(&self, _: &Permit) -> Result<Description> {
        Ok(Description { details: vec![format!("The address: {}", self.email.as_str())], changes: Vec::new() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        // Mailjet would leave them unsubscribed, and answer as if it had not.
        if self.action == ContactAction::AddNoForce
            && look_up(permit, self.list, &self.email)? == Subscription::Unsubscribed
        {
            refuse!(
                Conflict,
                "this reader has unsubscribed, so nothing was changed. If they ask to return, send `resubscribe` true"
            );
        }
        let answer = permit.errands.answer(mailjet::manage_contact(self.list, &self.email, self.action))?;
        if let Err(mut failure) = answer.and_then(mailjet::only_row::<IgnoredAny>) {
            if failure.effect == Effect::Unknown {
                failure.refusal.message += ". The change may have been made, and it is safe to ask for it again";
            }
            return Err(failure.into());
        }
        let state = if self.action == ContactAction::Unsub { "unsubscribed from" } else { "subscribed to" };
        Ok(format!("The reader is {state} {}.", self.alias).into())
    }
}
