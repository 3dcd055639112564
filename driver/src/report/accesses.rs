//! Finds the text of a dependence's accesses, such as `a(i - 1)`. The IR has places for statements only.

use pcc_dialects::ir::{Endpoint, ExprKind, Location, Node, ProcId, Program, Stmt, StmtKind};
use serde::Serialize;
use std::collections::HashMap;
use std::ops::Range;

/// Some text within one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Excerpt<'a> {
    pub file: &'a str,
    pub line: u32,
    /// In bytes, as is the length.
    pub column: u32,
    pub length: u32,
    pub text: String,
}

pub struct Statements<'a> {
    program: &'a Program,
    by_place: HashMap<Location, (ProcId, &'a Stmt)>,
}

impl<'a> Statements<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut by_place = HashMap::new();
        for proc in program.procs.values() {
            proc.body.walk(&mut |stmt| {
                if stmt.origin.is_some() {
                    by_place.insert(stmt.location, (proc.id, stmt));
                }
            });
        }
        Self { program, by_place }
    }

    /// The line on which the statement at a place ends.
    pub fn last_line(&self, at: Location) -> u32 {
        let text = || {
            let span = self.by_place.get(&at)?.1.origin?.span;
            self.program.files.get(&span.file)?.bytes.get(span.start as usize..span.end as usize)
        };
        at.line + line_breaks(text().unwrap_or_default())
    }

    /// What the procedure at `at` calls the variable that is assigned at `write`, if that is in it too. In a
    /// callee, an array does not have the name that the loop knows it by.
    pub fn name_of_target(&self, write: Location, at: Location) -> Option<&'a str> {
        let ((writer, stmt), (proc, _)) = (self.by_place.get(&write)?, self.by_place.get(&at)?);
        let StmtKind::Assign(assign) = &stmt.kind else { return None };
        let mut is_only_write = writer == proc;
        stmt.walk_nodes(&mut |node| {
            if let Node::Expr(expr) = node {
                is_only_write &= !matches!(expr.kind, ExprKind::Assign { .. } | ExprKind::Opaque(_));
            }
        });
        let var = assign.target.variable().filter(|_| is_only_write)?;
        Some(self.program.name_in(self.program.procs.get(proc)?, var)?.as_str())
    }

    /// The access, or where the text does not tell which one is meant, the first line of its statement.
    pub fn find(&self, end: Endpoint, name: &str, writes: bool) -> Option<Excerpt<'a>> {
        let (_, stmt) = self.by_place.get(&end.at)?;
        let span = stmt.origin?.span;
        let file = self.program.files.get(&span.file)?;
        let bodies = stmt.blocks().into_iter().filter_map(|block| block.span).map(|body| body.start);
        let own_end = bodies.filter(|start| *start > span.start).min().unwrap_or(span.end).min(span.end);
        let text = file.bytes.get(span.start as usize..own_end as usize)?;

        let mentions = mentions(text, name, file.language.is_fortran());
        let assigns = matches!(stmt.kind, StmtKind::Assign(_) | StmtKind::Group(_) | StmtKind::For(_));
        let range = choose(text, &mentions, assigns, end, writes).unwrap_or(0..text.len());
        let found = text[range.clone()].split(|&byte| byte == b'\n').next()?.trim_ascii_end();
        let before = &file.bytes[..span.start as usize + range.start];
        Some(Excerpt {
            file: &file.path,
            line: end.at.line + line_breaks(&text[..range.start]),
            column: 1 + before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u32,
            length: found.len() as u32,
            text: String::from_utf8_lossy(found).into(),
        })
    }
}

fn line_breaks(text: &[u8]) -> u32 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u32
}

fn choose(
    text: &[u8],
    mentions: &[Range<usize>],
    assigns: bool,
    end: Endpoint,
    writes: bool,
) -> Option<Range<usize>> {
    if let [only] = mentions {
        return Some(only.clone());
    }
    let target = mentions.first().filter(|first| assigns && first.start == 0);
    if writes || end.among == 0 {
        return target.filter(|_| end.among <= 1).cloned();
    }
    // The analysis counts equal reads once, and leaves out the one that an update makes of its target.
    let spelling = |range: &Range<usize>| {
        text[range.clone()].iter().filter(|it| !it.is_ascii_whitespace()).map(u8::to_ascii_lowercase)
    };
    let mut reads: Vec<&Range<usize>> = Vec::new();
    for mention in &mentions[usize::from(target.is_some())..] {
        if !reads.iter().any(|read| spelling(read).eq(spelling(mention))) {
            reads.push(mention);
        }
    }
    if let Some(target) = target.filter(|_| reads.len() > end.among as usize) {
        reads.retain(|read| spelling(read).ne(spelling(target)));
    }
    let read = reads.get(end.position as usize).filter(|_| reads.len() == end.among as usize)?;
    Some((*read).clone())
}

/// Each use of a name, with the subscripts that follow it. For `grid.u` those are the uses of `grid`.
fn mentions(text: &[u8], name: &str, is_fortran: bool) -> Vec<Range<usize>> {
    let name = name.split('.').next().unwrap_or(name).as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut found, mut start) = (Vec::new(), 0);
    for word in text.chunk_by(|one, next| is_letter(one) && is_letter(next)) {
        if word == name || (is_fortran && word.eq_ignore_ascii_case(name)) {
            found.push(start..start + word.len() + selectors(&text[start + word.len()..], is_fortran));
        }
        start += word.len();
    }
    found
}

/// The length of the subscripts and members that the text starts with.
fn selectors(text: &[u8], is_fortran: bool) -> usize {
    let (open, close) = if is_fortran { (b'(', b')') } else { (b'[', b']') };
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate() {
        let is_member = match is_fortran {
            true => byte == b'%',
            false => byte == b'.' || text[at..].starts_with(b"->") || text[..=at].ends_with(b"->"),
        };
        match byte {
            _ if byte == open => depth += 1,
            _ if byte == close && depth > 0 => depth -= 1,
            _ if depth > 0 || is_member || byte.is_ascii_alphanumeric() || byte == b'_' => {}
            _ => return at,
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use pcc_dialects::ir::FileId;

    fn read(text: &str, position: u32, among: u32) -> Option<&str> {
        let end = Endpoint { at: Location { file: FileId::new("f"), line: 1, column: 1 }, position, among };
        let mentions = mentions(text.as_bytes(), "a", text.contains('('));
        choose(text.as_bytes(), &mentions, true, end, false).map(|range| &text[range])
    }

    #[test]
    fn a_read_is_found_by_its_position() {
        assert_eq!(read("a(i) = A(i-1)*a(i - 1) + aa(i) + a(k(i))", 1, 2), Some("a(k(i))"));
        assert_eq!(read("a[i].x = a[i-1]->y - a[i].x", 0, 1), Some("a[i-1]->y"));
        assert_eq!(read("a[i] += a[i - 1]", 0, 0), Some("a[i]"));
    }

    #[test]
    fn a_doubt_names_no_read() {
        assert_eq!(read("a(i) = a(i-1) + a(i+1)", 0, 1), None);
    }
}
