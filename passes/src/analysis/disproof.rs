//! Evidence that a directive is false.
//!
//! Dependence tests say what *may* happen. To refute the user takes a witness: two iterations, and two accesses
//! that are sure to run in them, whose subscripts are equal whatever the program's data.

use super::axes::{route, row_lengths};
use super::dependence::{Overlap, Tester};
use super::effects::{Access, FrameKind, Iterations};
use super::library::{Kind, Routine, Use};
use super::symbolic::Poly;
use super::{Analysis, Group, Role};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A loop that is worth a directive is taken to have more iterations than this.
const FEW_TRIPS: i64 = 8;

impl Analysis<'_> {
    pub(super) fn against_independence(&self, iterations: &Iterations, group: &Group) -> Option<String> {
        let name = group.name(self);
        if group.cell().is_some() {
            return self.against_privacy(iterations, group);
        }
        let mut pairs = group.writes().cartesian_product(&group.accesses);
        let (write, other) = pairs.find(|(write, other)| self.meet(iterations, group, [write, other]))?;
        let (line, verb) = (write.at.line, if other.writes { "writes" } else { "reads" });
        Some(format!(
            "an iteration writes an element of `{name}` at line {line} that another {verb} at line {}",
            other.at.line
        ))
    }

    pub(super) fn against_privacy(&self, iterations: &Iterations, group: &Group) -> Option<String> {
        let leading = group.accesses.iter().take_while(|it| !it.writes);
        let is_stale = |(read, write): &(&Access, &Access)| match (&group.role, group.cell()) {
            (Role::ReadOnly | Role::Independent { .. } | Role::Private { .. }, _) => false,
            (_, Some(_)) => self.is_sure(read) && self.is_sure(write),
            (_, None) => self.meet(iterations, group, [write, read]),
        };
        let (read, write) = leading.cartesian_product(group.writes().collect_vec()).find(is_stale)?;
        let (name, read, write) = (group.name(self), read.at.line, write.at.line);
        Some(format!(
            "an iteration reads `{name}` at line {read} before it sets it, and another sets it at line {write}"
        ))
    }

    pub(super) fn against_reduction(
        &self,
        stmt: &Stmt,
        group: &Group,
        op: Option<Combiner>,
    ) -> Option<String> {
        use Combiner::*;
        let name = group.name(self);
        match (&group.role, op) {
            (Role::Reduction(found @ (Sum | Product | Min | Max)), Some(op)) if *found != op => {
                return Some(format!("`{name}` is a {found} reduction, and not a {op} reduction"));
            }
            (Role::Private { .. }, _) if group.cell().is_some() && self.is_sure(&group.accesses[0]) => {
                return Some(format!(
                    "every iteration overwrites `{name}` at line {}",
                    group.accesses[0].at.line
                ));
            }
            (Role::Carried(_), _) => {}
            _ => return None,
        }
        let is_it = |place: &Place| {
            !place.ty.is_pointer() && place.variable().is_some_and(|it| self.is_of(group, it))
        };
        let reads_it = |expr: &Expr| {
            Node::Expr(expr)
                .any(&mut |node| matches!(node, Node::Expr(it) if it.as_load().is_some_and(is_it)))
        };
        let is_scaled = |node: Node| match node {
            Node::Expr(
                product @ Expr {
                    kind: ExprKind::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Pow, ..),
                    ..
                },
            ) => reads_it(product),
            Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Sub, _, subtracted), .. }) => {
                reads_it(subtracted)
            }
            _ => false,
        };
        let mut evidence = None;
        stmt.walk(&mut |inner| {
            let (StmtKind::Assign(Assign { target, value, .. }), line) = (&inner.kind, inner.location.line)
            else {
                return;
            };
            if is_it(target) && op == Some(Sum) && Node::Expr(value).any(&mut |node| is_scaled(node)) {
                evidence.get_or_insert(format!("line {line} does not just add to `{name}`"));
            } else if !is_it(target) && target.as_var().is_none() && reads_it(value) {
                evidence.get_or_insert(format!("line {line} stores the value that `{name}` has so far"));
            }
        });
        evidence
    }

    /// Whether no condition on the program's data can keep an access from happening.
    fn is_sure(&self, access: &Access) -> bool {
        let is_about_indices =
            |poly: &Poly| !self.symbols.is_invariant(poly) && access.bounds(poly, &self.symbols);
        access.context.iter().all(|frame| match &**frame {
            FrameKind::Loop { .. } => true,
            FrameKind::When(all) => all.iter().all(is_about_indices),
            FrameKind::Maybe => false,
        })
    }

    /// Whether one of two accesses, in the first iteration, touches what the other does soon after, or in the last.
    fn meet(&self, iterations: &Iterations, group: &Group, pair: [&Access; 2]) -> bool {
        let FrameKind::Loop { first, last, step: Some(step), .. } = &*iterations.frame else { return false };
        let strides = |access: &Access| access.address.subscripts().map(|it| it.stride.clone()).collect_vec();
        let is_plain = |it: &Access| {
            it.bytes.is_some()
                && it.address.place().is_some()
                && self.is_sure(it)
                && it.address.subscripts().all(|subscript| it.bounds(&subscript.at, &self.symbols))
        };
        let is_alike =
            route(&pair[0].address).eq(route(&pair[1].address)) && strides(pair[0]) == strides(pair[1]);
        let coincide = |one: &Poly, other: &Poly| {
            let sides = self.first_subscripts(pair[0], one).zip(self.first_subscripts(pair[1], other));
            sides.into_iter().all(|((left, moves), (right, _))| {
                (&left - &right)
                    .as_constant()
                    .is_some_and(|gap| gap == 0 || (moves && gap.abs() <= FEW_TRIPS))
            })
        };
        let known_trips = (last - first).as_constant().map(|span| span / step);
        let distances = 1..=known_trips.unwrap_or(FEW_TRIPS).min(FEW_TRIPS << 8);
        let mut later = distances.map(|trips| first + trips * step).chain([last.clone()]);
        let tester = Tester {
            an: self,
            iterations,
            row_lengths: row_lengths(&self.symbols, &group.accesses.iter().collect_vec()),
        };
        is_alike
            && pair.into_iter().all(is_plain)
            && later.any(|other| coincide(first, &other) || coincide(&other, first))
            && matches!(tester.overlap(pair, true), Overlap::Possible(_))
    }

    /// An access's subscripts when the inner loops start in one iteration, and whether those loops move each.
    fn first_subscripts(&self, access: &Access, iteration: &Poly) -> impl Iterator<Item = (Poly, bool)> {
        access.address.subscripts().map(move |subscript| {
            let (mut at, mut moves) = (subscript.at.clone(), false);
            for (depth, frame) in access.context.iter().enumerate().rev() {
                if let FrameKind::Loop { index, first, .. } = &**frame {
                    moves |= depth > 0 && !at.split(*index).0.is_zero();
                    at = self.symbols.replace(&at, *index, if depth == 0 { iteration } else { first });
                }
            }
            (at, moves)
        })
    }

    /// Checks the `effects` directives of procedures that have source against that source.
    pub fn check_declared_effects(&self) -> Result<(), SourceError> {
        let files = || self.program.files.values();
        let is_source = |path: &str| files().any(|file| file.path == path);
        for (path, text) in files().flat_map(|file| &file.build.effects).filter(|(path, _)| is_source(path)) {
            let name = ProcId::new(text.split_whitespace().next().unwrap_or_default());
            let described = self.program.procs.get(&name).zip(self.library.get(name));
            if let Some(evidence) = described.and_then(|(proc, routine)| self.against_effects(proc, routine))
            {
                let (line, message) =
                    (text.lines().count() as u32, format!("the directive is false: {evidence}"));
                return Err(SourceError { path: path.clone(), line, column: 1, message });
            }
        }
        Ok(())
    }

    fn against_effects(&self, proc: &Proc, routine: &Routine) -> Option<String> {
        let mut evidence = None;
        let is_pure = routine.kind == Kind::Pure;
        proc.body.walk(&mut |stmt| {
            let is_denied = |target: &Place| {
                let var = &self.program[target.variable()?];
                let is_copy = var.storage == Storage::Automatic && target.as_var().is_some();
                let is_denied = match proc.params.iter().position(|it| *it == var.id) {
                    Some(at) => !is_copy && matches!(routine.use_of(at as u32), Use::Read | Use::Ignore),
                    None => is_pure && !self.dies_with(var.id, proc),
                };
                is_denied.then(|| format!("writes `{}`", var.name))
            };
            let deed = match &stmt.kind {
                StmtKind::Assign(assign) => is_denied(&assign.target),
                _ => (is_pure && self.only_does_io(proc, stmt)).then(|| "does input or output".into()),
            };
            let described = deed.map(|deed| format!("`{}` {deed} at line {}", proc.name, stmt.location.line));
            evidence = evidence.take().or(described);
        });
        evidence
    }
}
