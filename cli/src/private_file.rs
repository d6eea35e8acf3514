//! Files that only their owner can read, and that get their name only once they are whole.

use std::{fs::File, path::Path};

use anyhow::{Context as _, Result, ensure};
use tempfile::NamedTempFile;

/// Never replaces a file, even one that appears while `fill` runs.
pub fn create<T>(path: &Path, fill: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    ensure!(!path.exists(), "{} exists, and is never replaced. Choose another name", path.display());
    let (file, result) = filled(path, fill)?;
    file.persist_noclobber(path).with_context(|| cannot_write(path))?;
    Ok(result)
}

pub fn replace(path: &Path, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    filled(path, fill)?.0.persist(path).map(drop).with_context(|| cannot_write(path))
}

/// A temporary file is private from the start. Beside its place, it takes one rename to get there.
fn filled<T>(path: &Path, fill: impl FnOnce(&File) -> Result<T>) -> Result<(NamedTempFile, T)> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let file = NamedTempFile::new_in(folder).with_context(|| cannot_write(path))?;
    let result = fill(file.as_file())?;
    file.as_file().sync_all().with_context(|| cannot_write(path))?;
    Ok((file, result))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use std::{fs, io::Write as _};

    use super::*;

    #[test]
    fn a_failure_leaves_what_was_there_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("secret");
        let fails = |mut file: &File| file.write_all(b"half").map_err(Into::into).and(Err(anyhow::anyhow!("cut off")));
        assert!(create(&path, fails).is_err() && !path.exists());
        assert!(create(&path, |_| Ok(fs::write(&path, "theirs")?)).is_err());
        assert!(replace(&path, fails).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

        replace(&path, |mut file| Ok(file.write_all(b"ours")?)).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "ours");
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    }
}
