//! The Node process that runs workerd and the demo identity provider. See `stack/main.ts`.

use std::{
    fs::File,
    io::{self, BufRead as _, BufReader, Write as _},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context as _, Result, bail};
use shared::digest::Digest;
use url::Url;

use crate::{gateway::Person, package::Package};

pub struct Stack {
    process: Arc<Process>,
    answers: Mutex<BufReader<ChildStdout>>,
    pub log: PathBuf,
}

struct Process {
    child: Mutex<Child>,
    /// The stack stops when this closes, as it also does if this command is killed.
    input: Mutex<Option<ChildStdin>>,
}

impl Stack {
    /// Starts the stack and returns at once. A signal stops it and ends the command.
    pub fn spawn(port: u16, state: &Path) -> Result<Self> {
        check_ports(port)?;
        let log = state.join("stack.log");
        let mut command = Package::find()?.script("main");
        command.arg(port.to_string()).arg(state).current_dir(state);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log)?);
        // A group of its own lets workerd be found even if Node dies first.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().context("cannot run node")?;
        let answers = Mutex::new(BufReader::new(child.stdout.take().context("node has no output")?));
        let process = Arc::new(Process { input: Mutex::new(child.stdin.take()), child: Mutex::new(child) });
        let signalled = Arc::clone(&process);
        ctrlc::set_handler(move || signalled.stop_and_exit())?;
        Ok(Self { process, answers, log })
    }

    /// Has the end of this command's input act as a signal does.
    pub fn stop_with_input(&self) {
        let process = Arc::clone(&self.process);
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process.stop_and_exit();
        });
    }

    /// Waits for the stack's next answer: first that it is up, then one for each link. With nothing
    /// to answer, this returns only when the stack has failed.
    pub fn answer(&self) -> Result<()> {
        let mut line = String::new();
        lock(&self.answers).read_line(&mut line)?;
        match serde_json::from_str::<Option<String>>(&line) {
            Ok(None) => Ok(()),
            Ok(Some(error)) => bail!(error),
            Err(_) => bail!("the local stack has stopped. See {}", self.log.display()),
        }
    }
}

/// The demo owner, who accepts every form.
impl Person for Stack {
    fn ask(&self, purpose: &str, link: &Url) -> Result<()> {
        if let Some(input) = lock(&self.process.input).as_mut() {
            writeln!(input, "{link}")?;
        }
        self.answer().with_context(|| format!("the demo owner could not {purpose}"))
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        drop(self.process.stop());
    }
}

impl Process {
    fn stop_and_exit(&self) {
        // While this is held, the main thread cannot go on to report the stop as a failure.
        let _stopped = self.stop();
        std::process::exit(0);
    }

    fn stop(&self) -> MutexGuard<'_, Child> {
        let mut child = lock(&self.child);
        lock(&self.input).take();
        // Both fail only if there is nothing left to stop.
        let _ = child.wait();
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
        child
    }
}

/// Three free ports, and the same for one state wherever possible, so that its links outlive a restart.
pub fn spare_ports(state: &Path) -> Result<u16> {
    let digest = Digest::of(state.as_os_str().as_encoded_bytes());
    let start = 20_000 + 3 * u16::from_str_radix(&digest.as_str()[..3], 16)? % 12_000;
    (start..start + 300).step_by(3).find(|&port| check_ports(port).is_ok()).context("no port is free")
}

fn check_ports(first: u16) -> Result<()> {
    (first..=first + 2).try_for_each(|port| {
        let listener = TcpListener::bind(("127.0.0.1", port));
        listener.map(drop).with_context(|| format!("cannot listen on port {port}. Choose three others with --port"))
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
