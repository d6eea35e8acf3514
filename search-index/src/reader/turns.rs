//! Lets one request at a time read a site's segments, so that a burst on a cold isolate does not
//! hold many copies of each.
//!
//! On Workers a request must not await another's promise, and can be ended without notice. So the
//! reader only leaves a mark with a deadline, and the others look at it on their own timers.

use std::cell::RefCell;

use crate::format::BlobId;

/// How long a mark holds unless it is renewed.
const TURN_MS: u64 = 3_000;

/// By each site's number.
#[derive(Default)]
pub(super) struct Turns(RefCell<Vec<Mark>>);

#[derive(Clone, Copy, Default)]
struct Mark {
    /// Counts the site's turns.
    turn: u64,
    until_ms: u64,
    failure: Option<Failure>,
}

/// A segment that could not be read.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Failure {
    pub blob: BlobId,
    turn: u64,
}

/// Ends when it is dropped.
pub(super) struct Turn<'a> {
    turns: &'a Turns,
    site: usize,
    number: u64,
}

impl Turns {
    pub fn take(&self, site: usize, now_ms: u64) -> Option<Turn<'_>> {
        let mut marks = self.0.borrow_mut();
        while marks.len() <= site {
            marks.push(Mark::default());
        }
        let mark = &mut marks[site];
        if now_ms < mark.until_ms {
            return None;
        }
        (mark.turn, mark.until_ms) = (mark.turn + 1, now_ms + TURN_MS);
        Some(Turn { turns: self, site, number: mark.turn })
    }

    pub fn last_failure(&self, site: usize) -> Option<Failure> {
        self.0.borrow().get(site)?.failure
    }
}

impl Turn<'_> {
    pub fn renew(&self, now_ms: u64) {
        self.change(|mark| mark.until_ms = mark.until_ms.max(now_ms + TURN_MS));
    }

    pub fn fail(&self, blob: BlobId) {
        self.change(|mark| mark.failure = Some(Failure { blob, turn: self.number }));
    }

    /// Does nothing once another request has taken over.
    fn change(&self, change: impl FnOnce(&mut Mark)) {
        if let Some(mark) = self.turns.0.borrow_mut().get_mut(self.site).filter(|mark| mark.turn == self.number) {
            change(mark);
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.change(|mark| mark.until_ms = 0);
    }
}
