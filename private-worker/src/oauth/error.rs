//! OAuth's own errors.

use serde_json::json;
use shared::refusal::{Code, Refusal};

use crate::web::Response;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorKind {
    AccessDenied,
    InvalidClient,
    InvalidClientMetadata,
    InvalidGrant,
    InvalidRedirectUri,
    InvalidRequest,
    InvalidScope,
    InvalidTarget,
    TemporarilyUnavailable,
    TooManyRequests,
    UnsupportedGrantType,
    UnsupportedResponseType,
}

impl ErrorKind {
    pub fn because(self, description: impl Into<String>) -> OAuthError {
        OAuthError { kind: self, description: description.into() }
    }
}

#[derive(Debug)]
pub struct OAuthError {
    pub kind: ErrorKind,
    pub description: String,
}

impl From<Refusal> for OAuthError {
    /// An outage must never look like `invalid_grant`, on which a client throws its tokens away.
    fn from(refusal: Refusal) -> Self {
        match refusal.code {
            Code::Unavailable => ErrorKind::TemporarilyUnavailable.because(refusal.message),
            Code::QuotaExceeded => ErrorKind::TooManyRequests.because(refusal.message),
            _ => ErrorKind::InvalidRequest.because(refusal.message),
        }
    }
}

impl From<OAuthError> for Response {
    fn from(OAuthError { kind, description }: OAuthError) -> Self {
        let body = json!({"error": <&str>::from(kind), "error_description": description}).to_string();
        let response = match kind {
            ErrorKind::InvalidClient => {
                Self::json_text(401, body).with("www-authenticate", r#"Basic realm="Pressgate""#)
            }
            ErrorKind::TemporarilyUnavailable => Self::json_text(503, body),
            ErrorKind::TooManyRequests => Self::json_text(429, body).with("retry-after", "60"),
            _ => Self::json_text(400, body),
        };
        response.refused(kind.into())
    }
}
