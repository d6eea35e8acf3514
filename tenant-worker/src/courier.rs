//! The Workers runtime's `fetch`.

use futures_util::TryStreamExt as _;
use jiff::SignedDuration;
use tenant_core::outbound::{Courier, MOST_RESPONSE_BYTES, Method, Pending, Request, Response};
use worker::{Delay, Fetch, RequestInit, RequestRedirect, ResponseBody, Result, web_sys::AbortSignal};

pub struct FetchCourier;

impl Courier for FetchCourier {
    fn send(&self, request: Request) -> Pending<Option<Response>> {
        // The runtime's errors quote the URL, so they go no further.
        Box::pin(async { send(request).await.ok() })
    }

    fn pause(&self, time: SignedDuration) -> Pending<()> {
        Box::pin(Delay::from(time.unsigned_abs()))
    }
}

async fn send(Request { method, url, headers, body, timeout, reads_body }: Request) -> Result<Response> {
    let method = match method {
        Method::Get => worker::Method::Get,
        Method::Post => worker::Method::Post,
        Method::Delete => worker::Method::Delete,
    };
    let mut init = RequestInit::new();
    init.with_method(method).with_redirect(RequestRedirect::Manual).with_body(body.map(Into::into));
    // The runtime sends none, and GitHub and many firewalls refuse a request without one.
    init.headers.set("user-agent", "Pressgate")?;
    headers.iter().try_for_each(|(name, value)| init.headers.set(name, value))?;
    // The signal also cuts off a body that trickles in.
    let timeout = AbortSignal::timeout_with_f64(timeout.as_millis_f64()).into();
    let mut response = Fetch::Request(worker::Request::new_with_init(&url, &init)?).send_with_signal(&timeout).await?;
    let body = if reads_body { read_body(&mut response).await? } else { None };
    Ok(Response { status: response.status_code(), body })
}

async fn read_body(response: &mut worker::Response) -> Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    if matches!(response.body(), ResponseBody::Stream(_)) {
        let mut chunks = response.stream()?;
        while let Some(chunk) = chunks.try_next().await? {
            if body.len() + chunk.len() > MOST_RESPONSE_BYTES {
                return Ok(None);
            }
            body.extend(chunk);
        }
    }
    Ok(Some(body))
}
