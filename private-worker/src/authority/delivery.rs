//! Tells tenants what the gateway did without them, until each has taken it in.

use futures_util::future::join_all;
use shared::{access::Channel, grant::Caller, ids::SiteName, refusal::Refusal};

use super::permit::{Permit, failure_of, in_time};
use crate::{
    control::notices::{self, Notice},
    gateway::Gateway,
};

/// Delivers what waits for one site, or for all. What fails is logged, and waits for the cron trigger.
pub async fn run(gateway: &Gateway, site: Option<&SiteName>) {
    let Ok(notices) = notices::claim(gateway, site).await else { return };
    // Side by side, so that a tenant which never answers holds up no other.
    let of_each_site = notices.chunk_by(|one, next| one.site.name == next.site.name);
    join_all(of_each_site.map(|notices| deliver(gateway, notices))).await;
}

async fn deliver(gateway: &Gateway, notices: &[Notice]) -> Result<(), Refusal> {
    let name = "Pressgate".to_owned();
    let itself = Caller { actor: "gateway".parse()?, client: name.clone(), name, channel: Channel::Gateway };
    for notice in notices {
        let permit = Permit::new(notice.caller.as_ref().unwrap_or(&itself), &notice.site, notice.operation);
        let reply = in_time(gateway, permit.dispatch(gateway, &notice.arguments)).await;
        if let Some(code) = failure_of(&reply) {
            let tenant = notice.site.tenant.as_str();
            tracing::warn!(tenant, code, "a tenant has yet to hear of a change of access");
        }
        // The rest would each wait as long. They stay claimed, as does this one, which may yet arrive.
        let Some(reply) = reply else { break };
        notices::settle(gateway, notice, reply.is_ok()).await?;
    }
    Ok(())
}
