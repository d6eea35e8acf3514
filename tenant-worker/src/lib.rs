//! Runs `tenant-core` in a Durable Object. Nothing here decides anything.

mod courier;
mod kv;
mod sqlite;

use std::cell::Cell;

use jiff::Timestamp;
use shared::{
    grant::GRANT_HEADER,
    refusal::{Code, Refusal},
};
use tenant_core::{Config, GrantKeys, Tenant, outbound::Providers};
use worker::{
    Context, Date, DurableObject, Env, Request, Response, Result, ScheduledTime, State, Storage, durable_object, event,
    js_sys,
};

use crate::{courier::FetchCourier, kv::Kv, sqlite::ObjectSqlite};

/// The isolated profile's way in: a Worker that serves one tenant hands each call to its Object.
/// Without `TENANT_ID`, only the gateway's binding reaches the Objects.
#[event(fetch)]
async fn fetch(request: Request, env: Env, _: Context) -> Result<Response> {
    match setting(&env, "TENANT_ID") {
        Some(tenant) => env.durable_object("TENANT_WORKSPACE")?.get_by_name(&tenant)?.fetch_with_request(request).await,
        None => refused(&Code::NotFound.because("this Worker has no route")),
    }
}

#[durable_object(alarm)]
pub struct TenantWorkspace {
    /// `None` while the Worker's configuration is incomplete.
    tenant: Option<Tenant>,
    storage: Storage,
    env: Env,
    /// The time that this instance last set the alarm to.
    alarm: Cell<Option<Timestamp>>,
}

impl DurableObject for TenantWorkspace {
    fn new(state: State, env: Env) -> Self {
        shared::log::install(|line| worker::console_log!("{line}"));
        let tenant = config(&state, &env).map(|config| Tenant::new(config, ObjectSqlite::new(&state.storage())));
        Self { tenant, storage: state.storage(), env, alarm: Cell::new(None) }
    }

    async fn fetch(&self, mut request: Request) -> Result<Response> {
        let Some(tenant) = &self.tenant else {
            return refused(&Code::Unavailable.because("the tenant's Worker is not configured yet"));
        };
        let grant = request.headers().get(GRANT_HEADER)?.unwrap_or_default();
        let result = tenant.call(&grant, &request.text().await?).await;
        // No await comes between the commit and this, so the runtime stores both or neither.
        self.set_alarm(tenant).await?;
        match result {
            Ok(json) => Response::ok(json),
            Err(refusal) => refused(&refusal),
        }
    }

    async fn alarm(&self) -> Result<Response> {
        let tenant = self.tenant.as_ref().ok_or("the tenant's Worker is not configured yet")?;
        let result = tenant.run_due_jobs(&Kv::new(&self.env)).await;
        self.alarm.set(None);
        result.map_err(|error| error.to_string())?;
        self.set_alarm(tenant).await?;
        Response::empty()
    }
}

impl TenantWorkspace {
    async fn set_alarm(&self, tenant: &Tenant) -> Result<()> {
        let due = tenant.next_job_at().map_err(|error| error.to_string())?;
        if let Some(due) = due.filter(|&due| self.alarm.get() != Some(due)) {
            // An overdue time may be that of an alarm which the runtime is itself waiting to retry.
            let time = (due.as_millisecond() as f64).max(js_sys::Date::now());
            self.storage.set_alarm(ScheduledTime::new(js_sys::Date::new(&time.into()))).await?;
            self.alarm.set(Some(due));
        }
        Ok(())
    }
}

fn config(state: &State, env: &Env) -> Option<Config> {
    let id = setting(env, "TENANT_ID").or_else(|| state.id().name())?.parse().ok()?;
    let is_production = setting(env, "ENVIRONMENT")? == "production";
    Some(Config {
        providers: Providers::of(&id, is_production, |name| setting(env, name)),
        id,
        grant_keys: GrantKeys::parse(&setting(env, "GRANT_PUBLIC_KEYS")?)?,
        is_production,
        clock: Box::new(|| {
            Timestamp::from_millisecond(Date::now().as_millis().cast_signed()).unwrap_or(Timestamp::MAX)
        }),
        courier: Box::new(FetchCourier),
    })
}

fn setting(env: &Env, name: &str) -> Option<String> {
    env.var(name).ok().map(|value| value.to_string())
}

fn refused(refusal: &Refusal) -> Result<Response> {
    Ok(Response::ok(serde_json::to_string(refusal)?)?.with_status(refusal.code.http_status()))
}
