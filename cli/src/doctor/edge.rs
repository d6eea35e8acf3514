//! What both gateways need: to be ready, and for Cloudflare to let their clients through.

use super::{
    Status::{Failed, Warning},
    Verdict,
    probe::{Probe, not_a_gateway, text},
};

/// What hosted assistants call themselves, when they fetch a page or call an MCP server.
const ASSISTANTS: [&str; 4] = ["Claude-User", "ChatGPT-User/1.0", "openai-mcp/1.0.0", "python-httpx/0.28.1"];

pub fn health(probe: &Probe) -> Verdict {
    let answer = probe.get("/health")?;
    if answer.json["status"] == "ok" {
        return Ok("the gateway is ready".to_owned());
    }
    if answer.json["code"] != "UNAVAILABLE" {
        return Err(not_a_gateway(&format!("GET /health answered {}", answer.status)));
    }
    let problems = answer.json["problems"].as_array().into_iter().flatten();
    let mut fixes: Vec<_> = problems.map(|problem| fix_for(text(problem))).collect();
    fixes.sort_unstable();
    fixes.dedup();
    let fix = if fixes.is_empty() { fix_for("").to_owned() } else { fixes.join(". ") };
    Err(Failed.because(text(&answer.json["message"]), fix))
}

/// Each problem begins with the name of its setting.
fn fix_for(problem: &str) -> &'static str {
    match problem.split(' ').next().unwrap_or_default() {
        "TOKEN_KEYS" | "GRANT_SIGNING_KEY" => {
            "Run `pressgate deploy`, which makes a missing key. Delete a malformed one first"
        }
        "IDENTITY_CLIENT_SECRET" => "Run `pressgate deploy private --secret IDENTITY_CLIENT_SECRET`",
        name if name.contains("ORIGIN") || name.contains('_') || name == "ENVIRONMENT" => {
            "Set each variable with `pressgate deploy private --var NAME=VALUE`"
        }
        _ => "Run `pressgate deploy`, which binds and migrates the storage",
    }
}

pub fn web_clients(probe: &Probe) -> Verdict {
    let preflight = [("origin", "https://client.example"), ("access-control-request-method", "POST")];
    let answer = probe.send("OPTIONS", &probe.endpoint.path, &preflight, "")?;
    if answer.status < 300 && !answer.header("access-control-allow-origin").is_empty() {
        return Ok("clients in web pages are allowed".to_owned());
    }
    let fix = "Let OPTIONS requests through to the Worker, and leave its Access-Control headers as they are";
    Err(Warning.because(format!("a browser's preflight answered {}, and did not allow the call", answer.status), fix))
}

pub fn ai_bots(probe: &Probe) -> Verdict {
    let blocked: Vec<_> = ASSISTANTS.into_iter().filter(|name| probe.initialize(Some(name)).is_err()).collect();
    if blocked.is_empty() {
        return Ok("no assistant is blocked by its name. A block by address shows only in Security Events".to_owned());
    }
    let fix = "In the zone's Security settings, allow AI agents (\"Block AI bots\" and AI Crawl Control), \
        or serve this gateway from workers.dev, which the zone's rules do not reach";
    Err(Failed.because(format!("blocked before the Worker runs: {}", blocked.join(", ")), fix))
}
