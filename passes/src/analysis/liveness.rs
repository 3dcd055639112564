//! Whether anything may read what a statement leaves in an object.

use super::allocators::{Site, site};
use super::control::ways_away;
use super::effects::Access;
use super::points_to::{Object, ObjectId, Objects};
use super::{Analysis, Memo, coverage};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::rc::Rc;

/// A statement's block, its position in it, and the statement that the block belongs to.
type Position<'p> = (&'p Block, usize, Option<&'p Stmt>);

type ByObject = HashMap<ObjectId, Vec<Rc<Access>>>;

#[derive(Default)]
pub struct Liveness<'p> {
    positions: Memo<ProcId, Rc<FxHashMap<Site, Position<'p>>>>,
    accesses: Memo<Site, Rc<ByObject>>,
    outlines: Memo<Site, Rc<Outline>>,
    histories: Memo<(Site, ObjectId), Rc<History>>,
    on_return: Memo<(ProcId, ObjectId), bool>,
}

/// What a statement does with the value that it finds in an object.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Read,
    Overwritten,
    Kept,
}

/// The positions of some statements of a block, in order.
#[derive(Default)]
struct Marks(Vec<usize>);

impl Marks {
    fn first_from(&self, position: usize) -> Option<usize> {
        self.0.get(self.0.partition_point(|it| *it < position)).copied()
    }
}

/// An index of a block, so that no question about it has to go through all its statements.
#[derive(Default)]
struct Outline {
    /// Where control may come back to: a label, or the top of a loop's body.
    starts: Marks,
    /// The statements from which a jump may skip what follows.
    diversions: Marks,
    touching: FxHashMap<ObjectId, Marks>,
}

/// What the statements of a block do with one object.
#[derive(Default)]
struct History {
    reads: Marks,
    overwrites: Marks,
    /// The first read that may see the value with which control came back.
    read_again: Option<usize>,
}

impl History {
    /// What becomes of a value from `position` on. It is surely overwritten only if no jump comes first.
    fn fate(&self, outline: &Outline, position: usize) -> (Fate, usize) {
        let diversion = outline.diversions.first_from(position).unwrap_or(usize::MAX);
        let overwrite = self.overwrites.first_from(position).filter(|at| *at <= diversion);
        match (self.reads.first_from(position), overwrite) {
            (Some(read), _) if overwrite.is_none_or(|it| read < it) => (Fate::Read, read),
            (_, Some(overwrite)) => (Fate::Overwritten, overwrite),
            _ => (Fate::Kept, position),
        }
    }
}

impl<'p> Analysis<'p> {
    pub fn is_live_after(&self, proc: &'p Proc, stmt: &'p Stmt, objects: &Objects) -> bool {
        let is_live = |object| {
            let is_watched =
                self.calls.spontaneous.iter().any(|it| self.call_touches(it.id).reads.contains_key(&object));
            is_watched || self.is_read_after(proc, stmt, object)
        };
        self.as_it_is(|| objects.iter().any(is_live))
    }

    /// The statement whose block holds this one.
    pub fn parent(&self, proc: &'p Proc, stmt: &Stmt) -> Option<&'p Stmt> {
        self.position(proc, stmt).2
    }

    /// The statements before this one in its block.
    pub fn preceding(&self, proc: &'p Proc, stmt: &Stmt) -> &'p [Stmt] {
        let (block, position, _) = self.position(proc, stmt);
        &block.stmts[..position]
    }

    fn position(&self, proc: &'p Proc, stmt: &Stmt) -> Position<'p> {
        let all = self.liveness.positions.get_or(proc.id, || {
            let mut all = FxHashMap::default();
            let mut add = |block: &'p Block, parent| {
                all.extend(block.stmts.iter().enumerate().map(|(at, it)| (site(it), (block, at, parent))))
            };
            add(&proc.body, None);
            proc.body
                .walk(&mut |parent| parent.blocks().into_iter().for_each(|block| add(block, Some(parent))));
            Rc::new(all)
        });
        all[&site(stmt)]
    }

    fn is_read_after(&self, proc: &'p Proc, stmt: &'p Stmt, object: ObjectId) -> bool {
        let (mut inner, mut is_straight) = (stmt, !may_jump_away(proc, stmt));
        loop {
            let (block, position, parent) = self.position(proc, inner);
            let (outline, history) = (self.outline(proc, block), self.history(proc, block, object));
            match history.fate(&outline, position + 1).0 {
                Fate::Overwritten if is_straight => return false,
                _ if !is_straight && history.reads.first_from(position + 1).is_some() => return true,
                Fate::Read => return true,
                _ => is_straight &= outline.diversions.first_from(position + 1).is_none(),
            }
            if history.read_again.is_some_and(|read| read <= position) {
                return true;
            }
            let is_looping = parent.is_some_and(|it| it.loop_facts().is_some());
            let Some(parent) = parent else { return self.is_read_on_return(proc, object) };
            let in_header = || {
                self.header_effects(proc, parent, None)
                    .accesses
                    .iter()
                    .any(|it| !it.writes && it.objects.contains(object))
            };
            let is_unusual =
                !self.is_entered_at_top(proc, block) || matches!(parent.kind, StmtKind::Switch(_));
            let reads = |block| !self.history(proc, block, object).reads.0.is_empty();
            if (is_looping && in_header()) || (is_unusual && parent.blocks().into_iter().any(reads)) {
                return true;
            }
            inner = parent;
        }
    }

    fn is_read_on_return(&self, proc: &'p Proc, object: ObjectId) -> bool {
        let var = if let Object::Var(var) = self.points_to.object(object) { Some(var) } else { None };
        if proc.result.is_some() && var == proc.result {
            return true;
        }
        if self.calls.is_recursive(proc.id) || (var.is_some() && !proc.entries.is_empty()) {
            return !var.is_some_and(|var| {
                self.dies_with(var, proc) && !self.is_pointed_at(object) && proc.entries.is_empty()
            });
        }
        if proc.flags.main || var.is_some_and(|var| self.dies_with(var, proc)) {
            return false;
        }
        self.liveness.on_return.get_or((proc.id, object), || {
            let sites = self.calls.sites(proc.id);
            let is_read_there = |site: &super::call_graph::CallSite<'p>| {
                let is_plain_call = matches!(&site.stmt.kind, StmtKind::Eval(it) if matches!(&it.kind, ExprKind::Call(it) if site.call.is_some_and(|call| std::ptr::eq(call, &**it))));
                let in_same_stmt = !is_plain_call && self.touches(site.stmt).reads.contains_key(&object) && self.is_named_in(site.stmt, object, proc);
                in_same_stmt || self.is_read_after(site.caller, site.stmt, object)
            };
            sites.is_empty() || proc.flags.called_implicitly || sites.iter().any(is_read_there)
        })
    }

    /// Whether a statement may read an object other than through one call of `callee`.
    fn is_named_in(&self, stmt: &'p Stmt, object: ObjectId, callee: &Proc) -> bool {
        let mut is_named = self.calls.callees(stmt) != [callee.id] || !stmt.blocks().is_empty();
        stmt.walk_nodes(&mut |node| {
            is_named |= match node {
                Node::Place(place) => self.points_to.place(place).contains(object),
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    self.points_to.callees(call) != [callee.id]
                }
                Node::Expr(expr) => matches!(expr.kind, ExprKind::Opaque(_)),
            };
        });
        is_named || matches!(stmt.kind, StmtKind::Opaque(_))
    }

