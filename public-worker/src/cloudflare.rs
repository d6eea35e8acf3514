//! The Worker's entry point. Only this module touches the runtime.
//!
//! Crossing into JavaScript is most of what a call costs, so the bindings are declared here as the
//! runtime has them, without the `worker` crate's wrappers.

use std::{cell::RefCell, time::Duration};

use futures_util::{FutureExt as _, StreamExt as _};
use search_index::{Cache, Store};
use shared::{limits::MCP_REQUEST_BYTES, out_of_line, refusal::Code};
use wasm_bindgen::prelude::*;
use worker::{
    Delay,
    js_sys::{Array, Date, JsString, Object, Promise, Uint8Array},
    wasm_bindgen_futures::{JsFuture, future_to_promise},
    web_sys::{self, Headers, ResponseInit},
};

use crate::{
    exchange::{JSON, Request, Response},
    rate,
    routes::respond,
};

/// Half of an isolate's memory. The rest is for a very large site, blobs on their way in, and the runtime.
const CACHE_BYTES: usize = 64 * 1024 * 1024;

type Callback = Closure<dyn Fn(JsValue) -> Result<JsValue, JsValue>>;

thread_local! {
    static CALLBACKS: (Callback, Callback) = (Closure::new(answer), Closure::new(fail));
    static CACHE: &'static Cache = Box::leak(Box::new(Cache::new(CACHE_BYTES)));
    /// The few names that are ever asked for, as strings that the runtime has already decoded.
    static HEADER_NAMES: RefCell<Vec<(String, JsString)>> = RefCell::default();
    /// Nearly every response has this status and these headers.
    static USUAL_INIT: Result<ResponseInit, JsValue> = init(&Response::json(200, Vec::new()));
}

#[wasm_bindgen]
extern "C" {
    pub type Bindings;
    #[wasm_bindgen(method, getter, js_name = PUBLIC_CONTENT)]
    fn content(this: &Bindings) -> KvNamespace;
    #[wasm_bindgen(method, getter, js_name = PUBLIC_RATE)]
    fn rate(this: &Bindings) -> RateLimiter;

    type KvNamespace;
    #[wasm_bindgen(method, catch)]
    fn get(this: &KvNamespace, key: &str, options: &Options) -> Result<Promise, JsValue>;

    type Buffer;
    #[wasm_bindgen(method)]
    fn transfer(this: &Buffer, length: u32);

    type RateLimiter;
    #[wasm_bindgen(method, catch)]
    fn limit(this: &RateLimiter, options: &Options) -> Result<Promise, JsValue>;

    type HeaderList;
    #[wasm_bindgen(method, js_name = get)]
    fn value_of(this: &HeaderList, name: &JsString) -> Option<String>;

    type Thenable;
    #[wasm_bindgen(method)]
    fn then(this: &Thenable, resolved: &Callback, rejected: &Callback) -> Promise;

    type Outcome;
    #[wasm_bindgen(method, getter)]
    fn success(this: &Outcome) -> bool;

    type Options;
    #[wasm_bindgen(method, setter)]
    fn set_key(this: &Options, key: &str);
    #[wasm_bindgen(method, setter, js_name = type)]
    fn set_value_type(this: &Options, name: &str);
    #[wasm_bindgen(method, setter, js_name = cacheTtl)]
    fn set_cache_seconds(this: &Options, seconds: u32);
}

/// Asks the limiter and reads the body at once. What follows seldom waits, so it is no task.
#[wasm_bindgen]
pub fn fetch(request: web_sys::Request, bindings: Bindings) -> Promise {
    let headers = request.headers();
    let options: Options = Object::new().unchecked_into();
    options.set_key(&rate::key(header(&headers, "cf-connecting-ip").as_deref()));
    let outcome = bindings.rate().limit(&options).unwrap_or_else(|thrown| Promise::reject(&thrown));
    // The runtime holds a body to its stated length. Any other is read piece by piece, if at all.
    let length = header(&headers, "content-length").and_then(|length| length.parse::<usize>().ok());
    let body = length.filter(|length| *length <= MCP_REQUEST_BYTES).and_then(|_| request.array_buffer().ok());
    let arrival = Array::of5(&outcome, &body.into(), &request, &headers, &bindings);
    CALLBACKS.with(|(answer, fail)| Promise::all(&arrival).unchecked_ref::<Thenable>().then(answer, fail))
}

/// Returns a response, or the promise of one.
fn answer(arrival: JsValue) -> Result<JsValue, JsValue> {
    let arrival: Array = arrival.unchecked_into();
    let request = Incoming {
        outcome: arrival.get(0).unchecked_into(),
        body: arrival.get(1),
        request: arrival.get(2).unchecked_into(),
        headers: arrival.get(3).unchecked_into(),
    };
    let bindings: Bindings = arrival.get(4).unchecked_into();
    let mut response = Box::pin(async move { reply(respond(&bindings, CACHE.with(|cache| *cache), &request).await) });
    (&mut response).now_or_never().unwrap_or_else(|| Ok(future_to_promise(response).into()))
}

fn fail(_: JsValue) -> Result<JsValue, JsValue> {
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

impl Store for Bindings {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let options: Options = Object::new().unchecked_into();
        options.set_value_type("arrayBuffer");
        // The least that KV allows. It caches misses too, so even a blob must not be given longer.
        options.set_cache_seconds(30);
        let value = async { JsFuture::from(self.content().get(key, &options)?).await };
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
    outcome: Outcome,
    /// An `ArrayBuffer`, if it was safe to read in one piece.
    body: JsValue,
    request: web_sys::Request,
    headers: Headers,
}

fn header(headers: &Headers, name: &str) -> Option<String> {
    HEADER_NAMES.with_borrow_mut(|names| {
        let known = names.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            names.push((name.to_owned(), name.into()));
            names.len() - 1
        });
        headers.unchecked_ref::<HeaderList>().value_of(&names[known].1)
    })
}

impl Request for Incoming {
    fn method(&self) -> String {
        self.request.method()
    }

    fn url(&self) -> String {
        self.request.url()
    }

    fn header(&self, name: &str) -> Option<String> {
        header(&self.headers, name)
    }

    async fn body(&self) -> Result<Option<Vec<u8>>, String> {
        if self.body.is_undefined() {
            return out_of_line(streamed_body(&self.request)).await.map_err(|error| error.to_string());
        }
        Ok(Some(Uint8Array::new(&self.body).to_vec()))
    }

    fn is_admitted(&self) -> bool {
        self.outcome.success()
    }

    fn received_at_ms(&self) -> u64 {
        Date::now() as u64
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
