//! Whether two accesses to one array can touch the same bytes in different iterations of a loop.

use super::Analysis;
use super::axes::{delinearize, paired, route, view};
use super::constraints::{System, Twin};
use super::effects::{Access, Address, FrameKind, Iterations, Step, Subscript, shared_depth};
use super::symbolic::{Atom, Meaning, Poly};
use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::smallvec;

#[derive(Clone, Debug, PartialEq)]
pub enum Overlap {
    Never,
    /// Never, if rows do not run into one another. That is left to a test at run time.
    Unproved,
    /// The two may meet. Each entry says that the first access (`true`) or the second runs in the earlier
    /// iteration, and gives the distances in the loops around both.
    Possible(Vec<(bool, Vec<Distance>)>),
}

/// The least and the greatest number of iterations between two instances, where it is bounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distance(pub [Option<i64>; 2]);

impl Distance {
    const FORWARD: Self = Self([Some(1), None]);

    pub fn is_constant(self) -> bool {
        self.0[0].is_some() && self.0[0] == self.0[1]
    }
}

impl std::fmt::Display for Distance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            [Some(least), _] if self.is_constant() => write!(f, "{least}"),
            [Some(1..), _] => f.write_str("<"),
            [Some(0), _] => f.write_str("<="),
            [_, Some(..0)] => f.write_str(">"),
            [_, Some(0)] => f.write_str(">="),
            _ => f.write_str("*"),
        }
    }
}

/// Compares accesses that have one base, within one loop.
pub struct Tester<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub iterations: &'a Iterations,
    pub row_lengths: Vec<Poly>,
}

/// How the bytes of two accesses are compared.
enum Comparison {
    Subscripts(Vec<[Subscript; 2]>),
    /// Each one's offset and size in bytes.
    Bytes([(Poly, i64); 2]),
}

impl Tester<'_, '_> {
    /// Whether all these accesses share a subscript that names the iteration, and whether that is proved.
    pub fn stay_in_own_slice(&self, accesses: &[&Access]) -> Option<Overlap> {
        let addresses = accesses
            .iter()
            .map(|it| it.bytes.map(|_| self.natural(&it.address)))
            .collect::<Option<Vec<_>>>()?;
        let leading = |address: &Address| {
            let end = address
                .steps
                .iter()
                .position(|step| matches!(step, Step::Index(it) if self.slope(it).is_some()))?;
            let Step::Index(slice) = &address.steps[end] else { return None };
            Some((
                route(&Address { steps: address.steps[..end].to_vec(), ..address.clone() })
                    .cloned()
                    .collect_vec(),
                slice.stride.clone(),
                slice.at.clone(),
            ))
        };
        addresses.iter().map(leading).all_equal_value().ok()??;
        let is_proved =
            addresses.iter().all(|it| it.regular && !it.follows()) && self.is_one_view(&addresses);
        Some(if is_proved { Overlap::Never } else { Overlap::Unproved })
    }

    /// With `carried`, only different iterations count.
    pub fn overlap(&self, pair: [&Access; 2], carried: bool) -> Overlap {
        let anywhere =
            || Overlap::Possible(vec![(true, vec![Distance::FORWARD]), (false, vec![Distance::FORWARD])]);
        let ([Some(left_bytes), Some(right_bytes)], true) =
            (pair.map(|it| it.bytes), pair[0].address.place().is_some())
        else {
            return anywhere();
        };
        let plain = pair.map(|it| it.address.clone());
        let [left, right] = plain.each_ref().map(|it| route(it).collect_vec());
        let is_regular = plain.iter().all(|it| it.regular) && self.is_one_view(&plain);
        let follows = plain.iter().any(Address::follows);
        let parting = left.iter().zip(&right).find(|(left, right)| left != right);
        match parting {
            Some((Step::Member(Some(_), _), Step::Member(Some(_), _))) if is_regular && !follows => {
                return Overlap::Never;
            }
            Some((Step::Member(Some(_), _), Step::Member(Some(_), _))) if follows => {
                return Overlap::Unproved;
            }
            // One is a table's entry, and the other is in a row.
            _ if left.iter().filter(|it| ***it == Step::Follow).count()
                != right.iter().filter(|it| ***it == Step::Follow).count() =>
            {
                return if pair[0].may_meet(pair[1]) { anywhere() } else { Overlap::Never };
            }
            _ => {}
        }
        let is_alike = parting.is_none() && (left.len() != right.len() || left_bytes == right_bytes);
        let is_affine = plain.iter().flat_map(Address::subscripts).all(|it| self.is_affine(&it.at));
        let mut found = anywhere();
        if is_regular && is_alike && is_affine {
            found = self.solve(pair, &Comparison::Subscripts(paired(plain.each_ref())), carried);
        } else if let [Some(left), Some(right)] =
            [(&plain[0], left_bytes), (&plain[1], right_bytes)].map(|(it, bytes)| flatten(it, bytes))
        {
            found = self.solve(pair, &Comparison::Bytes([left, right]), carried);
        }
        let split = plain.each_ref().map(|it| delinearize(it, &self.row_lengths));
        let is_new = split != plain || !(is_regular && is_affine);
        if found != Overlap::Never && is_alike && is_new && !straddle_rows(pair, &paired(split.each_ref())) {
            found = match self.solve(pair, &Comparison::Subscripts(paired(split.each_ref())), carried) {
                Overlap::Never if is_regular && split == plain => Overlap::Never,
                Overlap::Never => Overlap::Unproved,
                possible => possible,
            };
        }
        // Two entries of a table may point at one row.
        if found == Overlap::Never && follows { Overlap::Unproved } else { found }
    }

