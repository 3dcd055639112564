//! Statements.
//!
//! Every statement can be printed from its operations: where a macro expands to something that has no text
//! of its own, the frontend makes the whole expansion one opaque statement.

use super::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    /// The text between the delimiters (braces, or the lines that open and close a construct). Around the
    /// lone statement of C's `if (c) s;` or Fortran's `if (c) s`, it is that statement's span.
    pub span: Option<Span>,
    /// Whether the source has no delimiters around it, so that it holds one statement only.
    pub bare: bool,
    /// Where the comments and blank space after its last statement start. Set by sealing.
    pub tail: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub location: Location,
    /// `None` for a statement that a pass made, or that has no text of its own.
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Assign(Assign),
    /// An expression evaluated for its effects; a subroutine call has type `Void`.
    Eval(Expr),
    /// A C declaration. A static variable's initializer is its [`Var::initial`] and its text is part of
    /// [`Var::declaration`].
    Declare(Vec<Declarator>),
    For(Box<For>),
    While(Box<While>),
    /// `else if` is an `If` alone in `otherwise`, which is then bare.
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Switch(Switch),
    Scope(Scope),
    /// Statements that one piece of text stands for, none with an origin of its own: a macro's expansion,
    /// an INCLUDE line, or an array assignment that was expanded into loops.
    Group(Block),
    /// Fortran's WHERE: array assignments and nested `Where`s under masks. ELSEWHERE has no mask.
    Where(Vec<(Option<Expr>, Block)>),
    Forall(Box<Forall>),
    /// A jump's target, whose span is the label alone (in C, with its colon). A Fortran label is left out
    /// if nothing jumps to it or it only ends DO loops; that of a shared DO end is in the innermost loop.
    Label(Name),
    /// A Fortran ENTRY statement.
    Entry(ProcId),
    Jump(Jump),
    Return(Option<Expr>),
    /// Fortran's STOP and ERROR STOP.
    Stop {
        code: Option<Expr>,
        error: bool,
    },
    Io(Box<Io>),
    Allocate(Box<Allocate>),
    /// Text with no effect when it runs: FORMAT, DATA, CONTINUE, a lone `;`, a local `typedef`.
    Inert(Text),
    /// A line that pcc writes for the reader.
    Comment(Text),
    Opaque(Opaque),
    Craft(Box<CraftOp>),
    Dist(Box<DistOp>),
    Mpi(Box<MpiOp>),
    Task(Box<TaskOp>),
    Omp(Box<OmpOp>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declarator {
    pub var: VarId,
    /// A brace list is an opaque expression whose operands are its items.
    pub value: Option<Expr>,
}

/// A loop that steps one integer or pointer variable towards a limit.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub index: VarId,
    /// Whether the header declares the index.
    pub declares: bool,
    pub first: Expr,
    pub test: LoopTest,
    /// In C it has the type that the comparison is made in.
    pub limit: Expr,
    /// What is added to the index after each trip: -1 for `i--`.
    pub step: Expr,
    pub body: Block,
    pub facts: LoopFacts,
    /// A Fortran construct's name.
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum LoopTest {
    /// Fortran's DO: up to and including the limit, with the trips counted once, on entry.
    Counted,
    /// C's comparisons of the index with the limit. The limit and the step are evaluated on each trip.
    Lt,
    Le,
    Gt,
    Ge,
    Ne,
}

/// Any other loop: `while`, `do`, `do while`, and a C `for` that is not a [`For`].
#[derive(Clone, Debug, PartialEq)]
pub struct While {
    /// The first part of a C `for`: at most one statement, with no origin.
    pub start: Block,
    pub condition: Option<Expr>,
    /// Whether the condition is first tested after one trip.
    pub tests_after: bool,
    /// The third part of a C `for`.
    pub step: Option<Expr>,
    pub body: Block,
    pub facts: LoopFacts,
    pub name: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub value: Expr,
    /// Each arm with the text that opens it: `case 1: case 2:`, `case (1:3)`. In C, an arm runs on into the next.
    pub arms: Vec<(Text, Block)>,
    /// Whether an arm takes the values that no other does.
    pub has_default: bool,
}

/// C's braces, and Fortran's BLOCK, ASSOCIATE and SELECT TYPE; also an IF or SELECT whose name an EXIT uses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// The Fortran text before the body (with a BLOCK's declarations, a statement a line) and after it.
    pub open: Text,
    pub close: Text,
    /// Associate names, and what they stand for.
    pub bindings: Vec<(VarId, Operand)>,
    /// The variables that a Fortran BLOCK declares.
    pub locals: Vec<VarId>,
    pub name: Option<Name>,
    pub body: Block,
}

/// Fortran's FORALL: each assignment reads everything before it stores anything. (DO CONCURRENT is a
/// [`StmtKind::Group`] or a nest of [`For`] loops on generated indices.)
#[derive(Clone, Debug, PartialEq)]
pub struct Forall {
    /// Generated variables, each with its first value, last value and step.
    pub indices: Vec<(VarId, [Expr; 3])>,
    pub mask: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Goto(Name),
    /// Leaves the named construct; without a name, the innermost loop or C `switch`.
    Break(Option<Name>),
    /// Starts the next trip of the named or innermost loop.
    Continue(Option<Name>),
    /// Fortran's arithmetic IF: to the labels for negative, zero and positive.
    BySign(Expr, [Name; 3]),
    /// Fortran's computed GO TO, which goes on to the next statement if the value is out of range.
    ByIndex(Expr, Vec<Name>),
}

/// For each dimension, the lower bound if one is written, and the upper.
pub type NewBounds = Vec<(Option<Expr>, Expr)>;

/// Fortran's ALLOCATE and DEALLOCATE.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allocate {
    pub frees: bool,
    /// The type before `::`, as written.
    pub type_spec: Option<Text>,
    /// Each pointer, with the lower and upper bounds of its new target.
    pub objects: Vec<(Place, NewBounds)>,
    /// `source=` and `mold=` are values; `stat=` and `errmsg=` are references.
    pub options: Vec<(Name, Operand)>,
}

impl Block {
    /// A block that has no text of its own.
    pub fn of(stmts: Vec<Stmt>) -> Self {
        Self { stmts, ..Self::default() }
    }
}

impl Stmt {
    /// A statement that has no text of its own.
    pub fn new(kind: StmtKind, location: Location) -> Self {
        Self { kind, location, origin: None }
    }

    /// What is known about this statement as a loop.
    pub fn loop_facts(&self) -> Option<&LoopFacts> {
        match &self.kind {
            StmtKind::For(counted) => Some(&counted.facts),
            StmtKind::While(general) => Some(&general.facts),
            _ => None,
        }
    }

    pub fn loop_facts_mut(&mut self) -> Option<&mut LoopFacts> {
        match &mut self.kind {
            StmtKind::For(counted) => Some(&mut counted.facts),
            StmtKind::While(general) => Some(&mut general.facts),
            _ => None,
        }
    }
}
