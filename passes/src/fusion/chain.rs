//! Proves that sweeps depend on one another only across a few planes.
//!
//! Each array that a chain writes must have one dimension in which every access is at its own sweep's index plus a
//! constant. Two accesses can then meet only if their iterations differ by the difference of those constants.

use super::Sweep;
use crate::analysis::axes::{route, view};
use crate::analysis::effects::{Access, Address, Iterations, Step};
use crate::analysis::points_to::Objects;
use crate::analysis::symbolic::Poly;
use crate::analysis::touches::Touches;
use crate::analysis::{Analysis, by_array, coverage};
use crate::distribution::Describer;
use crate::locality::storage_tests;
use crate::make;
use crate::threads::overlap::Interiors;
use crate::trips::has_trips;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Dependences that reach over more planes would keep too many of them in the cache.
const MOST_DISTANCE: i64 = 8;

pub struct Chain<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub proc: &'p Proc,
    pub sweeps: &'a [&'a Sweep<'p>],
    /// The assignments that stood between the sweeps, and will run after them.
    pub delayed: Vec<&'p Stmt>,
    pub is_forced: bool,
    /// The arrays that it writes.
    pub arrays: Vec<Array>,
    /// In the order of their later sweeps.
    pub links: Vec<Link>,
    /// For each sweep, the planes by which it trails the front.
    pub lags: Vec<i64>,
    /// The links hold only if all of these do.
    pub tests: Vec<Expr>,
    /// The same for conditions on bounds, which cost nothing and on which all ranks agree.
    pub assumptions: Vec<Expr>,
    /// An estimate of the operations that all sweeps spend on one plane.
    pub work: Expr,
    written: Touches,
}

pub struct Array {
    /// In the order of the source, each with its planes.
    pub accesses: Vec<Access>,
    pub planes: Vec<Planes>,
    /// Whether elements with different subscripts are different without a test.
    is_proved: bool,
    /// The differences between lower bounds that `planes` takes to be zero.
    skews: Vec<Poly>,
}

/// The planes that an access touches in iteration `i`: from `i + offsets[0]` to `i + offsets[1]`, counted from any
/// origin that is the same for the whole array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Planes {
    pub sweep: usize,
    pub writes: bool,
    pub offsets: [i64; 2],
}

/// Iteration `i` of the earlier sweep must precede those from `i + distances[0]` to `i + distances[1]` of the later.
pub struct Link {
    pub earlier: usize,
    pub later: usize,
    pub distances: [i64; 2],
    /// Whether the later one reads what the earlier one writes.
    pub is_flow: bool,
}

