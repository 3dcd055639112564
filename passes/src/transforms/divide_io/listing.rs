//! Decides whether a statement is a transfer whose items can all be listed before any of them moves.

use super::{streams, units};
use crate::analysis::Analysis;
use crate::analysis::points_to::Objects;
use crate::analysis::touches::{Tag, Touches};
use crate::distribution::Families;
use crate::make;
use pcc_dialects::ir::*;
use std::rc::Rc;

/// An item of known size is worth listing from this many bytes on: in a loop, and by itself.
const SMALLEST_ROW: u64 = 512;
const SMALLEST_ARRAY: u64 = 128 << 10;

pub struct Plan {
    pub listing: Vec<Stmt>,
    pub reads: bool,
    /// What a read may leave distributed.
    pub families: Vec<u32>,
    pub file: Expr,
    pub position: Option<Expr>,
    /// What else the transfer does when all goes well.
    pub on_success: Vec<Stmt>,
    /// A call that must first get a statement of its own, and its value when all goes well.
    pub hoisted: Option<(Expr, Expr)>,
}

pub struct Lister<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub proc: &'p Proc,
    families: &'a Families,
    whole: &'p Stmt,
    /// The indices of the loops around the item at hand.
    pub indices: Vec<VarId>,
    /// Whether the transfer reads, and its file.
    stream: Option<(bool, Expr)>,
    distributed: Vec<u32>,
    /// The items so far that may be large, and how many of them may be distributed.
    large: (usize, usize),
    pub position: Option<Expr>,
    pub on_success: Vec<Stmt>,
    pub hoisted: Option<(Expr, Expr)>,
}

pub fn plan<'p>(an: &Analysis<'p>, families: &Families, proc: &'p Proc, stmt: &'p Stmt) -> Option<Plan> {
    let mut lister = Lister {
        an,
        proc,
        families,
        whole: stmt,
        indices: vec![],
        stream: None,
        distributed: vec![],
        large: (0, 0),
        position: None,
        on_success: vec![],
        hoisted: None,
    };
    let listing = lister.statement(stmt)?;
    let Lister { stream, mut distributed, large, position, on_success, hoisted, .. } = lister;
    let (reads, file) = stream.filter(|_| large.1 > 0)?;
    distributed.retain(|_| reads);
    Some(Plan { listing, reads, families: distributed, file, position, on_success, hoisted })
}

impl<'p> Lister<'_, 'p> {
    fn statement(&mut self, stmt: &'p Stmt) -> Option<Vec<Stmt>> {
        match &stmt.kind {
            StmtKind::For(counted) => {
                let body = self.in_loop(counted.index, |this| this.block(&counted.body))?;
                // C tests its limit and takes its step on each trip.
                [&counted.first, &counted.limit, &counted.step]
                    .into_iter()
                    .all(|it| self.is_known(it))
                    .then_some(())?;
                let facts = LoopFacts { implied: true, ..LoopFacts::default() };
                let copy = For { body: Block::of(body), facts, name: None, ..(**counted).clone() };
                Some(vec![Stmt::new(StmtKind::For(Box::new(copy)), stmt.location)])
            }
            StmtKind::Inert(_) => Some(vec![]),
            StmtKind::Io(io) => units::list(self, stmt, io),
            _ if self.proc.language == Language::C => streams::list(self, stmt),
            _ => None,
        }
    }

    fn block(&mut self, block: &'p Block) -> Option<Vec<Stmt>> {
        Some(block.stmts.iter().map(|stmt| self.statement(stmt)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Lists a loop's body, which must move more than a few bytes on each trip.
    pub fn in_loop(
        &mut self,
        index: VarId,
        list: impl FnOnce(&mut Self) -> Option<Vec<Stmt>>,
    ) -> Option<Vec<Stmt>> {
        let large_before = self.large.0;
        self.indices.push(index);
        let body = list(self);
        self.indices.pop();
        body.filter(|_| self.large.0 > large_before && self.is_replicated(&self.an.points_to.var(index)))
    }

    /// All of a transfer goes one way, through one file.
    pub fn use_file(&mut self, reads: bool, file: &Expr) -> Option<()> {
        let indices = std::mem::take(&mut self.indices);
        let is_known = self.is_known(file);
        self.indices = indices;
        (is_known && *self.stream.get_or_insert_with(|| (reads, file.clone())) == (reads, file.clone()))
            .then_some(())
    }

    /// `objects` are where the item may lie, and `bytes` is its size if that is constant.
    pub fn item(
        &mut self,
        data: Operand,
        extent: Option<[Expr; 2]>,
        objects: &Objects,
        bytes: Option<u64>,
        at: Location,
    ) -> Option<Stmt> {
        let reads = self.stream.as_ref()?.0;
        let is_index = |index: &VarId| {
            self.an.points_to.var(*index).iter().any(|it| objects.iter().any(|own| own == it))
        };
        let is_index = self.indices.iter().any(is_index);
        // A read must not steer its own loops, and a write's items must be as they are before it.
        (if reads { !is_index } else { is_index || !self.touches().clobbers(objects, Tag::ANY) })
            .then_some(())?;
        let family = match self.families.among(objects.iter())[..] {
            [] => None,
            [family] => Some(family),
            // A read records one family for the storage that it spreads.
            [family, ..] if !reads => Some(family),
            _ => return None,
        };
        let smallest = if self.indices.is_empty() { SMALLEST_ARRAY } else { SMALLEST_ROW };
        if bytes.is_none_or(|bytes| bytes >= smallest) {
            self.large = (self.large.0 + 1, self.large.1 + usize::from(family.is_some()));
        }
        self.distributed.extend(family.filter(|it| !self.distributed.contains(it)));
        Some(make::mpi(MpiOp::IoItem { data, extent, family }, at))
    }

    fn touches(&self) -> Rc<Touches> {
        self.an.touches(self.whole)
    }

    pub fn is_replicated(&self, objects: &Objects) -> bool {
        self.families.among(objects.iter()).is_empty()
    }

    /// Whether every rank can evaluate an expression ahead of the transfer, to the value that it will have in it.
    pub fn is_known(&self, expr: &Expr) -> bool {
        let touches = self.touches();
        !Node::Expr(expr).any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), ty }) => {
                let is_index = place.as_var().is_some_and(|var| self.indices.contains(&var));
                let objects = self.an.points_to.place(place);
                let is_volatile = place.variable().is_some_and(|var| self.an.program[var].flags.volatile);
                let changes = is_volatile || (!is_index && touches.clobbers(&objects, self.an.tag(place)));
                changes || ty.is_array() || !(ty.is_pointer() || self.is_replicated(&objects))
            }
            Node::Expr(Expr {
                kind: ExprKind::Call(_) | ExprKind::Opaque(_) | ExprKind::Assign { .. },
                ..
            }) => true,
            _ => false,
        })
    }
}
