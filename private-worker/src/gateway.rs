//! What an isolate keeps from one request to the next. None of it says what a caller may do.

use std::cell::Cell;

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::Serialize;
use shared::refusal::{Code, Refusal};

use crate::{
    config::Config,
    identity::PublishedDocuments,
    platform::{Fault, Platform},
    seal::Sealed,
    throttle::Tallies,
};

pub struct Gateway {
    pub config: Config,
    pub platform: Platform,
    pub provider_documents: PublishedDocuments,
    pub tallies: Tallies,
    instance: String,
    serials: Cell<u64>,
}

impl Gateway {
    pub fn new(config: Config, platform: Platform) -> Result<Self, Fault> {
        let instance = URL_SAFE_NO_PAD.encode(&platform.system.random()?[..12]);
        Ok(Self {
            config,
            platform,
            provider_documents: PublishedDocuments::default(),
            tallies: Tallies::default(),
            instance,
            serials: Cell::new(0),
        })
    }

    /// In seconds since the Unix epoch.
    pub fn now(&self) -> i64 {
        self.platform.system.now().as_second()
    }

    /// 256 random bits in base64url.
    pub fn secret(&self) -> Result<String, Refusal> {
        self.platform.system.random().map(|bytes| URL_SAFE_NO_PAD.encode(bytes)).map_err(unavailable("randomness"))
    }

    /// An id that no one can guess, marked with its kind.
    pub fn random_id(&self, kind: &str) -> Result<String, Refusal> {
        Ok(format!("{kind}_{:.22}", self.secret()?))
    }

    /// An id that is unique and sorts by time, but is no secret.
    pub fn serial(&self, now: i64) -> String {
        let count = self.serials.replace(self.serials.get() + 1);
        format!("{now:09x}-{}-{count:08x}", self.instance)
    }

    pub fn seal<T: Sealed>(&self, contents: &T, expires_at: i64) -> Result<String, Refusal> {
        self.config.token_keys.seal(contents, expires_at).map_err(unavailable("sealing"))
    }

    pub fn open<T: Sealed>(&self, token: &str) -> Option<T> {
        self.config.token_keys.open(token, self.now())
    }
}

/// Logs why a part of the system failed, and tells the caller only which part.
pub fn unavailable<E: Into<Fault>>(part: &'static str) -> impl FnOnce(E) -> Refusal {
    move |fault| {
        tracing::error!(part, cause = fault.into().0);
        Code::Unavailable.because(format!("{part} failed. Try again in a moment"))
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String, Refusal> {
    serde_json::to_string(value).map_err(unavailable("encoding"))
}

impl From<serde_json::Error> for Fault {
    /// The error's own text can quote what was being parsed.
    fn from(error: serde_json::Error) -> Self {
        Self(format!("JSON {:?} error at line {}, column {}", error.classify(), error.line(), error.column()))
    }
}
