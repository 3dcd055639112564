//! The one notion of effect that all passes share: the accesses of a region, with symbolic subscripts.
//!
//! A [`Walker`] runs through a region once, in order, following the values of integers and pointers.
//! Every value is expressed by what holds where the region starts, so an access can be described before
//! the region runs. A call stands for its callee's accesses, mapped through the arguments.

mod access;
mod assigned;
mod calls;
mod exits;
mod exprs;
mod inductions;
mod instances;
mod io;
mod loops;
mod mapping;
mod places;
mod recorder;
mod routines;
mod sequence;
mod shapes;
mod signs;
mod slices;
mod stmts;
mod summary;
mod ties;
mod touching;
mod updates;

pub use access::{Access, Address, Base, Frame, FrameKind, Step, Subscript, shared_depth};
pub use exits::Exit;
pub use instances::Within;
pub use sequence::computed_value;
pub use slices::Guesses;
pub use summary::{Summary, merge_neighbours};
pub use ties::{has_inclusive_tie, zero_ties};
pub use updates::{extreme_with_companions, update_in};

use super::Analysis;
use super::control::Target;
use super::points_to::Objects;
use super::symbolic::{Atom, Poly};
use super::touches::{Tag, Touches};
use pcc_dialects::ir::*;
use recorder::Recorder;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// In execution order. A read that an earlier write plainly covers is left out.
    pub accesses: Vec<Access>,
    /// An estimate of the operations run.
    pub work: Poly,
    /// The checks that were taken to pass, while switches are off.
    pub exits: Vec<Exit>,
}

/// The effects of a loop's iterations. The loop is the first frame of every access.
#[derive(Clone, Debug)]
pub struct Iterations {
    pub frame: Frame,
    pub index: Atom,
    pub each: Effects,
    /// The variables that each iteration adds the same amount to.
    pub inductions: Vec<(VarId, Poly)>,
}

#[derive(Clone, Debug)]
enum Value {
    Int(Poly),
    Pointer(Box<Located>),
    /// What is known if a condition holds, and if it does not.
    Test([Facts; 2]),
    Unknown,
}

/// Polynomials that are not negative; `exact` if that is all that the condition says.
#[derive(Clone, Debug, Default)]
struct Facts {
    known: Vec<Poly>,
    exact: bool,
}

/// A place, evaluated.
#[derive(Clone, Debug)]
struct Located {
    address: Address,
    objects: Objects,
    tag: Tag,
    /// The same storage, named by values at the start of the region.
    place: Option<Rc<Place>>,
    /// For an array or a section, its dimensions in subscript order.
    shape: Vec<Extent>,
    /// The place is an unknown part of the this many bytes at the address: a bit-field or a substring.
    part_of: Option<Option<u64>>,
    through: Option<VarId>,
}

#[derive(Clone, Debug)]
struct Extent {
    lower: Poly,
    count: Poly,
    /// Whether subscripts can be relied on to stay within `count`.
    trusted: bool,
    /// One step along this dimension is `scale` steps of `stride` bytes.
    stride: Poly,
    scale: Poly,
}

/// What a parameter or an associate name stands for.
#[derive(Clone, Debug)]
enum Binding {
    Value(Value),
    Reference(Box<Located>),
}

#[derive(Clone, Debug)]
struct Known {
    value: Value,
    objects: Objects,
    tag: Tag,
}

struct Walker<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    recorder: Recorder,
    context: Vec<Frame>,
    /// The values of scalar variables.
    known: Table<VarId, Known>,
    /// What may have been written since the start of the region.
    written: Touches,
    assigned: assigned::Assigned,
    bindings: FxHashMap<VarId, Binding>,
    /// Variables whose life is inside the region.
    inside: FxHashSet<VarId>,
    /// Jumps that have been passed and whose target has not been reached.
    pending: Vec<Target>,
    /// Procedures whose accesses are left out.
    skipped: Option<&'a FxHashSet<ProcId>>,
    slice: Option<slices::Slice>,
    work: Poly,
    exits: Vec<Exit>,
    returned: Vec<Value>,
    /// An expression is being evaluated for its value alone.
    quiet: bool,
    for_io: bool,
    /// The bounds of a counted loop are being evaluated.
    in_bounds: bool,
    at: Location,
}

