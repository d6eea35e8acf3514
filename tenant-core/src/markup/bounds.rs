//! What the parser is not given. It recurses on what nests, and reads on again from each `{` and `<`.

use std::ops::Range;

use page_source::Dialect;
use shared::{line_ends::line_at, recent::Recent};

use super::javascript;

const DEEPEST_NESTING: usize = 200;
/// In one paragraph. Each pair can lie within the last.
const MOST_NESTING_MARKS: usize = 5_000;
/// The densest real pages have two for each hundred bytes.
const MOST_MDX_OPENERS: usize = 5_000;

/// Why the text cannot be read, if so.
pub fn excess(dialect: Dialect, text: &str) -> Option<String> {
    thread_local! {
        /// A change is vetted, searched for faults and scanned, and each asks first.
        static RECENT: Recent<Dialect, Option<String>> = Recent::default();
    }
    RECENT.with(|recent| recent.get(dialect, text, excess_afresh))
}

pub fn excess_afresh(dialect: Dialect, text: &str) -> Option<String> {
    let has_too_many_marks =
        |text: &str| text.len() > MOST_NESTING_MARKS && most_nesting_marks(text) > MOST_NESTING_MARKS;
    if text
        .lines()
        .any(|line| line.len() > DEEPEST_NESTING && line.split('\r').any(|it| containers(it) > DEEPEST_NESTING))
    {
        Some(format!("quotes and lists nest more than {DEEPEST_NESTING} deep"))
    } else if paragraphs(text).into_iter().any(|paragraph| has_too_many_marks(&text[paragraph])) {
        Some(format!("there are more than {MOST_NESTING_MARKS} of `*`, `_`, `~` and `![` between two blank lines"))
    } else if !dialect.is_mdx {
        None
    } else if brackets(text) > DEEPEST_NESTING {
        Some(format!("brackets nest more than {DEEPEST_NESTING} deep"))
    } else if text.bytes().filter(|byte| b"{<".contains(byte)).count() > MOST_MDX_OPENERS {
        Some(format!("MDX can have {MOST_MDX_OPENERS} of `{{` and `<`. Split the page"))
    } else {
        let (start, cause) = javascript::excess(dialect, text)?;
        Some(format!("the JavaScript or the tag at line {} {cause}", line_at(text, start)))
    }
}

/// The text between blank lines.
pub fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let (mut paragraphs, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if line.bytes().all(|byte| b" \t\r\n".contains(&byte)) {
            paragraphs.extend((start < end).then_some(start..end));
            start = end + line.len();
        }
        end += line.len();
    }
    paragraphs.push(start..end);
    paragraphs
}

/// Each item of a bulleted list is counted alone.
fn most_nesting_marks(paragraph: &str) -> usize {
    let (mut most, mut marks) = (0, 0);
    for line in paragraph.lines() {
        // An empty item would not end the paragraph.
        let item = line.strip_prefix("* ").or(line.strip_prefix("- "));
        let starts_item =
            item.is_some_and(|item| item.trim_start_matches(' ').starts_with(|c: char| !c.is_whitespace()));
        marks = nesting_marks(line) + if starts_item { 0 } else { marks };
        most = most.max(marks);
    }
    most
}

/// The marks of emphasis and of images, which nest. A `_` within a word is none.
fn nesting_marks(text: &str) -> usize {
    let is_in_word = |it: &&[u8]| it[1] == b'_' && it[0].is_ascii_alphanumeric() && it[2].is_ascii_alphanumeric();
    let in_words = text.as_bytes().windows(3).filter(is_in_word).count();
    text.matches(['*', '_', '~']).count() - in_words + text.matches("![").count()
}

/// How many quotes and list items the line starts with, and how many more its indentation could continue.
fn containers(line: &str) -> usize {
    let markers = line.split(|c: char| !c.is_ascii_digit() && !">-*+.) \t".contains(c)).next().unwrap_or_default();
    let is_list_marker = |word: &&str| word.ends_with(['-', '*', '+', '.', ')']);
    match markers.matches('>').count() + markers.split_ascii_whitespace().filter(is_list_marker).count() {
        0 => 0,
        marked => marked + markers.matches("  ").count() + 2 * markers.matches('\t').count(),
    }
}

fn brackets(text: &str) -> usize {
    let (mut open, mut in_fence) = ([0_usize; 3], false);
    let counted = text.lines().flat_map(|line| {
        in_fence ^= line.trim_start().starts_with("```");
        // Samples leave brackets open. Braces count even there, in case the fence is none.
        line.bytes().filter(move |byte| !in_fence || b"{}".contains(byte))
    });
    let depths = counted.map(|byte| {
        if let Some(kind) = b"{([".iter().position(|&opener| opener == byte) {
            open[kind] += 1;
        } else if let Some(kind) = b"})]".iter().position(|&closer| closer == byte) {
            open[kind] = open[kind].saturating_sub(1);
        }
        open.iter().sum()
    });
    depths.max().unwrap_or(0)
}
