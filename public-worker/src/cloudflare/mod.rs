//! What `entry.js` calls. Only that and this folder touch the runtime.
//!
//! Crossing into JavaScript is most of what a call costs, so the bindings are declared here as the
//! runtime has them, without the `worker` crate's wrappers.

mod waiting;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use search_index::{Cache, Store};
use shared::{limits::MCP_REQUEST_BYTES, out_of_line, refusal::Code};
use wasm_bindgen::prelude::*;
use worker::{
    js_sys::{Date, JsString, Object, Promise, Uint8Array},
    web_sys::{self, Headers, ResponseInit},
};

use self::waiting::{Waiting, Waits};
use crate::{
    exchange::{JSON, Request, Response},
    rate,
    routes::respond,
};

/// Stretched by half for a very large site, it leaves 40 MB of an isolate to arriving blobs and the heap.
const CACHE_BYTES: usize = 56 * 1024 * 1024;

/// A third of the standard allocator's code to compile, and faster.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static CACHE: &'static Cache = Box::leak(Box::new(Cache::new(CACHE_BYTES)));
    /// The few names that are ever asked for, as strings that the runtime has already decoded.
    static HEADER_NAMES: RefCell<Vec<(String, JsString)>> = const { RefCell::new(Vec::new()) };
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

    #[wasm_bindgen(js_namespace = scheduler)]
    fn wait(ms: f64) -> Promise;

    type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &Stream) -> Reader;

    type Reader;
    #[wasm_bindgen(method, js_name = read)]
    fn next_piece(this: &Reader) -> Promise;

    type Piece;
    #[wasm_bindgen(method, getter, js_name = value)]
    fn bytes(this: &Piece) -> Option<Vec<u8>>;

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
pub fn rate_key(address: Option<String>) -> u64 {
    rate::key(address.as_deref())
}

/// The runtime holds a body to its stated length. Any other is read piece by piece, if at all.
#[wasm_bindgen]
pub fn is_small_body(length: f64) -> bool {
    length <= MCP_REQUEST_BYTES as f64
}

/// Returns a response, or a [`Waiting`].
#[wasm_bindgen]
#[expect(clippy::too_many_arguments, reason = "each would otherwise be a call back into JavaScript")]
pub fn answer(
    request: web_sys::Request,
    method: String,
    url: String,
    headers: HeaderList,
    body: Option<String>,
    is_admitted: bool,
    now_ms: f64,
    content: KvNamespace,
) -> Result<JsValue, JsValue> {
    let waits = Rc::<Waits>::default();
    Waiting::start(waits.clone(), async move {
        let request = Incoming { request, method, url, headers, body: body.into(), is_admitted, now_ms, waits: &waits };
        let store = Kv { namespace: content, waits: &waits };
        reply(respond(&store, CACHE.with(|cache| *cache), &request).await)
    })
}

#[wasm_bindgen]
pub fn fail() -> Result<JsValue, JsValue> {
    reply(
        Code::Unavailable
            .because("PUBLIC_RATE is unbound or failing, the request broke off, or the Worker restarted")
            .into(),
    )
}

fn reply(mut response: Response) -> Result<JsValue, JsValue> {
    let is_usual = response.status == 200 && response.content_type == JSON && response.headers.is_empty();
    let own_init = (!is_usual).then(|| init(&response));
    // A string would be decoded here and encoded again by the runtime, which copies these bytes.
    let body = Some(response.body.as_mut_slice()).filter(|body| !body.is_empty());
    USUAL_INIT.with(|usual_init| {
        let init = own_init.as_ref().unwrap_or(usual_init).as_ref()?;
        Ok(web_sys::Response::new_with_opt_u8_array_and_init(body, init)?.into())
    })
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

struct Kv<'a> {
    namespace: KvNamespace,
    waits: &'a Waits,
}

impl Store for Kv<'_> {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let options: Options = Object::new().unchecked_into();
        options.set_value_type("arrayBuffer");
        // The least that KV allows. It caches misses too, so even a blob must not be given longer.
        options.set_cache_seconds(30);
        let value = match self.namespace.read(key, &options) {
            Ok(reading) => self.waits.value_of(reading).await,
            Err(_) => JsValue::UNDEFINED,
        };
        if value.is_undefined() {
            return Err("KV could not be read".to_owned());
        }
        Ok((!value.is_null()).then(|| take_bytes(value.unchecked_ref())))
    }

    fn now_ms(&self) -> u64 {
        Date::now() as u64
    }

    async fn pause(&self, ms: u64) {
        self.waits.value_of(wait(ms as f64)).await;
    }
}

/// Frees the buffer at once. Left to the garbage collector, a large site's blobs would pile up
/// beside their copies.
fn take_bytes(buffer: &Buffer) -> Vec<u8> {
    let bytes = Uint8Array::new(buffer).to_vec();
    buffer.transfer(0);
    bytes
}

struct Incoming<'a> {
    request: web_sys::Request,
    method: String,
    url: String,
    headers: HeaderList,
    /// If it was safe to read in one piece.
    body: Cell<Option<String>>,
    is_admitted: bool,
    now_ms: f64,
    waits: &'a Waits,
}

impl Request for Incoming<'_> {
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
            None => out_of_line(self.streamed_body()).await,
            Some(text) if text.is_ascii() => Ok(Some(text.into_bytes())),
            Some(text) => Ok(Some(self.as_sent(text))),
        }
    }

    fn is_admitted(&self) -> bool {
        self.is_admitted
    }

    fn received_at_ms(&self) -> u64 {
        self.now_ms as u64
    }
}

impl Incoming<'_> {
    /// The runtime puts three bytes in the place of any that are not UTF-8. Such a body must stay invalid.
    #[inline(never)]
    fn as_sent(&self, text: String) -> Vec<u8> {
        let sent = self.header("content-length").and_then(|length| length.parse().ok());
        if sent.is_some_and(|sent: usize| sent < text.len()) { vec![u8::MAX] } else { text.into_bytes() }
    }

    async fn streamed_body(&self) -> Result<Option<Vec<u8>>, String> {
        let Some(stream) = self.request.body() else { return Ok(Some(Vec::new())) };
        let (reader, mut body) = (stream.unchecked_ref::<Stream>().reader(), Vec::new());
        while body.len() <= MCP_REQUEST_BYTES {
            let piece = self.waits.value_of(reader.next_piece()).await;
            if piece.is_undefined() {
                return Err("the body broke off".to_owned());
            }
            let Some(bytes) = piece.unchecked_ref::<Piece>().bytes() else { return Ok(Some(body)) };
            body.extend(bytes);
        }
        Ok(None)
    }
}
