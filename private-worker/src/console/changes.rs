//! What a reader should know of a change before they read it.

use std::iter::Sum;

use shared::{
    command::{Extent, LinkChange, LinkFate, PageChange, Span},
    invisible,
};
use url::Url;

#[derive(Default)]
pub struct Tally {
    pub added_words: usize,
    pub removed_words: usize,
    code: usize,
    invisible: usize,
    html: usize,
    outside_links: usize,
    changed_links: usize,
    warnings: usize,
    left_out: usize,
}

impl Tally {
    pub fn of(change: &PageChange) -> Self {
        let links = |fate| change.links.iter().filter(move |link| [fate, LinkFate::Retargeted].contains(&link.fate));
        let Extent { added_words, removed_words, invisible } = Extent::of(&change.diff);
        Self {
            added_words,
            removed_words,
            code: change.code.len(),
            invisible,
            html: change.html.len(),
            outside_links: links(LinkFate::New).filter(|link| leaves_the_site(link)).count(),
            changed_links: links(LinkFate::Changed).count(),
            warnings: change.warnings.len(),
            left_out: usize::from(matches!(change.diff[..], [Span::LeftOut(_)])),
        }
    }

    pub fn of_all(changes: &[PageChange]) -> Self {
        changes.iter().map(Self::of).sum()
    }

    /// Each thing to look out for, gravest first, with the class that colours it.
    pub fn flags(&self) -> Vec<(String, &'static str)> {
        let flags = [
            (self.code, "piece of code", "pieces of code", "danger"),
            (self.invisible, "invisible character", "invisible characters", "danger"),
            (self.html, "raw HTML tag", "raw HTML tags", "caution"),
            (self.outside_links, "new outside link", "new outside links", "caution"),
            (self.changed_links, "changed link", "changed links", "caution"),
            (self.warnings, "warning", "warnings", "caution"),
            (self.left_out, "page not shown", "pages not shown", "caution"),
        ];
        let raised = flags.into_iter().filter(|(count, ..)| *count > 0);
        raised
            .map(|(count, one, many, tone)| (format!("{count} {}", if count == 1 { one } else { many }), tone))
            .collect()
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| Self {
            added_words: sum.added_words + next.added_words,
            removed_words: sum.removed_words + next.removed_words,
            code: sum.code + next.code,
            invisible: sum.invisible + next.invisible,
            html: sum.html + next.html,
            outside_links: sum.outside_links + next.outside_links,
            changed_links: sum.changed_links + next.changed_links,
            warnings: sum.warnings + next.warnings,
            left_out: sum.left_out + next.left_out,
        })
    }
}

/// `mailto:`, `tel:` and their like name no host.
fn leaves_the_site(link: &LinkChange) -> bool {
    link.host.is_some() || Url::parse(&link.target).is_ok()
}

pub fn tone_of(fate: &LinkFate) -> &'static str {
    match fate {
        LinkFate::New => "good",
        LinkFate::Changed | LinkFate::Retargeted => "caution",
        LinkFate::Gone => "",
    }
}

/// A change of white space alone would draw nothing, so it is shown as signs.
pub fn signs(text: &str) -> Option<String> {
    let sign = |character| match character {
        ' ' => "·".to_owned(),
        '\t' => "→".to_owned(),
        '\n' => "¶\n".to_owned(),
        other => format!("[{}]", invisible::name(other)),
    };
    text.chars().all(char::is_whitespace).then(|| text.replace("\r\n", "\n").chars().map(sign).collect())
}
