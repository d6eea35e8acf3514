//! Writes the JSON of large results.
//!
//! MCP sends a result twice, the second time escaped as text, and serde_json escapes a byte at a
//! time. On the public gateway that cost more than the search did. What is written here stays
//! bytes, since making a `String` of them would check them all again.

/// A piece that has a rare control character is escaped a byte at a time.
const PIECE_BYTES: usize = 2048;

/// Appends UTF-8 text as a JSON string.
pub fn push_quoted(json: &mut Vec<u8>, text: &[u8]) {
    json.push(b'"');
    for piece in text.chunks(PIECE_BYTES) {
        #[cfg(target_arch = "wasm32")]
        if vector::push_escaped(json, piece) {
            continue;
        }
        push_escaped(json, piece);
    }
    json.push(b'"');
}

#[inline(never)]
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
    use std::{arch::wasm32::*, hint::black_box};

    const BLOCK: usize = 16;
    const HALF: usize = BLOCK / 2;
    /// The bytes that need a backslash, each in the lane of its low four bits.
    const MARKED: v128 = u8x16(0, 0, b'"', 0, 0, 0, 0, 0, 0, b'\t', b'\n', 0, b'\\', b'\r', 0, 0);
    /// By control character, the letter that stands for it.
    const LETTERS: v128 = u8x16(0, 0, 0, 0, 0, 0, 0, 0, 0, b't', b'n', 0, 0, b'r', 0, 0);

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

    /// Appends the text, escaped. Returns false, and appends nothing, if a byte has no escape of two bytes.
    #[target_feature(enable = "simd128")]
    pub fn push_escaped(json: &mut Vec<u8>, text: &[u8]) -> bool {
        let (start, (blocks, rest)) = (json.len(), text.as_chunks());
        let mut last = [b' '; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        // With room made beforehand the loop calls nothing, and V8 keeps its values in registers.
        json.resize(start + 2 * (text.len() + BLOCK), 0);
        let (written, mut end, mut lowest) = (json.as_mut_slice(), start, u8x16_splat(u8::MAX));
        // V8 builds a constant anew for each block, unless it cannot see that it is one.
        let [letters, marked, low_bits, backslashes] =
            black_box([LETTERS, MARKED, u8x16_splat(0x0f), u8x16_splat(b'\\')]);
        for blocks in [blocks, &[last]] {
            for block in blocks {
                let Some(room) = written.get_mut(end..end + 2 * BLOCK) else { break };
                let text = load(block);
                let is_marked = u8x16_eq(text, u8x16_swizzle(marked, v128_and(text, low_bits)));
                let [low_marks, high_marks] = u8x16_bitmask(is_marked).to_le_bytes();
                let text = u8x16_max(text, u8x16_swizzle(letters, text));
                let (low, low_length) = spread(u64x2_shuffle::<0, 2>(text, backslashes), low_marks);
                let (high, high_length) = spread(u64x2_shuffle::<1, 3>(text, backslashes), high_marks);
                room[..BLOCK].copy_from_slice(&low);
                room[low_length..][..BLOCK].copy_from_slice(&high);
                (end, lowest) = (end + low_length + high_length, u8x16_min(lowest, text));
            }
        }
        let is_escaped = !v128_any_true(u8x16_lt(lowest, u8x16_splat(b' ')));
        json.truncate(if is_escaped { end - (BLOCK - rest.len()) } else { start });
        is_escaped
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
    pub fn raw(&mut self, key: &'static str, json: impl AsRef<[u8]>) -> &mut Self {
        self.key(key).extend_from_slice(json.as_ref());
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
