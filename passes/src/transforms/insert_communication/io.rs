//! Runs I/O on rank 0, and gives the other ranks what it reads.
//!
//! The runtime intercepts C's streams, clocks and files, so there only output of distributed data needs a
//! guard, which spares the other ranks from fetching it. Fortran's statements are rewritten:
//!
//! ```text
//!                                 on rank 0: read (u, *, end=L) n; ... L: jump = 1
//! read (u, *, end=9) n     =>     bcast n, jump
//!                                 if (jump == 1) go to 9
//! ```

use crate::analysis::Analysis;
use crate::analysis::library::{Kind, Use};
use crate::distribution::{Families, is_world_intrinsic};
use crate::edits::Edits;
use crate::make;
use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

struct Mover<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    edits: &'a mut Edits,
    /// Labels count down from the greatest that Fortran has.
    last_label: u32,
}

pub fn move_to_root<'p>(
    an: &Analysis<'p>,
    procs: &[&'p Proc],
    families: &Families,
    serving: &FxHashSet<ProcId>,
    edits: &mut Edits,
) {
    let mut uses_random = false;
    for proc in procs {
        let mut mover = Mover { an, proc, edits, last_label: 100_000 };
        proc.body.walk(&mut |stmt| match &stmt.kind {
            StmtKind::Io(io) if an.only_does_io(proc, stmt) => {
                // Defined I/O calls procedures that no statement names.
                let calls_parallel = !an.calls.callees(stmt).is_empty() || an.calls.spontaneous.iter().any(|it| it.language.is_fortran() && serving.contains(&it.id));
                mover.statement(stmt, io, calls_parallel);
            }
            StmtKind::Eval(_) if an.only_does_io(proc, stmt) => {
                let distributed = families.among(an.touches(stmt).reads.keys().copied());
                if !distributed.is_empty() {
                    mover.on_root(stmt, false);
                }
            }
            StmtKind::Eval(call) | StmtKind::Assign(Assign { value: call, .. }) => {
                if is_world_intrinsic(an, call) {
                    mover.intrinsic(stmt, call);
                } else if an.routine(call).is_some_and(|it| it.kind == Kind::Seed) {
                    mover.reseed(stmt, call);
                }
                if matches!(&call.kind, ExprKind::Call(it) if matches!(it.callee, Callee::Direct(id, _) if id.0 == "intrinsic.random_number")) {
                    uses_random = true;
                }
            }
            _ => {}
        });
    }
    // Each process starts from a seed of its own.
    if let Some(main) = an.program.main().filter(|_| uses_random) {
        edits.at_start(&main.body, [make::mpi(MpiOp::BcastSeed, main.location)]);
    }
}