    /// Delinearized only if it is not affine as it stands.
    pub fn natural(&self, address: &Address) -> Address {
        let is_affine = address.subscripts().all(|it| self.is_affine(&it.at));
        if is_affine { address.clone() } else { delinearize(address, &self.row_lengths) }
    }

    fn is_affine(&self, poly: &Poly) -> bool {
        poly.terms().iter().all(|(monomial, _)| {
            monomial.len() < 2 || self.an.symbols.is_invariant(&Poly::term(monomial.clone(), 1))
        })
    }

    /// Whether the addresses agree on the array's dimensions, as far as each goes.
    fn is_one_view(&self, addresses: &[Address]) -> bool {
        let outer =
            |address: &Address| address.steps.iter().take_while(|it| matches!(it, Step::Index(_))).count();
        addresses.iter().tuple_windows().all(|(left, right)| {
            let is_same_route = route(left).eq(route(right));
            let depth = if is_same_route { usize::MAX } else { outer(left).max(outer(right)) };
            view(left).take(depth).eq(view(right).take(depth))
        })
    }

    /// The factor of the loop's index, in a subscript that depends on nothing else that varies.
    fn slope(&self, subscript: &Subscript) -> Option<i64> {
        let (factor, rest) = subscript.at.split(self.iterations.index);
        factor
            .as_constant()
            .filter(|factor| factor.abs() >= subscript.span && self.an.symbols.is_invariant(&rest))
    }

    fn solve(&self, pair: [&Access; 2], comparison: &Comparison, carried: bool) -> Overlap {
        if let Comparison::Subscripts(subscripts) = comparison
            && subscripts.iter().any(|it| self.plainly_differ(it, carried))
        {
            return Overlap::Never;
        }
        let (symbols, index) = (&self.an.symbols, self.iterations.index);
        let is_shared = |atom: Atom| {
            atom != index && matches!(*symbols.meaning(atom), Meaning::Local { within: None, .. })
        };
        let mut twins = [Twin::identity(symbols), Twin::new(symbols, &is_shared)];
        let mut system = System::default();
        for (access, twin) in pair.iter().zip(&mut twins) {
            access.context.iter().for_each(|frame| system.enter(frame, twin));
        }
        let mut meet = |ranges: [(&Poly, i64); 2], twins: &mut [Twin; 2]| {
            let [left, right] = [0, 1].map(|side| twins[side].of(ranges[side].0));
            system.order(&left, &(&right + (ranges[1].1 - 1)), symbols);
            system.order(&right, &(&left + (ranges[0].1 - 1)), symbols);
        };
        match comparison {
            Comparison::Subscripts(all) => {
                all.iter().for_each(|it| meet(it.each_ref().map(|it| (&it.at, it.span)), &mut twins))
            }
            Comparison::Bytes(ranges) => {
                meet(ranges.each_ref().map(|(offset, bytes)| (offset, *bytes)), &mut twins)
            }
        }
        for (access, twin) in pair.iter().zip(&mut twins) {
            for subscript in access.address.subscripts().filter(|it| !access.bounds(&it.at, symbols)) {
                if let Some([least, greatest]) = &subscript.limits {
                    system.order(&twin.of(least), &twin.of(&subscript.at), symbols);
                    system.order(&twin.of(&subscript.at), &twin.of(greatest), symbols);
                }
            }
        }
        system.explain(symbols);
        if !carried {
            return if system.is_impossible(self.an) { Overlap::Never } else { Overlap::Possible(vec![]) };
        }
        let common = &pair[0].context[..shared_depth(&pair[0].context, &pair[1].context)];
        let gaps = common.iter().filter_map(|frame| match **frame {
            FrameKind::Loop { index, step, .. } => {
                Some((&twins[1].of(&index.into()) - &index.into(), step.unwrap_or(1)))
            }
            _ => None,
        });
        let gaps = gaps.collect_vec();
        let found = [true, false]
            .into_iter()
            .filter_map(|first| Some((first, self.distances(&system, &gaps, first)?)))
            .collect_vec();
        if found.is_empty() { Overlap::Never } else { Overlap::Possible(found) }
    }

