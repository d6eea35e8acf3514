//! Looks for text on which a parser's time grows faster than its length, or its stack at all.

use std::{cell::RefCell, thread, time::Duration};

use cpu_time::ThreadTime;
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{TestRunner, contextualize_config},
};

use crate::{Tokens, seeded};

const SHORT_BYTES: usize = 32 * 1024;
/// Too little to measure, and under ten seconds for a whole page even if it is quadratic.
const NEGLIGIBLE: Duration = Duration::from_millis(8);
/// For four times the text. Linear work takes 4 times as long, and quadratic work 16.
const MOST_GROWTH: u32 = 9;
/// A quarter of what wasm has, for an eighth of the longest page.
const STACK_BYTES: usize = 256 * 1024;

/// Text of any length: `head`, a run of `first`, `middle`, a run of `second`, and `tail`.
#[derive(Debug)]
struct Shape {
    head: String,
    first: String,
    middle: String,
    second: String,
    tail: String,
}

impl Shape {
    fn of_length(&self, bytes: usize) -> String {
        let Self { head, first, middle, second, tail } = self;
        let times = bytes / (first.len() + second.len());
        format!("{head}{}{middle}{}{tail}", first.repeat(times), second.repeat(times))
    }

    /// The thread is named after the shape, which is all that an overflow of its stack prints.
    fn time(&self, bytes: usize, read: &(impl Fn(&str) + Sync)) -> Option<Duration> {
        let text = self.of_length(bytes);
        let work = || {
            let start = ThreadTime::now();
            read(&text);
            start.elapsed()
        };
        let builder = thread::Builder::new().name(format!("{self:?}")).stack_size(STACK_BYTES);
        thread::scope(|scope| builder.spawn_scoped(scope, work).ok()?.join().ok())
    }

    fn is_linear(&self, read: &(impl Fn(&str) + Sync)) -> bool {
        let grows_as_its_length = |short: Duration| {
            short < NEGLIGIBLE || self.time(4 * SHORT_BYTES, read).is_some_and(|long| long < MOST_GROWTH * short)
        };
        // A busy machine can spoil one measurement.
        (0..2).any(|_| self.time(SHORT_BYTES, read).is_some_and(grows_as_its_length))
    }
}

/// Times `read` on long, repetitive texts, and names each shape on which it is not linear, or panics.
pub fn assert_linear(tokens: Tokens, read: impl Fn(&str) + Sync) {
    let some = |count: std::ops::Range<usize>| vec(select(tokens), count).prop_map(|tokens| tokens.concat());
    let shapes = (some(0..2), some(1..4), some(0..2), some(0..2), some(0..2))
        .prop_map(|(head, first, middle, second, tail)| Shape { head, first, middle, second, tail });
    let faulty = RefCell::new(Vec::new());
    let searched = TestRunner::new(contextualize_config(seeded(200))).run(&shapes, |shape| {
        faulty.borrow_mut().extend((!shape.is_linear(&read)).then(|| format!("{shape:?}")));
        Ok(())
    });
    assert!(searched.is_ok() && faulty.borrow().is_empty(), "not linear on:\n{}", faulty.borrow().join("\n"));
}
