//! The routines that plain MPI source calls, printed at the top of the source itself.
//!
//! Each language's text is a list of paragraphs. A paragraph defines the `spmd_` names that none before it has
//! mentioned, and is printed only if one of those is needed. One that mentions `$name` stands for a copy for each
//! type. In C each unit gets its own static functions; in Fortran one unit holds a module for all.

use crate::text::{Editor, Source, words};
use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::collections::BTreeSet;

const C: &str = include_str!("spmd.c");
const FORTRAN: &str = include_str!("spmd.f90");

/// Each type's ending in a name, and its name and MPI's in C and in Fortran.
const TYPES: [(&str, [&str; 2], [&str; 2]); 14] = [
    ("i8", ["signed char", "MPI_SIGNED_CHAR"], ["integer(1)", "MPI_INTEGER1"]),
    ("i16", ["short", "MPI_SHORT"], ["integer(2)", "MPI_INTEGER2"]),
    ("i32", ["int", "MPI_INT"], ["integer(4)", "MPI_INTEGER4"]),
    ("i64", ["long", "MPI_LONG"], ["integer(8)", "MPI_INTEGER8"]),
    ("u8", ["unsigned char", "MPI_UNSIGNED_CHAR"], ["", ""]),
    ("u16", ["unsigned short", "MPI_UNSIGNED_SHORT"], ["", ""]),
    ("u32", ["unsigned", "MPI_UNSIGNED"], ["", ""]),
    ("u64", ["unsigned long", "MPI_UNSIGNED_LONG"], ["", ""]),
    ("f32", ["float", "MPI_FLOAT"], ["real(4)", "MPI_REAL4"]),
    ("f64", ["double", "MPI_DOUBLE"], ["real(8)", "MPI_REAL8"]),
    ("c32", ["float _Complex", "MPI_C_FLOAT_COMPLEX"], ["complex(4)", "MPI_COMPLEX"]),
    ("c64", ["double _Complex", "MPI_C_DOUBLE_COMPLEX"], ["complex(8)", "MPI_DOUBLE_COMPLEX"]),
    ("l8", ["_Bool", "MPI_C_BOOL"], ["", ""]),
    ("l32", ["", ""], ["logical", "MPI_LOGICAL"]),
];

/// What every program needs.
const ROOTS: [&str; 2] = [SUPPORT_MODULE, "spmd_blocks"];

/// Prints what a unit needs of the support code. `own` are the names that it uses, and `sources` its files.
pub fn print<'a>(
    editor: &mut Editor,
    program: &Program,
    own: &BTreeSet<Name>,
    sources: impl Iterator<Item = &'a Source<'a>>,
) {
    let (source, start) = (editor.source, editor.source.start);
    let is_host = source.build.provides.iter().any(|it| it == SUPPORT_MODULE);
    let all = if is_host { names_in(program) } else { own.clone() };
    if all.is_empty() {
        return;
    }
    let paragraphs = paragraphs(source.language(), &all);
    let for_program = needed(&paragraphs, &all);
    if source.language() == Language::C {
        // The host defines the state that the other units declare.
        let for_unit = needed(&paragraphs, own);
        let kept = for_program.iter().filter(|it| for_unit.contains(it) || it.contains("$extern"));
        let text = kept.map(|it| it.replace("$extern ", if is_host { "" } else { "extern " })).join("\n\n");
        let features = sources.flat_map(feature_macros).unique().map(|line| text![line, "\n"]).concat();
        editor.replace(start..start, &text![features, text.trim_end(), "\n\n"]);
    } else if is_host {
        for line in for_program.iter().flat_map(|it| it.trim_end().lines().chain([""])) {
            let code = line.trim_start();
            editor.indent = source.margin() + line.len() - code.len();
            match code.as_bytes() {
                [] => editor.replace(start..start, text![source.newline].as_slice()),
                comment @ [b'!', ..] => editor.insert_comment(comment),
                statement => editor.insert(statement, None),
            }
        }
    }
}

/// The support routines that the whole program calls.
fn names_in(program: &Program) -> BTreeSet<Name> {
    let mut names = BTreeSet::new();
    let mut note = |node: Node| {
        if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node
            && let Callee::Runtime(name) = call.callee
        {
            names.extend(Callee::is_support(&name).then_some(name));
        }
    };
    program.procs.values().for_each(|proc| proc.body.walk(&mut |stmt| stmt.walk_nodes(&mut note)));
    names
}

/// A language's paragraphs, with copies of the generic ones for the types that these names end in.
fn paragraphs(language: Language, names: &BTreeSet<Name>) -> Vec<String> {
    let is_used = |ending: &str| names.iter().any(|name| name.rsplit('_').next() == Some(ending));
    let types = TYPES.iter().filter(|(ending, ..)| is_used(ending)).collect_vec();
    let copies = |paragraph: &str| {
        let copy = |(ending, in_c, in_fortran): &&(&str, [&str; 2], [&str; 2])| {
            let [ty, mpi] = if language == Language::C { in_c } else { in_fortran };
            paragraph.replace("$name", ending).replace("$type", ty).replace("$mpi", mpi)
        };
        if paragraph.contains("$name") {
            types.iter().map(copy).collect()
        } else {
            vec![paragraph.to_owned()]
        }
    };
    (if language == Language::C { C } else { FORTRAN }).split("\n\n").flat_map(copies).collect()
}

/// The paragraphs that define these names or none at all, and those that they need in turn.
fn needed<'t>(paragraphs: &'t [String], names: &BTreeSet<Name>) -> Vec<&'t str> {
    let mentions = |paragraph: &'t String| {
        words(paragraph.as_bytes()).map(|(_, word)| word).filter(|word| word.starts_with(b"spmd_"))
    };
    let mut seen = BTreeSet::new();
    let defined = paragraphs.iter().map(|it| mentions(it).filter(|name| seen.insert(*name)).collect_vec());
    let defined = defined.collect_vec();
    let mut wanted: BTreeSet<&[u8]> =
        names.iter().map(Name::as_str).chain(ROOTS).map(str::as_bytes).collect();
    let mut kept = vec![];
    for (paragraph, own) in paragraphs.iter().zip(defined).rev() {
        if own.is_empty() || own.iter().any(|name| wanted.contains(name)) {
            wanted.extend(mentions(paragraph));
            kept.push(paragraph.as_str());
        }
    }
    kept.reverse();
    kept
}

/// The definitions of macros such as `_GNU_SOURCE`, which must come before the first system header.
fn feature_macros<'a>(source: &'a Source<'a>) -> impl Iterator<Item = &'a [u8]> {
    let uncommented = source.bytes().lines().map(|line| &line[..line.find("/*").unwrap_or(line.len())]);
    uncommented.filter(|line| match words(line).map(|(_, word)| word).collect_vec()[..] {
        [b"define", name, ..] if line.trim_start().starts_with(b"#") => {
            name.starts_with(b"_") && (name.ends_with(b"_SOURCE") || name.ends_with(b"_BITS"))
        }
        _ => false,
    })
}
