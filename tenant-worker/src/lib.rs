//! Runs `tenant-core` in a Durable Object. Nothing here decides anything.

mod courier;
mod kv;
mod sqlite;
mod workspace;

use shared::refusal::Code;
use wasm_bindgen::{JsCast as _, JsValue};
use worker::{Context, Env, Request, Result, event, js_sys, web_sys::Response};

/// The isolated profile's way in: a Worker that serves one tenant hands each call to its Object.
/// Without `TENANT_ID`, only the gateway's binding reaches the Objects.
#[event(fetch)]
async fn fetch(request: Request, env: Env, _: Context) -> Result<Response> {
    let Some(tenant) = setting(&env, "TENANT_ID") else {
        return workspace::reply(Err(Code::NotFound.because("this Worker has no route")));
    };
    Ok(env.durable_object("TENANT_WORKSPACE")?.get_by_name(&tenant)?.fetch_with_request(request).await?.into())
}

fn setting(env: &Env, name: &str) -> Option<String> {
    env.var(name).ok().map(|value| value.to_string())
}

fn message_of(thrown: JsValue) -> String {
    thrown.dyn_into::<js_sys::Error>().map_or_else(|_| "the runtime threw".to_owned(), |error| error.message().into())
}
