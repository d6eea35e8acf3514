//! Dates that have yet to come, and dates that have passed.

use std::cmp::Ordering;

use anyhow::Result;
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::{TimeZone, offset},
};
use page_source::as_flag;
use serde_json::Value;
use shared::policy::Generator;

use super::flags::{Setting, Settings, plain, word_or_number};
use crate::folder::{
    Build, SourceFile,
    build::{entry, texts},
};

const STARTS: &[&str] =
    &["publishdate", "pubdate", "pubdatetime", "publish", "published", "publishedat", "publishat", "datepublished"];
const ENDS: &[&str] = &["expirydate", "expiredate", "expires", "expiresat", "expiry", "unpublishdate"];
/// Eleventy takes these dates from the file itself.
const FILE_TIMES: [&str; 4] = ["created", "last modified", "git created", "git last modified"];
/// Those of `STARTS` that Hugo reads.
const HUGO_STARTS: &[&str] = &["publishdate", "pubdate", "published"];
/// The first and the last offset on Earth, in hours.
const FURTHEST_OFFSETS: [i8; 2] = [14, -12];

/// How a site reads dates.
pub struct Calendar {
    generator: Generator,
    now: Timestamp,
    /// Where a time without an offset may be. It has come once it has in all of them.
    zones: Vec<TimeZone>,
    starts: Vec<String>,
    dates: Vec<String>,
    ends: Vec<String>,
}

impl Calendar {
    pub fn in_utc(generator: Generator, now: Timestamp) -> Self {
        let [starts, dates, ends] =
            [STARTS, &["date"], ENDS].map(|keys| keys.iter().map(|&key| key.to_owned()).collect());
        Self { generator, now, zones: vec![TimeZone::UTC], starts, dates, ends }
    }

    pub fn of(build: &Build, generator: Generator, now: Timestamp) -> Result<Self> {
        let mut calendar = Self::in_utc(generator, now);
        let mut language_zones = Vec::new();
        for part in build.parts()? {
            if let Some(zones) = zones_named(part.setting("timeZone")) {
                calendar.zones = zones;
            }
            let languages = part.setting("languages").as_object().into_iter().flatten();
            language_zones.extend(languages.filter_map(|(_, it)| zones_named(entry(it, "timeZone"))).flatten());
            // Hugo can take each date from keys of the site's choosing.
            let Self { starts, dates, ends, .. } = &mut calendar;
            for (keys, name) in [(starts, "publishDate"), (dates, "date"), (ends, "expiryDate")] {
                keys.extend(texts(entry(part.setting("frontmatter"), name)).map(plain));
            }
        }
        calendar.zones.extend(language_zones);
        Ok(calendar)
    }

    pub fn why_not_now(&self, settings: &Settings) -> Option<String> {
        let is_date = |setting: &&Setting| as_flag(&setting.value).is_none();
        let first_that = |keys: &[String], barring: Ordering, problem: &str| {
            settings.named(keys).filter(is_date).find_map(|setting| {
                let text = word_or_number(&setting.value);
                // Jekyll's YAML reader takes some spellings of a time of day to be in UTC.
                let utc = (self.generator == Generator::Jekyll && text.contains(':')).then_some(TimeZone::UTC);
                let problem = self.zones.iter().chain(&utc).find_map(|zone| match compare(&text, self.now, zone) {
                    Some(order) => (order == barring).then_some(problem),
                    None => Some("is unclear: write it as YYYY-MM-DD"),
                })?;
                Some(format!("{}, which {problem}", settings.cite(setting)))
            })
        };
        // Beside a date of publication, `date` is that of an event, which may well be ahead. Jekyll reads only `date`.
        let overriding = match self.generator {
            Generator::Jekyll => &[],
            Generator::Hugo => HUGO_STARTS,
            _ => STARTS,
        };
        let dates: &[String] = if settings.named(overriding).any(|it| is_date(&it)) { &[] } else { &self.dates };
        [&self.starts[..], dates]
            .into_iter()
            .find_map(|keys| first_that(keys, Ordering::Greater, "is yet to come"))
            .or_else(|| first_that(&self.ends, Ordering::Less, "has passed"))
    }

