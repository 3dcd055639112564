//! Fingerprints that stand for their contents in cache keys and in comparisons between ranks.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A running 128-bit hash of a sequence of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64, u64);

impl Default for Digest {
    fn default() -> Self {
        Self(0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344)
    }
}

impl Digest {
    #[inline]
    pub fn add(&mut self, word: i64) {
        self.0 = fold(self.0 ^ word as u64, 0x9e37_79b9_7f4a_7c15);
        self.1 = fold(self.1.wrapping_add(word as u64), 0xd6e8_feb8_6659_fd93);
    }

    #[inline]
    #[must_use]
    pub fn with(mut self, words: impl IntoIterator<Item = i64>) -> Self {
        words.into_iter().for_each(|word| self.add(word));
        self
    }

    /// The digest in one word, mixed well enough to be summed with others.
    pub fn word(self) -> i64 {
        fold(self.0 ^ self.1.rotate_left(29), 0xa076_1d64_78bd_642f) as i64
    }
}

#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.add(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.add(word as i64);
    }

    fn write_usize(&mut self, word: usize) {
        self.add(word as i64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A hash map that is fast on integer keys and needs no random seed from the system.
pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<Digest>>;