    fn plainly_differ(&self, [left, right]: &[Subscript; 2], carried: bool) -> bool {
        let Some(gap) = (&right.at - &left.at).as_constant() else { return false };
        let is_fixed = self.an.symbols.is_invariant(&left.at);
        (is_fixed && (gap >= left.span || -gap >= right.span))
            || (carried && gap == 0 && self.slope(left).and(self.slope(right)).is_some())
    }

    /// The distances when the `first` access, or else the second, runs in an earlier iteration, if it can.
    fn distances(&self, system: &System, gaps: &[(Poly, i64)], first: bool) -> Option<Vec<Distance>> {
        let (mut system, mut dims) = (system.clone(), IndexSet::new());
        for (level, (gap, step)) in gaps.iter().enumerate() {
            let distance = self.an.symbols.local(None, None);
            dims.insert(smallvec![distance]);
            system.zero(&(gap * if first { step.signum() } else { -step.signum() }) - &distance.into());
            if level == 0 {
                system.order(&1.into(), &distance.into(), &self.an.symbols);
            }
        }
        dims.extend(system.monomials().cloned());
        let ranges = self.an.isl.ranges(&system.solutions(&dims), gaps.len())?;
        let in_trips = |([least, greatest], (_, step)): ([Option<i64>; 2], &(Poly, i64))| {
            let is_whole = least == greatest && least.is_some_and(|it| it % step == 0);
            Distance([least, greatest].map(|it| it.map(|it| if is_whole { it / step.abs() } else { it })))
        };
        Some(ranges.into_iter().zip(gaps).map(in_trips).collect())
    }
}

/// Whether two accesses each fit into a row of constant length but not both into one, as neighbours in a tile do.
/// No test could then show that the rows are apart.
fn straddle_rows(pair: [&Access; 2], subscripts: &[[Subscript; 2]]) -> bool {
    let straddle = |rows: &[Subscript; 2], columns: &[Subscript; 2]| {
        let length = rows[0].stride.as_constant()?.checked_div(columns[0].stride.as_constant()?)?;
        let [left, right] = [0, 1].map(|side| constant_range(pair[side], &columns[side].at));
        let ([left, right], fits) =
            ([left?, right?], |[least, greatest]: [i64; 2]| greatest - least < length);
        Some(fits(left) && fits(right) && !fits([left[0].min(right[0]), left[1].max(right[1])]))
    };
    subscripts.iter().tuple_windows().any(|(rows, columns)| straddle(rows, columns) == Some(true))
}

/// The least and the greatest value of a subscript that adds a constant to the index of a loop with constant bounds.
fn constant_range(access: &Access, at: &Poly) -> Option<[i64; 2]> {
    access.context.iter().find_map(|frame| {
        let FrameKind::Loop { index, first, last, step: Some(1) } = &**frame else { return None };
        let offset = at - &Poly::from(*index);
        Some([(first + &offset).as_constant()?, (last + &offset).as_constant()?])
    })
}

/// An address as one offset and size in bytes, if its strides are constants.
fn flatten(address: &Address, bytes: u64) -> Option<(Poly, i64)> {
    let (mut offset, mut bytes) = (Poly::default(), bytes as i64);
    for step in &address.steps {
        match step {
            Step::Index(subscript) => {
                let stride = subscript.stride.as_constant().filter(|stride| *stride > 0)?;
                offset = &offset + &(&subscript.at * stride);
                bytes += (subscript.span - 1) * stride;
            }
            Step::Member(_, start) => offset = &offset + *start,
            Step::Follow => return None,
        }
    }
    (!offset.is_unwieldy()).then_some((offset, bytes))
}
