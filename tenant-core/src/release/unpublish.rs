//! Taking pages off the site. Their drafts and history stay.

use shared::{command::Unpublish, policy::Consent, refuse};

use super::{Describer, Shown, checked_note, live_state, load_each_once, pages_named};
use crate::{
    content::{
        Item,
        live::{self, ReleasedBy},
    },
    error::Result,
    guard::{Action, Description, Performed, Permit},
    newsletter,
};

pub struct Unpublishing {
    items: Vec<Item>,
    reason: String,
}

impl Unpublishing {
    pub fn prepare(permit: &Permit, call: &Unpublish) -> Result<Self> {
        let reason = checked_note("reason", &call.reason)?;
        if reason.is_empty() {
            refuse!(InvalidArgument, "give a `reason`, for the person who confirms");
        }
        let mut items = load_each_once(permit, call.ids.iter())?;
        items.retain(|item| item.live.is_some());
        Ok(Self { items, reason })
    }
}

impl Action for Unpublishing {
    fn consent(&self, permit: &Permit) -> Consent {
        permit.policy.actions.unpublish
    }

    fn title(&self) -> String {
        format!("Unpublish {}", pages_named(self.items.iter()))
    }

    fn state(&self) -> String {
        live_state(self.items.iter())
    }

    fn is_moot(&self) -> bool {
        self.items.is_empty()
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let describer = Describer::new(permit, Shown::PermittedFields);
        let changes = self.items.iter().map(|item| describer.removal(item)).collect::<Result<_>>()?;
        let mut details = vec![format!("The reason given: {}", self.reason)];
        details.extend(newsletter::still_going_out(permit, &self.items)?);
        Ok(Description { details, changes })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        if self.is_moot() {
            return Ok("None of those pages is live. To stop a scheduled release, use cancel_request."
                .to_owned()
                .into());
        }
        self.items.iter().try_for_each(|item| live::release(permit, item, None, ReleasedBy::Person))?;
        let mail = newsletter::still_going_out(permit, &self.items)?.map(|warning| warning + " ").unwrap_or_default();
        Ok(format!("Unpublished {}. {mail}The reason given: {}", pages_named(self.items.iter()), self.reason).into())
    }
}
