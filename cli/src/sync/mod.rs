//! Keeps a folder and a site in step, in both directions.

mod batches;
mod commit;
mod destination;
pub mod export;
mod exposure;
pub mod import;
mod import_summary;
mod redirects;
mod removals;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;
use shared::{
    command::{Command, ExportPages, ExportedPages, FileList, ListFiles, ListedPage, VersionRef},
    limits::IMPORT_SENT_FILES,
};

pub use self::commit::committed_at;
use crate::gateway::RemoteSite;

/// How often to start again when the site changes meanwhile.
const ATTEMPTS: usize = 5;

/// All of the site's pages, as they were at one moment.
fn snapshot(site: &RemoteSite, drafts: bool) -> Result<Vec<ListedPage>> {
    read_whole(|after| site.ask(&Command::ListFiles(ListFiles { drafts, after })))
}

fn read_whole(mut part_after: impl FnMut(i64) -> Result<FileList>) -> Result<Vec<ListedPage>> {
    'attempt: for _ in 0..ATTEMPTS {
        let mut list = part_after(0)?;
        while let Some(after) = list.next {
            let part = part_after(after)?;
            if part.revision != list.revision {
                continue 'attempt;
            }
            list.pages.extend(part.pages);
            list.next = part.next;
        }
        return Ok(list.pages);
    }
    bail!("the site kept changing while its pages were listed. Try again")
}

/// Hands over each version's text, with its index, as it arrives.
fn read_versions(
    site: &RemoteSite,
    wanted: &[VersionRef],
    drafts: bool,
    mut take: impl FnMut(usize, String) -> Result<()>,
) -> Result<()> {
    let (progress, mut read) = (ProgressBar::new(wanted.len() as u64), 0);
    while read < wanted.len() {
        let versions = wanted[read..].iter().take(IMPORT_SENT_FILES).cloned().collect();
        let command = if drafts { Command::ExportDrafts } else { Command::ExportPages };
        let ExportedPages { sources } = site.ask(&command(ExportPages { versions }))?;
        ensure!(!sources.is_empty(), "the site sent none of the pages that were asked for");
        for (index, source) in (read..wanted.len()).zip(sources) {
            take(index, source)?;
            read += 1;
        }
        progress.set_position(read as u64);
    }
    progress.finish_and_clear();
    Ok(())
}

#[test]
fn a_list_that_spans_a_change_is_read_again() {
    let read = |revision_at: fn(usize) -> usize| {
        let mut calls = 0;
        let pages = read_whole(|after| {
            calls += 1;
            let page = serde_json::json!({"id": calls.to_string(), "is_live": true, "paths": [], "redirects": []});
            let (revision, next) = (revision_at(calls).to_string(), (after == 0).then_some(1));
            Ok(serde_json::from_value(serde_json::json!({"revision": revision, "pages": [page], "next": next}))?)
        });
        pages.map(|pages| pages.iter().map(|page| page.id.to_string()).collect::<Vec<_>>())
    };
    assert_eq!(read(|call| call.min(2)).unwrap(), ["3", "4"]);
    assert!(read(|call| call).is_err());
}