impl<'a, 'p> Walker<'a, 'p> {
    fn new(an: &'a Analysis<'p>, proc: &'p Proc) -> Self {
        Self {
            an,
            proc,
            recorder: Recorder::default(),
            context: vec![],
            known: Table::default(),
            written: Touches::default(),
            assigned: Default::default(),
            bindings: FxHashMap::default(),
            inside: FxHashSet::default(),
            pending: vec![],
            skipped: None,
            slice: None,
            work: Poly::default(),
            exits: vec![],
            returned: vec![],
            quiet: false,
            for_io: false,
            in_bounds: false,
            at: proc.location,
        }
    }

    fn finish(&mut self) -> Effects {
        Effects {
            accesses: std::mem::take(&mut self.recorder).finish(),
            work: std::mem::take(&mut self.work),
            exits: std::mem::take(&mut self.exits),
        }
    }

    fn iterations(&mut self, stmt: &'p Stmt) -> Option<Iterations> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        self.at = stmt.location;
        let range = self.quietly(|this| this.range(stmt, counted))?;
        let (frame, inductions) = self.iterate(stmt, counted, range);
        let inductions = inductions.into_iter().map(|it| (self.an.overlays.twin(it.var), it.step)).collect();
        Some(Iterations { index: frame.index()?, frame, each: self.finish(), inductions })
    }

    fn innermost(&self) -> Option<Atom> {
        self.context.iter().rev().find_map(|frame| frame.index())
    }

    /// A value that is not followed.
    fn unknown(&self) -> Poly {
        self.an.symbols.local(self.innermost(), None).into()
    }

    fn push(&mut self, frame: FrameKind) {
        self.context.push(Rc::new(frame));
    }

    /// Runs `walk` under more frames, which it may push itself.
    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, mark) = (self.context.len(), self.assigned.mark());
        let result = walk(self);
        self.assigned.go_back(mark);
        self.context.truncate(depth);
        result
    }

    fn maybe<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|this| {
            this.push(FrameKind::Maybe);
            walk(this)
        })
    }

    fn quietly<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (was, work) = (std::mem::replace(&mut self.quiet, true), self.work.clone());
        let result = walk(self);
        (self.quiet, self.work) = (was, work);
        result
    }

    /// Forgets every value that these writes may change.
    fn forget(&mut self, touches: &Touches) {
        self.known.retain(|_, known| !touches.clobbers(&known.objects, known.tag));
        self.written.add_writes(touches);
    }

    fn spend(&mut self, operations: i64) {
        self.work = &self.work + operations;
    }
}

impl<'p> Analysis<'p> {
    /// The effects of one statement, without those of the `skipped` procedures.
    pub fn effects(&self, proc: &'p Proc, stmt: &'p Stmt, skipped: Option<&FxHashSet<ProcId>>) -> Effects {
        let mut walker = Walker { skipped, ..Walker::new(self, proc) };
        walker.stmt(stmt);
        walker.finish()
    }

    /// The effects of a statement's own expressions, as if each were evaluated once, now.
    pub fn header_effects(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        skipped: Option<&FxHashSet<ProcId>>,
    ) -> Effects {
        let mut walker = Walker { skipped, at: stmt.location, ..Walker::new(self, proc) };
        walker.header(stmt);
        walker.finish()
    }

    /// An integer expression's value, by what holds just before it.
    pub fn value_of(&self, proc: &'p Proc, expr: &Expr) -> Poly {
        Walker::new(self, proc).quietly(|this| this.integer(expr))
    }

    /// The effects of evaluating expressions.
    pub fn reads_of(&self, proc: &'p Proc, exprs: &[&Expr], at: Location) -> Effects {
        let mut walker = Walker { at, ..Walker::new(self, proc) };
        exprs.iter().for_each(|expr| drop(walker.value(expr)));
        walker.finish()
    }

    /// The effects of a loop's iterations, if its trips can be counted where it starts.
    pub fn iterations(&self, proc: &'p Proc, stmt: &'p Stmt) -> Option<Iterations> {
        Walker::new(self, proc).iterations(stmt)
    }
}
