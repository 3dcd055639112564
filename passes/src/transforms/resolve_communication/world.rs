//! Whether a program can meet the outside world without the runtime, which intercepts C's library.

use super::Joins;
use super::obstacles::{Obstacles, Why};
use crate::analysis::Analysis;
use crate::analysis::library::Kind;
use crate::distribution::as_mpi;
use crate::fusion::joined;
use bstr::ByteSlice;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// C's functions that have a twin in the support code, in which rank 0 acts for all.
pub const SHARED: [&str; 17] = [
    "scanf",
    "fscanf",
    "fgets",
    "fread",
    "fopen",
    "fclose",
    "feof",
    "ferror",
    "ftell",
    "fseek",
    "remove",
    "rename",
    "system",
    "time",
    "clock",
    "clock_gettime",
    "gettimeofday",
];

/// Those that every rank may call, as its streams lead nowhere.
const HARMLESS: [&str; 9] =
    ["fflush", "perror", "rewind", "clearerr", "setbuf", "setvbuf", "setlinebuf", "sleep", "usleep"];

/// Flags under which the support code means something else, or does not compile.
const ODD_FLAGS: [&str; 12] = [
    "-fdefault-",
    "-freal-",
    "-finteger-",
    "-ff2c",
    "-ffpe-trap",
    "-std=f",
    "-ansi",
    "-std=c89",
    "-std=c90",
    "-std=gnu89",
    "-std=gnu90",
    "-m32",
];

pub(super) fn check<'p>(
    an: &Analysis<'p>,
    main: &Proc,
    procs: &[&'p Proc],
    joins: Joins,
    obstacles: &mut Obstacles,
) {
    if let Some(cause) = unfit_source(an) {
        obstacles.refuse_all(Why::RuntimeService, &cause, main.location);
    }
    if main.body.stmts.iter().any(|it| matches!(as_mpi(it), Some(MpiOp::Init { alone: Some(_) }))) {
        if procs.iter().any(|it| it.body.any(&mut |it| matches!(it.kind, StmtKind::Dist(_)))) {
            obstacles.refuse_all(Why::RuntimeService, "rank 0 runs divided loops alone", main.location);
        }
        return;
    }
    let running: FxHashSet<ProcId> = procs.iter().map(|proc| proc.id).collect();
    for (callee, site) in an.calls.external.iter().filter(|(_, site)| running.contains(&site.caller.id)) {
        let (name, kind) = (callee.0.as_str(), an.library.get(*callee).map(|it| it.kind));
        let call = site.call.filter(|call| is_editable(site.caller, site.stmt, call));
        let is_served = match (kind, main.language) {
            (Some(Kind::Pure | Kind::State | Kind::Seed), _) => true,
            _ if site.caller.language.is_fortran() != main.language.is_fortran() => false,
            (Some(Kind::Output | Kind::Exits), Language::C) => true,
            (_, Language::C) => {
                HARMLESS.contains(&name) || (SHARED.contains(&name) && call.is_some_and(has_plain_format))
            }
            // Fortran's intrinsics have been moved to rank 0 already.
            _ => name.starts_with("intrinsic.") && call.is_some(),
        };
        if !is_served {
            let cause = format!("rank 0 must call `{}` for all", name.trim_start_matches("intrinsic."));
            obstacles.need_service(&cause, site.stmt.location);
        }
    }
    procs.iter().for_each(|proc| check_block(main, proc, &proc.body, joins, obstacles));
}

fn check_block(main: &Proc, proc: &Proc, block: &Block, joins: Joins, obstacles: &mut Obstacles) {
    let is_foreign = proc.language.is_fortran() != main.language.is_fortran();
    for stmt in &block.stmts {
        let cause = match &stmt.kind {
            StmtKind::Mpi(_) if is_foreign => Some("code in both C and Fortran does input or output"),
            StmtKind::Dist(_) | StmtKind::Mpi(_) => continue,
            StmtKind::Stop { .. } if proc.flags.frozen || is_foreign => {
                Some("a STOP cannot be left to rank 0")
            }
            StmtKind::Opaque(it) if it.jumps && proc.language.is_fortran() => {
                Some("code that is not modelled may stop")
            }
            StmtKind::Io(io) if !io.is_internal() && (is_foreign || !writes_to_standard_output(io)) => {
                Some("every rank runs this output statement")
            }
            _ if joined(stmt).is_some() => {
                let lacks_twin =
                    |callee: &Callee| matches!(callee, Callee::Runtime(name) if twin_of_test(name).is_none());
                (joins == Joins::Taken && has_call(stmt, lacks_twin))
                    .then_some("the runtime must test whether loops can be fused")
            }
            _ => calls_runtime(stmt).then_some("a statement asks for a size that the runtime knows"),
        };
        cause.inspect(|cause| obstacles.need_service(cause, stmt.location));
        stmt.blocks().into_iter().for_each(|inner| check_block(main, proc, inner, joins, obstacles));
    }
}

