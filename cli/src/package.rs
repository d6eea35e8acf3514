//! What the command needs beside itself: the built Workers, the local stack's scripts and wrangler.
//!
//! The npm package keeps the checkout's layout. It adds `cli/dist`, with this command and those
//! scripts as JavaScript, because Node runs no TypeScript under `node_modules`.

use std::{
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context as _, Result, ensure};
use strum::VariantArray as _;

const OLDEST_NODE: [u32; 2] = [22, 19];

/// In the order that they are deployed: each after those that must understand what it sends.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Worker {
    Public,
    Tenant,
    Private,
}

pub struct Package {
    root: PathBuf,
    scripts: PathBuf,
    extension: &'static str,
}

impl Package {
    pub fn find() -> Result<Self> {
        check_node()?;
        let program = std::env::current_exe()?.canonicalize()?;
        match program.ancestors().nth(3).filter(|root| program == root.join("cli/dist/pressgate")) {
            Some(root) => Ok(Self { root: root.to_owned(), scripts: root.join("cli/dist"), extension: "js" }),
            None => Self::from_source(Path::new(env!("CARGO_MANIFEST_DIR"))),
        }
    }

    /// `cargo install` builds only this command, and keeps the source that the rest is built from.
    fn from_source(cli: &Path) -> Result<Self> {
        let package = Self { root: cli.join(".."), scripts: cli.join("stack"), extension: "ts" };
        if !Worker::VARIANTS.iter().all(|&worker| package.build(worker).join(".built").exists()) {
            let builder = package.root.join("x");
            ensure!(builder.exists(), "this command's source, {}, is gone. Install it again", cli.display());
            note!("Building the Workers, once. It takes several minutes.");
            let mut command = Command::new(builder);
            command.arg("workers").args(Worker::VARIANTS.iter().map(Worker::to_string));
            let status = command.current_dir(&package.root).stdin(Stdio::null()).stdout(io::stderr()).status()?;
            ensure!(status.success(), "the Workers could not be built");
        }
        Ok(package)
    }

    pub fn bindings(&self) -> PathBuf {
        self.root.join("bindings")
    }

    pub fn build(&self, worker: Worker) -> PathBuf {
        self.root.join(format!("{worker}-worker/build"))
    }

    /// Runs one of the scripts in `cli/stack`.
    pub fn script(&self, name: &str) -> Command {
        node(&self.scripts.join(name).with_extension(self.extension))
    }

    /// The wrangler that this package depends on, looked for as Node would.
    pub fn wrangler(&self) -> Result<Command> {
        let mut places = self.root.ancestors().map(|folder| folder.join("node_modules/wrangler/bin/wrangler.js"));
        Ok(node(&places.find(|place| place.exists()).context("wrangler is missing. Install this command again")?))
    }
}

fn node(script: &Path) -> Command {
    let mut command = Command::new("node");
    command.arg(script).envs([("WRANGLER_SEND_METRICS", "false"), ("WRANGLER_SEND_ERROR_REPORTS", "false")]);
    command
}

fn check_node() -> Result<()> {
    let advice = format!("Install Node.js {}.{} or newer", OLDEST_NODE[0], OLDEST_NODE[1]);
    let output =
        Command::new("node").arg("--version").output().with_context(|| format!("cannot run node. {advice}"))?;
    let version = String::from_utf8_lossy(output.stdout.trim_ascii());
    let numbers = version.trim_start_matches('v').split('.').map_while(|number| number.parse::<u32>().ok());
    ensure!(numbers.ge(OLDEST_NODE), "node is {version}. {advice}");
    Ok(())
}
