//! A person in a browser. No bearer token ever makes one.

use serde::{Deserialize, Serialize};
use shared::{digest::Digest, ids::ActorId, refusal::Refusal, refuse};

use super::{Identity, Provider};
use crate::{
    control::{
        people::{self, Person},
        sessions,
    },
    gateway::Gateway,
    seal::Sealed,
    throttle,
    web::{Parameters, Request},
};

pub const SESSION_COOKIE: &str = "session";
const FORM_SECONDS: i64 = 12 * 3600;

pub struct Visitor {
    pub person: Person,
    /// The cookie's secret. Behind Access there is none: each request carries an assertion.
    pub(super) session: Option<String>,
}

/// The cookie's secret is sealed, so that a made-up one is known without asking D1.
#[derive(Serialize, Deserialize)]
pub struct Session(pub String);

impl Sealed for Session {
    const PREFIX: &str = "pgb_";
}

impl Session {
    async fn identity(&self, gateway: &Gateway, request: &Request<'_>) -> Result<Option<Identity>, Refusal> {
        let digest = Digest::of(&self.0);
        throttle::page(gateway, request, &digest).await?;
        let identity = sessions::identity(gateway, &self.0).await?;
        throttle::note(gateway, digest.as_str(), identity.is_some());
        Ok(identity)
    }
}

/// Shows that a form was served to this very sign-in.
#[derive(PartialEq, Serialize, Deserialize)]
struct FormToken(ActorId, Option<Digest>);

impl Sealed for FormToken {
    const PREFIX: &str = "pgf_";
}

impl Visitor {
    /// Absent if they have yet to sign in. An invitation that came since they did is claimed here.
    pub async fn recognize(gateway: &Gateway, request: &Request<'_>) -> Result<Option<Self>, Refusal> {
        let (identity, session) = match &gateway.config.provider {
            Provider::Access(access) => {
                let identity = access.identify(gateway, request).await?;
                throttle::page(gateway, request, &Digest::of(&identity.subject)).await?;
                (Some(identity), None)
            }
            _ => match request
                .cookie(&gateway.config.origin, SESSION_COOKIE)
                .and_then(|text| gateway.open::<Session>(&text))
            {
                Some(session) => (session.identity(gateway, request).await?, Some(session.0)),
                None => (None, None),
            },
        };
        let Some(identity) = identity else { return Ok(None) };
        Ok(Some(Self { person: admit(gateway, &identity).await?, session }))
    }

    /// The only way to read a signed-in person's form, so none goes unchecked.
    pub async fn with_form(gateway: &Gateway, request: &Request<'_>) -> Result<(Self, Parameters), Refusal> {
        let form = request.form().await?;
        let Some(visitor) = Self::recognize(gateway, request).await? else {
            refuse!(Unauthenticated, "you are not signed in. Open the page again");
        };
        if form.get("form_token").and_then(|token| gateway.open(token)) != Some(visitor.binding()) {
            refuse!(Forbidden, "this form has expired or is not from this sign-in. Open the page again");
        }
        Ok((visitor, form))
    }

    pub fn form_token(&self, gateway: &Gateway) -> Result<String, Refusal> {
        gateway.seal(&self.binding(), gateway.now() + FORM_SECONDS)
    }

    pub fn is_behind_access(&self) -> bool {
        self.session.is_none()
    }

    fn binding(&self) -> FormToken {
        FormToken(self.person.id.clone(), self.session.as_ref().map(Digest::of))
    }
}

pub async fn admit(gateway: &Gateway, identity: &Identity) -> Result<Person, Refusal> {
    match (people::admit(gateway, identity).await?, identity.verified_emails.first()) {
        (Some(person), _) => Ok(person),
        (None, Some(email)) => {
            refuse!(Forbidden, "no invitation waits for {}. Ask a site's owner to add you", email.as_str())
        }
        (None, None) => refuse!(Forbidden, "your identity provider has not verified your email address"),
    }
}
