//! The runtime's requests and responses.

use async_trait::async_trait;
use futures_util::StreamExt;
use serde::Serialize;
use worker::{
    js_sys::Uint8Array,
    web_sys::{self, ReadableStream},
};

use super::bindings::{bytes_of, to_js};
use crate::{
    platform::Fault,
    web::{BodyError, Incoming, Response},
};

#[async_trait(?Send)]
impl Incoming for web_sys::Request {
    fn header(&self, name: &str) -> Option<String> {
        self.headers().get(name).ok().flatten()
    }

    async fn body(&self, max_bytes: usize) -> Result<Vec<u8>, BodyError> {
        match self.header("content-length").and_then(|length| length.parse::<usize>().ok()) {
            // The runtime holds a body to its stated length, so this one can be taken in one piece.
            Some(length) if length <= max_bytes => {
                async { bytes_of(self.array_buffer()?).await }.await.map_err(|_| BodyError::Interrupted)
            }
            _ => read_stream(web_sys::Request::body(self), max_bytes).await,
        }
    }
}

pub async fn read_stream(stream: Option<ReadableStream>, max_bytes: usize) -> Result<Vec<u8>, BodyError> {
    let Some(stream) = stream else { return Ok(Vec::new()) };
    let mut chunks = wasm_streams::ReadableStream::from_raw(stream).into_stream();
    let mut body = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = Uint8Array::from(chunk.map_err(|_| BodyError::Interrupted)?);
        if body.len() + chunk.length() as usize > max_bytes {
            return Err(BodyError::TooLarge { max_bytes });
        }
        body.extend(chunk.to_vec());
    }
    Ok(body)
}

pub fn reply(response: Response) -> Result<web_sys::Response, Fault> {
    #[derive(Serialize)]
    struct Init<Headers> {
        status: u16,
        headers: Headers,
    }
    let init = to_js(&Init { status: response.status, headers: &response.headers })?;
    // A string would be decoded here and encoded again by the runtime.
    let mut body = response.body.into_bytes();
    let body = Some(body.as_mut_slice()).filter(|body| !body.is_empty());
    Ok(web_sys::Response::new_with_opt_u8_array_and_init(body, &init)?)
}
