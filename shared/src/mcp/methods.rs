//! Answers each MCP method from a [`Server`].

use serde_json::{Value, json};

use super::{
    Failure, Server,
    error::{INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND, RpcError},
    message::{Era, HANDSHAKE_VERSIONS, Params, supported_versions},
};
use crate::{
    json::push_quoted,
    limits::TOOL_RESULT_BYTES,
    out_of_line,
    refusal::{Code, Refusal},
};

/// How long a client may keep a public list. Editors' lists follow their role, and pages can be
/// unpublished, so nothing else is kept.
const PUBLIC_LIST_TTL_MS: u32 = 300_000;

/// Appends the JSON text of the result to `reply`.
pub async fn answer(
    server: &impl Server,
    era: Era,
    method: &str,
    params: &Params<'_>,
    reply: &mut Vec<u8>,
) -> Result<(), RpcError> {
    if method == "tools/call" {
        return call_tool(server, era, params, reply).await;
    }
    reply.extend_from_slice(out_of_line(describe(server, era, method, params)).await?.as_bytes());
    Ok(())
}

async fn describe<S: Server>(server: &S, era: Era, method: &str, params: &Params<'_>) -> Result<String, RpcError> {
    if params.cursor.as_ref().is_some_and(|cursor| !cursor.is_empty()) {
        return Err(RpcError::new(200, INVALID_PARAMS, "Invalid cursor: each list here is one page"));
    }
    let list_ttl = if S::IS_PUBLIC { PUBLIC_LIST_TTL_MS } else { 0 };
    let (mut result, ttl) = match (method, era) {
        ("ping", Era::Handshake) => (json!({}), 0),
        ("initialize", Era::Handshake) | ("server/discover", Era::Stateless) => {
            (introduce(server, era, params).await?, list_ttl)
        }
        ("tools/list", _) => (json!({"tools": server.catalog().await?.tools}), list_ttl),
        ("resources/list", _) => (json!({"resources": server.catalog().await?.resources}), list_ttl),
        ("resources/templates/list", _) => {
            (json!({"resourceTemplates": server.catalog().await?.resource_templates}), list_ttl)
        }
        ("resources/read", _) => (read_resource(server, era, params).await?, 0),
        ("prompts/list", _) => (json!({"prompts": server.catalog().await?.prompts}), list_ttl),
        ("prompts/get", _) => (get_prompt(server, params).await?, 0),
        (_, Era::Handshake) => return Err(RpcError::new(200, METHOD_NOT_FOUND, "Method not found")),
        (_, Era::Stateless) => return Err(RpcError::new(404, METHOD_NOT_FOUND, "Method not found")),
    };
    if era == Era::Stateless {
        result["resultType"] = "complete".into();
        result["ttlMs"] = ttl.into();
        result["cacheScope"] = if S::IS_PUBLIC { "public" } else { "private" }.into();
    }
    Ok(result.to_string())
}

async fn introduce(server: &impl Server, era: Era, params: &Params<'_>) -> Result<Value, RpcError> {
    let identity = server.identity().await?;
    let info = json!({"name": identity.name, "version": env!("CARGO_PKG_VERSION")});
    let mut result =
        json!({"capabilities": {"tools": {}, "resources": {}, "prompts": {}}, "instructions": identity.instructions});
    match era {
        Era::Handshake => {
            let asked = params.protocol_version.as_deref().filter(|asked| HANDSHAKE_VERSIONS.contains(asked));
            result["protocolVersion"] = asked.unwrap_or(HANDSHAKE_VERSIONS[0]).into();
            result["serverInfo"] = info;
        }
        Era::Stateless => {
            result["supportedVersions"] = supported_versions().into();
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": info});
        }
    }
    Ok(result)
}

/// This is the hot path, so the result is spliced in as text rather than parsed again.
async fn call_tool(server: &impl Server, era: Era, params: &Params<'_>, reply: &mut Vec<u8>) -> Result<(), RpcError> {
    let name = required(&params.name, "name")?;
    reply.extend_from_slice(if era == Era::Stateless { br#"{"resultType":"complete","# } else { b"{" });
    reply.extend_from_slice(br#""content":[{"type":"text","text":"#);
    let start = reply.len();
    let refusal = match server.call_tool(name, params.arguments()).await {
        Ok(result) => {
            reply.reserve(result.len() * 9 / 4 + 4096);
            push_quoted(reply, &result);
            if reply.len() - start + result.len() <= TOOL_RESULT_BYTES {
                reply.extend_from_slice(br#"}],"structuredContent":"#);
                reply.extend_from_slice(&result);
                reply.push(b'}');
                return Ok(());
            }
            reply.truncate(start);
            Code::InvalidArgument.because("the result would exceed 256 KiB. Ask for less at once")
        }
        Err(Failure::Refused(refusal)) => refusal,
        Err(Failure::Unknown) => return Err(RpcError::new(200, INVALID_PARAMS, format!("Unknown tool: {name:.64}"))),
        Err(other) => return Err(other.into()),
    };
    push_quoted(reply, refusal.to_string().as_bytes());
    reply.extend_from_slice(br#"}],"isError":true}"#);
    Ok(())
}

async fn read_resource(server: &impl Server, era: Era, params: &Params<'_>) -> Result<Value, RpcError> {
    let uri = required(&params.uri, "uri")?;
    match server.read_resource(uri).await {
        Ok(contents) => Ok(json!({"contents": [{"uri": uri, "mimeType": contents.mime_type, "text": contents.text}]})),
        Err(Failure::Unknown | Failure::Refused(Refusal { code: Code::NotFound, .. })) => {
            let code = if era == Era::Stateless { INVALID_PARAMS } else { RESOURCE_NOT_FOUND };
            Err(RpcError::new(200, code, "Resource not found").with_data(json!({"uri": uri})))
        }
        Err(other) => Err(other.into()),
    }
}

async fn get_prompt(server: &impl Server, params: &Params<'_>) -> Result<Value, RpcError> {
    let name = required(&params.name, "name")?;
    match server.get_prompt(name, params.arguments()).await {
        Ok(json) => serde_json::from_str(&json).map_err(|_| RpcError::new(200, INTERNAL_ERROR, "Unreadable prompt")),
        Err(Failure::Unknown) => Err(RpcError::new(200, INVALID_PARAMS, format!("Unknown prompt: {name:.64}"))),
        Err(other) => Err(other.into()),
    }
}

fn required<'a>(value: &'a Option<String>, key: &str) -> Result<&'a str, RpcError> {
    value.as_deref().ok_or_else(|| RpcError::new(200, INVALID_PARAMS, format!("params.{key} is required")))
}

impl From<Failure> for RpcError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => {
                let code = if refusal.code == Code::Unavailable { INTERNAL_ERROR } else { INVALID_PARAMS };
                Self::new(200, code, refusal.to_string())
            }
            Failure::Unknown => Self::new(200, INVALID_PARAMS, "Not found"),
            Failure::InsufficientScope(scope) => {
                let message = format!("FORBIDDEN: this connection lacks the scope {scope}. Sign in again and allow it");
                Self { missing_scope: Some(scope), ..Self::new(403, INVALID_REQUEST, message) }
            }
        }
    }
}
