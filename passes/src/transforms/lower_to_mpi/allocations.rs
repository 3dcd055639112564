//! Does after an allocation what the runtime does by intercepting it: notes its size, and fills it with zeros.

use super::{call, value, world};
use crate::analysis::reallocated;
use crate::distribution::as_dist;
use crate::make;
use pcc_dialects::ir::*;

/// Makes a statement note the size of what it allocates or registers. Gives what must follow it for that.
pub fn measure(stmt: &mut Stmt) -> Vec<Stmt> {
    world::rename_calls(stmt, &|name| ["malloc", "calloc"].contains(&name).then(|| format!("{name}_sized")));
    let note = |pointer| note_size(pointer, stmt);
    match (&stmt.kind, as_dist(stmt)) {
        (_, Some(DistOp::Register { base, bytes, .. })) => {
            vec![call("note_size", [base.clone(), value(bytes.clone())], stmt.location)]
        }
        (StmtKind::Allocate(it), _) => it.objects.iter().filter_map(|(pointer, _)| note(pointer)).collect(),
        (StmtKind::Assign(assign), _) => reallocated(assign).and_then(note).into_iter().collect(),
        _ => vec![],
    }
}

/// What must follow an ALLOCATE, so that ranks cannot disagree about numbers that the program has not set.
pub fn clear(stmt: &Stmt) -> Vec<Stmt> {
    let StmtKind::Allocate(allocate) = &stmt.kind else { return vec![] };
    // With `stat=`, an array that exists afterwards may be one that existed before.
    let status = allocate.options.iter().find_map(|(name, option)| match option {
        Operand::Reference(status) if name == "stat" => Some(status.clone().load()),
        _ => None,
    });
    let is_unset = !allocate.frees && allocate.options.iter().all(|(name, _)| name != "source");
    // A derived type may have initial values of its own.
    let has_numbers = |pointer: &&Place| pointer.ty.target().is_some_and(|it| it.element().is_arithmetic());
    let pointers =
        allocate.objects.iter().map(|(pointer, _)| pointer).filter(has_numbers).filter(|_| is_unset);
    let calls: Vec<Stmt> =
        pointers.filter_map(|pointer| with_size("clear", pointer, stmt.location)).collect();
    match status.filter(|_| !calls.is_empty()) {
        Some(status) => {
            vec![make::branch(make::test(BinaryOp::Eq, status, Expr::int(0)), calls, vec![], stmt.location)]
        }
        None => calls,
    }
}

fn note_size(pointer: &Place, stmt: &Stmt) -> Option<Stmt> {
    let noted = with_size("note_size", pointer, stmt.location)?;
    let may_fail = matches!(&stmt.kind, StmtKind::Allocate(it) if !it.options.is_empty());
    let exists = make::inquiry(Inquiry::Exists, pointer);
    Some(if may_fail { make::branch(exists, vec![noted], vec![], stmt.location) } else { noted })
}

/// Calls a support routine with a pointer's target and its size.
fn with_size(routine: &str, pointer: &Place, at: Location) -> Option<Stmt> {
    let target = pointer.ty.target().filter(|it| *it.element() != Type::Unknown)?;
    let array = Place::new(PlaceKind::Deref(Box::new(pointer.clone().load()), None), target.clone());
    let bytes = make::inquiry(Inquiry::Bytes, &array);
    Some(call(routine, [Operand::Reference(array), value(bytes)], at))
}
