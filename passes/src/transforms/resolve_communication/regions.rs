//! The partitions and needs of a program, as far as plain code can run them. All else is refused here.

use super::Joins;
use super::obstacles::{Obstacles, Subject, Why};
use super::world::calls_runtime;
use crate::analysis::Analysis;
use crate::analysis::call_graph::Procs;
use crate::analysis::control::constant;
use crate::analysis::effects::has_inclusive_tie;
use crate::analysis::points_to::Objects;
use crate::distribution::{Families, as_dist, as_footprint, as_mpi, as_partition};
use crate::fusion::is_joined;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A partition, or one part of a need.
pub struct Region<'p> {
    pub proc: &'p Proc,
    pub stmt: &'p Stmt,
    /// Its statements in the setup.
    pub setup: &'p [Stmt],
    pub runner: Runner<'p>,
    pub uses: Vec<Use<'p>>,
}

pub enum Runner<'p> {
    /// Each rank, for its block of this first value, last value and step.
    Blocks(&'p Partition, [Expr; 3]),
    /// The owner of the first plane that it writes. It counts as a loop with that plane's number as its one index.
    Owner(Expr),
    Everyone,
    Root,
}

/// One section of a footprint.
pub struct Use<'p> {
    pub stmt: &'p Stmt,
    pub footprint: &'p Footprint,
    pub section: Section,
    /// The bytes that the section started with, and which must come to 0 for it to lie in planes.
    pub skipped: Option<Expr>,
    pub objects: Objects,
    /// The families that it may lie in, of which there is at least one.
    pub families: Vec<u32>,
}

impl Use<'_> {
    pub fn writes(&self) -> bool {
        self.section.effect != Effect::Read
    }
}

impl Region<'_> {
    /// The first value, last value and step of a region that is divided.
    pub fn range(&self) -> Option<[Expr; 3]> {
        match &self.runner {
            Runner::Blocks(_, range) => Some(range.clone()),
            Runner::Owner(plane) => Some([plane.clone(), plane.clone(), Expr::int(1)]),
            Runner::Everyone | Runner::Root => None,
        }
    }

    /// Whether ranks run their blocks one after another.
    pub fn is_in_order(&self) -> bool {
        matches!(self.runner, Runner::Blocks(partition, _) if partition.order == Order::Pipelined)
    }

    /// Leaves the region with this number to the runtime, for the sake of one of its arrays.
    pub fn refuse(&self, number: usize, used: &Use, why: Why, cause: &str, obstacles: &mut Obstacles) {
        let name = obstacles.name_of(used.families[0]).unwrap_or(used.footprint.name);
        obstacles.refuse(Subject::Region(number), why, Some(name), cause, self.stmt.location);
    }
}

/// A loop's first value, last value and step. A pointer counts by its distance from where it starts.
pub fn range_of(counted: &For) -> [Expr; 3] {
    let For { first, limit, step, test, .. } = counted.clone();
    let (first, limit) = match &limit.bare().kind {
        _ if !first.ty.is_pointer() => (first, limit),
        ExprKind::Binary(BinaryOp::Add, start, length) if **start == first => {
            (Expr::int(0), (**length).clone())
        }
        _ => (Expr::int(0), Expr { ty: Type::I64, ..Expr::binary(BinaryOp::Sub, limit, first) }),
    };
    let beyond = match test {
        LoopTest::Counted | LoopTest::Le | LoopTest::Ge => 0,
        _ => constant(&step).map_or(1, i64::signum),
    };
    [first, make::shifted(limit, -beyond), step]
}

/// The ending of the support routines for a type.
pub fn type_ending(ty: &Type, language: Language) -> Option<String> {
    let (letter, bytes) = match (ty, language) {
        (Type::Int { bytes: bytes @ ..=8, signed }, _) => (if *signed { 'i' } else { 'u' }, bytes),
        (Type::Real { bytes: bytes @ (4 | 8) }, _) => ('f', bytes),
        (Type::Complex { bytes: bytes @ (4 | 8) }, _) => ('c', bytes),
        (Type::Logical { bytes: 1 }, Language::C) => ('l', &1),
        (Type::Logical { bytes: 4 }, Language::FixedFortran | Language::FreeFortran) => ('l', &4),
        _ => return None,
    };
    Some(format!("{letter}{}", 8 * bytes))
}

