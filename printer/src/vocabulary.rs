//! The words that a program uses, which new names must avoid.
//!
//! The IR does not list named constants, types and macros, so this reads the text. It covers the whole
//! program, because a name in any Fortran module may be seen in any unit.

use crate::text::{Source, words};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// How the names of OpenMP's library begin.
pub const OPENMP_PREFIX: &str = "omp_";

/// Keywords and intrinsics that a pass might choose for a variable, and that printed code may need.
const RESERVED: [&str; 16] = [
    "case", "default", "do", "else", "for", "if", "int", "lbound", "long", "max", "min", "mod", "present",
    "real", "size", "ubound",
];

/// Words are held in lower case.
pub struct Vocabulary {
    all: FxHashSet<Vec<u8>>,
    /// The Fortran words that may name something of the user's, each with the procedure that it is confined to.
    defined: FxHashSet<(Vec<u8>, Option<ProcId>)>,
    /// Whether C text defines one of the names of OpenMP's library, as a macro, a type or a function.
    pub has_stubs: bool,
}

impl Vocabulary {
    /// The name by which generated C knows a function or type of OpenMP's library. Any other name stays as it is.
    pub fn library_name(&self, name: &str) -> String {
        if self.has_stubs && name.starts_with(OPENMP_PREFIX) {
            format!("pcc_{name}")
        } else {
            name.to_owned()
        }
    }

    pub fn new<'a>(program: &Program, sources: impl Iterator<Item = &'a Source<'a>>) -> Self {
        let all = RESERVED.iter().map(|word| word.as_bytes().to_vec()).collect();
        let has_stubs =
            program.procs.values().any(|it| it.language == Language::C && it.name.starts_with(OPENMP_PREFIX));
        let mut vocabulary = Self { all, defined: FxHashSet::default(), has_stubs };
        let procs = program.procs.values().into_group_map_by(|proc| proc.location.file);
        for source in sources {
            vocabulary.read(source, procs.get(&source.file.id).map_or(&[], Vec::as_slice));
        }
        // Arrays and functions are always followed by a bracket, and fixed form allows blanks in a name.
        let vars = program.vars.values().filter(|var| !var.flags.generated);
        let vars = vars.map(|var| (var.name, var.owner, var.location));
        for (name, owner, location) in
            vars.chain(program.procs.values().map(|it| (it.name, it.host, it.location)))
        {
            let word = name.as_bytes().to_ascii_lowercase();
            if program.files.get(&location.file).is_none_or(|file| file.language.is_fortran()) {
                vocabulary.defined.insert((word.clone(), owner));
            }
            vocabulary.all.insert(word);
        }
        vocabulary
    }

    fn read(&mut self, source: &Source, procs: &[&Proc]) {
        let macros = source.build.flags.iter().filter_map(|flag| flag.strip_prefix("-D"));
        self.all
            .extend(macros.flat_map(|it| words(it.as_bytes())).map(|(_, word)| word.to_ascii_lowercase()));
        let extent = |proc: &&Proc| {
            let body = proc.body.span.filter(|body| body.file == source.file.id)?;
            Some((source.start_of_line_number(proc.location.line)?..body.end as usize, proc.id))
        };
        let extents = procs.iter().filter_map(extent).sorted_by_key(|(range, _)| range.start).collect_vec();

        let code = source.mask.to_ascii_lowercase();
        for (at, word) in words(&code) {
            if !self.all.contains(word) {
                self.all.insert(word.to_vec());
            }
            let (before, after) = (code[..at].trim_ascii_end(), code[at + word.len()..].trim_ascii_start());
            self.has_stubs |= word.starts_with(OPENMP_PREFIX.as_bytes())
                && source.language() == Language::C
                && (before.ends_with(b"define") || after.starts_with(b";"));
            if source.language().is_fortran() && !after.starts_with(b"(") && !before.ends_with(b"%") {
                let around = extents.get(extents.partition_point(|(range, _)| range.end <= at));
                let owner = around.filter(|(range, _)| range.contains(&at)).map(|&(_, proc)| proc);
                self.defined.insert((word.to_vec(), owner));
            }
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.all.contains(word.to_ascii_lowercase().as_bytes())
    }

    /// Whether the name of a Fortran intrinsic may mean something else in a procedure.
    pub fn may_hide(&self, intrinsic: &str, program: &Program, proc: &Proc) -> bool {
        let scopes = std::iter::successors(Some(proc), |proc| program.procs.get(&proc.host?))
            .take(program.procs.len());
        let mut owners = scopes.map(|scope| Some(scope.id)).chain([None]);
        owners.any(|owner| self.defined.contains(&(intrinsic.into(), owner)))
    }
}
