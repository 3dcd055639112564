//! Sets of ranks, for any rank count.

use super::digest::Digest;
use std::rc::Rc;

pub type Rank = usize;

/// A set that is never empty. Each set has one spelling, so `==` compares contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ranks {
    All,
    One(Rank),
    /// A bit for each of several ranks, all below 64.
    Few(u64),
    /// Several ranks in ascending order.
    Many(Rc<Vec<Rank>>),
}

impl Ranks {
    pub fn contains(&self, rank: Rank) -> bool {
        match self {
            Self::All => true,
            Self::One(only) => *only == rank,
            Self::Few(bits) => rank < 64 && bits >> rank & 1 == 1,
            Self::Many(list) => list.binary_search(&rank).is_ok(),
        }
    }

    /// The members in ascending order. `All` lists none: nobody has to look for what all hold.
    pub fn listed(&self) -> impl Iterator<Item = Rank> {
        let (mut bits, list) = match self {
            Self::All => (0, &[][..]),
            Self::One(only) => (0, std::slice::from_ref(only)),
            Self::Few(bits) => (*bits, &[][..]),
            Self::Many(list) => (0, &list[..]),
        };
        let next_bit = move || {
            let rank = (bits != 0).then_some(bits.trailing_zeros() as Rank)?;
            bits &= bits - 1;
            Some(rank)
        };
        std::iter::from_fn(next_bit).chain(list.iter().copied())
    }

    /// This set and `rank`, out of `ranks` in all.
    #[must_use]
    pub fn with(&self, rank: Rank, ranks: usize) -> Self {
        if self.contains(rank) {
            return self.clone();
        }
        let bits = match *self {
            Self::One(only) if only.max(rank) < 64 => 1 << only | 1 << rank,
            Self::Few(bits) if rank < 64 => bits | 1 << rank,
            _ => {
                let mut list: Vec<_> = self.listed().chain([rank]).collect();
                list.sort_unstable();
                return if list.len() == ranks { Self::All } else { Self::Many(Rc::new(list)) };
            }
        };
        if bits.count_ones() as usize == ranks { Self::All } else { Self::Few(bits) }
    }

    pub fn nearest(&self, to: Rank) -> Rank {
        self.listed().min_by_key(|member| member.abs_diff(to)).unwrap_or(to)
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        match self {
            Self::All => digest,
            Self::One(only) => digest.with([*only as i64]),
            Self::Few(bits) => digest.with([-1, *bits as i64]),
            Self::Many(list) => digest.with(list.iter().map(|&member| member as i64)),
        }
    }
}
