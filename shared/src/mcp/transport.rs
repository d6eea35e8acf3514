//! From the bytes of a POST to the status and bytes of its reply.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{
    Server,
    error::{INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR, RpcError},
    message::{BATCH_VERSION, Message, Params, VERSION_HEADER, check_version, era_of},
    methods::answer,
};
use crate::{
    access::Scope,
    limits::{MCP_BATCH_MESSAGES, MCP_REQUEST_BYTES},
    network::is_browsers_own,
    out_of_line,
    refusal::Refusal,
};

/// `*` does not cover `Authorization`.
pub const CORS_ALLOWED_HEADERS: &str = "authorization, *";

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// JSON in UTF-8, or empty with status 202.
    pub body: Vec<u8>,
    /// With status 403: the scope to name in `WWW-Authenticate`.
    pub missing_scope: Option<Scope>,
}

impl Reply {
    /// Refuses a request before any message in it is read.
    pub fn refused(refusal: &Refusal) -> Self {
        Self::error(refusal.code.http_status(), refusal.to_string())
    }

    pub fn too_large() -> Self {
        let limit = MCP_REQUEST_BYTES / 1024;
        Self::error(413, format!("INVALID_ARGUMENT: the request exceeds {limit} KiB. Send long text in several edits"))
    }

    pub fn post_only() -> Self {
        Self::error(405, "This is an MCP endpoint without sessions or streams. Send each message by POST")
    }

    fn error(status: u16, message: impl Into<String>) -> Self {
        RpcError::new(status, INVALID_REQUEST, message).reply_to(None)
    }

    fn new(status: u16, body: Vec<u8>) -> Self {
        Self { status, body, missing_scope: None }
    }
}

/// No cookie authorizes an MCP call, so any HTTPS page may be a client. What is left to stop is
/// DNS rebinding to a local gateway, which can only come from a plain HTTP page elsewhere.
pub fn is_allowed_origin(origin: &str) -> bool {
    let Some(authority) = origin.strip_prefix("http://") else {
        // HTTPS, or an application's own scheme. Sandboxed pages send `null`.
        return origin.contains("://");
    };
    let host = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    is_browsers_own(host.map_or(authority, |(host, _)| host))
}

/// Answers one POST. `header` looks up a request header by its lower-case name.
pub async fn serve(server: &impl Server, header: impl Fn(&str) -> Option<String>, body: &[u8]) -> Reply {
    if header("origin").is_some_and(|origin| !is_allowed_origin(&origin)) {
        return Reply::error(403, "FORBIDDEN: web pages must be served over HTTPS or from loopback");
    }
    if body.len() > MCP_REQUEST_BYTES {
        return Reply::too_large();
    }
    let Ok(body) = str::from_utf8(body) else {
        return RpcError::new(400, PARSE_ERROR, "Parse error: the body is not UTF-8").reply_to(None);
    };
    if body.trim_ascii_start().starts_with('[') {
        out_of_line(serve_batch(server, &header, body)).await
    } else {
        serve_one(server, &header, body).await
    }
}

async fn serve_batch(server: &impl Server, header: &impl Fn(&str) -> Option<String>, body: &str) -> Reply {
    let messages: Vec<&RawValue> = match serde_json::from_str(body) {
        Ok(messages) => messages,
        Err(error) => return malformed(body, &error),
    };
    if header(VERSION_HEADER).is_some_and(|version| version != BATCH_VERSION) {
        return Reply::error(400, format!("Batches exist only in revision {BATCH_VERSION}"));
    }
    if !(1..=MCP_BATCH_MESSAGES).contains(&messages.len()) {
        return Reply::error(400, format!("A batch holds 1 to {MCP_BATCH_MESSAGES} messages"));
    }
    let mut bodies = Vec::new();
    for message in messages {
        let reply = serve_one(server, header, message.get()).await;
        bodies.extend(Some(reply.body).filter(|body| !body.is_empty()));
    }
    if bodies.is_empty() {
        return Reply::new(202, Vec::new());
    }
    Reply::new(200, [b"[", bodies.join(&b',').as_slice(), b"]"].concat())
}

async fn serve_one(server: &impl Server, header: &impl Fn(&str) -> Option<String>, body: &str) -> Reply {
    let message: Message<Params> = match serde_json::from_str(body) {
        Ok(message) => message,
        Err(error) => return malformed(body, &error),
    };
    let invalid = |why| RpcError::new(400, INVALID_REQUEST, why).reply_to(message.id.filter(is_id));
    if message.jsonrpc != "2.0" || !message.id.as_ref().is_none_or(is_id) {
        return invalid(r#"A request has "jsonrpc": "2.0" and a string or a number as its id"#);
    }
    let (id, method) = match (message.id, &message.method) {
        (Some(id), Some(method)) => (id, method),
        (_, None) if message.result.is_none() => return invalid("A request has a method"),
        // A notification or a response: there is no session that it could affect.
        _ => {
            let refused = header(VERSION_HEADER).and_then(|version| check_version(&version).err());
            return refused.map_or(Reply::new(202, Vec::new()), |error| error.reply_to(None));
        }
    };
    let params = message.params.unwrap_or_default();
    let mut reply = Vec::with_capacity(128);
    for part in [r#"{"jsonrpc":"2.0","id":"#, id.get(), r#","result":"#] {
        reply.extend_from_slice(part.as_bytes());
    }
    let result = async { answer(server, era_of(method, &params, header)?, method, &params, &mut reply).await };
    match result.await {
        Ok(()) => {
            reply.push(b'}');
            Reply::new(200, reply)
        }
        Err(error) => error.reply_to(Some(id)),
    }
}

fn is_id(id: &&RawValue) -> bool {
    id.get().starts_with(|c: char| matches!(c, '"' | '-' | '0'..='9'))
}

/// If only the parameters are at fault, the error still finds its request by the id.
#[cold]
fn malformed(body: &str, error: &serde_json::Error) -> Reply {
    let (code, kind, id) = match serde_json::from_str::<Message<IgnoredAny>>(body) {
        Ok(message) => (INVALID_PARAMS, "Invalid params", message.id.filter(is_id)),
        Err(_) if error.is_data() => (INVALID_REQUEST, "Invalid request", None),
        Err(_) => (PARSE_ERROR, "Parse error", None),
    };
    RpcError::new(400, code, format!("{kind}: {:.300}", error.to_string())).reply_to(id)
}
