//! Spells OpenMP's directives, in C and in Fortran.
//!
//! - `attributes` declares the variables that are per thread, or that must stay off the stack.
//! - `dormant` keeps the OpenMP that the source already had from coming alive.
//! - `headers` tells which of the user's loop headers a directive can take as they are.
//! - `stubs` keeps the program's own stand-ins for OpenMP's library apart from the real one.

pub mod attributes;
pub mod dormant;
pub mod headers;
pub mod stubs;

use crate::names::Names;
use crate::syntax::{Piece, Spelling, list};
use crate::text::openmp_sentinel;
use pcc_dialects::ir::*;

/// The definition of [`ROWS_APART`]. It needs no header, so it can stand above all of the user's text.
pub const ROWS_APART_SOURCE: &[u8] = include_bytes!("rows_apart.c");

pub fn applies_to_loop(construct: Construct) -> bool {
    matches!(construct, Construct::For | Construct::ParallelFor | Construct::Simd)
}

/// `spell` gives the text of an expression in the procedure's language.
pub fn construct<'a>(
    names: &Names,
    op: &'a OmpOp,
    at: Location,
    spell: &dyn Fn(&Expr) -> Spelling,
) -> Spelling<Vec<Piece<'a>>> {
    let language = names.proc.language;
    let keyword = match (op.construct, language.is_fortran()) {
        (Construct::Share, _) => return Err(not_lowered()),
        (Construct::For, true) => "do".to_owned(),
        (Construct::ParallelFor, true) => "parallel do".to_owned(),
        (other, _) => other.to_string().replace('_', " "),
    };
    let (mut opening, mut closing) =
        (text![openmp_sentinel(language), keyword], text![openmp_sentinel(language), "end ", keyword]);
    for it in &op.clauses {
        let line = if *it == Clause::Nowait && language.is_fortran() { &mut closing } else { &mut opening };
        line.extend(text![" ", clause(names, it, spell)?]);
    }
    let (opening, body) = (Piece::Action(opening, at), &op.body);
    let is_loop = applies_to_loop(op.construct);
    let stands_alone = matches!(op.construct, Construct::Barrier | Construct::Taskwait);
    Ok(match body.stmts[..] {
        [] if stands_alone => vec![opening],
        _ if stands_alone => return Err(format!("`omp.{}` cannot hold statements", op.construct)),
        [Stmt { kind: StmtKind::For(_), .. }] if is_loop => match op.clauses.contains(&Clause::Nowait) {
            true if language.is_fortran() => vec![opening, Piece::Level(body), Piece::Delimiter(closing)],
            _ => vec![opening, Piece::Level(body)],
        },
        _ if is_loop => return Err(format!("`omp.{}` must hold one `loop.for`", op.construct)),
        _ if language.is_fortran() => vec![opening, Piece::Level(body), Piece::Delimiter(closing)],
        _ => vec![opening, Piece::delimiter("{"), Piece::Indented(body), Piece::delimiter("}")],
    })
}

fn not_lowered() -> String {
    "cannot print this `omp` operation: run `lower-omp` first".to_owned()
}

fn clause(names: &Names, clause: &Clause, spell: &dyn Fn(&Expr) -> Spelling) -> Spelling {
    let named = |vars: &[VarId]| list(vars.iter().map(|var| Ok(text![names.var(*var)?])));
    let with = |keyword: &str, argument: &[u8]| text![keyword, "(", argument, ")"];
    Ok(match clause {
        Clause::DefaultNone => with("default", b"none"),
        Clause::Data(sharing, vars) => with(&sharing.to_string(), &named(vars)?),
        Clause::Reduction(op, vars) => {
            with("reduction", &text![operator(*op, names.proc.language)?, ":", named(vars)?])
        }
        Clause::If(condition) => with("if", &spell(condition)?),
        Clause::Schedule(Schedule::Static) => with("schedule", b"static"),
        Clause::Schedule(Schedule::Cyclic) => with("schedule", b"static, 1"),
        Clause::Schedule(Schedule::Striped) => with("schedule", b"static, 16"),
        Clause::Combine { op: Combiner::Induction, place, step: Some(step) } => {
            with("linear", &text![spell(&place.clone().load())?, ":", spell(step)?])
        }
        Clause::Schedule(Schedule::Dynamic) => with("schedule", b"dynamic"),
        Clause::Collapse(loops) => with("collapse", loops.to_string().as_bytes()),
        Clause::Nowait => text!["nowait"],
        Clause::Ordered => text!["ordered"],
        Clause::NumThreads(count) => with("num_threads", &spell(count)?),
        Clause::Priority(priority) => with("priority", &spell(priority)?),
        Clause::Depend(flow, place) => {
            with("depend", &text![flow.to_string(), ": ", spell(&place.clone().load())?])
        }
        Clause::Schedule(Schedule::Reversed)
        | Clause::Worth(_)
        | Clause::Combine { .. }
        | Clause::Buffer(_)
        | Clause::Pipeline { .. } => return Err(not_lowered()),
    })
}

fn operator(op: Combiner, language: Language) -> Spelling<&'static str> {
    let (c, fortran) = match op {
        Combiner::Sum => ("+", "+"),
        Combiner::Product => ("*", "*"),
        Combiner::Min => ("min", "min"),
        Combiner::Max => ("max", "max"),
        Combiner::And => ("&&", ".and."),
        Combiner::Or => ("||", ".or."),
        Combiner::BitAnd => ("&", "iand"),
        Combiner::BitOr => ("|", "ior"),
        Combiner::BitXor => ("^", "ieor"),
        _ => return Err(format!("OpenMP has no reduction for `{op}`")),
    };
    Ok(if language.is_fortran() { fortran } else { c })
}
