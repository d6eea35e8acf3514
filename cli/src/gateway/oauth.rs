//! Signs in as a native OAuth client: dynamic registration, PKCE and a loopback redirect.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use ring::{digest, rand};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;
use tiny_http::{Response, Server};
use url::Url;

use super::{Origin, Person, Resource, http::read_json};

const SIGN_IN_TIME: Duration = Duration::from_secs(600);

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub resource: Resource,
    client_id: String,
    pub access_token: String,
    refresh_token: String,
    /// In seconds since the Unix epoch.
    expires: i64,
}

#[derive(Deserialize)]
struct Endpoints {
    issuer: String,
    authorization_endpoint: Url,
    registration_endpoint: Url,
    revocation_endpoint: Url,
    token_endpoint: Url,
}

#[derive(Deserialize)]
struct Client {
    client_id: String,
}

#[derive(Deserialize)]
struct Tokens {
    access_token: String,
    refresh_token: String,
    expires_in: i64,
}

#[derive(Deserialize)]
struct OAuthError {
    error: String,
    error_description: Option<String>,
}

impl From<OAuthError> for anyhow::Error {
    fn from(refusal: OAuthError) -> Self {
        anyhow!(refusal.error_description.unwrap_or(refusal.error))
    }
}

/// 32 random bytes, in base64url.
pub fn new_secret() -> Result<String> {
    let bytes = rand::generate::<[u8; 32]>(&rand::SystemRandom::new()).ok().context("the system has no randomness")?;
    Ok(URL_SAFE_NO_PAD.encode(bytes.expose()))
}

/// A private gateway, as an authorization server.
pub struct Authority<'a> {
    origin: &'a Origin,
    endpoints: Endpoints,
}

impl<'a> Authority<'a> {
    pub fn discover(origin: &'a Origin) -> Result<Self> {
        let sent = origin.agent().get(format!("{origin}/.well-known/oauth-authorization-server")).call();
        let Ok(endpoints) = read_json::<Endpoints, IgnoredAny>(origin, sent)? else {
            bail!("{origin} offers no sign-in. Give the private gateway's URL, and see what its /health says");
        };
        let Endpoints { issuer, authorization_endpoint, registration_endpoint, revocation_endpoint, token_endpoint } =
            &endpoints;
        let all = [authorization_endpoint, registration_endpoint, revocation_endpoint, token_endpoint];
        ensure!(all.iter().all(|url| origin.holds(url)), "this gateway calls itself {issuer}. Use that URL");
        Ok(Self { origin, endpoints })
    }

    pub fn sign_in(&self, resource: &Resource, person: &dyn Person) -> Result<Login> {
        let listener = Server::http("127.0.0.1:0").map_err(|error| anyhow!("cannot listen on loopback: {error}"))?;
        let redirect_uri = format!("http://{}/callback", listener.server_addr());
        let client_id = self.register(&redirect_uri)?;
        let (state, verifier) = (new_secret()?, new_secret()?);
        let mut link = self.endpoints.authorization_endpoint.clone();
        link.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client_id),
            ("redirect_uri", &redirect_uri),
            ("resource", &resource.to_string()),
            ("state", &state),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(digest::digest(&digest::SHA256, verifier.as_bytes()))),
            ("code_challenge_method", "S256"),
        ]);
        let mut answer = std::thread::scope(|scope| {
            let callback = scope.spawn(|| await_callback(&listener, &state));
            person.ask("sign in", &link).inspect_err(|_| listener.unblock())?;
            callback.join().ok().flatten().context("nobody signed in within 10 minutes")
        })?;
        ensure!(answer.get("iss") == Some(&self.endpoints.issuer), "the sign-in came back from another server");
        let Some(code) = answer.remove("code") else {
            let reason = answer.get("error_description").or(answer.get("error"));
            bail!("the sign-in was refused: {}", reason.map_or("no reason was given", String::as_str));
        };
        let proof = [("code", code.as_str()), ("code_verifier", &verifier), ("redirect_uri", &redirect_uri)];
        self.exchange(resource, &client_id, "authorization_code", &proof)
    }

    pub fn refresh(&self, login: &Login) -> Result<Login> {
        self.exchange(&login.resource, &login.client_id, "refresh_token", &[("refresh_token", &login.refresh_token)])
    }

    pub fn revoke(&self, login: &Login) -> Result<()> {
        let form = [("client_id", &login.client_id), ("token", &login.refresh_token)];
        let status = self.origin.agent().post(self.endpoints.revocation_endpoint.as_str()).send_form(form)?.status();
        ensure!(status.is_success(), "{} answered {status}", self.origin);
        Ok(())
    }

    fn register(&self, redirect_uri: &str) -> Result<String> {
        let sent = self.origin.agent().post(self.endpoints.registration_endpoint.as_str()).send_json(json!({
            "client_name": "pressgate command",
            "application_type": "native",
            "redirect_uris": [redirect_uri],
            "grant_types": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_method": "none",
        }));
        Ok(read_json::<Client, OAuthError>(self.origin, sent)??.client_id)
    }

    fn exchange(
        &self,
        resource: &Resource,
        client_id: &str,
        grant_type: &str,
        proof: &[(&str, &str)],
    ) -> Result<Login> {
        let audience = resource.to_string();
        let form = [&[("client_id", client_id), ("grant_type", grant_type), ("resource", &audience)], proof].concat();
        let sent = self.origin.agent().post(self.endpoints.token_endpoint.as_str()).send_form(form);
        let Tokens { access_token, refresh_token, expires_in } = read_json::<_, OAuthError>(self.origin, sent)??;
        let expires = Timestamp::now().as_second().saturating_add(expires_in);
        Ok(Login { resource: resource.clone(), client_id: client_id.to_owned(), access_token, refresh_token, expires })
    }
}

impl Login {
    /// Whether the access token will outlast the next call.
    pub fn is_fresh(&self) -> bool {
        Timestamp::now().as_second() + 30 < self.expires
    }
}

/// The query of the first request that carries `state`. Anything on this machine can send the others.
fn await_callback(listener: &Server, state: &str) -> Option<HashMap<String, String>> {
    loop {
        let request = listener.recv_timeout(SIGN_IN_TIME).ok()??;
        let query = request.url().split_once('?').map_or("", |(_, query)| query);
        let answer: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let is_ours = answer.get("state").is_some_and(|given| given == state);
        let (status, text) = if is_ours { (200, "You can close this tab.") } else { (404, "Not found") };
        // The code is as good whether or not the browser waited for this.
        let _ = request.respond(Response::from_string(text).with_status_code(status));
        if is_ours {
            return Some(answer);
        }
    }
}
