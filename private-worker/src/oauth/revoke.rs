//! `POST /revoke` (RFC 7009). Either of a grant's tokens ends the whole grant.

use super::{AccessToken, error::OAuthError, sealed::RefreshToken};
use crate::{
    control::grants,
    gateway::Gateway,
    throttle,
    web::{Request, Response},
};

pub async fn post(gateway: &Gateway, request: &Request<'_>) -> Result<Response, OAuthError> {
    let form = request.fields().await?.unambiguous_in(&["token", "client_id", "client_secret"])?;
    let token = form.require("token")?;
    let access = match gateway.open::<RefreshToken>(token) {
        Some(refresh) => refresh.client.check(request, &form).map(|()| Some(refresh.access))?,
        // Whoever holds an access token can use it, so they may also end it.
        None => gateway.open::<AccessToken>(token),
    };
    if let Some(access) = access {
        throttle::revocation(gateway, request, &access).await?;
        grants::revoke(gateway, &access.grant, &access.person).await?;
        throttle::note(gateway, &access.grant, false);
    }
    Ok(Response::json_text(200, "{}".to_owned()))
}
