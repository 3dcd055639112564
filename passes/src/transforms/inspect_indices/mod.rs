//! Gives a loop that reads through an index array an inspector, so that a rank fetches only the elements it names.
//!
//! ```text
//! x: reads the object                   x: reads the object, named
//! do i = 1, n                           if (pcc_inspect()) then
//!   do k = start(i), start(i+1) - 1       do i' = pcc_first(), pcc_last()
//!     y(i) = y(i) + a(k)*x(col(k))  =>      do k' = start(i'), start(i'+1) - 1
//!                                             call pcc_names(x(col(k')))
//! ```
//!
//! The runtime keeps the names while the inspector's `inputs` are the same, and until a `pcc_reindex`, which
//! `changes` puts wherever the program may write what an inspector reads.

mod changes;
mod inputs;
mod slice;

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::Objects;
use crate::distribution::{Families, as_footprint, as_partition, is_written};
use crate::edits::Edits;
use crate::renaming::rename;
use crate::{Options, Pass, make};
use inputs::Inputs;
use itertools::Itertools;
use pcc_dialects::ir::*;
use slice::Slice;

pub const PASS: Pass = Pass {
    name: "inspect-indices",
    summary: "Lets each rank name the elements that it reads through an index array, and fetch only those.",
    options: &[],
    run,
};

/// A partition that may be worth an inspector.
#[derive(Clone, Copy)]
struct Candidate<'p> {
    proc: &'p Proc,
    stmt: &'p Stmt,
    partition: &'p Partition,
    counted: &'p For,
}

struct Inspector<'p> {
    of: Candidate<'p>,
    /// The footprints whose elements it names.
    named: Vec<(&'p Stmt, &'p Footprint)>,
    slice: Slice,
    inputs: Inputs,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut candidates = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| candidates.extend(Candidate::of(program, proc, stmt)));
    }
    if candidates.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let inspectors = candidates.into_iter().filter_map(|it| it.inspector(&an)).collect_vec();
    let Some(notices) = changes::notices(&an, &inspectors) else { return Ok(()) };
    notices.insert(&mut edits);
    inspectors.into_iter().for_each(|it| it.insert(program, &mut edits));
    drop(an);
    edits.apply(program);
    Ok(())
}

impl<'p> Candidate<'p> {
    fn of(program: &Program, proc: &'p Proc, stmt: &'p Stmt) -> Option<Self> {
        let partition =
            as_partition(stmt).filter(|it| it.order == Order::Concurrent && it.bounds.is_none())?;
        let [Stmt { kind: StmtKind::For(counted), .. }] = &partition.body.stmts[..] else { return None };
        let template = partition.on.and_then(|(template, _)| program.templates.get(&template));
        let is_one_block = template.is_none_or(|it| it.cutting.cyclic.is_none())
            && partition.tiling.as_ref().is_none_or(|it| it.inner.is_empty());
        let this = Self { proc, stmt, partition, counted };
        (is_one_block && this.unbounded_reads().next().is_some() && loads_an_index(&counted.body))
            .then_some(this)
    }

    /// The arrays of which every rank would fetch the same part.
    fn unbounded_reads(self) -> impl Iterator<Item = (&'p Stmt, &'p Footprint)> {
        let is_fixed = |section: &Section| {
            section.axes.iter().all(|axis| match axis {
                Axis::Range { lower, upper, .. } => lower.slope == 0 && upper.slope == 0,
                _ => true,
            })
        };
        let is_plain = |it: &Footprint| it.sections.iter().all(|it| !it.axes.contains(&Axis::Follow));
        let footprints = self.partition.setup.stmts.iter().filter_map(|it| Some((it, as_footprint(it)?)));
        footprints.filter(move |(_, it)| !is_written(it) && is_plain(it) && it.sections.iter().any(is_fixed))
    }

