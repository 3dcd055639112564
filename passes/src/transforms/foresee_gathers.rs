//! Marks the partitions that fill an array once, when the ranks will then need far more of it than their own blocks.
//!
//! ```text
//! partition i: b(:,i) = f(i)                      gathered
//! partition j: c(:,j) = matmul(b, a(:,j))
//! ```
//!
//! The runtime learns from a loop's earlier calls what gathering its output costs, but such a loop has none. Told
//! so, it runs the loop on every rank where computing the values is cheaper than sending them.

use crate::analysis::{Analysis, Site, site};
use crate::distribution::{Families, as_footprint, as_partition, is_written};
use crate::edits::Edits;
use crate::{Options, Pass};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub const PASS: Pass = Pass {
    name: "foresee-gathers",
    summary: "Marks the partitions that fill an array once, when all ranks will need all of it.",
    options: &[],
    run,
};

/// Follows the program in the order of its text, into each procedure at its first call.
struct Tour<'a, 'p> {
    an: &'a Analysis<'p>,
    families: Families,
    entered: FxHashSet<ProcId>,
    /// The procedures that are called from several places.
    repeated: FxHashSet<ProcId>,
    /// For each family, the filler that wrote it last.
    fillers: FxHashMap<u32, Rc<Filler<'p>>>,
    gathered: Vec<Rc<Filler<'p>>>,
    /// The families that have been read across their filler's blocks, and not written since.
    crossed: FxHashSet<u32>,
}

/// A partition that runs once, and passes once over a matrix or a grid.
struct Filler<'p> {
    proc: ProcId,
    divided: &'p Stmt,
    shape: Shape,
    /// The fillers of the grids that it reads. It can run everywhere only if they have.
    sources: Vec<Rc<Self>>,
}

/// How a section lies in its array.
#[derive(Clone, Copy)]
struct Shape {
    /// The dimensions in which it spans more than one plane.
    dims: usize,
    /// The one in which each rank has a stretch of its own.
    along: Option<usize>,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let Some(main) = program.main().filter(|_| has_grids_in_two_shapes(program)) else { return Ok(()) };
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let mut tour = Tour {
        an: &an,
        families: Families::of_program(&an),
        entered: [main.id].into_iter().collect(),
        repeated: FxHashSet::default(),
        fillers: FxHashMap::default(),
        gathered: vec![],
        crossed: FxHashSet::default(),
    };
    tour.block(main, &main.body, true);
    // An array that is written again would be distributed after all, with its pages touched in vain.
    let mut pending = tour.gathered;
    pending.extend(tour.crossed.iter().filter_map(|family| tour.fillers.get(family).cloned()));
    let mut marked: FxHashSet<Site> = FxHashSet::default();
    while let Some(filler) = pending.pop() {
        if !tour.repeated.contains(&filler.proc) && marked.insert(site(filler.divided)) {
            edits.note(filler.divided, |facts| facts.gathered = true);
            pending.extend(filler.sources.iter().cloned());
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// It needs no analysis.
fn has_grids_in_two_shapes(program: &Program) -> bool {
    let (mut has_grids, mut alongs) = (false, FxHashSet::default());
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            for partition in as_partition(stmt).into_iter().filter(|it| it.order != Order::Owner) {
                for footprint in footprints(partition) {
                    let shapes = shapes(partition, footprint).collect_vec();
                    has_grids |= shapes.iter().any(|it| it.dims > 1);
                    alongs.extend(shapes.iter().map(|it| (footprint.family, it.along)));
                }
            }
        });
    }
    has_grids && !alongs.iter().map(|(family, _)| family).all_unique()
}

