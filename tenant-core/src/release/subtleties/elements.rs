//! What each element and comment encloses. Moving either end can hide or reveal text that has not changed.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{Markup, on_one_line, surplus};
use crate::{difference::Change, markup::Scan};

const VOID_ELEMENTS: &[&str] =
    &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
/// An element this short is compared whole, so that it can move with its sentence.
const LONGEST_COMPARED: usize = 500;

#[derive(PartialEq, Eq, Hash)]
pub struct Element {
    /// For a closing tag that nothing opened, the same as `closing`.
    opening: Range<usize>,
    closing: Option<Range<usize>>,
    /// Generators differ on whether an indented closing tag is a tag or a sample.
    is_closing_indented: bool,
}

/// Pairs the tags of `text`, which lies at `offset` in its [`Markup`].
pub fn paired(text: &str, offset: usize, scan: &Scan, is_mdx: bool) -> Vec<Element> {
    let mut elements = Vec::<Element>::new();
    let (mut open, mut depths, mut commented_to) = (Vec::new(), HashMap::<String, usize>::new(), 0);
    let placed = |start: usize, end: usize| offset + start..offset + end;
    for (&start, &end) in &scan.edges {
        if start < commented_to {
            continue;
        }
        let (tag, span) = (&text[start..end], placed(start, end));
        let name = tag.trim_start_matches(['<', '/']).split(|c: char| c.is_whitespace() || "/>".contains(c)).next();
        let name = name.unwrap_or_default().to_ascii_lowercase();
        if tag.starts_with("<!--") {
            // For a browser it goes on past the end of Markdown's block.
            let closer = text[start..].find("-->").map(|length| start + length);
            commented_to = closer.unwrap_or(text.len());
            let closing = closer.map(|at| placed(at, at + "-->".len()));
            elements.push(Element {
                opening: placed(start, start + "<!--".len()),
                closing,
                is_closing_indented: false,
            });
        } else if !tag.starts_with("</") {
            if !(if is_mdx { tag.ends_with("/>") } else { VOID_ELEMENTS.contains(&name.as_str()) }) {
                *depths.entry(name.clone()).or_default() += 1;
                open.push((name, elements.len()));
                elements.push(Element { opening: span, closing: None, is_closing_indented: false });
            }
        } else if depths.get(&name).is_some_and(|&depth| depth > 0) {
            while let Some((inner, index)) = open.pop() {
                elements[index].closing = Some(span.clone());
                elements[index].is_closing_indented = text[..start].ends_with("    ") || text[..start].ends_with('\t');
                let is_match = inner == name;
                depths.entry(inner).and_modify(|depth| *depth -= 1);
                if is_match {
                    break;
                }
            }
        } else {
            elements.push(Element { opening: span.clone(), closing: Some(span), is_closing_indented: false });
        }
    }
    elements
}

/// The opening tag of each element that no longer starts and ends where it did, and each new stray closing tag.
pub fn disturbed(old: &Markup, new: &Markup, changes: &[Change]) -> Vec<String> {
    let mut arrived: HashSet<_> = new.elements.iter().collect();
    let mut stays = |element: &Element| element.after(changes).is_some_and(|moved| arrived.remove(&moved));
    let left: Vec<_> = old.elements.iter().filter(|element| !stays(element)).map(|it| it.quoted(&old.text)).collect();
    let arrived: Vec<_> =
        new.elements.iter().filter(|it| arrived.contains(it)).map(|it| it.quoted(&new.text)).collect();
    let whole: HashSet<_> = surplus(&left, &arrived).into_iter().collect();
    let lost = left.iter().filter(|quoted| quoted.1.is_none() || whole.contains(quoted));
    let stray = surplus(&arrived, &left).into_iter().filter(|(tag, _)| tag.starts_with("</"));
    let mut said = HashSet::new();
    lost.chain(stray).filter(|(tag, _)| said.insert(tag)).map(|(tag, _)| tag.clone()).collect()
}

impl Element {
    /// Where it would be in the new text, if no change touches either end.
    fn after(&self, changes: &[Change]) -> Option<Self> {
        let moved = |span: &Range<usize>| {
            let (earlier, later) = changes.split_at(changes.partition_point(|change| change.old.end <= span.start));
            let start = earlier.last().map_or(span.start, |last| last.new.end + (span.start - last.old.end));
            later.first().is_none_or(|next| next.old.start >= span.end).then(|| start..start + span.len())
        };
        let closing = match &self.closing {
            Some(closing) => Some(moved(closing)?),
            None => None,
        };
        Some(Self { opening: moved(&self.opening)?, closing, ..*self })
    }

    /// Its opening tag, and all of it if it is short and whole.
    fn quoted<'a>(&self, text: &'a str) -> (String, Option<&'a str>) {
        let closing = self.closing.as_ref().filter(|closing| **closing != self.opening);
        let whole = closing.map(|closing| &text[self.opening.start..closing.end]);
        let tag = on_one_line(&format!("{:.200}", &text[self.opening.clone()]));
        (tag, whole.filter(|whole| whole.len() <= LONGEST_COMPARED))
    }
}
