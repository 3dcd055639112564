//! Lowers `omp.share` to standard OpenMP, and lists what each team shares.
//!
//! ```text
//! omp.parallel                   !$omp parallel default(none) shared(a, s) private(my_s)
//!   omp.share combine(sum s)     my_s = 0
//!     do i = 1, n          =>    !$omp do
//!       s = s + a(i)             do i = 1, n; my_s = my_s + a(i); end do
//!   omp.barrier                  (in the order of the threads:) s = s + my_s
//! ```

mod blocks;
mod buffers;
mod headers;
mod results;
mod spans;
mod stack;
mod teams;

use crate::edits::Edits;
use crate::make::shifted;
use crate::threads::{as_counted, list, standard_call, team_size};
use crate::trips::has_trips;
use crate::{Options, Pass, PassOption, make};
use pcc_dialects::ir::*;

const BUILD: PassOption = PassOption {
    name: "build",
    summary: "whether a program without threads is prepared for OpenMP's compiler flag too",
    values: &["as-needed", "openmp"],
};

pub const PASS: Pass = Pass {
    name: "lower-omp",
    summary: "Turns shared loops into standard directives and the code around them, ready to print.",
    options: &[BUILD],
    run,
};

struct Lowering<'a> {
    program: &'a Program,
    proc: &'a Proc,
    edits: &'a mut Edits,
    /// The new variables of which each thread of the enclosing team needs its own.
    private: Vec<VarId>,
    /// Whether the enclosing team runs a pipeline.
    needs_locks: bool,
}

/// The code that a shared loop's clauses put around it.
#[derive(Default)]
struct Around {
    before: Vec<Stmt>,
    /// Run by one thread after another.
    in_turn: Vec<Stmt>,
    after: Vec<Stmt>,
    /// Whether `before` reads what `in_turn` writes.
    reads_results: bool,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    if !program.has_threads() && options.get(&BUILD) != "openmp" {
        return Ok(());
    }
    stack::keep_arrays_static(program)?;
    for position in 0..program.procs.len() {
        let (mut body, mut edits) = (std::mem::take(&mut program.procs[position].body), Edits::default());
        let proc = &program.procs[position];
        Lowering { program, proc, edits: &mut edits, private: vec![], needs_locks: false }
            .block(&mut body)?;
        edits.apply(program);
        body.walk_mut(&mut |stmt| teams::list_shared(program, stmt));
        program.procs[position].body = body;
    }
    Ok(())
}

