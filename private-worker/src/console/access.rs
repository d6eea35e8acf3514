//! Who can reach a site, and what its policy lets them do.

use askama::Template;
use futures_util::future::try_join;
use shared::{
    access::Role,
    admin_api::SiteAccess,
    command::{Nothing, Operation, Outcome, Status},
    policy::{Allow, Consent, ContentType, Policy},
    refusal::Refusal,
};
use strum::VariantArray;

use super::{Forms, Frame, Section, confirm, render, visit::Visit};
use crate::{
    authority::access_change,
    control::grants::{self, OAuthGrant},
    web::Response,
};

#[derive(Template)]
#[template(path = "access.html")]
struct AccessPage<'a> {
    frame: Frame<'a>,
    connections: Vec<OAuthGrant>,
    /// The policy is absent while the tenant is down.
    for_owners: Option<(SiteAccess, Option<Policy>)>,
}

pub async fn show(visit: &Visit<'_>) -> Result<Response, Refusal> {
    let Visit { gateway, standing, .. } = visit;
    let mut connections = grants::list(gateway, standing.actor()).await?;
    connections.retain(|grant| grant.site.as_ref().is_none_or(|site| site == standing.site()));
    let for_owners = match standing.may(Operation::ViewAccess) {
        true => {
            let policy = access_change::unless_down(gateway, visit.ask(Operation::ShowPolicy, &Nothing {}));
            Some(try_join(access_change::view(gateway, standing), policy).await?)
        }
        false => None,
    };
    render(200, &AccessPage { frame: visit.frame(Section::Access)?, connections, for_owners }, Forms::StayHere)
}

pub async fn change_member(visit: &Visit<'_>) -> Result<Response, Refusal> {
    let Visit { gateway, standing, given, .. } = visit;
    let proposal = async {
        let role = if given.get("remove").is_some() { None } else { Some(given.require_parsed("role")?) };
        access_change::of_member(gateway, standing.site(), given.require("email")?, role).await
    };
    report(visit, access_change::request(gateway, standing, proposal).await?)
}

pub async fn revoke_token(visit: &Visit<'_>) -> Result<Response, Refusal> {
    let Visit { gateway, standing, given, .. } = visit;
    let proposal = async { access_change::revoking(gateway, standing.site(), given.require_parsed("label")?).await };
    report(visit, access_change::request(gateway, standing, proposal).await?)
}

fn report(visit: &Visit<'_>, outcome: Outcome) -> Result<Response, Refusal> {
    if outcome.status == Status::Done {
        Ok(visit.go_to(Section::Access.path()))
    } else {
        confirm::report(visit, outcome)
    }
}

fn roles() -> &'static [Role] {
    Role::VARIANTS
}

/// Each protected action, who stands behind it, and the class that colours that.
fn actions_in_words(Policy { actions, .. }: &Policy) -> Vec<(&'static str, &'static str, &'static str)> {
    let consents = [
        ("Publishing", actions.publish),
        ("Scheduling", actions.schedule.min(actions.publish)),
        ("Unpublishing", actions.unpublish),
        ("Approving", actions.approve),
        ("Rejecting", actions.reject),
    ];
    let of_a_publication = [
        ("Accepting records", actions.accept),
        ("Sending a newsletter", actions.send),
        ("Aborting one", actions.abort),
        ("Changing a subscription", actions.contacts),
    ];
    let consents = consents.into_iter().chain(of_a_publication.into_iter().filter(|(_, consent)| !consent.is_off()));
    let in_words = consents.map(|(action, consent)| match consent {
        Consent::Off => (action, "Nobody can do it.", ""),
        Consent::Person => (action, "It waits until a publisher confirms it here.", ""),
        Consent::Client => (action, "A publisher’s agent can do it, with no confirmation here.", "warn"),
    });
    let of_plugins = match actions.plugin {
        Consent::Off => None,
        Consent::Person => Some(("It waits until someone with the plugin’s permission confirms it here.", "")),
        Consent::Client => {
            Some(("An agent with the plugin’s permission can do it, with no confirmation here.", "warn"))
        }
    };
    in_words.chain(of_plugins.map(|(words, class)| ("Changing a plugin’s record", words, class))).collect()
}

fn fields_in_words(content_type: &ContentType) -> [(&'static str, String); 4] {
    let rights = [
        ("Agents read", Allow::Read),
        ("Agents change", Allow::Write),
        ("New pages set", Allow::Create),
        ("The public sees", Allow::Public),
    ];
    rights.map(|(right, access)| {
        let names: Vec<_> = content_type.fields_that_allow(access).map(|(name, _)| name.as_str()).collect();
        (right, if names.is_empty() { "nothing".to_owned() } else { names.join(", ") })
    })
}
