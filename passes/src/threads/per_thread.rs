//! Static scratch that a loop's callees name. No clause reaches it there, so it becomes `threadprivate`.
//!
//! That holds for the whole program and, in COMMON, for the whole block. Serial code sees the first thread's
//! copy, so only the other shared loops have to be checked against it.

use super::usage::{Profiles, Usage, Vars};
use crate::analysis::Analysis;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Thread-local storage is carved from each thread's stack, which has 8 MB by default.
const MOST_BYTES: u64 = 4 << 20;

/// `known` with these variables and the rest of their COMMON blocks, or one that cannot be per thread.
pub fn extended(an: &Analysis, profiles: &Profiles, known: &Vars, wanted: &[VarId]) -> Result<Vars, VarId> {
    let mut all = known.clone();
    for &var in wanted.iter().filter(|var| !known.contains(*var)) {
        all.extend(companions(an, profiles, &an.program[var]).ok_or(var)?);
        let pieces = all.iter().map(|var| an.overlays.piece(*var)).unique();
        let bytes = pieces.map(|var| match &an.program[var].ty {
            Type::Pointer { .. } => Some(0),
            ty => an.program.bytes_of(ty),
        });
        bytes.sum::<Option<u64>>().filter(|bytes| *bytes <= MOST_BYTES).ok_or(var)?;
    }
    Ok(all)
}

/// The variables that one directive for `var` applies to, if that directive is legal and can be written.
fn companions(an: &Analysis, profiles: &Profiles, var: &Var) -> Option<Vec<VarId>> {
    let program = an.program;
    let members = match var.storage {
        Storage::Static => vec![var],
        // Blank COMMON, a block that is bound to C and an EQUIVALENCE have no name to give.
        Storage::Overlay { block, .. } if block.ends_with('_') && !block.starts_with('_') => {
            let is_member =
                |it: &&Var| matches!(it.storage, Storage::Overlay { block: own, .. } if own == block);
            program.vars.values().filter(is_member).collect()
        }
        _ => return None,
    };
    let is_declarable = |it: &&Var| match it.owner.and_then(|owner| program.procs.get(&owner)) {
        Some(owner) => !owner.flags.frozen && !is_in_block(owner, it.id),
        None => it.storage == Storage::Static && !it.flags.external,
    };
    let is_plain = |it: &&Var| {
        !profiles.in_namelists.contains(&it.id) && an.overlays.get(it.id).is_none_or(|it| !it.mixed)
    };
    let has_equivalence = !members.iter().map(|it| (it.owner, an.overlays.piece(it.id))).all_unique();
    let mut initial = program.vars.values().filter_map(|it| it.initial.as_ref());
    let is_pinned = initial.any(|value| {
        let named = Usage::of_node(Node::Expr(value)).named;
        members.iter().any(|it| named.contains(&it.id))
    });
    // C needs the directive in every unit that declares the variable.
    let is_in_one_file = an.is_fortran(var.id)
        || (program.procs.values().filter(|proc| profiles.of(proc.id).lasting.contains(&var.id)))
            .all(|proc| proc.body.span.is_some_and(|span| span.file == var.location.file));
    (members.iter().all(|it| is_declarable(it) && is_plain(it))
        && !has_equivalence
        && !is_pinned
        && is_in_one_file)
        .then(|| members.iter().map(|it| it.id).collect())
}

/// Whether a variable belongs to a Fortran BLOCK, whose declarations cannot be added to.
pub fn is_in_block(owner: &Proc, var: VarId) -> bool {
    owner.body.any(&mut |stmt| matches!(&stmt.kind, StmtKind::Scope(it) if it.locals.contains(&var)))
}
