//! The declarations that OpenMP needs outside its constructs: `threadprivate`, SAVE and `<omp.h>`.

use crate::names::mentions;
use crate::text::{Source, openmp_sentinel, words};
use crate::vocabulary::Vocabulary;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The variables that are per thread or saved.
pub struct Attributes<'a>(Vec<&'a Var>);

fn threadprivate(name: &str, language: Language) -> Vec<u8> {
    text![openmp_sentinel(language), "threadprivate(", name, ")"]
}

/// The directives that follow a C declaration of static variables.
pub fn after_declaration(program: &Program, stmt: &Stmt) -> Vec<Vec<u8>> {
    let StmtKind::Declare(all) = &stmt.kind else { return Vec::new() };
    let vars = all.iter().filter_map(|it| program.vars.get(&it.var)).filter(|var| var.flags.per_thread);
    vars.map(|var| threadprivate(&var.name, Language::C)).collect()
}

fn save<'v>(vars: impl Iterator<Item = &'v Var>) -> Option<Vec<u8>> {
    Some(vars.map(|var| var.name).join(", "))
        .filter(|names| !names.is_empty())
        .map(|names| text!["save ", names])
}

fn blocks(proc: &Proc) -> Vec<&Scope> {
    let mut found = Vec::new();
    proc.body
        .walk(&mut |stmt| found.extend(if let StmtKind::Scope(it) = &stmt.kind { Some(it) } else { None }));
    found
}

/// The bodies of the Fortran BLOCKs that have saved variables, each with the line that says so.
pub fn of_blocks<'p>(program: &Program, proc: &'p Proc) -> Vec<(&'p Block, Vec<u8>)> {
    let saved =
        |scope: &Scope| save(scope.locals.iter().map(|var| &program[*var]).filter(|var| var.flags.saved));
    blocks(proc).into_iter().filter_map(|scope| Some((&scope.body, saved(scope)?))).collect()
}

impl<'a> Attributes<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self(program.vars.values().filter(|var| var.flags.per_thread || var.flags.saved).collect())
    }

    /// The lines that end a Fortran procedure's specification part.
    pub fn of_procedure(&self, proc: &Proc, source: &Source) -> Vec<Vec<u8>> {
        let own = self.0.iter().filter(|var| var.owner == Some(proc.id) && proc.language.is_fortran());
        let in_blocks = blocks(proc).into_iter().flat_map(|it| &it.locals).collect_vec();
        let saved = own.clone().copied().filter(|var| var.flags.saved && !in_blocks.contains(&&var.id));
        let saved = save(saved.filter(|var| var.storage != Storage::Static || !is_saved(var, proc, source)));
        let names = own.filter(|var| var.flags.per_thread).map(|var| match var.storage {
            Storage::Overlay { block, .. } => format!("/{}/", block.strip_suffix('_').unwrap_or(&block)),
            _ => var.name.to_string(),
        });
        let directives = names.unique().map(|name| threadprivate(&name, proc.language));
        saved.into_iter().chain(directives).collect()
    }

    /// The lines to put between the procedures of a file, each with its offset.
    pub fn of_file(
        &self,
        source: &Source,
        procs: &[(Span, &Proc)],
        vocabulary: &Vocabulary,
    ) -> Vec<(usize, Vec<u8>)> {
        let before_first = |uses: &dyn Fn(Node) -> bool| {
            let is_user = |proc: &&Proc| proc.body.any(&mut |stmt| stmt.any_node(&mut { uses }));
            procs.iter().map(|it| it.1).filter(is_user).map(|it| source.settle(it.imports_at)).min()
        };
        let language = source.language();
        let place = |var: &Var| match language {
            Language::C => before_first(&|node| mentions(node).contains(&var.id)),
            _ => source.start_of_line_number(var.location.line).map(|at| source.end_of_statement(at)),
        };
        let here = self.0.iter().filter(|var| var.owner.is_none() && var.location.file == source.file.id);
        let directives = here.filter_map(|var| Some((place(var)?, threadprivate(&var.name, language))));
        let header = (language == Language::C && !vocabulary.has_stubs)
            .then(|| before_first(&calls_library))
            .flatten();
        header.map(|at| (at, text!["#include <omp.h>"])).into_iter().chain(directives).collect()
    }
}

fn calls_library(node: Node) -> bool {
    let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node else { return false };
    matches!(call.callee, Callee::Runtime(name) if name.starts_with("omp_"))
}

/// Whether a procedure says SAVE for a static variable, which it may do only once. Its IR is the same either way.
fn is_saved(var: &Var, proc: &Proc, source: &Source) -> bool {
    let mut at = source.start_of_line_number(proc.location.line).unwrap_or(0);
    while at < proc.body.span.map_or(0, |body| source.settle(body.start)) {
        let end = source.end_of_statement(at);
        let statement = source.mask[at..end].to_ascii_lowercase();
        let all = words(&statement).map(|(_, word)| word).collect_vec();
        let name = var.name.to_ascii_lowercase();
        if all.contains(&&b"save"[..]) && (all.len() == 1 || all.contains(&name.as_bytes())) {
            return true;
        }
        at = end;
    }
    false
}
