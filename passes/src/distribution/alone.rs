//! Finds what forces a whole program to run on rank 0 alone.

use super::asks_everywhere;
use crate::analysis::library::{Kind, Routine};
use crate::analysis::reasons::Why;
use crate::analysis::{Analysis, is_plain_print};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// The procedures that may run; all of them, if there is no main program to start from.
pub fn reachable<'p>(an: &Analysis<'p>) -> Vec<&'p Proc> {
    let is_root = |proc: &Proc| proc.flags.main || an.calls.spontaneous.iter().any(|it| it.id == proc.id);
    let (has_main, mut reached) = (an.program.main().is_some(), FxHashSet::default());
    for cycle in an.calls.bottom_up().rev() {
        let is_called =
            |proc: &&Proc| an.calls.sites(proc.id).iter().any(|site| reached.contains(&site.caller.id));
        if !has_main || cycle.iter().any(|proc| is_root(proc) || is_called(proc)) {
            reached.extend(cycle.iter().map(|proc| proc.id));
        }
    }
    an.calls.top_down().filter(|proc| reached.contains(&proc.id)).collect()
}

/// Fails for a program that is parallel already.
pub fn reason_to_run_alone(an: &Analysis) -> Result<Option<Reason>, SourceError> {
    let procs = reachable(an);
    let running: FxHashSet<ProcId> = procs.iter().map(|proc| proc.id).collect();
    let external = an.calls.external.iter().filter(|(_, site)| running.contains(&site.caller.id));
    let (unknown, described): (Vec<_>, Vec<_>) = external
        .map(|(callee, site)| (*callee, site.stmt.location))
        .partition(|(callee, _)| an.library.get(*callee).is_none());
    if let Some((callee, at)) = unknown.iter().find(|(callee, _)| callee.0.to_lowercase().starts_with("mpi_"))
    {
        let Reason { message, remedy, .. } = Why::CallsMpi(*callee).at(*at);
        let path =
            an.program.files.get(&at.file).map_or_else(|| at.file.to_string(), |file| file.path.clone());
        return Err(SourceError {
            path,
            line: at.line,
            column: at.column,
            message: format!("{message}; {remedy}"),
        });
    }
    let once =
        described.iter().find(|(callee, _)| an.library.get(*callee).is_some_and(Routine::needs_one_rank));
    let mut found = unknown.first().map(|(callee, at)| Why::UnknownCall(*callee).at(*at));
    found = found.or_else(|| once.map(|(callee, at)| Why::WorldCall(*callee).at(*at)));
    for proc in procs {
        proc.body.walk(&mut |stmt| {
            if found.is_none() {
                found = divergence(an, proc, stmt).map(|why| why.at(stmt.location));
            }
        });
    }
    Ok(found)
}

/// Whether an expression calls a Fortran intrinsic that only rank 0 may run. C's are intercepted instead.
pub fn is_world_intrinsic(an: &Analysis, expr: &Expr) -> bool {
    let is_intrinsic = matches!(&expr.kind, ExprKind::Call(it) if matches!(it.callee, Callee::Direct(id, _) if id.0.starts_with("intrinsic.")));
    is_intrinsic && an.routine(expr).is_some_and(|routine| matches!(routine.kind, Kind::World | Kind::Clock))
}

/// Why the ranks could not be kept in step through a statement.
fn divergence(an: &Analysis, proc: &Proc, stmt: &Stmt) -> Option<Why> {
    let whole = match &stmt.kind {
        StmtKind::If { condition, .. } if asks_everywhere(condition) => return None,
        StmtKind::Eval(call) | StmtKind::Assign(Assign { value: call, .. }) if !proc.flags.frozen => {
            Some(call)
        }
        _ => None,
    };
    let is_hidden = |opaque: &Opaque| {
        let is_world = |callee: &ProcId| {
            callee.0.starts_with("intrinsic.")
                && an.library.get(*callee).is_some_and(|it| it.kind != Kind::Pure)
        };
        (opaque.io && proc.language.is_fortran()) || opaque.calls.iter().any(is_world)
    };
    let mut why = match &stmt.kind {
        StmtKind::Opaque(opaque) if is_hidden(opaque) => Some(Why::UnmodelledIo),
        StmtKind::Io(io) if !io.is_internal() && !is_plain_print(io) => {
            (!an.only_does_io(proc, stmt) || !can_share_items(an, io)).then_some(Why::UnmodelledIo)
        }
        _ => None,
    };
    stmt.walk_nodes(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Convert { value, .. }, ty: Type::Int { .. } })
            if value.ty.is_pointer() && !an.points_to.targets(value).is_empty() =>
        {
            why = Some(Why::AddressAsNumber);
        }
        Node::Expr(Expr { kind: ExprKind::Intrinsic(call), .. }) if call.name == "loc" => {
            why = Some(Why::AddressAsNumber)
        }
        Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) if is_hidden(opaque) => {
            why = Some(Why::UnmodelledIo)
        }
        Node::Expr(call)
            if is_world_intrinsic(an, call) && !whole.is_some_and(|it| std::ptr::eq(it, call)) =>
        {
            why = Some(Why::UnmodelledIo);
        }
        _ => {}
    });
    why
}

/// Whether what a READ stored can be found again afterwards: no item changes an earlier one's subscripts.
fn can_share_items(an: &Analysis, io: &Io) -> bool {
    let mut used: Vec<VarId> = vec![];
    let mut pending = io.items.iter().rev().collect_vec();
    while let Some(item) = pending.pop() {
        let mut has_vector = false;
        let mut note = |node: Node| {
            node.walk(&mut |node| match node {
                Node::Expr(expr) => {
                    used.extend(expr.as_load().filter(|it| !it.ty.is_pointer()).and_then(Place::variable))
                }
                Node::Place(Place { kind: PlaceKind::Index(_, all), .. }) => {
                    has_vector |=
                        all.iter().any(|it| matches!(it, Subscript::At(index) if index.ty.is_array()));
                }
                Node::Place(_) => {}
            })
        };
        match item {
            IoItem::Single(Operand::Value(_)) => {}
            IoItem::Single(Operand::Reference(place)) => {
                note(Node::Place(place));
                if has_vector
                    || an.program.holds_pointers(&place.ty)
                    || place.variable().is_some_and(|var| used.contains(&var))
                {
                    return false;
                }
            }
            IoItem::Loop { range, items, .. } => {
                if io.verb == IoVerb::Read {
                    range.iter().for_each(|bound| note(Node::Expr(bound)));
                }
                pending.extend(items.iter().rev());
            }
        }
    }
    true
}
