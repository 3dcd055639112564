//! A random program, apart from its language.

use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

/// Every stored value is a whole number from 0 to below this prime, so all types hold it exactly.
pub const PRIME: i64 = 1009;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    C,
    /// Free-form Fortran, with modules, allocatables and array syntax.
    Free,
    /// Fixed-form Fortran, with COMMON, EQUIVALENCE and labels.
    Fixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Short,
    Int,
    Long,
    /// C's `size_t`.
    Size,
    Float,
    Double,
    Logical,
}

/// Where a variable is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Static storage, or the stack if the variable is local.
    Plain,
    /// A local variable in static storage.
    Saved,
    /// One of the members of the program's structure or COMMON block.
    Member,
    Heap,
    /// Points into another array, or is equivalent to a part of it.
    Alias,
    /// A scalar argument that the callee only reads.
    Value,
    /// An argument that is passed by reference.
    Dummy,
    AssumedShape,
}

/// How subscripts lead to an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Dense,
    /// `a[i * n + j]`
    Linearized,
    /// `a[i][j].x`
    Records,
    /// A table of rows that are allocated one by one.
    Rows,
    /// A table of pointers into one block.
    RowsOfBlock,
}

#[derive(Clone, Debug)]
pub struct Dimension {
    pub lower: i64,
    pub extent: i64,
    /// The extent as the program writes it, perhaps known only at run time.
    pub size: Expr,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// From the slowest to the fastest in memory. A scalar has none.
    pub dimensions: Vec<Dimension>,
    pub home: Home,
    pub layout: Layout,
    /// The name of the variable that owns the storage: its own, unless it is an alias.
    pub storage: String,
    /// Whether an alias may point into it.
    pub is_target: bool,
    /// The array that it is a copy of, in type and shape, so that the two can be swapped.
    pub twin: Option<Var>,
    /// Whether it is an array that iterations use as work space. It is never an argument.
    pub is_scratch: bool,
}

pub type Var = Rc<Variable>;

/// An element or section. Without subscripts, the whole variable.
#[derive(Clone, Debug)]
pub struct Place {
    pub var: Var,
    pub subscripts: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    RealMod,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(i64, Type),
    /// Zero, though no compiler can know that.
    HiddenZero,
    Load(Place),
    /// The storage from this place on, as an argument.
    Address(Place),
    Binary(Op, Box<[Expr; 2]>),
    Convert(Type, Box<Expr>),
    /// A condition, and the values if it holds and if not.
    Select(Box<[Expr; 3]>),
    /// A call of one of the program's functions, or of a Fortran intrinsic.
    Call(String, Vec<Expr>),
    /// A section's first subscript, its last, and its stride.
    Triplet(Box<[Expr; 3]>),
}

#[derive(Clone, Debug)]
pub struct Header {
    pub index: Var,
    pub first: Expr,
    pub last: Expr,
    /// Always positive.
    pub stride: Expr,
    pub is_downward: bool,
}

/// Statements that can each be dropped, which leaves a valid program.
pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Assign(Place, Expr),
    /// `place = place op value`
    Update(Place, Op, Expr),
    /// The label is unique in the program, and also selects among a language's spellings.
    For(u32, Header, Block),
    /// None of the statements of its body can be dropped.
    While(u32, Expr, Vec<Stmt>),
    If(Expr, Block, Block),
    /// The arms for 0, for 1 or 2, and for all else.
    Switch(Expr, [Block; 3]),
    Return,
    /// Goes to the next iteration of the loop with this label.
    Cycle(u32),
    Exit(u32),
    Call(String, Vec<Expr>),
    /// Prints a number that identifies the statement, and integers.
    Print(u32, Vec<Expr>),
    Allocate(Var),
    Free(Var),
    /// Exchanges the storage of two heap arrays.
    Swap(Var, Var),
    Point(Var, Place),
    /// `memcpy` or `memmove` of this many elements, or `memset` if there is no source.
    Copy {
        to: Place,
        from: Option<Place>,
        count: Expr,
        may_overlap: bool,
    },
    Where(Expr, Block, Block),
    Forall {
        headers: Vec<Header>,
        mask: Option<Expr>,
        body: Block,
        is_do_concurrent: bool,
    },
    /// Statements that are only valid together.
    Group(Vec<Stmt>),
    /// Lets the statements of a group's part be dropped.
    Optional(Block),
    /// A statement within which nothing can be dropped.
    Fixed(Box<Stmt>),
}