    /// An inspector for as many arrays as can have one. It cannot name an array that it reads itself.
    fn inspector(self, an: &Analysis<'p>) -> Option<Inspector<'p>> {
        let step = constant(&self.counted.step)?;
        matches!(an.program[self.counted.index].ty, Type::Int { signed, .. } if signed || step > 0)
            .then_some(())?;
        let attempt = |named: Vec<(&'p Stmt, &'p Footprint)>| {
            let objects: Objects = named.iter().map(|(_, it)| Families::objects(an, it)).collect();
            let slice = Slice::of(an, self.proc, self.counted, &objects)?;
            let bases = named.iter().map(|(_, it)| &it.base).collect_vec();
            let inputs = Inputs::of(an, self, &slice, &bases, &objects)?;
            loads_an_index(&slice.body).then_some(Inspector { of: self, named, slice, inputs })
        };
        let is_index = |(_, it): &(_, &Footprint)| match &it.base {
            Operand::Value(pointer) => pointer.ty.target().is_some_and(|it| it.element().is_integer()),
            Operand::Reference(place) => place.ty.element().is_integer(),
        };
        // All of an array that is combined after the loop takes part, whichever elements the loop names.
        let combined = self.partition.results.stmts.iter().filter_map(|it| match &it.kind {
            StmtKind::Mpi(op) if let MpiOp::Allreduce { place, .. } = &**op => {
                Some(an.points_to.place(place))
            }
            _ => None,
        });
        let combined: Objects = combined.collect();
        let reads = self.unbounded_reads().filter(|(_, it)| !Families::objects(an, it).meets(&combined));
        reads.sorted_by_key(is_index).fold(None, |best: Option<Inspector>, read| {
            attempt(best.iter().flat_map(|it| it.named.clone()).chain([read]).collect()).or(best)
        })
    }
}

/// Whether code loads an integer from a place that moves.
fn loads_an_index(block: &Block) -> bool {
    fn loaded_integer(node: Node<'_>) -> Option<&Place> {
        match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), ty }) if ty.is_integer() => Some(place),
            _ => None,
        }
    }
    let moves = |place: &Place| Node::Place(place).any(&mut |it| loaded_integer(it).is_some());
    block.any(&mut |stmt| stmt.any_node(&mut |node| loaded_integer(node).is_some_and(moves)))
}

impl Inspector<'_> {
    fn insert(self, program: &Program, edits: &mut Edits) {
        let Self { of: Candidate { proc, stmt, partition, counted }, named, slice, inputs } = self;
        let at = stmt.location;
        for (stmt, footprint) in named {
            let mark = make::runtime_statement("named", [], at);
            let guarded = |guard| make::branch(guard, vec![mark.clone()], vec![], at);
            edits.after(stmt, [footprint.guard.clone().map_or(mark.clone(), guarded)]);
        }
        let [first, limit] = ["first", "last"].map(|name| make::runtime_call(name, [], Type::I64));
        let test = match constant(&counted.step) > Some(0) {
            _ if counted.test == LoopTest::Counted => LoopTest::Counted,
            true => LoopTest::Le,
            false => LoopTest::Ge,
        };
        let header = For { first, limit, test, ..slice::header(counted) };
        let mut inspector = Block::of(vec![slice::around(header, slice.body.stmts, at)]);
        for var in slice.assigned.keys() {
            let Var { name, ty, .. } = &program[*var];
            rename(&mut inspector, *var, &edits.variable(proc, &format!("{name}_ahead.{var}"), ty));
        }
        let is_wanted = make::runtime_call("inspect", [], Type::LOGICAL);
        let inspecting = make::branch(is_wanted, inspector.stmts, vec![], at);
        edits.at_end(&partition.setup, inputs.calls.into_iter().chain([inspecting]));
        edits.change(stmt, |stmt| {
            if let StmtKind::Dist(op) = &mut stmt.kind
                && let DistOp::Partition(partition) = &mut **op
            {
                partition.tiling = None;
            }
        });
    }
}
