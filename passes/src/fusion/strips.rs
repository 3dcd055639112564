//! Makes the loop in which the sweeps of a chain take turns.

use super::Chain;
use super::rings::Ring;
use crate::edits::forget_text;
use crate::locality::code::{Code, arithmetic, int, minus, plus};
use crate::make;
use BinaryOp::{Div, Le, Max, Min};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A strip has about this many operations, so that its data stays in the first two levels of the cache.
const STRIP_WORK: i64 = 1 << 16;
/// The planes in a strip when fusion is forced. So few make small tests cross many strips.
const FORCED_PLANES: i64 = 2;

/// The first and the last of some iterations.
pub type Span = [Expr; 2];

impl Chain<'_, '_> {
    /// The least span that holds the iterations of all sweeps, each less its shift.
    pub fn hull(&self, shifts: &[i64]) -> Span {
        [(0, Min), (1, Max)].map(|(end, op)| {
            let value = |sweep: &usize| &self.sweeps[*sweep].range[end] + -shifts[*sweep];
            let is_beyond = |one: &usize, other: &usize| {
                let gap =
                    (&value(one) - &value(other)).as_constant().map(|it| if op == Min { -it } else { it });
                gap.is_some_and(|gap| gap > 0 || gap == 0 && one < other)
            };
            let outermost =
                (0..shifts.len()).filter(|it| !(0..shifts.len()).any(|other| is_beyond(&other, it)));
            let ends = outermost.map(|it| minus(self.sweeps[it].ends[end].clone(), int(shifts[it])));
            ends.reduce(|all, one| arithmetic(op, all, one)).expect("a chain has sweeps")
        })
    }

    /// The iterations of a sweep that lie in a span.
    pub fn clipped(&self, sweep: usize, [from, to]: Span) -> Span {
        let [first, last] = self.sweeps[sweep].ends.clone();
        [arithmetic(Max, first, from), arithmetic(Min, last, to)]
    }

    /// Runs each of the chain's `loops` over its span. Gives the code, and says in words what it does.
    pub fn in_strips(&self, code: &mut Code, mut loops: Vec<Stmt>, spans: Vec<Span>) -> (Vec<Stmt>, String) {
        let mut stmts = vec![];
        let spans = held(code, ["first", "last"], spans, &mut stmts);
        let planes = code.counter("planes");
        let fitting = arithmetic(Div, int(STRIP_WORK), arithmetic(Max, self.work.clone(), int(1)));
        let fitting = if self.is_forced { int(FORCED_PLANES) } else { arithmetic(Max, fitting, int(1)) };
        stmts.push(code.set(&planes, fitting));

        let rings = self.arrays.iter().filter_map(|it| Ring::of(self, it)).collect_vec();
        for (number, ring) in rings.iter().enumerate() {
            stmts.extend(ring.install(self, code, number + 1, &spans, &planes, &mut loops));
        }

        let [front, end, from, to] = ["front", "finish", "from", "to"].map(|name| code.counter(name));
        let [start, last] = [(0, Min), (1, Max)].map(|(end, op)| {
            let ends = spans.iter().zip(&self.lags).map(|(span, lag)| plus(span[end].clone(), int(*lag)));
            ends.reduce(|all, one| arithmetic(op, all, one)).expect("a chain has sweeps")
        });
        let mut turns = vec![];
        for ((stmt, [first, last]), lag) in loops.into_iter().zip(spans).zip(&self.lags) {
            let strip_end = plus(front.clone().load(), planes.clone().load());
            turns.push(code.set(&from, arithmetic(Max, first, minus(front.clone().load(), int(*lag)))));
            turns.push(code.set(&to, arithmetic(Min, last, minus(strip_end, int(lag + 1)))));
            turns.push(narrowed(stmt, [&from, &to].map(|it| it.clone().load()), true));
        }
        let mut fronts = code.count(&front, [start, end.clone().load()], 1, turns);
        if let StmtKind::For(counted) = &mut fronts.kind {
            // Later passes may still improve the loops inside it.
            (counted.step, counted.facts.settled) = (planes.load(), false);
        }
        stmts.extend([code.set(&end, last), fronts]);
        (stmts, self.summary(&rings))
    }

    /// Runs each of the chain's `loops` over its span, one after another.
    pub fn in_turn(&self, code: &mut Code, loops: Vec<Stmt>, spans: Vec<Span>) -> (Vec<Stmt>, String) {
        let mut stmts = vec![];
        let spans = held(code, ["low", "high"], spans, &mut stmts);
        for ((stmt, span), sweep) in loops.into_iter().zip(spans).zip(self.sweeps) {
            // A test around a loop would part it from its neighbours.
            let may_wrap =
                !matches!(self.an.program[sweep.counted.index].ty, Type::Int { signed: true, bytes: 4.. });
            stmts.push(narrowed(stmt, span, may_wrap));
        }
        (stmts, self.summary(&[]))
    }

    fn summary(&self, rings: &[Ring]) -> String {
        let lines = self.sweeps.iter().map(|it| it.member.stmt.location.line).join(", ");
        let contracted = rings.iter().map(|it| format!("; `{}` is contracted to a few planes", it.name));
        format!("the sweeps at lines {lines} are fused{}", contracted.format(""))
    }
}

/// Puts spans into variables.
fn held(code: &mut Code, names: [&str; 2], spans: Vec<Span>, stmts: &mut Vec<Stmt>) -> Vec<Span> {
    let hold = |(number, [first, last]): (usize, Span)| {
        [(names[0], first), (names[1], last)].map(|(name, value)| {
            let holder = code.counter(&format!("{name}{number}"));
            stmts.push(code.set(&holder, value));
            holder.load()
        })
    };
    (1..).zip(spans).map(hold).collect()
}

/// The loop over a part of its iterations. The ends of an empty part need not fit the index, so it `is_guarded`.
pub fn narrowed(mut stmt: Stmt, [from, to]: Span, is_guarded: bool) -> Stmt {
    let (at, has_trips) = (stmt.location, make::test(Le, from.clone(), to.clone()));
    if let StmtKind::For(counted) = &mut stmt.kind {
        (counted.first, counted.limit) = (from, to);
        counted.test = if counted.test == LoopTest::Counted { LoopTest::Counted } else { LoopTest::Le };
    }
    if is_guarded { make::branch(has_trips, vec![stmt], vec![], at) } else { stmt }
}

/// A second copy of a statement, whose loops are not the source's.
pub fn copied(stmt: Stmt) -> Stmt {
    let mut block = Block::of(vec![stmt]);
    forget_text(&mut block);
    block.walk_mut(&mut |inner| {
        inner.loop_facts_mut().into_iter().for_each(|facts| (facts.implied, facts.placement) = (true, None))
    });
    block.stmts.remove(0)
}
