//! Reads and edits Markdown files without disturbing their other bytes.

mod address;
mod density;
mod front_matter;
#[cfg(test)]
mod fuzz;
mod outline;
mod page;
mod title;
mod visible;

pub use address::{Address, eleventy_url_pattern, fault_in_url_pattern, is_plain_permalink, jekyll_url_pattern};
pub use outline::{Heading, Outline};
pub use page::{Page, SourceError, as_flag};
pub use visible::{Dialect, field_as_markdown, plain_text, visible_markdown, visible_value, visible_with_ids};
