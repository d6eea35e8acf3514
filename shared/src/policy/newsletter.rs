//! `[newsletter]`: what is mailed, from whom, and the only lists that it can go to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Allow, Consent, Policy};
use crate::{
    email::Email,
    ids::{FieldName, ListAlias, TypeName},
    refusal::Refusal,
    refuse,
};

const MOST_LISTS: usize = 50;
/// A Durable Object stores a number as a float.
const LARGEST_LIST_ID: u64 = (1 << 53) - 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Newsletter {
    pub issue_type: TypeName,
    pub sender_name: String,
    pub sender_email: String,
    /// As Mailjet spells it: `en_US`.
    pub locale: String,
    /// The last lines of each mail, such as a postal address.
    #[serde(default)]
    pub footer: String,
    /// The words of the link that ends a subscription.
    pub unsubscribe_label: String,
    #[serde(default)]
    pub lists: BTreeMap<ListAlias, MailingList>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MailingList {
    /// Mailjet's. Agents never see it.
    pub id: u64,
    #[serde(default)]
    pub description: String,
}

impl Newsletter {
    pub(super) fn check(&self, policy: &Policy) -> Result<(), Refusal> {
        if let Some(fault) = self.fault_in_channel(policy) {
            refuse!(EmailChannelInvalid, "newsletter: {fault}");
        }
        let ids: BTreeSet<_> = self.lists.values().map(|list| list.id).collect();
        if ids.len() < self.lists.len() || !ids.iter().all(|id| (1..=LARGEST_LIST_ID).contains(id)) {
            refuse!(EmailTargetInvalid, "newsletter.lists: each needs an `id` of its own, as Mailjet shows it");
        }
        if ids.len() > MOST_LISTS {
            refuse!(EmailTargetInvalid, "newsletter.lists: a site has at most {MOST_LISTS}");
        }
        Ok(())
    }

    fn fault_in_channel(&self, policy: &Policy) -> Option<&'static str> {
        let is_mailable = policy.types.get(&self.issue_type).is_some_and(|issue| {
            let is_shown = |name| issue.allows_field(name, Allow::Read) && issue.allows_field(name, Allow::Public);
            is_shown(FieldName::TITLE) && is_shown(FieldName::BODY)
        });
        let is_line = |text: &str| !text.trim().is_empty() && !text.contains(char::is_control);
        if !is_mailable {
            Some("`issue_type` must name a type whose title and body allow \"read\" and \"public\"")
        } else if policy.site.url.is_none() {
            Some("links in a mail need site.url")
        } else if !is_line(&self.sender_name) || !is_line(&self.unsubscribe_label) {
            Some("`sender_name` and `unsubscribe_label` are each one line of text")
        } else if self.sender_email.parse::<Email>().is_err() {
            Some("`sender_email` must be an address")
        } else if !matches!(self.locale.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'_', b'A'..=b'Z', b'A'..=b'Z']) {
            Some("`locale` looks like en_US")
        } else if policy.actions.send != Consent::Off && policy.actions.abort == Consent::Off {
            Some("what can be sent must be stoppable, so actions.send needs actions.abort")
        } else {
            None
        }
    }
}
