//! HTTP, and the origins that a credential may be sent to.

use std::{fmt, str::FromStr, time::Duration};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ureq::{Agent, Body, Proxy, http::Response};
use url::{Host, Url};

/// A gateway's scheme, host and port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin(String);

impl Origin {
    pub fn loopback(port: u16) -> Self {
        Self(format!("http://127.0.0.1:{port}"))
    }

    pub fn is_loopback(&self) -> bool {
        Url::parse(&self.0).is_ok_and(|url| is_loopback(&url))
    }

    pub fn holds(&self, url: &Url) -> bool {
        url.origin().ascii_serialization() == self.0
    }

    pub fn agent(&self) -> Agent {
        Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the credential elsewhere.
            .max_redirects(0)
            .proxy(Proxy::try_from_env().filter(|_| self.0.starts_with("https:")))
            .timeout_global(Some(Duration::from_secs(120)))
            .user_agent(concat!("pressgate/", env!("CARGO_PKG_VERSION")))
            .build()
            .into()
    }
}

impl FromStr for Origin {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text).ok().context("give the console's URL, such as https://edit.example.com")?;
        if !(url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url))) {
            bail!("credentials are sent only over https://, or over http:// to this machine");
        }
        Ok(Self(url.origin().ascii_serialization()))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Reads a success as `T`, and a failure as `E`.
pub fn read_json<T: DeserializeOwned, E: DeserializeOwned>(
    origin: &Origin,
    sent: Result<Response<Body>, ureq::Error>,
) -> Result<Result<T, E>> {
    let mut response = sent.with_context(|| format!("cannot reach {origin}"))?;
    let (status, body) = (response.status(), response.body_mut());
    let answer = if status.is_success() { body.read_json().map(Ok) } else { body.read_json().map(Err) };
    answer.ok().with_context(|| format!("{origin} answered {status}, and not as Pressgate's private gateway does"))
}

#[test]
fn a_credential_never_travels_in_the_clear() {
    for url in ["http://example.com", "http://localhost.example.com", "ftp://localhost", "example.com"] {
        assert!(url.parse::<Origin>().is_err(), "{url}");
    }
    assert_eq!("http://127.0.0.1:8788/mcp".parse::<Origin>().unwrap(), Origin::loopback(8788));
}
