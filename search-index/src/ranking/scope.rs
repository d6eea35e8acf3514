//! Which pages a search is for, and which of those are in the query's language.

use shared::ids::{Locale, TypeName};

use super::Snapshot;
use crate::{
    format::Facet,
    text::{covers, locales_meant},
};

/// Multiplies the score of a page that is not in the query's language.
const OTHER_LOCALE_FACTOR: f32 = 0.6;

pub struct Filter<'a> {
    type_name: Option<&'a TypeName>,
    asked_locale: Option<&'a Locale>,
    site_locales: &'a [Locale],
    /// Those of the site's that were asked for.
    pub locales: Option<Vec<&'a Locale>>,
}

impl<'a> Filter<'a> {
    pub fn new(type_name: Option<&'a TypeName>, asked_locale: Option<&'a Locale>, site_locales: &'a [Locale]) -> Self {
        let locales = asked_locale.and_then(|asked| locales_meant(asked, site_locales));
        Self { type_name, asked_locale, site_locales, locales }
    }

    pub fn admits(&self, facet: &Facet) -> bool {
        let is_among = |locales: &Vec<&Locale>| facet.locale.as_ref().is_some_and(|own| locales.contains(&own));
        self.type_name.is_none_or(|wanted| *wanted == facet.type_name) && self.locales.as_ref().is_none_or(is_among)
    }

    /// Says what the site has instead, lest an empty result be taken for the site's answer.
    pub fn note(&self, snapshot: &Snapshot) -> Option<String> {
        (self.type_name.is_some() || self.asked_locale.is_some()).then(|| self.mismatch(snapshot)).flatten()
    }

    #[inline(never)]
    fn mismatch(&self, snapshot: &Snapshot) -> Option<String> {
        let facets = snapshot.segments.iter().flat_map(|segment| &segment.facets);
        let mut types: Vec<&str> = facets.map(|facet| facet.type_name.as_str()).collect();
        if let Some(asked) = self.type_name.filter(|asked| !types.contains(&asked.as_str())) {
            types.sort_unstable();
            types.dedup();
            return Some(format!("No page has the type `{asked}`. The site's types: {}.", types.join(", ")));
        }
        let asked = self.asked_locale?;
        let Some(meant) = &self.locales else {
            return Some("The site does not name its languages, so `locale` was ignored.".to_owned());
        };
        // `zh-CN` may be no use to someone who asked for `zh-TW`.
        let is_other_variant = |own: &&Locale| !covers(asked.as_str(), own) && !covers(own.as_str(), asked);
        if !meant.iter().all(is_other_variant) {
            return None;
        }
        let instead = if meant.is_empty() { "" } else { ", so the others of its language stand in" };
        let locales = self.site_locales.iter().map(Locale::as_str).collect::<Vec<_>>();
        Some(format!("No page has the locale `{asked}`{instead}. The site's locales: {}.", locales.join(", ")))
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub filter: &'a Filter<'a>,
    /// Those that the query is most likely in.
    pub locales: &'a [&'a Locale],
}

impl Scope<'_> {
    pub fn factor(self, facet: &Facet) -> f32 {
        match self.filter.admits(facet) {
            true if facet.locale.as_ref().map_or(self.locales.is_empty(), |own| self.locales.contains(&own)) => 1.0,
            true => OTHER_LOCALE_FACTOR,
            false => 0.0,
        }
    }

    /// Whether such pages are searched, and may be in the query's language.
    pub fn prefers(self, facet: &Facet) -> bool {
        let is_likely = |own| self.filter.locales.is_some() || self.locales.contains(&own);
        facet.locale.as_ref().is_none_or(is_likely) && self.filter.admits(facet)
    }
}
