//! A request and its response, apart from the runtime that carries them.

use shared::{mcp::Reply, refusal::Refusal};

pub trait Request {
    fn method(&self) -> &str;
    fn url(&self) -> &str;
    /// By its lower-case name.
    fn header(&self, name: &str) -> Option<String>;
    /// `None` as soon as it is known to be longer than an MCP request may be.
    async fn body(&self) -> Result<Option<Vec<u8>>, String>;
    /// What the rate limiter said of it.
    fn is_admitted(&self) -> bool;
    fn received_at_ms(&self) -> u64;
}

pub const JSON: &str = "application/json";

/// Any web page may read one: the runtime's side adds the header that says so.
#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn json(status: u16, body: Vec<u8>) -> Self {
        Self { status, content_type: JSON, headers: Vec::new(), body }
    }

    pub fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self::json(reply.status, reply.body)
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        Reply::refused(&refusal).into()
    }
}
