//! A memo of bounded size. What it holds may differ between ranks, so it must never affect a decision.

use super::digest::{Digest, Map};
use std::rc::Rc;

/// Two generations: an entry that goes unused while a whole generation fills is dropped.
pub struct Cache<T> {
    young: Map<Digest, (Rc<T>, usize)>,
    old: Map<Digest, (Rc<T>, usize)>,
    young_bytes: usize,
    budget: usize,
}

/// A generation has room for this many entries however large, so that one huge plan cannot evict its cycle.
const FEWEST_ENTRIES: usize = 32;

impl<T> Cache<T> {
    pub fn new(budget: usize) -> Self {
        Self { young: Map::default(), old: Map::default(), young_bytes: 0, budget }
    }

    pub fn get(&mut self, key: Digest) -> Option<Rc<T>> {
        if let Some((value, _)) = self.young.get(&key) {
            return Some(value.clone());
        }
        let (value, bytes) = self.old.remove(&key)?;
        self.insert(key, value.clone(), bytes);
        Some(value)
    }

    pub fn insert(&mut self, key: Digest, value: Rc<T>, bytes: usize) {
        if self.young_bytes > self.budget && self.young.len() >= FEWEST_ENTRIES {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes;
        self.young.insert(key, (value, bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_used_and_stays_bounded() {
        let key = |n| Digest::default().with([n]);
        let mut cache = Cache::new(1000);
        for n in 0..10_000 {
            cache.insert(key(n), Rc::new(n), 10);
            assert_eq!(cache.get(key(0)).as_deref(), Some(&0));
        }
        assert!(cache.young.len() + cache.old.len() <= 202);
        assert_eq!(cache.get(key(1)), None);
    }
}
