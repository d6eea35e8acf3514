//! What `entry.js` calls. Only these two touch the runtime.
//!
//! Crossing into JavaScript is most of what a call costs, so the bindings are declared here as the
//! runtime has them, without the `worker` crate's wrappers.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use futures_util::{FutureExt as _, StreamExt as _};
use search_index::{Cache, Store};
use shared::{limits::MCP_REQUEST_BYTES, out_of_line, refusal::Code};
use wasm_bindgen::prelude::*;
use worker::{
    Delay,
    js_sys::{Date, JsString, Object, Promise, Uint8Array},
    wasm_bindgen_futures::{JsFuture, future_to_promise},
    web_sys::{self, Headers, ResponseInit},
};

use crate::{
    exchange::{JSON, Request, Response},
    rate,
    routes::respond,
};

/// Stretched by half for a very large site, it leaves 40 MB of an isolate to arriving blobs and the heap.
const CACHE_BYTES: usize = 56 * 1024 * 1024;

thread_local! {
    static CACHE: &'static Cache = Box::leak(Box::new(Cache::new(CACHE_BYTES)));
    /// The few names that are ever asked for, as strings that the runtime has already decoded.
    static HEADER_NAMES: RefCell<Vec<(String, JsString)>> = RefCell::default();
    /// Nearly every response has this status and these headers.
    static USUAL_INIT: Result<ResponseInit, JsValue> = init(&Response::json(200, Vec::new()));
}

#[wasm_bindgen]
extern "C" {
    pub type KvNamespace;
    #[wasm_bindgen(method, catch, js_name = get)]
    fn read(this: &KvNamespace, key: &str, options: &Options) -> Result<Promise, JsValue>;

    type Buffer;
    #[wasm_bindgen(method)]
    fn transfer(this: &Buffer, length: u32);

    pub type HeaderList;
    #[wasm_bindgen(method, js_name = get)]
    fn value_of(this: &HeaderList, name: &JsString) -> Option<String>;

    type Options;
    #[wasm_bindgen(method, setter, js_name = type)]
    fn set_value_type(this: &Options, name: &str);
    #[wasm_bindgen(method, setter, js_name = cacheTtl)]
    fn set_cache_seconds(this: &Options, seconds: u32);
}

/// After a panic, any export first starts the module afresh. But by then its text has been copied into
/// the old memory, so call this one before each that takes text.
#[wasm_bindgen]
pub fn recover() {}

#[wasm_bindgen]
pub fn rate_key(address: Option<String>) -> String {
    rate::key(address.as_deref())
}

/// The runtime holds a body to its stated length. Any other is read piece by piece, if at all.
#[wasm_bindgen]
pub fn is_small_body(length: f64) -> bool {
    length <= MCP_REQUEST_BYTES as f64
}

/// Returns a response, or the promise of one: most answers wait for nothing.
#[wasm_bindgen]
#[expect(clippy::too_many_arguments, reason = "each would otherwise be a call back into JavaScript")]
pub fn answer(
    request: web_sys::Request,
    method: String,
    url: String,
    headers: HeaderList,
    body: Option<Vec<u8>>,
    is_admitted: bool,
    now_ms: f64,
    content: KvNamespace,
) -> Result<JsValue, JsValue> {
    let request = Incoming { request, method, url, headers, body: body.into(), is_admitted, now_ms };
    let mut response = Box::pin(async move { reply(respond(&content, CACHE.with(|cache| *cache), &request).await) });
    (&mut response).now_or_never().unwrap_or_else(|| Ok(future_to_promise(response).into()))
}

#[wasm_bindgen]
pub fn fail() -> Result<JsValue, JsValue> {
    reply(Code::Unavailable.because("PUBLIC_RATE is unbound or failing, or the request broke off").into())
}

fn reply(mut response: Response) -> Result<JsValue, JsValue> {
    let is_usual = response.status == 200 && response.content_type == JSON && response.headers.is_empty();
    let init = if is_usual { USUAL_INIT.with(Clone::clone) } else { init(&response) }?;
    // A string would be decoded here and encoded again by the runtime, which copies these bytes.
    let body = Some(response.body.as_mut_slice()).filter(|body| !body.is_empty());
    Ok(web_sys::Response::new_with_opt_u8_array_and_init(body, &init)?.into())
}

fn init(response: &Response) -> Result<ResponseInit, JsValue> {
    let (init, headers) = (ResponseInit::new(), Headers::new()?);
    headers.set("content-type", response.content_type)?;
    headers.set("access-control-allow-origin", "*")?;
    for (name, value) in &response.headers {
        headers.set(name, value)?;
        headers.append("access-control-expose-headers", name)?;
    }
    init.set_status(response.status);
    init.set_headers(&headers);
    Ok(init)
}

impl Store for KvNamespace {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let options: Options = Object::new().unchecked_into();
        options.set_value_type("arrayBuffer");
        // The least that KV allows. It caches misses too, so even a blob must not be given longer.
        options.set_cache_seconds(30);
        let value = async { JsFuture::from(self.read(key, &options)?).await };
        let value = value.await.map_err(|_| "KV could not be read")?;
        Ok((!value.is_null()).then(|| take_bytes(value.unchecked_ref())))
    }

    fn now_ms(&self) -> u64 {
        Date::now() as u64
    }

    async fn pause(&self, ms: u64) {
        Delay::from(Duration::from_millis(ms)).await;
    }
}

/// Frees the buffer at once. Left to the garbage collector, a large site's blobs would pile up
/// beside their copies.
fn take_bytes(buffer: &Buffer) -> Vec<u8> {
    let bytes = Uint8Array::new(buffer).to_vec();
    buffer.transfer(0);
    bytes
}

struct Incoming {
    request: web_sys::Request,
    method: String,
    url: String,
    headers: HeaderList,
    /// If it was safe to read in one piece.
    body: Cell<Option<Vec<u8>>>,
    is_admitted: bool,
    now_ms: f64,
}

impl Request for Incoming {
    fn method(&self) -> &str {
        &self.method
    }

    fn url(&self) -> &str {
        &self.url
    }

    fn header(&self, name: &str) -> Option<String> {
        HEADER_NAMES.with_borrow_mut(|names| {
            let known = names.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                names.push((name.to_owned(), name.into()));
                names.len() - 1
            });
            self.headers.value_of(&names[known].1)
        })
    }

    async fn body(&self) -> Result<Option<Vec<u8>>, String> {
        match self.body.take() {
            None => out_of_line(streamed_body(&self.request)).await.map_err(|error| error.to_string()),
            read => Ok(read),
        }
    }

    fn is_admitted(&self) -> bool {
        self.is_admitted
    }

    fn received_at_ms(&self) -> u64 {
        self.now_ms as u64
    }
}

async fn streamed_body(request: &web_sys::Request) -> worker::Result<Option<Vec<u8>>> {
    if request.body().is_none() {
        return Ok(Some(Vec::new()));
    }
    let (mut chunks, mut body) = (worker::Request::from(Clone::clone(request)).stream()?, Vec::new());
    while body.len() <= MCP_REQUEST_BYTES {
        let Some(chunk) = chunks.next().await else { return Ok(Some(body)) };
        body.extend(chunk?);
    }
    Ok(None)
}
