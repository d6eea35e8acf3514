//! One tenant's Object, as `entry.js` calls it.

use std::{cell::Cell, rc::Rc};

use futures_util::FutureExt as _;
use jiff::{SignedDuration, Timestamp};
use shared::{
    grant::GRANT_HEADER,
    refusal::{Code, Refusal},
};
use tenant_core::{Config, GrantKeys, Tenant, outbound::Providers};
use wasm_bindgen::prelude::*;
use worker::{
    Env, Result,
    js_sys::{Date, Promise},
    wasm_bindgen_futures::{JsFuture, future_to_promise},
    web_sys::{Headers, Response, ResponseInit},
    worker_sys::DurableObjectState,
};

use crate::{
    courier::FetchCourier,
    kv::Kv,
    setting,
    sqlite::{ObjectSqlite, ObjectStorage},
};

const NOT_CONFIGURED: &str = "the tenant's Worker is not configured yet";
/// Cloudflare drops an alarm after six retries. The last of them first set a new one, this far ahead.
const ALARM_RETRIES_TRUSTED: u32 = 4;
const NEW_ALARM_AFTER: SignedDuration = SignedDuration::from_mins(5);

/// Holds nothing while the Worker's configuration is incomplete.
#[wasm_bindgen]
pub struct Workspace(Option<Rc<Object>>);

#[wasm_bindgen]
impl Workspace {
    #[wasm_bindgen(constructor)]
    pub fn new(state: DurableObjectState, env: Env) -> Result<Self> {
        shared::log::install(|line| worker::console_log!("{line}"));
        let storage: ObjectStorage = state.storage()?.unchecked_into();
        let tenant = config(state.id()?.name(), &env).map(|config| Tenant::new(config, ObjectSqlite::new(&storage)));
        Ok(Self(tenant.map(|tenant| Rc::new(Object { tenant, storage, kv: Kv::of(&env), alarm: Cell::new(None) }))))
    }

    /// Returns a response, or the promise of one: only a call to a provider waits.
    pub fn call(&self, headers: &Headers, body: Vec<u8>) -> Result<JsValue, JsValue> {
        let (object, grant) = (self.0.clone(), headers.get(GRANT_HEADER)?.unwrap_or_default());
        let mut response = Box::pin(async move {
            let result = match (object, String::from_utf8(body)) {
                (Some(object), Ok(arguments)) => object.call(&grant, &arguments).await?,
                (Some(_), Err(_)) => Err(Code::InvalidArgument.because("the arguments must be UTF-8")),
                (None, _) => Err(Code::Unavailable.because(NOT_CONFIGURED)),
            };
            Ok(reply(result)?.into())
        });
        (&mut response).now_or_never().unwrap_or_else(|| Ok(future_to_promise(response).into()))
    }

    pub fn alarm(&self, retries: u32) -> Promise {
        let object = self.0.clone();
        future_to_promise(async move {
            object.ok_or(NOT_CONFIGURED)?.run_due_jobs(retries).await?;
            Ok(JsValue::UNDEFINED)
        })
    }
}

struct Object {
    tenant: Tenant,
    storage: ObjectStorage,
    kv: Kv,
    /// The job's time that this instance last set the alarm for.
    alarm: Cell<Option<Timestamp>>,
}

impl Object {
    async fn call(&self, grant: &str, arguments: &str) -> Result<Result<String, Refusal>> {
        let result = self.tenant.call(grant, arguments).await;
        // No await comes between the commit and this, so the runtime stores both or neither.
        self.set_alarm_for_next_job()?;
        Ok(result)
    }

    async fn run_due_jobs(&self, retries: u32) -> Result<()> {
        if retries > ALARM_RETRIES_TRUSTED {
            JsFuture::from(self.ring_at(now() + NEW_ALARM_AFTER)?).await?;
        }
        let result = self.tenant.run_due_jobs(&self.kv).await;
        self.alarm.set(None);
        result.map_err(|error| error.to_string())?;
        self.set_alarm_for_next_job()
    }

    fn set_alarm_for_next_job(&self) -> Result<()> {
        let due = self.tenant.next_job_at().map_err(|error| error.to_string())?;
        if let Some(due) = due.filter(|&due| self.alarm.get() != Some(due)) {
            // An overdue time may be that of an alarm which the runtime is itself waiting to retry.
            let _confirmed_with_the_commit = self.ring_at(due.max(now()))?;
            self.alarm.set(Some(due));
        }
        Ok(())
    }

    fn ring_at(&self, time: Timestamp) -> Result<Promise, JsValue> {
        self.storage.set_alarm(time.as_millisecond() as f64)
    }
}

fn config(object_name: Option<String>, env: &Env) -> Option<Config> {
    let id = setting(env, "TENANT_ID").or(object_name)?.parse().ok()?;
    let is_production = setting(env, "ENVIRONMENT")? == "production";
    Some(Config {
        providers: Providers::of(&id, is_production, |name| setting(env, name)),
        id,
        grant_keys: GrantKeys::parse(&setting(env, "GRANT_PUBLIC_KEYS")?)?,
        is_production,
        clock: Box::new(now),
        courier: Box::new(FetchCourier),
    })
}

fn now() -> Timestamp {
    Timestamp::from_millisecond(Date::now() as i64).unwrap_or(Timestamp::MAX)
}

pub fn reply(result: Result<String, Refusal>) -> Result<Response> {
    Ok(match result {
        // A string would be decoded here and encoded again by the runtime.
        Ok(json) => Response::new_with_opt_u8_array(Some(&mut json.into_bytes()))?,
        Err(refusal) => {
            let init = ResponseInit::new();
            init.set_status(refusal.code.http_status());
            Response::new_with_opt_str_and_init(Some(&serde_json::to_string(&refusal)?), &init)?
        }
    })
}
