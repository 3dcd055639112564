//! Code that a run-time switch turns on, such as `if (verbose) print ...`, or that only a failed check reaches.
//!
//! A loop that only such code keeps serial is judged again with the switches off, and is then parallel on the
//! condition that they are.

use super::{Analysis, Site, control, site};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell};

pub(super) enum Switched {
    /// A statement under this condition, which is free of any language's names.
    Flag(Expr),
    /// A statement that ends the program unless this holds.
    Assertion(Expr),
    /// A statement in an arm of a branch that ends the program.
    Fatal,
}

#[derive(Default)]
pub struct Switches {
    all: OnceCell<FxHashMap<Site, Switched>>,
    are_off: Cell<bool>,
    has_summaries: Cell<bool>,
}

impl<'p> Analysis<'p> {
    pub(super) fn switches_are_off(&self) -> bool {
        self.switches.are_off.get()
    }

    /// What a statement is, if it is being taken for switched off.
    pub(super) fn skipped_switch(&self, stmt: &Stmt) -> Option<&Switched> {
        self.switches.all.get().filter(|_| self.switches_are_off())?.get(&site(stmt))
    }

    /// Whether a statement is one that a verdict may have taken for switched off.
    pub fn is_switched(&self, stmt: &Stmt) -> bool {
        self.switches.all.get().is_some_and(|all| all.contains_key(&site(stmt)))
    }

    /// Runs an analysis as the program is, whatever is being assumed.
    pub(super) fn as_it_is<T>(&self, analyse: impl FnOnce() -> T) -> T {
        self.with_switches(false, analyse)
    }

    /// Runs an analysis with all switches off, if the program has any.
    pub(super) fn with_switches_off<T>(&self, analyse: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.switches.all.get_or_init(|| self.find_switches()).is_empty() {
            return None;
        }
        self.with_switches(true, || {
            if !self.switches.has_summaries.replace(true) {
                self.summarize_touches();
            }
            analyse()
        })
    }

    fn with_switches<T>(&self, off: bool, analyse: impl FnOnce() -> T) -> T {
        let before = self.switches.are_off.replace(off);
        let result = analyse();
        self.switches.are_off.set(before);
        result
    }

    fn find_switches(&self) -> FxHashMap<Site, Switched> {
        let mut all = FxHashMap::default();
        for proc in self.program.procs.values() {
            proc.body.walk(&mut |stmt| {
                if let Some(condition) = self.asserted(stmt) {
                    all.entry(site(stmt)).or_insert_with(|| Switched::Assertion(condition.clone()));
                }
                let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return };
                for arm in [then, otherwise].into_iter().filter(|arm| self.is_fatal(proc, arm)) {
                    all.extend(arm.stmts.iter().map(|inner| (site(inner), Switched::Fatal)));
                }
                if let Some(condition) = self.as_switch(condition).filter(|_| otherwise.stmts.is_empty())
                    && !self.block_touches(then).hazards.is_empty()
                    && control::leaving(proc, then).is_empty()
                    && self.is_entered_at_top(proc, then)
                {
                    all.entry(site(stmt)).or_insert(Switched::Flag(condition));
                }
            });
        }
        all
    }

    /// A static flag, its negation, or a static integer compared with a constant.
    fn as_switch(&self, condition: &Expr) -> Option<Expr> {
        let kind = match &condition.bare().kind {
            ExprKind::Load(place) if matches!(place.ty, Type::Int { .. } | Type::Logical { .. }) => {
                let var = &self.program[self.overlays.twin(place.as_var()?)];
                let is_static =
                    matches!(var.storage, Storage::Static | Storage::Overlay { automatic: false, .. });
                (is_static && !var.flags.external).then(|| ExprKind::Load(Box::new(Place::var(var))))?
            }
            ExprKind::Convert { value, cast: None } if matches!(value.ty, Type::Logical { .. }) => {
                return self.as_switch(value);
            }
            ExprKind::Unary(UnaryOp::Not, flag) => {
                ExprKind::Unary(UnaryOp::Not, Box::new(self.as_switch(flag)?))
            }
            ExprKind::Binary(
                op @ (BinaryOp::Gt | BinaryOp::Ge | BinaryOp::Eq | BinaryOp::Ne),
                level,
                least,
            ) if level.as_load().is_some() => ExprKind::Binary(
                *op,
                Box::new(self.as_switch(level)?),
                Box::new(Expr::int(control::constant(least)?)),
            ),
            _ => return None,
        };
        Some(Expr::new(kind, condition.bare().ty.clone()))
    }
}
