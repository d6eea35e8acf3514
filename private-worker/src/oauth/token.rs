//! `POST /token`: exchanges a code or a refresh token, each once.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use serde::Serialize;
use url::Url;

use super::{
    AccessToken, Resource, Scopes,
    client::{is_document, stated_id},
    error::{ErrorKind, OAuthError},
    sealed::{AuthorizationCode, RefreshToken},
};
use crate::{
    control::{
        clients,
        grants::{self, Chain},
    },
    gateway::Gateway,
    throttle,
    web::{Parameters, Request, Response},
};

/// For this long, a second use is taken for an honest client's race or retry. Later, for theft.
const GRACE_SECONDS: i64 = 60;
const SINGLE_VALUED: [&str; 7] =
    ["grant_type", "client_id", "client_secret", "code", "code_verifier", "redirect_uri", "refresh_token"];

#[derive(Serialize)]
struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
    scope: Scopes,
}

pub async fn post(gateway: &Gateway, request: &Request<'_>) -> Result<Response, OAuthError> {
    let form = request.fields().await?.unambiguous_in(&SINGLE_VALUED)?;
    let answer = exchange(gateway, request, &form).await;
    // Only this error makes a client register again. On any other it would ask to be authorized under
    // its forgotten id, and its person would be left at an error page.
    if answer.as_ref().is_err_and(|error| error.kind == ErrorKind::InvalidGrant)
        && let Some(id) = stated_id(request, &form).filter(|id| !is_document(id))
    {
        throttle::by_address(gateway, request, "token").await?;
        if clients::find(gateway, &id).await?.is_none() {
            return Err(ErrorKind::InvalidClient.because("this client is not registered, or no longer. Register again"));
        }
    }
    answer
}

async fn exchange(gateway: &Gateway, request: &Request<'_>, form: &Parameters) -> Result<Response, OAuthError> {
    let mut presented = match form.require("grant_type")? {
        "authorization_code" => proven_code(gateway, form)?,
        "refresh_token" => gateway.open(form.require("refresh_token")?).ok_or_else(dead)?,
        _ => return Err(ErrorKind::UnsupportedGrantType.because("use authorization_code or refresh_token")),
    };
    presented.client.check(request, form)?;
    check_resource(gateway, &presented.access, form)?;
    let scopes = narrowed(&presented.access.scopes, form)?;

    throttle::refresh(gateway, request, &presented.access).await?;
    // Last, so that a request that fails above spends nothing.
    let chain = spend(gateway, &presented.access).await?;
    presented.access.generation = chain.generation;
    let now = gateway.now();
    let expires_at = chain.expires_at.min(now + gateway.config.access_token_seconds);
    let tokens = Tokens {
        refresh_token: gateway.seal(&presented, chain.expires_at)?,
        access_token: gateway.seal(&AccessToken { scopes: scopes.clone(), ..presented.access }, expires_at)?,
        token_type: "Bearer",
        expires_in: expires_at - now,
        scope: scopes,
    };
    Ok(Response::json(200, &tokens)?)
}

fn proven_code(gateway: &Gateway, form: &Parameters) -> Result<RefreshToken, OAuthError> {
    let code: AuthorizationCode = gateway.open(form.require("code")?).ok_or_else(dead)?;
    let verifier = form.require("code_verifier")?;
    if verifier.len() < 43 || URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes())) != code.code_challenge {
        return Err(ErrorKind::InvalidGrant.because("the code_verifier is under 43 characters, or doesn't match"));
    }
    // OAuth 2.1 lets a client leave it out.
    if form.get("redirect_uri").is_some_and(|uri| Url::parse(uri).as_ref() != Ok(&code.redirect_uri)) {
        return Err(ErrorKind::InvalidGrant.because("the redirect_uri is not the one that the code was sent to"));
    }
    Ok(code.refresh)
}

/// The audience stays the grant's. Naming it again, or naming just the origin, changes nothing.
fn check_resource(gateway: &Gateway, access: &AccessToken, form: &Parameters) -> Result<(), OAuthError> {
    match Resource::named_in(form, &gateway.config.origin) {
        Some(resource) if resource == Resource::AnyMcp || access.is_for(&resource) => Ok(()),
        _ => Err(ErrorKind::InvalidTarget.because("the grant is for another resource")),
    }
}

/// Clients repeat the scopes that they first asked for, so those that weren't granted are dropped.
fn narrowed(granted: &Scopes, form: &Parameters) -> Result<Scopes, OAuthError> {
    let asked = Scopes::named_in(form);
    let scopes = granted.only(|scope| asked.is_empty() || asked.contains(scope));
    if scopes.is_empty() {
        Err(ErrorKind::InvalidScope.because("none of these scopes was granted"))
    } else {
        Ok(scopes)
    }
}

async fn spend(gateway: &Gateway, presented: &AccessToken) -> Result<Chain, OAuthError> {
    let AccessToken { grant, generation, person, .. } = presented;
    if let Some(chain) = grants::advance(gateway, grant, *generation).await? {
        return Ok(chain);
    }
    let chain = grants::chain(gateway, grant).await?;
    throttle::note(gateway, grant, chain.is_some());
    let chain = chain.ok_or_else(dead)?;
    if chain.spent_at(*generation).is_none_or(|spent_at| gateway.now() > spent_at + GRACE_SECONDS) {
        tracing::warn!("a spent code or refresh token came back, so its grant is revoked");
        grants::revoke(gateway, grant, person).await?;
        return Err(dead());
    }
    let is_code = *generation == 0;
    if is_code { Err(dead()) } else { Ok(chain) }
}

fn dead() -> OAuthError {
    ErrorKind::InvalidGrant.because("this was used already, has expired or was revoked. Sign in again")
}
