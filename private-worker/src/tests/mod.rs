//! HTTP stories, told to the whole gateway on real SQLite. `tests/auth` tells some again on workerd.

mod access_front_door;
mod admin_api;
mod bounds;
mod client_documents;
mod client_habits;
mod confirmation;
mod consent;
mod console;
mod deploy_tokens;
mod format;
mod fuzz;
mod limits;
mod matrix;
mod mcp_calls;
mod members;
mod operations;
mod outages;
mod properties;
mod rates;
mod registration;
mod sign_in;
mod tokens;
mod world;
