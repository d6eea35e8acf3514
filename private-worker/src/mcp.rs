//! The editors' MCP endpoint. Each tool and resource is a view of one [`Operation`].

use std::{cell::RefCell, sync::LazyLock};

use shared::{
    access::Channel,
    command::Operation,
    limits::MCP_REQUEST_BYTES,
    mcp::{self, Contents, Failure, Identity, Reply, ResourceTemplate, Server, Tool},
    refusal::{Code, Refusal},
    tools::{INSTRUCTIONS, RESOURCE_TEMPLATES, RESOURCES, resource_call},
};
use strum::VariantArray;

use crate::{
    authority::{Connection, Denial, Standing},
    gateway::Gateway,
    oauth::{AccessToken, Resource, challenge},
    web::{BodyError, Request, Response, Trace},
};

static TOOLS: LazyLock<Vec<(Operation, Tool)>> = LazyLock::new(|| {
    Operation::VARIANTS.iter().filter_map(|&operation| Some((operation, operation.tool()?))).collect()
});

pub async fn serve(gateway: &Gateway, request: &Request<'_>, endpoint: &Resource) -> Response {
    answer(gateway, request, endpoint).await.unwrap_or_else(|refusal| {
        let response = Response::from(Reply::refused(&refusal)).refused(refusal.code.into());
        match refusal.code {
            Code::Unauthenticated => challenge::sign_in(response, gateway, request, endpoint),
            _ => response,
        }
    })
}

async fn answer(gateway: &Gateway, request: &Request<'_>, endpoint: &Resource) -> Result<Response, Refusal> {
    if request.header("origin").is_some_and(|origin| !mcp::is_allowed_origin(&origin)) {
        return Err(Code::Forbidden.because("web pages must be served over HTTPS or from loopback"));
    }
    // Whatever the method: some clients learn how to sign in from a GET.
    let token = AccessToken::presented(gateway, request, endpoint)?;
    if request.method != "POST" {
        return Ok(Response::from(Reply::post_only()).with("allow", "POST"));
    }
    let body = match request.body(MCP_REQUEST_BYTES).await {
        Err(BodyError::TooLarge { .. }) => return Ok(Reply::too_large().into()),
        body => body?,
    };
    let standing = Connection::load(gateway, &token, token.site.as_ref(), Channel::Mcp).await?.standing()?;
    let editor = Editor { gateway, standing, traces: RefCell::default() };
    let reply = mcp::serve(&editor, |name| request.header(name), &body).await;
    let missing_scope = reply.missing_scope;
    let response = Response { traces: editor.traces.take(), ..reply.into() };
    Ok(match missing_scope {
        Some(scope) => challenge::step_up(response, gateway, request, endpoint, &token.scopes.with(scope)),
        None => response,
    })
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        match String::from_utf8(reply.body) {
            Ok(json) if !json.is_empty() => Self::json_text(reply.status, json),
            _ => Self::empty(reply.status),
        }
    }
}

/// The gateway as one person's agent sees it.
struct Editor<'a> {
    gateway: &'a Gateway,
    standing: Standing,
    traces: RefCell<Vec<Trace>>,
}

impl Editor<'_> {
    /// `operation` is absent if the agent named something that doesn't exist, which is audited too.
    async fn call(&self, operation: Option<Operation>, arguments: &str) -> Result<String, Failure> {
        let result = match operation {
            Some(operation) => match self.standing.permit(self.gateway, operation).await {
                Ok(permit) => permit.dispatch(self.gateway, arguments).await.map_err(Failure::Refused),
                Err(Denial { missing_scope: Some(scope), .. }) => Err(Failure::InsufficientScope(scope)),
                Err(Denial { refusal, .. }) => Err(Failure::Refused(refusal)),
            },
            None => {
                let refusal = Code::NotFound.because("no tool or resource has that name");
                self.standing.refuse(self.gateway, None, refusal).await;
                Err(Failure::Unknown)
            }
        };
        let code = result.as_ref().err().map(|failure| match failure {
            Failure::Refused(refusal) => refusal.code.into(),
            Failure::Unknown => Code::NotFound.into(),
            Failure::InsufficientScope(_) => Code::Forbidden.into(),
        });
        self.traces.borrow_mut().push(Trace { operation, code });
        result
    }

    /// What role, scope and policy leave of a catalog. It only informs: each call is checked anew.
    async fn discover<T>(&self, catalog: &'static [(Operation, T)]) -> Result<Vec<&T>, Failure> {
        let disabled = self.standing.disabled_by_policy(self.gateway).await?;
        let is_usable = |operation| self.standing.may(operation) && !disabled.contains(&operation);
        Ok(catalog.iter().filter(|(operation, _)| is_usable(*operation)).map(|(_, entry)| entry).collect())
    }
}

impl Server for Editor<'_> {
    const IS_PUBLIC: bool = false;

    async fn identity(&self) -> Result<Identity, Failure> {
        let mark = if self.gateway.config.is_production() { "" } else { " - DEV" };
        let name = format!("Pressgate editor ({}){mark}", self.standing.site());
        Ok(Identity { name, instructions: INSTRUCTIONS.to_owned() })
    }

    async fn tools(&self) -> Result<Vec<&Tool>, Failure> {
        self.discover(&TOOLS).await
    }

    async fn call_tool(&self, name: &str, arguments: &str) -> Result<Vec<u8>, Failure> {
        let operation = TOOLS.iter().find(|(_, tool)| tool.name == name).map(|(operation, _)| *operation);
        self.call(operation, arguments).await.map(String::into_bytes)
    }

    async fn resources(&self) -> Result<Vec<&mcp::Resource>, Failure> {
        self.discover(RESOURCES).await
    }

    async fn resource_templates(&self) -> Result<Vec<&ResourceTemplate>, Failure> {
        self.discover(RESOURCE_TEMPLATES).await
    }

    async fn read_resource(&self, uri: &str) -> Result<Contents, Failure> {
        let (operation, arguments) = resource_call(uri).unzip();
        let text = self.call(operation, &arguments.unwrap_or_default()).await?;
        Ok(Contents { mime_type: "application/json", text })
    }
}
