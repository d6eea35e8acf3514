//! The admin API, for the CLI. [`shared::admin_api`] lists its calls.

pub mod access;
pub mod command;
pub mod sites;

use serde::de::DeserializeOwned;
use shared::{
    access::Channel,
    admin_api::DEPLOY_TOKEN_PREFIX,
    digest::Digest,
    ids::SiteName,
    refusal::{Code, Refusal, parse_arguments},
    refuse,
};

use crate::{
    authority::{Connection, Standing},
    control::deploy_tokens::{self, LiveToken},
    gateway::Gateway,
    oauth::{AccessToken, Resource, challenge},
    throttle,
    web::{Request, Response},
};

/// For all but commands.
const BODY_BYTES: usize = 4 * 1024;

enum Bearer {
    Login(Connection),
    DeployToken(LiveToken),
}

async fn bearer(gateway: &Gateway, request: &Request<'_>, site: Option<&SiteName>) -> Result<Bearer, Refusal> {
    if let Some(token) = request.credentials("bearer").filter(|token| token.starts_with(DEPLOY_TOKEN_PREFIX)) {
        let digest = Digest::of(token);
        throttle::deploy_token(gateway, request, &digest).await?;
        let found = deploy_tokens::find(gateway, &digest).await?;
        throttle::note_deploy_token(gateway, &digest, found.is_some());
        return match found {
            Some(token) => Ok(Bearer::DeployToken(token)),
            None => {
                refuse!(Unauthenticated, "this deploy token is unknown, revoked or expired. An owner can make another")
            }
        };
    }
    let token = AccessToken::presented(gateway, request, &Resource::Admin)?;
    Connection::load(gateway, request, &token, site, Channel::Cli).await.map(Bearer::Login)
}

async fn standing(gateway: &Gateway, request: &Request<'_>, site: &SiteName) -> Result<Standing, Refusal> {
    match bearer(gateway, request, Some(site)).await? {
        Bearer::Login(connection) => connection.standing(),
        Bearer::DeployToken(token) => {
            let standing = Standing::of_deploy_token(token);
            if standing.site() == site {
                return Ok(standing);
            }
            let refusal = Code::Forbidden.because(format!("this deploy token is for the site {}", standing.site()));
            Err(standing.refuse(gateway, None, refusal).await)
        }
    }
}

async fn body<T: DeserializeOwned>(request: &Request<'_>) -> Result<T, Refusal> {
    parse_arguments(&request.text(BODY_BYTES).await?)
}

pub fn refuse(gateway: &Gateway, request: &Request<'_>, refusal: &Refusal) -> Response {
    match refusal.code {
        Code::Unauthenticated => challenge::sign_in(Response::refusal(refusal), gateway, request, &Resource::Admin),
        _ => Response::refusal(refusal),
    }
}
