//! Makes the loop over strips, and the code for one strip.

use super::Plan;
use super::gain::LEAST_TRIPS;
use super::scratch::{Own, element_of};
use super::steps::{Step, walk};
use crate::edits::Edits;
use crate::locality::code::{Code, LONGEST_NAME, arithmetic, int, minus, plus, vectorized};
use crate::locality::copy::Renaming;
use crate::locality::sites::Site;
use crate::locality::{Settings, Version};
use crate::make::{self, widened};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// About how many times faster than the estimate of its work a strip runs.
const SPEEDUP: i64 = 4;

struct Strip<'x, 'e, 'p> {
    plan: &'x Plan<'x, 'p>,
    code: Code<'e, 'p>,
    /// The index of the first lane, the number of the last, and the counter over them.
    start: Place,
    last_lane: Place,
    lane: Place,
    /// What replaces each variable of the scratch. In an array, the lane is the fastest subscript.
    copies: Table<VarId, Place>,
    gathers: usize,
}

pub fn version<'p>(
    site: Site<'p>,
    plan: &Plan<'_, 'p>,
    settings: &Settings,
    edits: &mut Edits,
) -> Option<Version> {
    let (ends, lanes) = (site.ends(edits)?, plan.scratch.lanes);
    let gap = minus(ends[1].clone(), ends[0].clone());
    let is_long =
        make::test(BinaryOp::Ge, gap.clone(), int(if settings.is_forced { 0 } else { LEAST_TRIPS - 1 }));
    let mut code = Code::new(edits, site.proc, site.stmt.location);
    let [first, last, start] = ["first", "last", "strip"].map(|name| code.counter(name));
    let mut stmts =
        [&first, &last].into_iter().zip(ends).map(|(held, end)| code.set(held, end)).collect_vec();

    let outer = code.open();
    let [last_lane, lane] = ["last_lane", "lane"].map(|name| code.counter(name));
    let left = minus(last.clone().load(), start.clone().load());
    let mut body = vec![code.set(&last_lane, arithmetic(BinaryOp::Min, int(lanes - 1), left.clone()))];
    let copies = copies(plan, &mut code);
    let mut strip = Strip { plan, code, start: start.clone(), last_lane, lane, copies, gathers: 0 };
    let is_last = make::test(BinaryOp::Lt, left, int(lanes));
    body.extend(strip.keep_last_values(&is_last, false));
    body.extend(strip.steps(&plan.steps));
    body.extend(strip.keep_last_values(&is_last, true));

    let mut code = strip.code;
    let body = code.close(outer, body);
    let strips = code.count(&start, [first.load(), last.load()], lanes, vec![body]);
    let work = arithmetic(BinaryOp::Mul, widened(gap), plan.work.clone());
    let is_worth = make::test(BinaryOp::Ge, work, int(SPEEDUP * settings.least_shared_work()));
    let clauses = [Clause::Schedule(Schedule::Static)]
        .into_iter()
        .chain((!settings.is_forced).then_some(Clause::If(is_worth)));
    stmts.push(match settings.has_threads {
        true => make::omp(Construct::ParallelFor, clauses.collect(), vec![strips], code.at),
        false => strips,
    });
    Some(Version {
        summary: "run in lockstep, one iteration in each vector lane",
        condition: make::joined(BinaryOp::And, [is_long].into_iter().chain(plan.tests.clone()))?,
        code: code.close(vec![], stmts),
    })
}

/// A scalar needs an element for each lane only if it varies and passes from one loop over the lanes to another.
fn copies(plan: &Plan, code: &mut Code) -> Table<VarId, Place> {
    let mut passed = FxHashSet::default();
    walk(&plan.steps, 0, &mut |step, _| {
        if let Step::Lanes(stmts) | Step::Others(_, stmts) = step {
            note_reads_before_writes(stmts, vec![], &mut passed);
        }
    });
    let copy = |(number, (var, own)): (usize, (&VarId, &Own))| {
        let has_lanes = !own.dims.is_empty()
            || (plan.variation.is_varying(*var) && (own.outlives || passed.contains(var)));
        let name = format!(
            "{:.LONGEST_NAME$}.{number}",
            plan.variation.an.program[*var].name.as_str().trim_start_matches("pcc_")
        );
        let extents = own.dims.iter().map(|(_, room)| *room).chain([plan.scratch.lanes]).collect_vec();
        (
            *var,
            if has_lanes {
                code.array(&name, &own.element, &extents)
            } else {
                code.variable(&name, &own.element)
            },
        )
    };
    plan.scratch.vars.iter().enumerate().map(copy).collect()
}

