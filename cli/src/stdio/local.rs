//! A folder's local stack, with a demo account signed in to it.
//!
//! Setting the site up takes its owner, so that is left to a `pressgate dev` in another process: the
//! one that already serves the folder, or else one that lasts as long as this.

use std::{
    io,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context as _, Result, ensure};
use shared::access::Role;
use url::Url;

use super::relay::Upstream;
use crate::{
    dev::{State, demo_address},
    gateway::{Authority, Login, Origin, Person, Resource},
    package::Package,
};

pub struct LocalSite {
    host: Host,
    account: DemoAccount,
    login: Login,
}

impl LocalSite {
    pub fn start(dir: PathBuf, state: Option<&Path>, role: Role) -> Result<Self> {
        let account = DemoAccount { package: Package::find()?, role };
        let mut host = Host { state: State::locate(state, Some(&dir))?, dir, child: None };
        let login = account.sign_in(&host.console()?)?;
        Ok(Self { host, account, login })
    }
}

impl Upstream for LocalSite {
    fn endpoint(&self) -> &Resource {
        &self.login.resource
    }

    fn access_token(&mut self) -> Result<Option<String>> {
        let console = self.host.console()?;
        if console != self.login.resource.origin || !self.login.is_fresh() {
            self.login = self.account.sign_in(&console)?;
        }
        Ok(Some(self.login.access_token.clone()))
    }
}

impl Drop for LocalSite {
    fn drop(&mut self) {
        // It fails only if the stack has gone, and the login was never stored.
        let _ = Authority::discover(&self.login.resource.origin).and_then(|authority| authority.revoke(&self.login));
    }
}

struct Host {
    dir: PathBuf,
    state: PathBuf,
    child: Option<Child>,
}

impl Host {
    /// Waits until some `pressgate dev` serves the folder.
    fn console(&mut self) -> Result<Origin> {
        loop {
            if let Some(console) = State::console_of(&self.state) {
                return Ok(console);
            }
            match self.child.as_mut().map(Child::try_wait).transpose()? {
                None => self.child = Some(self.spawn()?),
                Some(None) => sleep(Duration::from_millis(50)),
                // It ends well if another is starting or stopping.
                Some(Some(status)) => {
                    self.child = None;
                    ensure!(status.success(), "cannot serve {}", self.dir.display());
                    sleep(Duration::from_millis(200));
                }
            }
        }
    }

    fn spawn(&self) -> io::Result<Child> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["dev", "--attached", "--state"]).args([&self.state, &self.dir]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // Waiting closes its input, which stops it.
        let _ = self.child.as_mut().map(Child::wait);
    }
}

struct DemoAccount {
    package: Package,
    role: Role,
}

impl DemoAccount {
    fn sign_in(&self, console: &Origin) -> Result<Login> {
        let login = Authority::discover(console)?.sign_in(&Resource::mcp(console.clone(), None), self)?;
        note!("Serving as {}. The console is at {console}", demo_address(self.role));
        Ok(login)
    }
}

impl Person for DemoAccount {
    fn ask(&self, purpose: &str, link: &Url) -> Result<()> {
        let address = demo_address(self.role);
        let output =
            self.package.script("accept").args([&address, link.as_str()]).output().context("cannot run node")?;
        let cause = String::from_utf8_lossy(output.stderr.trim_ascii());
        ensure!(output.status.success(), "{address} could not {purpose}: {cause}");
        Ok(())
    }
}
