//! Spells expressions in Fortran, with the parentheses that they were written with and those that they need.

use crate::names::{Names, mentions};
use crate::syntax::{self, Spelling, is_one_operand, list, plain_argument};
use bstr::ByteSlice;
use pcc_dialects::ir::*;

pub struct Speller<'a>(pub &'a Names<'a>);

/// Passes insert intrinsics and move them between procedures, so their names may mean something else. These are too
/// common as keywords for that to be suspected.
const KEYWORD_INTRINSICS: [&str; 3] = ["kind", "len", "real"];

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Defined,
    Equivalence,
    Or,
    And,
    Not,
    Relation,
    Concatenation,
    /// Signs bind as loosely as sums.
    Sum,
    Product,
    Power,
    Primary,
}

type Term = syntax::Term<Binding>;

fn primary(text: Vec<u8>) -> Term {
    Term::new(text, Binding::Primary)
}

fn keyword(arg: &Arg) -> Vec<u8> {
    arg.keyword.map(|keyword| text![keyword, "="]).unwrap_or_default()
}

fn signed(text: Vec<u8>) -> Term {
    let binds = if matches!(text.first(), Some(b'-' | b'+')) { Binding::Sum } else { Binding::Primary };
    Term::new(text, binds)
}

impl Speller<'_> {
    pub fn full(&self, expr: &Expr) -> Spelling {
        Ok(self.expr(expr)?.text)
    }

    pub fn actual(&self, operand: &Operand) -> Spelling {
        match operand {
            Operand::Value(value) => self.full(value),
            Operand::Reference(place) => self.place(place),
        }
    }

    fn expr(&self, expr: &Expr) -> Spelling<Term> {
        let prefixed = |symbol, operand, needed, binds| {
            Ok(Term::new(text![symbol, self.expr(operand)?.at(needed)], binds))
        };
        match &expr.kind {
            ExprKind::Int(value) => Ok(self.integer(*value, &expr.ty)),
            ExprKind::Literal(text) => Ok(signed(text.to_vec())),
            ExprKind::Str(value) => Ok(primary(text!["'", value.replace("'", "''"), "'"])),
            ExprKind::Named { text, value } => {
                // A macro binds as loosely as what it expands to.
                let expansion = self.0.unit.build.preprocessed.then(|| self.expr(value).ok()).flatten();
                let term = self.written(text, expr)?;
                Ok(Term { binds: expansion.map_or(term.binds, |it| it.binds.min(term.binds)), ..term })
            }
            ExprKind::Opaque(it) => self.written(&it.text, expr),
            ExprKind::Load(place) | ExprKind::AddressOf(place) => Ok(primary(self.place(place)?)),
            ExprKind::Procedure(_, name) => Ok(primary(text![name])),
            ExprKind::Unary(UnaryOp::Plus, operand) => prefixed("+", operand, Binding::Product, Binding::Sum),
            ExprKind::Unary(UnaryOp::Neg, operand) => prefixed("-", operand, Binding::Product, Binding::Sum),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                prefixed(".not. ", operand, Binding::Relation, Binding::Not)
            }
            ExprKind::Unary(UnaryOp::BitNot, operand) => self.intrinsic("not", [self.full(operand)]),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Select(parts) => self.intrinsic("merge", [1, 2, 0].map(|part| self.full(&parts[part]))),
            ExprKind::Convert { value, cast: None } => self.expr(value),
            ExprKind::Convert { value, cast: Some(_) } => self.convert(value, expr.ty.element()),
            ExprKind::Paren(inner) => Ok(primary(text!["(", self.full(inner)?, ")"])),
            ExprKind::Call(call) => self.call(call).map(primary),
            ExprKind::Intrinsic(call) if !KEYWORD_INTRINSICS.contains(&call.name.as_str()) => {
                self.intrinsic(&call.name, call.args.iter().map(|arg| self.argument(arg)))
            }
            ExprKind::Intrinsic(call) => {
                Ok(primary(text![call.name, "(", list(call.args.iter().map(|arg| self.argument(arg)))?, ")"]))
            }
            ExprKind::Inquiry(inquiry, place) => self.inquiry(*inquiry, place, &expr.ty),
            ExprKind::Assign { .. } => Err("a Fortran expression cannot assign".to_owned()),
        }
    }

    /// An expression that is printed as the user wrote it.
    fn written(&self, text: &[u8], expr: &Expr) -> Spelling<Term> {
        let mut mentioned = Vec::new();
        Node::Expr(expr).walk(&mut |node| mentioned.extend(mentions(node)));
        let binds =
            if is_one_operand(text, self.0.proc.language) { Binding::Primary } else { Binding::Defined };
        Ok(Term::new(self.0.respelled(text, mentioned)?, binds))
    }

    /// The kind of an integer or logical type, unless it is the default one.
    fn kind(&self, ty: &Type) -> Option<u8> {
        let default =
            if self.0.unit.build.flags.iter().any(|flag| flag == "-fdefault-integer-8") { 8 } else { 4 };
        match *ty.element() {
            Type::Int { bytes, .. } | Type::Logical { bytes } if bytes != default => Some(bytes),
            _ => None,
        }
    }

    fn integer(&self, value: i64, ty: &Type) -> Term {
        let kind = self.kind(ty).map(|kind| format!("_{kind}")).unwrap_or_default();
        match *ty {
            Type::Logical { .. } => primary(text![if value == 0 { ".false." } else { ".true." }, kind]),
            Type::Pointer { .. } | Type::Procedure => primary(text![self.0.intrinsic("null"), "()"]),
            // The digits of the least value are too many for its kind.
            Type::Int { bytes: bytes @ 1..=8, .. } if value == i64::MIN >> (64 - 8 * bytes) => {
                signed(text![format!("{}{kind} - 1{kind}", value + 1)])
            }
            _ => signed(text![value.to_string(), kind]),
        }
    }

    fn intrinsic(&self, name: &str, args: impl IntoIterator<Item = Spelling>) -> Spelling<Term> {
        Ok(primary(text![self.0.intrinsic(name), "(", list(args)?, ")"]))
    }

    fn convert(&self, value: &Expr, to: &Type) -> Spelling<Term> {
        if matches!(value.kind, ExprKind::AddressOf(_)) {
            return self.intrinsic("loc", [self.full(value)]);
        }
        let (name, kind) = match to {
            Type::Int { bytes, .. } => ("int", bytes.to_string()),
            Type::Real { bytes } => ("real", bytes.to_string()),
            Type::Logical { bytes } => ("logical", bytes.to_string()),
            Type::Complex { bytes } => ("cmplx", format!("kind={bytes}")),
            _ => return Err("Fortran converts only to arithmetic types".to_owned()),
        };
        self.intrinsic(name, [self.full(value), Ok(text![kind])])
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Spelling<Term> {
        use Binding::*;
        let call = |name| self.intrinsic(name, [self.full(left), self.full(right)]);
        let relation = |symbol| (symbol, Concatenation, Relation, Concatenation);
        let (symbol, left_needs, binds, right_needs) = match op {
            BinaryOp::Eqv => (" .eqv. ", Equivalence, Equivalence, Or),
            BinaryOp::Neqv => (" .neqv. ", Equivalence, Equivalence, Or),
            BinaryOp::Or => (" .or. ", Or, Or, And),
            BinaryOp::And => (" .and. ", And, And, Not),
            BinaryOp::Lt => relation(" < "),
            BinaryOp::Le => relation(" <= "),
            BinaryOp::Gt => relation(" > "),
            BinaryOp::Ge => relation(" >= "),
            BinaryOp::Eq => relation(" == "),
            BinaryOp::Ne => relation(" /= "),
            BinaryOp::Concat => (" // ", Concatenation, Concatenation, Sum),
            BinaryOp::Add => (" + ", Sum, Sum, Product),
            BinaryOp::Sub => (" - ", Sum, Sum, Product),
            BinaryOp::Mul => ("*", Product, Product, Power),
            BinaryOp::Div => ("/", Product, Product, Power),
            BinaryOp::Pow => ("**", Primary, Power, Power),
            BinaryOp::Rem => return call("mod"),
            BinaryOp::Min => return call("min"),
            BinaryOp::Max => return call("max"),
            BinaryOp::BitAnd => return call("iand"),
            BinaryOp::BitOr => return call("ior"),
            BinaryOp::BitXor => return call("ieor"),
            BinaryOp::Shl => return call("shiftl"),
            BinaryOp::Shr => return call("shifta"),
            BinaryOp::Comma => return Err("Fortran has no comma operator".to_owned()),
        };
        Ok(Term::new(
            text![self.expr(left)?.at(left_needs), symbol, self.expr(right)?.at(right_needs)],
            binds,
        ))
    }

    fn call(&self, Call { callee, args }: &Call) -> Spelling {
        let name = match callee {
            Callee::Direct(_, name) => text![name],
            Callee::Indirect(procedure) => self.full(procedure)?,
            Callee::Runtime(name) => text![self.0.runtime(name)],
        };
        let argument =
            |arg| match plain_argument(callee, arg).or_else(|| self.0.runtime_constant(callee, arg)) {
                Some(special) => Ok(text![keyword(arg), special]),
                None => self.argument(arg),
            };
        Ok(text![name, "(", list(args.iter().map(argument))?, ")"])
    }

    fn argument(&self, arg: &Arg) -> Spelling {
        Ok(text![keyword(arg), self.actual(&arg.value)?])
    }

    fn inquiry(&self, inquiry: Inquiry, place: &Place, ty: &Type) -> Spelling<Term> {
        let object = self.place(place);
        let dimension = |dim: u8| Ok(text![(u32::from(dim) + 1).to_string()]);
        let bound = |name, dim| {
            let kind = self.kind(ty).map(|kind| Ok(text![format!("kind={kind}")]));
            self.intrinsic(name, [object.clone(), dimension(dim)].into_iter().chain(kind))
        };
        let runtime = |name, args: &[Spelling]| {
            Ok(primary(text![self.0.runtime(name), "(", list(args.to_vec())?, ")"]))
        };
        match inquiry {
            Inquiry::Lower(dim) => bound("lbound", dim),
            Inquiry::Upper(dim) => bound("ubound", dim),
            Inquiry::Extent(dim) => bound("size", dim),
            Inquiry::Stride(dim) => runtime("pcc_stride", &[object, dimension(dim)]),
            Inquiry::Bytes => runtime("pcc_bytes", &[object]),
            Inquiry::Exists => {
                let pointer =
                    if let PlaceKind::Deref(pointer, _) = &place.kind { &pointer.ty } else { &place.ty };
                let name = match pointer {
                    Type::Pointer { kind: PointerKind::Allocatable, .. } => "allocated",
                    Type::Pointer { .. } => "associated",
                    _ => "present",
                };
                self.intrinsic(name, [object])
            }
        }
    }

    pub fn place(&self, place: &Place) -> Spelling {
        let optional = |part: &Option<Expr>| part.as_ref().map_or(Ok(Vec::new()), |part| self.full(part));
        let subscript = |subscript: &Subscript| match subscript {
            Subscript::At(index) => self.full(index),
            Subscript::Range { first, last, step } => Ok(text![
                optional(first)?,
                ":",
                optional(last)?,
                if step.is_some() { ":" } else { "" },
                optional(step)?
            ]),
        };
        Ok(match &place.kind {
            PlaceKind::Var(var) => text![self.0.var(*var)?],
            PlaceKind::Index(array, subscripts) => {
                text![self.place(array)?, "(", list(subscripts.iter().map(subscript))?, ")"]
            }
            PlaceKind::Member(record, member) => text![self.place(record)?, "%", member],
            PlaceKind::Deref(value, None) | PlaceKind::Temporary(value) => self.full(value)?,
            PlaceKind::Deref(_, Some(_)) => return Err("Fortran has no pointer arithmetic".to_owned()),
            PlaceKind::Substring(string, range) => {
                text![self.place(string)?, "(", optional(&range[0])?, ":", optional(&range[1])?, ")"]
            }
        })
    }
}
