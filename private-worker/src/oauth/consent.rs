//! The consent page, and `POST /authorize`, which is the person's answer to it.

use askama::Template;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use shared::{
    access::Scope,
    ids::SiteName,
    refusal::{Code, Refusal},
    refuse,
};

use super::{
    AccessToken, Resource, Scopes,
    authorize::{Petition, turn_away},
    error::ErrorKind,
    sealed::{AuthorizationCode, RefreshToken},
};
use crate::{
    console::{self, Forms, Frame},
    control::{
        clients,
        grants::{self, OAuthGrant},
        people::Person,
        sites::{self, Seat},
    },
    gateway::Gateway,
    identity::Visitor,
    seal::Sealed,
    web::{Request, Response},
};

const PAGE_SECONDS: i64 = 30 * 60;
const CODE_SECONDS: i64 = 5 * 60;

/// Travels in the form, so that the answer is to just what the page showed.
#[derive(Serialize, Deserialize)]
struct Question {
    grant: String,
    petition: Petition,
}

impl Sealed for Question {
    const PREFIX: &str = "pgq_";
}

#[derive(Template)]
#[template(path = "consent.html")]
struct ConsentPage<'a> {
    frame: Frame<'a>,
    petition: &'a Petition,
    question: String,
    seats: &'a [Seat],
    offered: Scopes,
    ticked: Scopes,
    ends_at: Timestamp,
    connections: Vec<OAuthGrant>,
}

impl ConsentPage<'_> {
    fn is_picked(&self, seat: &Seat) -> bool {
        usual_site(self.seats) == Some(&seat.site.name)
    }
}

/// Any owner can invite anyone, so a site of another tenant is never picked on a person's behalf.
fn usual_site(seats: &[Seat]) -> Option<&SiteName> {
    let default = seats.iter().find(|seat| seat.site.name == SiteName::default_site());
    let first = seats.first().filter(|first| seats.iter().all(|seat| seat.site.tenant == first.site.tenant));
    default.or(first).map(|seat| &seat.site.name)
}

pub async fn show(
    gateway: &Gateway,
    request: &Request<'_>,
    visitor: &Visitor,
    petition: Petition,
) -> Result<Response, Refusal> {
    let person = &visitor.person;
    let seats = seats_for(gateway, person, &petition.resource).await?;
    let offered = usable_scopes(gateway, person, &petition.resource, &seats);
    if offered.is_empty() {
        let reason = "you have no role on the site that this client asks for. Ask one of its owners to invite you";
        return Ok(turn_away(gateway, &petition.way_back, &ErrorKind::AccessDenied.because(reason)));
    }
    // All that the role allows is offered, because many clients never come back for more.
    let ticked = match offered.only(|scope| petition.scopes.is_empty() || petition.scopes.contains(scope)) {
        none if none.is_empty() => none.with(Scope::Read),
        ticked => ticked,
    };
    let question = Question { grant: gateway.random_id("grant")?, petition };
    let page = ConsentPage {
        frame: Frame::signed_in(gateway, request, visitor)?,
        petition: &question.petition,
        question: gateway.seal(&question, gateway.now() + PAGE_SECONDS)?,
        seats: &seats,
        offered,
        ticked,
        ends_at: gateway.platform.system.now() + SignedDuration::from_secs(gateway.config.refresh_token_seconds),
        connections: grants::list(gateway, &person.id).await?,
    };
    console::render(200, &page, Forms::LeadElsewhere)
}

pub async fn post(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let (Visitor { person, .. }, form) = Visitor::with_form(gateway, request).await?;
    let stale = || Code::InvalidArgument.because("this page has expired or was answered already. Connect again");
    let Question { grant, petition } = gateway.open(form.require("question")?).ok_or_else(stale)?;
    let Petition { client, client_name, way_back, code_challenge, resource, .. } = petition;
    let issuer = &gateway.config.origin;
    if form.get("decision") != Some("allow") {
        return Ok(Response::redirect(way_back.with_error(issuer, &ErrorKind::AccessDenied.because("declined"))));
    }

    let mut seats = seats_for(gateway, &person, &resource).await?;
    let site = match (&resource, form.get("site"), &seats[..]) {
        (Resource::Admin, ..) => None,
        (_, None, [only]) => Some(only.site.name.clone()),
        _ => Some(form.require("site")?.parse::<SiteName>()?),
    };
    seats.retain(|seat| site.as_ref().is_none_or(|site| seat.site.name == *site));
    let usable = usable_scopes(gateway, &person, &resource, &seats);
    if usable.is_empty() {
        refuse!(Forbidden, "you have no role on that site, or this client asked for another");
    }
    let scopes = Scopes::named_in(&form).only(|scope| usable.contains(scope));
    if scopes.is_empty() {
        refuse!(InvalidArgument, "go back and tick at least one thing that your role on that site allows");
    }

    let access = AccessToken { grant, generation: 0, person: person.id, audience: resource, site, scopes };
    let expires_at = gateway.now() + CODE_SECONDS;
    clients::keep(gateway, &client.id, &access.person).await?;
    if !grants::start(gateway, &access, &client_name, expires_at).await? {
        return Err(stale());
    }
    let redirect_uri = way_back.uri.clone();
    let code = AuthorizationCode { refresh: RefreshToken { access, client }, redirect_uri, code_challenge };
    Ok(Response::redirect(way_back.with_code(issuer, &gateway.seal(&code, expires_at)?)))
}

async fn seats_for(gateway: &Gateway, person: &Person, resource: &Resource) -> Result<Vec<Seat>, Refusal> {
    match resource {
        Resource::Site(site) => Ok(sites::seat(gateway, &person.id, site).await?.into_iter().collect()),
        _ => sites::seats_of(gateway, &person.id).await,
    }
}

fn usable_scopes(gateway: &Gateway, person: &Person, resource: &Resource, seats: &[Seat]) -> Scopes {
    // The first owner signs in before there is a site to own.
    let starts_sites = *resource == Resource::Admin && person.is_first_owner(gateway);
    resource.scopes().only(|scope| starts_sites || seats.iter().any(|seat| seat.role.can_use(scope)))
}
