//! The rate limiter `PRIVATE_RATE`.

use async_trait::async_trait;
use wasm_bindgen::prelude::*;
use worker::js_sys::Promise;

use super::bindings::{resolved, to_js};
use crate::platform::{Fault, Limiter};

#[wasm_bindgen]
extern "C" {
    pub type RateLimit;
    #[wasm_bindgen(method, catch)]
    fn limit(this: &RateLimit, options: &JsValue) -> Result<Promise, JsValue>;

    type Outcome;
    #[wasm_bindgen(method, getter)]
    fn success(this: &Outcome) -> bool;
}

#[async_trait(?Send)]
impl Limiter for RateLimit {
    async fn admits(&self, key: &str) -> Result<bool, Fault> {
        Ok(resolved::<Outcome>(self.limit(&to_js(&serde_json::json!({"key": key}))?)?).await?.success())
    }
}
