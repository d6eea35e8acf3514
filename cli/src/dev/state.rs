//! Where a local stack keeps its keys and storage between runs.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write as _},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use shared::digest::Digest;

use crate::{
    gateway::{Origin, new_deploy_token},
    home, private_file,
    templates::Template,
};

const CONSOLE_FILE: &str = "console";
const TOKEN_FILE: &str = "deploy-token";

pub struct State {
    pub path: PathBuf,
    /// Two stacks on one storage would corrupt it.
    _lock: File,
}

impl State {
    /// Unless one is chosen, each site's folder has a state of its own, outside that folder.
    pub fn locate(chosen: Option<&Path>, site: Option<&Path>) -> Result<PathBuf> {
        Ok(match chosen {
            Some(path) => std::path::absolute(path)?,
            None => std::path::absolute(home::folder()?.join("dev").join(site.map_or("starter".into(), name_for)))?,
        })
    }

    /// `None` if another stack has it.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        // The chosen folder may be one that others can read.
        home::create_private_folder(&path.join("storage"))?;
        let lock = File::create(path.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { path: path.to_owned(), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Tells other commands where the stack is, for as long as the file that this returns is open.
    pub fn announce(&self, console: &Origin) -> Result<File> {
        let mut file = File::create(self.path.join(CONSOLE_FILE))?;
        write!(file, "{console}")?;
        file.lock()?;
        Ok(file)
    }

    /// Where the stack that has this state is, once it is ready.
    pub fn console_of(path: &Path) -> Option<Origin> {
        let file = File::open(path.join(CONSOLE_FILE)).ok()?;
        matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)).then_some(())?;
        io::read_to_string(file).ok()?.parse().ok()
    }

    pub fn starter_site(&self) -> Result<PathBuf> {
        let folder = self.path.join("starter-site");
        if !folder.exists() {
            Template::Blog.write_to(&folder)?;
        }
        Ok(folder)
    }

    /// The same in every run.
    pub fn deploy_token(&self) -> Result<String> {
        let file = self.path.join(TOKEN_FILE);
        if !file.exists() {
            private_file::create(&file, |mut file| Ok(write!(file, "{}", new_deploy_token()?)?))?;
        }
        Ok(fs::read_to_string(file)?)
    }
}

fn name_for(site: &Path) -> String {
    let digest = Digest::of(site.as_os_str().as_encoded_bytes());
    format!("{}-{:.12}", site.file_name().unwrap_or_default().display(), digest.as_str())
}
