//! Splits files into calls.

use shared::limits::{ADMIN_REQUEST_BYTES, IMPORT_SENT_FILES};

/// The most that a text can take up in JSON.
pub fn weight(text: &str) -> usize {
    text.bytes().map(|byte| if matches!(byte, 0..0x20 | b'"' | b'\\') { r"\u0000".len() } else { 1 }).sum()
}

/// Each batch stays well under the request limit, so that the tenant's memory does too.
pub fn batches<T>(files: impl Iterator<Item = T>, weigh: impl Fn(&T) -> usize) -> impl Iterator<Item = Vec<T>> {
    let mut files = files.map(move |file| (weigh(&file), file)).peekable();
    std::iter::from_fn(move || {
        let (mut total, first) = files.next()?;
        let fitting = std::iter::from_fn(|| {
            let (weight, file) = files.next_if(|(weight, _)| total + weight <= ADMIN_REQUEST_BYTES / 4)?;
            total += weight;
            Some(file)
        });
        Some([first].into_iter().chain(fitting).take(IMPORT_SENT_FILES).collect())
    })
}

#[test]
fn batches_keep_to_both_limits_and_lose_nothing() {
    let sizes = |weights: &[usize]| batches(weights.iter(), |it| **it).map(|batch| batch.len()).collect::<Vec<_>>();
    assert_eq!(sizes(&[1; 600]), [250, 250, 100]);
    assert_eq!(sizes(&[1 << 20, 1 << 20, 1, 6 << 20, 1]), [2, 1, 1, 1]);
    assert!(sizes(&[]).is_empty());
}
