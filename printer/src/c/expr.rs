//! Spells expressions in C, with the parentheses that they were written with and those that they need.

use crate::names::Names;
use crate::syntax::{self, Spelling, is_one_operand, list, plain_argument};
use crate::text::c_string;
use pcc_dialects::ir::*;

pub struct Speller<'a>(pub &'a Names<'a>);

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Comma,
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

type Term = syntax::Term<Binding>;

/// An operator's symbol, its binding, and the binding that its right operand needs.
fn operator(op: BinaryOp) -> Spelling<(&'static str, Binding, Binding)> {
    use Binding::*;
    Ok(match op {
        BinaryOp::Comma => (",", Comma, Assignment),
        BinaryOp::Or => ("||", Or, And),
        BinaryOp::And => ("&&", And, BitOr),
        BinaryOp::BitOr => ("|", BitOr, BitXor),
        BinaryOp::BitXor => ("^", BitXor, BitAnd),
        BinaryOp::BitAnd => ("&", BitAnd, Equality),
        BinaryOp::Eq => ("==", Equality, Relation),
        BinaryOp::Ne => ("!=", Equality, Relation),
        BinaryOp::Lt => ("<", Relation, Shift),
        BinaryOp::Le => ("<=", Relation, Shift),
        BinaryOp::Gt => (">", Relation, Shift),
        BinaryOp::Ge => (">=", Relation, Shift),
        BinaryOp::Shl => ("<<", Shift, Sum),
        BinaryOp::Shr => (">>", Shift, Sum),
        BinaryOp::Add => ("+", Sum, Product),
        BinaryOp::Sub => ("-", Sum, Product),
        BinaryOp::Mul => ("*", Product, Prefix),
        BinaryOp::Div => ("/", Product, Prefix),
        BinaryOp::Rem => ("%", Product, Prefix),
        _ => return Err(format!("C has no operator for `{op}`")),
    })
}

