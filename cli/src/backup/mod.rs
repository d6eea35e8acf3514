//! Streams a whole site to a file and back.

mod file;

use std::io::{BufRead, Write};

use anyhow::{Context as _, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use shared::command::{
    BACKUP_BYTES, BACKUP_RECORDS, BackupPart, Command, Invitation, ReadBackup, RestoreBackup, StageBackup, Staged,
};

use self::file::{Reader, Writer};
use crate::gateway::RemoteSite;

/// Returns the number of records.
pub fn take(site: &RemoteSite, output: impl Write) -> Result<usize> {
    let read = |cursor| site.ask::<BackupPart>(&Command::ReadBackup(ReadBackup { cursor }));
    let members =
        site.access()?.members.into_iter().map(|member| Invitation { email: member.email, role: member.role });
    let mut part = read(None)?;
    let mut header = part.header.take().context("the site sent no header")?;
    header.members = members.collect();
    let (mut file, progress) = (Writer::new(output, &header)?, progress()?);
    loop {
        part.records.iter().try_for_each(|record| file.add(record))?;
        progress.inc(part.records.len().try_into()?);
        match part.next_cursor {
            Some(cursor) => part = read(Some(cursor))?,
            None => return file.finish(),
        }
    }
}

/// Returns what the site says of it, once an owner has confirmed.
pub fn restore(site: &RemoteSite, input: impl BufRead) -> Result<String> {
    let (mut file, header) = Reader::open(input)?;
    let (mut after, progress) = (None, progress()?);
    let staged = loop {
        let (mut records, mut bytes) = (Vec::new(), 0);
        while records.len() < BACKUP_RECORDS
            && bytes < BACKUP_BYTES / 2
            && let Some(record) = file.next_record()?
        {
            bytes += record.get().len();
            records.push(record);
        }
        progress.inc(records.len().try_into()?);
        let Staged { digest } = site.ask(&Command::StageBackup(StageBackup { after, records }))?;
        if file.has_ended() {
            break digest;
        }
        after = Some(digest);
    };
    drop(progress);
    site.perform(&Command::RestoreBackup(Box::new(RestoreBackup { header, staged })))
}

fn progress() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {human_pos} records")?;
    Ok(ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear))
}
