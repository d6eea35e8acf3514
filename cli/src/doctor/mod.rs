//! `pressgate doctor`: meets each gateway as its clients do, and changes nothing.

mod edge;
mod private;
mod probe;
mod public;

use anyhow::{Result, ensure};
use serde::Serialize;
use shared::ids::SiteName;

use self::probe::Probe;
use crate::{
    gateway::GatewayUrl,
    terminal::{Format, count, print_json},
};

#[derive(clap::Args)]
pub struct Doctor {
    /// Either gateway's URL, or both
    #[arg(value_name = "URL", env = "PRESSGATE_URL", required = true)]
    urls: Vec<GatewayUrl>,
    /// The site's name [default: the one that the URL names, or else "default"]
    #[arg(long, env = "PRESSGATE_SITE")]
    site: Option<SiteName>,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Status {
    Ok,
    Skipped,
    Warning,
    Failed,
}

/// Why a check did not pass.
struct Fault {
    status: Status,
    problem: String,
    fix: String,
}

impl Status {
    fn because(self, problem: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault { status: self, problem: problem.into(), fix: fix.into() }
    }
}

/// What was seen to work, or else the fault.
type Verdict = Result<String, Fault>;

#[derive(Serialize)]
struct Finding {
    url: String,
    check: &'static str,
    status: Status,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

impl Doctor {
    pub fn run(self) -> Result<()> {
        let mut findings = Vec::new();
        for url in &self.urls {
            let site = url.site.clone().or(self.site.clone());
            let probe = Probe::new(url.mcp(site.as_ref()), site);
            findings.extend(examine(&probe).into_iter().map(|(check, verdict)| Finding::new(&probe, check, verdict)));
        }
        if self.format.json { print_json(&findings) } else { print(&findings) }?;
        let failed = findings.iter().filter(|finding| finding.status == Status::Failed).count();
        ensure!(failed == 0, "{} failed", count(failed, "check"));
        Ok(())
    }
}

fn examine(probe: &Probe) -> Vec<(&'static str, Verdict)> {
    let mut verdicts = vec![("health", edge::health(probe))];
    // Every other check would only repeat that fault.
    if verdicts[0].1.is_err() {
        return verdicts;
    }
    match probe.initialize(None) {
        Ok(answer) if answer.status == 401 => verdicts.extend(private::examine(probe, &answer)),
        Ok(answer) => verdicts.extend(public::examine(probe, &answer)),
        Err(fault) => return verdicts.into_iter().chain([("MCP", Err(fault))]).collect(),
    }
    verdicts.extend([("web clients", edge::web_clients(probe)), ("AI bots", edge::ai_bots(probe))]);
    verdicts
}

impl Finding {
    fn new(probe: &Probe, check: &'static str, verdict: Verdict) -> Self {
        let (status, detail, fix) = match verdict {
            Ok(detail) => (Status::Ok, detail, None),
            Err(Fault { status, problem, fix }) => (status, problem, Some(fix)),
        };
        Self { url: probe.endpoint.to_string(), check, status, detail, fix }
    }
}

fn print(findings: &[Finding]) -> Result<()> {
    for of_one_url in findings.chunk_by(|a, b| a.url == b.url) {
        say!("At {}", of_one_url[0].url)?;
        for Finding { check, status, detail, fix, .. } in of_one_url {
            say!("  {status:7}  {check}: {detail}")?;
            fix.iter().try_for_each(|fix| say!("           Fix: {fix}"))?;
        }
    }
    Ok(())
}
