//! Which shortcodes and blocks show what they enclose to everyone.
//!
//! An export does not say, and a membership plugin's look like any other. So one that is not known
//! is left out, text and all, and reported.

use std::collections::BTreeSet;

/// These only arrange their text. A name that ends in `*` is the start of many.
const LAYOUT: &str = "\
    caption wp_caption vc_row* vc_column* vc_section vc_tta_* vc_toggle et_pb_* fusion_builder_* fusion_text \
    fusion_title one_half* one_third* two_third* one_fourth* three_fourth* row col column columns tab tabs \
    accordion toggle button quote blockquote pullquote dropcap highlight \
    core/* core-embed/* coblocks/* syntaxhighlighter/* yoast/* rank-math/* jetpack/markdown jetpack/slideshow \
    jetpack/tiled-gallery";

/// Settings with which a builder or a plugin hides any part of a page.
const HIDING: [&str; 7] = [
    r#""blockVisibility""#,
    r#""contentControls""#,
    r#" disabled="on""#,
    r#" disabled_on="on|on|on""#,
    r#" disable_element="yes""#,
    r#" display_conditions="W"#,
    r#" status="draft""#,
];

pub struct Plugins<'a> {
    /// The names that the site's owner vouches for.
    unwrapped: &'a [String],
    pub left_out: BTreeSet<String>,
}

impl<'a> Plugins<'a> {
    pub fn new(unwrapped: &'a [String]) -> Self {
        Self { unwrapped, left_out: BTreeSet::new() }
    }

    pub fn is_layout(&self, name: &str) -> bool {
        let mut known = LAYOUT.split(' ').chain(self.unwrapped.iter().map(String::as_str));
        known.any(|known| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start)))
    }

    /// Whether to keep what this encloses. If not, it is noted.
    pub fn shows(&mut self, name: &str, settings: &str) -> bool {
        let hidden = HIDING.iter().any(|setting| settings.contains(setting)).then(|| format!("a hidden {name}"));
        let reason = hidden.or_else(|| (!self.is_layout(name)).then(|| name.to_owned()));
        reason.map(|reason| self.left_out.insert(reason)).is_none()
    }

    /// Whether this is a mark after which the rest of the post is for subscribers. If so, it is noted.
    pub fn ends_free_part(&mut self, name: &str) -> bool {
        name.contains("paywall") && !self.shows(name, "")
    }
}
