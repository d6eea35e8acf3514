//! From a request's method and path to what answers it.

use search_index::{Cache, Site, Store};
use shared::{
    ids::SiteName,
    mcp::{self, CORS_ALLOWED_HEADERS, Reply},
    out_of_line,
    refusal::{Code, Refusal},
    refuse,
};

use crate::{
    exchange::{Request, Response},
    mcp::PublicServer,
    plain, rate,
};

pub async fn respond(store: &impl Store, cache: &Cache, request: &impl Request) -> Response {
    route(store, cache, request).await.unwrap_or_else(Response::from)
}

async fn route(store: &impl Store, cache: &Cache, request: &impl Request) -> Result<Response, Refusal> {
    let (method, url) = (request.method(), request.url());
    if method == "OPTIONS" {
        return Ok(preflight());
    }
    if !request.is_admitted() {
        let refusal = Code::QuotaExceeded.because("too many calls from this address. Wait a minute");
        return Ok(Response::from(refusal).with_header("retry-after", rate::PERIOD_SECONDS));
    }
    let (name, base, path) = split_url(url)?;
    let site = Site { name: &name, store, cache, now_ms: request.received_at_ms() };
    match (method, path) {
        ("POST", "/mcp" | "/mcp/") => {
            let body = request.body().await;
            let Some(body) = body.map_err(|_| Code::InvalidArgument.because("the request's body broke off"))? else {
                return Ok(Reply::too_large().into());
            };
            Ok(mcp::serve(&PublicServer(site), |name| request.header(name), &body).await.into())
        }
        (_, "/mcp" | "/mcp/") => Ok(Response::from(Reply::post_only()).with_header("allow", "POST, OPTIONS")),
        ("GET" | "HEAD", "/health") => out_of_line(health(&site)).await,
        ("GET" | "HEAD", _) => out_of_line(plain::get(&site, base, path, request.header("if-none-match"))).await,
        _ => refuse!(NotFound, "MCP is at /mcp and /sites/{{site}}/mcp"),
    }
}

/// The site that a URL names, the URL up to there, and the rest of its path.
fn split_url(url: &str) -> Result<(SiteName, &str, &str), Refusal> {
    let url = &url[..find(url, b'?', 0)];
    let path = &url[find(url, b'/', find(url, b':', 0) + "://".len())..];
    let (name, path) = match path.strip_prefix("/sites/") {
        Some(rest) => {
            let (name, path) = rest.split_at(find(rest, b'/', 0));
            (name.parse().map_err(|_| Code::NotFound.because("no site can have that name"))?, path)
        }
        None => (SiteName::default_site(), path),
    };
    Ok((name, &url[..url.len() - path.len()], path))
}

/// Where the byte next is, or else the text's end.
fn find(text: &str, byte: u8, from: usize) -> usize {
    (from..text.len()).find(|at| text.as_bytes()[*at] == byte).unwrap_or(text.len())
}

/// An installation without a default site is still healthy.
async fn health(site: &Site<'_, impl Store>) -> Result<Response, Refusal> {
    match site.with_manifest(|_| ()).await {
        Err(refusal) if refusal.code != Code::NotFound => refuse!(Unavailable, "PUBLIC_CONTENT is unbound or failing"),
        _ => Ok(Response::json(200, br#"{"status":"ok"}"#.to_vec())),
    }
}

fn preflight() -> Response {
    Response::json(204, Vec::new())
        .with_header("access-control-allow-methods", "GET, POST")
        .with_header("access-control-allow-headers", CORS_ALLOWED_HEADERS)
        .with_header("access-control-max-age", "86400")
}
