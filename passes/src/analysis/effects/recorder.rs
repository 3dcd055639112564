//! Collects accesses, leaving out those that add nothing.

use super::access::{Access, Address, Base, encloses};
use crate::analysis::points_to::Objects;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Recorder {
    accesses: Vec<Access>,
    /// The accesses at each address whose frames may still be open.
    by_address: FxHashMap<(Address, Option<u64>, Objects), Vec<usize>>,
}

impl Recorder {
    pub fn len(&self) -> usize {
        self.accesses.len()
    }

    pub fn add(&mut self, access: Access) {
        let is_exact = access.bytes.is_some() && access.address.base != Base::Unknown;
        let earlier = self
            .by_address
            .entry((access.address.clone(), access.bytes, access.objects.clone()))
            .or_default();
        let mut repeats = false;
        earlier.retain(|earlier| {
            let earlier = &self.accesses[*earlier];
            let is_open = encloses(&earlier.context, &access.context);
            let same = earlier.writes == access.writes
                && earlier.update == access.update
                && earlier.tag == access.tag;
            let covers = is_exact && earlier.writes && earlier.update.is_none() && !access.writes;
            // An access to any part of an object is the same wherever it happens.
            let applies = is_open || !is_exact;
            repeats |= applies && (covers || same && (access.for_io || !earlier.for_io));
            applies
        });
        if !repeats {
            earlier.push(self.accesses.len());
            self.accesses.push(access);
        }
    }

    /// The exact writes among `range` that happen whenever `depth` frames are entered.
    pub fn sure_writes(&self, range: std::ops::Range<usize>, depth: usize) -> impl Iterator<Item = &Access> {
        let is_sure = move |it: &&Access| it.writes && it.update.is_none() && it.context.len() == depth;
        self.accesses[range]
            .iter()
            .filter(is_sure)
            .filter(|it| it.bytes.is_some() && it.address.place().is_some())
    }

    pub fn finish(self) -> Vec<Access> {
        self.accesses
    }
}
