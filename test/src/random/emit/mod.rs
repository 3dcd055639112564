//! Writes programs as one source file.

mod c;
mod fortran;

use super::model::*;
use std::collections::HashSet;

pub fn source(programs: &[Program], language: Language) -> String {
    match language {
        Language::C => c::source(programs),
        Language::Free | Language::Fixed => fortran::source(programs, language == Language::Fixed),
    }
}

/// Source text in the making.
#[derive(Default)]
struct Text {
    /// Each line's statement label, depth and text.
    lines: Vec<(Option<u32>, usize, String)>,
    depth: usize,
    /// The labels of the loops around the current statement.
    loops: Vec<u32>,
    /// The statement labels that a jump has named.
    targets: HashSet<u32>,
}

impl Text {
    fn line(&mut self, text: impl Into<String>) {
        self.lines.push((None, self.depth, text.into()));
    }

    fn open(&mut self, text: impl Into<String>) {
        self.line(text);
        self.depth += 1;
    }

    fn close(&mut self, text: impl Into<String>) {
        self.depth -= 1;
        self.line(text);
    }

    /// Ends a block and starts the next.
    fn reopen(&mut self, text: &str) {
        self.close(text);
        self.depth += 1;
    }

    /// The label that a jump goes to, or `None` if the language's own word for it shall be used.
    fn goto(&mut self, label: u32, target: u32) -> Option<u32> {
        let is_plain = self.loops.last() == Some(&label) && !label.is_multiple_of(3);
        (!is_plain).then(|| {
            self.targets.insert(target);
            target
        })
    }
}

/// The statement labels at the end of a loop's body, and after the loop.
fn cycle_label(label: u32) -> u32 {
    10 * label
}

fn exit_label(label: u32) -> u32 {
    10 * label + 1
}

/// How tightly an operator binds.
fn precedence(op: Op) -> u8 {
    match op {
        Op::Or => 1,
        Op::And => 2,
        Op::Less | Op::AtMost | Op::Greater | Op::AtLeast | Op::Equal | Op::Unequal => 3,
        Op::Add | Op::Sub => 4,
        Op::Mul | Op::Div | Op::Mod => 5,
        _ => 6,
    }
}

/// How a language writes an operator.
enum Spelling {
    Infix(&'static str),
    Function(&'static str),
}

fn binary(
    op: Op,
    operands: &[Expr; 2],
    spell: impl Fn(Op) -> Spelling,
    show: impl Fn(&Expr) -> String,
) -> String {
    let operand = |expr: &Expr, least: u8| match expr {
        Expr::Binary(inner, _)
            if matches!(spell(*inner), Spelling::Infix(_)) && precedence(*inner) < least =>
        {
            format!("({})", show(expr))
        }
        Expr::Literal(..0, _) => format!("({})", show(expr)),
        _ => show(expr),
    };
    let [left, right] = operands;
    match spell(op) {
        Spelling::Infix(sign) => {
            format!("{} {sign} {}", operand(left, precedence(op)), operand(right, precedence(op) + 1))
        }
        Spelling::Function(name) => format!("{name}({}, {})", show(left), show(right)),
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// The structure or COMMON block that a member is in: its program's.
fn block_of(member: &Variable) -> String {
    format!("all{}", &member.name[member.name.rfind('_').unwrap_or_default()..])
}
