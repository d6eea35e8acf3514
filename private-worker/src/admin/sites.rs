//! Listing and making sites and tenants.

use shared::{
    access::{Role, Scope},
    admin_api::{NewSite, SiteEntry, SiteList, TenantState},
    command::AccessChange,
    ids::{SiteName, TenantId},
    refusal::Refusal,
    refuse,
};

use super::{Bearer, bearer, body};
use crate::{
    authority::{Connection, delivery},
    control::{
        notices::Record,
        sites::{self, SITES_PER_TENANT, Site},
    },
    gateway::Gateway,
    web::{Request, Response},
};

pub async fn list(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let entry = |site: Site, role| SiteEntry { name: site.name, tenant: site.tenant, role };
    let list = match bearer(gateway, request, None).await? {
        Bearer::DeployToken(token) => {
            SiteList { caller: token.label.to_string(), sites: vec![entry(token.site, None)] }
        }
        Bearer::Login(connection) => {
            let seats = sites::seats_of(gateway, &connection.person.id).await?;
            let sites = seats.into_iter().map(|seat| entry(seat.site, Some(seat.role))).collect();
            SiteList { caller: connection.person.email.as_str().to_owned(), sites }
        }
    };
    Response::json(200, &list)
}

pub async fn create(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    let connection = administrator(gateway, request).await?;
    let (person, record) = (&connection.person, Record::new(&connection.caller(), &AccessChange::CreateSite {})?);
    let NewSite { name, tenant } = body(request).await?;
    let tenant = tenant.map_or_else(|| name.as_str().parse(), Ok)?;
    let seats = sites::seats_of(gateway, &person.id).await?;
    let owns_part = seats.iter().any(|seat| seat.site.tenant == tenant && seat.role == Role::Owner);
    if !owns_part && !person.is_first_owner(gateway) {
        refuse!(Forbidden, "you own no site of the tenant {tenant}. Name a tenant of yours, or ask the first owner");
    }
    if name == SiteName::default_site() && !person.is_first_owner(gateway) {
        refuse!(Forbidden, "only the installation's first owner can make the site named {name}");
    }
    if !sites::create(gateway, &name, &tenant, person, &record).await? {
        refuse!(Conflict, "the name {name} is taken, or the tenant has its {SITES_PER_TENANT} sites");
    }
    delivery::run(gateway, Some(&name)).await;
    Response::json(200, &SiteEntry { name, tenant, role: Some(Role::Owner) })
}

pub async fn set_tenant_state(
    gateway: &Gateway,
    request: &Request<'_>,
    tenant: &TenantId,
) -> Result<Response, Refusal> {
    if !administrator(gateway, request).await?.person.is_first_owner(gateway) {
        refuse!(Forbidden, "only the installation's first owner can say whether a tenant is ready");
    }
    let state: TenantState = body(request).await?;
    if !sites::set_ready(gateway, tenant, state.ready).await? {
        refuse!(NotFound, "there is no tenant named {tenant}. Make its first site");
    }
    Response::json(200, &state)
}

async fn administrator(gateway: &Gateway, request: &Request<'_>) -> Result<Connection, Refusal> {
    match bearer(gateway, request, None).await? {
        Bearer::Login(connection) if connection.scopes.contains(Scope::Admin) => Ok(connection),
        _ => refuse!(Forbidden, "this needs an owner's login with the scope {}", Scope::Admin),
    }
}
