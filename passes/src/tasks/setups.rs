//! Describes what each task touches, for the runtime to move.
//!
//! `partition-loops` does this along with its loops, because the storage that tasks and loops write makes up the
//! same families. A scalar variable travels by value, so that its address does not escape.

use super::statement;
use super::uses::Use;
use crate::analysis::Analysis;
use crate::analysis::effects::Effects;
use crate::analysis::points_to::Objects;
use crate::distribution::{Describer, Families, ranges};
use crate::edits::Edits;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub struct Setups<'a, 'p> {
    an: &'a Analysis<'p>,
    graphs: Vec<Graph<'p>>,
}

struct Graph<'p> {
    proc: &'p Proc,
    tasks: Vec<(&'p Stmt, Effects, Vec<Use>)>,
    /// The scalars that some task sets, and that no task reaches by another name.
    values: Table<VarId, Place>,
}

impl<'a, 'p> Setups<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>) -> Self {
        let mut graphs = vec![];
        for proc in an.program.procs.values() {
            proc.body
                .walk(&mut |stmt| graphs.extend(stmt.as_task_graph().map(|it| Graph::new(an, proc, it))));
        }
        Self { an, graphs }
    }

    /// The storage behind each footprint that a task writes.
    pub fn written(&self) -> Vec<Objects> {
        let mut written = vec![];
        for graph in &self.graphs {
            for (_, effects, uses) in &graph.tasks {
                let describer = Describer::new(self.an, graph.proc, &effects.accesses, None);
                let stored = uses.iter().filter(|it| it.is_result && graph.value(it).is_none());
                let footprints = stored.filter_map(|it| it.footprint(&describer));
                written.extend(footprints.map(|footprint| Families::objects(self.an, &footprint)));
            }
        }
        written
    }

    pub fn insert(self, families: &Families, edits: &mut Edits) {
        for mut graph in self.graphs {
            // The directory must hear of every write to storage that it tracks.
            graph.values.retain(|var, _| families.among(self.an.points_to.var(*var).iter()).is_empty());
            for (stmt, effects, uses) in &graph.tasks {
                let describer = Describer::new(self.an, graph.proc, &effects.accesses, None);
                let setup = graph.setup(&describer, uses, families, stmt.location);
                edits.change(stmt, |stmt| {
                    if let Some(task) = stmt.as_task_mut() {
                        task.setup = Block::of(setup);
                    }
                });
            }
        }
    }
}

impl<'p> Graph<'p> {
    fn new(an: &Analysis<'p>, proc: &'p Proc, graph: &'p TaskGraph) -> Self {
        let walked = graph.tasks.stmts.iter().zip(an.effects_in_turn(proc, &graph.tasks.stmts));
        let with_uses = |(stmt, effects)| {
            let uses = Use::all(an, proc, stmt, &effects);
            (stmt, effects, uses)
        };
        let tasks = walked.map(with_uses).collect_vec();
        let all = tasks.iter().flat_map(|(_, _, uses)| uses);
        let value = |set: &Use| {
            let var = set.scalar().filter(|var| !an.program[*var].flags.optional)?;
            let is_other_name = |other: &Use| {
                other.scalar() != Some(var)
                    && an.may_conflict(proc, &set.writes(), &other.group.accesses.iter().collect_vec())
            };
            let place = Place::var(&an.program[an.local_twin(proc, var)?]);
            (place.ty.is_arithmetic() && !all.clone().any(is_other_name)).then_some((var, place))
        };
        let values = all.clone().filter(|it| it.is_result).filter_map(value).collect();
        Self { proc, tasks, values }
    }

    fn value(&self, used: &Use) -> Option<&Place> {
        self.values.get(&used.scalar()?)
    }

    fn setup(&self, describer: &Describer, uses: &[Use], families: &Families, at: Location) -> Vec<Stmt> {
        let (mut ops, mut values) = (vec![], vec![]);
        for used in uses {
            let refuse = || DistOp::Require(Expr::new(ExprKind::Int(0), Type::LOGICAL));
            // The graph may have been edited by hand.
            if used.obstacle(describer).is_some() {
                ops.push(refuse());
            } else if let Some(place) = self.value(used) {
                let value = TaskOp::Value { place: place.clone(), sets: used.is_result };
                values.extend((!used.is_scratch()).then(|| statement(value, at)));
            } else if used.is_result {
                let numbered = |footprint: Footprint| {
                    let family =
                        *families.among(Families::objects(describer.an, &footprint).iter()).first()?;
                    Some(DistOp::Footprint(Footprint { family, ..footprint }))
                };
                ops.push(used.footprint(describer).and_then(numbered).unwrap_or_else(refuse));
            } else {
                let reads = used.inputs().into_iter().filter(|read| !read.ty.is_pointer()).collect_vec();
                ops.extend(describer.reads(&reads, used.name, families));
            }
        }
        let tests = ranges::for_sections(&ops, at);
        tests.into_iter().chain(ops).dedup().map(|op| make::dist(op, at)).chain(values).collect()
    }
}
