//! Which shortcodes and blocks show what they enclose to everyone.
//!
//! An export does not say, and a membership plugin's look like any other. So one that is not known
//! is left out, text and all, and reported.

use std::collections::BTreeSet;

use serde_json::Value;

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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// What this unknown shortcode or block encloses.
    TextWithin(String),
    /// A shortcode, block or element that is marked as hidden. `--unwrap` does not take it in.
    Hidden(String),
    /// A shortcode that encloses nothing.
    Shortcode(String),
}

pub struct Plugins<'a> {
    /// The names that the site's owner vouches for.
    unwrapped: &'a [String],
    pub left_out: BTreeSet<Omission>,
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
        let is_hidden = HIDING.iter().any(|setting| settings.contains(setting)) || editorskit_hides(settings);
        let hidden = is_hidden.then(|| Omission::Hidden(name.to_owned()));
        let reason = hidden.or_else(|| (!self.is_layout(name)).then(|| Omission::TextWithin(name.to_owned())));
        reason.map(|reason| self.left_out.insert(reason)).is_none()
    }

    /// Whether this is a mark after which the rest of the post is for subscribers. If so, it is noted.
    pub fn ends_free_part(&mut self, name: &str) -> bool {
        name.contains("paywall") && !self.shows(name, "")
    }
}

/// From anonymous visitors, on every device, or on a condition. `blockOpts` is its earlier form.
fn editorskit_hides(settings: &str) -> bool {
    let settings: Value = serde_json::from_str(settings).unwrap_or_default();
    [&settings["editorskit"], &settings["blockOpts"]].into_iter().any(|options| {
        options["loggedout"] == false
            || options["state"] == "in"
            || ["desktop", "tablet", "mobile"].iter().all(|device| options[device] == false)
            || ["logic", "acf_field"].iter().any(|key| options[key].as_str().is_some_and(|it| !it.is_empty()))
    })
}
