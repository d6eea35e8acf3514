//! Mailing lists and campaigns, through Mailjet. Readers' addresses stay there.

mod aborting;
mod attempts;
mod campaign;
mod contacts;
mod job;
mod lists;
mod mail;
mod mailjet;
mod reports;
mod scheduling;

use shared::{
    ids::ListAlias,
    policy::{MailingList, Newsletter},
    refuse,
};

pub use self::{
    aborting::{Aborting, abort_those_of, keep_abortable},
    campaign::{State, Step, after_restore},
    contacts::{ContactChange, subscription},
    job::advance,
    lists::mailing_lists,
    reports::{get_campaign, list_campaigns, preview, still_going_out, troubles},
    scheduling::Scheduling,
};
use crate::{error::Result, guard::Permit};

fn channel<'a>(permit: &Permit<'a>) -> Result<&'a Newsletter> {
    match &permit.policy.newsletter {
        Some(channel) => Ok(channel),
        None => {
            refuse!(
                EmailChannelNotConfigured,
                "this site has no newsletter. An owner can add [newsletter] to pressgate.toml"
            )
        }
    }
}

/// The channel, if it has a list at all.
fn channel_with_lists<'a>(permit: &Permit<'a>) -> Result<&'a Newsletter> {
    let channel = channel(permit)?;
    if channel.lists.is_empty() {
        refuse!(
            EmailTargetNotConfigured,
            "this site has no mailing list. An owner can add one under [newsletter.lists]"
        );
    }
    Ok(channel)
}

/// The list that an alias stands for, if Mailjet can be asked about it.
fn target<'a>(permit: &Permit<'a>, alias: &ListAlias) -> Result<&'a MailingList> {
    let lists = &channel_with_lists(permit)?.lists;
    let Some(list) = lists.get(alias) else {
        let known: Vec<_> = lists.keys().map(ListAlias::as_str).collect();
        refuse!(NotFound, "no list has the alias {alias}. The aliases are: {}", known.join(", "));
    };
    permit.errands.providers().require_mailjet()?;
    Ok(list)
}
