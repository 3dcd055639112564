//! Spells out operations on whole arrays as loops, which the other passes can then divide.
//!
//! ```text
//! b(2:n) = a(1:n-1) + sum(c)    =>    s = 0; do i = 1, m; s = s + c(i); end do
//!                                     do i = 2, n; b(i) = a(i-1) + s; end do
//! ```
//!
//! An assignment, WHERE or FORALL is expanded only if it needs no temporary: it reads no element that it
//! stores at another position. The loops stay in a group under the statement's own text, which is what gets
//! printed unless one of them is divided.

mod copies;
mod elements;
mod in_place;
mod locations;
mod overlaps;
mod rearrangements;
mod reductions;
mod slabs;

use super::FP_MODEL;
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::Objects;
use crate::edits::{Edits, forget_text};
use crate::{Options, Pass, PassOption, make};
use elements::{Range, Space, is_cheap, is_elementwise, ranges};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rearrangements::shape;
use std::cell::OnceCell;

/// Arrays of fewer elements are left as they are written.
const LEAST_ELEMENTS: i64 = 32;

pub const PASS: Pass = Pass {
    name: "expand-array-operations",
    summary: "Turns array assignments, WHERE, FORALL, MATMUL, reductions such as SUM, memcpy and memset into loops.",
    options: &[FP_MODEL, CONDITIONS],
    run,
};

const CONDITIONS: PassOption = PassOption {
    name: "conditions",
    summary: "whether reductions are moved out of an IF's condition, which changes its text",
    values: &["expand", "keep"],
};

