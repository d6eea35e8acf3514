//! Changes to a site's members and deploy tokens, for the CLI and the console alike.
//!
//! The checks here give clear errors, and keep the audit log from saying that a change was made
//! which could not be. D1 enforces the same rules again as it makes the change.

use shared::{
    access::Role,
    admin_api::{Member, SiteAccess},
    command::{AccessChange, NewToken, Nothing, Operation, Outcome, Status},
    email::Email,
    ids::{SiteName, TokenLabel},
    refusal::{Code, Refusal},
    refuse,
};

use super::{Standing, delivery, permit::in_time};
use crate::{
    control::{
        deploy_tokens::{self, TOKENS_PER_SITE},
        members::{self, MEMBERS_PER_SITE},
        notices::Record,
    },
    gateway::Gateway,
};

/// The tenant is asked only to audit it. While it is down, an owner must still see what there is to revoke.
pub async fn view(gateway: &Gateway, standing: &Standing) -> Result<SiteAccess, Refusal> {
    let permit = standing.permit(gateway, Operation::ViewAccess).await?;
    unless_down(gateway, permit.ask::<Nothing>(gateway, &Nothing {})).await?;
    let site = standing.site();
    Ok(SiteAccess { members: members::list(gateway, site).await?, tokens: deploy_tokens::list(gateway, site).await? })
}

pub async fn unless_down<T>(
    gateway: &Gateway,
    call: impl Future<Output = Result<T, Refusal>>,
) -> Result<Option<T>, Refusal> {
    match in_time(gateway, call).await.transpose() {
        Err(refusal) if refusal.code == Code::Unavailable => Ok(None),
        reply => reply,
    }
}

/// Makes a change, or leaves it waiting for a person. `proposal` runs only once the caller has a permit.
pub async fn request(
    gateway: &Gateway,
    standing: &Standing,
    proposal: impl Future<Output = Result<AccessChange, Refusal>>,
) -> Result<Outcome, Refusal> {
    let permit = standing.permit(gateway, Operation::ChangeAccess).await?;
    let outcome = match proposal.await {
        Ok(change) if change.widens() => permit.ask(gateway, &change).await?,
        // Taking access away waits for no tenant.
        Ok(change) => {
            let message = format!("Done: {}.", change.describe());
            Outcome { status: Status::Done, message, request_id: None, confirm_url: None, access: Some(change) }
        }
        Err(refusal) => return Err(standing.refuse(gateway, Some(Operation::ChangeAccess), refusal).await),
    };
    apply(gateway, standing, outcome).await
}

/// Invites someone, changes their role, or without a role removes them.
pub async fn of_member(
    gateway: &Gateway,
    site: &SiteName,
    email: &str,
    wanted: Option<Role>,
) -> Result<AccessChange, Refusal> {
    let (email, members) = (email.parse::<Email>()?.as_str().to_owned(), members::list(gateway, site).await?);
    let held = members.iter().find(|member| member.email == email).map(|member| member.role);
    let is_other_owner = |member: &Member| member.email != email && member.role == Role::Owner && member.joined;
    match (held, wanted) {
        (None, None) => refuse!(NotFound, "{email} is not a member"),
        (Some(held), Some(wanted)) if held == wanted => refuse!(Conflict, "{email} has the role {held} already"),
        (None, _) if members.len() >= MEMBERS_PER_SITE => {
            refuse!(QuotaExceeded, "a site has at most {MEMBERS_PER_SITE} members")
        }
        (_, Some(role)) if held < wanted => Ok(AccessChange::GrantRole { email, role }),
        _ if members.iter().any(is_other_owner) => Ok(AccessChange::ReduceRole { email, role: wanted }),
        _ => Err(Code::Conflict.because("a site keeps at least one owner. Add another, and let them sign in first")),
    }
}

pub async fn creating(gateway: &Gateway, site: &SiteName, token: NewToken) -> Result<AccessChange, Refusal> {
    let digest = token.digest.as_str();
    if digest.len() != 64 || !digest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
        refuse!(InvalidArgument, "digest is the token's SHA-256, in lower-case hexadecimal");
    }
    if !(1..=NewToken::MAX_DAYS).contains(&token.days) {
        refuse!(InvalidArgument, "a deploy token lasts 1 to {} days", NewToken::MAX_DAYS);
    }
    let tokens = deploy_tokens::list(gateway, site).await?;
    if tokens.iter().filter(|other| other.label != token.label).count() >= TOKENS_PER_SITE {
        refuse!(QuotaExceeded, "a site has at most {TOKENS_PER_SITE} deploy tokens. Revoke one first");
    }
    Ok(AccessChange::CreateToken(token))
}

pub async fn revoking(gateway: &Gateway, site: &SiteName, label: TokenLabel) -> Result<AccessChange, Refusal> {
    if !deploy_tokens::list(gateway, site).await?.iter().any(|token| token.label == label) {
        refuse!(NotFound, "no deploy token has the label {label}");
    }
    Ok(AccessChange::RevokeToken { label })
}

/// `outcome` answers a permit that manages members. Whatever a tenant says in it, it reaches only
/// the site that the permit was for.
pub async fn apply(gateway: &Gateway, standing: &Standing, mut outcome: Outcome) -> Result<Outcome, Refusal> {
    let Some(change) = outcome.access.take() else { return Ok(outcome) };
    let (site, record) = (standing.site(), &Record::new(standing.caller(), &change)?);
    let is_made = match &change {
        AccessChange::CreateSite {} => false,
        AccessChange::GrantRole { email, role } => members::raise(gateway, site, email, *role).await?,
        AccessChange::GrantRoles(invited) => members::raise_each(gateway, site, invited).await.map(|()| true)?,
        AccessChange::ReduceRole { email, role } => members::reduce(gateway, site, email, *role, record).await?,
        AccessChange::CreateToken(token) => deploy_tokens::create(gateway, site, token, standing.actor()).await?,
        AccessChange::RevokeToken { label } => deploy_tokens::revoke(gateway, site, label, record).await?,
    };
    if !is_made {
        let message =
            "the site's members or tokens changed meanwhile, so this was not done. Look at them and ask again";
        let refusal = Code::Conflict.because(format!("{}: {message}", change.describe()));
        // The audit log may say that it was done, so set that right.
        return Err(standing.refuse(gateway, Some(Operation::ChangeAccess), refusal).await);
    }
    if !change.widens() {
        delivery::run(gateway, Some(site)).await;
    }
    Ok(outcome)
}