#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub name: String,
    pub parameters: Vec<Var>,
    pub locals: Vec<Var>,
    /// In fixed form: aliases, and the elements at which they start.
    pub equivalences: Vec<(Var, Place)>,
    /// None of these can be dropped.
    pub body: Vec<Stmt>,
    /// A function's integer result.
    pub result: Option<Expr>,
}

/// Shares nothing with other programs, so that many can be linked into one executable.
#[derive(Clone, Debug)]
pub struct Program {
    /// Ends each global name.
    pub suffix: String,
    pub globals: Vec<Var>,
    /// Callees come before their callers.
    pub procedures: Vec<Procedure>,
    /// The procedures that the main program calls.
    pub entries: Vec<String>,
    /// What the main program itself goes on to do. One program of an executable may have this.
    pub main: Option<Procedure>,
}

impl Type {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

impl Dimension {
    pub fn upper(&self) -> i64 {
        self.lower + self.extent - 1
    }

    /// The last subscript as the program writes it.
    pub fn last(&self) -> Expr {
        self.size.clone() + (self.lower - 1)
    }
}

impl Variable {
    pub fn new(name: String, ty: Type, dimensions: Vec<Dimension>, home: Home) -> Self {
        Self {
            storage: name.clone(),
            name,
            ty,
            dimensions,
            home,
            layout: Layout::Dense,
            is_target: false,
            twin: None,
            is_scratch: false,
        }
    }

    pub fn rank(&self) -> usize {
        self.dimensions.len()
    }

    pub fn extents(&self) -> Vec<i64> {
        self.dimensions.iter().map(|it| it.extent).collect()
    }

    pub fn count(&self) -> i64 {
        self.extents().iter().product()
    }

    /// The number of elements as the program writes it.
    pub fn size(&self) -> Expr {
        self.dimensions.iter().fold(1.into(), |product: Expr, it| product * it.size.clone())
    }

    /// The name of the type of its records or rows.
    pub fn record(&self) -> String {
        format!("of_{}", self.twin.as_ref().map_or(&self.storage, |twin| &twin.storage))
    }

    pub fn has_rows(&self) -> bool {
        matches!(self.layout, Layout::Rows | Layout::RowsOfBlock)
    }
}

impl Place {
    /// The subscripts as they are written: a linearized array has one.
    pub fn written_subscripts(&self) -> Vec<Expr> {
        if self.var.layout != Layout::Linearized || self.subscripts.is_empty() {
            return self.subscripts.clone();
        }
        let pairs = self.subscripts.iter().zip(&self.var.dimensions);
        vec![pairs.fold(0.into(), |sum: Expr, (subscript, it)| sum * it.size.clone() + subscript.clone())]
    }
}

impl From<&Var> for Place {
    fn from(var: &Var) -> Self {
        Self { var: var.clone(), subscripts: Vec::new() }
    }
}

impl From<&Var> for Expr {
    fn from(var: &Var) -> Self {
        Self::Load(var.into())
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Literal(value, Type::Int)
    }
}

impl Expr {
    pub fn apply(self, op: Op, other: impl Into<Self>) -> Self {
        Self::Binary(op, Box::new([self, other.into()]))
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        Self::Select(Box::new([self, yes, no]))
    }

    /// The value of a place, in this type.
    pub fn load(place: impl Into<Place>, ty: Type) -> Self {
        let place = place.into();
        let own = place.var.ty;
        Self::Load(place).convert(own, ty)
    }

    pub fn convert(self, from: Type, to: Type) -> Self {
        if from == to { self } else { Self::Convert(to, Box::new(self)) }
    }

    /// Brings a value of this type, which is not negative, below the prime.
    pub fn reduced(self, ty: Type) -> Self {
        self.apply(if ty.is_real() { Op::RealMod } else { Op::Mod }, Self::Literal(PRIME, ty))
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Literal(value, Type::Int) = self { Some(*value) } else { None }
    }
}

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        match (self.constant(), other.constant()) {
            (Some(left), Some(right)) => (left + right).into(),
            (Some(0), _) => other,
            (_, Some(0)) => self,
            (_, Some(right)) if right < 0 => self.apply(Op::Sub, -right),
            _ => self.apply(Op::Add, other),
        }
    }
}

impl Sub for Expr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.apply(Op::Sub, other)
    }
}

impl<T: Into<Expr>> Mul<T> for Expr {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        match (self.constant(), other.constant()) {
            (Some(left), Some(right)) => (left * right).into(),
            (Some(0), _) | (_, Some(1)) => self,
            (Some(1), _) => other,
            _ => self.apply(Op::Mul, other),
        }
    }
}
