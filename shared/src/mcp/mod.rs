//! MCP over Streamable HTTP, without sessions, for both gateways.
//!
//! A gateway implements [`Server`] and hands each POST to [`serve`], which speaks revision
//! 2026-07-28 and the earlier ones that begin with `initialize`.

mod catalog;
mod error;
mod message;
mod methods;
mod transport;

pub use self::{
    catalog::{Catalog, Effect, Prompt, PromptArgument, Resource, ResourceTemplate, Tool},
    transport::{CORS_ALLOWED_HEADERS, Reply, is_allowed_origin, serve},
};
use crate::{access::Scope, refusal::Refusal};

/// What one gateway offers to one caller.
#[expect(async_fn_in_trait, reason = "Workers run on one thread, so no future needs Send")]
pub trait Server {
    /// Whether answers are the same for every caller, so that shared caches may keep them.
    const IS_PUBLIC: bool;

    async fn identity(&self) -> Result<Identity, Failure>;
    async fn catalog(&self) -> Result<Catalog, Failure>;
    /// Takes the arguments and returns the result, both as the JSON text of an object.
    async fn call_tool(&self, name: &str, arguments: &str) -> Result<Vec<u8>, Failure>;
    async fn read_resource(&self, uri: &str) -> Result<Contents, Failure>;
    /// Takes the arguments and returns MCP's `GetPromptResult`, both as JSON text.
    async fn get_prompt(&self, name: &str, arguments: &str) -> Result<String, Failure>;
}

pub struct Identity {
    pub name: String,
    pub instructions: String,
}

pub struct Contents {
    pub mime_type: &'static str,
    pub text: String,
}

#[derive(Debug)]
pub enum Failure {
    Refused(Refusal),
    /// No tool, resource or prompt has that name.
    Unknown,
    /// The role would allow the call, but the token lacks this scope.
    InsufficientScope(Scope),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}
