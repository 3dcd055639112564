//! Replaces CRAFT's locks, events, barriers and processor numbers by what they do on one processor.
//!
//! ```text
//! call set_lock(l)        =>    continue
//! call set_event(e)       =>    e = 1
//! call wait_event(e)      =>    if (e == 0) error stop '...'
//! if (my_pe() == 0) ...   =>    if (0 == 0) ...
//! ```
//!
//! What a lock protects is then an ordinary update, which the ranks share if it is a reduction.

use crate::{Parsed, is_data_parallel};
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::str::FromStr;

#[derive(Clone, Copy, PartialEq)]
enum Routine {
    /// It waits for other processors, or keeps them out.
    Waits,
    /// It asks whether another processor holds a lock, or whether all have reached a barrier.
    Answers(bool),
    StoreEvent(i64),
    WaitEvent,
    TestEvent,
    ProcessorNumber,
}

impl FromStr for Routine {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Ok(match name {
            "set_lock" | "clear_lock" | "set_barrier" | "wait_barrier" | "barrier" => Self::Waits,
            "test_lock" => Self::Answers(false),
            "test_barrier" => Self::Answers(true),
            "set_event" => Self::StoreEvent(1),
            "clear_event" => Self::StoreEvent(0),
            "wait_event" => Self::WaitEvent,
            "test_event" => Self::TestEvent,
            "my_pe" => Self::ProcessorNumber,
            _ => return Err(()),
        })
    }
}

fn as_routine(expr: &Expr) -> Option<(Routine, ProcId, &Call)> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Callee::Direct(id, name) = call.callee else { return None };
    Some((name.parse().ok()?, id, call))
}

pub fn synchronizes(expr: &Expr) -> bool {
    as_routine(expr).is_some_and(|(routine, ..)| routine != Routine::ProcessorNumber)
}

/// Acts on a linked and sealed program that has CRAFT directives. A routine that it defines itself is left alone.
pub fn resolve_craft_calls(program: &mut Program) -> Result<(), SourceError> {
    if !is_data_parallel(program, false) {
        return Ok(());
    }
    let counts = program.vars.values().filter(|var| var.name == "n$pes").map(|var| var.id).collect();
    let resolver = Resolver { defined: program.procs.keys().copied().collect(), counts };
    let mut fault = None;
    for proc in program.procs.values_mut().filter(|proc| proc.language.is_fortran()) {
        proc.body.walk_mut(&mut |stmt| {
            let outcome = resolver.statement(stmt);
            fault = fault.take().or(outcome.err().map(|message| (stmt.location, message)));
        });
    }
    fault.map_or(Ok(()), |(at, message)| Err(program.error_at(at, message)))
}

struct Resolver {
    defined: FxHashSet<ProcId>,
    /// The variables that stand for `N$PES`.
    counts: FxHashSet<VarId>,
}

impl Resolver {
    /// The routine that an expression calls, and the event that it names.
    fn routine(&self, expr: &Expr) -> Option<(Routine, Option<Place>)> {
        let (routine, _, call) = as_routine(expr).filter(|(_, id, _)| !self.defined.contains(id))?;
        let event = call.args.first().and_then(|arg| match &arg.value {
            Operand::Reference(place) if place.ty.is_arithmetic() => Some(place.clone()),
            _ => None,
        });
        Some((routine, event))
    }

    fn statement(&self, stmt: &mut Stmt) -> Parsed {
        if let StmtKind::Eval(call) = &stmt.kind
            && let Some(called) = self.routine(call)
        {
            stmt.kind = match called {
                (Routine::StoreEvent(value), Some(target)) => {
                    StmtKind::Assign(Assign { value: state(&target, value), target, op: None })
                }
                (Routine::WaitEvent, Some(event)) => {
                    let text = ExprKind::Str("WAIT_EVENT: nothing before it sets the event".into());
                    let code = Some(Expr::new(text, Type::Character { bytes: None }));
                    let then =
                        Block::of(vec![Stmt::new(StmtKind::Stop { code, error: true }, stmt.location)]);
                    StmtKind::If { condition: is_in_state(event, 0), then, otherwise: Block::default() }
                }
                _ => StmtKind::Inert("continue".into()),
            };
        }
        let mut outcome = Ok(());
        stmt.parts_mut(&mut |part| self.node(part, &mut outcome));
        outcome
    }

    fn node(&self, mut node: NodeMut, outcome: &mut Parsed) {
        if let NodeMut::Expr(expr) = &mut node {
            let is_count =
                expr.as_load().and_then(Place::as_var).is_some_and(|var| self.counts.contains(&var));
            match self.routine(expr) {
                Some((Routine::ProcessorNumber, _)) => **expr = Expr::int(0),
                Some((Routine::Answers(truth), _)) => {
                    **expr = Expr::new(ExprKind::Int(truth.into()), Type::LOGICAL)
                }
                Some((Routine::TestEvent, Some(event))) => **expr = is_in_state(event, 1),
                Some((Routine::TestEvent, None)) => {
                    *outcome = Err("TEST_EVENT needs an event variable".into())
                }
                _ if is_count => **expr = Expr::int(1),
                _ => {}
            }
        }
        node.parts(&mut |part| self.node(part, outcome));
    }
}

fn state(event: &Place, value: i64) -> Expr {
    let is_logical = matches!(event.ty, Type::Logical { .. });
    Expr::new(ExprKind::Int(value), if is_logical { Type::LOGICAL } else { Type::I32 })
}

fn is_in_state(event: Place, value: i64) -> Expr {
    let value = state(&event, value);
    let op = if value.ty.is_integer() { BinaryOp::Eq } else { BinaryOp::Eqv };
    Expr { ty: Type::LOGICAL, ..Expr::binary(op, event.load(), value) }
}
