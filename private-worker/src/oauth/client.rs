//! Clients, whether they registered or publish a document.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use shared::{digest::Digest, invisible::is_invisible, refusal::Refusal, refuse};

use super::{
    client_document,
    error::{ErrorKind, OAuthError},
    redirect,
};
use crate::{
    control::clients,
    gateway::Gateway,
    web::{Parameters, Request},
};

pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
pub const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];
pub const METADATA_BYTES: usize = 16 * 1024;
const REDIRECT_URIS: usize = 20;
const NAME_CHARACTERS: usize = 80;

pub struct Client {
    pub proof: ClientProof,
    /// What it calls itself. No one has checked it.
    pub name: String,
    pub redirect_uris: Vec<String>,
}

impl Client {
    pub async fn find(gateway: &Gateway, id: &str) -> Result<Self, Refusal> {
        if is_document(id) {
            return client_document::fetch(gateway, id).await;
        }
        match clients::find(gateway, id).await? {
            Some(client) => Ok(client),
            None => refuse!(
                InvalidArgument,
                "this client is not registered, or no longer. Remove the server from your client and add it again"
            ),
        }
    }
}

/// Whether a client's id is the address of its metadata, rather than one that we issued.
pub fn is_document(id: &str) -> bool {
    id.contains("://")
}

/// What a client says of itself (RFC 7591). Whatever else it says is ignored.
#[derive(Deserialize)]
pub struct Metadata {
    pub client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    pub token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Metadata {
    pub fn parse(json: &[u8]) -> Result<Self, OAuthError> {
        let json = str::from_utf8(json).unwrap_or_default().trim_start_matches('\u{feff}');
        shared::refusal::parse_arguments(json)
            .map_err(|_| ErrorKind::InvalidClientMetadata.because("the metadata must be a JSON object as in RFC 7591"))
    }

    /// Keeps the grants and redirects that we offer, and fails only if that leaves none.
    pub fn into_client(self, proof: ClientProof) -> Result<Client, OAuthError> {
        let lacks_code =
            |grants: Vec<String>| !grants.is_empty() && !grants.iter().any(|grant| grant == GRANT_TYPES[0]);
        if self.grant_types.is_some_and(lacks_code) {
            return Err(ErrorKind::InvalidClientMetadata.because("grant_types must include authorization_code"));
        }
        let mut redirect_uris = self.redirect_uris.unwrap_or_default();
        redirect_uris.retain(|uri| redirect::is_acceptable(uri));
        if !(1..=REDIRECT_URIS).contains(&redirect_uris.len()) {
            return Err(ErrorKind::InvalidRedirectUri.because(format!(
                "list 1 to {REDIRECT_URIS} redirect_uris, each HTTPS, loopback or an application's own scheme"
            )));
        }
        // The name goes on to audit rows and terminals, so it becomes one plain line here.
        let stated = self.client_name.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let name: String = stated.chars().filter(|&c| !is_invisible(c)).take(NAME_CHARACTERS).collect();
        let name = if name.trim().is_empty() { "Unnamed client".to_owned() } else { name };
        Ok(Client { proof, name, redirect_uris })
    }
}

/// What a client must show to use its code or refresh token. They carry it, which saves a lookup.
#[derive(Serialize, Deserialize)]
pub struct ClientProof {
    pub id: String,
    pub secret_digest: Option<Digest>,
}

impl ClientProof {
    /// A secret may come in the header or the form, whichever way the client registered.
    pub fn check(&self, request: &Request<'_>, form: &Parameters) -> Result<(), OAuthError> {
        let (basic_id, basic_secret) = basic_credentials(request).unzip();
        let mut ids = form.get("client_id").into_iter().chain(basic_id.as_deref());
        if ids.any(|id| id != self.id) {
            return Err(ErrorKind::InvalidGrant.because("this was issued to another client"));
        }
        let secret = form.get("client_secret").or(basic_secret.as_deref());
        // Comparing digests leaks nothing of the secret through timing.
        if self.secret_digest.is_some() && self.secret_digest != secret.map(Digest::of) {
            return Err(ErrorKind::InvalidClient.because("the client's secret is missing or wrong"));
        }
        Ok(())
    }
}

pub fn stated_id(request: &Request<'_>, form: &Parameters) -> Option<String> {
    form.get("client_id").map(str::to_owned).or_else(|| Some(basic_credentials(request)?.0))
}

fn basic_credentials(request: &Request<'_>) -> Option<(String, String)> {
    let pair = String::from_utf8(STANDARD.decode(request.credentials("basic")?).ok()?).ok()?;
    // An id can be a URL, which not every client encodes. Our secrets have no colon.
    let (id, secret) = pair.rsplit_once(':')?;
    let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decode(id), decode(secret)))
}
