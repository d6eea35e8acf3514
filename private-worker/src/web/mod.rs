//! HTTP as the endpoints see it.

mod origin;
pub mod outbound;
mod parameters;
mod request;
mod response;

pub use self::{
    origin::{Origin, is_secure},
    parameters::Parameters,
    request::{BodyError, Incoming, Request},
    response::{Response, Trace},
};