impl Speller<'_> {
    pub fn full(&self, expr: &Expr) -> Spelling {
        self.operand(expr, Binding::Comma)
    }

    pub fn operand(&self, expr: &Expr, needed: Binding) -> Spelling {
        Ok(self.expr(expr)?.at(needed))
    }

    fn expr(&self, expr: &Expr) -> Spelling<Term> {
        let primary = |text| Term::new(text, Binding::Postfix);
        Ok(match &expr.kind {
            ExprKind::Int(value) => integer(*value, &expr.ty),
            ExprKind::Literal(text) if text.starts_with(b"-") => Term::new(text.to_vec(), Binding::Prefix),
            ExprKind::Literal(text) => primary(text.to_vec()),
            ExprKind::Str(value) => primary(c_string(value)),
            ExprKind::Named { text, value } => {
                // A macro binds as loosely as what it expands to, and `sizeof x` as a prefix operator.
                let own = if is_one_operand(text, Language::C) { Binding::Postfix } else { Binding::Prefix };
                Term::new(text.to_vec(), self.expr(value).map_or(own, |value| value.binds.min(own)))
            }
            ExprKind::Load(place) => self.place(place)?,
            ExprKind::AddressOf(place) if decays(place, &expr.ty) => self.place(place)?,
            ExprKind::AddressOf(place) => prefixed("&", self.place(place)?),
            ExprKind::Procedure(_, name) => primary(text![name]),
            ExprKind::Unary(op, operand) => {
                let symbol = match op {
                    UnaryOp::Plus => "+",
                    UnaryOp::Neg => "-",
                    UnaryOp::Not => "!",
                    UnaryOp::BitNot => "~",
                };
                prefixed(symbol, self.expr(operand)?)
            }
            ExprKind::Binary(op, left, right) => binary(*op, self.expr(left)?, self.expr(right)?)?,
            ExprKind::Select(parts) => {
                let [condition, yes, no] = &**parts;
                conditional(
                    self.operand(condition, Binding::Or)?,
                    self.full(yes)?,
                    self.operand(no, Binding::Conditional)?,
                )
            }
            ExprKind::Convert { value, cast: None } => self.expr(value)?,
            ExprKind::Convert { value, cast: Some(ty) } => prefixed(text!["(", ty, ")"], self.expr(value)?),
            ExprKind::Paren(inner) => primary(text!["(", self.full(inner)?, ")"]),
            ExprKind::Call(call) => primary(self.call(call)?),
            ExprKind::Intrinsic(call) => return Err(format!("C has no intrinsic `{}`", call.name)),
            // C's own `sizeof` is unsigned.
            ExprKind::Inquiry(Inquiry::Bytes, place)
                if matches!(expr.ty, Type::Int { signed: false, .. }) =>
            {
                primary(text!["sizeof(", self.place(place)?.text, ")"])
            }
            ExprKind::Inquiry(inquiry, place) => self.inquiry(*inquiry, place)?,
            ExprKind::Assign { assign, postfix } => self.assign(assign, *postfix)?,
            ExprKind::Opaque(it) if is_one_operand(&it.text, Language::C) => primary(it.text.to_vec()),
            ExprKind::Opaque(it) => Term::new(it.text.to_vec(), Binding::Assignment),
        })
    }

    pub fn assign(&self, assign: &Assign, postfix: bool) -> Spelling<Term> {
        let target = self.place(&assign.target)?;
        let symbol = assign.op.map(operator).transpose()?.map_or("", |(symbol, ..)| symbol);
        if postfix {
            return Ok(Term::new(text![target.at(Binding::Postfix), symbol, symbol], Binding::Postfix));
        }
        let value = self.operand(&assign.value, Binding::Assignment)?;
        Ok(Term::new(text![target.at(Binding::Prefix), " ", symbol, "= ", value], Binding::Assignment))
    }

    fn call(&self, call: &Call) -> Spelling {
        let callee = match &call.callee {
            Callee::Direct(_, name) => text![name],
            Callee::Indirect(pointer) => self.operand(pointer, Binding::Postfix)?,
            Callee::Runtime(name) => text![self.0.runtime(name)],
        };
        let args = call.args.iter().map(|arg| match (plain_argument(&call.callee, arg), &arg.value) {
            (Some(plain), _) => Ok(plain),
            (None, Operand::Value(value)) => self.operand(value, Binding::Assignment),
            (None, Operand::Reference(place)) => Ok(self.place(place)?.at(Binding::Assignment)),
        });
        Ok(text![callee, "(", list(args)?, ")"])
    }

    fn inquiry(&self, inquiry: Inquiry, place: &Place) -> Spelling<Term> {
        let whole = self.place(place)?;
        let bytes = |text: &[u8]| text!["sizeof(", text, ")"];
        let signed = |text| Term::new(text!["(long)", text], Binding::Prefix);
        let element = text![Term::new(whole.text.clone(), whole.binds).at(Binding::Postfix), "[0]"];
        let extent = || signed(text!["(", bytes(&whole.text), " / ", bytes(&element), ")"]);
        match inquiry {
            Inquiry::Lower(_) => Ok(integer(0, &Type::I64)),
            Inquiry::Upper(_) => binary(BinaryOp::Sub, extent(), integer(1, &Type::I32)),
            Inquiry::Extent(_) => Ok(extent()),
            Inquiry::Stride(_) => Ok(signed(bytes(&element))),
            Inquiry::Bytes => Ok(signed(bytes(&whole.text))),
            Inquiry::Exists => binary(BinaryOp::Ne, whole, integer(0, &Type::I32)),
        }
    }

    fn place(&self, place: &Place) -> Spelling<Term> {
        let base = |place| Ok::<_, String>(self.place(place)?.at(Binding::Postfix));
        let text = match &place.kind {
            PlaceKind::Var(var) => text![self.0.var(*var)?],
            PlaceKind::Index(array, subscripts) => match subscripts.as_slice() {
                [Subscript::At(index)] => text![base(array)?, "[", self.full(index)?, "]"],
                _ => return Err("C has no array sections".to_owned()),
            },
            PlaceKind::Member(record, member) => match &record.kind {
                PlaceKind::Deref(pointer, None) => {
                    text![self.operand(pointer, Binding::Postfix)?, "->", member]
                }
                _ => text![base(record)?, ".", member],
            },
            PlaceKind::Deref(pointer, None) => return Ok(prefixed("*", self.expr(pointer)?)),
            PlaceKind::Deref(pointer, Some(index)) => {
                text![self.operand(pointer, Binding::Postfix)?, "[", self.full(index)?, "]"]
            }
            PlaceKind::Substring(..) => return Err("C has no substrings".to_owned()),
            PlaceKind::Temporary(value) => return self.expr(value),
        };
        Ok(Term::new(text, Binding::Postfix))
    }
}

