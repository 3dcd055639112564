//! Lets one team do the work of several: teams grow over the code before them, merge with their neighbours, and
//! move out of serial loops and out of procedures. The first thread runs the code between shared loops.
//!
//! ```text
//! do t = 1, steps                omp.parallel private(t)
//!   omp.parallel: share A          do t = 1, steps
//!   u(0) = 0               =>        share A; barrier
//!   call relax(u)                    master: u(0) = 0; barrier
//! end do                             call relax(u)      (which now has a share and a barrier, and no team)
//! ```

mod calls;
mod members;

use crate::analysis::Analysis;
use crate::analysis::control::leaving;
use crate::analysis::touches::{Class, Tag, Touches};
use crate::edits::Edits;
use crate::threads::usage::Profiles;
use crate::threads::{as_construct, as_counted, barrier, has_threads, list, listed, overlap};
use crate::{Options, Pass, make};
use itertools::Itertools;
use members::{Member, Needs};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub const PASS: Pass = Pass {
    name: "grow-regions",
    summary: "Merges neighbouring teams, and moves them out of serial loops and procedures.",
    options: &[],
    run,
};

struct Grower<'a, 'p> {
    an: &'a Analysis<'p>,
    profiles: Profiles,
    /// The procedures that start a team or share work, in their own text.
    with_threads: Vec<ProcId>,
    /// The procedures that their callers start a team for, each with what that team needs.
    orphans: FxHashMap<ProcId, Needs>,
    edits: Edits,
}

/// Statements of one block that one team can run.
struct Region<'p> {
    members: Vec<Member<'p>>,
    needs: Needs,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    if !program.has_threads() {
        return Ok(());
    }
    let an = Analysis::new(program)?;
    let with_threads = program.procs.values().filter(|proc| proc.body.stmts.iter().any(has_threads));
    let mut grower = Grower {
        an: &an,
        profiles: Profiles::new(&an),
        with_threads: with_threads.map(|proc| proc.id).collect(),
        orphans: FxHashMap::default(),
        edits: Edits::default(),
    };
    for &proc in an.calls.bottom_up().flatten() {
        let regions = grower.regions(proc, &proc.body);
        match <[Region; 1]>::try_from(regions) {
            Ok([only]) if grower.can_leave(proc, &only) => {
                grower.orphans.insert(proc.id, only.needs.clone());
                grower.unwrap(only.members, &Touches::default(), &[], false);
            }
            Ok([only]) => grower.merge(only),
            Err(all) => all.into_iter().for_each(|region| grower.merge(region)),
        }
    }
    let edits = grower.edits;
    drop(an);
    edits.apply(program);
    Ok(())
}

