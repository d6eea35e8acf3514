//! What the provider publishes, its metadata and its keys, kept for a while in this isolate.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use serde::de::DeserializeOwned;
use shared::refusal::Refusal;
use url::Url;

use super::{PROVIDER, REPLY_BYTES};
use crate::{
    gateway::{Gateway, unavailable},
    throttle,
    web::outbound,
};

/// How long a key that the provider has withdrawn is still believed.
pub const FRESH_SECONDS: i64 = 10 * 60;

/// The configuration and the provider choose these addresses, never a caller, so they stay few.
#[derive(Default)]
pub struct PublishedDocuments(RefCell<HashMap<Url, Fetched>>);

#[derive(Clone)]
struct Fetched {
    at: i64,
    body: Rc<[u8]>,
}

pub async fn get<T: DeserializeOwned>(gateway: &Gateway, url: &Url, max_age: i64) -> Result<T, Refusal> {
    let (kept, now) = (&gateway.provider_documents.0, gateway.now());
    let fresh = kept.borrow().get(url).filter(|fetched| now - fetched.at < max_age).cloned();
    let fetched = match fresh {
        Some(fetched) => fetched,
        None => {
            throttle::provider_fetch(gateway).await?;
            let body = outbound::get(gateway, url, None, REPLY_BYTES).await.map_err(unavailable(PROVIDER))?;
            Fetched { at: now, body: body.into() }
        }
    };
    let document = serde_json::from_slice(&fetched.body).map_err(unavailable(PROVIDER))?;
    kept.borrow_mut().insert(url.clone(), fetched);
    Ok(document)
}