/// Whether an address is that of an array's first element, which C takes without `&`.
fn decays(place: &Place, pointer: &Type) -> bool {
    let depth =
        |ty| std::iter::successors(Some(ty), |ty: &&Type| ty.is_array().then(|| ty.element())).count();
    place.ty.is_array() && pointer.target().is_none_or(|target| depth(target) < depth(&place.ty))
}

fn integer(value: i64, ty: &Type) -> Term {
    let (text, binds) = match (ty, value) {
        (Type::Pointer { .. }, _) => (format!("(void *){value}"), Binding::Prefix),
        (Type::Int { bytes: 8.., signed: false }, _) => (format!("{}UL", value as u64), Binding::Postfix),
        (Type::Int { bytes: 4, signed: false }, _) => (format!("{}U", value as u32), Binding::Postfix),
        // The digits of the least value would have a wider type.
        (_, i64::MIN) => (format!("{}L - 1", i64::MIN + 1), Binding::Sum),
        (Type::Int { bytes: 4, .. }, -0x8000_0000) => (format!("{} - 1", value + 1), Binding::Sum),
        _ => {
            let suffix = if matches!(ty, Type::Int { bytes: 8.., .. }) { "L" } else { "" };
            (format!("{value}{suffix}"), if value < 0 { Binding::Prefix } else { Binding::Postfix })
        }
    };
    Term::new(text.into_bytes(), binds)
}

fn prefixed(symbol: impl AsRef<[u8]>, operand: Term) -> Term {
    let (symbol, operand) = (symbol.as_ref(), operand.at(Binding::Prefix));
    let would_fuse = matches!(symbol, b"+" | b"-" | b"&") && operand.starts_with(symbol);
    Term::new(text![symbol, if would_fuse { " " } else { "" }, operand], Binding::Prefix)
}

fn conditional(condition: Vec<u8>, yes: Vec<u8>, no: Vec<u8>) -> Term {
    Term::new(text![condition, " ? ", yes, " : ", no], Binding::Conditional)
}

fn binary(op: BinaryOp, left: Term, right: Term) -> Spelling<Term> {
    match op {
        BinaryOp::Min | BinaryOp::Max => {
            let (left, right) = (left.at(Binding::Shift), right.at(Binding::Shift));
            Ok(conditional(text![left, if op == BinaryOp::Min { " < " } else { " > " }, right], left, right))
        }
        BinaryOp::Eqv => binary(BinaryOp::Eq, prefixed("!", left), prefixed("!", right)),
        BinaryOp::Neqv => binary(BinaryOp::Ne, prefixed("!", left), prefixed("!", right)),
        _ => {
            let (symbol, binds, right_needs) = operator(op)?;
            let gap = if op == BinaryOp::Comma { "" } else { " " };
            Ok(Term::new(text![left.at(binds), gap, symbol, " ", right.at(right_needs)], binds))
        }
    }
}