    fn outline(&self, proc: &'p Proc, block: &'p Block) -> Rc<Outline> {
        self.liveness.outlines.get_or(site(block), || {
            let mut outline = Outline::default();
            let parent = block.stmts.first().and_then(|first| self.parent(proc, first));
            outline.starts.0.extend(parent.and_then(Stmt::loop_facts).map(|_| 0));
            for (position, stmt) in block.stmts.iter().enumerate() {
                outline.starts.0.extend(matches!(stmt.kind, StmtKind::Label(_)).then_some(position));
                outline.diversions.0.extend(may_jump_away(proc, stmt).then_some(position));
                let touches = self.touches(stmt);
                for object in touches.reads.keys().chain(touches.writes.keys()).unique() {
                    outline.touching.entry(*object).or_default().0.push(position);
                }
            }
            Rc::new(outline)
        })
    }

    fn history(&self, proc: &'p Proc, block: &'p Block, object: ObjectId) -> Rc<History> {
        self.liveness.histories.get_or((site(block), object), || {
            let (outline, mut history) = (self.outline(proc, block), History::default());
            for &position in outline.touching.get(&object).into_iter().flat_map(|it| &it.0) {
                match self.fate(proc, &block.stmts[position], object) {
                    Fate::Read => history.reads.0.push(position),
                    Fate::Overwritten => history.overwrites.0.push(position),
                    Fate::Kept => {}
                }
            }
            let mut start = outline.starts.first_from(0);
            while let Some((fate, at)) = start.map(|start| history.fate(&outline, start)) {
                history.read_again = (fate == Fate::Read).then_some(at);
                start = outline.starts.first_from(at + 1).filter(|_| fate == Fate::Overwritten);
            }
            Rc::new(history)
        })
    }

    fn fate(&self, proc: &'p Proc, stmt: &'p Stmt, object: ObjectId) -> Fate {
        let accesses = self.liveness.accesses.get_or(site(stmt), || {
            let all = self.effects(proc, stmt, None).accesses.into_iter().map(Rc::new);
            Rc::new(
                all.flat_map(|it| it.objects.iter().map(|object| (object, it.clone())).collect_vec())
                    .into_group_map(),
            )
        });
        let own = accesses.get(&object).into_iter().flatten().map(|it| &**it).collect_vec();
        let is_read =
            |group: &Vec<&Access>| !group[0].writes || coverage::exposed(self, group, 0).contains(&true);
        let is_whole = |it: &&Access| {
            let is_that_variable =
                it.scalar().is_some_and(|var| self.overlays.get(var).is_none_or(|it| !it.mixed));
            let is_a_scalar =
                matches!(self.points_to.object(object), Object::Var(var) if self.program[var].ty == it.ty);
            it.writes
                && it.context.is_empty()
                && is_that_variable
                && is_a_scalar
                && it.objects.iter().eq([object])
        };
        if own.iter().copied().into_group_map_by(|it| &it.address.base).values().any(is_read) {
            Fate::Read
        } else if own.iter().any(is_whole) {
            Fate::Overwritten
        } else {
            Fate::Kept
        }
    }
}

fn may_jump_away(proc: &Proc, stmt: &Stmt) -> bool {
    !ways_away(proc, stmt).is_empty()
}
