//! Random types, values and places.

use super::*;

impl Random {
    pub fn ty(&mut self) -> Type {
        self.nested(9, 11, |r, variant| match variant {
            0 => Type::Void,
            1 => Type::Logical { bytes: r.pick(&[1, 4]) },
            2 => Type::Int { bytes: r.pick(&[1, 4, 16]), signed: r.flag() },
            3 => Type::Real { bytes: r.pick(&[2, 3, 4, 8, 10, 16]) },
            4 => Type::Complex { bytes: r.pick(&[4, 10]) },
            5 => Type::Character { bytes: r.maybe(|r| r.number() as u64) },
            6 => Type::Record(RecordId::new(r.pick(&["f", "not defined>"]))),
            7 => Type::Procedure,
            8 => Type::Unknown,
            9 => r.pointer(),
            _ => r.array(2),
        })
    }

    fn pointer(&mut self) -> Type {
        Type::pointer(
            self.pick(&[PointerKind::Address, PointerKind::Allocatable, PointerKind::Associated]),
            self.ty(),
        )
    }

    fn array(&mut self, rank: usize) -> Type {
        let mut dim =
            |_| Dim { lower: self.maybe(|r| r.rng.i64(-1..2)), extent: self.maybe(|r| r.rng.u64(..3)) };
        let dims = (0..rank).map(&mut dim).collect();
        Type::Array { element: self.ty().into(), dims, contiguous: self.flag() }
    }

    pub fn expr(&mut self) -> Expr {
        let kind = self.nested(4, 17, |r, variant| match variant {
            0 => ExprKind::Int(r.number()),
            1 => ExprKind::Literal(r.text()),
            2 => ExprKind::Str(r.text()),
            3 => ExprKind::Procedure(r.proc(), r.name()),
            4 => ExprKind::Named { text: r.text(), value: r.expr().into() },
            5 => ExprKind::Load(r.place().into()),
            6 => ExprKind::AddressOf(r.place().into()),
            7 => ExprKind::Unary(
                r.pick(&[UnaryOp::Plus, UnaryOp::Neg, UnaryOp::Not, UnaryOp::BitNot]),
                r.expr().into(),
            ),
            8 => {
                // Equal operands give `cse` something to merge.
                let left = r.expr();
                let right = r.maybe(Self::expr).unwrap_or_else(|| left.clone());
                ExprKind::Binary(r.operator(), left.into(), right.into())
            }
            9 => ExprKind::Select(r.exprs().into()),
            10 => ExprKind::Convert { value: r.expr().into(), cast: r.maybe(Self::text) },
            11 => ExprKind::Paren(r.expr().into()),
            12 => ExprKind::Call(Call { callee: r.callee(), args: r.some(Self::arg) }.into()),
            13 => ExprKind::Intrinsic(
                IntrinsicCall { name: r.name(), elemental: r.flag(), args: r.some(Self::arg) }.into(),
            ),
            14 => {
                use Inquiry::*;
                ExprKind::Inquiry(
                    r.pick(&[Lower(0), Upper(1), Extent(2), Stride(0), Bytes, Exists]),
                    r.place().into(),
                )
            }
            15 => ExprKind::Assign { assign: r.assign().into(), postfix: r.flag() },
            _ => ExprKind::Opaque(r.opaque().into()),
        });
        Expr::new(kind, self.maybe(Self::ty).unwrap_or(Type::I32))
    }

    pub fn exprs<const N: usize>(&mut self) -> [Expr; N] {
        std::array::from_fn(|_| self.expr())
    }

    fn operator(&mut self) -> BinaryOp {
        use BinaryOp::*;
        self.pick(&[
            Add, Sub, Mul, Div, Rem, Pow, Min, Max, Lt, Le, Gt, Ge, Eq, Ne, And, Or, Eqv, Neqv, BitAnd,
            BitOr, BitXor, Shl, Shr, Concat, Comma,
        ])
    }

    pub fn place(&mut self) -> Place {
        let kind = self.nested(1, 6, |r, variant| match variant {
            0 => PlaceKind::Var(r.var()),
            1 => {
                let subscripts: Vec<_> = (0..r.rng.u32(1..3)).map(|_| r.subscript()).collect();
                PlaceKind::Index(Place { ty: r.array(subscripts.len()), ..r.place() }.into(), subscripts)
            }
            2 => PlaceKind::Member(
                Place { ty: Type::Record(RecordId::new("f")), ..r.place() }.into(),
                r.name(),
            ),
            3 => PlaceKind::Deref(Expr { ty: r.pointer(), ..r.expr() }.into(), r.maybe(|r| r.expr().into())),
            4 => {
                let string = Place { ty: Type::Character { bytes: None }, ..r.place() };
                PlaceKind::Substring(string.into(), [r.maybe(Self::expr), r.maybe(Self::expr)].into())
            }
            _ => PlaceKind::Temporary(r.expr().into()),
        });
        Place::new(kind, self.ty())
    }

    fn subscript(&mut self) -> Subscript {
        self.maybe(Self::expr).map(Subscript::At).unwrap_or_else(|| Subscript::Range {
            first: self.maybe(Self::expr),
            last: self.maybe(Self::expr),
            step: self.maybe(Self::expr),
        })
    }

    pub fn operand(&mut self) -> Operand {
        if self.flag() { Operand::Value(self.expr()) } else { Operand::Reference(self.place()) }
    }

    pub fn assign(&mut self) -> Assign {
        Assign { target: self.place(), op: self.maybe(Self::operator), value: self.expr() }
    }

    fn callee(&mut self) -> Callee {
        match self.rng.u32(..3) {
            0 => Callee::Direct(self.proc(), self.name()),
            1 => Callee::Indirect(self.expr()),
            _ => Callee::Runtime(self.name()),
        }
    }

    fn arg(&mut self) -> Arg {
        Arg { position: self.rng.u32(..2), keyword: self.maybe(Self::name), value: self.operand() }
    }

    pub fn opaque(&mut self) -> Opaque {
        Opaque {
            what: self.string(),
            text: self.text(),
            operands: self.some(Self::expr),
            reads: self.some(Self::var),
            writes: self.some(Self::var),
            calls: self.some(Self::proc),
            calls_indirectly: self.flag(),
            io: self.flag(),
            jumps: self.flag(),
        }
    }
}
