//! The gateway's pages: plain HTML and forms, with no script and nothing from another host.

mod access;
mod activity;
mod changes;
mod chart;
mod confirm;
mod connect;
pub mod connections;
mod content;
mod frame;
mod history;
pub mod home;
mod inbox;
mod page;
mod plans;
mod routes;
mod versions;
mod visit;

#[cfg(test)]
pub use self::routes::SiteRouteName;
pub use self::{
    connections::describe_scope,
    frame::{Frame, Section},
    page::{Forms, Link, keep_to_origin, refusal_page, refusal_page_with, render, stylesheet},
    routes::SiteRoute,
};
