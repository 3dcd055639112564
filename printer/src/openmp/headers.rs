//! Whether the text of a C loop's header can follow a directive.
//!
//! OpenMP's compilers match that text against a few patterns, which parentheses, casts and macros can spoil:
//! `for ((i) = 0; (i < n); i = 1 + i)` is a counted loop, and none of them.

use super::applies_to_loop;
use crate::text::{Source, is_word, words};
use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The loops of the source that a statement's directive applies to.
pub fn directed_loops(stmt: &Stmt) -> Vec<Span> {
    let Some(op) = stmt.as_omp().filter(|op| applies_to_loop(op.construct)) else { return Vec::new() };
    let collapsed =
        op.clauses.iter().find_map(|it| if let Clause::Collapse(loops) = it { Some(*loops) } else { None });
    let nest = std::iter::successors(op.body.stmts.first(), |outer| outer.blocks().pop()?.stmts.first());
    nest.take(collapsed.unwrap_or(1) as usize).filter_map(Stmt::span).collect()
}

/// Whether a loop is Fortran, or is written as `for (... i = a; i < b; i++)` or with another plain test and step.
pub fn is_canonical(program: &Program, source: &Source, stmt: &Stmt) -> bool {
    let (StmtKind::For(counted), Some(span), Language::C) = (&stmt.kind, stmt.span(), source.language())
    else {
        return true;
    };
    let index = program[counted.index].name;
    let Some([start, test, step]) = parts(&source.mask[span.start as usize..span.end as usize]) else {
        return false;
    };
    let is_index = |text: &[u8]| text.trim_ascii() == index.as_bytes();
    let goes_on_with = |text: &[u8], operators: &[&str]| {
        let rest = text.trim_ascii_start().strip_prefix(index.as_bytes()).map(<[u8]>::trim_ascii_start);
        rest.is_some_and(|rest| operators.iter().any(|it| rest.starts_with_str(it)))
    };
    let target = start.split_once_str("=").map_or(start, |(target, _)| target);
    // A pragma for the loop inside would part two that are collapsed.
    let header =
        &source.mask[span.start as usize..counted.body.span.map_or(span.end, |it| it.start) as usize];
    !words(header).any(|(_, word)| word == b"pragma" || word == b"_Pragma")
        && target.iter().all(|&byte| is_word(byte) || byte.is_ascii_whitespace() || byte == b'*')
        && target.trim_ascii_end().ends_with_str(index.as_bytes())
        && goes_on_with(test, &["<", ">"])
        && (goes_on_with(step, &["++", "--", "+=", "-="])
            || ["++", "--"]
                .iter()
                .any(|it| step.trim_ascii_start().strip_prefix(it.as_bytes()).is_some_and(is_index)))
}

/// The three parts of a header. The last is cut short at its first closing bracket.
fn parts(code: &[u8]) -> Option<[&[u8]; 3]> {
    let inside = code.strip_prefix(b"for")?.trim_ascii_start().strip_prefix(b"(")?;
    let [start, test, rest] = inside.splitn_str(3, ";").collect_array()?;
    Some([start, test, rest.split_once_str(")")?.0])
}
