//! Writes a serial Fortran program as a data-parallel one, in CRAFT or in HPF.
//!
//! ```text
//! do i = 1, n                       !DIR$ SHARED a(:BLOCK), b(:BLOCK), c(:BLOCK)
//!   a(i) = b(i) + c(i)              a = b + c
//! end do                      =>    !DIR$ DOSHARED (i) ON c(i)
//! do i = 1, n                       do i = 1, n
//!   t = sin(a(i))                     t = sin(a(i))
//!   c(i) = t + c(i)/t                 c(i) = t + c(i)/t
//! end do                            end do
//! print *, t                        t = sin(a(n))
//!                                   !DIR$ MASTER ...
//! ```
//!
//! `limit-to-craft` rules out the loops that the language cannot share, `unify-distribution` chooses among the
//! rest, and `write-craft` takes these steps:
//!
//! 1. `nests` finds what each chosen loop needs shared and private, and whether `array_syntax` can replace it.
//! 2. `layouts` merges the nests' wishes into one distribution for each array, and fits the nests to that.
//! 3. `regions` puts the code that must run once into MASTER regions, and adds barriers.
//! 4. `shared_loops` rewrites the nests, and `declarations` declares the shared variables.
//!
//! Directives are comments, so on one processor the result is the serial program.

mod array_syntax;
mod declarations;
mod layouts;
mod matmul;
mod nests;
mod references;
mod regions;
mod shared_loops;

use super::FP_MODEL;
use crate::analysis::Analysis;
use crate::edits::Edits;
use crate::{Options, Pass, PassOption};
use pcc_dialects::ir::*;

pub const LIMIT: Pass = Pass {
    name: "limit-to-craft",
    summary: "Keeps the distribution from choosing loops that data-parallel Fortran cannot share.",
    options: &[FP_MODEL],
    run: limit,
};

pub const WRITE: Pass = Pass {
    name: "write-craft",
    summary: "Turns the chosen loops into array syntax or DOSHARED loops, with the directives that they need.",
    options: &[NOTATION, ARRAY_SYNTAX, FP_MODEL],
    run: write,
};

const NOTATION: PassOption =
    PassOption { name: "notation", summary: "whose directives to write", values: &["craft", "hpf"] };

const ARRAY_SYNTAX: PassOption = PassOption {
    name: "array-syntax",
    summary: "whether loops become array assignments and intrinsics",
    values: &["matching", "never"],
};

#[derive(Clone, Copy)]
struct Settings {
    notation: Notation,
    array_syntax: bool,
    strict: bool,
}

impl Settings {
    fn of(options: &Options) -> Self {
        Self {
            notation: if options.get(&NOTATION) == "hpf" { Notation::Hpf } else { Notation::Craft },
            array_syntax: options.get(&ARRAY_SYNTAX) == "matching",
            strict: options.get(&FP_MODEL) == "strict",
        }
    }
}

fn craft(op: CraftOp, at: Location) -> Stmt {
    Stmt::new(StmtKind::Craft(Box::new(op)), at)
}

fn refuse_c(program: &Program) -> Result<(), SourceError> {
    let Some(file) = program.files.values().find(|file| !file.language.is_fortran()) else { return Ok(()) };
    let message = "CRAFT and HPF are dialects of Fortran, and this file is C; use --target=mpi";
    Err(program.error_at(Location { file: file.id, line: 0, column: 0 }, message))
}

fn limit(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    refuse_c(program)?;
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let Some(verdict) = stmt.loop_facts().and_then(|it| it.verdict.as_ref()) else { return };
            let is_plain = verdict.roles.iter().all(|role| role.is == "private");
            let is_shareable = verdict.class == LoopClass::Parallel
                && (is_plain || nests::check(&an, proc, stmt, Settings::of(options)).is_ok());
            if !is_shareable {
                edits.note(stmt, |facts| facts.advice.get_or_insert_default().divide = Some(false));
            }
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn write(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    refuse_c(program)?;
    let (an, mut edits, settings) = (Analysis::new(program)?, Edits::default(), Settings::of(options));
    let (mut nests, attributes) = nests::admit(&an, settings, &mut edits);
    let layouts = layouts::merge(&an, &crate::machine::of(program)?, &mut nests, &attributes);
    let shared = layouts.objects().chain(attributes.shared.iter().copied()).collect();
    let regions = regions::Regions::new(&an, &nests, &shared);
    if settings.notation == Notation::Craft && !nests.is_empty() {
        regions.mark(&mut edits);
    }
    let mut temporaries = vec![];
    for nest in &nests {
        temporaries.extend(shared_loops::rewrite(&an, nest, &attributes, settings.notation, &mut edits));
    }
    declarations::declare(&an, &regions, &layouts, &temporaries, settings.notation, &mut edits);
    drop(regions);
    drop(nests);
    drop(an);
    edits.apply(program);
    program.procs.values_mut().for_each(|proc| regions::join_neighbours(&mut proc.body));
    // From here on, the directives say all that there is to say.
    program.templates.clear();
    for proc in program.procs.values_mut() {
        proc.body.walk_mut(&mut |stmt| stmt.loop_facts_mut().into_iter().for_each(|it| it.placement = None));
    }
    Ok(())
}
