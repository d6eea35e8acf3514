//! A signed-in member's request to one site.

use serde::{Serialize, de::DeserializeOwned};
use shared::{command::Operation, ids::SiteName, refusal::Refusal};

use super::{Frame, Link, Section, frame::Place, page::refusal_page_in};
use crate::{
    authority::Standing,
    gateway::Gateway,
    identity::{Visitor, sign_in},
    web::{Parameters, Request, Response},
};

pub struct Visit<'a> {
    pub gateway: &'a Gateway,
    request: &'a Request<'a>,
    pub visitor: Visitor,
    pub standing: Standing,
    /// The query, or a form that has been shown to come from this sign-in.
    pub given: Parameters,
}

impl<'a> Visit<'a> {
    /// Reloads the visitor's role. Absent if they have yet to sign in.
    pub async fn begin(
        gateway: &'a Gateway,
        request: &'a Request<'a>,
        site: &SiteName,
    ) -> Result<Option<Self>, Refusal> {
        let (visitor, given) = if request.method == "POST" {
            Visitor::with_form(gateway, request).await?
        } else {
            let Some(visitor) = Visitor::recognize(gateway, request).await? else { return Ok(None) };
            (visitor, request.query())
        };
        let standing = Standing::in_browser(gateway, &visitor.person, site).await?;
        Ok(Some(Self { gateway, request, visitor, standing, given }))
    }

    pub async fn ask<T: DeserializeOwned>(
        &self,
        operation: Operation,
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        self.standing.permit(self.gateway, operation).await?.ask(self.gateway, arguments).await
    }

    /// Whether a button for this would work. It decides only what is drawn.
    pub fn offers(&self, operation: Operation, disabled: &[Operation]) -> bool {
        self.standing.may(operation) && !disabled.contains(&operation)
    }

    pub fn frame(&self, section: Section) -> Result<Frame<'_>, Refusal> {
        let place =
            Place { site: self.standing.site(), section, sees_activity: self.standing.may(Operation::ReadAudit) };
        Ok(Frame { place: Some(place), ..Frame::signed_in(self.gateway, self.request, &self.visitor)? })
    }

    /// A member who is refused keeps the site's navigation.
    pub fn refusal_page(&self, section: Section, refusal: &Refusal) -> Result<Response, Refusal> {
        let is_open = section != Section::Activity || self.standing.may(Operation::ReadAudit);
        let section = if is_open { section } else { Section::Inbox };
        let frame = self.frame(section)?;
        let link = Link { url: frame.base() + section.path(), text: format!("Back to {section}") };
        Ok(refusal_page_in(frame, refusal, &link))
    }

    /// Redirects to a path below the site's.
    pub fn go_to(&self, path: &str) -> Response {
        sign_in::go_back(self.gateway, &format!("/sites/{}{path}", self.standing.site()))
    }
}
