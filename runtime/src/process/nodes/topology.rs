//! Logical shapes of the nodes. Every one is a grid: a line and a ring have one dimension, and a hypercube has
//! two nodes in each. The first dimension varies fastest, so its neighbours have consecutive numbers.

use std::ffi::c_int;

pub const MOST_DIMENSIONS: usize = 24;

/// `pcc_topology`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Topology {
    dimensions: c_int,
    wraps: c_int,
    extents: [c_int; MOST_DIMENSIONS],
}

impl Topology {
    /// Extents of 0 are chosen, as nearly equal as the number of nodes allows.
    pub fn grid(nodes: usize, wanted: &[c_int], wraps: bool) -> Result<Self, String> {
        let fixed = wanted
            .iter()
            .filter(|&&it| it != 0)
            .try_fold(1_usize, |product, &extent| product.checked_mul(usize::try_from(extent).ok()?));
        let free = wanted.iter().filter(|&&it| it == 0).count();
        let rest = fixed.filter(|&fixed| nodes.is_multiple_of(fixed)).map(|fixed| nodes / fixed);
        let Some(mut chosen) = rest.and_then(|rest| balanced_factors(rest, free, rest)) else {
            let shape: Vec<_> =
                wanted.iter().map(|&it| if it == 0 { "any".into() } else { it.to_string() }).collect();
            return Err(format!("{nodes} nodes do not make a grid of {}", shape.join(" x ")));
        };
        let mut extents = [1; MOST_DIMENSIONS];
        for (extent, &wanted) in extents.iter_mut().zip(wanted) {
            *extent = if wanted == 0 { chosen.pop().unwrap_or(1) as c_int } else { wanted };
        }
        Ok(Self { dimensions: wanted.len() as c_int, wraps: wraps.into(), extents })
    }

    pub fn hypercube(nodes: usize) -> Result<Self, String> {
        if !nodes.is_power_of_two() {
            return Err(format!("{nodes} nodes do not make a hypercube, which needs a power of two"));
        }
        Self::grid(nodes, &vec![2; nodes.ilog2() as usize], true)
    }

    /// `None` unless it is a topology of that many nodes.
    pub fn extents(&self, nodes: usize) -> Option<&[c_int]> {
        let extents = self.extents.get(..usize::try_from(self.dimensions).ok()?)?;
        let size =
            extents.iter().try_fold(1_usize, |size, &extent| size.checked_mul(extent.try_into().ok()?));
        (size == Some(nodes)).then_some(extents)
    }

    pub fn coordinates(&self, mut node: usize) -> Vec<i64> {
        let next = |&extent: &c_int| {
            let coordinate = node % extent as usize;
            node /= extent as usize;
            coordinate as i64
        };
        self.extents[..self.dimensions as usize].iter().map(next).collect()
    }

    /// `None` beyond an edge that does not wrap.
    pub fn node_at(&self, coordinates: &[i64]) -> Option<usize> {
        coordinates.iter().zip(self.extents).rev().try_fold(0, |node, (&coordinate, extent)| {
            let wrapped = coordinate.rem_euclid(extent.into());
            (self.wraps != 0 || wrapped == coordinate).then(|| node * extent as usize + wrapped as usize)
        })
    }
}

/// `count` factors of `product`, none above `most`, in ascending order, with the largest as small as can be.
fn balanced_factors(product: usize, count: usize, most: usize) -> Option<Vec<usize>> {
    if count == 0 {
        return (product == 1).then(Vec::new);
    }
    (1..=most.min(product)).filter(|&it| product.is_multiple_of(it)).find_map(|largest| {
        let mut factors = balanced_factors(product / largest, count - 1, largest)?;
        factors.push(largest);
        Some(factors)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_extents_are_as_equal_as_can_be() {
        let shape = |nodes, wanted: &[c_int]| {
            Topology::grid(nodes, wanted, false).map(|it| it.extents(nodes).unwrap().to_vec())
        };
        assert_eq!(shape(72, &[0, 0]), Ok(vec![9, 8]));
        assert_eq!(shape(60, &[0, 0, 0]), Ok(vec![5, 4, 3]));
        assert_eq!(shape(14, &[0, 2, 0]), Ok(vec![7, 2, 1]));
        assert_eq!(shape(8, &[3, 0]), Err("8 nodes do not make a grid of 3 x any".into()));
        assert!(shape(8, &[2, 2]).is_err() && shape(8, &[-2, -4]).is_err());
    }
}
