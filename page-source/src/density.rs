//! How much markup a page may have.
//!
//! A Markdown parser keeps a node or two for each mark, and a node is some fifty times its size. A
//! page of nothing but marks would be within its length, and still outgrow an isolate.

use shared::recent::Recent;

use crate::SourceError;

/// In the densest real pages, not quite a quarter of the bytes are marks.
const MOST_MARKS: usize = 250_000;

pub fn check(source: &str) -> Result<(), SourceError> {
    thread_local! {
        static RECENT: Recent<(), Result<(), SourceError>> = Recent::default();
    }
    if source.len() <= MOST_MARKS && !source.contains('|') {
        return Ok(());
    }
    RECENT.with(|recent| recent.get((), source, |(), source| count_marks(source)))
}

/// These are ASCII punctuation and line ends.
fn count_marks(source: &str) -> Result<(), SourceError> {
    let (mut marks, mut columns) = (0, 0);
    for (index, line) in source.lines().enumerate() {
        for row in line.split('\r') {
            // A parser fills in each cell that a table's row lacks.
            columns = match row.bytes().try_fold(0, count_in_rule) {
                Some(0) if row.trim_matches([' ', '\t']).is_empty() => 0,
                pipes => pipes.unwrap_or(0).max(columns),
            };
            marks += 1 + row.bytes().filter(u8::is_ascii_punctuation).count().max(columns);
        }
        if marks > MOST_MARKS {
            let cause = "a page holds at most 250,000 punctuation marks, line ends and table cells. Split it";
            return Err(SourceError { line: index + 1, cause: cause.to_owned() });
        }
    }
    Ok(())
}

/// Counts the pipes of the rule under a table's head. `None` for any other line.
fn count_in_rule(pipes: usize, byte: u8) -> Option<usize> {
    b"|-:> \t".contains(&byte).then_some(pipes + usize::from(byte == b'|'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_may_have_as_many_marks_as_the_limit_whatever_its_line_ends() {
        for line_end in ["\n", "\r\n", "\r"] {
            let page = vec!["*word*, a"; MOST_MARKS / 4].join(line_end);
            assert_eq!(check(&page), Ok(()));
            assert!(check(&(page + "!")).unwrap_err().cause.contains("250,000"));
        }
    }

    #[test]
    fn the_cells_that_a_row_lacks_count_until_its_table_ends() {
        let head = format!("{}\n{}\n", "|a".repeat(500), "|-".repeat(500));
        assert_eq!(check(&[head.as_str(), &"a\n".repeat(500)].concat()).unwrap_err().line, 499);
        assert_eq!(check(&[head.as_str(), "\n", &"a\n".repeat(500)].concat()), Ok(()));
    }
}
