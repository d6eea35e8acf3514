//! Every endpoint, and the way from a request to its response and its line in the log.

use shared::{
    command::Operation,
    ids::{SiteName, TenantId, TokenLabel},
    mcp::CORS_ALLOWED_HEADERS,
    refusal::{Code, Refusal},
    refuse,
};

use crate::{
    admin,
    console::{self, SiteRoute},
    gateway::Gateway,
    health, identity, mcp,
    oauth::{self, Resource},
    throttle,
    web::{Request, Response, Trace},
};

/// A new variant fails the access matrix's test until it has a row there.
#[derive(Debug, strum::IntoStaticStr, strum::EnumDiscriminants)]
#[strum(serialize_all = "snake_case")]
#[strum_discriminants(name(RouteName), derive(strum::VariantArray))]
pub enum Route {
    Health,
    ResourceMetadata(Resource),
    ServerMetadata,
    Register,
    Token,
    Revoke,
    Mcp(Resource),

    Stylesheet,
    Home,
    SignIn,
    Callback,
    SignOut,
    Authorize,
    Consent,
    Disconnect,
    Console(SiteName, SiteRoute),

    ListSites,
    CreateSite,
    SetTenantState(TenantId),
    ViewAccess(SiteName),
    SetMember(SiteName),
    CreateToken(SiteName),
    RevokeToken(SiteName, TokenLabel),
    Command(SiteName, Operation),
}

/// Who a route is for, which decides how it is guarded and how it says no.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    /// OAuth and MCP clients, those in web pages too. No cookie counts here.
    Clients,
    Browsers,
    Cli,
}

impl Route {
    pub fn find(method: &str, path: &str) -> Option<Self> {
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        Some(match (if method == "HEAD" { "GET" } else { method }, &segments[..]) {
            (_, ["mcp"] | ["sites", _, "mcp"]) => Self::Mcp(Resource::at(&segments)?),
            ("GET", ["health"]) => Self::Health,
            ("GET", [".well-known", "oauth-protected-resource", rest @ ..]) => {
                Self::ResourceMetadata(Resource::at(rest)?)
            }
            ("GET", [".well-known", "oauth-authorization-server", rest @ ..]) => {
                Resource::at(rest).map(|_| Self::ServerMetadata)?
            }
            ("POST", ["register"]) => Self::Register,
            ("POST", ["token"]) => Self::Token,
            ("POST", ["revoke"]) => Self::Revoke,

            ("GET", ["console.css"]) => Self::Stylesheet,
            ("GET", []) => Self::Home,
            ("POST", ["sign-in"]) => Self::SignIn,
            ("GET", ["callback"]) => Self::Callback,
            ("POST", ["sign-out"]) => Self::SignOut,
            ("GET", ["authorize"]) => Self::Authorize,
            ("POST", ["authorize"]) => Self::Consent,
            ("POST", ["disconnect"]) => Self::Disconnect,
            (method, ["sites", site, rest @ ..]) => Self::Console(site.parse().ok()?, SiteRoute::find(method, rest)?),

            ("GET", ["admin", "sites"]) => Self::ListSites,
            ("POST", ["admin", "sites"]) => Self::CreateSite,
            ("POST", ["admin", "tenants", tenant]) => Self::SetTenantState(tenant.parse().ok()?),
            ("GET", ["admin", "sites", site, "access"]) => Self::ViewAccess(site.parse().ok()?),
            ("POST", ["admin", "sites", site, "members"]) => Self::SetMember(site.parse().ok()?),
            ("POST", ["admin", "sites", site, "tokens"]) => Self::CreateToken(site.parse().ok()?),
            ("DELETE", ["admin", "sites", site, "tokens", label]) => {
                Self::RevokeToken(site.parse().ok()?, label.parse().ok()?)
            }
            ("POST", ["admin", "sites", site, "commands", operation]) => {
                Self::Command(site.parse().ok()?, operation.parse().ok()?)
            }
            _ => return None,
        })
    }

