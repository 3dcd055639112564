//! Finds where the program must say that what an inspector reads may change.
//!
//! A statement that may write such memory, and that reaches no inspector, gets one notice before it. One that does
//! both is looked into, and so are the procedures that it calls.

use super::Inspector;
use crate::analysis::touches::Touches;
use crate::analysis::{Analysis, Site, site};
use crate::distribution::{as_multi_io, as_partition};
use crate::edits::Edits;
use crate::make;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Notices<'p> {
    before: Vec<&'p Stmt>,
    after: Vec<&'p Stmt>,
}

impl Notices<'_> {
    pub fn insert(self, edits: &mut Edits) {
        let notice = |stmt: &Stmt| [make::runtime_statement("reindex", [], stmt.location)];
        self.before.into_iter().for_each(|stmt| edits.before(stmt, notice(stmt)));
        self.after.into_iter().for_each(|stmt| edits.after(stmt, notice(stmt)));
    }
}

struct Finder<'a, 'p> {
    an: &'a Analysis<'p>,
    inspectors: &'a [Inspector<'p>],
    /// The procedures and the statements in which an inspector may run.
    procs: FxHashSet<ProcId>,
    stmts: FxHashSet<Site>,
    notices: Notices<'p>,
}

/// `None` if some change cannot be given a notice.
pub fn notices<'p>(an: &Analysis<'p>, inspectors: &[Inspector<'p>]) -> Option<Notices<'p>> {
    let mut finder = Finder {
        an,
        inspectors,
        procs: Default::default(),
        stmts: Default::default(),
        notices: Default::default(),
    };
    let mut pending: Vec<_> = inspectors.iter().map(|it| (it.of.proc, it.of.stmt)).collect();
    while let Some((proc, stmt)) = pending.pop() {
        finder.stmts.extend(std::iter::successors(Some(stmt), |inner| an.parent(proc, inner)).map(site));
        if finder.procs.insert(proc.id) {
            pending.extend(an.calls.sites(proc.id).iter().map(|it| (it.caller, it.stmt)));
        }
    }
    // These run at times that no statement shows.
    let is_involved =
        |proc: &&Proc| finder.procs.contains(&proc.id) || finder.changes(&an.call_touches(proc.id));
    (!an.calls.spontaneous.iter().any(is_involved)).then_some(())?;
    for proc in an.program.procs.values() {
        if finder.procs.contains(&proc.id) && finder.changes(&an.block_touches(&proc.body)) {
            (!proc.flags.frozen).then_some(())?;
            finder.block(proc, &proc.body)?;
        }
    }
    Some(finder.notices)
}

impl<'p> Finder<'_, 'p> {
    fn changes(&self, touches: &Touches) -> bool {
        let mut reads = self.inspectors.iter().flat_map(|it| &it.inputs.reads);
        reads.any(|(objects, tag)| touches.clobbers(objects, *tag))
    }

    fn block(&mut self, proc: &Proc, block: &'p Block) -> Option<()> {
        // A notice covers all up to the next inspector, unless a jump can land in between.
        let mut is_covered = false;
        for stmt in &block.stmts {
            let inspects = self.stmts.contains(&site(stmt));
            let has_label = stmt.any(&mut |it| matches!(it.kind, StmtKind::Label(_) | StmtKind::Entry(_)));
            is_covered &= !inspects && !has_label;
            // A large read writes what the program's own statement after it would.
            if !self.changes(&self.an.touches(stmt)) && !as_multi_io(stmt).is_some_and(|io| io.reads) {
                continue;
            }
            if inspects || !is_covered && self.is_only_a_choice(stmt) {
                self.look_into(proc, stmt)?;
                continue;
            }
            (!has_label || proc.language.is_fortran()).then_some(())?;
            self.notices.before.extend((!std::mem::replace(&mut is_covered, true)).then_some(stmt));
        }
        Some(())
    }

    /// Whether a statement is a branch whose arms make its changes, as when a list is rebuilt now and then.
    fn is_only_a_choice(&self, stmt: &'p Stmt) -> bool {
        matches!(stmt.kind, StmtKind::If { .. } | StmtKind::Scope(_))
            && !self.changes(&self.own_touches(stmt))
    }

    fn own_touches(&self, stmt: &Stmt) -> Touches {
        let mut own = Touches::default();
        self.an.add_own_touches(stmt, &mut own);
        own
    }

    fn look_into(&mut self, proc: &Proc, stmt: &'p Stmt) -> Option<()> {
        if as_partition(stmt).is_some() {
            self.notices.after.push(stmt);
            return Some(());
        }
        (!self.changes(&self.own_touches(stmt)) || self.leaves_it_to_callee(stmt)).then_some(())?;
        let blocks = match &stmt.kind {
            StmtKind::While(it) if !self.changes(&self.an.block_touches(&it.start)) => vec![&it.body],
            StmtKind::For(_)
            | StmtKind::If { .. }
            | StmtKind::Switch(_)
            | StmtKind::Scope(_)
            | StmtKind::Group(_) => stmt.blocks(),
            _ => stmt.blocks().is_empty().then_some(vec![])?,
        };
        blocks.into_iter().try_for_each(|block| self.block(proc, block))
    }

    /// Whether all of a statement's changes are made in direct calls, whose callees give notice of them.
    fn leaves_it_to_callee(&self, stmt: &'p Stmt) -> bool {
        let mut rest = Touches::default();
        match &stmt.kind {
            StmtKind::Assign(it) => {
                rest.write(self.an.points_to.place(&it.target).iter(), self.an.tag(&it.target))
            }
            StmtKind::Declare(all) => {
                let places = all.iter().map(|it| Place::var(&self.an.program[it.var]));
                places.for_each(|it| rest.write(self.an.points_to.place(&it).iter(), self.an.tag(&it)));
            }
            StmtKind::Eval(_) | StmtKind::Return(_) | StmtKind::If { .. } | StmtKind::While(_) => {}
            _ => return false,
        }
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. })
                if matches!(&call.callee, Callee::Direct(id, _) if self.procs.contains(id)) => {}
            _ => self.an.add_node(node, stmt.location, &mut rest),
        });
        !self.changes(&rest)
    }
}
