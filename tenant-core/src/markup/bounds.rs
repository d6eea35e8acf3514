//! What the parser is not given. It recurses on what nests, and reads on again from each `{` and `<`.

use page_source::Dialect;
use shared::recent::Recent;

const DEEPEST_NESTING: usize = 200;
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
    if text
        .lines()
        .any(|line| line.len() > DEEPEST_NESTING && line.split('\r').any(|it| containers(it) > DEEPEST_NESTING))
    {
        Some(format!("quotes and lists nest more than {DEEPEST_NESTING} deep"))
    } else if !dialect.is_mdx {
        None
    } else if brackets(text) > DEEPEST_NESTING {
        Some(format!("brackets nest more than {DEEPEST_NESTING} deep"))
    } else {
        let openers = text.bytes().filter(|byte| b"{<".contains(byte)).count();
        (openers > MOST_MDX_OPENERS).then(|| format!("MDX can have {MOST_MDX_OPENERS} of `{{` and `<`. Split the page"))
    }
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
