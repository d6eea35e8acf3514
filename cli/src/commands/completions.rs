//! `pressgate completions`.

use anyhow::Result;
use clap_complete::Shell;

use crate::terminal::print;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will load it
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "pressgate", &mut script);
        print(&String::from_utf8(script)?)
    }
}
