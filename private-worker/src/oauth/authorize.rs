//! `GET /authorize`: checks what a client asks for, and puts it to the person.

use serde::{Deserialize, Serialize};
use shared::{
    refusal::{Code, Refusal},
    refuse,
};
use url::Url;

use super::{
    Client, ClientProof, Resource, Scopes, consent,
    error::{ErrorKind, OAuthError},
    redirect::{self, WayBack},
};
use crate::{
    console::{self, Link},
    gateway::Gateway,
    identity::{Visitor, sign_in},
    web::{Parameters, Request, Response},
};

const SINGLE_VALUED: [&str; 6] =
    ["client_id", "redirect_uri", "response_type", "state", "code_challenge", "code_challenge_method"];

/// An authorization request that has passed every check.
#[derive(Serialize, Deserialize)]
pub struct Petition {
    pub client: ClientProof,
    pub client_name: String,
    pub way_back: WayBack,
    pub code_challenge: String,
    pub resource: Resource,
    pub scopes: Scopes,
}

pub async fn get(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let query = request.query().unambiguous_in(&SINGLE_VALUED)?;
    let client = Client::find(gateway, query.require("client_id")?).await?;
    let way_back = WayBack { uri: redirect_uri(&client, &query)?, state: query.get("state").map(str::to_owned) };
    let (code_challenge, resource) = match terms(gateway, &query) {
        Ok(terms) => terms,
        Err(error) => return Ok(turn_away(gateway, &way_back, &error)),
    };
    let scopes = Scopes::named_in(&query);
    let petition =
        Petition { client: client.proof, client_name: client.name, way_back, code_challenge, resource, scopes };
    match Visitor::recognize(gateway, request).await? {
        Some(visitor) => consent::show(gateway, request, &visitor, petition).await,
        None if request.target.len() > sign_in::RETURN_PATH_BYTES => {
            refuse!(
                InvalidArgument,
                "this request is too long to carry through a sign-in. Sign in on the start page, then connect again"
            )
        }
        // The provider may sign them in without a word, so they hear who is asking first.
        None => sign_in::page(gateway, request, Some(&petition)),
    }
}

fn redirect_uri(client: &Client, query: &Parameters) -> Result<Url, Refusal> {
    let uri = match (query.get("redirect_uri"), &client.redirect_uris[..]) {
        (Some(asked), listed) => listed.iter().any(|uri| redirect::matches(uri, asked)).then_some(asked),
        (None, [only]) => Some(only.as_str()),
        (None, _) => None,
    };
    uri.and_then(|uri| Url::parse(uri).ok())
        .ok_or_else(|| Code::InvalidArgument.because("the redirect_uri is not one that this client registered"))
}

/// The code challenge and the resource.
fn terms(gateway: &Gateway, query: &Parameters) -> Result<(String, Resource), OAuthError> {
    if query.require("response_type")? != "code" {
        return Err(ErrorKind::UnsupportedResponseType.because("response_type must be code"));
    }
    let challenge = query.get("code_challenge").unwrap_or_default().trim_end_matches('=');
    let is_base64url = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if query.get("code_challenge_method") != Some("S256")
        || challenge.len() != 43
        || !challenge.bytes().all(is_base64url)
    {
        return Err(ErrorKind::InvalidRequest.because("send a code_challenge, with code_challenge_method S256"));
    }
    let origin = &gateway.config.origin;
    match Resource::named_in(query, origin) {
        Some(resource) => Ok((challenge.to_owned(), resource)),
        None => Err(ErrorKind::InvalidTarget.because(format!("resource must be one endpoint such as {origin}/mcp"))),
    }
}

/// Anyone can register any address, so redirecting unasked would lend our name to phishing links
/// (RFC 9700, section 4.11.2). Only loopback is sent back at once; the rest get a link.
pub fn turn_away(gateway: &Gateway, way_back: &WayBack, error: &OAuthError) -> Response {
    let url = way_back.with_error(&gateway.config.origin, error);
    if way_back.is_loopback() && error.kind != ErrorKind::AccessDenied {
        return Response::redirect(url).refused(error.kind.into());
    }
    let code = if error.kind == ErrorKind::AccessDenied { Code::Forbidden } else { Code::InvalidArgument };
    let link = Link { url: url.into(), text: format!("Return to {}", way_back.receiver()) };
    console::refusal_page_with(gateway, &code.because(&error.description), &link)
}
