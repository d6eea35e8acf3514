//! `GET /callback`: the browser returns from the provider.

use shared::{
    refusal::{Code, Refusal},
    refuse,
};

use super::{
    Provider,
    jwt::untrusted,
    sign_in::{self, Attempt},
    visitor::{self, SESSION_COOKIE, Session},
};
use crate::{
    control::sessions,
    gateway::Gateway,
    web::{Request, Response},
};

const SESSION_SECONDS: i64 = 12 * 3600;

pub async fn get(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let origin = &gateway.config.origin;
    let query = request.query().unambiguous_in(&["state", "code", "iss"])?;
    let state = query.require("state")?;
    let stale = || Code::Unauthenticated.because("this sign-in is over, or began in another browser. Start again");
    let cookie_name = sign_in::cookie_name(state);
    let attempt = request.cookie(origin, &cookie_name).and_then(|cookie| gateway.open::<Attempt>(&cookie));
    let attempt = attempt.filter(|attempt| attempt.state == state).ok_or_else(stale)?;
    let Some(code) = query.get("code") else {
        refuse!(Unauthenticated, "the identity provider did not sign you in");
    };

    let identity = match &gateway.config.provider {
        Provider::Oidc(provider) => provider.identify(gateway, &attempt, code, query.get("iss")).await?,
        Provider::OAuth2(provider) => provider.identify(gateway, &attempt, code).await?,
        Provider::Access(_) => return Err(untrusted()),
    };
    let person = visitor::admit(gateway, &identity).await?;
    let (secret, expires_at) = (gateway.secret()?, gateway.now() + SESSION_SECONDS);
    if !sessions::start(gateway, state, &secret, &person.id, &identity.verified_emails, expires_at).await? {
        return Err(stale());
    }
    let session = gateway.seal(&Session(secret), expires_at)?;
    Ok(sign_in::go_back(gateway, &attempt.return_path)
        .with("set-cookie", origin.cookie(SESSION_COOKIE, &session, SESSION_SECONDS))
        .with("set-cookie", origin.cookie(&cookie_name, "", 0)))
}
