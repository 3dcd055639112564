//! Reorders loop nests for caches and vector units, without changing any result.
//!
//! A [`Nest`] sees a loop nest as statement instances with affine bounds and subscripts, taken from the shared effects.
//! The strategies (`products`, `steps`, `pivots`, `panels`, `jams`) each propose a few [tilings](tiling), and the
//! first that keeps all [`Dependences`] is turned into loops by isl. The original nest remains for small sizes, and
//! for where a test at run time fails. A parallel loop that is no such nest may still run in [`lockstep`].

pub mod code;
pub mod copy;
mod dependences;
pub mod errno;
mod formulas;
pub mod holes;
mod jams;
mod kernel;
pub mod lockstep;
pub mod nest;
mod overlaps;
mod panels;
mod pivots;
pub mod portable;
mod products;
mod ranks;
mod references;
mod scan;
mod sections;
pub mod sites;
mod steps;
pub mod temporaries;
mod tiles;
mod tiling;
mod versions;

pub use overlaps::storage_tests;
pub use pivots::pivot_row;
pub use versions::Version;

use crate::distribution::{as_partition, everywhere};
use crate::edits::Edits;
use crate::make;
use crate::threads::overlap::Interiors;
use dependences::Dependences;
use nest::Nest;
use pcc_cost::Machine;
use pcc_dialects::ir::{BinaryOp, TemplateId, Type};
use std::cell::LazyCell;
use tiling::{Plan, Proof};

/// Threads pay once the work takes this many times as long as starting them.
const LEAST_FORKS: i64 = 8;

#[derive(Clone, Copy)]
pub struct Settings {
    pub machine: Machine,
    pub goal: Goal,
    /// Whether tiles that are independent go to threads.
    pub has_threads: bool,
    /// Otherwise, whether they go to ranks.
    pub divides_tiles: bool,
    /// Whether to restructure at any size, and also where no gain is expected.
    pub is_forced: bool,
    /// Whether sums in innermost loops get several accumulators afterwards.
    pub spreads_sums: bool,
}

impl Settings {
    /// The operations from which on threads pay.
    fn least_shared_work(&self) -> i64 {
        LEAST_FORKS * self.machine.fork / self.machine.operation.max(1)
    }
}

/// Which orders are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Those that keep threads busy, and so take the place of dividing the nest's own loops.
    Threads,
    /// Those that gain more than dividing the nest's inner loops among ranks would.
    Ranks,
    /// Any: the nest runs on one core.
    Core,
}

/// The best version of a nest that is proved to be right, if any should be faster.
pub fn restructure<'a, 'p>(
    mut nest: Nest<'a, 'p>,
    settings: &Settings,
    interiors: &Interiors,
    edits: &mut Edits,
) -> Option<Version> {
    nest.may_reassociate = settings.spreads_sums;
    nest.find_temporaries()?;
    nest.find_references()?;
    nest.an.isl.start_nest();
    let dependences = LazyCell::new(|| Dependences::new(&nest));
    let mut first_proved = |plans: Vec<Plan<'p>>, must_share: bool| {
        plans.into_iter().find_map(|plan| {
            let proofs: Vec<Proof> =
                plan.tilings.iter().map(|it| it.prove(&nest, &dependences)).collect::<Option<_>>()?;
            (!must_share || proofs.iter().all(|it| it.is_ordered != [true, false])).then_some(())?;
            versions::version(&nest, &plan, &proofs, None, settings, edits)
        })
    };
    let goal = settings.goal;
    let products = products::recognize(&nest);
    let as_product =
        (!products.is_empty()).then(|| products::plans(&nest, &products, &dependences)).flatten();
    let in_time =
        || (goal != Goal::Ranks && steps::is_time_loop(&nest)).then(|| steps::plan(&nest, &dependences))?;
    let in_panels = || settings.divides_tiles.then(|| panels::plan(&nest))?;
    let version = first_proved(as_product.unwrap_or_default(), false)
        .or_else(|| first_proved(in_time().into_iter().collect(), false))
        .or_else(|| first_proved(pivots::plan(&nest).into_iter().collect(), false))
        .or_else(|| first_proved(in_panels().into_iter().collect(), false))
        .or_else(|| {
            (goal != Goal::Ranks)
                .then(|| first_proved(jams::plans(&nest, settings), goal == Goal::Threads))?
        })?;
    let mut tests = nest.overlap_tests(interiors)?;
    if goal == Goal::Ranks && !tests.is_empty() {
        // Only code with a partition is known to be where ranks can talk.
        version.code.any(&mut |it| as_partition(it).is_some()).then_some(())?;
        tests = Vec::from_iter(everywhere(tests));
    }
    Some(Version {
        condition: make::joined(BinaryOp::And, [version.condition].into_iter().chain(tests))?,
        ..version
    })
}

/// The version of a time loop in which each rank tiles its own slab of this template.
pub fn restructure_in_slabs(
    mut nest: Nest,
    on: (TemplateId, i64),
    settings: &Settings,
    interiors: &Interiors,
    edits: &mut Edits,
) -> Option<Version> {
    nest.find_temporaries()?;
    nest.find_references()?;
    let counts_up = nest.loops.iter().all(|it| it.depth != 1 || it.step == 1);
    (steps::is_time_loop(&nest) && counts_up).then_some(())?;
    nest.an.isl.start_nest();
    let dependences = Dependences::new(&nest);
    let ends = ["slab_first", "slab_last"].map(|name| edits.variable(nest.proc, name, &Type::I64));
    let (plan, slabs) = steps::plan_for_slab(&nest, &dependences, on, ends)?;
    let proof = plan.tilings[0].prove(&nest, &dependences)?;
    let version = versions::version(&nest, &plan, &[proof], Some(slabs), settings, edits)?;
    let is_right = everywhere(nest.overlap_tests(interiors)?);
    Some(Version {
        condition: make::joined(BinaryOp::And, [version.condition].into_iter().chain(is_right))?,
        ..version
    })
}
