//! Turns lowered code into an [`Opaque`] that bounds what it does.
//!
//! Control flow is dropped, and each expression becomes an operand. Variables that are declared inside
//! cannot be named outside, so they are taken out: a plain number becomes an unknown value, and any other
//! local makes the bound a coarse one, by variable.

use super::Lowering;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// Whether evaluating the expression may do more than read.
pub fn has_effects(value: &Expr) -> bool {
    Node::Expr(value).any(&mut |part| {
        matches!(
            part,
            Node::Expr(Expr { kind: ExprKind::Assign { .. } | ExprKind::Call(_) | ExprKind::Opaque(_), .. })
        )
    })
}

/// Adds an operand. One that is opaque itself is merged in.
pub fn add_operand(opaque: &mut Opaque, operand: Expr) {
    match operand.kind {
        ExprKind::Opaque(inner) => merge(opaque, *inner),
        ExprKind::Paren(inner) | ExprKind::Convert { value: inner, .. } if operand.ty == Type::Void => {
            add_operand(opaque, *inner);
        }
        ExprKind::Binary(BinaryOp::Comma, left, right) => {
            add_operand(opaque, *left);
            add_operand(opaque, *right);
        }
        _ => opaque.operands.push(operand),
    }
}

fn merge(opaque: &mut Opaque, mut inner: Opaque) {
    opaque.operands.append(&mut inner.operands);
    add_lists(opaque, &inner);
}

fn add_lists(opaque: &mut Opaque, inner: &Opaque) {
    opaque.reads.extend(&inner.reads);
    opaque.writes.extend(&inner.writes);
    opaque.calls.extend(&inner.calls);
    opaque.calls_indirectly |= inner.calls_indirectly;
    opaque.jumps |= inner.jumps;
}

fn assignment(target: Place, op: Option<BinaryOp>, value: Expr) -> Expr {
    let ty = target.ty.clone();
    Expr::new(ExprKind::Assign { assign: Box::new(Assign { target, op, value }), postfix: false }, ty)
}

/// `if (c) ; else f();` as `c ? (void)0 : f()`, so that the analyses can tell when an assertion fails.
fn assertion(kind: &StmtKind) -> Option<Expr> {
    let StmtKind::If { condition, then, otherwise } = kind else { return None };
    let ([Stmt { kind: StmtKind::Inert(_), .. }], [Stmt { kind: StmtKind::Eval(fails), .. }]) =
        (&then.stmts[..], &otherwise.stmts[..])
    else {
        return None;
    };
    let passes = Expr::new(ExprKind::Convert { value: Box::new(Expr::int(0)), cast: None }, Type::Void);
    let choice = ExprKind::Select(Box::new([condition.clone(), passes, fails.clone()]));
    (fails.ty == Type::Void).then(|| Expr::new(choice, Type::Void))
}

/// Which jumps stay inside the code that is being summarized.
#[derive(Clone, Copy, Default)]
struct Enclosed {
    breaks: bool,
    continues: bool,
}

struct Summary<'p> {
    program: &'p Program,
    opaque: Opaque,
    locals: FxHashSet<VarId>,
    labels: FxHashSet<Name>,
    gotos: Vec<Name>,
}

impl Summary<'_> {
    fn add(&mut self, stmt: Stmt, mut enclosed: Enclosed) {
        let in_loop = Enclosed { breaks: true, continues: true };
        let (values, blocks) = match stmt.kind {
            StmtKind::Assign(Assign { target, op, value }) => (vec![assignment(target, op, value)], vec![]),
            StmtKind::Eval(value) => (vec![value], vec![]),
            StmtKind::Declare(all) => (all.into_iter().flat_map(|it| self.declare(it)).collect(), vec![]),
            StmtKind::For(counted) => {
                let For { index, declares, first, limit, step, body, .. } = *counted;
                self.locals.extend(declares.then_some(index));
                let index = Place::var(&self.program[index]);
                enclosed = in_loop;
                let steps = assignment(index.clone(), Some(BinaryOp::Add), step);
                (vec![assignment(index, None, first), limit, steps], vec![body])
            }
            StmtKind::While(general) => {
                enclosed = in_loop;
                (
                    general.condition.into_iter().chain(general.step).collect(),
                    vec![general.start, general.body],
                )
            }
            ref kind if let Some(choice) = assertion(kind) => (vec![choice], vec![]),
            StmtKind::If { condition, then, otherwise } => (vec![condition], vec![then, otherwise]),
            StmtKind::Switch(Switch { value, arms, .. }) => {
                enclosed.breaks = true;
                (vec![value], arms.into_iter().map(|(_, body)| body).collect())
            }
            StmtKind::Scope(Scope { body, .. }) | StmtKind::Group(body) => (vec![], vec![body]),
            StmtKind::Return(value) => {
                self.opaque.jumps = true;
                (value.into_iter().collect(), vec![])
            }
            other => return self.add_leaf(other, enclosed),
        };
        values.into_iter().for_each(|value| add_operand(&mut self.opaque, value));
        blocks.into_iter().flat_map(|block| block.stmts).for_each(|stmt| self.add(stmt, enclosed));
    }

    fn add_leaf(&mut self, kind: StmtKind, enclosed: Enclosed) {
        match kind {
            StmtKind::Opaque(inner) => merge(&mut self.opaque, inner),
            StmtKind::Label(label) => self.labels.extend([label]),
            StmtKind::Jump(Jump::Goto(label)) => self.gotos.push(label),
            StmtKind::Jump(Jump::Break(_)) => self.opaque.jumps |= !enclosed.breaks,
            StmtKind::Jump(_) => self.opaque.jumps |= !enclosed.continues,
            _ => {}
        }
    }

    /// What a declaration evaluates.
    fn declare(&mut self, Declarator { var, value }: Declarator) -> Vec<Expr> {
        let var = &self.program[var];
        if var.storage == Storage::Automatic {
            self.locals.insert(var.id);
        }
        let lengths = var.bounds.iter().filter_map(|it| it.upper.clone());
        lengths.chain(value.map(|value| assignment(Place::var(var), None, value))).collect()
    }
}

