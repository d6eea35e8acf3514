//! The clock, the network and D1.
//!
//! Crossing into JavaScript is most of what a call costs, so structures cross whole, as JSON text.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use ring::rand::{SystemRandom, generate};
use serde::Serialize;
use wasm_bindgen::{JsCast, JsValue};
use worker::{
    Delay,
    js_sys::{Array, Date, JSON, Promise, Uint8Array},
    wasm_bindgen_futures::JsFuture,
    web_sys::{AbortSignal, RequestInit, Response, WorkerGlobalScope},
    worker_sys::{D1Database, D1PreparedStatement, D1Result},
};

use super::exchange::read_stream;
use crate::platform::{Database, Fault, Network, Statement, System};

const FETCH_MILLISECONDS: u32 = 5_000;

pub fn to_js<T: JsCast>(value: &impl Serialize) -> Result<T, Fault> {
    Ok(JSON::parse(&serde_json::to_string(value)?)?.unchecked_into())
}

pub async fn resolved<T: JsCast>(promise: Promise) -> Result<T, Fault> {
    Ok(JsFuture::from(promise).await?.unchecked_into())
}

pub async fn bytes_of(buffer: Promise) -> Result<Vec<u8>, Fault> {
    Ok(Uint8Array::new(&resolved::<JsValue>(buffer).await?).to_vec())
}

pub struct Runtime;

#[async_trait(?Send)]
impl System for Runtime {
    fn now(&self) -> Timestamp {
        // If the clock made no sense, the latest time would be the safe one: everything has expired.
        Timestamp::from_millisecond(Date::now() as i64).unwrap_or(Timestamp::MAX)
    }

    fn random(&self) -> Result<[u8; 32], Fault> {
        Ok(generate(&SystemRandom::new())?.expose())
    }

    async fn sleep(&self, time: Duration) {
        Delay::from(time).await;
    }
}

#[async_trait(?Send)]
impl Network for Runtime {
    async fn fetch(&self, request: http::Request<Vec<u8>>, max_bytes: usize) -> Result<http::Response<Vec<u8>>, Fault> {
        let headers: Vec<_> =
            request.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?))).collect();
        let init = serde_json::json!({"method": request.method().as_str(), "headers": headers, "redirect": "manual"});
        let init: RequestInit = to_js(&init)?;
        // The signal also ends the reading of the body.
        init.set_signal(Some(&AbortSignal::timeout_with_u32(FETCH_MILLISECONDS)));
        if !request.body().is_empty() {
            init.set_body(&Uint8Array::from(&request.body()[..]));
        }
        let global: WorkerGlobalScope = worker::js_sys::global().unchecked_into();
        let response: Response = resolved(global.fetch_with_str_and_init(&request.uri().to_string(), &init)).await?;

        let body = read_stream(response.body(), max_bytes).await.map_err(|error| Fault(format!("{error:?}")))?;
        let mut reply = http::Response::builder().status(response.status());
        if let Some(content_type) = response.headers().get("content-type")? {
            reply = reply.header("content-type", content_type);
        }
        reply.body(body).map_err(|error| Fault(error.to_string()))
    }
}

/// It opens no session, so every query goes to the primary and none to a replica that lags.
pub struct D1(D1Database);

impl From<JsValue> for D1 {
    fn from(binding: JsValue) -> Self {
        Self(binding.unchecked_into())
    }
}

impl D1 {
    fn prepare(&self, statement: &Statement) -> Result<D1PreparedStatement, Fault> {
        Ok(self.0.prepare(statement.sql)?.bind(to_js(&statement.parameters)?)?)
    }
}

#[async_trait(?Send)]
impl Database for D1 {
    async fn run(&self, statements: &[Statement]) -> Result<String, Fault> {
        let last: D1Result = match statements {
            [only] => resolved(self.prepare(only)?.all()?).await?,
            several => {
                let batch = several.iter().map(|statement| self.prepare(statement)).collect::<Result<Array, _>>()?;
                resolved::<Array>(self.0.batch(batch)?).await?.pop().unchecked_into()
            }
        };
        Ok(JSON::stringify(&last.results()?.unwrap_or_default())?.into())
    }
}