fn note_reads_before_writes(stmts: &[Stmt], mut written: Vec<VarId>, found: &mut FxHashSet<VarId>) {
    for stmt in stmts {
        let mut note = |node: Node| {
            node.walk(&mut |it| {
                if let Node::Place(it) = it {
                    found.extend(it.as_var().filter(|var| !written.contains(var)));
                }
            })
        };
        if let StmtKind::Assign(Assign { target, op: None, value }) = &stmt.kind
            && let Some(var) = target.as_var()
        {
            note(Node::Expr(value));
            written.push(var);
        } else {
            stmt.parts(&mut note);
            stmt.blocks()
                .into_iter()
                .for_each(|it| note_reads_before_writes(&it.stmts, written.clone(), found));
        }
    }
}

impl Strip<'_, '_, '_> {
    fn steps(&mut self, steps: &[Step]) -> Vec<Stmt> {
        steps.iter().flat_map(|it| self.step(it)).collect()
    }

    fn step(&mut self, step: &Step) -> Vec<Stmt> {
        match step {
            Step::Once(stmt) => vec![self.with_copies(stmt.clone())],
            Step::Lanes(_) | Step::Others(..) => self.lanes(step, vec![], &[]),
            Step::Control(header, blocks) => {
                let (mut stmt, mut stmts) = (self.with_copies(header.clone()), vec![]);
                if let Some(facts) = stmt.loop_facts_mut() {
                    *facts = LoopFacts::of_copy();
                }
                for (block, steps) in stmt.blocks_mut().into_iter().zip(blocks) {
                    let gathered =
                        header.loop_facts().map_or(vec![], |_| self.plan.variation.gathered(steps));
                    block.stmts = if gathered.is_empty() {
                        self.steps(steps)
                    } else {
                        self.gathering(&steps[0], &gathered, &mut stmts)
                    };
                }
                stmts.push(stmt);
                stmts
            }
        }
    }

    /// A loop's trip that works on copies of some elements. They are made in the first trip that would read them,
    /// since before it they need not exist.
    fn gathering(&mut self, trip: &Step, gathered: &[&Place], before: &mut Vec<Stmt>) -> Vec<Stmt> {
        let mut copies = vec![];
        for place in gathered {
            self.gathers += 1;
            let array =
                self.code.array(&format!("gathered.{}", self.gathers), &place.ty, &[self.plan.scratch.lanes]);
            copies.push(((*place).clone(), self.code.element(&array, vec![self.lane.clone().load()])));
        }
        let is_gathered = self.code.counter("is_gathered");
        before.push(self.code.zero(&is_gathered));
        let each = copies.iter().map(|(place, copy)| self.code.set(copy, place.clone().load())).collect_vec();
        let gather = vec![self.over_lanes(&each, &[]), self.code.set(&is_gathered, int(1))];
        let once = self.code.when(Some(make::test(BinaryOp::Eq, is_gathered.load(), int(0))), gather);
        self.lanes(trip, once, &copies)
    }

    /// `first` runs before the statements, and makes the `gathered` copies, whenever all lanes take part.
    fn lanes(&self, step: &Step, mut first: Vec<Stmt>, gathered: &[(Place, Place)]) -> Vec<Stmt> {
        let (Step::Lanes(stmts) | Step::Others(_, stmts)) = step else { return first };
        first.push(self.over_lanes(stmts, gathered));
        let Step::Others(skipped, _) = step else { return first };
        let mut skipped = widened(skipped.clone());
        self.use_copies(NodeMut::Expr(&mut skipped));
        let its_lane = minus(skipped, self.start.clone().load());
        let is = |op, other| make::test(op, its_lane.clone(), other);
        let is_outside = make::test(
            BinaryOp::Or,
            is(BinaryOp::Lt, int(0)),
            is(BinaryOp::Gt, self.last_lane.clone().load()),
        );
        let masked = self.code.when(Some(is(BinaryOp::Ne, self.lane.clone().load())), stmts.clone());
        vec![make::branch(is_outside, first, vec![self.over_lanes(&masked, &[])], self.code.at)]
    }

    fn over_lanes(&self, stmts: &[Stmt], gathered: &[(Place, Place)]) -> Stmt {
        let values =
            vec![(self.plan.variation.index, plus(self.start.clone().load(), self.lane.clone().load()))];
        let renaming = Renaming { an: self.plan.variation.an, values, places: gathered.to_vec() };
        let body = stmts.iter().flat_map(|it| renaming.statement(&self.with_copies(it.clone()))).collect();
        vectorized(self.code.count(&self.lane, [int(0), self.last_lane.clone().load()], 1, body))
    }

    fn with_copies(&self, mut stmt: Stmt) -> Stmt {
        stmt.parts_mut(&mut |part| self.use_copies(part));
        if let StmtKind::For(counted) = &mut stmt.kind {
            counted.index = self.copies[&counted.index].as_var().unwrap_or(counted.index);
        }
        for block in stmt.blocks_mut() {
            block.stmts =
                std::mem::take(&mut block.stmts).into_iter().map(|it| self.with_copies(it)).collect();
        }
        stmt
    }

    fn use_copies(&self, node: NodeMut) {
        match node {
            NodeMut::Expr(Expr { kind: ExprKind::Inquiry(_, place), .. })
                if self.plan.scratch.owner(place).is_some() => {}
            NodeMut::Place(place) if let Some(var) = self.plan.scratch.owner(place) => {
                let subscripts = element_of(place).map_or(vec![], |it| it.1);
                let offset = |(subscript, (lower, _)): (&Expr, &(Expr, i64))| {
                    let mut subscript = subscript.clone();
                    self.use_copies(NodeMut::Expr(&mut subscript));
                    minus(subscript, lower.clone())
                };
                let offsets =
                    subscripts.into_iter().zip(&self.plan.scratch.vars[&var].dims).map(offset).collect();
                *place = self.copy(var, offsets, &self.lane);
            }
            other => other.parts(&mut |part| self.use_copies(part)),
        }
    }

    fn copy(&self, var: VarId, mut offsets: Vec<Expr>, lane: &Place) -> Place {
        let copy = &self.copies[&var];
        offsets.push(lane.clone().load());
        if copy.ty.is_array() { self.code.element(copy, offsets) } else { copy.clone() }
    }

    /// The last lane of the last strip starts with what the variables hold, and gives back what it leaves in them.
    fn keep_last_values(&mut self, is_last: &Expr, gives_back: bool) -> Vec<Stmt> {
        let mut stmts = vec![];
        for (var, own) in self.plan.scratch.vars.iter().filter(|(_, it)| it.outlives) {
            let counters = (0..own.dims.len()).map(|dim| self.code.counter(&format!("z{dim}"))).collect_vec();
            let offsets = counters.iter().map(|it| it.clone().load()).collect_vec();
            let subscripts =
                offsets.iter().zip(&own.dims).map(|(offset, (lower, _))| plus(offset.clone(), lower.clone()));
            let (home, copy) =
                (self.home(own, subscripts.collect()), self.copy(*var, offsets, &self.last_lane));
            let moved = if gives_back {
                self.code.set(&home, copy.load())
            } else {
                self.code.set(&copy, home.load())
            };
            stmts.push(counters.iter().zip(&own.dims).rev().fold(moved, |body, (counter, (_, room))| {
                let count = own.used.clone().map_or(int(*room), widened);
                self.code.count(counter, [int(0), minus(count, int(1))], 1, vec![body])
            }));
        }
        if stmts.is_empty() { stmts } else { self.code.when(Some(is_last.clone()), stmts) }
    }

    fn home(&self, own: &Own, mut subscripts: Vec<Expr>) -> Place {
        let mut home = own.home.clone();
        if let PlaceKind::Deref(pointer, at) = &mut home.kind
            && matches!(pointer.ty, Type::Pointer { kind: PointerKind::Address, .. })
        {
            *at = Some(Box::new(subscripts.remove(0)));
        }
        if subscripts.is_empty() { home } else { self.code.element(&home, subscripts) }
    }
}
