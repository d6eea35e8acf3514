//! A visitor's way in: the site is there, and a page can be found, read and cited.

use serde_json::{Value, json};

use super::{
    Fault,
    Status::{Failed, Warning},
    Verdict,
    probe::{Answer, Probe, text},
};

pub fn examine(probe: &Probe, greeting: &Answer) -> Vec<(&'static str, Verdict)> {
    match site(probe, greeting) {
        Ok(name) => vec![("site", Ok(name)), ("pages", pages(probe))],
        fault => vec![("site", fault)],
    }
}

fn site(probe: &Probe, greeting: &Answer) -> Verdict {
    if let Some(name) = greeting.json["result"]["serverInfo"]["name"].as_str() {
        return Ok(format!("clients see it as \"{name}\""));
    }
    let name = probe.site.as_ref().map_or("default", |name| name.as_str());
    let fix = format!(
        "Name another with --site, or run `pressgate site create {name}` and `pressgate site apply DIR`. \
         If you have, wait a minute, and check that both Workers' PUBLIC_CONTENT has one id"
    );
    Err(Failed.because(text(&greeting.json["error"]["message"]), fix))
}

fn pages(probe: &Probe) -> Verdict {
    let listing = tool(probe, "list_pages", json!({"limit": 1}))?;
    let Some(page) = listing["pages"].get(0) else {
        return Err(Warning.because("no page is public", "Run `pressgate import DIR --publish`"));
    };
    tool(probe, "fetch", json!({"id": page["id"]}))?;
    let query: String = text(&page["title"]).chars().take(100).collect();
    tool(probe, "search", json!({"query": format!("{query} pressgate")}))?;
    if !text(&page["url"]).starts_with("http") {
        let fix = "Set `url` under [site] in pressgate.toml, and run `pressgate site apply DIR`";
        return Err(Warning.because(format!("a citation such as {} names no host", page["url"]), fix));
    }
    Ok(format!("search and fetch answer, with {} public", listing["total"]))
}

fn tool(probe: &Probe, name: &str, arguments: Value) -> Result<Value, Fault> {
    let mut reply = probe.call("tools/call", json!({"name": name, "arguments": arguments}), None)?.json;
    if let Some(result) = reply.pointer_mut("/result/structuredContent") {
        return Ok(result.take());
    }
    let refusal = reply["error"]["message"].as_str().unwrap_or(text(&reply["result"]["content"][0]["text"]));
    Err(Failed.because(format!("{name}: {refusal}"), "Wait a minute for KV. If it lasts, run `pressgate site reindex`"))
}
