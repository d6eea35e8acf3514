//! Editors and git change a file's line ends unasked, so these alone are never a conflict.

use crate::digest::Digest;

pub fn lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

pub fn crlf(text: &str) -> String {
    lf(text).replace('\n', "\r\n")
}

/// The number of the line that has the byte at `offset`, from 1.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    1 + text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Whether two texts differ in nothing else.
pub fn are_alike(one: &str, other: &str) -> bool {
    lf(one) == lf(other)
}

/// Of the text with LF, and with CRLF.
pub fn digests(text: &str) -> [Digest; 2] {
    [lf(text), crlf(text)].map(Digest::of)
}
