//! One page's text, as it lies in a pack. A pack is a table of records.

use std::ops::Range;

use page_source::Outline;
use serde_json::{Map, Value};
use shared::ids::FieldName;

use super::{
    Unreadable,
    excerpt::{self, Excerpter, push_number, take_number},
    table::Table,
};
use crate::sanitize::Visible;

const METADATA: usize = 0;
const BODY: usize = 1;
const SECTIONS: usize = 2;
/// A table of the names of the passages' sections.
const SECTION_NAMES: usize = 3;
/// Then each passage: the row of its section's name, and its excerpt.
const PASSAGES: usize = 4;

#[derive(Clone, Copy)]
pub struct Record<'a>(Table<'a>);

impl<'a> Record<'a> {
    pub fn write(page: &Visible) -> Vec<u8> {
        let mut metadata = Map::from_iter([("type".to_owned(), page.type_name.as_str().into())]);
        metadata.extend(page.locale().map(|locale| ("locale".to_owned(), locale.as_str().into())));
        metadata.insert("fields".to_owned(), page.fields.clone().into());
        let metadata = Value::from(metadata).to_string();
        let headings = Outline::of(&page.body, page.dialect).headings;
        let sections: Value =
            headings.iter().map(|at| serde_json::json!([at.anchor, at.range.start, at.range.end])).collect();
        let sections = sections.to_string();
        // The title is the first passage, so that phrases are found in it like in any other.
        let passages = page.passages.iter().map(|passage| (passage.section.as_str(), &passage.text));
        let (excerpter, mut names, mut excerpts) = (Excerpter::of(&page.body), Vec::new(), Vec::new());
        for (section, text) in [(FieldName::TITLE, &page.title)].into_iter().chain(passages) {
            names.extend((names.last() != Some(&section)).then_some(section));
            let mut row = Vec::new();
            push_number(&mut row, names.len() - 1);
            excerpter.write(text, &mut row);
            excerpts.push(row);
        }
        let names = Table::write(&names);
        let mut rows = vec![metadata.as_bytes(), page.body.as_bytes(), sections.as_bytes(), &names];
        rows.extend(excerpts.iter().map(Vec::as_slice));
        Table::write(&rows)
    }

    pub fn read(pack: &'a [u8], slot: usize) -> Result<Self, Unreadable> {
        Table::read(pack)?.table(slot).map(Self)
    }

    /// A JSON object with `type`, `locale` and `fields`.
    pub fn metadata(self) -> Result<&'a [u8], Unreadable> {
        self.0.row(METADATA)
    }

    pub fn body(self) -> Result<&'a [u8], Unreadable> {
        self.0.row(BODY)
    }

    /// Each heading's anchor, and where its section is in the body.
    pub fn sections(self) -> Result<Vec<(String, Range<usize>)>, Unreadable> {
        let sections: Vec<(String, usize, usize)> =
            serde_json::from_str(self.0.text(SECTIONS)?).map_err(|_| Unreadable)?;
        Ok(sections.into_iter().map(|(anchor, start, end)| (anchor, start..end)).collect())
    }

    /// The passage that introduces the page: its description or the start of its body, not its tags.
    pub fn opening(self) -> usize {
        let is_prose = |section: &[u8]| {
            let field = section.split(|byte| *byte == b'#').next().unwrap_or_default();
            field == b"description" || field == FieldName::BODY.as_bytes()
        };
        let mut sections = (0..).map_while(|passage| self.section_of(passage).ok());
        sections.position(is_prose).unwrap_or_else(|| usize::from(self.section_of(1).is_ok()))
    }

    pub fn section_of(self, passage: usize) -> Result<&'a [u8], Unreadable> {
        self.0.table(SECTION_NAMES)?.row(take_number(&mut self.0.row(PASSAGES + passage)?)?)
    }

    pub fn passage(self, passage: usize) -> Result<String, Unreadable> {
        let mut text = Vec::with_capacity(384);
        self.append_passage(passage, &mut text)?;
        String::from_utf8(text).map_err(|_| Unreadable)
    }

    pub fn append_passage(self, passage: usize, text: &mut Vec<u8>) -> Result<(), Unreadable> {
        let mut row = self.0.row(PASSAGES + passage)?;
        take_number(&mut row)?;
        excerpt::read(row, self.body()?, text)
    }
}
