//! What every page shares: its headers, its stylesheet, and the way it says no.

use std::sync::LazyLock;

use askama::Template;
use shared::{
    digest::Digest,
    refusal::{Code, Refusal},
    refuse,
};

use super::Frame;
use crate::{
    gateway::{Gateway, unavailable},
    identity::sign_in,
    platform::Fault,
    web::{Request, Response},
};

const STYLESHEET: &str =
    concat!(include_str!("../../templates/console.css"), include_str!("../../templates/reading.css"));
pub(super) static STYLESHEET_DIGEST: LazyLock<Digest> = LazyLock::new(|| Digest::of(STYLESHEET));
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

pub enum Forms {
    StayHere,
    /// Browsers apply `form-action` to each redirect that follows a form, and providers and clients
    /// redirect onward to hosts that we cannot know. So such a page goes without it.
    LeadElsewhere,
}

pub fn render(status: u16, page: &impl Template, forms: Forms) -> Result<Response, Refusal> {
    let html = page.render().map_err(|error| unavailable("this page")(Fault(error.to_string())))?;
    let policy = match forms {
        Forms::StayHere => format!("{POLICY}; form-action 'self'"),
        Forms::LeadElsewhere => POLICY.to_owned(),
    };
    Ok(Response::uncached(status, "text/html; charset=utf-8", html)
        .with("content-security-policy", policy)
        .with("x-frame-options", "DENY")
        .with("x-content-type-options", "nosniff")
        // Under `no-referrer`, browsers would send our own forms with `Origin: null`.
        .with("referrer-policy", "same-origin"))
}

pub fn stylesheet() -> Response {
    Response { body: STYLESHEET.to_owned(), ..Response::empty(200) }
        .with("content-type", "text/css; charset=utf-8")
        .with("cache-control", "public, max-age=31536000, immutable")
}

/// Refuses a form from another site, and sends a browser that came by another of loopback's names
/// to the one that has its cookies.
pub fn keep_to_origin(gateway: &Gateway, request: &Request<'_>) -> Result<Option<Response>, Refusal> {
    let origin = &gateway.config.origin;
    if request.method != "POST" {
        let is_alias = request.spelling_of(origin) != origin.as_str();
        return Ok(is_alias.then(|| sign_in::go_back(gateway, request.target)));
    }
    if request.header("origin").is_some_and(|sender| sender != origin.as_str())
        || request.header("sec-fetch-site").is_some_and(|site| site != "same-origin")
    {
        refuse!(Forbidden, "this form can be sent only from a page at {origin}");
    }
    Ok(None)
}

pub struct Link {
    pub url: String,
    pub text: String,
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct RefusalPage<'a> {
    frame: Frame<'a>,
    refusal: &'a Refusal,
    link: &'a Link,
}

impl RefusalPage<'_> {
    fn heading(&self) -> &'static str {
        match self.refusal.code {
            Code::Unauthenticated => "You are not signed in",
            Code::Forbidden => "This is not allowed",
            Code::NotFound => "Nothing is here",
            Code::Conflict => "Something is in the way",
            Code::Unavailable | Code::QuotaExceeded => "Try again soon",
            _ => "That didn’t work",
        }
    }
}

pub fn refusal_page(gateway: &Gateway, refusal: &Refusal) -> Response {
    refusal_page_with(gateway, refusal, &Link { url: "/".to_owned(), text: "Go to the start page".to_owned() })
}

pub fn refusal_page_with(gateway: &Gateway, refusal: &Refusal, link: &Link) -> Response {
    refusal_page_in(Frame::anonymous(gateway, "/"), refusal, link)
}

pub(super) fn refusal_page_in(frame: Frame<'_>, refusal: &Refusal, link: &Link) -> Response {
    let response = render(refusal.code.http_status(), &RefusalPage { frame, refusal, link }, Forms::StayHere);
    response.unwrap_or_else(|_| Response::refusal(refusal)).refused(refusal.code.into())
}
