//! Puts numbers on symbolic sizes, for comparing choices.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::{Access, Frame, FrameKind};
use crate::analysis::symbolic::{Atom, Meaning, Monomial, Poly};
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// A size that is only known at run time is taken to be large; the runtime leaves small loops undivided.
pub const UNKNOWN: f64 = 1000.0;

/// An array this short says more about a loop's trips than the guess for an unknown bound does.
pub const SHORT: f64 = 32.0;

pub struct Sizes<'a, 'p> {
    an: &'a Analysis<'p>,
    /// The variables that only ever get small constants, with the largest of them.
    constants: FxHashMap<VarId, Option<i64>>,
    /// The parameters that some call gives the index of a loop.
    sweeping: FxHashSet<VarId>,
    /// The variables that loops start from more often than they end at.
    starts: FxHashSet<VarId>,
    /// The unknown bounds of loops along short dimensions, with the most that those allow.
    short: RefCell<FxHashMap<Atom, f64>>,
}

impl<'a, 'p> Sizes<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>) -> Self {
        let mut this = Self {
            an,
            constants: FxHashMap::default(),
            sweeping: FxHashSet::default(),
            starts: starts(an),
            short: RefCell::default(),
        };
        for proc in an.calls.top_down() {
            for (position, param) in
                (0..).zip(&proc.params).filter(|(_, var)| an.program[**var].ty.is_integer())
            {
                let given = |call: &Call| match &call.args.iter().find(|arg| arg.position == position)?.value
                {
                    Operand::Value(value) => {
                        constant(value).or_else(|| this.of_var(value.as_load()?.as_var()?))
                    }
                    Operand::Reference(place) => this.of_var(place.as_var()?),
                };
                let all: Option<Vec<i64>> =
                    an.calls.sites(proc.id).iter().map(|site| given(site.call?)).collect();
                this.constants.insert(*param, all.and_then(|all| all.into_iter().max()));
                let sweeps = an.calls.sites(proc.id).iter().any(|site| {
                    let arg = site.call.and_then(|call| call.args.iter().find(|arg| arg.position == position));
                    let mut sweeps = false;
                    arg.iter().for_each(|arg| arg.value.parts(&mut |part| sweeps = match part {
                        Node::Place(place) => place.as_var().is_some_and(|var| this.sweeps(site.caller, site.stmt, var)),
                        Node::Expr(_) => part.any(&mut |node| matches!(node, Node::Place(it) if it.as_var().is_some_and(|var| this.sweeps(site.caller, site.stmt, var)))),
                    }));
                    sweeps
                });
                this.sweeping.extend(sweeps.then_some(*param));
            }
        }
        this
    }

    /// Whether a variable follows the index of a loop around a statement, here or in a caller.
    pub fn sweeps(&self, proc: &'p Proc, stmt: &Stmt, var: VarId) -> bool {
        let mut around =
            std::iter::successors(self.an.parent(proc, stmt), |inner| self.an.parent(proc, inner));
        let is_index = |it: &Stmt| matches!(&it.kind, StmtKind::For(it) if self.an.overlays.twin(it.index) == self.an.overlays.twin(var));
        self.sweeping.contains(&var) || around.any(is_index)
    }

    /// Learns from the short dimensions that these accesses walk, so that all levels of a nest are judged alike.
    pub fn bound_by(&self, accesses: &[Access]) {
        for (access, subscript) in
            accesses.iter().flat_map(|it| it.address.subscripts().map(move |at| (it, at)))
        {
            let span =
                subscript.limits.as_ref().and_then(|[least, greatest]| (greatest - least).as_constant());
            let Some(extent) = span.map(|span| span as f64 + 1.0).filter(|it| (2.0..=SHORT).contains(it))
            else {
                continue;
            };
            for frame in access.context.iter() {
                if let FrameKind::Loop { index, first, last, .. } = &**frame
                    && !subscript.at.split(*index).0.is_zero()
                    && let Some(bound) =
                        (last - first).atoms().next().filter(|_| (last - first).atoms().count() == 1)
                {
                    self.short.borrow_mut().entry(bound).or_insert(extent);
                }
            }
        }
    }

    fn is_short(&self, poly: &Poly) -> bool {
        poly.atoms().all(|atom| self.short.borrow().contains_key(&atom))
    }

    fn of_var(&self, var: VarId) -> Option<i64> {
        self.constants.get(&var).copied().flatten()
    }

    /// The value of a polynomial, with each loop's index halfway.
    pub fn value(&self, poly: &Poly, context: &[Frame]) -> f64 {
        let term = |(monomial, factor): &(Monomial, i64)| {
            monomial.iter().map(|it| self.atom(*it, context)).product::<f64>() * *factor as f64
        };
        poly.terms().iter().map(term).sum()
    }

    pub fn is_known(&self, poly: &Poly) -> bool {
        poly.atoms().all(|atom| match &*self.an.symbols.meaning(atom) {
            Meaning::Input(expr) => {
                expr.as_load().and_then(Place::as_var).and_then(|var| self.of_var(var)).is_some()
            }
            Meaning::Op(_, left, right) => self.is_known(left) && self.is_known(right),
            Meaning::Local { .. } => false,
        })
    }

    pub fn trips(&self, frame: &FrameKind, context: &[Frame]) -> f64 {
        let FrameKind::Loop { first, last, step, .. } = frame else { return 1.0 };
        let span = last - first;
        let trips = self.value(&span, context) / step.unwrap_or(1) as f64 + 1.0;
        // Two unknown bounds would cancel.
        if self.is_known(&span) || self.is_short(&span) {
            trips.max(1.0)
        } else {
            trips.abs().max(UNKNOWN / 2.0)
        }
    }

    fn atom(&self, atom: Atom, context: &[Frame]) -> f64 {
        match &*self.an.symbols.meaning(atom) {
            Meaning::Input(Expr { kind: ExprKind::Inquiry(Inquiry::Lower(_), _), .. }) => 1.0,
            Meaning::Input(expr)
                if expr.as_load().and_then(Place::as_var).is_some_and(|var| self.starts.contains(&var)) =>
            {
                1.0
            }
            Meaning::Input(expr) => expr
                .as_load()
                .and_then(Place::as_var)
                .and_then(|var| self.of_var(var))
                .map_or_else(|| self.short.borrow().get(&atom).copied().unwrap_or(UNKNOWN), |it| it as f64),
            Meaning::Local { .. } => {
                match context.iter().find(|frame| frame.index() == Some(atom)).map(|it| &**it) {
                    Some(FrameKind::Loop { first, last, .. }) => {
                        (self.value(first, context) + self.value(last, context)) / 2.0
                    }
                    _ => UNKNOWN / 100.0,
                }
            }
            Meaning::Op(op, left, right) => match (op, self.value(left, context), self.value(right, context))
            {
                (BinaryOp::Div, left, right) if right != 0.0 => left / right,
                (BinaryOp::Min, left, right) => left.min(right),
                (BinaryOp::Max, left, right) => left.max(right),
                (BinaryOp::Rem, _, right) => right / 2.0,
                _ => UNKNOWN,
            },
        }
    }
}

fn starts(an: &Analysis) -> FxHashSet<VarId> {
    let mut balance: FxHashMap<VarId, i64> = FxHashMap::default();
    for proc in an.program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let StmtKind::For(counted) = &stmt.kind else { return };
            let upward = constant(&counted.step).map_or(1, i64::signum);
            for (bound, weight) in [(&counted.first, upward), (&counted.limit, -upward)] {
                if let Some(var) = bound.as_load().and_then(Place::as_var) {
                    *balance.entry(an.overlays.twin(var)).or_default() += weight;
                }
            }
        });
    }
    balance.into_iter().filter(|(_, count)| *count > 0).map(|(var, _)| var).collect()
}
