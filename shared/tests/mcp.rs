//! The MCP envelope, over a server with one tool.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use shared::{
    command::Operation,
    limits::{MCP_REQUEST_BYTES, TOOL_RESULT_BYTES},
    mcp::{Catalog, Contents, Failure, Identity, Server, serve},
    refusal::Code,
};
use strum::VariantArray;

struct Echo;

impl Server for Echo {
    const IS_PUBLIC: bool = false;

    async fn identity(&self) -> Result<Identity, Failure> {
        Ok(Identity { name: "Echo".to_owned(), instructions: String::new() })
    }

    async fn catalog(&self) -> Result<Catalog, Failure> {
        Ok(Catalog::default())
    }

    async fn call_tool(&self, name: &str, arguments: &str) -> Result<Vec<u8>, Failure> {
        match name {
            "echo" => Ok(arguments.into()),
            "flood" => Ok(json!({"text": "x".repeat(TOOL_RESULT_BYTES / 2)}).to_string().into()),
            "refuse" => Err(Code::Forbidden.because("ask an owner").into()),
            _ => Err(Failure::Unknown),
        }
    }

    async fn get_prompt(&self, _: &str, _: &str) -> Result<String, Failure> {
        Err(Failure::Unknown)
    }

    async fn read_resource(&self, _: &str) -> Result<Contents, Failure> {
        Err(Failure::Unknown)
    }
}

fn post(headers: &[(&str, &str)], body: impl ToString) -> (u16, Value) {
    let header = |name: &str| headers.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
    let reply = pollster::block_on(serve(&Echo, header, body.to_string().as_bytes()));
    (reply.status, if reply.body.is_empty() { Value::Null } else { serde_json::from_slice(&reply.body).unwrap() })
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn stateless(method: &str, version: &str) -> Value {
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}});
    request(method, json!({"name": "echo", "_meta": meta}))
}

fn error(reply: (u16, Value)) -> (u16, i64) {
    (reply.0, reply.1["error"]["code"].as_i64().unwrap())
}

#[test]
fn the_handshake_agrees_on_a_version_and_an_empty_meta_keeps_its_era() {
    for (asked, agreed) in [("2025-03-26", "2025-03-26"), ("2024-11-05", "2025-11-25")] {
        assert_eq!(
            post(&[], request("initialize", json!({"protocolVersion": asked}))).1["result"]["protocolVersion"],
            agreed
        );
    }
    assert_eq!(post(&[], request("ping", json!({"_meta": {}}))).1["result"], json!({}));
    assert_eq!(post(&[], json!({"jsonrpc": "2.0", "method": "notifications/initialized"})), (202, Value::Null));
}

#[test]
fn a_stateless_request_needs_headers_that_match_its_body() {
    let with_name = |name| [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"), ("mcp-name", name)];
    let call = stateless("tools/call", "2026-07-28");
    for name in ["echo", "=?base64?ZWNobw==?="] {
        assert_eq!(post(&with_name(name), &call).1["result"]["resultType"], "complete");
    }
    assert_eq!(error(post(&with_name("other"), &call)), (400, -32020));
    assert_eq!(error(post(&with_name("echo")[1..], &call)), (400, -32020));
    assert_eq!(
        error(post(&[("mcp-protocol-version", "2099-01-01")], stateless("tools/list", "2099-01-01"))),
        (400, -32022)
    );
    let ping = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "ping")];
    assert_eq!(error(post(&ping, stateless("ping", "2026-07-28"))), (404, -32601));
}

#[test]
fn every_version_that_an_error_lists_is_served_and_no_other() {
    let ask = |version: &str| {
        post(&[("mcp-protocol-version", version), ("mcp-method", "tools/list")], stateless("tools/list", version))
    };
    for version in ask("2099-01-01").1["error"]["data"]["supported"].as_array().unwrap() {
        assert_eq!(ask(version.as_str().unwrap()).1["result"]["tools"], json!([]), "{version}");
    }
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert_eq!(error(post(&[("mcp-protocol-version", "2099-01-01")], notification)), (400, -32022));
}

#[test]
fn an_error_has_its_requests_id_or_none_at_all() {
    for (body, code, id) in [
        (request("tools/call", json!({"name": 5})).to_string(), -32602, Some(json!(1))),
        (request("tools/list", json!("all")).to_string(), -32602, Some(json!(1))),
        (request("tools/list", json!({"cursor": "2"})).to_string(), -32602, Some(json!(1))),
        (json!({"jsonrpc": "1.0", "id": "a", "method": "ping"}).to_string(), -32600, Some(json!("a"))),
        (json!({"jsonrpc": "2.0", "id": 2}).to_string(), -32600, Some(json!(2))),
        (json!({"jsonrpc": "2.0", "id": null, "method": "ping"}).to_string(), -32600, None),
        ("{".to_owned(), -32700, None),
    ] {
        let (_, reply) = post(&[], &body);
        assert_eq!((&reply["error"]["code"], reply.get("id")), (&json!(code), id.as_ref()), "{body}");
    }
}

