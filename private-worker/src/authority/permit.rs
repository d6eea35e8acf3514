//! Leave to ask a tenant one thing, once.

use std::{pin::pin, time::Duration};

use futures_util::future::{Either, select};
use serde::{Serialize, de::DeserializeOwned};
use shared::{
    command::Operation,
    digest::Digest,
    grant::{Caller, DispatchGrant, GRANT_LIFETIME_SECONDS},
    ids::RequestId,
    refusal::{Code, Refusal},
    refuse,
};

use crate::{
    control::sites::Site,
    gateway::{Gateway, to_json, unavailable},
    platform::Fault,
};

const TENANT: &str = "the site's storage";
const PATIENCE: Duration = Duration::from_secs(5);

#[must_use]
pub struct Permit<'a> {
    caller: &'a Caller,
    site: &'a Site,
    operation: Operation,
    decides: Option<RequestId>,
}

impl<'a> Permit<'a> {
    pub(super) fn new(caller: &'a Caller, site: &'a Site, operation: Operation) -> Self {
        Self { caller, site, operation, decides: None }
    }

    pub(super) fn deciding(self, request: RequestId) -> Self {
        Self { decides: Some(request), ..self }
    }

    /// Passes the arguments and the result through as text: only the tenant parses them.
    pub async fn dispatch(self, gateway: &Gateway, arguments: &str) -> Result<String, Refusal> {
        let site = self.site;
        if !site.ready {
            refuse!(
                Unavailable,
                "the Worker of the tenant {} is not ready. Try again once it is deployed",
                site.tenant
            );
        }
        let grant = self.grant(gateway, arguments).encode(|message| gateway.config.grant_key.sign(message));
        let grant = grant.map_err(unavailable("signing"))?;
        let reply = gateway.platform.tenants.call(&site.tenant, &grant, arguments).await;
        let (status, body) = reply.map_err(unavailable(TENANT))?;
        if status == 200 {
            return Ok(body);
        }
        Err(match serde_json::from_str::<Refusal>(&body) {
            // A grant that the tenant doesn't trust is our fault, and signing in again won't mend it.
            Ok(refusal) if refusal.code != Code::Unauthenticated => refusal,
            // Such a message is a fixed sentence, which tells an operator a wrong key from a wrong clock.
            Ok(refusal) => unavailable(TENANT)(Fault(refusal.message)),
            Err(_) => unavailable(TENANT)(Fault(format!("the tenant answered {status}"))),
        })
    }

    /// For the few calls whose arguments the gateway writes and whose result it reads.
    pub async fn ask<T: DeserializeOwned>(self, gateway: &Gateway, arguments: &impl Serialize) -> Result<T, Refusal> {
        serde_json::from_str(&self.dispatch(gateway, &to_json(arguments)?).await?).map_err(unavailable(TENANT))
    }

    fn grant(self, gateway: &Gateway, arguments: &str) -> DispatchGrant {
        let now = gateway.now();
        let permission = self.operation.permission();
        DispatchGrant {
            id: gateway.serial(now),
            issuer: gateway.config.origin.to_string(),
            tenant: self.site.tenant.clone(),
            expires: now + GRANT_LIFETIME_SECONDS,
            site: self.site.name.clone(),
            caller: self.caller.clone(),
            permission,
            scope: permission.scope(),
            operation: self.operation,
            arguments: Digest::of(arguments),
            decides: self.decides,
        }
    }
}

/// For a call that the gateway can go on without. Absent if the tenant is too slow, though it may still act on it.
pub async fn in_time<T>(gateway: &Gateway, call: impl Future<Output = T>) -> Option<T> {
    if let Either::Left((reply, _)) = select(pin!(call), gateway.platform.system.sleep(PATIENCE)).await {
        return Some(reply);
    }
    tracing::error!(part = TENANT, cause = "the tenant did not answer in time");
    None
}

/// The code to log, unless a call succeeded [`in_time`].
pub fn failure_of<T>(reply: &Option<Result<T, Refusal>>) -> Option<&'static str> {
    match reply {
        Some(reply) => reply.as_ref().err().map(|refusal| refusal.code.into()),
        None => Some(Code::Unavailable.into()),
    }
}
