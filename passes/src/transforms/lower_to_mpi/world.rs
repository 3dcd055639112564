//! Starts and ends a plain MPI program, and leaves its dealings with the outside world to rank 0.

use super::call;
use crate::distribution::as_mpi;
use crate::transforms::resolve_communication::world::{SHARED, has_call};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Whether a procedure's text can be changed, and is in the language of the support code.
pub fn can_call_support(program: &Program, proc: &Proc) -> bool {
    !proc.flags.frozen
        && program.main().is_some_and(|main| main.language.is_fortran() == proc.language.is_fortran())
}

/// Does in a procedure what the runtime does by intercepting C's library and by its exit handler.
pub fn leave_to_root(program: &Program, proc: &Proc, body: &mut Block) {
    let is_library = |name: &str| !program.procs.contains_key(&ProcId::new(name));
    if proc.language == Language::C {
        let twin = |name: &str| {
            ((SHARED.contains(&name) || name == "malloc") && is_library(name)).then(|| name.to_owned())
        };
        return body.walk_mut(&mut |stmt| rename_calls(stmt, &twin));
    }
    finish_before_ends(proc, body);
    if proc.flags.main
        && !matches!(body.stmts.last().map(|it| &it.kind), Some(StmtKind::Stop { .. } | StmtKind::Return(_)))
    {
        body.stmts.push(call("finish", [], proc.location));
    }
}

fn finish_before_ends(proc: &Proc, block: &mut Block) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        stmt.blocks_mut().into_iter().for_each(|inner| finish_before_ends(proc, inner));
        let ends = match &stmt.kind {
            StmtKind::Return(_) => proc.flags.main,
            kind => {
                matches!(kind, StmtKind::Stop { .. })
                    || calls_any(&stmt, &["intrinsic.exit", "intrinsic.abort"])
            }
        };
        block.stmts.extend(ends.then(|| call("finish", [], stmt.location)).into_iter().chain([stmt]));
    }
}

fn calls_any(stmt: &Stmt, names: &[&str]) -> bool {
    let is_named = |id: &ProcId| names.contains(&id.0.as_str());
    let mut is_hidden = matches!(&stmt.kind, StmtKind::Opaque(it) if it.calls.iter().any(is_named));
    stmt.walk_nodes(&mut |node| is_hidden |= matches!(node, Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) if it.calls.iter().any(is_named)));
    is_hidden || has_call(stmt, |callee| matches!(callee, Callee::Direct(id, _) if is_named(id)))
}

pub fn calls_support(stmt: &Stmt) -> bool {
    has_call(stmt, |callee| matches!(callee, Callee::Runtime(name) if Callee::is_support(name)))
}

/// Makes a statement call the support routines that `twin` names, except in text that is printed as it is.
pub fn rename_calls(stmt: &mut Stmt, twin: &dyn Fn(&str) -> Option<String>) {
    fn rename(node: NodeMut, twin: &dyn Fn(&str) -> Option<String>) {
        let NodeMut::Expr(expr) = node else { return node.parts(&mut |part| rename(part, twin)) };
        match &mut expr.kind {
            ExprKind::Named { .. } | ExprKind::Opaque(_) => return,
            ExprKind::Call(call) => {
                if let Callee::Direct(id, _) = call.callee
                    && let Some(name) = twin(&id.0)
                {
                    call.callee = Callee::Runtime(format!("spmd_{name}").as_str().into());
                }
            }
            _ => {}
        }
        NodeMut::Expr(expr).parts(&mut |part| rename(part, twin));
    }
    if !matches!(stmt.kind, StmtKind::Opaque(_)) {
        stmt.parts_mut(&mut |part| rename(part, twin));
    }
}

/// Completes the start of the main program, and chooses the unit that holds the support code. `has_ranks` says
/// that all ranks run, without the runtime.
pub fn start(program: &mut Program, has_ranks: bool) {
    let (mut users, mut aborts) = (vec![], false);
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            users.extend(calls_support(stmt).then_some(proc.location.file));
            aborts |= calls_any(stmt, &["abort", "__assert_fail"]);
        });
    }
    let Some(main) = program.procs.values_mut().find(|it| it.flags.main && !users.is_empty()) else { return };
    let (stmts, at) = (&mut main.body.stmts, main.location);
    match stmts.iter().position(|it| matches!(as_mpi(it), Some(MpiOp::Init { .. }))) {
        Some(init) => stmts.insert(init + 1, call("join", [], at)),
        None if aborts && has_ranks => stmts.insert(1, call("let_root_abort_first", [], at)),
        None => {}
    }
    let unit_of = |file| {
        std::iter::successors(Some(file), |it| Some(program.files.get(it)?.included_at?.file))
            .take(program.files.len())
            .last()
    };
    let units = users
        .into_iter()
        .chain([at.file])
        .unique()
        .filter_map(unit_of)
        .filter(|it| program.files.contains_key(it))
        .collect_vec();
    let mut units =
        units.into_iter().unique().sorted_by_key(|it| program.files.get_index_of(it)).collect_vec();
    // The module must be compiled before all that use it, so its unit needs none of theirs.
    let host = units
        .iter()
        .position(|unit| !units.iter().any(|other| other != unit && depends(program, *unit, *other)));
    if let Some(host) = host.map(|it| units.remove(it)) {
        program.files[&host].build.provides.push(SUPPORT_MODULE.into());
        units.iter().for_each(|unit| program.files[unit].build.requires.push(SUPPORT_MODULE.into()));
    }
}

/// Whether a unit uses a module of another, directly or not.
fn depends(program: &Program, unit: FileId, on: FileId) -> bool {
    let mut reached = vec![unit];
    for at in 0.. {
        let Some(required) = reached.get(at).map(|it| &program[*it].build.requires) else { break };
        let providers =
            program.files.values().filter(|it| it.build.provides.iter().any(|it| required.contains(it)));
        reached.extend(providers.map(|it| it.id).filter(|it| !reached.contains(it)).collect_vec());
    }
    reached.contains(&on)
}