#[test]
fn an_empty_list_stands_for_an_empty_object() {
    for params in [json!([]), json!({"_meta": []}), json!({"cursor": ""}), json!({"cursor": null})] {
        assert_eq!(post(&[], request("tools/list", params)).1["result"]["tools"], json!([]));
    }
    let (_, reply) = post(&[], request("tools/call", json!({"name": "echo", "arguments": []})));
    assert_eq!(reply["result"]["structuredContent"], json!({}));
}

#[test]
fn a_refusal_is_text_only_and_an_unknown_tool_is_a_protocol_error() {
    let call = |name| post(&[], request("tools/call", json!({"name": name})));
    assert_eq!(
        call("refuse").1["result"],
        json!({"content": [{"type": "text", "text": "FORBIDDEN: ask an owner"}], "isError": true})
    );
    assert_eq!(call("flood").1["result"]["isError"], true);
    assert_eq!(error(call("nothing")), (200, -32602));
}

#[test]
fn batches_exist_only_in_the_oldest_revision() {
    let batch = json!([request("ping", json!({})), {"jsonrpc": "2.0", "method": "notifications/initialized"}]);
    assert_eq!(post(&[], &batch).1, json!([{"jsonrpc": "2.0", "id": 1, "result": {}}]));
    assert_eq!(error(post(&[("mcp-protocol-version", "2025-06-18")], &batch)), (400, -32600));
    assert_eq!(error(post(&[], json!(vec![&batch[0]; 11]))), (400, -32600));
}

#[test]
fn a_request_may_be_as_large_as_the_limit_and_no_larger() {
    let ping = request("ping", json!({})).to_string();
    let padded = |length: usize| format!("{ping}{}", " ".repeat(length - ping.len()));
    assert_eq!(post(&[], padded(MCP_REQUEST_BYTES)).0, 200);
    assert_eq!(error(post(&[], padded(MCP_REQUEST_BYTES + 1))), (413, -32600));
}

#[test]
fn a_plain_http_page_elsewhere_is_not_served() {
    for (origin, status) in [
        ("https://app.example", 200),
        ("http://localhost:6274", 200),
        ("http://app.localhost:1355", 200),
        ("http://localhost.example", 403),
        ("null", 403),
    ] {
        assert_eq!(post(&[("origin", origin)], request("ping", json!({}))).0, status, "{origin}");
    }
}

#[test]
fn every_tools_schema_is_closed_and_keeps_to_what_all_clients_accept() {
    for tool in Operation::VARIANTS.iter().filter_map(|operation| operation.tool()) {
        assert!(tool.name.len() <= 30);
        assert_eq!(tool.input_schema.get("additionalProperties"), Some(&json!(false)), "{}", tool.name);
        let schemas = json!([tool.input_schema, tool.output_schema.map_or(json!({}), Value::from)]).to_string();
        for unwanted in ["anyOf", "oneOf", "$ref", "\"null\"", ":true"] {
            assert!(!schemas.contains(unwanted), "{} has {unwanted}", tool.name);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_result_is_the_same_as_text_and_as_structure(text in "(?s).{0,80}", id in "(?s).{0,9}") {
        let mut call = request("tools/call", json!({"name": "echo", "arguments": {"text": text}}));
        call["id"] = json!(id);
        let (_, reply) = post(&[], call);
        let as_text: Value = serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
        prop_assert_eq!((&reply["id"], &as_text), (&json!(id), &json!({"text": text})));
        prop_assert_eq!(&reply["result"]["structuredContent"], &as_text);
    }

    #[test]
    fn a_damaged_request_gets_a_json_reply(at in 0..100_usize, removed in 0..9_usize, inserted in "[\\[\\]{}\":,0n\\\\]{0,3}") {
        let mut body = request("tools/call", json!({"name": "echo", "arguments": {"a": [1, {}]}})).to_string();
        let at = at.min(body.len());
        body.replace_range(at..body.len().min(at + removed), &inserted);
        let (status, reply) = post(&[], body);
        prop_assert!(status == 202 || reply.get("error").is_some() != reply.get("result").is_some());
    }
}
