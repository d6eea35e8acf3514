//! What crosses a boundary, with its pure parsing and encoding.
//!
//! This is the only crate that both gateways use, so it holds no I/O and no key.

pub mod access;
pub mod admin_api;
pub mod command;
pub mod digest;
pub mod email;
#[cfg(test)]
mod fuzz;
pub mod grant;
pub mod ids;
pub mod invisible;
pub mod json;
pub mod likeness;
pub mod limits;
pub mod line_ends;
pub mod log;
pub mod mcp;
pub mod network;
pub mod paging;
pub mod plugin;
pub mod policy;
pub mod reading;
pub mod recent;
pub mod refusal;
pub mod spreadsheet;
pub mod tools;

/// Keeps a rare path's code and state apart from its caller's. A new isolate compiles each function
/// that it enters, whole, and that is most of a cold start.
#[inline(never)]
pub fn out_of_line<'a, T>(rare: impl Future<Output = T> + 'a) -> std::pin::Pin<Box<dyn Future<Output = T> + 'a>> {
    Box::pin(rare)
}
