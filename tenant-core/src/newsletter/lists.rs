//! The overview of mailing lists. What the policy says of them is shown whatever Mailjet answers.

use serde_json::{Value, json};
use shared::{command::Operation, refusal::Code};

use super::{channel_with_lists, mailjet};
use crate::{
    error::Result,
    guard::{Answer, Permit},
    outbound::Route,
    reading::{disabled_by, without_nulls},
};

const ACTIONS: [Operation; 4] = [
    Operation::GetSubscription,
    Operation::SubscribeContact,
    Operation::UnsubscribeContact,
    Operation::ScheduleCampaign,
];

pub fn mailing_lists(permit: &Permit) -> Result<Answer> {
    let channel = channel_with_lists(permit)?;
    let at_mailjet = permit.errands.answer(Route::Lists.into())?.and_then(mailjet::rows::<mailjet::List>);
    let (known, disabled) = (at_mailjet.as_deref().unwrap_or_default(), disabled_by(permit.policy));
    let actions: Vec<_> = ACTIONS.iter().filter(|action| !disabled.contains(action)).collect();
    let is_complete = at_mailjet.is_ok() && known.len() < Route::MOST_LISTS;
    let lists = channel.lists.iter().map(|(alias, list)| {
        let found = known.iter().find(|found| found.id == list.id && !found.is_deleted);
        let is_missing = found.is_none() && is_complete;
        let problem = is_missing.then(|| Code::EmailTargetInvalid.because("Mailjet has no list with its id"));
        without_nulls(json!({
            "list": alias,
            "description": list.description,
            "subscribers": found.map_or("unknown".into(), |found| Value::from(found.subscriber_count)),
            "actions": if at_mailjet.is_ok() && !is_missing { &actions[..] } else { &[] },
            "problem": problem.map(|problem| problem.to_string()),
        }))
    });
    Answer::new(&without_nulls(json!({
        "sender_name": channel.sender_name,
        "lists": lists.collect::<Vec<_>>(),
        "problem": at_mailjet.as_ref().err().map(|failure| failure.refusal.to_string()),
    })))
}
