//! Text on disk: how a file is opened, and where a page waits until it is sent.

use std::{
    fs::File,
    io::{self, Read as _, Seek as _, SeekFrom, Write as _},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context as _, Result, anyhow};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use shared::limits::PAGE_BYTES;

use super::SourceFile;

pub type TextFile = DecodeReaderBytes<File, Vec<u8>>;

/// Gives UTF-8, also where Windows has saved the file with a byte-order mark or as UTF-16.
pub fn open_text(path: &Path) -> io::Result<TextFile> {
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?))
}

pub fn read_text(path: &Path) -> Result<String> {
    open_text(path).and_then(io::read_to_string).with_context(|| format!("cannot read {}", path.display()))
}

pub enum Stored {
    File(PathBuf),
    Spooled { spool: Arc<File>, start: u64, length: usize },
}

/// Holds pages that have no file, in one that has no name and goes when the process ends.
pub struct Spool(Arc<File>);

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self(Arc::new(tempfile::tempfile().context("cannot make a temporary file")?)))
    }

    pub fn keep(&self, name: &str, text: &str) -> Result<SourceFile> {
        let mut spool = &*self.0;
        let start = spool.seek(SeekFrom::End(0))?;
        spool.write_all(text.as_bytes()).context("cannot write a temporary file")?;
        let stored = Stored::Spooled { spool: self.0.clone(), start, length: text.len() };
        SourceFile::new(name, stored).map_err(|fault| anyhow!(fault.cause))
    }
}

impl Stored {
    /// At most one byte more than a page can have.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::File(path) => File::open(path)?.take(PAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?,
            Self::Spooled { spool, start, length } => {
                (&**spool).seek(SeekFrom::Start(*start))?;
                (&**spool).take(*length.min(&(PAGE_BYTES + 1)) as u64).read_to_end(&mut bytes)?
            }
        };
        Ok(bytes)
    }
}
