//! The tenant's way out, to webhooks, Mailjet and a model.

mod call;
mod errands;
mod providers;

use std::pin::Pin;

use jiff::SignedDuration;
use shared::network::is_public_name;
use url::{Host, Url};

pub use self::providers::Providers;
pub(crate) use self::{
    call::{Call, Effect, Failure, Route},
    errands::Errands,
};

pub const TIMEOUT: SignedDuration = SignedDuration::from_secs(5);
pub const MOST_RESPONSE_BYTES: usize = 1024 * 1024;

pub type Pending<T> = Pin<Box<dyn Future<Output = T>>>;

pub trait Courier {
    /// Sends once, and follows no redirect. `None` if no whole answer came in time.
    fn send(&self, request: Request) -> Pending<Option<Response>>;
    fn pause(&self, time: SignedDuration) -> Pending<()>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Get,
    Post,
    Delete,
}

pub struct Request {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<String>,
    pub timeout: SignedDuration,
    pub reads_body: bool,
}

pub struct Response {
    pub status: u16,
    /// Absent if it was not asked for, or exceeds [`MOST_RESPONSE_BYTES`].
    pub body: Option<Vec<u8>>,
}

/// A URL that the tenant may call.
pub(crate) enum Target {
    Public(Url),
    /// Only for development.
    Loopback(Url),
}

impl Target {
    pub fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| url.username().is_empty() && url.password().is_none())?;
        match (url.scheme(), url.host()) {
            ("https", Some(Host::Domain(name))) if is_public_name(name) => Some(Self::Public(url)),
            ("http", _) if matches!(url.host_str(), Some("localhost" | "127.0.0.1")) => Some(Self::Loopback(url)),
            _ => None,
        }
    }
}
