//! The Worker's entry points. Only this module touches the runtime.

mod bindings;
mod exchange;
mod limiter;
mod tenants;

use std::{cell::RefCell, rc::Rc};

use wasm_bindgen::JsValue;
use worker::{Context, Env, ScheduleContext, ScheduledEvent, event, js_sys::Reflect, web_sys};

use self::{
    bindings::{D1, Runtime},
    limiter::RateLimit,
};
use crate::{
    config::Config,
    gateway::Gateway,
    health,
    platform::{Fault, Platform},
    routes, upkeep,
    web::Request,
};

thread_local! {
    /// An isolate can outlive a change of secrets, so the gateway is kept with the `env` that made it.
    static GATEWAY: RefCell<Option<(JsValue, Rc<Gateway>)>> = const { RefCell::new(None) };
}

#[event(fetch)]
async fn fetch(request: web_sys::Request, env: Env, _: Context) -> worker::Result<web_sys::Response> {
    let response = match gateway(&env) {
        Ok(gateway) => routes::respond(&gateway, &Request::new(&request.method(), &request.url(), &request)).await,
        Err(problems) => health::not_ready(&problems),
    };
    Ok(exchange::reply(response).map_err(|fault| fault.0)?)
}

#[event(scheduled)]
async fn scheduled(_: ScheduledEvent, env: Env, _: ScheduleContext) {
    if let Ok(gateway) = gateway(&env) {
        upkeep::run(&gateway).await;
    }
}

fn gateway(env: &Env) -> Result<Rc<Gateway>, Vec<String>> {
    let env: &JsValue = env.as_ref();
    GATEWAY.with_borrow_mut(|kept| match kept {
        Some((made_from, gateway)) if made_from == env => Ok(gateway.clone()),
        _ => Ok(kept.insert((env.clone(), Rc::new(start(env)?))).1.clone()),
    })
}

fn start(env: &JsValue) -> Result<Gateway, Vec<String>> {
    shared::log::install(|line| web_sys::console::log_1(&line.into()));
    let binding = |name: &str| Reflect::get(env, &name.into()).ok().filter(|value| !value.is_undefined());
    let variable = |name: &str| {
        let value = binding(name)?;
        value.as_string().or_else(|| Some(value.as_f64()?.to_string()))
    };
    let database = binding("CONTROL").map(D1::from).ok_or("CONTROL must be bound to a D1 database");
    let limiter = binding("PRIVATE_RATE").map(RateLimit::from).ok_or("PRIVATE_RATE must be bound to a rate limiter");
    match (Config::read(&variable), database, limiter, tenants::profile(&binding)) {
        (Ok(config), Ok(database), Ok(limiter), Ok(tenants)) => {
            let platform = Platform {
                system: Box::new(Runtime),
                network: Box::new(Runtime),
                database: Box::new(database),
                limiter: Box::new(limiter),
                tenants,
            };
            Gateway::new(config, platform).map_err(|fault| vec![fault.0])
        }
        (config, database, limiter, tenants) => {
            let unbound = [database.err(), limiter.err(), tenants.err()].into_iter().flatten().map(str::to_owned);
            Err(config.err().into_iter().flatten().chain(unbound).collect())
        }
    }
}

impl From<JsValue> for Fault {
    fn from(thrown: JsValue) -> Self {
        let message = Reflect::get(&thrown, &"message".into()).ok().and_then(|message| message.as_string());
        Self(message.unwrap_or_else(|| "the runtime threw".to_owned()))
    }
}