impl Lowering<'_, '_> {
    /// What the statements can do. If `declares_outward`, the variables that they declare themselves, outside
    /// any braces, live on and count as written.
    pub(super) fn summarize(&mut self, stmts: Vec<Stmt>, declares_outward: bool) -> Opaque {
        let declarators = stmts.iter().filter(|_| declares_outward).flat_map(|stmt| match &stmt.kind {
            StmtKind::Declare(all) => &all[..],
            _ => &[],
        });
        let outward: Vec<_> = declarators.map(|it| it.var).collect();
        let mut summary = Summary {
            program: &self.program,
            opaque: Opaque { writes: outward.clone(), ..Opaque::default() },
            locals: FxHashSet::default(),
            labels: FxHashSet::default(),
            gotos: vec![],
        };
        stmts.into_iter().for_each(|stmt| summary.add(stmt, Enclosed::default()));
        let Summary { mut opaque, mut locals, labels, gotos, .. } = summary;
        opaque.jumps |= gotos.iter().any(|label| !labels.contains(label));
        locals.retain(|local| !outward.contains(local));

        if locals.iter().any(|&local| !self.program[local].ty.is_arithmetic())
            || takes_address(&opaque, &locals)
        {
            opaque = self.worst_case(opaque);
        }
        forget(&mut opaque, &locals);
        for local in locals {
            self.program.vars.shift_remove(&local);
        }
        opaque
    }

    /// Replaces the operands by lists: all that they mention may be written, but for numbers that are only read.
    pub(super) fn worst_case(&self, mut opaque: Opaque) -> Opaque {
        fn visit(node: Node, opaque: &mut Opaque) {
            match node {
                Node::Place(place) => opaque.writes.extend(place.as_var()),
                Node::Expr(value) => match &value.kind {
                    ExprKind::Load(place) if place.ty.is_arithmetic() && place.as_var().is_some() => {
                        return opaque.reads.extend(place.as_var());
                    }
                    ExprKind::Procedure(id, _) => opaque.calls.push(*id),
                    ExprKind::Call(call) => match call.callee {
                        Callee::Direct(id, _) => opaque.calls.push(id),
                        _ => opaque.calls_indirectly = true,
                    },
                    ExprKind::Opaque(inner) => add_lists(opaque, inner),
                    _ => {}
                },
            }
            node.parts(&mut |part| visit(part, opaque));
        }
        for operand in std::mem::take(&mut opaque.operands) {
            visit(Node::Expr(&operand), &mut opaque);
        }
        let is_never_written = |id: &VarId| {
            self.program
                .vars
                .get(id)
                .is_some_and(|var| var.flags.constant && !self.program.holds_pointers(&var.ty))
        };
        let (constants, writes): (Vec<_>, _) = opaque.writes.into_iter().unique().partition(is_never_written);
        let reads = opaque.reads.into_iter().chain(constants).unique().collect();
        Opaque { reads, writes, calls: opaque.calls.into_iter().unique().collect(), ..opaque }
    }
}

fn is_local(place: &Place, locals: &FxHashSet<VarId>) -> bool {
    place.as_var().is_some_and(|var| locals.contains(&var))
}

fn takes_address(opaque: &Opaque, locals: &FxHashSet<VarId>) -> bool {
    opaque.operands.iter().any(|operand| {
        Node::Expr(operand).any(&mut |part| {
            matches!(part, Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) if is_local(place, locals))
        })
    })
}

/// Removes every mention of these variables, which are only loaded and assigned.
fn forget(opaque: &mut Opaque, locals: &FxHashSet<VarId>) {
    fn visit(node: NodeMut, locals: &FxHashSet<VarId>) {
        let NodeMut::Expr(value) = node else { return node.parts(&mut |part| visit(part, locals)) };
        let operands = match &value.kind {
            ExprKind::Load(place) if is_local(place, locals) => Some(vec![]),
            ExprKind::Assign { assign, .. } if is_local(&assign.target, locals) => {
                Some(vec![assign.value.clone()])
            }
            _ => None,
        };
        if let Some(operands) = operands {
            let what = "a variable of opaque code".into();
            value.kind = ExprKind::Opaque(Box::new(Opaque { what, operands, ..Opaque::default() }));
        }
        match &mut value.kind {
            ExprKind::Opaque(inner) => forget(inner, locals),
            _ => NodeMut::Expr(value).parts(&mut |part| visit(part, locals)),
        }
    }
    if locals.is_empty() {
        return;
    }
    opaque.reads.retain(|var| !locals.contains(var));
    opaque.writes.retain(|var| !locals.contains(var));
    for mut operand in std::mem::take(&mut opaque.operands) {
        visit(NodeMut::Expr(&mut operand), locals);
        add_operand(opaque, operand);
    }
}
