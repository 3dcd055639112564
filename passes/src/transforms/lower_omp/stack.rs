//! Keeps Fortran's large locals off the stack, where a compiler's OpenMP flag would put them.
//!
//! Most get the SAVE attribute. That is not allowed in a pure procedure, and would keep a record from being
//! initialised anew, so for those the compiler is told to keep all very large locals static, as it did before.

use crate::analysis::Analysis;
use crate::threads::per_thread::is_in_block;
use crate::threads::usage::{MOST_FRAME, Usage, Vars, least_bytes};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Without OpenMP's flag gfortran makes a larger local static.
const MOST_BYTES: u64 = 32 << 10;
/// The flag that sets that size.
const LIMIT: &str = "-fmax-stack-var-size=";

/// What several threads may run at once.
#[derive(Default)]
struct OnThreads {
    called: Vec<ProcId>,
    declared: Vars,
}

pub fn keep_arrays_static(program: &mut Program) -> Result<(), SourceError> {
    // Under a limit of the user's, threads would share the locals of what they call.
    program.files.values_mut().for_each(|file| file.build.flags.retain(|flag| !flag.starts_with(LIMIT)));
    let (of_main, others): (Vec<_>, Vec<_>) = program
        .vars
        .values()
        .filter_map(|var| Some((var, moved_from(program, var)?)))
        .partition(|(var, _)| var.storage == Storage::Static);
    let (mut saved, mut needs_limit) = (of_main.into_iter().map(|it| it.0.id).collect_vec(), false);
    if !others.is_empty() {
        // Calls that overlap need variables of their own.
        let (an, mut on_threads) = (Analysis::new(program)?, OnThreads::default());
        program.procs.values().for_each(|proc| on_threads.search(&an, &proc.body, false));
        let called = an.calls.reached(on_threads.called);
        for (var, owner) in others {
            if called.contains(&owner.id)
                || an.calls.is_recursive(owner.id)
                || on_threads.declared.contains(&var.id)
            {
                continue;
            }
            if !owner.flags.frozen && (!matches!(var.ty.element(), Type::Record(_)) || runs_once(&an, owner))
            {
                saved.push(var.id);
            } else {
                needs_limit |= least_bytes(program, &var.ty) > MOST_FRAME;
            }
        }
    }
    // A flag that makes locals static does not satisfy `threadprivate`.
    let is_saved_with_all = |var: &&Var| {
        var.storage == Storage::Static
            && var.owner.and_then(|it| program.procs.get(&it)).is_some_and(|it| it.flags.saves_locals)
    };
    saved.extend(
        program.vars.values().filter(|var| var.flags.per_thread).filter(is_saved_with_all).map(|var| var.id),
    );
    saved.iter().for_each(|var| program.vars[var].flags.saved = true);
    // No thread runs code that has a local beyond this limit.
    for file in program.files.values_mut().filter(|it| needs_limit && it.language.is_fortran()) {
        file.build.flags.push(format!("{LIMIT}{MOST_FRAME}"));
    }
    Ok(())
}

/// The procedure on whose stack a variable would land, if the serial build keeps it elsewhere.
fn moved_from<'p>(program: &'p Program, var: &Var) -> Option<&'p Proc> {
    let owner = program.procs.get(&var.owner?).filter(|it| it.language.is_fortran())?;
    let is_large = least_bytes(program, &var.ty) > MOST_BYTES;
    let is_moved = match var.storage {
        _ if var.flags.constant || var.flags.generated || var.flags.per_thread => false,
        Storage::Static => {
            owner.flags.main
                && !owner.flags.frozen
                && (is_large || var.ty.is_array())
                && !is_in_block(owner, var.id)
        }
        Storage::Automatic | Storage::Overlay { automatic: true, .. } => {
            is_large && owner.result != Some(var.id) && !owner.params.contains(&var.id)
        }
        _ => false,
    };
    is_moved.then_some(owner)
}

/// Whether a run enters a procedure at most once, and no statement of it can declare anything a second time.
fn runs_once<'p>(an: &Analysis<'p>, proc: &'p Proc) -> bool {
    let mut may_repeat = !proc.entries.is_empty() || proc.flags.called_implicitly;
    proc.body.walk(&mut |stmt| {
        may_repeat |= matches!(&stmt.kind, StmtKind::Label(_))
            || matches!(&stmt.kind, StmtKind::Scope(it) if !it.locals.is_empty());
    });
    let is_called_once = || match an.calls.sites(proc.id) {
        [only] => {
            let mut around = std::iter::successors(Some(only.stmt), |inner| an.parent(only.caller, inner));
            proc.result.is_none()
                && around.all(|it| it.loop_facts().is_none())
                && !an.calls.is_recursive(only.caller.id)
                && runs_once(an, only.caller)
        }
        _ => false,
    };
    !may_repeat && (proc.flags.main || is_called_once())
}

impl OnThreads {
    fn search(&mut self, an: &Analysis, block: &Block, is_in_team: bool) {
        for stmt in &block.stmts {
            let construct = stmt.as_omp().map(|op| op.construct);
            if is_in_team {
                self.called.extend(an.calls.callees(stmt));
                self.declared.extend(Usage::of_header(an.program, stmt).declared);
            }
            for inner in stmt.blocks().into_iter().filter(|_| construct != Some(Construct::Master)) {
                self.search(an, inner, is_in_team || construct.is_some());
            }
        }
    }
}
