//! The `PUBLIC_CONTENT` namespace.

use tenant_core::public_copy::PublicStore;
use wasm_bindgen::prelude::*;
use worker::{
    Env,
    js_sys::{Promise, Reflect, Uint8Array},
    wasm_bindgen_futures::JsFuture,
};

use crate::message_of;

// The `worker` crate leaves each value's buffer to the collector, and an import writes far faster than that runs.
#[wasm_bindgen]
extern "C" {
    pub type Kv;
    #[wasm_bindgen(method, catch, js_name = put)]
    fn write(this: &Kv, key: &str, value: &Uint8Array) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch, js_name = delete)]
    fn remove(this: &Kv, key: &str) -> Result<Promise, JsValue>;

    type Buffer;
    #[wasm_bindgen(method)]
    fn transfer(this: &Buffer, length: u32);
}

impl Kv {
    /// A missing binding fails only the job that needs it.
    pub fn of(env: &Env) -> Self {
        Reflect::get(env, &"PUBLIC_CONTENT".into()).unwrap_or_default().unchecked_into()
    }
}

impl PublicStore for Kv {
    async fn put(&self, key: &str, value: &[u8]) -> Result<(), String> {
        let copy = Uint8Array::from(value);
        done(self.write(key, &copy)).await?;
        copy.buffer().unchecked_into::<Buffer>().transfer(0);
        Ok(())
    }

    async fn delete(&self, key: &str) -> Result<(), String> {
        done(self.remove(key)).await
    }
}

async fn done(started: Result<Promise, JsValue>) -> Result<(), String> {
    JsFuture::from(started.map_err(message_of)?).await.map(drop).map_err(message_of)
}
