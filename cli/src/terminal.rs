//! All that the command prints. Results go to standard output, and the rest to standard error.
//!
//! File names, audit rows and servers' messages are other people's text, so none of it may act on
//! the terminal.

use std::{
    fmt::Display,
    io::{self, Write as _},
};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

/// Prints a line of the result.
macro_rules! say {
    ($($line:tt)+) => { $crate::terminal::print(&($crate::terminal::printable(&format!($($line)+)) + "\n")) };
}

/// Prints a line of progress, advice or complaint.
macro_rules! note {
    ($($line:tt)+) => { $crate::terminal::print_note(&format!($($line)+)) };
}

#[derive(Debug)]
struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the output was closed")
    }
}

/// Whether the output's reader has had enough, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.is::<ClosedPipe>()
}

pub fn print(text: &str) -> Result<()> {
    io::stdout().write_all(text.as_bytes()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => anyhow::Error::msg(ClosedPipe),
        _ => error.into(),
    })
}

pub fn print_note(line: &str) {
    // There is nowhere left to report this failure.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Whether a result is for a person or for a program.
#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    pub fn print(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print_json(value) } else { say!("{text}") }
    }

    /// A result that is only a sentence.
    pub fn message(self, text: String) -> Result<()> {
        self.print(&json!({"message": text}), &text)
    }

    pub fn list<T: Serialize, const N: usize>(
        self,
        items: Vec<T>,
        header: [&str; N],
        row: impl Fn(T) -> [String; N],
    ) -> Result<()> {
        if self.json { print_json(&items) } else { print_table(header, items.into_iter().map(row)) }
    }
}

/// One line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    // The escapes that `printable` writes are JSON's own.
    say!("{}", serde_json::to_string(value)?)
}

pub fn print_table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
    let rows = rows.into_iter().map(|row| row.map(|cell| printable(&cell)));
    let rows: Vec<_> = [header.map(str::to_uppercase)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    rows.iter().try_for_each(|row| {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        say!("{}", line.trim_end())
    })
}

/// Spells out control characters, and the marks that reorder text.
pub fn printable(text: &str) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut spelt = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) { spelt += &format!("\\u{:04x}", u32::from(c)) } else { spelt.push(c) }
    }
    spelt
}

/// "1 page", "2 pages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[test]
fn text_cannot_act_on_the_terminal() {
    assert_eq!(printable("a\u{1b}[2J\r\n\u{9b}\u{202e}é"), r"a\u001b[2J\u000d\u000a\u009b\u202eé");
}