impl Lowering<'_> {
    fn block(&mut self, block: &mut Block) -> Result<(), SourceError> {
        for mut stmt in std::mem::take(&mut block.stmts) {
            match stmt.as_omp().map(|op| op.construct) {
                Some(Construct::Parallel) => block.stmts.extend(self.team(stmt)?),
                Some(Construct::Barrier) if teams::take_barrier(block.stmts.last_mut()) => {}
                construct => {
                    stmt.blocks_mut().into_iter().try_for_each(|inner| self.block(inner))?;
                    if let StmtKind::Omp(op) = &mut stmt.kind {
                        if matches!(op.construct, Construct::Share | Construct::Simd) {
                            headers::make_canonical(op);
                        }
                        if matches!(op.construct, Construct::Simd | Construct::For | Construct::ParallelFor) {
                            block.stmts.extend(self.hold_repeats(
                                &mut op.body.stmts,
                                &op.clauses,
                                stmt.location,
                            ));
                        }
                    }
                    match stmt.kind {
                        StmtKind::Omp(op) if construct == Some(Construct::Share) => {
                            block.stmts.extend(self.share(*op, stmt.location)?);
                        }
                        _ => block.stmts.push(stmt),
                    }
                }
            }
        }
        Ok(())
    }

    fn share(&mut self, op: OmpOp, at: Location) -> Result<Vec<Stmt>, SourceError> {
        let Some([mut stmt]) =
            <[Stmt; 1]>::try_from(op.body.stmts).ok().filter(|[it]| as_counted(it).is_some())
        else {
            return Err(self.program.error_at(at, "an `omp.share` must hold one `loop.for`"));
        };
        let fault = |message: &str| self.program.error_at(at, message);
        let (mut clauses, mut around, mut combined, mut skew) = (vec![], Around::default(), vec![], None);
        let is_reversed = op.clauses.contains(&Clause::Schedule(Schedule::Reversed));
        // Without iterations, what only they touch need not exist, and OpenMP's last values are unspecified.
        let needs_trips = |clause: &Clause| match clause {
            Clause::Combine { place, step, .. } => place.as_var().is_none() || step.is_some(),
            other => matches!(other, Clause::Buffer(_) | Clause::Data(Sharing::Lastprivate, _)),
        };
        let may_overshoot = as_counted(&stmt).is_some_and(headers::may_overshoot);
        let guard = as_counted(&stmt)
            .filter(|it| may_overshoot || spans::may_find_trips(it) || op.clauses.iter().any(needs_trips))
            .and_then(has_trips);
        for clause in op.clauses {
            match clause {
                Clause::Combine { op, place, step: None } if self.is_per_thread(&place) => {
                    self.tally(op, place, &mut around, at);
                }
                Clause::Combine { op, place, step: None } => combined.push((op, place)),
                Clause::Buffer(buffer) => {
                    self.buffer(&buffer, &mut stmt, is_reversed, &mut around).ok_or_else(|| {
                        fault("an `omp.buffer` must name an array of numbers, or a pointer to one")
                    })?
                }
                Clause::Pipeline { skew: factor } => skew = Some(factor),
                Clause::Schedule(Schedule::Reversed) => {}
                other => clauses.push(other),
            }
        }
        self.combine(combined, &mut stmt, is_reversed, &mut around);
        if let StmtKind::For(counted) = &mut stmt.kind {
            if may_overshoot {
                headers::tighten(counted);
            }
            // No directive applies to the text of a DO CONCURRENT.
            stmt.origin = stmt.origin.filter(|_| !self.program[counted.index].flags.generated);
            let is_by_hand = is_reversed || skew.is_some();
            list(&mut clauses, Sharing::Private, (is_by_hand && !counted.declares).then_some(counted.index));
        }
        if is_reversed || skew.is_some() {
            let blocks = self.by_hand(stmt, skew, &mut around.before, &mut clauses);
            stmt = blocks
                .ok_or_else(|| fault("blocks and pipelines need loops over integers with constant steps"))?;
        } else {
            self.widen_spans(&mut stmt, &mut clauses, &mut around);
            if !clauses.iter().any(|it| matches!(it, Clause::Schedule(_))) {
                clauses.push(Clause::Schedule(Schedule::Static));
            }
        }
        clauses.extend((!around.reads_results).then_some(Clause::Nowait));

        let mut stmts = around.before;
        stmts.extend(self.hold_repeats(std::slice::from_mut(&mut stmt), &clauses, at));
        stmts.push(make::omp(Construct::For, clauses, vec![stmt], at));
        if !around.in_turn.is_empty() {
            let ordered = make::omp(Construct::Ordered, vec![], around.in_turn, at);
            let turn = self.edits.variable(self.proc, "turn", &Type::I32);
            let clauses = vec![Clause::Ordered, Clause::Schedule(Schedule::Cyclic), Clause::Nowait];
            stmts.push(make::omp(
                Construct::For,
                clauses,
                vec![count(&turn, team_size(), vec![ordered], at)],
                at,
            ));
        }
        stmts.extend(around.after);
        Ok(match guard {
            Some(has_trips) => vec![make::branch(has_trips, stmts, vec![], at)],
            None => stmts,
        })
    }

    fn is_per_thread(&self, place: &Place) -> bool {
        place.as_var().is_some_and(|var| self.program[var].flags.per_thread)
    }

    /// A new variable of which each thread has its own.
    fn own(&mut self, name: &str, ty: &Type) -> Place {
        // Pointers and arrays are told apart by their names alone.
        let names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}{number}")));
        let mut places = names.map(|name| self.edits.variable(self.proc, &name, ty));
        let place = places.find(|it| it.ty == *ty).expect("there is no end to the numbers");
        self.private.extend(place.as_var());
        place
    }

    /// A flag that each thread clears before the loop.
    fn flag(&mut self, name: &str, around: &mut Around, at: Location) -> Place {
        let flag = self.own(name, &Type::I32);
        let clear = make::assign(flag.clone(), Expr::int(0), at);
        around.before.extend((!around.before.contains(&clear)).then_some(clear));
        flag
    }

    /// The condition under which a thread hands in its last values. Later turns overwrite earlier ones.
    fn ran_last(&mut self, stmt: &mut Stmt, is_reversed: bool, around: &mut Around) -> Expr {
        let at = stmt.location;
        let ran = self.flag("ran", around, at);
        let note = make::assign(ran.clone(), Expr::int(1), at);
        if let Some(body) = stmt.blocks_mut().pop().filter(|body| body.stmts.first() != Some(&note)) {
            body.stmts.insert(0, note);
        }
        let thread = thread_number();
        match is_reversed {
            true => make::test(BinaryOp::And, is_set(ran), make::test(BinaryOp::Eq, thread, Expr::int(0))),
            false => is_set(ran),
        }
    }
}

fn is_set(flag: Place) -> Expr {
    make::test(BinaryOp::Ne, flag.load(), Expr::int(0))
}

fn thread_number() -> Expr {
    standard_call("omp_get_thread_num", [], Type::I32)
}

/// A loop from 0 up to `limit`, which it does not reach.
fn count(index: &Place, limit: Expr, body: Vec<Stmt>, at: Location) -> Stmt {
    over(index, [Expr::int(0), shifted(limit, -1)], body, at)
}

fn over(index: &Place, [first, last]: [Expr; 2], body: Vec<Stmt>, at: Location) -> Stmt {
    make::implied_loop(
        index.variable().expect("an index is a variable"),
        [first, last, Expr::int(1)],
        body,
        at,
    )
}

/// Lets `change` rewrite the nodes of a loop's body, outer ones first. It says whether it did.
fn rewrite(stmt: &mut Stmt, change: &dyn Fn(&mut NodeMut) -> bool) {
    fn visit(mut node: NodeMut, change: &dyn Fn(&mut NodeMut) -> bool) -> bool {
        if change(&mut node) {
            return true;
        }
        let mut is_changed = false;
        match node {
            // Sizes and bounds are those of the original.
            NodeMut::Expr(Expr { kind: ExprKind::Inquiry(..), .. }) => {}
            NodeMut::Expr(expr) => {
                NodeMut::Expr(expr).parts(&mut |part| is_changed |= visit(part, change));
                if let (true, ExprKind::Named { value, .. }) = (is_changed, &expr.kind) {
                    expr.kind = ExprKind::Paren(value.clone());
                }
            }
            place => place.parts(&mut |part| is_changed |= visit(part, change)),
        }
        is_changed
    }
    for body in stmt.blocks_mut() {
        body.walk_mut(&mut |inner| inner.parts_mut(&mut |part| _ = visit(part, change)));
    }
}