fn writes_to_standard_output(io: &Io) -> bool {
    match io.specifier("unit") {
        Some(Specifier::In(unit)) => crate::analysis::control::constant(unit) == Some(6),
        unit => unit == Some(&Specifier::Star),
    }
}

/// Whether a statement itself makes a call that passes a test.
pub fn has_call(stmt: &Stmt, test: impl Fn(&Callee) -> bool) -> bool {
    stmt.any_node(
        &mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Call(it), .. }) if test(&it.callee)),
    )
}

/// The support routine for one of the runtime's tests of whether to run a joined partition.
pub fn twin_of_test(name: &str) -> Option<&str> {
    name.strip_prefix("pcc_").filter(|it| ["in_slabs", "everywhere"].contains(it))
}

pub fn calls_runtime(stmt: &Stmt) -> bool {
    has_call(stmt, |callee| matches!(callee, Callee::Runtime(_)))
}

/// Whether a direct call would be printed from its operations if it were changed.
pub fn is_editable(proc: &Proc, stmt: &Stmt, call: &Call) -> bool {
    let mut is_hidden = matches!(stmt.kind, StmtKind::Opaque(_));
    stmt.walk_nodes(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Named { .. } | ExprKind::Opaque(_), .. }) = node {
            is_hidden |= node.any(
                &mut |inner| matches!(inner, Node::Expr(Expr { kind: ExprKind::Call(it), .. }) if std::ptr::eq(&**it, call)),
            );
        }
    });
    !is_hidden && !proc.flags.frozen && matches!(call.callee, Callee::Direct(..))
}

/// Whether the support code can tell what a call of `scanf` stores. Any other call passes.
fn has_plain_format(call: &Call) -> bool {
    let position = match call.callee {
        Callee::Direct(id, _) if id.0 == "scanf" => 0,
        Callee::Direct(id, _) if id.0 == "fscanf" => 1,
        _ => return true,
    };
    let mut format = None;
    if let Some(Arg { value: Operand::Value(value), .. }) = call.args.get(position) {
        let is_computed = Node::Expr(value).any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Literal(text), .. }) => format.replace(text).is_some(),
            Node::Place(place) => place.as_var().is_some(),
            Node::Expr(_) => false,
        });
        format = format.filter(|text| !is_computed && text.starts_with(b"\"") && text.ends_with(b"\""));
    }
    let is_plain = |field: &[u8]| {
        let letters = field.trim_start_with(|it| it.is_ascii_digit() || it == '*');
        let conversion = letters.trim_start_with(|it| "hlLjzt".contains(it));
        match conversion.first() {
            Some(b's' | b'c') => conversion.len() == letters.len(),
            Some(b'[') => {
                conversion.len() == letters.len() && conversion.iter().skip(2).any(|it| *it == b']')
            }
            Some(letter) => b"diouxXnaefgAEFG".contains(letter),
            None => false,
        }
    };
    format.is_some_and(|text| text.replace("%%", "").split_str("%").skip(1).all(is_plain))
}

/// Why the support code cannot be put above this source.
fn unfit_source(an: &Analysis) -> Option<String> {
    let files = || an.program.files.values();
    let mut flags = files().flat_map(|file| &file.build.flags);
    if let Some(flag) = flags.find(|flag| ODD_FLAGS.iter().any(|odd| flag.starts_with(odd))) {
        return Some(format!("plain MPI source cannot be built with {flag}"));
    }
    let is_c = |at: Location| an.program.files.get(&at.file).is_some_and(|file| file.language == Language::C);
    // Fortran renames what it imports, and C cannot.
    let all = an.program.vars.values().map(|it| (it.name, it.location));
    let mut all = all.chain(an.program.procs.values().map(|it| (it.name, it.location)));
    let is_taken = |file: &SourceFile| {
        file.bytes.contains_str("define spmd_") || file.build.provides.iter().any(|it| it == SUPPORT_MODULE)
    };
    (all.any(|(name, at)| name.starts_with("spmd_") && is_c(at)) || files().any(is_taken))
        .then(|| "it has names that start with `spmd_`, as those of plain MPI source do".into())
}
