//! Lowers a partition's tiling: it describes the inner loops, trims them, and runs the nest once for each tile.
//!
//! ```text
//! do while (pcc_next_tile())
//!   head = pcc_head(1); tail = pcc_tail(1)
//!   do k = pcc_first(), pcc_last()
//!     do j = 2 + head, n - 1 - tail
//! ```

use super::{Lowering, call, function, int, shifted, value};
use crate::analysis::control::constant;
use crate::distribution::CalledLoop;
use crate::distribution::nests::{MOST_INNER, inner_loop, loops_of, reads_halo, trimmable};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// What a tiling adds to a partition.
#[derive(Default)]
pub struct Tiles {
    /// The calls that follow those which describe the outer loop.
    pub describing: Vec<Stmt>,
    /// What starts each tile.
    trimming: Vec<Stmt>,
    /// `None` for a partition without tiles.
    any_order: Option<bool>,
}

impl Tiles {
    /// Puts the loop over the tiles around a block, and where each tile has its own results, around those too.
    pub fn around(self, prepare: Vec<Stmt>, block: Vec<Stmt>, put: Vec<Stmt>, at: Location) -> Vec<Stmt> {
        let each_tile = |body: Vec<Stmt>| {
            let repeat = While {
                start: Block::default(),
                condition: Some(function("next_tile", [], Type::LOGICAL)),
                tests_after: false,
                step: None,
                body: Block::of([self.trimming, body].concat()),
                facts: LoopFacts { implied: true, ..LoopFacts::default() },
                name: None,
            };
            vec![Stmt::new(StmtKind::While(Box::new(repeat)), at)]
        };
        match self.any_order {
            None => [prepare, block, put].concat(),
            Some(true) => [prepare, each_tile(block), put].concat(),
            Some(false) => each_tile([prepare, block, put].concat()),
        }
    }
}

impl Lowering<'_> {
    /// Trims the inner loops of the partition's body.
    pub(super) fn tiles(&mut self, partition: &mut Partition, at: Location) -> Tiles {
        let (tiling, skipped) = (partition.tiling.take(), usize::from(partition.order != Order::Owner));
        let (Some(Tiling { any_order, mut inner }), [nest]) = (tiling, &mut partition.body.stmts[..]) else {
            return Tiles::default();
        };
        // A later pass may have restructured the nest.
        let called =
            CalledLoop::of(self.program, self.proc, nest).filter(|_| partition.order == Order::Pipelined);
        let loops = loops_of(nest).skip(skipped).chain(called.as_ref().map(CalledLoop::stmt));
        let kept = loops
            .map_while(trimmable)
            .zip(&inner)
            .take_while(|(counted, level)| counted.index == level.index);
        inner.truncate(kept.count().min(MOST_INNER));

        let mut tiles = Tiles { any_order: Some(any_order), ..Tiles::default() };
        let leads = inner.iter().any(|level| level.leads);
        tiles
            .describing
            .extend(partition.on.into_iter().flat_map(|(template, _)| self.cutting(template, leads, at)));
        let is_array = |it: &Stmt| matches!(&it.kind, StmtKind::Mpi(op) if matches!(**op, MpiOp::Allreduce { count: Some(_), .. }));
        let overlaps = any_order
            && (partition.order == Order::Concurrent || inner.is_empty())
            && reads_halo(&partition.setup)
            && !partition.results.stmts.iter().any(is_array);
        tiles.describing.push(call(if any_order { "tiles" } else { "ordered_tiles" }, [], at));
        tiles.describing.extend(overlaps.then(|| call("overlap", [], at)));
        if let Some(called) = called.filter(|_| !inner.is_empty()) {
            tiles.describing.extend(self.trim_called(called, at));
            return tiles;
        }
        for (number, level) in (1..).zip(&inner) {
            let Some(counted) = loop_at(nest, number as usize - 1 + skipped) else { break };
            tiles.describing.push(describe(counted, [counted.first.clone(), counted.limit.clone()], at));
            if let Some(template) = level.template {
                tiles.describing.extend(self.on(template, level.offset, at));
                tiles.describing.extend(self.cutting(template, level.leads, at));
            }
            tiles.trimming.extend(self.trim(self.proc, counted, number, at));
        }
        tiles
    }

    pub(super) fn on(&self, template: TemplateId, offset: i64, at: Location) -> Option<Stmt> {
        Some(call("on", [int(self.program.templates.get_index_of(&template)? as i64 + 1), int(offset)], at))
    }

    /// The calls that say how a new split cuts a template.
    fn cutting(&self, template: TemplateId, leads: bool, at: Location) -> Vec<Stmt> {
        let Some(Template { cutting, .. }) = self.program.templates.get(&template) else { return vec![] };
        let share = match (cutting.forced, cutting.weight) {
            (true, Some(weight)) => call("weigh_cut", [int(weight)], at),
            (true, None) => call("must_cut", [], at),
            (false, _) => call("may_cut", [int(cutting.halo)], at),
        };
        leads
            .then_some(share)
            .into_iter()
            .chain(cutting.cyclic.map(|it| call("cyclic", [int(it)], at)))
            .collect_vec()
    }

    /// Trims the loop in a callee, and gives the call that describes it.
    fn trim_called(
        &mut self,
        CalledLoop { callee, position, bounds }: CalledLoop,
        at: Location,
    ) -> Option<Stmt> {
        let mut body = callee.body.clone();
        let start = body.stmts[position].location;
        let counted = loop_at(&mut body.stmts[position], 0)?;
        let (description, fetching) = (describe(counted, bounds, at), self.trim(callee, counted, 1, start));
        body.stmts.splice(position..position, fetching);
        self.bodies.push((callee.id, body));
        Some(description)
    }

    /// Makes a loop skip trips at both ends, and gives the statements that fetch their numbers.
    fn trim(&mut self, proc: &Proc, counted: &mut For, level: i64, at: Location) -> [Stmt; 2] {
        let ty = &self.program[counted.index].ty;
        let [head, tail] =
            ["head", "tail"].map(|end| (end, self.edits.variable(proc, &format!("{end}{level}"), ty)));
        let [forward, backward] = if constant(&counted.step) > Some(0) {
            [BinaryOp::Add, BinaryOp::Sub]
        } else {
            [BinaryOp::Sub, BinaryOp::Add]
        };
        counted.first = Expr::binary(forward, counted.first.clone(), head.1.clone().load());
        counted.limit = Expr::binary(backward, counted.limit.clone(), tail.1.clone().load());
        [head, tail].map(|(end, trips)| make::assign(trips, function(end, [int(level)], Type::I64), at))
    }
}

fn loop_at(stmt: &mut Stmt, depth: usize) -> Option<&mut For> {
    let StmtKind::For(counted) = &mut stmt.kind else { return None };
    if depth == 0 {
        return Some(counted);
    }
    let inner = inner_loop(&counted.body.stmts)?;
    loop_at(&mut counted.body.stmts[inner], depth - 1)
}

/// The call that describes an inner loop with this first index and limit.
fn describe(counted: &For, [first, limit]: [Expr; 2], at: Location) -> Stmt {
    let step = constant(&counted.step).unwrap_or(1);
    let is_open = matches!(counted.test, LoopTest::Lt | LoopTest::Gt | LoopTest::Ne);
    call("inner", [first, shifted(limit, if is_open { -step } else { 0 }), Expr::int(step)].map(value), at)
}
