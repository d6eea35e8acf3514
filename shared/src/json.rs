//! Writes the JSON of large results.
//!
//! MCP sends a result twice, the second time escaped as text, and serde_json escapes a byte at a
//! time. On the public gateway that cost more than the search did. What is written here stays
//! bytes, since making a `String` of them would check them all again.

/// After a rare control character, the rest of its piece is escaped a byte at a time.
const PIECE_BYTES: usize = 2048;

/// Appends UTF-8 text as a JSON string.
pub fn push_quoted(json: &mut Vec<u8>, text: &[u8]) {
    json.push(b'"');
    for piece in text.chunks(PIECE_BYTES) {
        #[cfg(target_arch = "wasm32")]
        let piece = vector::push_blocks(json, piece);
        push_escaped(json, piece);
    }
    json.push(b'"');
}

fn push_escaped(json: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => json.extend_from_slice(&[b'\\', byte]),
            b'\n' => json.extend_from_slice(b"\\n"),
            b'\r' => json.extend_from_slice(b"\\r"),
            b'\t' => json.extend_from_slice(b"\\t"),
            ..0x20 => json.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            _ => json.push(byte),
        }
    }
}

/// Markdown has a line end or a quote every few dozen bytes, and a branch for each is mispredicted.
#[cfg(target_arch = "wasm32")]
mod vector {
    use std::arch::wasm32::*;

    const BLOCK: usize = 16;
    const HALF: usize = BLOCK / 2;

    /// By which of eight bytes need a backslash, the lane that each byte of their escape comes from.
    /// Lane 8 has the backslash.
    static SPREADS: [[u8; BLOCK]; 1 << HALF] = {
        let mut spreads = [[HALF as u8; BLOCK]; 1 << HALF];
        let mut index = 0;
        while index < spreads.len() * HALF {
            let (marks, lane) = (index / HALF, index % HALF);
            spreads[marks][lane + (marks % (2 << lane)).count_ones() as usize] = lane as u8;
            index += 1;
        }
        spreads
    };

    /// Appends the text's first blocks, escaped, and returns the rest.
    #[target_feature(enable = "simd128")]
    pub fn push_blocks<'a>(json: &mut Vec<u8>, mut text: &'a [u8]) -> &'a [u8] {
        let mut end = json.len();
        // With room made beforehand the loop calls nothing, and V8 keeps its constants in registers.
        json.resize(end + 2 * text.len(), 0);
        let written = json.as_mut_slice();
        while let Some((block, rest)) = text.split_first_chunk()
            && let Some([(low, low_length), (high, high_length)]) = escape(block)
            && let Some(room) = written.get_mut(end..end + 2 * BLOCK)
        {
            room[..BLOCK].copy_from_slice(&low);
            room[low_length..][..BLOCK].copy_from_slice(&high);
            (text, end) = (rest, end + low_length + high_length);
        }
        json.truncate(end);
        text
    }

    /// Each half of the block escaped, with its length. `None` if a byte has no escape of two bytes.
    #[inline]
    #[target_feature(enable = "simd128")]
    fn escape(block: &[u8; BLOCK]) -> Option<[([u8; BLOCK], usize); 2]> {
        let (text, backslashes) = (load(block), u8x16_splat(b'\\'));
        let is_control = u8x16_lt(text, u8x16_splat(0x20));
        let letters = u8x16_swizzle(u8x16(0, 0, 0, 0, 0, 0, 0, 0, 0, b't', b'n', 0, 0, b'r', 0, 0), text);
        if v128_any_true(v128_and(is_control, u8x16_eq(letters, u8x16_splat(0)))) {
            return None;
        }
        let is_special = v128_or(u8x16_eq(text, u8x16_splat(b'"')), u8x16_eq(text, backslashes));
        let [low_marks, high_marks] = u8x16_bitmask(v128_or(is_control, is_special)).to_le_bytes();
        let text = v128_bitselect(letters, text, is_control);
        Some([
            spread(u64x2_shuffle::<0, 2>(text, backslashes), low_marks),
            spread(u64x2_shuffle::<1, 2>(text, backslashes), high_marks),
        ])
    }

    #[inline]
    #[target_feature(enable = "simd128")]
    fn spread(half: v128, marks: u8) -> ([u8; BLOCK], usize) {
        let spread = u8x16_swizzle(half, load(&SPREADS[usize::from(marks)]));
        let bits = u128::from(u64x2_extract_lane::<0>(spread)) | u128::from(u64x2_extract_lane::<1>(spread)) << 64;
        (bits.to_le_bytes(), HALF + marks.count_ones() as usize)
    }

    #[inline]
    #[target_feature(enable = "simd128")]
    fn load(bytes: &[u8; BLOCK]) -> v128 {
        let bits = u128::from_le_bytes(*bytes);
        u64x2(bits as u64, (bits >> 64) as u64)
    }
}

/// An object that is being written. Dropping it closes it. Its keys must need no escaping.
pub struct Object<'a>(&'a mut Vec<u8>);

/// A list of objects that is being written. Dropping it closes it.
pub struct List<'a>(&'a mut Vec<u8>);

impl<'a> Object<'a> {
    pub fn open(json: &'a mut Vec<u8>) -> Self {
        json.push(b'{');
        Self(json)
    }

    pub fn text(&mut self, key: &'static str, text: &str) -> &mut Self {
        self.utf8(key, text.as_bytes())
    }

    pub fn utf8(&mut self, key: &'static str, text: &[u8]) -> &mut Self {
        push_quoted(self.key(key), text);
        self
    }

    pub fn optional_text(&mut self, key: &'static str, text: Option<&str>) -> &mut Self {
        if let Some(text) = text { self.text(key, text) } else { self }
    }

    /// `json` is already JSON.
    pub fn raw(&mut self, key: &'static str, json: &str) -> &mut Self {
        self.key(key).extend_from_slice(json.as_bytes());
        self
    }

    pub fn list(&mut self, key: &'static str) -> List<'_> {
        self.key(key).push(b'[');
        List(self.0)
    }

    fn key(&mut self, key: &'static str) -> &mut Vec<u8> {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        self.0.push(b'"');
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
        self.0
    }
}

impl List<'_> {
    pub fn object(&mut self) -> Object<'_> {
        if self.0.last() != Some(&b'[') {
            self.0.push(b',');
        }
        Object::open(self.0)
    }
}

impl Drop for Object<'_> {
    fn drop(&mut self) {
        self.0.push(b'}');
    }
}

impl Drop for List<'_> {
    fn drop(&mut self) {
        self.0.push(b']');
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2_000) })]

        #[test]
        fn any_text_reads_back_as_it_was(text in "([\\x00-\\x7f]|[\"\\\\{\\[]|\\PC| plain words ){0,30}") {
            let mut written = Vec::new();
            let mut object = Object::open(&mut written);
            let mut list = object.text("a", &text).optional_text("absent", None).list("b");
            list.object().text("c", &text);
            list.object().raw("d", "{}");
            drop(list);
            drop(object);
            let read: Value = serde_json::from_slice(&written).unwrap();
            prop_assert_eq!(read, json!({"a": text, "b": [{"c": text}, {"d": {}}]}));
        }
    }
}
