//! Expressions, and the places that they read and write.

use super::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// A value. With an array type it is a Fortran array expression, and operators apply to each element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// An integer, a truth value (0 or 1) or a null pointer (0). Unsigned 64-bit values keep their bits.
    Int(i64),
    /// Any other constant, spelled in the procedure's language: reals, strings, named real constants.
    Literal(Text),
    /// A string made by pcc, free of any language's quoting.
    Str(Text),
    /// Printed as `text` and analysed as `value`: a named integer constant, an enumerator, `sizeof`, a macro
    /// such as `stdout` or `errno`, a statement function's call. A pass that edits `value` drops the wrapper.
    Named {
        text: Text,
        value: Box<Expr>,
    },
    Load(Box<Place>),
    /// C's `&`, an array that decays to a pointer, and the target of a Fortran pointer assignment.
    AddressOf(Box<Place>),
    /// A procedure used as a value, with its name here.
    Procedure(ProcId, Name),
    Unary(UnaryOp, Box<Expr>),
    /// On a pointer, `Add` and `Sub` count in elements. Operands have been converted to a common type.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// C's `c ? a : b`, which evaluates one arm.
    Select(Box<[Expr; 3]>),
    /// A conversion to `ty`. `cast` is the type's name in an explicit C cast, and `None` where the
    /// language converts by itself.
    Convert {
        value: Box<Expr>,
        cast: Option<Text>,
    },
    Paren(Box<Expr>),
    Call(Box<Call>),
    /// A Fortran intrinsic function without side effects; C's library is reached by calls.
    Intrinsic(Box<IntrinsicCall>),
    /// A property of an array or pointer, which reads none of its elements.
    Inquiry(Inquiry, Box<Place>),
    /// A C assignment, `++` or `--` whose value may be used. It yields the old value if `postfix`.
    Assign {
        assign: Box<Assign>,
        postfix: bool,
    },
    Opaque(Box<Opaque>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    Plus,
    Neg,
    Not,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// On integers it rounds towards zero.
    Div,
    /// C's `%` and Fortran's `mod`: the sign is the left operand's.
    Rem,
    Pow,
    /// Fortran's `min` and `max` of two. The C printer spells them as a conditional.
    Min,
    Max,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    /// The right operand of `And` and `Or` may go unevaluated.
    And,
    Or,
    Eqv,
    Neqv,
    /// Also Fortran's `iand`, `ior` and `ieor`.
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Concat,
    Comma,
}

/// Dimensions count from 0 in subscript order. The results are integers, or for `Exists` a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inquiry {
    Lower(u8),
    Upper(u8),
    Extent(u8),
    /// The bytes from one element to the next along a dimension.
    Stride(u8),
    /// The bytes in the whole place.
    Bytes,
    /// Whether a pointer has a target, or an optional argument is present.
    Exists,
}

