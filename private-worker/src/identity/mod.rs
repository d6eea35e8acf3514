//! Who a person is, according to the installation's identity provider.

mod access;
pub mod callback;
mod code_flow;
mod documents;
mod jwt;
mod oauth2;
mod oidc;
mod ring_provider;
pub mod sign_in;
pub mod sign_out;
mod visitor;

use serde_json::Value;
use shared::email::Email;

pub use self::{
    access::Access, code_flow::Registration, documents::PublishedDocuments, oauth2::OAuth2, oidc::Oidc,
    visitor::Visitor,
};

/// How the provider is named when it fails.
const PROVIDER: &str = "the identity provider";
const REPLY_BYTES: usize = 1024 * 1024;

pub enum Provider {
    Oidc(Oidc),
    OAuth2(Box<OAuth2>),
    Access(Access),
}

/// A person is an issuer and a subject. Addresses only claim invitations.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub verified_emails: Vec<Email>,
}

/// The `email` of a provider's JSON object, if the object also says that it is verified.
fn verified_email(object: &Value) -> Option<Email> {
    // Some providers write the flag as text.
    let is_true = |flag: &str| object[flag] == true || object[flag] == "true";
    // OIDC's name for it, GitHub's and Microsoft Entra's.
    let is_verified = ["email_verified", "verified", "xms_edov"].into_iter().any(is_true);
    object["email"].as_str().filter(|_| is_verified)?.parse().ok()
}
