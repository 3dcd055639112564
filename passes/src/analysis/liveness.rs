//! Whether anything may read what a statement leaves in an object.

use super::allocators::{Site, site};
use super::effects::{Access, Effects};
use super::points_to::{Object, ObjectId, Objects};
use super::{Analysis, Memo, coverage};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A statement's block, its position in it, and the statement that the block belongs to.
type Position<'p> = (&'p Block, usize, Option<&'p Stmt>);

#[derive(Default)]
pub struct Liveness<'p> {
    positions: Memo<ProcId, Rc<FxHashMap<Site, Position<'p>>>>,
    effects: Memo<Site, Rc<Effects>>,
    fates: Memo<(Site, ObjectId), Fate>,
    on_return: Memo<(ProcId, ObjectId), bool>,
}

/// What a statement does with the value that it finds in an object.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Read,
    Overwritten,
    Kept,
    /// Kept, and a jump may skip what follows.
    Diverted,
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
        let reads = |stmt| self.fate(proc, stmt, object) == Fate::Read;
        let (mut inner, mut is_straight) = (stmt, !self.fate_effects(proc, stmt).escapes);
        loop {
            let (block, position, parent) = self.position(proc, inner);
            // Any statement after a label may be next, by a jump from here on.
            let after_labels =
                block.stmts.iter().enumerate().filter(|(_, it)| matches!(it.kind, StmtKind::Label(_)));
            let is_looping = parent.is_some_and(|it| it.loop_facts().is_some());
            let mut starts = after_labels
                .map(|(at, _)| at)
                .filter(|at| *at <= position)
                .chain(is_looping.then_some(0))
                .collect_vec();
            let mut is_gone = false;
            for next in &block.stmts[position + 1..] {
                match self.fate(proc, next, object) {
                    Fate::Read => return true,
                    Fate::Overwritten if is_straight => {
                        is_gone = true;
                        break;
                    }
                    Fate::Diverted => is_straight = false,
                    Fate::Overwritten | Fate::Kept => {}
                }
            }
            if is_gone {
                return false;
            }
            starts.dedup();
            for start in starts {
                let mut again = block.stmts[start..=position].iter().map(|it| self.fate(proc, it, object));
                let first = again.find(|fate| *fate != Fate::Kept);
                if first == Some(Fate::Read) || (first == Some(Fate::Diverted) && again.contains(&Fate::Read))
                {
                    return true;
                }
            }
            let Some(parent) = parent else { return self.is_read_on_return(proc, object) };
            let in_header = || {
                self.header_effects(proc, parent, None)
                    .accesses
                    .iter()
                    .any(|it| !it.writes && it.objects.contains(object))
            };
            let is_unusual =
                !self.is_entered_at_top(proc, block) || matches!(parent.kind, StmtKind::Switch(_));
            if (is_looping && in_header())
                || (is_unusual && parent.blocks().iter().flat_map(|it| &it.stmts).any(reads))
            {
                return true;
            }
            inner = parent;
        }
    }

    fn is_read_on_return(&self, proc: &'p Proc, object: ObjectId) -> bool {
        let var = if let Object::Var(var) = self.points_to.object(object) { Some(var) } else { None };
        if self.calls.is_recursive(proc.id)
            || (proc.result.is_some() && var == proc.result)
            || (var.is_some() && !proc.entries.is_empty())
        {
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

    fn fate_effects(&self, proc: &'p Proc, stmt: &'p Stmt) -> Rc<Effects> {
        self.liveness.effects.get_or(site(stmt), || Rc::new(self.effects(proc, stmt, None)))
    }

    fn fate(&self, proc: &'p Proc, stmt: &'p Stmt, object: ObjectId) -> Fate {
        let effects = self.fate_effects(proc, stmt);
        let passed = if effects.escapes { Fate::Diverted } else { Fate::Kept };
        let touches = self.touches(stmt);
        if !touches.reads.contains_key(&object) && !touches.writes.contains_key(&object) {
            return passed;
        }
        self.liveness.fates.get_or((site(stmt), object), || {
            let own = effects.accesses.iter().filter(|it| it.objects.contains(object)).collect_vec();
            let is_read = |group: &Vec<&Access>| !group[0].writes || coverage::exposed(self, group, 0).contains(&true);
            let is_whole = |it: &&Access| {
                let is_that_variable = it.scalar().is_some_and(|var| self.overlays.get(var).is_none_or(|it| !it.mixed));
                let is_a_scalar = matches!(self.points_to.object(object), Object::Var(var) if self.program[var].ty == it.ty);
                it.writes && it.context.is_empty() && is_that_variable && is_a_scalar && it.objects.iter().eq([object])
            };
            if own.iter().copied().into_group_map_by(|it| &it.address.base).values().any(is_read) {
                Fate::Read
            } else if own.iter().any(is_whole) {
                Fate::Overwritten
            } else {
                passed
            }
        })
    }
}