struct Surveyor<'a, 'p> {
    an: &'a Analysis<'p>,
    families: Families,
    obstacles: &'a mut Obstacles,
    /// The procedures that may run on one rank while the others do something else.
    run_apart: Procs,
    /// The procedures that communicate, themselves or through calls.
    communicating: Procs,
    regions: Vec<Region<'p>>,
}

/// `procs` are the procedures that may run, callers first.
pub(super) fn survey<'p>(
    an: &Analysis<'p>,
    procs: &[&'p Proc],
    joins: Joins,
    obstacles: &mut Obstacles,
) -> Vec<Region<'p>> {
    let (run_apart, communicating) = (run_apart(an, procs), an.calls.running(communicates));
    let mut surveyor = Surveyor {
        an,
        families: Families::of_program(an),
        obstacles,
        run_apart,
        communicating,
        regions: vec![],
    };
    for proc in procs.iter().sorted_by_key(|proc| an.program.procs.get_index_of(&proc.id)) {
        proc.body.walk(&mut |stmt| match as_partition(stmt) {
            Some(partition) if joins == Joins::LeftOut && is_joined(partition) => {}
            _ => surveyor.statement(proc, stmt),
        });
    }
    surveyor.regions
}

fn runs_apart(stmt: &Stmt) -> bool {
    matches!(as_dist(stmt), Some(DistOp::Partition(_))) || matches!(as_mpi(stmt), Some(MpiOp::OnRoot { .. }))
}

fn run_apart(an: &Analysis, procs: &[&Proc]) -> Procs {
    let mut pending = an.calls.spontaneous.iter().map(|proc| proc.id).collect_vec();
    for proc in procs {
        proc.body.walk(&mut |stmt| {
            pending.extend(if runs_apart(stmt) { an.calls.callees_within(stmt) } else { vec![] })
        });
    }
    an.calls.reached(pending)
}

fn communicates(stmt: &Stmt) -> bool {
    matches!(as_dist(stmt), Some(DistOp::Partition(_) | DistOp::Need(_))) || as_mpi(stmt).is_some()
}

