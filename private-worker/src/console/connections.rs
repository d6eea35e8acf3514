//! A person's connected clients, and `POST /disconnect`, which revokes one.

use shared::{access::Scope, refusal::Refusal};

use crate::{
    control::grants,
    gateway::Gateway,
    identity::{Visitor, sign_in},
    web::{Request, Response},
};

pub async fn disconnect(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let (visitor, form) = Visitor::with_form(gateway, request).await?;
    grants::revoke(gateway, form.require("grant")?, &visitor.person.id).await?;
    Ok(sign_in::go_back(gateway, sign_in::return_path(&form)))
}

/// A word for the scope, and what it lets a client do.
pub fn describe_scope(scope: &Scope) -> (&'static str, &'static str) {
    match scope {
        Scope::Read => ("Read", "Search and read pages, drafts included."),
        Scope::Write => ("Edit", "Make and change drafts. Nothing goes live."),
        Scope::Publish => ("Publish", "Review, publish and unpublish, as the site’s policy allows."),
        Scope::Audience => ("Reach readers", "Send newsletters and handle readers’ data, on a site that has them."),
        Scope::Admin => ("Administer", "Import and export, and manage policy, members and deploy tokens."),
    }
}