impl<'p> Grower<'_, 'p> {
    /// The longest regions of a block. Those of the blocks inside it that cannot join them are merged.
    fn regions(&mut self, proc: &'p Proc, block: &'p Block) -> Vec<Region<'p>> {
        let (mut regions, mut waiting) = (Vec::<Region>::new(), vec![]);
        let mut is_open = false;
        for stmt in &block.stmts {
            match self.member(proc, stmt) {
                None => (is_open, waiting) = (false, vec![]),
                Some((member, None)) => waiting.push(member),
                Some((member, Some(needs))) => match regions.last_mut().filter(|_| is_open) {
                    Some(region) if self.can_join(region, &waiting, &member, &needs) => {
                        region.members.extend(waiting.drain(..).chain([member]));
                        region.needs.add(needs);
                    }
                    _ => {
                        let apart =
                            |it: &&Member<'p>| needs.copied_in.is_empty() && self.is_apart(it.stmt(), stmt);
                        let grown = waiting.len() - waiting.iter().rev().take_while(apart).count();
                        let members =
                            std::mem::take(&mut waiting).into_iter().skip(grown).chain([member]).collect();
                        regions.push(Region { members, needs });
                        is_open = true;
                    }
                },
            }
        }
        regions
    }

    /// Whether the first thread can still be at an assignment while the others start on a loop.
    fn is_apart(&self, before: &'p Stmt, team: &'p Stmt) -> bool {
        let [left, right] = [before, team].map(|it| self.an.touches(it));
        let disturbs = |writer: &Touches, other: &Touches| {
            writer.writes.keys().any(|it| other.reads.contains_key(it) || other.writes.contains_key(it))
        };
        matches!(before.kind, StmtKind::Assign(_))
            && as_construct(team, Construct::Parallel).is_some()
            && left.hazards.is_empty()
            && !disturbs(&left, &right)
            && !disturbs(&right, &left)
    }

    fn can_join(
        &self,
        region: &Region<'p>,
        between: &[Member<'p>],
        next: &Member<'p>,
        needs: &Needs,
    ) -> bool {
        let private = [&region.needs.private[..], &needs.private].concat();
        needs.copied_in.is_empty()
            && region
                .members
                .iter()
                .chain(between)
                .chain([next])
                .all(|it| !it.shares_any(self.an.program, &private))
            && region
                .members
                .iter()
                .chain(between)
                .all(|it| self.can_precede(needs, &self.an.touches(it.stmt())))
    }

    /// Whether a team's tests can be made before some code, and not after it.
    fn can_precede(&self, needs: &Needs, code: &Touches) -> bool {
        let stores_pointers =
            code.writes.values().flatten().any(|it| matches!(it.class, Class::Pointer | Class::Any));
        let is_steady =
            |test: &Expr| self.an.is_steady(test, code) && !(stores_pointers && overlap::compares_rows(test));
        needs.tests.iter().chain(needs.worth.iter().flatten()).all(is_steady)
    }

    /// A serial loop that every thread can run, around one region that is all of its body.
    fn hoist(&mut self, proc: &'p Proc, stmt: &'p Stmt, counted: &'p For) -> Option<(Member<'p>, Needs)> {
        let (an, mut regions) = (self.an, self.regions(proc, &counted.body));
        let (touches, index) = (an.touches(stmt), &an.program[counted.index]);
        let is_hoistable = |region: &Region<'p>| {
            let objects = an.points_to.var(index.id);
            let mut in_callees = an.calls.reached_from(stmt).into_iter();
            region.needs.copied_in.is_empty()
                && self.can_precede(&region.needs, &touches)
                && [&counted.first, &counted.limit, &counted.step]
                    .iter()
                    .all(|it| self.is_fixed(Node::Expr(it), &touches))
                && an.is_counted(proc, stmt, counted)
                && leaving(proc, &counted.body).is_empty()
                && matches!(index.storage, Storage::Automatic | Storage::Static)
                && !index.flags.per_thread
                && !self.profiles.in_namelists.contains(&index.id)
                && (proc.language.is_fortran() || !objects.iter().any(|it| an.is_pointed_at(it)))
                && !in_callees.any(|it| self.profiles.of(it).lasting.contains(&index.id))
                && (counted.declares || !an.is_live_after(proc, stmt, &objects))
        };
        if let [region] = &regions[..]
            && is_hoistable(region)
            && let Some(start) =
                counted.body.stmts.iter().position(|it| std::ptr::eq(it, region.members[0].stmt()))
        {
            let (before, rest) = counted.body.stmts.split_at(start);
            let serial =
                |all: &'p [Stmt]| all.iter().map(|it| self.serial(proc, it)).collect::<Option<Vec<_>>>();
            if let Some((before, after)) = serial(before).zip(serial(&rest[region.members.len()..]))
                && before.iter().chain(&after).all(|it| !it.shares_any(an.program, &region.needs.private))
            {
                let Region { members, mut needs } = regions.remove(0);
                needs.private.extend((!counted.declares).then_some(index.id));
                return Some((
                    Member::Loop(stmt, before.into_iter().chain(members).chain(after).collect()),
                    needs,
                ));
            }
        }
        regions.into_iter().for_each(|region| self.merge(region));
        None
    }

    /// Gives a region one team.
    fn merge(&mut self, Region { members, needs }: Region<'p>) {
        if matches!(members[..], [Member::Team(_)]) {
            return;
        }
        let mut touches = Touches::default();
        members.iter().for_each(|it| touches.add_writes(&self.an.touches(it.stmt())));
        let is_constant = |var: &VarId| !touches.clobbers(&self.an.points_to.var(*var), Tag::ANY);
        let mut clauses = vec![Clause::DefaultNone];
        list(&mut clauses, Sharing::Private, needs.private.iter().copied());
        list(&mut clauses, Sharing::Firstprivate, needs.constants.iter().copied().filter(is_constant));
        list(&mut clauses, Sharing::Copyin, needs.copied_in);
        clauses.extend(needs.worth.and_then(|all| make::joined(BinaryOp::Or, all)).map(Clause::Worth));
        clauses.extend(needs.tests.into_iter().map(Clause::If));

        let stmts = members.iter().map(Member::stmt).collect_vec();
        let body = Rc::new(RefCell::new(vec![]));
        let at = stmts[0].location;
        for (position, member) in members.into_iter().enumerate() {
            let (stmt, body) = (member.stmt(), body.clone());
            let clauses = (position + 1 == stmts.len()).then(|| clauses.clone());
            let open = self.opener(member, &touches, &needs.private, true);
            self.edits.replace(stmt, move |stmt| {
                body.borrow_mut().extend(open(stmt));
                clauses
                    .map(|it| make::omp(Construct::Parallel, it, joined_masters(body.take()), at))
                    .into_iter()
                    .collect()
            });
        }
    }

    /// Makes members fit to run in a team that starts further out.
    fn unwrap(&mut self, members: Vec<Member<'p>>, written: &Touches, private: &[VarId], is_in_team: bool) {
        for member in members {
            let stmt = member.stmt();
            let open = self.opener(member, written, private, is_in_team);
            self.edits.replace(stmt, open);
        }
    }

    /// What a member becomes in a team that writes `written` in all. It `is_in_team` if that team is in the same text.
    fn opener(
        &mut self,
        member: Member<'p>,
        written: &Touches,
        private: &[VarId],
        is_in_team: bool,
    ) -> Box<dyn FnOnce(Stmt) -> Vec<Stmt>> {
        let at = member.stmt().location;
        match member {
            Member::Team(stmt) => {
                // A value that the new team changes can still be held for the length of one loop.
                let varies = |var: &VarId| {
                    is_in_team
                        && !private.contains(var)
                        && written.clobbers(&self.an.points_to.var(*var), Tag::ANY)
                };
                let held =
                    stmt.as_omp().into_iter().flat_map(|op| listed(&op.clauses, Sharing::Firstprivate));
                let held = held.filter(varies).collect_vec();
                Box::new(move |stmt| {
                    let StmtKind::Omp(mut op) = stmt.kind else { return vec![stmt] };
                    for shared in op.body.stmts.iter_mut().step_by(2) {
                        if let StmtKind::Omp(shared) = &mut shared.kind {
                            list(&mut shared.clauses, Sharing::Firstprivate, held.iter().copied());
                        }
                    }
                    op.body.stmts
                })
            }
            Member::Serial(_) => {
                Box::new(move |stmt| vec![make::omp(Construct::Master, vec![], vec![stmt], at), barrier(at)])
            }
            Member::Loop(stmt, members) => {
                // An index that the loop declares is private without a clause.
                let private =
                    private.iter().copied().chain(as_counted(stmt).map(|it| it.index)).collect_vec();
                self.unwrap(members, written, &private, is_in_team);
                // Threads may still be evaluating the loop's test.
                Box::new(move |mut stmt| {
                    stmt.blocks_mut()
                        .into_iter()
                        .for_each(|body| body.stmts = joined_masters(std::mem::take(&mut body.stmts)));
                    vec![stmt, barrier(at)]
                })
            }
            Member::Call(_) | Member::Idle(_) => Box::new(|stmt| vec![stmt]),
        }
    }
}

/// Makes one `master` of those that follow one another.
fn joined_masters(stmts: Vec<Stmt>) -> Vec<Stmt> {
    let mut joined: Vec<Stmt> = vec![];
    let mut stmts = stmts.into_iter();
    while let Some(stmt) = stmts.next() {
        match (&mut joined[..], stmt) {
            ([.., Stmt { kind: StmtKind::Omp(earlier), .. }, _], Stmt { kind: StmtKind::Omp(later), .. })
                if [earlier.construct, later.construct] == [Construct::Master; 2] =>
            {
                earlier.body.stmts.extend(later.body.stmts);
                stmts.next();
            }
            (_, stmt) => joined.push(stmt),
        }
    }
    joined
}
