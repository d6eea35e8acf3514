//! Client ID Metadata Documents: a client whose id is the address of its metadata.
//!
//! A stranger chooses that address. Its name is checked here, and `global_fetch_strictly_public` in
//! the binding file keeps a public name from leading to anything private.

use shared::{
    network::is_public_name,
    refusal::{Code, Refusal},
    refuse,
};
use url::Url;

use super::{
    Client, ClientProof,
    client::{METADATA_BYTES, Metadata},
    error::OAuthError,
};
use crate::{gateway::Gateway, web::outbound};

const ID_BYTES: usize = 512;

pub async fn fetch(gateway: &Gateway, id: &str) -> Result<Client, Refusal> {
    let Some(url) = public_address(id) else {
        refuse!(InvalidArgument, "a client's document must be at a public HTTPS address, with a path and no port");
    };
    let Ok(body) = outbound::get(gateway, &url, None, METADATA_BYTES).await else {
        let limit = METADATA_BYTES / 1024;
        refuse!(InvalidArgument, "{url} must answer within five seconds and {limit} KiB, without a redirect");
    };
    let invalid = |error: OAuthError| Code::InvalidArgument.because(format!("in {url}, {}", error.description));
    let metadata = Metadata::parse(&body).map_err(invalid)?;
    if metadata.client_id.as_deref() != Some(id) {
        refuse!(InvalidArgument, "in {url}, client_id must be the document's own address");
    }
    let preferred = metadata.token_endpoint_auth_method.as_deref().unwrap_or("none");
    let mut others = metadata.token_endpoint_auth_methods_supported.iter().flatten();
    if preferred != "none" && !others.any(|method| method == "none") {
        refuse!(InvalidArgument, "in {url}, the client must support the token endpoint method none");
    }
    metadata.into_client(ClientProof { id: id.to_owned(), secret_digest: None }).map_err(invalid)
}

fn public_address(id: &str) -> Option<Url> {
    // Written as the parser writes it, an id hides no dot segment and no number that is an address.
    let url = Url::parse(id).ok().filter(|url| url.as_str() == id && id.len() <= ID_BYTES)?;
    let is_public = url.scheme() == "https"
        && is_public_name(url.domain()?)
        // No user, password or port.
        && Some(url.authority()) == url.domain()
        && url.path() != "/"
        && url.fragment().is_none();
    is_public.then_some(url)
}
