//! The tenant on real SQLite, driven only through signed grants.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod audit;
mod backup;
mod checks;
mod code;
mod console;
mod editing;
mod editorial;
mod format;
mod fuzz;
mod grants;
mod growth;
mod import;
mod jobs;
mod limits;
mod plans;
mod plugins;
mod policy;
mod public_copy;
mod reading;
mod releases;
mod requests;
mod reviews;
mod storage;
mod support;
mod sync;
mod unread;
mod webhook;