impl<'p> Mover<'_, 'p> {
    fn on_root(&mut self, stmt: &Stmt, calls_parallel: bool) {
        let at = stmt.location;
        self.edits.replace(stmt, move |stmt| {
            vec![make::mpi(MpiOp::OnRoot { body: Block::of(vec![stmt]), calls_parallel }, at)]
        });
    }

    fn share(&mut self, stmt: &Stmt, places: impl IntoIterator<Item = Place>) {
        self.edits.after(stmt, places.into_iter().map(|place| make::mpi(MpiOp::Bcast(place), stmt.location)));
    }

    /// The arguments that a call of an intrinsic may set.
    fn outputs(&self, call: &Expr) -> Vec<Place> {
        let (ExprKind::Call(args), Some(routine)) = (&call.kind, self.an.routine(call)) else {
            return vec![];
        };
        let written =
            args.args.iter().filter(|arg| matches!(routine.use_of(arg.position), Use::Write | Use::Update));
        written
            .filter_map(
                |arg| if let Operand::Reference(place) = &arg.value { Some(place.clone()) } else { None },
            )
            .collect()
    }

    fn intrinsic(&mut self, stmt: &Stmt, call: &Expr) {
        if self.an.routine(call).is_some_and(|it| it.kind == Kind::Clock) {
            self.edits.before(stmt, [make::mpi(MpiOp::Barrier, stmt.location)]);
        }
        self.on_root(stmt, true);
        let result =
            if let StmtKind::Assign(assign) = &stmt.kind { Some(assign.target.clone()) } else { None };
        self.share(stmt, self.outputs(call).into_iter().chain(result));
    }

    fn reseed(&mut self, stmt: &Stmt, call: &Expr) {
        let is_only_asked = matches!(&call.kind, ExprKind::Call(it) if !it.args.is_empty() && matches!(it.callee, Callee::Direct(id, _) if id.0 == "intrinsic.random_seed"));
        self.edits.after(stmt, (!is_only_asked).then(|| make::mpi(MpiOp::BcastSeed, stmt.location)));
    }

    fn statement(&mut self, stmt: &'p Stmt, io: &'p Io, calls_parallel: bool) {
        let at = stmt.location;
        let jumps = io
            .specifiers
            .iter()
            .filter_map(|(_, it)| if let Specifier::Jump(label) = it { Some(*label) } else { None })
            .collect_vec();
        let taken = (!jumps.is_empty()).then(|| self.edits.variable(self.proc, "jump", &Type::I32));
        match &taken {
            Some(taken) => self.catch_jumps(stmt, jumps.len(), taken.clone(), calls_parallel),
            None => self.on_root(stmt, calls_parallel),
        }
        // Sharing the items runs their implied loops again, and input that ends early stops an index short.
        let indices = io.loop_indices().into_iter().unique().filter(|it| {
            self.an.is_live_after(self.proc, stmt, &self.an.points_to.var(*it)) || !jumps.is_empty()
        });
        let indices = indices.map(|index| Place::var(&self.an.program[index])).collect_vec();
        let shared = io.items.iter().filter_map(|item| shared_item(item, at)).collect_vec();
        let saved = indices
            .iter()
            .enumerate()
            .filter(|_| !shared.is_empty())
            .map(|(number, index)| {
                (index.clone(), self.edits.variable(self.proc, &format!("index{}", number + 1), &index.ty))
            })
            .collect_vec();
        self.edits.after(
            stmt,
            saved.iter().map(|(index, copy)| make::assign(copy.clone(), index.clone().load(), at)),
        );
        self.edits.after(stmt, shared);
        self.edits.after(stmt, saved.into_iter().map(|(index, copy)| make::assign(index, copy.load(), at)));
        self.share(stmt, indices.into_iter().chain(io.answers().cloned()).chain(taken.clone()));
        for (number, label) in (1..).zip(jumps) {
            let is_taken =
                taken.iter().map(|it| make::test(BinaryOp::Eq, it.clone().load(), Expr::int(number)));
            let jumps = is_taken.map(|test| {
                make::branch(test, vec![Stmt::new(StmtKind::Jump(Jump::Goto(label)), at)], vec![], at)
            });
            self.edits.after(stmt, jumps.collect_vec());
        }
    }

    /// Lets the statement's jumps land inside rank 0's guard, where each only records its number.
    fn catch_jumps(&mut self, stmt: &Stmt, count: usize, taken: Place, calls_parallel: bool) {
        let (at, labels) = (stmt.location, (0..=count).map(|_| self.new_label()).collect_vec());
        self.edits.replace(stmt, move |mut stmt| {
            let here = |kind| Stmt::new(kind, at);
            if let StmtKind::Io(io) = &mut stmt.kind {
                let jumps = io
                    .specifiers
                    .iter_mut()
                    .filter_map(|(_, it)| if let Specifier::Jump(label) = it { Some(label) } else { None });
                jumps.zip(&labels[1..]).for_each(|(label, new)| *label = *new);
            }
            let mut body = vec![stmt];
            for (number, label) in (1..).zip(&labels[1..]) {
                body.extend([
                    here(StmtKind::Jump(Jump::Goto(labels[0]))),
                    here(StmtKind::Label(*label)),
                    make::assign(taken.clone(), Expr::int(number), at),
                ]);
            }
            body.push(here(StmtKind::Label(labels[0])));
            vec![
                make::assign(taken, Expr::int(0), at),
                make::mpi(MpiOp::OnRoot { body: Block::of(body), calls_parallel }, at),
            ]
        });
    }

    /// A label whose digits appear nowhere in the Fortran source.
    fn new_label(&mut self) -> Name {
        loop {
            self.last_label -= 1;
            let label = self.last_label.to_string();
            if !self
                .an
                .program
                .files
                .values()
                .any(|file| file.language.is_fortran() && file.bytes.contains_str(&label))
            {
                return label.as_str().into();
            }
        }
    }
}

fn shared_item(item: &IoItem, at: Location) -> Option<Stmt> {
    match item {
        IoItem::Single(Operand::Reference(place)) => Some(make::mpi(MpiOp::Bcast(place.clone()), at)),
        IoItem::Single(Operand::Value(_)) => None,
        IoItem::Loop { index, range, items } => {
            let body = items.iter().filter_map(|item| shared_item(item, at)).collect_vec();
            (!body.is_empty()).then(|| make::implied_loop(*index, (**range).clone(), body, at))
        }
    }
}
