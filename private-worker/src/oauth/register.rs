//! `POST /register`: dynamic client registration (RFC 7591).

use serde_json::json;
use shared::digest::Digest;

use super::{
    ClientProof,
    client::{AUTH_METHODS, GRANT_TYPES, METADATA_BYTES, Metadata},
    error::OAuthError,
};
use crate::{
    control::clients,
    gateway::Gateway,
    throttle,
    web::{Request, Response},
};

/// The answer says what was registered, which may be less than was asked. It names no scope,
/// because a registration limits none.
pub async fn post(gateway: &Gateway, request: &Request<'_>) -> Result<Response, OAuthError> {
    throttle::by_address(gateway, request, "register").await?;
    let metadata = Metadata::parse(request.text(METADATA_BYTES).await?.as_bytes())?;
    let asked = metadata.token_endpoint_auth_method.as_deref();
    let method = AUTH_METHODS.into_iter().find(|&method| Some(method) == asked).unwrap_or("none");
    let secret = (method != "none").then(|| gateway.secret()).transpose()?;
    let proof = ClientProof { id: gateway.random_id("client")?, secret_digest: secret.as_ref().map(Digest::of) };
    let client = metadata.into_client(proof)?;
    clients::register(gateway, &client).await?;

    let mut registration = json!({
        "client_id": client.proof.id,
        "client_id_issued_at": gateway.now(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    });
    if let Some(secret) = secret {
        registration["client_secret"] = secret.into();
        registration["client_secret_expires_at"] = 0.into();
    }
    Ok(Response::json(201, &registration)?)
}
