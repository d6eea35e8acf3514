//! Gives one spelling to a word's cases, accents and widths.

use unicode_normalization::UnicodeNormalization as _;

/// Appends the folded word.
pub fn fold(word: &str, folded: &mut String) {
    if word.is_ascii() {
        let start = folded.len();
        folded.push_str(word);
        folded[start..].make_ascii_lowercase();
    } else if word.chars().all(is_already_folded) {
        folded.push_str(word);
    } else {
        fold_unicode(word, folded);
    }
}

/// The word in small letters with its accents, which stemmers and lists of stop words go by.
#[inline(never)]
pub fn with_accents(word: &str) -> String {
    word.nfkc().flat_map(char::to_lowercase).filter(|c| !is_invisible(*c)).collect()
}

/// Soft hyphens, joiners and marks of direction, which change only how a word is drawn.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Spares the usual Chinese, Japanese and Korean characters two passes of normalization.
fn is_already_folded(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fc}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

#[inline(never)]
fn fold_unicode(word: &str, folded: &mut String) {
    let mut base = ' ';
    let unaccented = word.nfkd().flat_map(char::to_lowercase).filter(|&c| match c {
        // Russian й is a letter of its own, and its stemmer needs it.
        '\u{306}' if base == 'и' => true,
        // Accents, Hebrew points, Arabic vowel marks and its stretching stroke, variation selectors.
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}' => {
            false
        }
        _ if is_invisible(c) => false,
        _ => {
            base = c;
            true
        }
    });
    for c in unaccented.nfc() {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ł' => folded.push('l'),
            'ø' => folded.push('o'),
            'ς' => folded.push('σ'),
            // Some symbols decompose into punctuation: ½, ⑴.
            _ if c.is_ascii() && !c.is_ascii_alphanumeric() => {}
            _ => folded.push(c),
        }
    }
}
