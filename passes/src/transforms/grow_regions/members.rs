//! The statements that a region can hold, and what each asks of the region's team.

use super::Grower;
use crate::analysis::control::leaving;
use crate::analysis::touches::{Hazard, LibraryHazard};
use crate::threads::usage::{Usage, is_thread_safe};
use crate::threads::{as_construct, as_counted, has_threads, listed, only_loop};
use pcc_dialects::ir::*;

/// A team that is worth starting for any of its loops tests only this many of them.
const MOST_WORTH_TESTS: usize = 2;

pub enum Member<'p> {
    /// A team around shared loops, each with its barrier.
    Team(&'p Stmt),
    /// A call of a procedure that shares its loops among the caller's team.
    Call(&'p Stmt),
    /// A serial loop that every thread runs, with the members that are its body.
    Loop(&'p Stmt, Vec<Member<'p>>),
    /// The first thread runs it.
    Serial(&'p Stmt),
    /// It does nothing.
    Idle(&'p Stmt),
}

#[derive(Clone, Default)]
pub struct Needs {
    /// There is one thread unless all of these hold.
    pub tests: Vec<Expr>,
    /// The team is worth starting if any of these holds; `None` if it always is.
    pub worth: Option<Vec<Expr>>,
    pub private: Vec<VarId>,
    /// Scalars that some loop only reads.
    pub constants: Vec<VarId>,
    pub copied_in: Vec<VarId>,
}

impl<'p> Member<'p> {
    pub fn stmt(&self) -> &'p Stmt {
        let (Self::Team(stmt)
        | Self::Call(stmt)
        | Self::Loop(stmt, _)
        | Self::Serial(stmt)
        | Self::Idle(stmt)) = self;
        stmt
    }

    /// Whether it needs the shared value of any of these variables, which the team would make private.
    pub fn shares_any(&self, program: &Program, vars: &[VarId]) -> bool {
        let but = |own: Vec<VarId>| vars.iter().copied().filter(|var| !own.contains(var)).collect::<Vec<_>>();
        let names = |usage: Usage, vars: &[VarId]| vars.iter().any(|var| usage.named.contains(var));
        match self {
            Self::Loop(stmt, members) => {
                let others = but(as_counted(stmt).map(|it| it.index).into_iter().collect());
                names(Usage::of_header(program, stmt), &others)
                    || members.iter().any(|it| it.shares_any(program, &others))
            }
            Self::Team(stmt) => {
                let shared = stmt.blocks()[0].stmts.iter().filter_map(Stmt::as_omp);
                let own = shared.flat_map(|op| {
                    let index = only_loop(&op.body).and_then(as_counted).map(|it| it.index);
                    let is_kept =
                        |var: &VarId| listed(&op.clauses, Sharing::Lastprivate).any(|it| it == *var);
                    listed(&op.clauses, Sharing::Private).chain(index.filter(|var| !is_kept(var)))
                });
                names(Usage::of(program, [*stmt]), &but(own.collect()))
            }
            other => names(Usage::of(program, [other.stmt()]), vars),
        }
    }
}

impl Needs {
    pub fn add(&mut self, other: Self) {
        let unite = |own: &mut Vec<Expr>, more: Vec<Expr>| {
            more.into_iter().for_each(|it| own.extend((!own.contains(&it)).then_some(it)))
        };
        unite(&mut self.tests, other.tests);
        self.worth = self.worth.take().zip(other.worth).map(|(mut own, more)| {
            unite(&mut own, more);
            own.truncate(MOST_WORTH_TESTS);
            own
        });
        self.private.extend(other.private);
        self.constants.extend(other.constants);
    }
}

impl<'p> Grower<'_, 'p> {
    /// What a statement would be in a region, with its needs if it shares work. `None` if it cannot be in one.
    pub(super) fn member(&mut self, proc: &'p Proc, stmt: &'p Stmt) -> Option<(Member<'p>, Option<Needs>)> {
        if let Some(op) = stmt.as_omp() {
            return needs_of_team(op).map(|needs| (Member::Team(stmt), Some(needs)));
        }
        if let Some(needs) = self.needs_of_call(proc, stmt) {
            return Some((Member::Call(stmt), Some(needs)));
        }
        if !self.leads_to_threads(stmt) {
            return self.serial(proc, stmt).map(|member| (member, None));
        }
        if let StmtKind::For(counted) = &stmt.kind {
            return self.hoist(proc, stmt, counted).map(|(member, needs)| (member, Some(needs)));
        }
        for block in stmt.blocks() {
            self.regions(proc, block).into_iter().for_each(|region| self.merge(region));
        }
        None
    }

    fn leads_to_threads(&self, stmt: &Stmt) -> bool {
        has_threads(stmt) || self.an.calls.reached_from(stmt).iter().any(|it| self.with_threads.contains(it))
    }

    /// A statement that the first thread can run within a team: it declares nothing, and control passes through it.
    pub(super) fn serial(&self, proc: &'p Proc, stmt: &'p Stmt) -> Option<Member<'p>> {
        if matches!(&stmt.kind, StmtKind::Inert(text) if text.eq_ignore_ascii_case(b"continue") || text == ";")
        {
            return Some(Member::Idle(stmt));
        }
        let mut is_plain = is_thread_safe(stmt, proc.language) && !matches!(stmt.kind, StmtKind::Inert(_));
        stmt.walk(&mut |inner| {
            // In a team, a compiler keeps shared variables in memory, which would slow a loop down.
            is_plain &= matches!(
                inner.kind,
                StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } | StmtKind::Io(_)
            );
            inner.walk_nodes(&mut |node| {
                is_plain &= !matches!(node, Node::Expr(Expr { kind: ExprKind::Opaque(_), .. }))
            });
        });
        let is_harmless = |it: &Hazard| {
            matches!(it, Hazard::Io | Hazard::Library(_, LibraryHazard::World | LibraryHazard::State))
        };
        let touches = self.an.touches(stmt);
        // Only the first few hazards are kept.
        let passes_through = touches.hazards.len() < 4
            && touches.hazards.keys().all(is_harmless)
            && leaving(proc, &Block::of(vec![stmt.clone()])).is_empty();
        (is_plain && passes_through && !self.leads_to_threads(stmt)).then_some(Member::Serial(stmt))
    }
}

/// `None` for a team that `share-loops` did not make.
fn needs_of_team(op: &OmpOp) -> Option<Needs> {
    let is_share = |pair: &[Stmt]| pair.len() == 2 && as_construct(&pair[0], Construct::Share).is_some();
    let is_team = op.construct == Construct::Parallel && op.clauses.contains(&Clause::DefaultNone);
    (is_team && op.body.stmts.chunks(2).all(is_share)).then_some(())?;
    let mut needs = Needs {
        constants: listed(&op.clauses, Sharing::Firstprivate).collect(),
        copied_in: listed(&op.clauses, Sharing::Copyin).collect(),
        ..Needs::default()
    };
    for clause in &op.clauses {
        match clause {
            Clause::If(test) => needs.tests.push(test.clone()),
            Clause::Worth(test) => needs.worth = Some(vec![test.clone()]),
            Clause::DefaultNone | Clause::Data(Sharing::Firstprivate | Sharing::Copyin, _) => {}
            _ => return None,
        }
    }
    Some(needs)
}
