//! The backup file: a header, the records and an end, each a line of JSON.

use std::io::{BufRead, Read as _, Write};

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use sha2::{Digest as _, Sha256};
use shared::{
    command::{BACKUP_FORMAT, BackupHeader},
    limits::ADMIN_REQUEST_BYTES,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Last {
    /// Whoever edits a backup on purpose can leave the digest out.
    End { sha256: Option<String> },
}

pub struct Writer<W> {
    output: W,
    digest: Sha256,
    records: usize,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, header: &BackupHeader) -> Result<Self> {
        let mut writer = Self { output, digest: Sha256::new(), records: 0 };
        writer.write_line(&serde_json::to_string(header)?)?;
        Ok(writer)
    }

    pub fn add(&mut self, record: &RawValue) -> Result<()> {
        self.records += 1;
        self.write_line(record.get())
    }

    /// Returns the number of records.
    pub fn finish(mut self) -> Result<usize> {
        let sha256 = Some(format!("{:x}", self.digest.finalize_reset()));
        self.write_line(&serde_json::to_string(&Last::End { sha256 })?)?;
        self.output.flush()?;
        Ok(self.records)
    }

    fn write_line(&mut self, line: &str) -> Result<()> {
        add_line(&mut self.digest, line);
        Ok(writeln!(self.output, "{line}")?)
    }
}

fn add_line(digest: &mut Sha256, line: &str) {
    digest.update(line);
    digest.update("\n");
}

pub struct Reader<R> {
    input: R,
    digest: Sha256,
    line_number: usize,
    has_ended: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn open(input: R) -> Result<(Self, BackupHeader)> {
        const OTHER: &str = "it is not a Pressgate backup in UTF-8. If it is compressed, pipe it through its unpacker";
        let mut reader = Self { input, digest: Sha256::new(), line_number: 0, has_ended: false };
        let line = reader.next_line().context(OTHER)?.context("it is empty")?;
        let header: Value = serde_json::from_str(&line).ok().context(OTHER)?;
        let format = header["pressgate_backup"].as_u64().context(OTHER)?;
        ensure!(format <= BACKUP_FORMAT.into(), "it has format {format}, which needs a newer pressgate");
        add_line(&mut reader.digest, &line);
        Ok((reader, serde_json::from_value(header).context("line 1")?))
    }

    /// `None` only once the whole file is known to be sound.
    pub fn next_record(&mut self) -> Result<Option<Box<RawValue>>> {
        let line = self.next_line()?.context("it is cut short: it has no `end` line")?;
        let Ok(Last::End { sha256 }) = serde_json::from_str(&line) else {
            add_line(&mut self.digest, &line);
            let number = self.line_number;
            return RawValue::from_string(line)
                .map(Some)
                .with_context(|| format!("line {number} is damaged or cut short"));
        };
        if sha256.is_some_and(|written| written != format!("{:x}", self.digest.finalize_reset())) {
            bail!("it has changed since it was written. If you edited it, remove `sha256` from its last line");
        }
        ensure!(self.next_line()?.is_none(), "line {} follows its `end` line", self.line_number);
        self.has_ended = true;
        Ok(None)
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Without what editors and version control add: line ends, blank lines and a byte-order mark.
    fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            self.line_number += 1;
            let (mut line, number) = (String::new(), self.line_number);
            let mut bounded = self.input.by_ref().take(ADMIN_REQUEST_BYTES.try_into()?);
            if bounded.read_line(&mut line).with_context(|| format!("line {number}"))? == 0 {
                return Ok(None);
            }
            match line.trim_start_matches('\u{feff}').trim() {
                "" => {}
                text => return Ok(Some(text.to_owned())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str =
        r#"{"pressgate_backup":1,"site":"a","taken_at":"2031-03-01T12:00:00Z","policy":{},"members":[]}"#;

    fn written() -> String {
        let mut bytes = Vec::new();
        let mut file = Writer::new(&mut bytes, &serde_json::from_str(HEADER).unwrap()).unwrap();
        for record in [r#"{"path":{"path":"one"}}"#, r#"{"path":{"path":"two"}}"#] {
            file.add(serde_json::from_str(record).unwrap()).unwrap();
        }
        assert_eq!(file.finish().unwrap(), 2);
        String::from_utf8(bytes).unwrap()
    }

    fn read(bytes: impl AsRef<[u8]>) -> Result<usize> {
        let (mut file, _) = Reader::open(bytes.as_ref())?;
        std::iter::from_fn(|| file.next_record().transpose()).try_fold(0, |count, record| record.map(|_| count + 1))
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing() {
        assert_eq!(read(written()).unwrap(), 2);
        assert_eq!(read(format!("\u{feff}{}\r\n", written().replace('\n', "\r\n"))).unwrap(), 2);
    }

    #[test]
    fn no_beginning_of_a_backup_passes_for_the_whole() {
        let whole = written();
        (0..whole.trim_end().len()).for_each(|length| assert!(read(&whole[..length]).is_err(), "{length}"));
    }

    #[test]
    fn fuzz_finds_no_other_records_that_pass_for_those_written() {
        let tokens = &["\n", "\r\n", "\u{feff}", " ", "{", "}", "\"", ":", ",", "0", "end", r#"{"end":{}}"#];
        proptest::proptest!(soup::seeded(2_000), |(text in soup::mutated(&written(), tokens))| {
            let is_checked = text.contains(r#""sha256""#) && !text.contains(r#"{"end":{}}"#);
            if let (Ok(records), true) = (read(&text), is_checked) {
                let has_line = |line| text.lines().any(|kept| kept.trim_start_matches('\u{feff}').trim() == line);
                assert!(records == 2 && written().lines().take(3).all(has_line));
            }
        });
    }

    #[test]
    fn a_damaged_or_foreign_file_is_refused_with_the_cause() {
        for (bytes, cause) in [
            (written().replace("two", "too").into_bytes(), "has changed"),
            (written().repeat(2).into_bytes(), "line 5 follows"),
            (written().replace(r#"backup":1"#, r#"backup":2"#).into_bytes(), "newer pressgate"),
            (b"\x1f\x8b\x08".to_vec(), "compressed"),
            (b"title = 1".to_vec(), "not a Pressgate backup"),
        ] {
            assert!(read(bytes).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