impl<'p> Tour<'_, 'p> {
    fn block(&mut self, proc: &'p Proc, block: &'p Block, runs_once: bool) {
        for stmt in &block.stmts {
            if let Some(partition) = as_partition(stmt) {
                let sources = self.read(partition, runs_once);
                self.write(proc, partition, sources, runs_once);
                continue;
            }
            for callee in self.an.calls.callees(stmt) {
                match self.an.program.procs.get(callee) {
                    Some(callee) if self.entered.insert(callee.id) => {
                        self.block(callee, &callee.body, runs_once)
                    }
                    _ => drop(self.repeated.insert(*callee)),
                }
            }
            // A restructured nest remains only for small sizes.
            if stmt.loop_facts().is_none_or(|it| it.restructured.is_none()) {
                let runs_once = runs_once && stmt.loop_facts().is_none();
                stmt.blocks().into_iter().for_each(|inner| self.block(proc, inner, runs_once));
            }
        }
    }

    /// Gives the fillers of what the partition reads.
    fn read(&mut self, partition: &Partition, runs_once: bool) -> Vec<Rc<Filler<'p>>> {
        let mut sources = vec![];
        for footprint in footprints(partition).filter(|_| partition.order != Order::Owner) {
            let is_read = footprint.sections.iter().any(|it| it.effect != Effect::Overwrite);
            let families =
                self.families.among(Families::objects(self.an, footprint).iter().filter(|_| is_read));
            for (family, filler) in families.iter().filter_map(|it| Some((*it, self.fillers.get(it)?))) {
                // A loop around the partition may move it through all planes.
                let dims = filler.shape.dims - usize::from(!runs_once);
                for shape in shapes(partition, footprint).filter(|it| it.dims >= dims) {
                    sources.push(filler.clone());
                    match shape.along {
                        None if shape.dims >= filler.shape.dims => self.gathered.push(filler.clone()),
                        Some(_) if shape.along != filler.shape.along => drop(self.crossed.insert(family)),
                        _ => {}
                    }
                }
            }
        }
        sources
    }

    fn write(
        &mut self,
        proc: &Proc,
        partition: &'p Partition,
        sources: Vec<Rc<Filler<'p>>>,
        runs_once: bool,
    ) {
        let divided =
            partition.body.stmts.first().filter(|_| runs_once && partition.order == Order::Concurrent);
        for footprint in footprints(partition).filter(|it| is_written(it)) {
            let shape = shapes(partition, footprint).max_by_key(|it| it.dims).filter(|it| it.dims > 1);
            self.crossed.remove(&footprint.family);
            match divided.zip(shape).filter(|(divided, shape)| depth(divided) <= shape.dims) {
                Some((divided, shape)) => {
                    let filler = Filler { proc: proc.id, divided, shape, sources: sources.clone() };
                    self.fillers.insert(footprint.family, Rc::new(filler))
                }
                None => self.fillers.remove(&footprint.family),
            };
        }
    }
}

fn footprints(partition: &Partition) -> impl Iterator<Item = &Footprint> {
    partition.setup.stmts.iter().filter_map(as_footprint)
}

/// The levels of a nest.
fn depth(stmt: &Stmt) -> usize {
    let inner = stmt.blocks().into_iter().flat_map(|it| &it.stmts).map(depth).max().unwrap_or(0);
    inner + usize::from(stmt.loop_facts().is_some())
}

/// A triangle of which some rank needs every plane counts as the whole.
fn shapes(partition: &Partition, footprint: &Footprint) -> impl Iterator<Item = Shape> {
    let is_dealt = partition.body.stmts.iter().filter_map(Stmt::loop_facts).any(|it| it.dealt);
    footprint.sections.iter().map(move |section| {
        let mut edges = section.axes.iter().filter_map(|axis| match axis {
            Axis::Range { lower, upper, .. } => Some((lower, upper)),
            Axis::Offset(_) | Axis::Follow => None,
        });
        Shape {
            dims: edges.clone().filter(|(lower, upper)| lower != upper || lower.slope != 0).count(),
            along: edges
                .position(|(lower, upper)| lower.slope != 0 && upper.slope != 0)
                .filter(|_| !is_dealt),
        }
    })
}
