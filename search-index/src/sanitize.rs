//! The one way into the public copy.

use page_source::{Address, Dialect, Page, field_as_markdown, visible_value, visible_with_ids};
use serde_json::{Map, Value};
use shared::{
    ids::{FieldName, ItemId, Locale, PagePath, TypeName},
    policy::{Allow, Kind, Policy},
};

use crate::text::{Passage, passages};

/// A page's live version, as the tenant stores it.
pub struct Published<'a> {
    pub id: &'a ItemId,
    pub path: &'a PagePath,
    pub source: &'a str,
    /// False where the generator hides the page from search or listings.
    pub is_discoverable: bool,
    /// The paths that it was published at before it moved.
    pub former_urls: &'a [String],
}

/// What any visitor could see of a published page. Nothing else can be written to a blob.
#[derive(Debug)]
pub struct PublicPage(Visible);

#[derive(Debug)]
pub(crate) struct Visible {
    pub id: ItemId,
    pub type_name: TypeName,
    pub address: Address,
    /// With the site's own URL in front, if it has one.
    pub url: String,
    pub title: String,
    /// The public front matter.
    pub fields: Map<String, Value>,
    pub body: String,
    pub dialect: Dialect,
    /// What is searched, apart from the title.
    pub passages: Vec<Passage>,
}

impl PublicPage {
    /// `None` if the page must stay out of the public copy.
    pub fn sanitize(policy: &Policy, published: &Published) -> Option<Self> {
        let placement = policy.place(published.path)?;
        let page = Page::parse(published.source).ok()?;
        if !placement.content_type.allows(Allow::Public)
            || !published.is_discoverable
            || !page.allows_public_discovery()
        {
            return None;
        }
        let dialect = Dialect::of(policy.site.generator, published.path).shown_by(page.body());
        let (mut fields, mut body, mut searched) = (Map::new(), String::new(), Vec::new());
        for (name, field) in placement.content_type.fields_that_allow(Allow::Public) {
            let name = name.as_str();
            if name == FieldName::BODY {
                body = visible_with_ids(page.body(), dialect);
            } else if name != FieldName::TITLE
                && let Some(value) = page.field(name).and_then(|value| visible_value(value, field.kind, dialect))
            {
                if matches!(field.kind, Kind::Text | Kind::Markdown | Kind::Choice | Kind::List) {
                    searched.extend(passages(name, &field_as_markdown(&value, field.kind), dialect));
                }
                fields.insert(name.to_owned(), value);
            }
        }
        searched.extend(passages(FieldName::BODY, &body, dialect));
        let mut address = Address::of(policy, published.path, &page)?;
        address.aliases.extend_from_slice(published.former_urls);
        Some(Self(Visible {
            id: published.id.clone(),
            type_name: placement.type_name.clone(),
            url: Address::on_site(&policy.site, &address.url),
            title: page.title(policy, published.path, &address, Allow::Public),
            address,
            fields,
            body,
            dialect,
            passages: searched,
        }))
    }

    pub(crate) fn visible(&self) -> &Visible {
        &self.0
    }
}

impl Visible {
    pub fn locale(&self) -> Option<&Locale> {
        self.address.locale.as_ref()
    }
}
