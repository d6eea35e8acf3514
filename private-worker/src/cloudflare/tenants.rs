//! The two profiles' ways to a tenant.

use async_trait::async_trait;
use shared::{grant::GRANT_HEADER, ids::TenantId};
use wasm_bindgen::{JsCast, JsValue};
use worker::{
    web_sys::{RequestInit, Response},
    worker_sys::{DurableObjectNamespace, DynamicDispatcher, Fetcher},
};

use super::bindings::{bytes_of, resolved, to_js};
use crate::platform::{Fault, Tenants};

/// The one binding that is present decides, so a call can never fall back on the other.
pub fn profile(binding: &dyn Fn(&str) -> Option<JsValue>) -> Result<Box<dyn Tenants>, &'static str> {
    match (binding("TENANT_WORKSPACE"), binding("TENANT_DISPATCH")) {
        (Some(objects), None) => Ok(Box::new(SelfHosted(objects.unchecked_into()))),
        (None, Some(workers)) => Ok(Box::new(Isolated(workers.unchecked_into()))),
        _ => Err("exactly one of TENANT_WORKSPACE and TENANT_DISPATCH must be bound"),
    }
}

/// One Durable Object for each tenant, named by its id.
struct SelfHosted(DurableObjectNamespace);

#[async_trait(?Send)]
impl Tenants for SelfHosted {
    fn start_ready(&self) -> bool {
        true
    }

    async fn call(&self, tenant: &TenantId, grant: &str, arguments: &str) -> Result<(u16, String), Fault> {
        post(self.0.get_by_name(tenant.as_str())?.unchecked_ref(), grant, arguments).await
    }
}

/// One Worker for each tenant, in a dispatch namespace.
struct Isolated(DynamicDispatcher);

#[async_trait(?Send)]
impl Tenants for Isolated {
    fn start_ready(&self) -> bool {
        false
    }

    async fn call(&self, tenant: &TenantId, grant: &str, arguments: &str) -> Result<(u16, String), Fault> {
        post(&self.0.get(format!("pressgate-tenant-{tenant}"), JsValue::UNDEFINED)?, grant, arguments).await
    }
}

/// The request is made afresh, so nothing of the client's goes along but its arguments.
async fn post(tenant: &Fetcher, grant: &str, arguments: &str) -> Result<(u16, String), Fault> {
    let init = serde_json::json!({"method": "POST", "redirect": "manual", "headers": {GRANT_HEADER: grant}});
    let init: RequestInit = to_js(&init)?;
    init.set_body(&arguments.into());
    let response: Response = resolved(tenant.fetch_with_str_and_init("https://tenant/", &init)?).await?;
    // As a JavaScript string it would be decoded, then copied a character at a time.
    let body = String::from_utf8(bytes_of(response.array_buffer()?).await?);
    Ok((response.status(), body.map_err(|error| Fault(error.to_string()))?))
}
