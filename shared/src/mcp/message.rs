//! One JSON-RPC message, and the protocol era that it belongs to.

use std::borrow::Cow;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer};
use serde_json::{json, value::RawValue};

use super::error::{HEADER_MISMATCH, INVALID_PARAMS, RpcError, UNSUPPORTED_VERSION};

pub const STATELESS_VERSION: &str = "2026-07-28";
/// Newest first.
pub const HANDSHAKE_VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", BATCH_VERSION];
pub const BATCH_VERSION: &str = "2025-03-26";
pub const VERSION_HEADER: &str = "mcp-protocol-version";

pub fn supported_versions() -> Vec<&'static str> {
    [STATELESS_VERSION].into_iter().chain(HANDSHAKE_VERSIONS).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    /// The client begins with `initialize`.
    Handshake,
    /// Each request names its version in `_meta` and in headers.
    Stateless,
}

/// Arguments stay raw text: only the tool that they are for parses them.
#[derive(Deserialize)]
pub struct Message<'a, P> {
    #[serde(borrow)]
    pub jsonrpc: Cow<'a, str>,
    /// Absent in a notification.
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub id: Option<&'a RawValue>,
    /// Absent in a response.
    pub method: Option<String>,
    pub params: Option<P>,
    #[serde(borrow, alias = "error")]
    pub result: Option<&'a RawValue>,
}

/// Some languages write an empty object as `[]`, which `default` lets through.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params<'a> {
    pub name: Option<String>,
    pub uri: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    pub cursor: Option<String>,
    pub protocol_version: Option<String>,
    #[serde(borrow, rename = "_meta")]
    meta: Option<Meta<'a>>,
}

impl Params<'_> {
    pub fn arguments(&self) -> &str {
        self.arguments.map(RawValue::get).filter(|&arguments| arguments != "[]").unwrap_or("{}")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<String>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

/// Finds a request's era, and checks its headers against its body.
pub fn era_of(method: &str, params: &Params, header: &impl Fn(&str) -> Option<String>) -> Result<Era, RpcError> {
    let stated = header(VERSION_HEADER);
    let Some(Meta { version: Some(version), capabilities }) = &params.meta else {
        return match stated.as_deref() {
            Some(STATELESS_VERSION) if method != "initialize" => Err(missing_meta("protocolVersion")),
            // `initialize` negotiates in its body.
            Some(other) if method != "initialize" => check_version(other).map(|()| Era::Handshake),
            _ => Ok(Era::Handshake),
        };
    };
    expect_header("MCP-Protocol-Version", stated, version)?;
    if version != STATELESS_VERSION {
        return check_version(version).map(|()| Era::Handshake);
    }
    if capabilities.is_none() {
        return Err(missing_meta("clientCapabilities"));
    }
    expect_header("Mcp-Method", header("mcp-method"), method)?;
    let name = match method {
        "tools/call" | "prompts/get" => &params.name,
        "resources/read" => &params.uri,
        _ => &None,
    };
    if let Some(name) = name {
        expect_header("Mcp-Name", header("mcp-name").and_then(decode_name), name)?;
    }
    Ok(Era::Stateless)
}

fn decode_name(value: String) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value),
    }
}

fn expect_header(name: &str, value: Option<String>, in_body: &str) -> Result<(), RpcError> {
    if value.as_deref() == Some(in_body) {
        return Ok(());
    }
    Err(RpcError::new(400, HEADER_MISMATCH, format!("The {name} header is missing or differs from the body")))
}

fn missing_meta(key: &str) -> RpcError {
    RpcError::new(400, INVALID_PARAMS, format!("params._meta lacks io.modelcontextprotocol/{key}"))
}

pub fn check_version(version: &str) -> Result<(), RpcError> {
    if version == STATELESS_VERSION || HANDSHAKE_VERSIONS.contains(&version) {
        return Ok(());
    }
    Err(RpcError::new(400, UNSUPPORTED_VERSION, "Unsupported protocol version")
        .with_data(json!({"supported": supported_versions(), "requested": version})))
}
