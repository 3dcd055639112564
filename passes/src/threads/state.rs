//! What keeps a whole program from having threads.

use crate::analysis::Analysis;
use crate::analysis::reasons::Why;
use pcc_dialects::ir::*;

/// How the names begin of routines that start or copy threads, or use the floating-point state that each has.
const THREAD_STATE: [&str; 11] = [
    "fork", "vfork", "pthread_", "thrd_", "feset", "fetest", "feupdate", "feenable", "fehold", "ieee_set",
    "ieee_get",
];

/// The routines of OpenMP's library that generated code calls.
const LIBRARY: [&str; 7] = [
    "omp_get_thread_num",
    "omp_get_num_threads",
    "omp_get_max_threads",
    "omp_init_lock",
    "omp_destroy_lock",
    "omp_set_lock",
    "omp_unset_lock",
];

/// The call, if any, for whose sake the whole program must stay on one thread.
pub fn thread_state(an: &Analysis) -> Option<Reason> {
    let uses_state = |callee: &ProcId| {
        THREAD_STATE
            .iter()
            .any(|it| callee.0.trim_start_matches("intrinsic.").trim_start_matches('_').starts_with(it))
    };
    let obstacle = an.calls.external.iter().find(|it| uses_state(&it.0));
    let obstacle = obstacle.map(|(callee, call)| Why::ThreadState(*callee).at(call.stmt.location));
    // An external procedure, or one in a module `omp_lib`, would take the place of the library's own.
    let is_stub = |proc: &&Proc| {
        proc.language.is_fortran() && proc.id.0.starts_with("omp_") && LIBRARY.contains(&proc.name.as_str())
    };
    obstacle
        .or_else(|| an.program.procs.values().find(is_stub).map(|it| Why::ThreadState(it.id).at(it.location)))
}
