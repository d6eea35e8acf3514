//! Any OpenID Connect provider, by discovery.

use oauth2::AuthType;
use serde::Deserialize;
use shared::refusal::Refusal;
use url::Url;

use super::{
    Identity, PROVIDER, Registration,
    code_flow::CodeFlow,
    documents,
    jwt::{self, Expected, untrusted},
    sign_in::Attempt,
    verified_email,
};
use crate::{
    gateway::{Gateway, unavailable},
    platform::Fault,
    web::is_secure,
};

pub struct Oidc {
    pub issuer: String,
    pub registration: Registration,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    jwks_uri: Url,
    userinfo_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    authorization_response_iss_parameter_supported: Option<bool>,
}

impl Oidc {
    pub async fn start_url(&self, gateway: &Gateway, attempt: &Attempt) -> Result<Url, Refusal> {
        self.flow(&self.discover(gateway).await?).start_url(gateway, attempt)
    }

    /// `sender` is the `iss` that came with the code (RFC 9207).
    pub async fn identify(
        &self,
        gateway: &Gateway,
        attempt: &Attempt,
        code: &str,
        sender: Option<&str>,
    ) -> Result<Identity, Refusal> {
        let discovery = self.discover(gateway).await?;
        let names_itself = discovery.authorization_response_iss_parameter_supported == Some(true);
        if sender.map_or(names_itself, |sender| sender != self.issuer) {
            return Err(untrusted());
        }
        let tokens = self.flow(&discovery).exchange(gateway, attempt, code).await?;
        let client_id = &self.registration.client_id;
        let expected = Expected { keys_url: &discovery.jwks_uri, issuer: &self.issuer, audience: client_id };
        let claims = jwt::verify(gateway, tokens.id_token.as_deref().ok_or_else(untrusted)?, &expected).await?;
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty()).ok_or_else(untrusted)?;
        // A token that is for others too must say that it was issued to us.
        let is_ours = claims.get("azp").map_or(claims["aud"].get(1).is_none(), |party| party == client_id);
        if claims["nonce"] != attempt.nonce || !is_ours {
            return Err(untrusted());
        }
        let is_silent = claims.get("email").is_none() || claims.get("email_verified").is_none();
        let email = match (verified_email(&claims), &discovery.userinfo_endpoint) {
            // A provider may keep the address, or the word on it, out of the ID token. Members need
            // no address, so they get in even if this fails.
            (None, Some(url)) if is_silent => tokens
                .get(gateway, url)
                .await
                .ok()
                .filter(|user| user["sub"] == subject)
                .and_then(|user| verified_email(&user)),
            (email, _) => email,
        };
        Ok(Identity {
            issuer: self.issuer.clone(),
            subject: subject.to_owned(),
            verified_emails: Vec::from_iter(email),
        })
    }

    async fn discover(&self, gateway: &Gateway) -> Result<Discovery, Refusal> {
        let url = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        let url = Url::parse(&url).map_err(unavailable(PROVIDER))?;
        let found: Discovery = documents::get(gateway, &url, documents::FRESH_SECONDS).await?;
        let endpoints = [&found.authorization_endpoint, &found.token_endpoint, &found.jwks_uri];
        if found.issuer != self.issuer || !endpoints.into_iter().chain(&found.userinfo_endpoint).all(is_secure) {
            let cause = "its metadata must name IDENTITY_ISSUER exactly, and only HTTPS endpoints";
            return Err(unavailable(PROVIDER)(Fault(cause.to_owned())));
        }
        Ok(found)
    }

    fn flow(&self, discovery: &Discovery) -> CodeFlow<'_> {
        let methods = discovery.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        CodeFlow {
            registration: &self.registration,
            authorize_url: discovery.authorization_endpoint.clone(),
            token_url: discovery.token_endpoint.clone(),
            auth_type: if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody },
        }
    }
}