    pub fn name(&self) -> &'static str {
        if let Self::Console(_, route) = self { route.into() } else { self.into() }
    }

    fn audience(&self) -> Audience {
        use RouteName::*;
        match self.into() {
            Health | ResourceMetadata | ServerMetadata | Register | Token | Revoke | Mcp => Audience::Clients,
            Stylesheet | Home | SignIn | Callback | SignOut | Authorize | Consent | Disconnect | Console => {
                Audience::Browsers
            }
            ListSites | CreateSite | SetTenantState | ViewAccess | SetMember | CreateToken | RevokeToken | Command => {
                Audience::Cli
            }
        }
    }

    async fn handle(&self, gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
        match self {
            Self::Health => health::get(gateway, request).await,
            Self::ResourceMetadata(resource) => oauth::metadata::of_resource(gateway, request, resource),
            Self::ServerMetadata => oauth::metadata::of_server(gateway),
            Self::Register => Ok(oauth::register::post(gateway, request).await.unwrap_or_else(Response::from)),
            Self::Token => Ok(oauth::token::post(gateway, request).await.unwrap_or_else(Response::from)),
            Self::Revoke => Ok(oauth::revoke::post(gateway, request).await.unwrap_or_else(Response::from)),
            Self::Mcp(endpoint) => Ok(mcp::serve(gateway, request, endpoint).await),

            Self::Stylesheet => Ok(console::stylesheet()),
            Self::Home => console::home::get(gateway, request).await,
            Self::SignIn => identity::sign_in::post(gateway, request).await,
            Self::Callback => identity::callback::get(gateway, request).await,
            Self::SignOut => identity::sign_out::post(gateway, request).await,
            Self::Authorize => oauth::authorize::get(gateway, request).await,
            Self::Consent => oauth::consent::post(gateway, request).await,
            Self::Disconnect => console::connections::disconnect(gateway, request).await,
            Self::Console(site, route) => route.handle(gateway, request, site).await,

            Self::ListSites => admin::sites::list(gateway, request).await,
            Self::CreateSite => admin::sites::create(gateway, request).await,
            Self::SetTenantState(tenant) => admin::sites::set_tenant_state(gateway, request, tenant).await,
            Self::ViewAccess(site) => admin::access::view(gateway, request, site).await,
            Self::SetMember(site) => admin::access::set_member(gateway, request, site).await,
            Self::CreateToken(site) => admin::access::create_token(gateway, request, site).await,
            Self::RevokeToken(site, label) => admin::access::revoke_token(gateway, request, site, label).await,
            Self::Command(site, operation) => admin::command::post(gateway, request, site, *operation).await,
        }
    }

    async fn respond(&self, gateway: &Gateway, request: &Request<'_>) -> Response {
        let audience = self.audience();
        let answer = async {
            // A token that has travelled in the clear is one to revoke (RFC 7009).
            if request.lacks_tls_of(&gateway.config.origin) && !matches!(self, Self::Revoke) {
                if audience == Audience::Browsers && request.method != "POST" {
                    return Ok(identity::sign_in::go_back(gateway, request.target));
                }
                refuse!(Forbidden, "this gateway answers only at {}", gateway.config.origin);
            }
            if audience == Audience::Browsers
                && let Some(elsewhere) = console::keep_to_origin(gateway, request)?
            {
                return Ok(elsewhere);
            }
            // Every other page leaves D1 alone until it has recognized its visitor, who is counted then.
            if matches!(self, Self::SignIn | Self::Callback | Self::Authorize) {
                throttle::by_address(gateway, request, self.name()).await?;
            }
            self.handle(gateway, request).await
        };
        match (audience, answer.await) {
            (Audience::Clients, answer) => open_to_pages(answer.unwrap_or_else(|refusal| Response::refusal(&refusal))),
            (Audience::Browsers, Err(refusal)) => console::refusal_page(gateway, &refusal),
            (Audience::Cli, Err(refusal)) => admin::refuse(gateway, request, &refusal),
            (_, Ok(response)) => response,
        }
    }
}

pub async fn respond(gateway: &Gateway, request: &Request<'_>) -> Response {
    let started = gateway.platform.system.now();
    let route = Route::find(request.method, request.path()).filter(|_| request.method != "OPTIONS");
    let response = match &route {
        Some(route) => route.respond(gateway, request).await,
        None => unrouted(gateway, request),
    };

    let request_id = gateway.serial(started.as_second());
    let duration_ms = gateway.platform.system.now().as_millisecond() - started.as_millisecond();
    let commanded = if let Some(Route::Command(_, operation)) = route { Some(operation) } else { None };
    let untraced = [Trace::default()];
    for Trace { operation, code } in if response.traces.is_empty() { &untraced } else { &response.traces[..] } {
        tracing::info!(
            request_id,
            route = route.as_ref().map(Route::name),
            tool = operation.or(commanded).map(<&str>::from),
            status = response.status,
            outcome = if code.is_some() || response.status >= 400 { "refused" } else { "ok" },
            code,
            duration_ms,
        );
    }
    response
}

/// A preflight, a wrong method, or no such path.
fn unrouted(gateway: &Gateway, request: &Request<'_>) -> Response {
    let (methods, routes): (Vec<_>, Vec<_>) = ["GET", "POST", "DELETE"]
        .into_iter()
        .filter_map(|method| Some((method, Route::find(method, request.path())?)))
        .unzip();
    // A client in a page also probes for metadata that we lack, and must be able to read the 404.
    if request.method == "OPTIONS" && routes.iter().all(|route| route.audience() == Audience::Clients) {
        return open_to_pages(Response::empty(204))
            .with("access-control-allow-methods", "GET, POST, DELETE")
            .with("access-control-allow-headers", CORS_ALLOWED_HEADERS)
            .with("access-control-max-age", "86400");
    }
    if !methods.is_empty() {
        let methods = methods.join(", ");
        let refusal = Code::InvalidArgument.because(format!("this address takes only {methods}"));
        return Response { status: 405, ..Response::refusal(&refusal) }.with("allow", methods);
    }
    let refusal = Code::NotFound.because("there is nothing at this address");
    if request.header("accept").is_some_and(|accept| accept.contains("text/html")) {
        return console::refusal_page(gateway, &refusal);
    }
    open_to_pages(Response::refusal(&refusal))
}

fn open_to_pages(response: Response) -> Response {
    let response = response.with("access-control-allow-origin", "*");
    if response.status < 400 { response } else { response.with("access-control-expose-headers", "WWW-Authenticate") }
}
