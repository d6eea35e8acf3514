//! From a credential to a signed grant.
//!
//! A [`Standing`] is a caller's place on one site, loaded for this request. It alone makes a
//! `Permit`, and a permit is the only way to a tenant.

pub mod access_change;
mod connection;
pub mod delivery;
mod permit;
mod standing;

pub use self::{
    connection::Connection,
    standing::{Denial, Standing},
};
