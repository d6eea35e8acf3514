//! Sets up the local site through the admin API, as its owner would by hand. It can be run again.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};
use shared::{
    access::Role,
    admin_api::{NewSite, SetMember},
    command::{ApplyPolicy, Checkout, Command, NewToken, Nothing, SiteSummary},
    digest::Digest,
    ids::SiteName,
    policy::Policy,
};

use crate::{
    folder::SiteFolder,
    gateway::{Authority, Credential, Gateway, Origin, Person, RemoteSite, Resource},
    sync::import::{Extent, Importer},
};

/// Only a stack that is broken takes this long.
const PATIENCE: Duration = Duration::from_secs(600);

pub fn seed(public: &Origin, console: &Origin, owner: &dyn Person, folder: &SiteFolder, token: &str) -> Result<()> {
    let authority = Authority::discover(console)?;
    let login = authority.sign_in(&Resource::admin(console.clone()), owner)?;
    let bearing = |token: &str| Gateway::new(console.clone(), Credential::Token(token.to_owned()));
    let (gateway, name) = (bearing(&login.access_token), SiteName::default_site());
    if !gateway.sites()?.sites.iter().any(|site| site.name == name) {
        gateway.create_site(&NewSite { name: name.clone(), tenant: None })?;
    }
    let site = RemoteSite::new(gateway, name.clone(), owner);
    invite_demo_members(&site)?;
    let (label, digest) = ("dev".parse()?, Digest::of(token));
    site.create_token(&NewToken {
        label,
        digest,
        days: NewToken::MAX_DAYS,
        may_publish: true,
        may_export_drafts: true,
    })?;
    site.perform(&Command::ApplyPolicy(ApplyPolicy { policy: Box::new(local_policy(folder)) }))?;
    super::plugins::install(&site, &folder.policy, &folder.root().join("plugins"))?;

    // Whichever commit is checked out, it is the one that its owner wants to see.
    let checkout = Checkout { committed_at: Some(Timestamp::now()), ..Checkout::default() };
    let deploying = &RemoteSite::new(bearing(token), name, owner);
    note!("{}", Importer { site: deploying, folder, checkout, extent: Extent::Publish, prunes: false }.run()?);
    note!("Indexing…");
    if folder.policy.types.is_empty() {
        // Nothing has changed, so nothing has started the public copy that is awaited below.
        site.perform(&Command::Reindex(Nothing {}))?;
    }
    wait_until(|| Ok(!site.ask::<SiteSummary>(&Command::DescribeSite(Nothing {}))?.public_copy_pending))?;
    wait_until(|| answers_a_search(public))?;
    authority.revoke(&login)
}

/// A trial on this machine must not start the real site's build.
fn local_policy(folder: &SiteFolder) -> Policy {
    let mut policy = folder.policy.clone();
    if policy.webhook.take_if(|webhook| !webhook.url.starts_with("http://")).is_some() {
        note!("Leaving out the webhook: `dev` calls only one at http://127.0.0.1 or http://localhost");
    }
    policy
}

pub fn demo_address(role: Role) -> String {
    format!("{role}@example.com")
}

/// A role that was changed in an earlier run stays as it is.
fn invite_demo_members(site: &RemoteSite) -> Result<()> {
    let members = site.access()?.members;
    for role in [Role::Viewer, Role::Editor, Role::Publisher] {
        let email = demo_address(role);
        if !members.iter().any(|member| member.email == email) {
            site.set_member(&SetMember { email, role: Some(role) })?;
        }
    }
    Ok(())
}

fn answers_a_search(public: &Origin) -> Result<bool> {
    let params = json!({"name": "search", "arguments": {"query": "pressgate"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let reply = public.agent().post(format!("{public}/mcp")).send_json(call)?.body_mut().read_json::<Value>();
    Ok(reply.is_ok_and(|reply| reply.pointer("/result/structuredContent").is_some()))
}

fn wait_until(is_done: impl Fn() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_done()? {
        ensure!(start.elapsed() < PATIENCE, "the public copy was not ready after 10 minutes");
        sleep(Duration::from_millis(100) + start.elapsed() / 20);
    }
    Ok(())
}
