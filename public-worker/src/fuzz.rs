//! Made-up URLs, headers and MCP messages, sent to a site that has no pages.

use std::collections::HashMap;

use proptest::{collection::hash_map, prelude::*, sample::select};
use search_index::{Cache, Manifest, SiteProfile, Store};
use serde_json::{Value, json};
use shared::policy::Policy;
use soup::{Tokens, altered, mutated, seeded, soup_or_mutated};

use crate::{
    exchange::{Request, Response},
    routes,
};

#[rustfmt::skip]
const PATHS: Tokens =
    &["/", "/sites/", "default", "/mcp", "/pages/", "a", ".md", ".json", "/llms.txt", "/health", "?", "#", "%", "%2f", ".."];
const HEADERS: [&str; 5] = ["mcp-protocol-version", "mcp-method", "mcp-name", "origin", "if-none-match"];
#[rustfmt::skip]
const VALUES: Tokens =
    &["2026-07-28", "2025-03-26", "tools/call", "search", "=?base64?", "c2VhcmNo", "?=", "https://", "a", "*", "W/", ","];
#[rustfmt::skip]
const JSON: Tokens =
    &["{", "}", "[", "]", "\"", ":", ",", "\\", "\\u0069", "\\ud800", " ", "\n", "null", "0", "-", "1e9", "\"id\":2,", "é"];

struct EmptySite;

impl Store for EmptySite {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let site = SiteProfile::of(&Policy::default(), true).unwrap();
        let generations = json!([{"serial": 1, "is_complete": true, "segments": []}]);
        let manifest = json!({"site": site, "generations": generations, "withdrawn": {}}).to_string();
        serde_json::from_str::<Manifest>(&manifest).unwrap();
        Ok((key == "default/manifest").then(|| manifest.into()))
    }

    fn now_ms(&self) -> u64 {
        0
    }

    async fn pause(&self, _: u64) {}
}

#[derive(Default)]
struct Sent {
    method: &'static str,
    url: String,
    headers: HashMap<&'static str, String>,
    body: String,
}

impl Request for Sent {
    fn method(&self) -> &str {
        self.method
    }

    fn url(&self) -> &str {
        &self.url
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).cloned()
    }

    async fn body(&self) -> Result<Option<Vec<u8>>, String> {
        Ok(Some(self.body.clone().into()))
    }

    fn is_admitted(&self) -> bool {
        true
    }

    fn received_at_ms(&self) -> u64 {
        0
    }
}

fn respond(request: &Sent) -> Response {
    pollster::block_on(routes::respond(&EmptySite, &Cache::new(usize::MAX), request))
}

fn headers() -> impl Strategy<Value = HashMap<&'static str, String>> {
    hash_map(select(&HEADERS), prop_oneof![select(VALUES).prop_map(str::to_owned), soup::soup(VALUES)], 0..3)
}

fn body() -> impl Strategy<Value = String> {
    let message = |method, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    let messages = vec![
        message("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}})),
        message("tools/list", json!({"_meta": meta})),
        message("tools/call", json!({"name": "search", "arguments": {"query": "thé", "limit": 5, "cursor": "0"}})),
        message("tools/call", json!({"name": "fetch", "arguments": {"id": "/a/#b", "section": "body"}})),
        message("tools/call", json!({"name": "list_pages", "arguments": {"limit": 5, "cursor": "0"}})),
        message("resources/read", json!({"uri": "pressgate://pages/a"})),
        json!([message("ping", json!({})), message("prompts/get", json!({"name": "a__b", "arguments": {}}))]),
    ];
    select(messages).prop_flat_map(|message| {
        prop_oneof![mutated(&message.to_string(), JSON), altered(message).prop_map(|message| message.to_string())]
    })
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn no_url_makes_the_gateway_fail(
        method in select(&["GET", "HEAD", "POST", "DELETE"]),
        path in soup_or_mutated("sites/default/llms.txt", PATHS),
        headers in headers(),
    ) {
        let response = respond(&Sent { method, url: format!("https://a.example/{path}"), headers, ..Sent::default() });
        prop_assert!(response.status < 500);
        prop_assert!(response.headers.iter().all(|(_, value)| !value.contains(char::is_control)));
    }

    #[test]
    fn any_message_gets_one_reply_under_its_own_id(body in body(), headers in headers()) {
        let sent = Sent { method: "POST", url: "https://a.example/mcp".to_owned(), headers, body };
        let Response { status, body, .. } = respond(&sent);
        prop_assert!(status < 500 && body.is_empty() == (status == 202));
        // A number or an escape that is JSON can still be one that no `Value` holds.
        let (Ok(asked), false) = (serde_json::from_str::<Value>(&sent.body), body.is_empty()) else { return Ok(()) };
        let reply: Value = serde_json::from_slice(&body).unwrap();
        for reply in reply.as_array().map_or(std::slice::from_ref(&reply), Vec::as_slice) {
            prop_assert!(reply["jsonrpc"] == "2.0" && reply.get("error").is_some() != reply.get("result").is_some());
        }
        prop_assert!(reply.get("result").is_none() || reply["id"] == asked["id"]);
    }
}
