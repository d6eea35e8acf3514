//! The editors' MCP endpoint. Each tool and resource is a view of one [`Operation`].

use std::{cell::RefCell, sync::LazyLock};

use shared::{
    access::Channel,
    command::{Operation, SiteSummary},
    limits::MCP_REQUEST_BYTES,
    mcp::{self, Catalog, Contents, Failure, Identity, Reply, Server, Tool},
    plugin::{EntryKind, UsePlugin},
    refusal::{Code, Refusal},
    tools::{INSTRUCTIONS, RESOURCE_TEMPLATES, RESOURCES, resource_call},
};
use strum::VariantArray;

use crate::{
    authority::{Connection, Denial, Standing},
    gateway::{Gateway, to_json},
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
    let standing = Connection::load(gateway, request, &token, token.site.as_ref(), Channel::Mcp).await?.standing()?;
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

    /// The manifest says which permission the grant must carry. The tenant reads it again for itself.
    async fn use_plugin(&self, call: Option<UsePlugin>) -> Result<String, Failure> {
        let Some(call) = call else { return self.call(None, "").await };
        let plugins = self.standing.summary(self.gateway).await?.plugins;
        let operation = plugins.iter().find_map(|plugin| plugin.operation_for(plugin.entry(&call)?));
        self.call(operation, &to_json(&call)?).await
    }
}

impl Server for Editor<'_> {
    const IS_PUBLIC: bool = false;

    async fn identity(&self) -> Result<Identity, Failure> {
        let mark = if self.gateway.config.is_production() { "" } else { " - DEV" };
        let name = format!("Pressgate editor ({}){mark}", self.standing.site());
        Ok(Identity { name, instructions: INSTRUCTIONS.to_owned() })
    }

    /// What role, scope and policy leave. It only informs: each call is checked anew.
    async fn catalog(&self) -> Result<Catalog, Failure> {
        fn usable<T: Clone>(entries: &[(Operation, T)], is_usable: impl Fn(Operation) -> bool) -> Vec<T> {
            entries.iter().filter(|(operation, _)| is_usable(*operation)).map(|(_, entry)| entry.clone()).collect()
        }
        let SiteSummary { disabled, plugins, .. } = self.standing.summary(self.gateway).await?;
        let is_usable = |operation| self.standing.may(operation) && !disabled.contains(&operation);
        let mut catalog = Catalog {
            tools: usable(&TOOLS, is_usable),
            resources: usable(RESOURCES, is_usable),
            resource_templates: usable(RESOURCE_TEMPLATES, is_usable),
            prompts: Vec::new(),
        };
        for plugin in &plugins {
            plugin.add_to(&mut catalog, |entry| plugin.operation_for(entry).is_some_and(is_usable));
        }
        Ok(catalog)
    }

    async fn call_tool(&self, name: &str, arguments: &str) -> Result<Vec<u8>, Failure> {
        let result = match TOOLS.iter().find(|(_, tool)| tool.name == name) {
            Some((operation, _)) => self.call(Some(*operation), arguments).await,
            None => self.use_plugin(UsePlugin::named(EntryKind::Tool, name, arguments)).await,
        };
        result.map(String::into_bytes)
    }

    async fn get_prompt(&self, name: &str, arguments: &str) -> Result<String, Failure> {
        self.use_plugin(UsePlugin::named(EntryKind::Prompt, name, arguments)).await
    }

    async fn read_resource(&self, uri: &str) -> Result<Contents, Failure> {
        let text = match resource_call(uri) {
            Some((operation, arguments)) => self.call(Some(operation), &arguments).await?,
            None => self.use_plugin(UsePlugin::at(uri)).await?,
        };
        Ok(Contents { mime_type: "application/json", text })
    }
}
