//! Finds the inner loop of a nest whose outer loop does nothing but call a procedure for each plane.
//!
//! ```text
//! do k = 2, nz                  subroutine plane(k, m)
//!   call plane(k, ny)             do j = 2, m - 1        ! in the caller's terms: 2, ny - 1
//! ```

use super::as_partition;
use super::nests::{inner_loop, is_inert, trimmable};
use crate::analysis::control::constant;
use pcc_dialects::ir::*;

pub struct CalledLoop<'p> {
    pub callee: &'p Proc,
    /// Its place in the callee's body.
    pub position: usize,
    /// Its first index and its limit, as the caller can evaluate them.
    pub bounds: [Expr; 2],
}

impl<'p> CalledLoop<'p> {
    pub fn of(program: &'p Program, caller: &Proc, outer: &Stmt) -> Option<Self> {
        let StmtKind::For(outer) = &outer.kind else { return None };
        let mut stmts = outer.body.stmts.iter().filter(|stmt| !is_inert(stmt));
        let (StmtKind::Eval(Expr { kind: ExprKind::Call(call), .. }), None) =
            (&stmts.next()?.kind, stmts.next())
        else {
            return None;
        };
        let Callee::Direct(id, _) = &call.callee else { return None };
        let callee = program.procs.get(id).filter(|it| is_plain(it))?;
        let stmts = match &callee.body.stmts[..] {
            [before @ .., Stmt { kind: StmtKind::Return(None), .. }] => before,
            all => all,
        };
        let position = inner_loop(stmts)?;
        let counted = trimmable(&stmts[position])?;
        let view = View { program, caller, callee, call };
        Some(Self { callee, position, bounds: [view.of(&counted.first)?, view.of(&counted.limit)?] })
    }

    /// The loops that the program's pipelines cut into tiles through a call.
    pub fn all_tiled(program: &'p Program) -> Vec<&'p Stmt> {
        let mut loops = vec![];
        for proc in program.procs.values() {
            proc.body.walk(&mut |stmt| {
                let is_tiled = |it: &&Partition| it.order == Order::Pipelined && it.tiling.is_some();
                let nests = as_partition(stmt).filter(is_tiled).into_iter().flat_map(|it| &it.body.stmts);
                loops.extend(nests.filter_map(|nest| Some(Self::of(program, proc, nest)?.stmt())));
            });
        }
        loops
    }

    pub fn stmt(&self) -> &'p Stmt {
        &self.callee.body.stmts[self.position]
    }
}

/// Whether a procedure is entered only by calls at its top, can be edited, and has no parallel code of its own.
fn is_plain(proc: &Proc) -> bool {
    let mut is_plain = !proc.flags.frozen && !proc.flags.called_implicitly && proc.entries.is_empty();
    proc.body.walk(&mut |stmt| {
        is_plain &=
            !matches!(stmt.kind, StmtKind::Dist(_) | StmtKind::Mpi(_) | StmtKind::Task(_) | StmtKind::Omp(_))
    });
    is_plain
}

/// How a caller sees the values with which its callee starts.
struct View<'a> {
    program: &'a Program,
    caller: &'a Proc,
    callee: &'a Proc,
    call: &'a Call,
}

impl View<'_> {
    fn of(&self, expr: &Expr) -> Option<Expr> {
        if let Some(value) = constant(expr) {
            return Some(Expr::int(value));
        }
        matches!(expr.ty, Type::Int { signed: true, .. }).then_some(())?;
        match &expr.bare().kind {
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                Some(Expr::binary(*op, self.of(left)?, self.of(right)?))
            }
            ExprKind::Load(place) => self.variable(place.as_var()?).filter(|it| it.ty == expr.ty),
            _ => None,
        }
    }

    fn variable(&self, var: VarId) -> Option<Expr> {
        let Some(position) = self.callee.params.iter().position(|param| *param == var) else {
            return self.program.name_in(self.caller, var).map(|_| Place::var(&self.program[var]).load());
        };
        match &self.call.args.iter().find(|arg| arg.position as usize == position)?.value {
            Operand::Value(value) => Some(value.clone()),
            Operand::Reference(place) => Some(place.clone().load()),
        }
    }
}
