//! Keeps a C program's stand-ins for OpenMP's library from replacing the real one.
//!
//! A program that also builds without OpenMP often has `#define omp_get_thread_num() 0`, or a function to that
//! effect. They are part of the serial program and keep their meaning. So its functions get other names, and the
//! generated code reaches the library by names of its own and without `<omp.h>`.

use crate::vocabulary::{OPENMP_PREFIX, Vocabulary};
use pcc_dialects::ir::*;
use std::collections::BTreeSet;

pub const LOCK_TYPE: &str = "omp_lock_t";

/// The lines at the top of a unit whose generated code calls these functions of the library.
pub fn preamble(program: &Program, vocabulary: &Vocabulary, called: &BTreeSet<Name>) -> Vec<String> {
    let own =
        program.procs.values().filter(|it| it.language == Language::C && it.name.starts_with(OPENMP_PREFIX));
    let own: BTreeSet<_> = own.map(|it| format!("#define {0} serial_{0}", it.name)).collect();
    let lock = vocabulary.library_name(LOCK_TYPE);
    let is_on_lock = |name: &Name| name.ends_with("_lock");
    let declare = |name: &Name| {
        let (result, params) =
            if is_on_lock(name) { ("void", format!("{lock} *")) } else { ("int", "void".into()) };
        format!("{result} {}({params}) __asm__(\"{name}\");", vocabulary.library_name(name))
    };
    // No implementation's lock is larger than a pointer.
    let types = called.iter().any(is_on_lock).then(|| format!("typedef void *{lock};"));
    own.into_iter().chain(types).chain(called.iter().map(declare)).collect()
}
