//! A client's requests, and how to tell when something in front of the Worker has answered instead.

use std::time::Duration;

use serde_json::{Value, json};
use shared::ids::SiteName;
use ureq::{
    Agent,
    http::{HeaderMap, Request},
};

use super::{Fault, Status::Failed};
use crate::gateway::Resource;

/// Hosted clients give up before this.
const PATIENCE: Duration = Duration::from_secs(20);

const BYPASS_ACCESS: &str = "In Cloudflare Zero Trust, give these paths an Access application with a Bypass policy: \
    /.well-known/* /register /token /revoke /mcp /sites/*/mcp /admin/* /health";
const ALLOW_PROGRAMS: &str = "In the zone's Security settings, turn Bot Fight Mode and Under Attack mode off, and \
    exempt this host from WAF rules that block or challenge. Security Events names the rule that acted";

pub struct Probe {
    pub endpoint: Resource,
    pub site: Option<SiteName>,
    agent: Agent,
}

pub struct Answer {
    pub status: u16,
    headers: HeaderMap,
    /// Null unless the body is JSON.
    pub json: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn is_from_access(&self) -> bool {
        self.header("location").contains("/cdn-cgi/access/") || self.headers.contains_key("cf-access-domain")
    }
}

impl Probe {
    pub fn new(endpoint: Resource, site: Option<SiteName>) -> Self {
        Self { agent: endpoint.origin.agent(), endpoint, site }
    }

    /// A request to the gateway's origin, whoever answers it.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Result<Answer, Fault> {
        let origin = &self.endpoint.origin;
        let request = Request::builder().method(method).uri(format!("{origin}{path}"));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let sent = request.body(body).map_err(ureq::Error::from).and_then(|request| {
            self.agent.run(self.agent.configure_request(request).timeout_global(Some(PATIENCE)).build())
        });
        let (head, mut body) = sent.map(|response| response.into_parts()).map_err(|error| {
            let fix = "Check the URL, and that the Worker's binding file has a route for it. \
                A new domain's DNS and certificate can take some minutes";
            Failed.because(format!("cannot reach {origin}: {error}"), fix)
        })?;
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, json: body.read_json().unwrap_or_default() })
    }

    /// A request that the Worker answers with JSON, even when it refuses.
    pub fn ask(&self, method: &str, path: &str, body: &str, user_agent: Option<&str>) -> Result<Answer, Fault> {
        let usual = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        let headers: Vec<_> = usual.into_iter().chain(user_agent.map(|name| ("user-agent", name))).collect();
        let answer = self.send(method, path, &headers, body)?;
        let seen = format!("{method} {path} answered {}", answer.status);
        Err(match answer.status {
            _ if answer.is_from_access() => Failed.because(format!("{seen}, from Cloudflare Access"), BYPASS_ACCESS),
            // Neither gateway forbids anything that is asked here.
            403 => Failed.because(format!("{seen}, from a firewall"), ALLOW_PROGRAMS),
            429 => Failed.because(seen, "Wait a minute, or raise the rate limit"),
            _ if answer.json.is_object() => return Ok(answer),
            300..400 => Failed.because(
                format!("{seen}, a redirect to {}", answer.header("location")),
                "Use the gateway's own URL, or exempt this host from the redirect rule. Clients do not follow it",
            ),
            500.. => {
                Failed.because(seen, "Read the Worker's logs in Cloudflare's dashboard, and check the plan's limits")
            }
            _ => not_a_gateway(&seen),
        })
    }

    pub fn get(&self, path: &str) -> Result<Answer, Fault> {
        self.ask("GET", path, "", None)
    }

    pub fn initialize(&self, user_agent: Option<&str>) -> Result<Answer, Fault> {
        let client = json!({"name": "pressgate doctor", "version": env!("CARGO_PKG_VERSION")});
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        self.call("initialize", params, user_agent)
    }

    pub fn call(&self, method: &str, params: Value, user_agent: Option<&str>) -> Result<Answer, Fault> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let answer = self.ask("POST", &self.endpoint.path, &message.to_string(), user_agent)?;
        // Many a server has a /health that says ok.
        match answer.json.get("jsonrpc") {
            Some(_) => Ok(answer),
            None => Err(not_a_gateway(&format!("POST {} answered {}", self.endpoint.path, answer.status))),
        }
    }
}

pub fn not_a_gateway(seen: &str) -> Fault {
    let fix =
        "Give a gateway's URL, not the website's. If it is one, run `pressgate deploy`, and route the whole host to it";
    Failed.because(format!("{seen}, and not as Pressgate does"), fix)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
