//! Recognizes a page that a person unpublished, in a file with another name.

use shared::likeness::Likeness;

use crate::{content::Item, db::params, error::Result, guard::Permit};

/// A page's import and its draft share most lines, and so may a few pages. More than this is a template.
const MOST_OWNERS: usize = 16;

pub struct Unpublished {
    likeness: Likeness,
    /// The item of each text in `likeness`.
    keys: Vec<i64>,
}

impl Unpublished {
    pub fn read(permit: &Permit) -> Result<Self> {
        let sql = format!(
            "SELECT {} FROM items INDEXED BY items_unpublished WHERE site = ? AND live IS NULL AND released_by = 'person'",
            Item::COLUMNS
        );
        let (mut likeness, mut keys) = (Likeness::new(MOST_OWNERS), Vec::new());
        for item in permit.db.rows::<Item>(&sql, params![permit.site])? {
            for number in item.imported.filter(|&imported| imported != item.draft).into_iter().chain([item.draft]) {
                likeness.add_old(&item.version(permit, number)?.text.source);
                keys.push(item.key);
            }
        }
        Ok(Self { likeness, keys })
    }

    pub fn origin_of(&self, permit: &Permit, source: &str) -> Result<Option<Item>> {
        self.likeness.origin_of(source).map(|index| Item::by_key(permit, self.keys[index])).transpose()
    }
}
