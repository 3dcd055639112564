//! Keeps Fortran's large local arrays off the stack, where a compiler's OpenMP flag would put them.

use crate::analysis::Analysis;
use crate::threads::per_thread::is_in_block;
use crate::threads::usage::Profiles;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// Without that flag gfortran makes a larger local static.
const MOST_BYTES: u64 = 32 << 10;

pub fn keep_arrays_static(program: &mut Program) -> Result<(), SourceError> {
    let (of_main, others): (Vec<_>, Vec<_>) = program
        .vars
        .values()
        .filter_map(|var| Some((var.id, moved_from(program, var)?)))
        .partition(|it| it.1.flags.main);
    let mut saved = of_main.into_iter().map(|it| it.0).collect_vec();
    if !others.is_empty() {
        // Calls that overlap need arrays of their own.
        let an = Analysis::new(program)?;
        let mut called = vec![];
        program.procs.values().for_each(|proc| called_by_threads(&an, &proc.body, false, &mut called));
        let on_threads: FxHashSet<_> = Profiles::new(&an).reached(called).into_iter().collect();
        let is_alone = |proc: &Proc| !on_threads.contains(&proc.id) && !an.calls.is_recursive(proc.id);
        saved.extend(others.into_iter().filter(|it| is_alone(it.1)).map(|it| it.0));
    }
    saved.iter().for_each(|var| program.vars[var].flags.saved = true);
    Ok(())
}

/// The procedure on whose stack a variable would land, if the serial build keeps it elsewhere.
fn moved_from<'p>(program: &'p Program, var: &Var) -> Option<&'p Proc> {
    let owner = program.procs.get(&var.owner?).filter(|it| it.language.is_fortran() && !it.flags.frozen)?;
    let is_moved = match var.storage {
        _ if var.flags.constant || var.flags.generated || var.flags.per_thread || !var.ty.is_array() => false,
        Storage::Static => owner.flags.main,
        // SAVE would keep a record from being initialised at each call.
        Storage::Automatic | Storage::Overlay { automatic: true, .. } => {
            !matches!(var.ty.element(), Type::Record(_) | Type::Unknown)
                && owner.result != Some(var.id)
                && program.bytes_of(&var.ty) > Some(MOST_BYTES)
        }
        _ => false,
    };
    (is_moved && !is_in_block(owner, var.id)).then_some(owner)
}

fn called_by_threads(an: &Analysis, block: &Block, is_in_team: bool, called: &mut Vec<ProcId>) {
    for stmt in &block.stmts {
        let construct = stmt.as_omp().map(|op| op.construct);
        called.extend(an.calls.callees(stmt).iter().filter(|_| is_in_team));
        for inner in stmt.blocks().into_iter().filter(|_| construct != Some(Construct::Master)) {
            called_by_threads(an, inner, is_in_team || construct.is_some(), called);
        }
    }
}