impl<'p> Surveyor<'_, 'p> {
    fn statement(&mut self, proc: &'p Proc, stmt: &'p Stmt) {
        let at = stmt.location;
        match &stmt.kind {
            StmtKind::Dist(op) => match &**op {
                DistOp::Partition(partition) => self.partition(proc, stmt, partition),
                DistOp::Need(Need { on_root, setup }) => {
                    // A test guards all parts. Without one, each can be served by itself.
                    let has_test =
                        setup.stmts.iter().any(|it| matches!(as_dist(it), Some(DistOp::Require(_))));
                    for parts in setup.stmts.chunk_by(|_, _| has_test) {
                        self.region(
                            proc,
                            stmt,
                            parts,
                            if *on_root { Runner::Root } else { Runner::Everyone },
                        );
                    }
                }
                DistOp::Footprint(_) | DistOp::Family(_) | DistOp::Require(_) | DistOp::Register { .. } => {}
            },
            StmtKind::Mpi(op) => match &**op {
                MpiOp::Init { .. } | MpiOp::Allreduce { .. } => {}
                MpiOp::Bcast(_) | MpiOp::BcastSeed | MpiOp::Barrier | MpiOp::OnRoot { .. } => {
                    if self.run_apart.contains(&proc.id) {
                        self.obstacles.need_service("input or output may happen on one rank alone", at);
                    }
                }
                MpiOp::IoItem { family: Some(family), .. } => {
                    let (name, cause) =
                        (self.obstacles.name_of(*family), "each rank reads or writes its own part");
                    self.obstacles.refuse(Subject::Family(*family), Why::RuntimeService, name, cause, at);
                }
                MpiOp::IoItem { .. } | MpiOp::EndRecord | MpiOp::MultiIo(_) => {
                    self.obstacles.need_service("ranks read or write a file together", at)
                }
                _ => self.obstacles.refuse_all(Why::RuntimeSchedule, "data is gathered after each loop", at),
            },
            StmtKind::Task(_) => {
                self.obstacles.refuse_all(Why::RuntimeSchedule, "groups of ranks run tasks", at)
            }
            StmtKind::Omp(_) | StmtKind::Craft(_) => {
                self.obstacles.refuse_all(Why::RuntimeSchedule, "it is parallel in another way too", at)
            }
            _ => {}
        }
    }

    fn partition(&mut self, proc: &'p Proc, stmt: &'p Stmt, partition: &'p Partition) {
        let sections = partition.setup.stmts.iter().filter_map(as_footprint).flat_map(|it| &it.sections);
        let written = sections.filter(|it| it.effect != Effect::Read).map(|it| it.axes.first()).next();
        let (runner, obstacle) = match (partition.order, &partition.body.stmts[..], written) {
            (Order::Owner, _, Some(Some(Axis::Range { lower, .. }))) => {
                (Runner::Owner(lower.offset.clone()), None)
            }
            (Order::Owner, ..) => (Runner::Everyone, None),
            (_, [Stmt { kind: StmtKind::For(counted), .. }], _) => {
                (Runner::Blocks(partition, range_of(counted)), None)
            }
            _ => (Runner::Everyone, Some("a partition holds more than a loop".to_owned())),
        };
        let calls_parallel =
            self.an.calls.callees_within(stmt).iter().any(|it| self.communicating.contains(it));
        let mut is_by_block = partition.bounds.is_some() && !is_joined(partition);
        stmt.walk(&mut |inner| is_by_block |= inner.loop_facts().is_some_and(LoopFacts::runs_by_block));
        let results = partition.results.stmts.iter().filter_map(as_mpi);
        let mut results =
            results.filter_map(|it| if let MpiOp::Allreduce { place, .. } = it { Some(place) } else { None });
        let repeats_result = is_joined(partition) && !results.all_unique();
        let runs_tiles = partition.body.stmts.iter().filter_map(Stmt::loop_facts).any(|it| it.settled);
        let obstacle = obstacle
            .or_else(|| is_by_block.then(|| "ranks compute the edges of their blocks twice".into()))
            .or_else(|| runs_tiles.then(|| "ranks divide the tiles of a restructured nest".into()))
            .or_else(|| repeats_result.then(|| "joined loops have the same result".into()))
            .or_else(|| calls_parallel.then(|| "a divided loop calls a procedure that has one too".into()))
            .or_else(|| partition.results.stmts.iter().find_map(|it| uncombined(self.an, proc, it, stmt)));
        if let Some(cause) = obstacle {
            self.refuse(&cause, stmt.location);
        }
        self.region(proc, stmt, &partition.setup.stmts, runner);
    }

    /// Refuses the region that is added next.
    fn refuse(&mut self, cause: &str, at: Location) {
        self.obstacles.refuse(Subject::Region(self.regions.len()), Why::RuntimeSchedule, None, cause, at);
    }

    fn region(&mut self, proc: &'p Proc, stmt: &'p Stmt, setup: &'p [Stmt], runner: Runner<'p>) {
        let (own, at) = (Subject::Region(self.regions.len()), stmt.location);
        if self.run_apart.contains(&proc.id) {
            self.refuse("a procedure that communicates may also run on one rank alone", at);
        }
        if proc.language.is_fortran() != self.an.program.main().is_some_and(|it| it.language.is_fortran()) {
            self.refuse("code in both C and Fortran communicates", at);
        }
        let mut uses = vec![];
        for part in setup {
            match as_dist(part) {
                Some(DistOp::Footprint(footprint)) => uses.extend(self.uses(part, footprint, &runner)),
                Some(DistOp::Family(family)) => {
                    self.obstacles.tie(own, Subject::Family(*family));
                    self.refuse("code reads distributed data that it cannot name", at);
                }
                _ => self.refuse("a loop is divided only if a test passes", at),
            }
        }
        for used in &uses {
            used.families.iter().for_each(|family| self.obstacles.tie(own, Subject::Family(*family)));
            if used.writes() {
                self.obstacles.name(used.families[0], used.footprint.name, at);
            }
        }
        let mut has_runtime_call = false;
        let own_code = if as_partition(stmt).is_some() { std::slice::from_ref(stmt) } else { setup };
        own_code.iter().for_each(|it| it.walk(&mut |inner| has_runtime_call |= calls_runtime(inner)));
        if has_runtime_call {
            self.refuse("what a loop touches depends on a size or a table that the runtime looks up", at);
        }
        self.regions.push(Region { proc, stmt, setup, runner, uses });
    }

    fn uses(&self, stmt: &'p Stmt, footprint: &'p Footprint, runner: &Runner) -> Vec<Use<'p>> {
        let objects = Families::objects(self.an, footprint);
        let families = self.families.among(objects.iter());
        let of_section = |section: &Section| {
            let (mut section, mut skipped) = (section.clone(), None);
            if let [Axis::Offset(bytes), Axis::Range { fold: Fold::Wrap(_), .. }, ..] = &section.axes[..] {
                skipped = Some(bytes.clone());
                section.axes.remove(0);
            }
            split_rows(&mut section.axes);
            if let (Runner::Owner(plane), Some(Axis::Range { lower, upper, .. })) =
                (runner, section.axes.first_mut())
            {
                for edge in [lower, upper] {
                    *edge = Edge {
                        slope: 1,
                        offset: Expr::binary(BinaryOp::Sub, edge.offset.clone(), plane.clone()),
                    };
                }
            }
            Use { stmt, footprint, section, skipped, objects: objects.clone(), families: families.clone() }
        };
        footprint.sections.iter().filter(|_| !families.is_empty()).map(of_section).collect()
    }
}

