//! From MCP's stdio transport, a message a line, to its HTTP transport, a message a POST.

use std::io::{self, BufRead as _};

use anyhow::{Context as _, Result, bail};
use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use shared::{limits::MCP_REQUEST_BYTES, mcp::Reply};
use ureq::Agent;

use crate::{
    gateway::{Resource, has_ended},
    terminal::print_json,
};

const INTERNAL_ERROR: i32 = -32603;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub trait Upstream {
    fn endpoint(&self) -> &Resource;
    /// Called before each message. The public gateway needs none.
    fn access_token(&mut self) -> Result<Option<String>>;
}

/// Answers each message in turn, until the input closes.
pub fn serve(upstream: impl Upstream) -> Result<()> {
    let mut relay = Relay { agent: upstream.endpoint().origin.agent(), upstream, version: None };
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        if !line.is_empty() {
            relay.answer(line).iter().try_for_each(print_json)?;
        }
    }
    Ok(())
}

struct Relay<U> {
    upstream: U,
    agent: Agent,
    /// What `initialize` agreed on.
    version: Option<String>,
}

impl<U: Upstream> Relay<U> {
    fn answer(&mut self, line: &[u8]) -> Option<Value> {
        // The gateway says what is wrong with a line that is not JSON.
        let message = serde_json::from_slice::<Value>(line).unwrap_or_default();
        let mut reply = self.forward(line, &message).unwrap_or_else(|error| {
            note!("error: {error:#}");
            let error = json!({"code": INTERNAL_ERROR, "message": format!("{error:#}")});
            Some(json!({"jsonrpc": "2.0", "error": error}))
        })?;
        if message["method"] == "initialize" {
            self.version = reply["result"]["protocolVersion"].as_str().map(str::to_owned);
        }
        // Over HTTP, a refusal that comes before the message is read needs no id. Here it does.
        if reply.is_object() && reply.get("id").is_none() && message.get("method").is_some() {
            reply["id"] = message.get("id")?.clone();
        }
        Some(reply)
    }

    fn forward(&mut self, line: &[u8], message: &Value) -> Result<Option<Value>> {
        if line.len() > MCP_REQUEST_BYTES {
            return Ok(Some(serde_json::from_slice(&Reply::too_large().body)?));
        }
        let token = self.upstream.access_token()?;
        let endpoint = self.upstream.endpoint();
        let authorization = token.as_ref().map(|token| ("authorization", format!("Bearer {token}")));
        let mut request = self.agent.post(endpoint.to_string()).content_type("application/json");
        for (name, value) in headers_for(message, self.version.as_deref()).chain(authorization) {
            request = request.header(name, value);
        }
        let mut response = request.send(line).with_context(|| format!("cannot reach {}", endpoint.origin))?;
        let (status, body) = (response.status(), response.body_mut().read_to_vec()?);
        let reply = serde_json::from_slice::<Value>(&body).unwrap_or_default();
        match (status.as_u16(), token) {
            (202, _) => Ok(None),
            (401, Some(_)) => bail!(has_ended(endpoint)),
            (401, None) => bail!("not signed in. {}", endpoint.advice()),
            _ if reply.is_array() || reply.get("jsonrpc").is_some() => Ok(Some(reply)),
            _ => match reply["message"].as_str() {
                Some(refusal) => bail!("{endpoint} answered {status}: {refusal}"),
                None => bail!("{endpoint} answered {status}. Run `pressgate doctor {endpoint}`"),
            },
        }
    }
}

/// What the HTTP transport repeats of a message in its headers.
fn headers_for(message: &Value, agreed: Option<&str>) -> impl Iterator<Item = (&'static str, String)> {
    let params = &message["params"];
    let version = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str().or(agreed);
    let name = params[if message["method"] == "resources/read" { "uri" } else { "name" }].as_str();
    [
        ("accept", Some("application/json, text/event-stream")),
        ("mcp-protocol-version", version),
        ("mcp-method", message["method"].as_str()),
        ("mcp-name", name),
    ]
    .map(|(header, value)| Some((header, as_header(value?))))
    .into_iter()
    .flatten()
}

fn as_header(text: &str) -> String {
    let is_plain =
        text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text == text.trim() && !text.starts_with("=?");
    if is_plain { text.to_owned() } else { format!("=?base64?{}?=", STANDARD.encode(text)) }
}
