//! What no one can guess.

use ring::rand::{SystemRandom, generate};
use shared::ids::InvalidName;

use crate::error::{Error, Result};

pub fn bytes<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    Ok(generate(&SystemRandom::new()).map_err(|_| Error::fault("no source of randomness"))?.expose())
}

/// An id of `LENGTH` letters and digits, five bits to each.
pub fn id<T: TryFrom<String, Error = InvalidName>, const LENGTH: usize>() -> Result<T> {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let symbols = bytes::<LENGTH>()?.map(|byte| char::from(ALPHABET[usize::from(byte % 32)]));
    Ok(String::from_iter(symbols).try_into()?)
}
