//! What the printer asks of a program. IR may be written by hand, so nothing here is taken on trust.

use pcc_dialects::ir::*;

pub fn error_at(program: &Program, location: Location, message: impl Into<String>) -> SourceError {
    let path = program.files.get(&location.file).map_or(location.file.to_string(), |file| file.path.clone());
    SourceError { path, line: location.line, column: location.column, message: message.into() }
}

/// Checks that every procedure has a source file, and every offset lies within its file.
pub fn printable(program: &Program) -> Result<(), SourceError> {
    let nowhere = |file| Location { file, line: 0, column: 0 };
    let no_source = "cannot print source: the IR does not hold the file that it was read from";
    if let Some(proc) = program.procs.values().next().filter(|_| program.files.is_empty()) {
        return Err(error_at(program, proc.location, no_source));
    }
    for file in program.files.values() {
        let mut includers =
            std::iter::successors(Some(file), |file| program.files.get(&file.included_at?.file));
        let has_unit = includers.by_ref().take(program.files.len()).any(|file| file.included_at.is_none());
        if !has_unit || file.included_at.is_some_and(|span| !is_held(program, span, &[])) {
            return Err(error_at(program, nowhere(file.id), "no unit of the IR includes this file"));
        }
    }
    for proc in program.procs.values() {
        let offsets = [proc.imports_at, proc.declarations_at, proc.body.tail];
        if proc.body.span.is_some_and(|span| !is_held(program, span, &offsets))
            || (proc.body.span.is_none() && !proc.flags.frozen && !proc.body.stmts.is_empty())
        {
            return Err(error_at(program, proc.location, no_source));
        }
        let mut first_fault = None;
        proc.body.walk(&mut |stmt| {
            first_fault = first_fault.or_else(|| Some((stmt.location, fault(program, stmt)?)));
        });
        if let Some((location, message)) = first_fault {
            return Err(error_at(program, location, message));
        }
    }
    Ok(())
}

fn fault(program: &Program, stmt: &Stmt) -> Option<&'static str> {
    if matches!(stmt.kind, StmtKind::Dist(_) | StmtKind::Mpi(_)) {
        return Some("cannot print `dist` and `mpi` operations: lower them to calls of the runtime first");
    }
    if matches!(stmt.kind, StmtKind::Task(_)) {
        return Some("cannot print `task` operations: lower them first");
    }
    let own = stmt.origin.map(|origin| (origin.span, origin.lead));
    let blocks = stmt.blocks().into_iter().filter_map(|block| Some((block.span?, block.tail)));
    let mut spans = own.into_iter().chain(blocks);
    spans
        .any(|(span, offset)| !is_held(program, span, &[offset]))
        .then_some("a span lies outside its source file")
}

fn is_held(program: &Program, span: Span, offsets: &[u32]) -> bool {
    let within =
        |file: &SourceFile| offsets.iter().chain([&span.end]).all(|&at| at as usize <= file.bytes.len());
    span.start <= span.end && program.files.get(&span.file).is_some_and(within)
}
