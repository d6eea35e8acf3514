//! The subcommands: their arguments, and what they print.

pub mod audit;
pub mod backup;
pub mod completions;
pub mod export;
pub mod import;
pub mod init;
pub mod login;
pub mod member;
pub mod plugin;
pub mod site;
pub mod token;
