//! The block editor's content, which is HTML with comments around each block.

use std::collections::HashMap;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use shared::limits::PAGE_BYTES;

use super::plugins::Plugins;

/// Markup can be several times the Markdown that it becomes.
const MOST_HTML_BYTES: usize = 8 * PAGE_BYTES;
const DEEPEST_PATTERN: usize = 16;

pub fn are_in(content: &str) -> bool {
    content.contains("<!-- wp:")
}

/// The HTML that a visitor gets, with synced patterns filled in and no comments.
pub fn render(content: &str, patterns: &HashMap<String, String>, plugins: &mut Plugins) -> Result<String> {
    let (html, within) = (String::new(), Vec::new());
    let mut renderer = Renderer { patterns, plugins, html, within, room: MOST_HTML_BYTES, is_past_paywall: false };
    renderer.add(content)?;
    Ok(renderer.html)
}

struct Renderer<'a, 'p> {
    patterns: &'a HashMap<String, String>,
    plugins: &'a mut Plugins<'p>,
    html: String,
    /// The patterns that are being filled in.
    within: Vec<&'a str>,
    room: usize,
    is_past_paywall: bool,
}

enum Delimiter<'a> {
    Opens { name: String, settings: &'a str },
    Stands { name: String, settings: &'a str },
    Closes,
}

impl Renderer<'_, '_> {
    fn add(&mut self, mut content: &str) -> Result<()> {
        self.room = self.room.checked_sub(content.len()).context("a post's HTML can be 8 MiB at most. Split it")?;
        let mut hidden_depth = 0_usize;
        while !content.is_empty() && !self.is_past_paywall {
            let (text, rest) = content.split_once("<!--").unwrap_or((content, ""));
            let (comment, rest) = rest.split_once("-->").unwrap_or((rest, ""));
            self.html += if hidden_depth == 0 { text } else { "" };
            content = rest;
            match Delimiter::parse(comment) {
                Some(Delimiter::Opens { name, settings }) => {
                    hidden_depth += usize::from(hidden_depth > 0 || !self.plugins.shows(&name, settings));
                }
                Some(Delimiter::Closes) => hidden_depth = hidden_depth.saturating_sub(1),
                Some(Delimiter::Stands { name, .. }) if self.plugins.ends_free_part(&name) => {
                    self.is_past_paywall = true
                }
                Some(Delimiter::Stands { name, settings }) if name == "core/block" && hidden_depth == 0 => {
                    self.add_pattern(settings)?;
                }
                // The server makes up the others, such as a list of the latest posts.
                Some(Delimiter::Stands { .. }) | None => {}
            }
        }
        Ok(())
    }

    fn add_pattern(&mut self, settings: &str) -> Result<()> {
        let id = serde_json::from_str::<Value>(settings).unwrap_or_default()["ref"].to_string();
        let pattern = self.patterns.get_key_value(&id).filter(|(id, _)| !self.within.contains(&id.as_str()));
        if let Some((id, content)) = pattern.filter(|_| self.plugins.shows("core/block", settings)) {
            ensure!(self.within.len() < DEEPEST_PATTERN, "its patterns are nested more than {DEEPEST_PATTERN} deep");
            self.within.push(id);
            self.add(content)?;
            self.within.pop();
        }
        Ok(())
    }
}

impl<'a> Delimiter<'a> {
    fn parse(comment: &'a str) -> Option<Self> {
        let comment = comment.trim();
        if comment.starts_with("/wp:") {
            return Some(Self::Closes);
        }
        let inner = comment.strip_prefix("wp:")?;
        let (inner, stands) = inner.strip_suffix('/').map_or((inner, false), |inner| (inner, true));
        let (name, settings) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
        let name = if name.contains('/') { name.to_owned() } else { format!("core/{name}") };
        Some(if stands { Self::Stands { name, settings } } else { Self::Opens { name, settings } })
    }
}