    /// A date in the file's name counts unless the front matter has one, or always if Hugo is set to read it.
    pub fn why_named_later(&self, file: &SourceFile, own: &Settings) -> Option<String> {
        let is_read = self.starts.iter().any(|key| key == ":filename") || own.named(&["date"]).next().is_none();
        let date = in_name(file).filter(|_| is_read)?;
        let is_ahead = self.zones.iter().any(|zone| date > zone.to_datetime(self.now).date());
        is_ahead.then(|| format!("its name has the date {date}, which is yet to come"))
    }
}

/// A zone that is not known could be anywhere.
fn zones_named(name: &Value) -> Option<Vec<TimeZone>> {
    let anywhere = |_| FURTHEST_OFFSETS.map(|hours| TimeZone::fixed(offset(hours))).to_vec();
    Some(TimeZone::get(name.as_str().filter(|name| !name.is_empty())?).map_or_else(anywhere, |zone| vec![zone]))
}

pub fn in_name(file: &SourceFile) -> Option<Date> {
    let name = file.path.as_str().rsplit('/').nth(usize::from(file.stem() == "index"))?;
    let length = name.match_indices(|c: char| !c.is_ascii_digit()).nth(2)?.0;
    Date::strptime("%Y-%m-%d", &name[..length]).ok()
}

/// Whether a written date is before or after now. One without an offset is in `zone`.
fn compare(text: &str, now: Timestamp, zone: &TimeZone) -> Option<Ordering> {
    let local = zone.to_datetime(now);
    let instant = text.parse().or_else(|_| Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", text));
    let spelt_out = || {
        ["%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"].into_iter().find_map(|format| {
            Date::strptime(format, text.replace(',', "")).ok().filter(|date| Some(date.year()) == year_in(text))
        })
    };
    if let Ok(instant) = instant {
        Some(instant.cmp(&now))
    } else if let Some(civil) = text.parse::<DateTime>().ok().or_else(|| spelt_out().map(DateTime::from)) {
        Some(civil.cmp(&local))
    } else if FILE_TIMES.contains(&text.to_lowercase().as_str()) {
        Some(Ordering::Less)
    } else {
        // 03/04/2019 is ambiguous, but past either way.
        Some(year_in(text)?.cmp(&local.year())).filter(|order| order.is_ne())
    }
}

pub fn year_in(text: &str) -> Option<i16> {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() == 4);
    numbers.filter_map(|digits| digits.parse().ok()).find(|year| *year >= 1900)
}

#[cfg(test)]
mod fuzz {
    use proptest::{prelude::*, sample::select};
    use soup::{Tokens, seeded, soup_or_mutated};

    use super::*;

    const PARTS: Tokens = &["-", "/", ":", " ", ",", "T", "Z", "+", "0", "12", "31", "2031", "9999", "March", "[UTC]"];
    const SPELLINGS: [&str; 6] = ["%F", "%FT%T%:z", "%F %T %z", "%Y/%m/%d", "%B %d, %Y", "%d %b %Y"];

    proptest! {
        #![proptest_config(seeded(1_000))]

        #[test]
        fn a_date_is_ahead_or_behind_however_it_is_spelt(second in 0..4_000_000_000_i64, spelling in select(&SPELLINGS)) {
            let date = Timestamp::from_second(second).unwrap();
            for (seconds, order) in [(-200_000, Ordering::Greater), (200_000, Ordering::Less)] {
                let now = Timestamp::from_second(second + seconds).unwrap();
                prop_assert_eq!(compare(&date.strftime(spelling).to_string(), now, &TimeZone::UTC), Some(order));
            }
        }

        #[test]
        fn what_has_passed_does_not_lie_ahead_later(text in soup_or_mutated("2031-03-03T09:00:00+09:00", PARTS)) {
            let at = |now: &str| compare(&text, now.parse().unwrap(), &TimeZone::UTC);
            prop_assert!(at("2031-06-01T00:00Z") != Some(Ordering::Less) || at("2040-01-01T00:00Z") == Some(Ordering::Less));
        }
    }
}
