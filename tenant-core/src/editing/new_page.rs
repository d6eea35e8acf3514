//! The file of a new page.

use page_source::Page;
use serde_json::{Map, Value};
use shared::{
    ids::{FieldName, PagePath, TypeName},
    policy::{Allow, ContentType, Generator},
    refuse,
};

use super::assign::assigned;
use crate::{content::Text, error::Result, guard::Permit, records};

/// A record has a placeholder for its path, made from its `position` among the pages that are created together.
pub fn new_page(
    permit: &Permit,
    type_name: &TypeName,
    path: Option<&PagePath>,
    fields: &Map<String, Value>,
    position: usize,
) -> Result<Text> {
    let types = &permit.policy.types;
    let Some(content_type) = types.get(type_name).filter(|known| known.allows(Allow::Create)) else {
        let creatable: Vec<_> =
            types.iter().filter(|(_, known)| known.allows(Allow::Create)).map(|(name, _)| name.as_str()).collect();
        refuse!(Forbidden, "the policy lets agents create no {type_name}. They can create: [{}]", creatable.join(", "));
    };
    let path = match (&content_type.records, path) {
        (Some(_), Some(_)) => {
            refuse!(InvalidArgument, "the server gives each {type_name} its id and its path. Leave out `path`")
        }
        (Some(_), None) => records::file_of(permit, content_type, &records::placeholder(position)?)?,
        (None, Some(path)) => path.clone(),
        (None, None) => path_from_title(permit, content_type, fields)?,
    };
    if permit.policy.place(&path).is_none_or(|placement| placement.type_name != type_name) {
        let example = path_in(permit, content_type, "my-page")?;
        refuse!(
            InvalidArgument,
            "{path} is not in the folder of {type_name}, or has another extension. This fits: {example}"
        );
    }
    let blank = Page::blank(permit.policy.site.generator == Generator::Zola);
    assigned(content_type, Text { path, source: blank.to_owned() }, fields, Allow::Create)
}

fn path_from_title(permit: &Permit, content_type: &ContentType, fields: &Map<String, Value>) -> Result<PagePath> {
    let title = fields
        .get(FieldName::TITLE)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_lowercase()
        .replace(['\'', '’'], "");
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        refuse!(InvalidArgument, "give a `path`, or a `title` field to make one from");
    }
    let name = format!("{:.60}", words.join("-"));
    let name = name.trim_end_matches('-');
    // Jekyll skips a post whose name has no date.
    if content_type.folder.split('/').any(|part| part == "_posts") {
        return path_in(permit, content_type, &format!("{}-{name}", permit.now.strftime("%F")));
    }
    path_in(permit, content_type, name)
}

pub fn path_in(permit: &Permit, content_type: &ContentType, name: &str) -> Result<PagePath> {
    let locale = permit.policy.site.locales.first().map_or("", |locale| locale.as_str());
    let folder = content_type.folder.trim_end_matches('/').replace("{locale}", locale);
    let extension = content_type.extensions.first().map_or("md", String::as_str);
    Ok(format!("{folder}/{name}.{extension}").trim_start_matches('/').parse()?)
}
