//! Brings out the characters that a reader would otherwise confirm without seeing.
//!
//! Spelling, typography and emoji need some of them. An alarm that those set off would soon be ignored.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BinaryProperty, DefaultIgnorableCodePoint, Emoji, EmojiModifier, ExtendedPictographic, GraphemeExtend, Script,
    },
};

/// No-break, figure, thin, narrow and ideographic.
const TYPOGRAPHIC_SPACES: [char; 5] = ['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}', '\u{3000}'];
const JOINER: char = '\u{200d}';
const SCRIPTS_WITH_JOINERS: [Script; 12] = [
    Script::Arabic,
    Script::Bengali,
    Script::Devanagari,
    Script::Gujarati,
    Script::Gurmukhi,
    Script::Kannada,
    Script::Malayalam,
    Script::Oriya,
    Script::Sinhala,
    Script::Syriac,
    Script::Tamil,
    Script::Telugu,
];
const SCRIPTS_WITHOUT_SPACES: [Script; 4] = [Script::Khmer, Script::Lao, Script::Myanmar, Script::Thai];
/// England, Scotland and Wales. Any other run of tag characters is hidden text.
const TAGGED_FLAGS: [&str; 3] = [
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Whether it draws nothing, passes for a plain space, or changes the direction of what follows.
pub fn is_invisible(character: char) -> bool {
    match character {
        ' '..='~' | '\n' | '\t' => false,
        // The blank Braille pattern, and the marks for annotations and objects.
        '\u{2800}' | '\u{fff9}'..='\u{fffc}' => true,
        _ => character.is_control() || character.is_whitespace() || has::<DefaultIgnorableCodePoint>(character),
    }
}

/// Whether `next` is drawn as a part of `previous`, so that the two must not be shown apart.
pub fn attaches(previous: char, next: char) -> bool {
    !next.is_ascii()
        && (has::<GraphemeExtend>(next)
            || has::<EmojiModifier>(next)
            || matches!(next, '\u{200b}' | JOINER)
            || previous == JOINER)
}

/// Splits text into plain runs, each with the name of the invisible character that ends it, if one does.
/// Those in ordinary use stay in the runs.
pub fn pieces(text: &str) -> Vec<(&str, Option<String>)> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, found) in text.char_indices().filter(|&(_, character)| is_invisible(character)) {
        let end = at + found.len_utf8();
        if !is_ordinary(text, at, found) {
            pieces.push((&text[start..at], Some(name(found))));
            start = end;
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

/// How many characters [`pieces`] names.
pub fn count(text: &str) -> usize {
    pieces(text).len() - 1
}

/// The same for a place that can hold no markup.
pub fn spelled_out(text: &str) -> String {
    let spelled = |(run, name): (&str, Option<String>)| name.map_or(run.to_owned(), |name| format!("{run}[{name}]"));
    pieces(text).into_iter().map(spelled).collect()
}

pub fn name(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

fn is_ordinary(text: &str, at: usize, character: char) -> bool {
    let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    match character {
        '\r' => next == Some('\n'),
        // A run of one kind indents. A mixture can spell a message.
        _ if TYPOGRAPHIC_SPACES.contains(&character) => [previous, next]
            .into_iter()
            .flatten()
            .all(|other| other == character || !TYPOGRAPHIC_SPACES.contains(&other)),
        '\u{200b}' => ends_in(before, &SCRIPTS_WITHOUT_SPACES),
        '\u{200c}' => ends_in(before, &SCRIPTS_WITH_JOINERS),
        JOINER => ends_in(before, &SCRIPTS_WITH_JOINERS) || joins_emoji(before, next),
        // These choose how an emoji is drawn. A digit is one only on a key cap.
        '\u{fe0e}' | '\u{fe0f}' => {
            previous.is_some_and(|base| has::<Emoji>(base) && (!base.is_ascii() || next == Some('\u{20e3}')))
        }
        '\u{e0020}'..='\u{e007f}' => {
            let mut starts = (1..=6).filter_map(|tags| text.get(at.checked_sub(4 * tags)?..));
            starts.any(|rest| TAGGED_FLAGS.iter().any(|flag| rest.starts_with(flag)))
        }
        _ => false,
    }
}

/// Whether its last letter, which may bear a few marks, is of one of these scripts.
fn ends_in(text: &str, scripts: &[Script]) -> bool {
    let script = |character| CodePointMapData::<Script>::new().get(character);
    let mut last = text.chars().rev().take(4).take_while(|&last| !is_invisible(last) && !last.is_numeric());
    last.find(|&last| script(last) != Script::Inherited).is_some_and(|letter| scripts.contains(&script(letter)))
}

fn joins_emoji(before: &str, next: Option<char>) -> bool {
    let base = before.chars().rev().take(2).find(|&last| last != '\u{fe0f}' && !has::<EmojiModifier>(last));
    [base, next].into_iter().all(|side| side.is_some_and(has::<ExtendedPictographic>))
}

fn has<Property: BinaryProperty>(character: char) -> bool {
    CodePointSetData::new::<Property>().contains(character)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn spelling_typography_and_emoji_raise_no_alarm() {
        for text in [
            "می\u{200c}خواهم",
            "بَ\u{200c}ب",
            "क्\u{200d}ष",
            "ภาษา\u{200b}ไทย",
            "10\u{a0}kg, «\u{202f}oui\u{202f}»\r\n",
            "\u{3000}\u{3000}春",
            "❤\u{fe0f} 1\u{fe0f}\u{20e3} 👩🏽\u{200d}💻 🏳\u{fe0f}\u{200d}🌈",
            &TAGGED_FLAGS.concat(),
        ] {
            assert_eq!(spelled_out(text), text);
        }
    }

    #[test]
    fn the_same_characters_are_named_out_of_place() {
        for (text, shown) in [
            ("pay\u{200c}ment\u{200b}", "pay[U+200C]ment[U+200B]"),
            ("می\u{200c}\u{200d}خ", "می\u{200c}[U+200D]خ"),
            ("۱\u{200c}۲", "۱[U+200C]۲"),
            ("ب\u{202e}ب", "ب[U+202E]ب"),
            ("a\u{a0}\u{2009}b\rc", "a[U+00A0][U+2009]b[U+000D]c"),
            ("1\u{fe0f}0 ❤\u{fe0f}\u{fe0f}", "1[U+FE0F]0 ❤\u{fe0f}[U+FE0F]"),
            ("👩\u{200d}a", "👩[U+200D]a"),
            ("\u{1f3f4}\u{e0068}\u{e0069}\u{e007f}", "\u{1f3f4}[U+E0068][U+E0069][U+E007F]"),
        ] {
            assert_eq!(spelled_out(text), shown);
        }
        assert_eq!(count(&[TAGGED_FLAGS[0], "\u{e0067}"].concat()), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn naming_loses_no_character_and_misses_no_change_of_direction(text in r"(\PC|\p{Cf}|\p{Cc}|\p{Zs}|ب){0,20}") {
            let mut rebuilt = String::new();
            for (run, name) in pieces(&text) {
                prop_assert!(!run.contains(has::<icu_properties::props::BidiControl>));
                rebuilt.push_str(run);
                rebuilt.extend(name.and_then(|name| char::from_u32(u32::from_str_radix(&name[2..], 16).ok()?)));
            }
            prop_assert_eq!(rebuilt, text);
        }
    }
}