struct Expander<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    edits: &'a mut Edits,
    is_strict: bool,
    keeps_conditions: bool,
    /// The objects that a pointer may lead to a part of.
    viewed: &'a OnceCell<Objects>,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let has_fortran = program.procs.values().any(|proc| proc.language.is_fortran());
    if !has_fortran && !program.any_stmt(&mut |stmt| copies::as_copy(stmt).is_some()) {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let viewed = OnceCell::new();
    for proc in program.procs.values().filter(|proc| !proc.flags.frozen) {
        Expander {
            an: &an,
            proc,
            edits: &mut edits,
            is_strict: options.get(&FP_MODEL) == "strict",
            keeps_conditions: options.get(&CONDITIONS) == "keep",
            viewed: &viewed,
        }
        .block(&proc.body);
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

impl<'a, 'p> Expander<'a, 'p> {
    fn block(&mut self, block: &'p Block) {
        for stmt in &block.stmts {
            let (mut changed, mut before) = (None, vec![]);
            // A function that the statement calls may change an array before it is reduced.
            let is_pure = |callee: &ProcId| self.an.call_touches(*callee).writes.is_empty();
            if reductions::occur_in(stmt)
                && !(self.keeps_conditions && matches!(stmt.kind, StmtKind::If { .. }))
                && (matches!(stmt.kind, StmtKind::Eval(_)) || self.an.calls.callees(stmt).iter().all(is_pure))
            {
                let mut copy = stmt.clone();
                self.hoist_reductions(&mut copy, &mut before);
                changed = (!before.is_empty()).then_some(copy);
            }
            let expanded = match (&stmt.kind, self.proc.language) {
                (StmtKind::Eval(call), Language::C) if self.an.routine(call).is_some() => self.copy(stmt),
                (_, Language::C) => None,
                _ => self.expand(changed.as_ref().unwrap_or(stmt)),
            };
            match (&stmt.kind, changed, expanded) {
                (StmtKind::If { .. }, Some(Stmt { kind: StmtKind::If { condition: new, .. }, .. }), _) => {
                    self.edits.before(stmt, before);
                    self.edits.change(stmt, |stmt| {
                        if let StmtKind::If { condition, .. } = &mut stmt.kind {
                            *condition = new;
                        }
                    });
                }
                (_, None, None) => {}
                (_, changed, expanded) => {
                    let mut group = Block::of(
                        [before, expanded.or(changed.map(|it| vec![it])).unwrap_or_default()].concat(),
                    );
                    forget_text(&mut group);
                    self.edits.change(stmt, |stmt| {
                        let is_as_written = stmt.is_sealed();
                        stmt.kind = StmtKind::Group(group);
                        if is_as_written {
                            stmt.reseal();
                        }
                    });
                }
            }
            if !matches!(stmt.kind, StmtKind::Where(_) | StmtKind::Forall(_) | StmtKind::Group(_)) {
                stmt.blocks().into_iter().for_each(|inner| self.block(inner));
            }
        }
    }

    /// Loops over these ranges.
    fn space(&mut self, all: Vec<Range>) -> Option<Space<'a, 'p>> {
        let all = Some(all)
            .filter(|all| !all.is_empty() && all.iter().flatten().all(|it| is_cheap(Node::Expr(it))))?;
        let count = |[first, last, step]: &[Expr; 3]| {
            (constant(last)?.checked_sub(constant(first)?)?).checked_div(constant(step)?).map(|it| it + 1)
        };
        if all
            .iter()
            .try_fold(1_i64, |product, range| product.checked_mul(count(range)?))
            .is_some_and(|size| size < LEAST_ELEMENTS)
        {
            return None;
        }
        let loops = (1..).zip(all).map(|(dim, range)| {
            let is_wide = range.iter().any(|it| it.ty == Type::I64);
            (
                self.edits
                    .variable(self.proc, &format!("i{dim}"), if is_wide { &Type::I64 } else { &Type::I32 })
                    .load(),
                range,
            )
        });
        Some(Space { an: self.an, loops: loops.collect() })
    }

    fn expand(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let at = stmt.location;
        if let StmtKind::Assign(assign) = &stmt.kind {
            if let Some(search) = self.assign_location(stmt, assign) {
                return Some(search);
            }
            if let Some(slabs) = self.slabs(assign, at) {
                return self.in_place(stmt, slabs);
            }
        }
        let (body, space) = match &stmt.kind {
            StmtKind::Assign(Assign { target, value, .. }) if target.ty.is_array() && !is_short(value) => {
                let space = self.space(ranges(target)?)?;
                (self.elementwise(&space, stmt)?, space)
            }
            StmtKind::Where(arms) => {
                let space = self.space(shape(arms.first()?.0.as_ref()?)?)?;
                (self.elementwise(&space, stmt)?, space)
            }
            StmtKind::Eval(call) => return self.expand_elemental_call(call, at),
            StmtKind::Forall(all) => {
                let is_plain = |it: &Stmt| matches!(&it.kind, StmtKind::Assign(assign) if assign.target.ty.is_arithmetic());
                let [only] = &all.body.stmts[..] else { return None };
                let body = all
                    .mask
                    .clone()
                    .map_or_else(|| only.clone(), |mask| make::branch(mask, vec![only.clone()], vec![], at));
                let loops = all
                    .indices
                    .iter()
                    .sorted_by_cached_key(|(index, _)| all.body.slowness_of(*index))
                    .map(|(index, range)| (Place::var(&self.an.program[*index]).load(), range.clone()));
                let mut is_simple = is_plain(only);
                stmt.walk(&mut |inner| inner.parts(&mut |part| is_simple &= is_cheap(part)));
                (is_simple.then(|| vec![body])?, Space { an: self.an, loops: loops.collect() })
            }
            _ => return None,
        };
        self.in_place(stmt, space.around(body, at))
    }

    /// The back end calls an elemental subroutine in element order too, unless its arguments overlap.
    fn expand_elemental_call(&mut self, whole: &Expr, at: Location) -> Option<Vec<Stmt>> {
        let ExprKind::Call(call) = &whole.kind else { return None };
        let Callee::Direct(callee, _) = call.callee else { return None };
        self.an.program.procs.get(&callee).filter(|it| it.flags.elemental)?;
        let (mut call, mut named) = (call.clone(), vec![]);
        Node::Expr(whole).walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), ty }) if !ty.is_pointer() => {
                named.push(self.an.points_to.place(place))
            }
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                named.extend(call.args.iter().map(|arg| self.an.points_to.operand(&arg.value)))
            }
            _ => {}
        });
        let written = self.an.call_touches(callee).writes.keys().copied().collect();
        if named.iter().tuple_combinations().any(|(left, right)| left.meets(right) && left.meets(&written)) {
            return None;
        }
        let array = call.args.iter().find_map(|arg| match &arg.value {
            Operand::Reference(place) if place.ty.is_array() => ranges(place),
            _ => None,
        });
        let space = self.space(array?)?;
        for arg in &mut call.args {
            arg.value = match &arg.value {
                Operand::Value(value) => Operand::Value(space.expr(value)?),
                Operand::Reference(place) => Operand::Reference(space.place(place)?),
            };
        }
        Some(
            space
                .around(vec![Stmt::new(StmtKind::Eval(Expr::new(ExprKind::Call(call), Type::Void)), at)], at),
        )
    }

    fn elementwise(&self, space: &Space, stmt: &Stmt) -> Option<Vec<Stmt>> {
        match &stmt.kind {
            StmtKind::Assign(Assign { target, value, .. })
                if target.ty.element().is_arithmetic() && target.ty.is_array() =>
            {
                Some(vec![make::assign(space.place(target)?, space.expr(value)?, stmt.location)])
            }
            StmtKind::Where(arms) => arms.iter().try_rfold(vec![], |otherwise, (mask, body)| {
                let then = body
                    .stmts
                    .iter()
                    .map(|it| self.elementwise(space, it))
                    .collect::<Option<Vec<_>>>()?
                    .concat();
                Some(match mask {
                    Some(mask) => vec![make::branch(space.expr(mask)?, then, otherwise, stmt.location)],
                    None => then,
                })
            }),
            _ => None,
        }
    }
}

/// Whether an operand shows that an array value has too few elements to expand, as all operands conform.
fn is_short(value: &Expr) -> bool {
    let size = value.ty.dims().iter().try_fold(1_u64, |size, dim| size.checked_mul(dim.extent?));
    let has_short_part =
        || Node::Expr(value).any_part(&mut |part| matches!(part, Node::Expr(it) if is_short(it)));
    value.ty.is_array()
        && (size.is_some_and(|it| it < LEAST_ELEMENTS as u64) || (is_elementwise(value) && has_short_part()))
}
