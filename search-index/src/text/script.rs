//! Tells from a query's letters, or from the locale that it asks for, which languages it can be in.

use shared::ids::Locale;

/// Where a text mixes scripts, the last of these decides: names from code are Latin in every
/// language, and Japanese and Korean use Han characters too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Script {
    Latin,
    Greek,
    Cyrillic,
    Armenian,
    Georgian,
    Hebrew,
    Arabic,
    Devanagari,
    Bengali,
    Tamil,
    Thai,
    Lao,
    Burmese,
    Khmer,
    Han,
    Hangul,
    Kana,
}

impl Script {
    pub fn of_text(text: &str) -> Self {
        text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic()).map(Self::of_letter).max().unwrap_or(Self::Latin)
    }

    fn of_letter(letter: char) -> Self {
        match letter {
            '\u{370}'..='\u{3ff}' => Self::Greek,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{530}'..='\u{58f}' => Self::Armenian,
            '\u{590}'..='\u{5ff}' => Self::Hebrew,
            '\u{600}'..='\u{6ff}' => Self::Arabic,
            '\u{900}'..='\u{97f}' => Self::Devanagari,
            '\u{980}'..='\u{9ff}' => Self::Bengali,
            '\u{b80}'..='\u{bff}' => Self::Tamil,
            '\u{e00}'..='\u{e7f}' => Self::Thai,
            '\u{e80}'..='\u{eff}' => Self::Lao,
            '\u{1000}'..='\u{109f}' => Self::Burmese,
            '\u{10a0}'..='\u{10ff}' => Self::Georgian,
            '\u{1780}'..='\u{17ff}' => Self::Khmer,
            '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Self::Kana,
            '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => Self::Han,
            '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7a3}' => Self::Hangul,
            _ => Self::Latin,
        }
    }

    pub fn of_language(code: &str) -> Self {
        match code {
            "el" => Self::Greek,
            "be" | "bg" | "kk" | "ky" | "mk" | "mn" | "ru" | "sr" | "tg" | "uk" => Self::Cyrillic,
            "hy" => Self::Armenian,
            "ka" => Self::Georgian,
            "he" | "yi" => Self::Hebrew,
            "ar" | "fa" | "ps" | "ur" => Self::Arabic,
            "hi" | "mr" | "ne" => Self::Devanagari,
            "bn" => Self::Bengali,
            "ta" => Self::Tamil,
            "th" => Self::Thai,
            "lo" => Self::Lao,
            "my" => Self::Burmese,
            "km" => Self::Khmer,
            "yue" | "zh" => Self::Han,
            "ko" => Self::Hangul,
            "ja" => Self::Kana,
            _ => Self::Latin,
        }
    }

    pub fn is_used_by(self, locale: &Locale) -> bool {
        let own = Self::of_language(language_code(locale));
        own == self || (own, self) == (Self::Kana, Self::Han)
    }
}

/// `pt` for `pt-BR`.
pub fn language_code(locale: &Locale) -> &str {
    locale.as_str().split(['-', '_']).next().unwrap_or_default()
}

/// Those of a site's locales that a caller means: `pt-BR` by `pt`, and `en` by `en-US` if there is
/// no closer one. `None` on a site that names none, where any page may be in that language.
pub fn locales_meant<'a>(asked: &Locale, site_locales: &'a [Locale]) -> Option<Vec<&'a Locale>> {
    let within = |tag: &str| -> Vec<&Locale> { site_locales.iter().filter(|own| covers(tag, own)).collect() };
    let closest = Some(within(asked.as_str())).filter(|closest| !closest.is_empty());
    (!site_locales.is_empty()).then(|| closest.unwrap_or_else(|| within(language_code(asked))))
}

/// `pt` covers itself and `pt-BR`.
pub fn covers(tag: &str, locale: &Locale) -> bool {
    let parts = locale.as_str().split(['-', '_']).chain([""]);
    tag.split(['-', '_']).zip(parts).all(|(wider, part)| wider.eq_ignore_ascii_case(part))
}