impl<'a, 'p> Chain<'a, 'p> {
    /// Unless it `is_forced`, the first and the last sweep must each share an array with another.
    pub fn new(
        an: &'a Analysis<'p>,
        proc: &'p Proc,
        sweeps: &'a [&'a Sweep<'p>],
        delayed: Vec<&'p Stmt>,
        is_forced: bool,
        interiors: &Interiors,
    ) -> Option<Self> {
        let pairs = || (0..sweeps.len()).permutations(2).map(|it| [sweeps[it[0]], sweeps[it[1]]]);
        let has_partner =
            |end: &Sweep| pairs().any(|pair| std::ptr::eq(pair[0], end) && share_an_array(an, pair));
        let gains = is_forced || has_partner(sweeps.first()?) && has_partner(sweeps.last()?);
        (gains && pairs().all(|pair| keeps_to_itself(an, pair))).then_some(())?;

        let shared = sweeps.iter().flat_map(|it| it.shared.iter().cloned()).collect_vec();
        let around = an.no_loop();
        let written_arrays = by_array(&shared).into_iter().filter(|all| all.iter().any(|it| it.writes));
        let arrays: Vec<Array> =
            written_arrays.map(|all| Array::new(an, &around, sweeps, all)).collect::<Option<_>>()?;
        let links = arrays.iter().flat_map(Array::links).sorted_by_key(|it| it.later).collect_vec();
        links.iter().flat_map(|it| it.distances).all(|it| it.abs() <= MOST_DISTANCE).then_some(())?;
        let mut lags = vec![0; sweeps.len()];
        links.iter().for_each(|it| lags[it.later] = lags[it.later].max(lags[it.earlier] - it.distances[0]));

        let headers = sweeps.iter().flat_map(|it| an.header_effects(proc, it.member.stmt, None).accesses);
        let sure = headers.filter(|it| !it.writes).collect_vec();
        let describer = Describer::new(an, proc, &sure, None);
        let is_proved =
            |all: &[Access]| arrays.iter().any(|it| it.is_proved && it.accesses[0].address == all[0].address);
        let tests = storage_tests(&describer, around, &shared, &is_proved, interiors)?;
        let is_zero = |skew| Some(make::test(BinaryOp::Eq, describer.unguarded(skew)?, Expr::int(0)));
        let mut assumptions: Vec<Expr> =
            arrays.iter().flat_map(|it| &it.skews).map(is_zero).collect::<Option<_>>()?;
        // Those that `join-partitions` has left for threads have been compared already.
        if !is_forced && sweeps.iter().any(|it| it.counted.facts.fused.is_none()) {
            assumptions.extend(have_like_ranges(&describer, sweeps)?);
        }
        // A result that is not a variable need not exist unless its own sweep has trips.
        let has_remote_result = |it: &&&Sweep| it.exclusive.iter().any(|it| it.scalar().is_none());
        assumptions.extend(sweeps.iter().filter(has_remote_result).filter_map(|it| has_trips(it.counted)));
        let work = describer.estimate(&sweeps.iter().map(|it| it.iterations.each.work.clone()).sum::<Poly>());
        let mut written = Touches::default();
        sweeps.iter().for_each(|it| written.add_writes(&an.touches(it.member.stmt)));
        let chain = Self {
            an,
            proc,
            sweeps,
            delayed,
            is_forced,
            arrays,
            links,
            lags,
            tests,
            assumptions,
            work,
            written,
        };
        sweeps.iter().flat_map(|it| &it.ends).all(|it| chain.keeps(it)).then_some(chain)
    }

    /// Whether a value is the same before the chain as anywhere in it.
    pub fn keeps(&self, value: &Expr) -> bool {
        self.an.is_steady(value, &self.written)
    }

    /// Whether all that the chain reads of an array is what it wrote there before.
    pub fn covers(&self, array: &Array) -> bool {
        array.accesses[0].writes
            && !coverage::exposed(self.an, &array.accesses.iter().collect_vec(), 0).contains(&true)
    }
}

/// The tests that the sweeps' ranges differ only by a border, so that the same blocks share out the work of all.
fn have_like_ranges(describer: &Describer, sweeps: &[&Sweep]) -> Option<Vec<Expr>> {
    let gaps = sweeps.iter().flat_map(|it| [0, 1].map(|end| &it.range[end] - &sweeps[0].range[end]));
    let mut tests = vec![];
    for gap in gaps.filter(|gap| gap.as_constant().is_none_or(|it| it.abs() > MOST_DISTANCE)).unique() {
        // An operation on a whole array is likely to cover about as much as the loops around it.
        gap.atoms().any(|it| describer.an.symbols.is_inquiry(&it.into())).then_some(())?;
        let gap = describer.unguarded(&gap)?;
        let bounds = [(BinaryOp::Ge, -MOST_DISTANCE), (BinaryOp::Le, MOST_DISTANCE)];
        tests.extend(bounds.map(|(op, bound)| make::test(op, gap.clone(), Expr::int(bound))));
    }
    Some(tests)
}

/// Whether two sweeps pass through one array.
fn share_an_array(an: &Analysis, pair: [&Sweep; 2]) -> bool {
    let [own, other] = pair.map(|sweep| {
        let is_swept = |access: &&Access| {
            let used = access.address.subscripts().flat_map(|it| an.symbols.locals(&it.at)).collect_vec();
            let is_innermost_used = access.indices().last().is_some_and(|it| used.contains(&it));
            access.ty.is_arithmetic() && is_innermost_used && used.contains(&sweep.iterations.index)
        };
        sweep.shared.iter().filter(is_swept).map(|it| &it.address.base).unique().collect_vec()
    });
    own.iter().any(|it| other.contains(it))
}