/// Gives `a[i*100 + j]` one axis for its rows of 100, and one within them.
fn split_rows(axes: &mut Vec<Axis>) {
    let Some(Axis::Range { stride, lower, upper, fold: Fold::None, .. }) = axes.first().cloned() else {
        return;
    };
    let (length, Some(bytes)) = (lower.slope, constant(&stride)) else { return };
    let Some(row_bytes) = length.checked_mul(bytes).filter(|_| length > 1 && upper.slope == length) else {
        return;
    };
    let (rows, within) = match constant(&lower.offset).zip(constant(&upper.offset)) {
        Some((first, last)) => {
            let rows = [first, last].map(|it| it.div_euclid(length));
            let within = if rows[0] == rows[1] {
                [first, last].map(|it| it.rem_euclid(length))
            } else {
                [0, length - 1]
            };
            (rows, within.map(Expr::int))
        }
        None => ([0, 0], [lower.offset, upper.offset]),
    };
    let range = |stride, slope, offsets: [Expr; 2]| {
        let [lower, upper] = offsets.map(|offset| Edge { slope, offset });
        Axis::Range { stride, lower, upper, fold: Fold::None, track: None }
    };
    axes.splice(..1, [range(Expr::int(row_bytes), 1, rows.map(Expr::int)), range(stride, 0, within)]);
}

/// Why the support routines cannot combine a result.
fn uncombined(an: &Analysis, proc: &Proc, result: &Stmt, partition: &Stmt) -> Option<String> {
    use Combiner::*;
    let language = proc.language;
    let Some(MpiOp::Allreduce { op, place, count }) = as_mpi(result) else {
        return Some("a result is unknown".into());
    };
    if !an.can_assign(proc, place) {
        return Some("a result is PROTECTED or INTENT(IN) where its loop is".into());
    }
    if matches!(op, Min | Max | ForgetfulMin | ForgetfulMax) && has_inclusive_tie(partition, place) {
        return Some("the comparison of a real extreme holds for equal values".into());
    }
    let (is_integer, is_logical) = (place.ty.is_integer(), matches!(place.ty, Type::Logical { .. }));
    let is_real = matches!(place.ty, Type::Real { .. });
    let fits = match op {
        Induction => return None,
        Sum | Product => !is_logical,
        Min | Max => is_integer || is_real,
        And | Or => is_logical || (is_integer && language == Language::C),
        Neqv => is_logical && count.is_none(),
        BitAnd | BitOr | BitXor => is_integer,
        With | Last | Carry => count.is_none(),
        Restart | ForgetfulMin | ForgetfulMax => count.is_none() && language == Language::C,
        _ => false,
    };
    let is_combined = fits && type_ending(&place.ty, language).is_some();
    (!is_combined).then(|| format!("a loop has a `{op}` result that MPI cannot combine"))
}
