//! Publishes small sites in memory, and reads them as the public Worker does.

#![expect(clippy::unwrap_used, reason = "test helpers")]

mod fetching;
mod format;
mod fuzz;
mod languages;
mod limits;
mod phrases;
mod searching;
mod storage;
mod support;
mod typos;