/// Whether the second sweep sees nothing of the first one's index, scratch and results.
fn keeps_to_itself(an: &Analysis, [own, other]: [&Sweep; 2]) -> bool {
    let objects = |all: &[Access]| all.iter().map(|it| it.objects.clone()).collect::<Objects>();
    let passing = objects(&own.scratch).union(&an.points_to.var(own.counted.index));
    let exclusive = objects(&own.exclusive);
    !objects(&other.shared).union(&objects(&other.exclusive)).meets(&passing.union(&exclusive))
}

impl Array {
    fn new(an: &Analysis, around: &Iterations, sweeps: &[&Sweep], accesses: Vec<Access>) -> Option<Self> {
        let addresses = an.compared_addresses(around, &accesses);
        let (first, bytes) = (&addresses[0], accesses[0].bytes?);
        let is_alike = |it: &Address| route(it).eq(route(first)) && view(it).eq(view(first));
        let has_distinct_strides = |steps: &[Step]| {
            steps
                .iter()
                .filter_map(|it| if let Step::Index(it) = it { Some(&it.stride) } else { None })
                .all_unique()
        };
        (first.place().is_some()
            && addresses.iter().all(is_alike)
            && accesses.iter().all(|it| it.bytes == Some(bytes))
            && first.steps.split(|it| *it == Step::Follow).all(has_distinct_strides))
        .then_some(())?;

        let along = |dim: usize| {
            let (mut origin, mut skews) = (None, vec![]);
            let planes = |(access, address): (&Access, &Address)| {
                let index = access.indices().next()?;
                let sweep = sweeps.iter().position(|it| it.iterations.index == index)?;
                let subscript = address.subscripts().nth(dim)?;
                let rest = Some(&subscript.at - &index.into()).filter(|it| an.symbols.is_invariant(it))?;
                let gap = &rest - &*origin.get_or_insert_with(|| rest.clone());
                let (offset, skew) = (gap.constant_term(), gap.filter(|monomial| !monomial.is_empty()));
                // Array syntax pairs elements by position, and arrays that it pairs mostly have the same bounds.
                let is_of_bounds = skew.atoms().all(|it| an.symbols.is_inquiry(&it.into()));
                (is_of_bounds && skew.terms().iter().map(|it| i128::from(it.1)).sum::<i128>() == 0)
                    .then_some(())?;
                skews.extend((!skew.is_zero()).then_some(skew));
                let offsets = [offset, offset.checked_add(subscript.span - 1)?];
                (offset.unsigned_abs() < 1 << 20).then_some(Planes { sweep, writes: access.writes, offsets })
            };
            accesses.iter().zip(&addresses).map(planes).collect::<Option<Vec<_>>>().map(|it| (it, skews))
        };
        let (planes, skews) = (0..first.subscripts().count()).find_map(along)?;
        // An iteration that writes the array keeps to one plane of it, so no test is needed beyond the chain's own.
        let is_alone = |write: &Planes| {
            let own = planes.iter().filter(|it| it.sweep == write.sweep);
            own.flat_map(|it| it.offsets).all_equal()
        };
        planes.iter().filter(|it| it.writes).all(is_alone).then_some(())?;
        let is_proved = addresses.iter().all(|it| it.regular && !it.follows());
        Some(Self { accesses, planes, is_proved, skews })
    }

    fn links(&self) -> Vec<Link> {
        let distinct = self.planes.iter().unique().collect_vec();
        let link = |(earlier, later): (&&Planes, &&Planes)| {
            (earlier.sweep < later.sweep && (earlier.writes || later.writes)).then(|| Link {
                earlier: earlier.sweep,
                later: later.sweep,
                distances: [earlier.offsets[0] - later.offsets[1], earlier.offsets[1] - later.offsets[0]],
                is_flow: earlier.writes && !later.writes,
            })
        };
        distinct.iter().cartesian_product(&distinct).filter_map(link).collect()
    }
}
