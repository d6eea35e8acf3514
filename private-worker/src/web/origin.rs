//! Where the gateway lives, and the cookies that it can set there.

use std::fmt;

use cookie::{Cookie, SameSite, time::Duration};
use shared::network::LOOPBACK_HOSTS;
use url::Url;

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str().is_some_and(|host| LOOPBACK_HOSTS.contains(&host))
}

/// Whether what is sent there cannot be read on the way.
pub fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || is_loopback(url)
}

pub struct Origin {
    text: String,
    /// Set for plain HTTP, which is only for loopback.
    local_port: Option<u16>,
}

impl Origin {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(is_secure)?;
        let text = url.origin().ascii_serialization();
        let local_port = url.port_or_known_default().filter(|_| is_loopback(&url));
        (url.as_str().strip_suffix('/') == Some(&text)).then_some(Self { text, local_port })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `origin` is this one under another of loopback's names.
    pub fn has_alias(&self, origin: &str) -> bool {
        let is_same_port = |port| LOOPBACK_HOSTS.iter().any(|host| origin == format!("http://{host}:{port}"));
        origin != self.text && self.local_port.is_some_and(is_same_port)
    }

    /// Whether `origin` is this one without TLS, which Cloudflare serves unless the zone says otherwise.
    pub fn is_stripped_to(&self, origin: &str) -> bool {
        origin.strip_prefix("http://").is_some_and(|host| self.text.strip_prefix("https://") == Some(host))
    }

    /// Safari keeps no `Secure` cookie from plain HTTP, so loopback goes without the `__Host-` prefix.
    /// Cookies ignore ports, so there the port keeps two local gateways apart.
    pub fn cookie_name(&self, name: &str) -> String {
        match self.local_port {
            Some(port) => format!("pressgate-{port}-{name}"),
            None => format!("__Host-pressgate-{name}"),
        }
    }

    /// A `Set-Cookie` value. Zero seconds deletes the cookie.
    pub fn cookie(&self, name: &str, value: &str, seconds: i64) -> String {
        Cookie::build((self.cookie_name(name), value))
            .path("/")
            .http_only(true)
            .secure(self.local_port.is_none())
            .same_site(SameSite::Lax)
            .max_age(Duration::seconds(seconds))
            .to_string()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
