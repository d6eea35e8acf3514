//! What an export says of the site as a whole.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, bail};
use jiff::{Timestamp, fmt::rfc2822};

use super::{access, markdown::plain_text, records::Records};
use crate::proposal::holds_address;

#[derive(Default)]
pub struct Blog {
    pub title: String,
    pub description: String,
    pub url: String,
    pub language: String,
    pub exported_at: Option<Timestamp>,
    /// The names that the site shows, by login.
    pub authors: HashMap<String, String>,
    /// The content of the synced patterns that visitors see, by id.
    pub patterns: HashMap<String, String>,
}

impl Blog {
    /// Takes a pass of its own, since a pattern can come after the posts that use it.
    pub fn read(file: &Path) -> Result<Self> {
        let (mut records, mut blog, mut is_export) = (Records::open(file)?, Self::default(), false);
        loop {
            let record = match records.read() {
                Ok(Some(record)) => record,
                // The pass that reads the posts reports the fault.
                _ if is_export => return Ok(blog),
                Err(fault) => bail!("{fault}"),
                Ok(None) => bail!("{} is not a WordPress export. Make one under Tools → Export", file.display()),
            };
            is_export |= record.name.starts_with("wp:") || !record.get("wp:post_type").is_empty();
            let text = record.text.trim();
            match record.name.as_str() {
                "title" => blog.title = plain_text(text),
                "description" => blog.description = plain_text(text),
                "link" => blog.url = text.to_owned(),
                "language" => blog.language = text.split(['-', '_']).next().unwrap_or_default().to_lowercase(),
                "pubDate" => blog.exported_at = rfc2822::parse(text).ok().map(|time| time.timestamp()),
                "wp:author" => {
                    let name = Some(plain_text(record.get("wp:author_display_name"))).filter(|it| !holds_address(it));
                    blog.authors.extend(name.map(|name| (record.get("wp:author_login").to_owned(), name)));
                }
                "item" if record.get("wp:post_type") == "wp_block" && access::why_closed(&record).is_none() => {
                    blog.patterns.insert(record.get("wp:post_id").to_owned(), record.get("content:encoded").to_owned());
                }
                _ => {}
            }
        }
    }
}
