//! The one way into the public copy.

use page_source::{Address, Dialect, Outline, Page, visible_markdown};
use serde_json::{Map, Value};
use shared::{
    ids::{FieldName, ItemId, Locale, PagePath, TypeName},
    policy::{Allow, Kind, Policy},
    reading::value_as_text,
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
        let dialect = Dialect::of(policy.site.generator, published.path);
        let (mut fields, mut body, mut searched) = (Map::new(), String::new(), Vec::new());
        for (name, field) in placement.content_type.fields_that_allow(Allow::Public) {
            let name = name.as_str();
            if name == FieldName::BODY {
                body = visible_markdown(page.body(), dialect);
            } else if let Some(value) = page.field(name).and_then(|value| visible_value(value, field.kind, dialect)) {
                if name != FieldName::TITLE
                    && matches!(field.kind, Kind::Text | Kind::Markdown | Kind::Choice | Kind::List)
                {
                    // In plain text, `Vec<T>` has no tag.
                    let text = if field.kind == Kind::Markdown {
                        value_as_text(&value)
                    } else {
                        value_as_text(&value).replace('<', "&lt;")
                    };
                    searched.extend(passages(name, &text, dialect));
                }
                fields.insert(name.to_owned(), value);
            }
        }
        searched.extend(passages(FieldName::BODY, &body, dialect));
        let mut address = Address::of(policy, published.path, &page)?;
        address.aliases.extend_from_slice(published.former_urls);
        let stated_title = fields.shift_remove(FieldName::TITLE).map(|title| value_as_text(&title));
        let title = stated_title
            .filter(|title| !title.trim().is_empty())
            .or_else(|| Some(Outline::of(&body, dialect).headings.into_iter().next()?.text))
            .unwrap_or_else(|| address.url.clone());
        Some(Self(Visible {
            id: published.id.clone(),
            type_name: placement.type_name.clone(),
            url: Address::on_site(&policy.site, &address.url),
            title: one_line(&title),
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

/// No kind of field is a table, so the keys of a nested one were never made public.
pub(crate) fn visible_value(value: &Value, kind: Kind, dialect: Dialect) -> Option<Value> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::Array(values) => Some(values.iter().filter_map(|value| visible_value(value, kind, dialect)).collect()),
        Value::String(text) if kind == Kind::Markdown => Some(visible_markdown(text, dialect).into()),
        _ => Some(value.clone()),
    }
}

fn one_line(title: &str) -> String {
    const LONGEST_BYTES: usize = 500;
    title[..title.floor_char_boundary(LONGEST_BYTES)].split_whitespace().collect::<Vec<_>>().join(" ")
}
