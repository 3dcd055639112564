//! Finds the blocks that are worth a search for graphs, without analysing anything.

use super::Wanted;
use crate::tasks::LONG;
use crate::tasks::annotations::Annotations;
use crate::tasks::shapes::{Shapes, direct_callees, is_divisible};
use pcc_cost::Machine;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// Inside this many loops a statement starts so often that it is long only if it is a nest itself.
const DEEP: u32 = 2;
const OPERATIONS_OF_NEST: f64 = 1e6;

pub struct Scout<'a, 'p> {
    pub program: &'p Program,
    pub shapes: &'a Shapes,
    pub annotations: &'a Annotations,
    pub machine: Machine,
    pub wanted: Wanted,
}

pub struct Host<'p> {
    pub proc: &'p Proc,
    pub block: &'p Block,
    /// One for each statement.
    pub weights: Vec<Weight>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Weight {
    Short,
    /// Long, but its loops can keep all ranks busy.
    Divisible,
    Serial,
}

/// What may be around some code, in its procedure or in a caller.
#[derive(Clone, Copy, Default)]
struct Around {
    loops: u32,
    is_divided: bool,
}

/// Whether these statements hold a pair that would gain from running side by side.
pub fn has_pair(weights: &[Weight]) -> bool {
    weights.contains(&Weight::Serial) && weights.iter().filter(|it| **it > Weight::Short).count() > 1
}

impl<'p> Scout<'_, 'p> {
    /// In source order, outer blocks first.
    pub fn hosts(&self) -> Vec<Host<'p>> {
        let (mut hosts, mut callers) = (vec![], FxHashMap::<ProcId, Around>::default());
        for proc in self.shapes.bottom_up.iter().rev().map(|id| &self.program.procs[id]) {
            let mut around = callers.get(&proc.id).copied().unwrap_or_default();
            around.loops += DEEP * u32::from(self.shapes.recursive.contains(&proc.id));
            self.visit(proc, &proc.body, around, &mut callers, &mut hosts);
        }
        hosts.sort_by_key(|host| self.program.procs.get_index_of(&host.proc.id));
        hosts
    }

    fn visit(
        &self,
        proc: &'p Proc,
        block: &'p Block,
        around: Around,
        callers: &mut FxHashMap<ProcId, Around>,
        hosts: &mut Vec<Host<'p>>,
    ) {
        // A block without text of its own is part of a macro or of an array operation.
        let is_open = !proc.flags.frozen && block.span.is_some();
        let can_run = !around.is_divided && block.stmts.len() > 1;
        if is_open && (can_run || self.wanted == Wanted::All) {
            let weights: Vec<_> = block.stmts.iter().map(|stmt| self.weight(stmt, around)).collect();
            let is_wanted = self.wanted != Wanted::Promising || has_pair(&weights);
            hosts.extend(is_wanted.then_some(Host { proc, block, weights }));
        }
        for stmt in &block.stmts {
            let is_placed = stmt.loop_facts().is_some_and(|facts| facts.placement.is_some());
            // Array assignments and masks take no other statements, and threads no graphs.
            let is_closed = matches!(
                stmt.kind,
                StmtKind::Where(_) | StmtKind::Forall(_) | StmtKind::Dist(_) | StmtKind::Omp(_)
            ) || stmt.loop_facts().is_some_and(|facts| facts.implied);
            let inside = Around {
                loops: around.loops + u32::from(stmt.loop_facts().is_some()),
                is_divided: around.is_divided || is_placed || is_closed || is_divisible(stmt),
            };
            for callee in direct_callees(stmt) {
                let known = callers.entry(callee).or_default();
                *known = Around {
                    loops: known.loops.max(inside.loops),
                    is_divided: known.is_divided || inside.is_divided,
                };
            }
            stmt.blocks().into_iter().for_each(|inner| self.visit(proc, inner, inside, callers, hosts));
        }
    }

    fn weight(&self, stmt: &Stmt, around: Around) -> Weight {
        let shape = self.shapes.of(stmt);
        let is_long = match self.annotations.get(stmt.location, false).time {
            Some(time) if time >= LONG && !shape.is_open_ended => true,
            _ if around.loops >= DEEP => shape.total() >= OPERATIONS_OF_NEST,
            _ => shape.is_open_ended || self.machine.work(shape.total() as i64) >= i128::from(LONG) * 1000,
        };
        match shape.divisible_percent() {
            _ if !is_long => Weight::Short,
            90.. => Weight::Divisible,
            _ => Weight::Serial,
        }
    }
}
