//! Where a code may be sent: to an HTTPS page, to loopback, or to an application's own scheme (RFC 8252).

use serde::{Deserialize, Serialize};
use shared::network::is_browsers_own;
use url::Url;

use super::error::OAuthError;
use crate::web::Origin;

const URI_BYTES: usize = 512;

/// Schemes that a browser acts on itself, rather than handing them to one application.
const BROWSER_SCHEMES: [&str; 13] = [
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "http",
    "intent",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

pub fn is_acceptable(uri: &str) -> bool {
    let Ok(url) = Url::parse(uri) else { return false };
    uri.len() <= URI_BYTES
        // The parser would drop some of these, and so match what was never registered.
        && !uri.contains(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '#' | '\\'))
        && url.username().is_empty()
        && url.password().is_none()
        && (is_loopback(&url) || !BROWSER_SCHEMES.contains(&url.scheme()))
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str().is_some_and(is_browsers_own)
}

/// Exact, except that a program on loopback listens on whatever port is free.
pub fn matches(registered: &str, asked: &str) -> bool {
    let on_any_port = || without_port(asked).is_some_and(|asked| Some(asked) == without_port(registered));
    is_acceptable(asked) && (registered == asked || on_any_port())
}

/// A loopback URI's host, and what follows its port.
fn without_port(uri: &str) -> Option<(String, &str)> {
    let host = Url::parse(uri).ok().filter(is_loopback)?.host_str()?.to_owned();
    let rest = uri.strip_prefix("http://")?.strip_prefix(&host)?;
    let rest = rest.strip_prefix(':').map_or(rest, |port| port.trim_start_matches(|c: char| c.is_ascii_digit()));
    Some((host, rest.strip_prefix('/').unwrap_or(rest)))
}

/// The way back to a client, once its redirect URI has been matched.
#[derive(Serialize, Deserialize)]
pub struct WayBack {
    pub uri: Url,
    pub state: Option<String>,
}

impl WayBack {
    pub fn with_code(&self, issuer: &Origin, code: &str) -> Url {
        self.with(issuer, &[("code", code)])
    }

    pub fn with_error(&self, issuer: &Origin, error: &OAuthError) -> Url {
        self.with(issuer, &[("error", error.kind.into()), ("error_description", &error.description)])
    }

    fn with(&self, issuer: &Origin, answer: &[(&str, &str)]) -> Url {
        let mut url = self.uri.clone();
        url.query_pairs_mut()
            .extend_pairs(answer)
            .extend_pairs(self.state.iter().map(|state| ("state", state)))
            .append_pair("iss", issuer.as_str());
        url
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.uri)
    }

    /// Who gets the access, in words that a client cannot choose.
    pub fn receiver(&self) -> String {
        match self.uri.host_str() {
            _ if self.is_loopback() => "a program on this computer".to_owned(),
            Some(host) if self.uri.scheme() == "https" => host.to_owned(),
            _ => format!("the application that opens {}: links", self.uri.scheme()),
        }
    }
}
