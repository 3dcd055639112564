//! What starts a directive.

use pcc_dialects::ir::{Language, Notation};

pub fn data_parallel_sentinel(notation: Notation, language: Language) -> &'static str {
    match (notation, language == Language::FixedFortran) {
        (Notation::Craft, true) => "CDIR$ ",
        (Notation::Craft, false) => "!DIR$ ",
        (Notation::Hpf, true) => "CHPF$ ",
        (Notation::Hpf, false) => "!HPF$ ",
    }
}

pub fn openmp_sentinel(language: Language) -> &'static str {
    if language.is_fortran() { "!$omp " } else { "#pragma omp " }
}
