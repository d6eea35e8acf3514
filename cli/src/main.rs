//! The `pressgate` command.

#[macro_use]
mod terminal;

mod backup;
mod commands;
mod deploy;
mod dev;
mod doctor;
mod folder;
mod gateway;
mod home;
mod package;
mod plugin;
mod private_file;
mod proposal;
mod stdio;
mod sync;
mod templates;

use std::process::ExitCode;

use clap::{CommandFactory as _, Parser};

/// Lets agents search and edit a website, with a person confirming what is published.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Write a pressgate.toml for a folder of Markdown
    Init(commands::init::Init),
    /// Run Pressgate on this machine, with demo accounts
    Dev(dev::Dev),
    /// Deploy the Workers to Cloudflare
    Deploy(deploy::Deploy),
    /// Check a running installation as a client would, and name each fix
    Doctor(doctor::Doctor),
    /// Serve a site to an MCP client on standard input and output
    Mcp(stdio::Mcp),
    /// Sign in to an installation
    Login(commands::login::Login),
    /// Revoke and forget the stored logins at an installation
    Logout(commands::login::Logout),
    /// Send Markdown files to a site
    Import(commands::import::Import),
    /// Write what is published back to a folder
    Export(commands::export::Export),
    /// Write a whole site, with its history, policy, members and audit log, to one file
    Backup(commands::backup::Backup),
    /// Fill an empty site from a backup
    Restore(commands::backup::Restore),
    /// Make sites and apply their policy
    Site(commands::site::Site),
    /// Invite people and set their roles
    Member(commands::member::Member),
    /// Manage deploy tokens for CI
    Token(commands::token::Token),
    /// Sign, install and manage plugins
    Plugin(commands::plugin::Plugin),
    /// Read the log of allowed and refused calls
    Audit(commands::audit::Audit),
    /// Print a shell's completion script
    Completions(commands::completions::Completions),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Init(command) => command.run(),
        Command::Dev(command) => command.run(),
        Command::Deploy(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Mcp(command) => command.run(),
        Command::Login(command) => command.run(),
        Command::Logout(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Backup(command) => command.run(),
        Command::Restore(command) => command.run(),
        Command::Site(command) => command.run(),
        Command::Member(command) => command.run(),
        Command::Token(command) => command.run(),
        Command::Plugin(command) => command.run(),
        Command::Audit(command) => command.run(),
        Command::Completions(command) => command.run(Command::command()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
