//! The signed order for one call, from the private gateway to a tenant.
//!
//! It travels as a compact Ed25519 JWS in the [`GRANT_HEADER`] of a POST whose body is the
//! arguments. The tenant answers 200 with the result, or a [`Refusal`](crate::refusal::Refusal)
//! as JSON under its code's status.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use crate::{
    access::{Channel, Permission, Scope},
    command::Operation,
    digest::Digest,
    ids::{ActorId, RequestId, SiteName, TenantId},
};

pub const GRANT_HEADER: &str = "pressgate-grant";
pub const GRANT_LIFETIME_SECONDS: i64 = 30;

/// `{"alg":"EdDSA","typ":"pressgate-grant+jwt"}`. It is compared, never parsed, so a grant cannot
/// choose its algorithm.
const JWS_HEADER: &str = "eyJhbGciOiJFZERTQSIsInR5cCI6InByZXNzZ2F0ZS1ncmFudCtqd3QifQ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchGrant {
    /// Used once.
    #[serde(rename = "jti")]
    pub id: String,
    /// The gateway's origin, where people confirm requests.
    #[serde(rename = "iss")]
    pub issuer: String,
    #[serde(rename = "aud")]
    pub tenant: TenantId,
    /// In seconds since the Unix epoch.
    #[serde(rename = "exp")]
    pub expires: i64,
    pub site: SiteName,
    pub caller: Caller,
    pub permission: Permission,
    pub scope: Scope,
    pub operation: Operation,
    pub arguments: Digest,
    /// Set when a person answers a request. `operation` is then that of the stored command, and
    /// the arguments are a [`Decision`](crate::command::Decision).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decides: Option<RequestId>,
}

/// Who is calling, as the gateway established it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub actor: ActorId,
    /// A person's address or a deploy token's label, for other people to read.
    pub name: String,
    /// The name that the OAuth client gave itself.
    pub client: String,
    pub channel: Channel,
}

impl Caller {
    /// Either is enough: an address can change, and so does an id when a backup is restored elsewhere.
    pub fn is_same_person(&self, actor: &ActorId, name: &str) -> bool {
        self.actor == *actor || self.name == name
    }
}

impl DispatchGrant {
    /// Encodes the grant as a compact JWS, with `sign` making the Ed25519 signature.
    pub fn encode<S: AsRef<[u8]>>(&self, sign: impl FnOnce(&[u8]) -> S) -> serde_json::Result<String> {
        let mut jws = format!("{JWS_HEADER}.");
        URL_SAFE_NO_PAD.encode_string(serde_json::to_vec(self)?, &mut jws);
        let signature = sign(jws.as_bytes());
        jws.push('.');
        URL_SAFE_NO_PAD.encode_string(signature, &mut jws);
        Ok(jws)
    }

    /// Decodes a compact JWS, but only after `is_signed(message, signature)` has accepted it.
    pub fn decode(jws: &str, is_signed: impl FnOnce(&[u8], &[u8]) -> bool) -> Option<Self> {
        let (message, signature) = jws.rsplit_once('.')?;
        let claims = message.strip_prefix(JWS_HEADER)?.strip_prefix('.')?;
        if !is_signed(message.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).ok()?) {
            return None;
        }
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(claims).ok()?).ok()
    }
}

#[test]
fn the_fixed_header_names_ed25519() {
    let header = URL_SAFE_NO_PAD.decode(JWS_HEADER).unwrap();
    assert_eq!(header, br#"{"alg":"EdDSA","typ":"pressgate-grant+jwt"}"#);
}
