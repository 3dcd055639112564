//! What the two languages hand to the splicer, and what they share in spelling it.

use crate::text::is_word;
use pcc_dialects::ir::*;

/// Why an operation cannot be spelled.
pub type Spelling<T = Vec<u8>> = Result<T, String>;

/// A part of a statement that is printed from its operations.
pub enum Piece<'a> {
    /// A line that does something, and where it came from.
    Action(Vec<u8>, Location),
    /// A line that only opens or closes a block.
    Delimiter(Vec<u8>),
    /// A line that is neither wrapped nor put in capitals.
    Comment(Vec<u8>),
    /// The first lines of the block that follows.
    Declarations(Vec<Vec<u8>>),
    Indented(&'a Block),
    Level(&'a Block),
}

impl Piece<'_> {
    pub fn delimiter(text: impl AsRef<[u8]>) -> Self {
        Self::Delimiter(text.as_ref().to_vec())
    }
}

/// An IF with all its ELSE IFs.
pub struct Chain<'a> {
    pub branches: Vec<(&'a Expr, &'a Block, Location)>,
    pub otherwise: Option<&'a Block>,
}

impl<'a> Chain<'a> {
    pub fn of(mut stmt: &'a Stmt) -> Self {
        let mut chain = Self { branches: Vec::new(), otherwise: None };
        while let StmtKind::If { condition, then, otherwise } = &stmt.kind {
            chain.branches.push((condition, then, stmt.location));
            match otherwise.stmts.as_slice() {
                [next @ Stmt { kind: StmtKind::If { .. }, .. }] if otherwise.bare => stmt = next,
                stmts => {
                    chain.otherwise = (!stmts.is_empty()).then_some(otherwise);
                    break;
                }
            }
        }
        chain
    }
}

/// The text of an expression, and how tightly it binds.
pub struct Term<P> {
    pub text: Vec<u8>,
    pub binds: P,
}

impl<P: Ord> Term<P> {
    pub fn new(text: Vec<u8>, binds: P) -> Self {
        Self { text, binds }
    }

    /// The text for a place that needs this much binding.
    pub fn at(self, needed: P) -> Vec<u8> {
        if self.binds < needed { text!["(", self.text, ")"] } else { self.text }
    }
}

/// Whether unmodelled text is certainly one operand: a name, a bracketed group, or a name and a group.
pub fn is_one_operand(text: &[u8], language: Language) -> bool {
    let name = text.iter().take_while(|&&byte| is_word(byte)).count();
    let mut depth = 0_usize;
    crate::text::outside_literals(text, language).into_iter().filter(|&at| at >= name).all(|at| {
        match text[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > 0 || (at + 1 == text.len() && b")]}".contains(&text[at]))
    })
}

pub fn list(items: impl IntoIterator<Item = Spelling>) -> Spelling {
    Ok(items.into_iter().collect::<Spelling<Vec<_>>>()?.join(&b", "[..]))
}

/// The value of a constant that is written as digits.
pub fn digits(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Int(value) => Some(*value),
        ExprKind::Convert { value, cast: None } if value.ty.is_integer() => digits(value),
        _ => None,
    }
}

/// A small integer that is handed to the runtime, which takes integers of any size.
pub fn plain_argument(callee: &Callee, arg: &Arg) -> Option<Vec<u8>> {
    match (callee, &arg.value) {
        (Callee::Runtime(_), Operand::Value(Expr { kind: ExprKind::Int(value), ty })) if ty.is_integer() => {
            (value.unsigned_abs() <= i32::MAX as u64).then(|| text![value.to_string()])
        }
        _ => None,
    }
}
