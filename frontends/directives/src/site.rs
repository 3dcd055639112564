//! Where a directive stands: which variables its names mean, and which statement follows it.

use crate::Parsed;
use crate::words::nearest;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::collections::HashMap;

/// A unit, indexed for look-ups.
pub struct Unit<'p> {
    pub program: &'p Program,
    by_name: HashMap<&'p str, Vec<&'p Var>>,
    /// Each file's procedures, in the order of their bodies' ends.
    procs: HashMap<FileId, Vec<(u32, &'p Proc)>>,
}

impl<'p> Unit<'p> {
    pub fn new(program: &'p Program) -> Self {
        let by_name = program.vars.values().into_group_map_by(|var| var.name.as_str());
        let bodies = program.procs.values().filter_map(|proc| Some((proc.body.span?, proc)));
        let bodies = bodies.sorted_by_key(|(span, _)| span.end).map(|(span, it)| (span.file, (span.end, it)));
        Self { program, by_name, procs: bodies.into_group_map() }
    }

    /// The procedure that holds a byte, or whose text includes the byte's file.
    fn proc_at(&self, file: &SourceFile, offset: u32) -> Option<&'p Proc> {
        let all = self.procs.get(&file.id).map_or(&[][..], Vec::as_slice);
        let next = all.get(all.partition_point(|(end, _)| *end < offset)).map(|(_, proc)| *proc);
        let holds = |proc: &&Proc| {
            // A Fortran main program needs no first line.
            let is_unnamed = proc.flags.main && proc.language.is_fortran() && file.build.provides.is_empty();
            let head = if proc.language.is_fortran() {
                proc.imports_at
            } else {
                proc.body.span.map_or(0, |it| it.start)
            };
            is_unnamed || head <= offset
        };
        let includer = || file.included_at.and_then(|at| self.proc_at(&self.program[at.file], at.start));
        next.filter(holds).or_else(includer)
    }
}

#[derive(Clone, Copy)]
pub struct Site<'p> {
    pub unit: &'p Unit<'p>,
    pub file: &'p SourceFile,
    pub line: &'p DirectiveLine,
    pub proc: Option<&'p Proc>,
}

impl<'p> Site<'p> {
    pub fn new(unit: &'p Unit<'p>, file: &'p SourceFile, line: &'p DirectiveLine) -> Self {
        Self { unit, file, line, proc: unit.proc_at(file, line.start) }
    }

    pub fn error(&self, message: String) -> SourceError {
        SourceError { path: self.file.path.clone(), line: self.line.line, column: self.line.column, message }
    }

    /// A name as the IR spells it.
    pub fn normalized(&self, name: &str) -> String {
        if self.file.language.is_fortran() { name.to_lowercase() } else { name.into() }
    }

    pub fn variable(&self, name: &str) -> Parsed<&'p Var> {
        let (program, wanted) = (self.unit.program, self.normalized(name));
        let named = self.unit.by_name.get(wanted.as_str()).into_iter().flatten().copied();
        let imports = self.proc.into_iter().flat_map(|proc| &proc.imports);
        let imported = imports.filter(|(_, local)| **local == wanted).map(|(var, _)| (&program[*var], true));
        let declared = named.filter(|var| var.owner.is_none() || var.owner == self.proc_id());
        // Blocks can each declare the name, so one that the next statement uses comes first.
        let likelihood = |(var, is_in_scope): &(&Var, bool)| {
            let is_used = self.next_statement().is_some_and(|stmt| mentions(stmt, var.id));
            let (is_local, is_near) = (var.owner == self.proc_id(), var.location.file == self.file.id);
            let distance = std::cmp::Reverse(var.location.line.abs_diff(self.line.line));
            (!var.flags.generated, is_used, is_local, *is_in_scope, is_near, distance)
        };
        let best = declared.map(|var| (var, false)).chain(imported).max_by_key(likelihood);
        best.map(|(var, _)| var).ok_or_else(|| {
            let visible =
                program.vars.values().filter(|it| it.owner.is_none_or(|it| Some(it) == self.proc_id()));
            let hint = nearest(&wanted, visible.map(|it| it.name.as_str()));
            let hint = hint.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            format!("there is no variable `{name}` here{hint}")
        })
    }

    pub fn proc_id(&self) -> Option<ProcId> {
        self.proc.map(|proc| proc.id)
    }

    /// An array, checked against the number of subscripts that the directive gives it.
    pub fn array(&self, name: &str, subscripts: usize) -> Parsed<&'p Var> {
        let var = self.variable(name)?;
        match rank(&var.ty) {
            0 => Err(format!("`{name}` is not an array")),
            rank if rank == subscripts => Ok(var),
            rank => Err(format!("`{name}` has rank {rank}, and the directive gives it rank {subscripts}")),
        }
    }

    /// The statement after the directive in its block, labels aside.
    pub fn next_statement(&self) -> Option<&'p Stmt> {
        let mut block = &self.proc?.body;
        loop {
            let is_past = |stmt: &Stmt| stmt.span().is_none_or(|it| it.end <= self.line.start);
            let mut later = block.stmts[block.stmts.partition_point(is_past)..].iter();
            let stmt = later.find(|stmt| !matches!(stmt.kind, StmtKind::Label(_)))?;
            let span = stmt.span().filter(|span| span.file == self.file.id)?;
            if span.start >= self.line.end {
                return Some(stmt);
            }
            let reaches = |inner: &&Block| inner.span.is_some_and(|it| it.end >= self.line.end);
            block = stmt.blocks().into_iter().find(reaches)?;
        }
    }

    pub fn next_loop(&self) -> Parsed<&'p Stmt> {
        let mut stmt = self.next_statement();
        // A macro may expand to a loop.
        while let Some(StmtKind::Group(group)) = stmt.map(|it| &it.kind) {
            stmt = group.stmts.iter().filter(|it| it.loop_facts().is_some()).exactly_one().ok();
        }
        stmt.filter(|it| it.loop_facts().is_some()).ok_or("a loop must follow this directive".into())
    }
}

/// The number of subscripts that lead to an element, through pointers too.
pub fn rank(ty: &Type) -> usize {
    match ty {
        Type::Array { element, dims, .. } => dims.len() + rank(element),
        Type::Pointer { kind, target } => usize::from(*kind == PointerKind::Address) + rank(target),
        _ => 0,
    }
}

fn mentions(stmt: &Stmt, var: VarId) -> bool {
    stmt.any(&mut |inner| {
        matches!(&inner.kind, StmtKind::For(it) if it.index == var) || inner.any_part(&mut |it| it.names(var))
    })
}
