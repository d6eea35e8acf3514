//! Which code a change adds or alters.

use std::{collections::HashMap, ops::Range};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Code {
    /// A component with fixed settings. A page that uses it may use it again, or stop.
    Component,
    /// An expression, a script or an event handler. It may be moved or removed, but not repeated.
    Script,
    /// An import or a template statement. The rest of the page depends on it and on its order.
    Structure,
}

#[derive(Clone, Debug)]
pub struct Fragment {
    pub kind: Code,
    /// What makes it this code and no other.
    pub text: String,
    pub span: Range<usize>,
    /// The parts of a component's tag that are code: its name and its settings, but not its prose.
    pub fixed_parts: Vec<Range<usize>>,
    /// How many template statements come before a template expression. They decide whether it runs.
    pub place: usize,
}

impl Fragment {
    pub fn new(kind: Code, text: &str, span: Range<usize>) -> Self {
        Self { kind, text: text.to_owned(), span, fixed_parts: Vec::new(), place: 0 }
    }
}

/// Follows a piece of structure that is no longer where it was.
pub const DISPLACED: &str = " (removed or moved)";

/// The code in `after` that `before` lacks, and any structure that was removed or reordered.
pub fn changed_code(before: &[Fragment], after: &[Fragment]) -> Vec<String> {
    let mut unclaimed = HashMap::<(&str, usize), usize>::new();
    for fragment in before {
        *unclaimed.entry((&fragment.text, fragment.place)).or_default() += 1;
    }
    let mut added = Vec::new();
    for fragment in after {
        match unclaimed.get_mut(&(fragment.text.as_str(), fragment.place)) {
            Some(_) if fragment.kind == Code::Component => {}
            Some(count) if *count > 0 => *count -= 1,
            _ => added.push(fragment.text.clone()),
        }
    }
    if !added.is_empty() {
        return added;
    }
    let mut remaining = structure(after);
    let displaced = structure(before).find(|&text| remaining.next() != Some(text));
    displaced.map(|text| format!("{text}{DISPLACED}")).into_iter().collect()
}

fn structure(fragments: &[Fragment]) -> impl Iterator<Item = &str> {
    fragments.iter().filter(|fragment| fragment.kind == Code::Structure).map(|fragment| fragment.text.as_str())
}
