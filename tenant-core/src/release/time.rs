//! The time at which something is to go out.

use jiff::{
    Timestamp, ZonedDateTime,
    fmt::temporal::DateTimeParser,
    tz::{Disambiguation, TimeZone},
};
use shared::refuse;

use crate::{error::Result, retention::DAY};

const FURTHEST_SCHEDULE_DAYS: i32 = 5 * 366;

/// `advice` says how the tool's arguments should look.
pub fn future_time(text: &str, now: Timestamp, advice: &str) -> Result<ZonedDateTime> {
    let text = text.trim();
    // A time that a change of the clocks skips or repeats is not guessed at.
    let parser = DateTimeParser::new().disambiguation(Disambiguation::Reject);
    let parsed = if text.contains('[') {
        parser.parse_zoned_datetime(text)
    } else {
        let offset = parser.parse_pieces(text).ok().and_then(|pieces| pieces.to_numeric_offset());
        parser.parse_timestamp(text).map(|at| at.to_zoned_datetime(offset.map_or(TimeZone::UTC, TimeZone::fixed)))
    };
    match parsed {
        Ok(at) if at.timestamp() <= now => {
            refuse!(InvalidArgument, "`at` has passed: it is now {now:.0}")
        }
        Ok(at) if at.timestamp() > now + DAY * FURTHEST_SCHEDULE_DAYS => {
            refuse!(InvalidArgument, "`at` is more than five years from now, {now:.0}")
        }
        Ok(at) => Ok(at),
        Err(error) => {
            refuse!(InvalidArgument, "{advice}.\n{:.300}", error.to_string())
        }
    }
}
