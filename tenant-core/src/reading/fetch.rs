//! One page's draft.

use page_source::{Dialect, Outline};
use serde_json::{Map, Value};
use shared::{
    ids::FieldName,
    paging,
    policy::Allow,
    reading::{Fetch, Fetched},
    refuse,
};

use crate::{
    content::{Item, value_as_text},
    editing::section_span,
    error::Result,
    guard::{Answer, Permit},
    records::Lifecycle,
    release,
};

const MOST_SECTIONS_LISTED: usize = 200;
/// A longer heading is a paragraph by mistake. Listing those could leave no room for the text.
const LONGEST_ANCHOR_LISTED: usize = 200;
/// A longer value is left for the caller to fetch as a section.
const LONGEST_FIELD_SHOWN: usize = 4_000;

pub fn fetch(permit: &Permit, call: &Fetch) -> Result<Answer> {
    let policy = permit.policy;
    let item = Item::find(permit, &call.id)?;
    let (content_type, draft) = (item.content_type(policy)?, item.draft_version(permit)?);
    let (page, dialect) = (draft.text.page()?, Dialect::of(policy.site.generator, &item.path));
    let section = call.section.as_deref().unwrap_or(FieldName::BODY);
    let field = section.split('#').next().unwrap_or_default();
    let value = match (content_type.allows_field(field, Allow::Read), field) {
        (true, FieldName::BODY) => page.body().to_owned(),
        (true, _) => page.field(field).map(value_as_text).unwrap_or_default(),
        (false, _) if call.section.is_none() => String::new(),
        (false, _) => refuse!(NotFound, "the page has no such section. One is named like `body` or `body#install`"),
    };
    let span = section_span(&value, dialect, section)?;
    let (text, next_cursor) =
        paging::part(&value[span], &format!("{}-{}", item.id, item.draft), call.cursor.as_deref())?;

    let mut metadata: Map<_, _> = serde_json::from_value(serde_json::to_value(super::list::facts(policy, &item))?)?;
    metadata.extend(
        release::review_of(permit, &item, item.draft)?.map(|review| ("review".to_owned(), serde_json::json!(review))),
    );
    if content_type.is_proposed() {
        metadata.insert("lifecycle".to_owned(), Lifecycle::of(permit, &item)?.to_string().into());
    }
    if call.section.is_none() && call.cursor.is_none() {
        let names = content_type.fields_that_allow(Allow::Read).map(|(name, _)| name.as_str());
        let fields = names
            .filter(|&name| name != FieldName::BODY)
            .filter_map(|name| Some((name.to_owned(), shown(name, page.field(name)?))));
        metadata.insert("fields".to_owned(), fields.collect::<Map<_, _>>().into());
        let mut headings = Outline::of(&value, dialect).headings;
        headings.retain(|heading| !heading.anchor.is_empty());
        let anchors = headings.iter().map(|heading| &heading.anchor).filter(|it| it.len() <= LONGEST_ANCHOR_LISTED);
        let sections: Vec<_> = anchors.take(MOST_SECTIONS_LISTED).map(|anchor| format!("body#{anchor}")).collect();
        let more = headings.len() - sections.len();
        metadata.insert("sections".to_owned(), sections.into());
        metadata.extend((more > 0).then(|| ("more_sections".to_owned(), more.into())));
    }
    let (title, url) = (item.title(policy).to_owned(), item.full_url(policy));
    Answer::touching(&Fetched { id: item.id, title, text: text.to_owned(), url, metadata, next_cursor }, &item.path)
}

fn shown(name: &str, value: &Value) -> Value {
    if value.to_string().len() <= LONGEST_FIELD_SHOWN {
        value.clone()
    } else {
        format!("(too long to show here: fetch the section `{name}`)").into()
    }
}
