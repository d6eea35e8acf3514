//! The sign-in page, and `POST /sign-in`, which sends the browser to the provider.

use std::cmp::Reverse;

use askama::Template;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shared::refusal::Refusal;

use super::Provider;
use crate::{
    console::{self, Forms, Frame},
    gateway::Gateway,
    oauth::Petition,
    seal::Sealed,
    web::{Parameters, Request, Response},
};

const ATTEMPT_SECONDS: i64 = 15 * 60;
/// Each has a cookie of up to 4 KiB, which the browser sends with every request.
pub const ATTEMPTS_AT_ONCE: usize = 3;
const COOKIE_PREFIX: &str = "sign-in-";
/// What still fits in a cookie once it is sealed.
pub const RETURN_PATH_BYTES: usize = 2_700;

/// One sign-in under way. It lives in a cookie, which ties it to the browser that began it and lets
/// a stranger store nothing with us.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
    pub return_path: String,
    began_at: Timestamp,
}

impl Sealed for Attempt {
    const PREFIX: &str = "pgs_";
}

/// Each attempt has a cookie of its own, so that two tabs can sign in at once.
pub fn cookie_name(state: &str) -> String {
    format!("{COOKIE_PREFIX}{state:.8}")
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    frame: Frame<'a>,
    petition: Option<&'a Petition>,
}

pub fn page(gateway: &Gateway, request: &Request<'_>, petition: Option<&Petition>) -> Result<Response, Refusal> {
    console::render(
        200,
        &SignInPage { frame: Frame::anonymous(gateway, request.target), petition },
        Forms::LeadElsewhere,
    )
}

pub async fn post(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let encoded = format!("return_to={}", request.form().await?.get("return_to").unwrap_or_default());
    begin(gateway, request, return_path(&Parameters::from_form(encoded.as_bytes()))).await
}

pub async fn begin(gateway: &Gateway, request: &Request<'_>, return_path: &str) -> Result<Response, Refusal> {
    let attempt = Attempt {
        state: gateway.secret()?,
        nonce: gateway.secret()?,
        verifier: gateway.secret()?,
        return_path: return_path.to_owned(),
        began_at: gateway.platform.system.now(),
    };
    let url = match &gateway.config.provider {
        Provider::Oidc(provider) => provider.start_url(gateway, &attempt).await?,
        Provider::OAuth2(provider) => provider.start_url(gateway, &attempt)?,
        Provider::Access(_) => return Ok(go_back(gateway, return_path)),
    };
    let sealed = gateway.seal(&attempt, gateway.now() + ATTEMPT_SECONDS)?;
    let origin = &gateway.config.origin;
    let cookie = origin.cookie(&cookie_name(&attempt.state), &sealed, ATTEMPT_SECONDS);
    let forget = |response: Response, name: String| response.with("set-cookie", origin.cookie(&name, "", 0));
    Ok(abandoned(gateway, request).fold(Response::redirect(url).with("set-cookie", cookie), forget))
}

/// The cookies of the oldest attempts, which make way for a new one.
fn abandoned(gateway: &Gateway, request: &Request<'_>) -> impl Iterator<Item = String> {
    let mut cookies: Vec<_> =
        request.cookies(&gateway.config.origin).filter(|(name, _)| name.starts_with(COOKIE_PREFIX)).collect();
    cookies.sort_by_cached_key(|(_, sealed)| Reverse(gateway.open::<Attempt>(sealed).map(|attempt| attempt.began_at)));
    cookies.into_iter().skip(ATTEMPTS_AT_ONCE - 1).map(|(name, _)| name)
}

/// The page that a form came from, or else the home page.
pub fn return_path(form: &Parameters) -> &str {
    let is_path = |path: &&str| {
        path.starts_with('/') && path.len() <= RETURN_PATH_BYTES && path.bytes().all(|byte| byte.is_ascii_graphic())
    };
    form.get("return_to").filter(is_path).unwrap_or("/")
}

/// The origin is written out, so no path can lead to another.
pub fn go_back(gateway: &Gateway, return_path: &str) -> Response {
    Response::redirect(format!("{}{return_path}", gateway.config.origin))
}