/// Storage that an expression names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PlaceKind {
    Var(VarId),
    /// An element or section of an array. C's `a[i]` is this when `a` is an array, not a pointer.
    Index(Box<Place>, Vec<Subscript>),
    /// A member of a record, or of each element of an array of records. Also `%re` and `%im`.
    Member(Box<Place>, Name),
    /// What a pointer points at: `*p` and `p->` have no index, and `p[i]` has one. In Fortran a reference to
    /// an allocatable or pointer `a` is the `Deref` of a `Load` of `a`, and prints as `a`.
    Deref(Box<Expr>, Option<Box<Expr>>),
    Substring(Box<Place>, Box<[Option<Expr>; 2]>),
    /// A value that is used as a place: `f().x`, `"text"[i]`.
    Temporary(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subscript {
    /// One index, or, with an array type, a vector of them.
    At(Expr),
    Range {
        first: Option<Expr>,
        last: Option<Expr>,
        step: Option<Expr>,
    },
}

/// `target = value`, or with `op`, `target op= value`. `i++` adds 1.
///
/// A Fortran pointer assignment has the pointer itself as target, and an `AddressOf`, a procedure or a null
/// as value. An assignment to a whole allocatable has its `Deref` as target, and may reallocate it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assign {
    pub target: Place,
    pub op: Option<BinaryOp>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// In source order.
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The specific procedure, and the name (perhaps generic) that the call is written with.
    Direct(ProcId, Name),
    Indirect(Expr),
    /// A routine, function or macro of pcc's runtime library. The printer makes its name visible.
    Runtime(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arg {
    /// The index of the parameter that it is bound to.
    pub position: u32,
    pub keyword: Option<Name>,
    pub value: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Expr),
    /// A Fortran variable passed by reference. For an allocatable or pointer dummy it is the pointer itself.
    Reference(Place),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntrinsicCall {
    /// In lower case, as the source names it.
    pub name: Name,
    /// Whether it applies to each element of array arguments.
    pub elemental: bool,
    /// Arguments whose value is used are `Value`s; those that are only inquired about are `Reference`s.
    pub args: Vec<Arg>,
}

/// Code that is not modelled, with a bound on what it can do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// What it is, for the report: "inline assembly".
    pub what: String,
    /// Text that can stand in its place, on one logical line.
    pub text: Text,
    /// Parts that are modelled, and evaluated any number of times: the items of an array constructor.
    pub operands: Vec<Expr>,
    /// It may read these variables and whatever they reach.
    pub reads: Vec<VarId>,
    /// It may read and write these variables and whatever they reach, and store their addresses in one another.
    pub writes: Vec<VarId>,
    /// It may call these with anything that it reaches.
    pub calls: Vec<ProcId>,
    /// It may call through a pointer.
    pub calls_indirectly: bool,
    /// It may do I/O on an external unit.
    pub io: bool,
    /// It may jump to any label, leave a loop, return or stop.
    pub jumps: bool,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type) -> Self {
        Self { kind, ty }
    }

    /// An integer of the narrowest usual type that holds it.
    pub fn int(value: i64) -> Self {
        Self::new(ExprKind::Int(value), if i32::try_from(value).is_ok() { Type::I32 } else { Type::I64 })
    }

    /// An operation whose result has the left operand's type.
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let ty = left.ty.clone();
        Self::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty)
    }

    /// The expression without the parentheses and names around it.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Paren(inner) | ExprKind::Named { value: inner, .. } => inner.bare(),
            _ => self,
        }
    }

    pub fn as_load(&self) -> Option<&Place> {
        match &self.bare().kind {
            ExprKind::Load(place) => Some(place),
            _ => None,
        }
    }
}

impl Place {
    pub fn new(kind: PlaceKind, ty: Type) -> Self {
        Self { kind, ty }
    }

    pub fn var(var: &Var) -> Self {
        Self::new(PlaceKind::Var(var.id), var.ty.clone())
    }

    pub fn load(self) -> Expr {
        let ty = self.ty.clone();
        Expr::new(ExprKind::Load(Box::new(self)), ty)
    }

    /// The variable that the place is reached through.
    pub fn variable(&self) -> Option<VarId> {
        match &self.kind {
            PlaceKind::Var(var) => Some(*var),
            PlaceKind::Index(whole, _) | PlaceKind::Member(whole, _) | PlaceKind::Substring(whole, _) => {
                whole.variable()
            }
            PlaceKind::Deref(pointer, _) => pointer.as_load()?.variable(),
            PlaceKind::Temporary(_) => None,
        }
    }

    pub fn as_var(&self) -> Option<VarId> {
        match self.kind {
            PlaceKind::Var(var) => Some(var),
            _ => None,
        }
    }

    /// The variable that the place is all of, or all that it points at.
    pub fn whole_variable(&self) -> Option<VarId> {
        match &self.kind {
            PlaceKind::Deref(pointer, None) => pointer.as_load()?.as_var(),
            _ => self.as_var(),
        }
    }
}
