//! Conditionals that cut across the structure of statements.
//!
//! ```c
//! #ifdef REVERSE
//!     for (i = n - 1; i >= 0; i--) {
//! #else
//!     for (i = 0; i < n; i++) {
//! #endif
//! ```
//!
//! To print this header anew would drop two of the directives and keep the third. So such a conditional is
//! resolved in the text that the module holds: its directives and dead branches become blank lines. One that
//! lies between the statements of one block, or within one piece of a statement, stays.

use crate::text::{DirectiveKind, FileText};
use itertools::Itertools;
use pcc_dialects::ir::{Block, FileId, Program};

/// A stretch of text that the printer keeps or replaces as a whole, named by where it starts.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    FileScope,
    BetweenStatements(u32),
    WithinStatement(u32),
}

pub fn resolve_cutting(program: &mut Program, file: FileId, text: &FileText) {
    let mut regions = vec![Region::FileScope; text.directives.len()];
    for body in program.procs.values().map(|proc| &proc.body) {
        let Some(span) = body.span.filter(|span| span.file == file) else { continue };
        for index in text.directives_in(&(span.start..span.end)) {
            regions[index] = region(body, span.start, text.directives[index].bytes.start);
        }
    }
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (index, directive) in text.directives.iter().enumerate().filter(|(_, it)| it.is_conditional()) {
        if directive.kind == DirectiveKind::If {
            open.push(Vec::new());
        }
        open.last_mut().into_iter().for_each(|group| group.push(index));
        if let Some(group) = open.pop_if(|_| directive.kind == DirectiveKind::Endif)
            && !group.iter().map(|&member| regions[member]).all_equal()
        {
            for member in group {
                text.erase(&text.directives[member], &mut program.files[&file].bytes, 0);
            }
        }
    }
}

/// The region that holds `offset`, in a block whose text starts at `start`.
fn region(block: &Block, start: u32, offset: u32) -> Region {
    let next = block.stmts.partition_point(|stmt| stmt.origin.is_some_and(|it| it.span.end <= offset));
    let holder = block.stmts.get(next).and_then(|stmt| Some((stmt, stmt.origin?.span.start)));
    let Some((stmt, mut piece)) = holder.filter(|&(_, start)| start <= offset) else {
        return Region::BetweenStatements(start);
    };
    for (inner, span) in stmt.blocks().into_iter().filter_map(|inner| Some((inner, inner.span?))) {
        if span.end <= offset {
            piece = span.end;
        } else if span.start <= offset {
            return region(inner, span.start, offset);
        }
    }
    Region::WithinStatement(piece)
}
