//! Every call that can be made to a provider, and what its answer means.

use jiff::SignedDuration;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use shared::{
    email::{Email, without_addresses},
    refusal::{Code, Refusal},
};

use super::{Method, Request, Response};
use crate::Config;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'@').remove(b'.').remove(b'-').remove(b'_');

/// The allowlist. Nothing else can be called, so nothing can list recipients, delete, or send at once.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Lists,
    ListsOfContact(Email),
    ManageContact { list: u64 },
    CreateDraft,
    ReadDraft(u64),
    SetContent(u64),
    Schedule(u64),
    CancelSchedule(u64),
    ChatCompletion,
}

impl Route {
    /// Mailjet's largest page. Unless asked for more, it gives ten rows.
    pub const MOST_LISTS: usize = 1_000;

    /// The method, the path, and the one status that means success.
    fn contract(&self) -> (Method, String, u16) {
        use Method::{Delete, Get, Post};
        match self {
            Self::Lists => (Get, format!("/v3/REST/contactslist?Limit={}", Self::MOST_LISTS), 200),
            Self::ListsOfContact(email) => {
                let email = utf8_percent_encode(email.as_str(), ESCAPED_IN_A_PATH);
                (Get, format!("/v3/REST/contact/{email}/getcontactslists?Limit={}", Self::MOST_LISTS), 200)
            }
            Self::ManageContact { list } => (Post, format!("/v3/REST/contactslist/{list}/managecontact"), 201),
            Self::CreateDraft => (Post, "/v3/REST/campaigndraft".to_owned(), 201),
            Self::ReadDraft(id) => (Get, format!("/v3/REST/campaigndraft/{id}"), 200),
            Self::SetContent(id) => (Post, format!("/v3/REST/campaigndraft/{id}/detailcontent"), 201),
            Self::Schedule(id) => (Post, format!("/v3/REST/campaigndraft/{id}/schedule"), 201),
            Self::CancelSchedule(id) => (Delete, format!("/v3/REST/campaigndraft/{id}/schedule"), 204),
            Self::ChatCompletion => (Post, "/chat/completions".to_owned(), 200),
        }
    }

    fn provider(&self) -> &'static str {
        if *self == Self::ChatCompletion { "the model provider" } else { "Mailjet" }
    }

    pub fn unanswered(&self) -> Failure {
        Failure::new(Effect::Unknown, Code::Unavailable, format!("{} did not answer", self.provider()))
    }

    pub fn malformed(&self) -> Failure {
        let message = format!("{} answered with a body that is malformed or over 1 MiB", self.provider());
        Failure::new(Effect::Unknown, Code::UpstreamContractError, message)
    }

    fn read(&self, Response { status, body }: Response) -> Result<Value, Failure> {
        let json = body.and_then(|body| serde_json::from_slice::<Value>(&body).ok());
        if status == self.contract().2 {
            return if status == 204 { Ok(Value::Null) } else { json.ok_or_else(|| self.malformed()) };
        }
        let (effect, code, cause) = match (status, self) {
            (429, _) => (Effect::Deferred, Code::Unavailable, ": too many calls".to_owned()),
            (500.., _) => (Effect::Unknown, Code::Unavailable, String::new()),
            (401 | 403, Self::ChatCompletion) => {
                (Effect::Declined, Code::Unavailable, ": it refuses the key".to_owned())
            }
            (401 | 403, _) => (Effect::Declined, Code::EmailProviderInvalid, ": it refuses the keys".to_owned()),
            (404, Self::ManageContact { .. }) => {
                (Effect::Declined, Code::EmailTargetInvalid, ": it has no list with that id".to_owned())
            }
            // Its reason, such as a sender that is not validated, is all that an owner has to go on.
            (400, Self::CreateDraft | Self::Schedule(_)) => {
                let reason = json.as_ref().and_then(|json| json["ErrorMessage"].as_str()).unwrap_or_default();
                (Effect::Declined, Code::EmailChannelInvalid, format!(": {:.200}", without_addresses(reason)))
            }
            // Mailjet documents only these. Another may be a proxy's, sent after the call went through.
            (400 | 404 | 405, _) => (Effect::Declined, Code::UpstreamContractError, String::new()),
            _ => (Effect::Unknown, Code::UpstreamContractError, String::new()),
        };
        let message = format!("{} answered {status}{cause}", self.provider());
        Err(Failure { status: Some(status), ..Failure::new(effect, code, message) })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub route: Route,
    pub body: Option<Value>,
}

impl From<Route> for Call {
    fn from(route: Route) -> Self {
        Self { route, body: None }
    }
}

impl Call {
    pub fn writes(&self) -> bool {
        self.route.contract().0 != Method::Get
    }

    /// Sends it once.
    pub async fn send(&self, config: &Config, timeout: SignedDuration) -> Result<Value, Failure> {
        let providers = &config.providers;
        let account = if self.route == Route::ChatCompletion { providers.model() } else { providers.mailjet() }?;
        let (method, path, _) = self.route.contract();
        let authorization = account.authorization.clone().map(|value| ("authorization", value));
        let content_type = self.body.as_ref().map(|_| ("content-type", "application/json".to_owned()));
        let request = Request {
            method,
            url: format!("{}{path}", account.url),
            headers: authorization.into_iter().chain(content_type).collect(),
            body: self.body.as_ref().map(Value::to_string),
            timeout,
            reads_body: true,
        };
        self.route.read(config.courier.send(request).await.ok_or_else(|| self.route.unanswered())?)
    }
}

/// It never holds a URL, a key or an address.
#[derive(Clone, Debug)]
pub struct Failure {
    pub effect: Effect,
    pub refusal: Refusal,
    pub status: Option<u16>,
}

/// What the provider did with a call that failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Nothing, and it would do nothing again.
    Declined,
    /// Nothing, for now.
    Deferred,
    /// It may have carried it out.
    Unknown,
}

impl Failure {
    pub fn new(effect: Effect, code: Code, message: impl Into<String>) -> Self {
        Self { effect, refusal: code.because(message), status: None }
    }
}

/// The call was never made.
impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self { effect: Effect::Declined, refusal, status: None }
    }
}
