//! A post or a page as a Markdown file.

use std::collections::HashSet;

use anyhow::Result;
use jiff::{civil::DateTime, tz::Offset};
use page_source::Page;
use serde_json::{Map, Value, json};

use super::{
    access, blocks,
    blog::Blog,
    hidden,
    markdown::{self, plain_text},
    paragraphs,
    place::Places,
    plugins::Plugins,
    records::Element,
    shortcodes,
};

pub fn to_markdown(post: &Element, blog: &Blog, places: &Places, plugins: &mut Plugins) -> Result<String> {
    let excerpt = shortcodes::render(&blocks::render(post.get("excerpt:encoded"), &blog.patterns, plugins)?, plugins);
    let mut fields = vec![
        ("title", json!(plain_text(post.get("title")))),
        ("description", json!(plain_text(&excerpt))),
        ("date", json!(time(post.get("wp:post_date"), post.get("wp:post_date_gmt")))),
        ("lastmod", json!(time(post.get("wp:post_modified"), post.get("wp:post_modified_gmt")))),
        ("author", json!(blog.authors.get(post.get("dc:creator")))),
    ];
    fields.extend(terms(post));
    fields.extend(places.url_fields(post));
    if let Some(status) = access::why_closed(post) {
        fields.extend([("draft", json!(true)), ("status", json!(status))]);
    }
    fields.extend(access::is_noindex(post).then(|| ("publicDiscovery", json!(false))));
    fields.retain(|(_, value)| ![Value::Null, json!(""), json!([]), json!({})].contains(value));
    Ok(Page::compose(&fields, &(body(post, blog, plugins)? + "\n")))
}

/// In WordPress's order: blocks, then shortcodes, with paragraphs only where there are no blocks.
fn body(post: &Element, blog: &Blog, plugins: &mut Plugins) -> Result<String> {
    let content = post.get("content:encoded");
    let html =
        hidden::remove(shortcodes::render(&blocks::render(content, &blog.patterns, plugins)?, plugins), plugins)?;
    let html = if blocks::are_in(content) {
        [html.as_str(), &hidden::remove(footnotes(&html, post), plugins)?].concat()
    } else {
        paragraphs::mark(&html)
    };
    markdown::from_html(&html)
}

/// The block editor keeps footnotes in a custom field. Those of a part that was left out stay out.
fn footnotes(html: &str, post: &Element) -> String {
    let stored = post.meta().find(|(key, _)| *key == "footnotes").map_or("", |(_, notes)| notes);
    let notes: Vec<Value> = serde_json::from_str(stored).unwrap_or_default();
    let cited: HashSet<_> = html.split("data-fn=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    let notes = notes.iter().filter(|note| note["id"].as_str().is_some_and(|id| cited.contains(id)));
    let items: String = notes.filter_map(|note| Some(format!("<li>{}</li>", note["content"].as_str()?))).collect();
    if items.is_empty() { items } else { format!("<ol>{items}</ol>") }
}

/// The site's own time, with its offset. A draft has no time in UTC, and so no offset.
fn time(local: &str, utc: &str) -> Option<String> {
    let Ok(time) = local.parse::<DateTime>() else {
        // One that is unclear is kept, so that it is judged as it would be in any page.
        return (!local.starts_with("0000")).then(|| local.to_owned());
    };
    let offset = utc.parse().ok().and_then(|utc| Offset::try_from(time.duration_since(utc)).ok());
    let stated = offset.and_then(|offset| Some(offset.to_timestamp(time).ok()?.display_with_offset(offset)));
    Some(stated.map_or_else(|| time.to_string(), |stated| stated.to_string()))
}

/// A plugin's taxonomies may not be on show, so they go under `terms`, which is never public.
fn terms(post: &Element) -> [(&'static str, Value); 3] {
    let (mut terms, mut seen) = (Map::new(), HashSet::new());
    for term in post.all("category") {
        let taxonomy = match term.domain.as_deref().unwrap_or("category") {
            "tag" => "post_tag",
            // Co-Authors Plus names these after logins and mail addresses.
            "author" => continue,
            taxonomy => taxonomy,
        };
        let name = plain_text(&term.text);
        if let Value::Array(names) = terms.entry(taxonomy).or_insert(json!([]))
            && seen.insert((taxonomy, name.clone()))
        {
            names.push(name.into());
        }
    }
    let [categories, tags] = ["category", "post_tag"].map(|name| terms.shift_remove(name).unwrap_or_default());
    [("categories", categories), ("tags", tags), ("terms", terms.into())]
}
