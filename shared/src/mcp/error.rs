//! JSON-RPC errors, each with the HTTP status that MCP gives it.

use serde_json::{Value, json, value::RawValue};

use super::Reply;
use crate::access::Scope;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
/// Before 2026-07-28 only.
pub const RESOURCE_NOT_FOUND: i32 = -32002;
pub const HEADER_MISMATCH: i32 = -32020;
pub const UNSUPPORTED_VERSION: i32 = -32022;

pub struct RpcError {
    pub status: u16,
    pub code: i32,
    pub message: String,
    pub data: Option<Value>,
    pub missing_scope: Option<Scope>,
}

impl RpcError {
    pub fn new(status: u16, code: i32, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), data: None, missing_scope: None }
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }

    pub fn reply_to(self, id: Option<&RawValue>) -> Reply {
        let mut error = json!({"code": self.code, "message": self.message});
        if let Some(data) = self.data {
            error["data"] = data;
        }
        // MCP's schema has no null id, and clients that check it would lose the error.
        let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        Reply {
            status: self.status,
            body: format!(r#"{{"jsonrpc":"2.0",{id}"error":{error}}}"#).into_bytes(),
            missing_scope: self.missing_scope,
        }
    }
}
