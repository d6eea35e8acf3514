//! A request whose headers and body are read only when asked for.

use async_trait::async_trait;
use cookie::Cookie;
use shared::{
    refusal::{Code, Refusal},
    refuse,
};

use super::{Origin, Parameters};

const FORM_BYTES: usize = 32 * 1024;

#[async_trait(?Send)]
pub trait Incoming {
    /// `name` is in lower case.
    fn header(&self, name: &str) -> Option<String>;
    /// Stops reading once the body exceeds `max_bytes`.
    async fn body(&self, max_bytes: usize) -> Result<Vec<u8>, BodyError>;
}

#[derive(Debug)]
pub enum BodyError {
    TooLarge { max_bytes: usize },
    Interrupted,
}

impl From<BodyError> for Refusal {
    fn from(error: BodyError) -> Self {
        Code::InvalidArgument.because(match error {
            BodyError::TooLarge { max_bytes } => format!("the request exceeds {} KiB", max_bytes / 1024),
            BodyError::Interrupted => "the request's body broke off".to_owned(),
        })
    }
}

pub struct Request<'a> {
    pub method: &'a str,
    origin: &'a str,
    /// The path with its query.
    pub target: &'a str,
    incoming: &'a dyn Incoming,
}

impl<'a> Request<'a> {
    /// `url` is absolute, and already normalized by the runtime.
    pub fn new(method: &'a str, url: &'a str, incoming: &'a dyn Incoming) -> Self {
        let path_start = url.match_indices('/').nth(2).map_or(url.len(), |(index, _)| index);
        let (origin, target) = url.split_at(path_start);
        Self { method, origin, target, incoming }
    }

    pub fn path(&self) -> &'a str {
        self.target.split_once('?').map_or(self.target, |(path, _)| path)
    }

    pub fn query(&self) -> Parameters {
        Parameters::from_form(self.target.split_once('?').map_or("", |(_, query)| query).as_bytes())
    }

    /// The gateway's origin as this client spells it. It never repeats a host that isn't ours.
    pub fn spelling_of<'b>(&'b self, origin: &'b Origin) -> &'b str {
        if origin.has_alias(self.origin) { self.origin } else { origin.as_str() }
    }

    pub fn lacks_tls_of(&self, origin: &Origin) -> bool {
        origin.is_stripped_to(self.origin)
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.incoming.header(name)
    }

    /// What follows `scheme` in the `Authorization` header.
    pub fn credentials(&self, scheme: &str) -> Option<String> {
        let header = self.header("authorization")?;
        let (stated, credentials) = header.split_once(' ')?;
        stated.eq_ignore_ascii_case(scheme).then(|| credentials.trim().to_owned())
    }

    pub fn cookie(&self, origin: &Origin, name: &str) -> Option<String> {
        self.cookies(origin).find(|(found, _)| found == name).map(|(_, value)| value)
    }

    /// The names and values of this gateway's cookies.
    pub fn cookies(&self, origin: &Origin) -> impl Iterator<Item = (String, String)> {
        let prefix = origin.cookie_name("");
        let all = Cookie::split_parse(self.header("cookie").unwrap_or_default()).flatten();
        all.filter_map(move |cookie| Some((cookie.name().strip_prefix(&prefix)?.to_owned(), cookie.value().to_owned())))
    }

    pub async fn body(&self, max_bytes: usize) -> Result<Vec<u8>, BodyError> {
        self.incoming.body(max_bytes).await
    }

    pub async fn text(&self, max_bytes: usize) -> Result<String, Refusal> {
        String::from_utf8(self.body(max_bytes).await?)
            .map_err(|_| Code::InvalidArgument.because("the request's body must be UTF-8"))
    }

    /// A form of one of our own pages.
    pub async fn form(&self) -> Result<Parameters, Refusal> {
        self.fields().await?.unambiguous()
    }

    /// Some OAuth clients send their form as JSON, under any content type.
    pub async fn fields(&self) -> Result<Parameters, Refusal> {
        let body = self.body(FORM_BYTES).await?;
        if body.starts_with(b"--") {
            refuse!(InvalidArgument, "send the form as application/x-www-form-urlencoded, not as multipart");
        }
        Ok(Parameters::from_json(&body).unwrap_or_else(|| Parameters::from_form(&body)))
    }
}
