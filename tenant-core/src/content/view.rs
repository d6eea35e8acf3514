//! A page, less the fields that its reader may not see.

use page_source::Page;
use shared::{
    ids::FieldName,
    policy::{Allow, ContentType, Kind},
};

/// The fields that allow any of `access`, as one text to compare: `name: value` lines, then the body.
pub fn rendered(page: &Page, content_type: &ContentType, access: &[Allow]) -> String {
    let is_shown = |name: &str| access.iter().any(|&access| content_type.allows_field(name, access));
    let names =
        content_type.fields.keys().map(FieldName::as_str).filter(|&name| name != FieldName::BODY && is_shown(name));
    // JSON keeps a value on its line, so that it can't pass for another field or for the body.
    let mut text: String = names.filter_map(|name| Some(format!("{name}: {}\n", page.field(name)?))).collect();
    if is_shown(FieldName::BODY) {
        text.extend(["\n", page.body()]);
    }
    text
}

/// The Markdown and text fields that allow `access` and that the page has.
pub fn text_fields<'a>(
    page: &'a Page,
    content_type: &'a ContentType,
    access: Allow,
) -> impl Iterator<Item = (&'a FieldName, Kind, &'a str)> {
    content_type
        .fields_that_allow(access)
        .filter(|(_, field)| matches!(field.kind, Kind::Text | Kind::Markdown))
        .filter_map(|(name, field)| Some((name, field.kind, page.text(name.as_str())?)))
}
