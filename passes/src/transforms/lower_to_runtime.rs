//! Turns the `dist` and `mpi` dialects into calls of the runtime library, which the printer can print.
//!
//! `runtime/include/pcc_runtime.h` documents the calls. A partition becomes:
//!
//! ```text
//! if (pcc_loop("heat.f90:12", 2, n, 1, work)) then     ! describe, plan and exchange
//!   ...
//!   call pcc_divide()
//! end if
//! do i = pcc_first(), pcc_last() ...
//! call pcc_end()                                        ! combine results
//! ```

use crate::analysis::control::constant;
use crate::analysis::symbolic::widened;
use crate::edits::Edits;
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "lower-to-runtime",
    summary: "Replaces partitions, needs and transfers by calls of the runtime library.",
    options: &[],
    run,
};

struct Lowering<'a> {
    program: &'a Program,
    proc: &'a Proc,
    edits: &'a mut Edits,
    /// The automatic Fortran arrays that must be released on the way out.
    entered: Vec<Operand>,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut edits = Edits::default();
    let mut bodies = vec![];
    for proc in program.procs.values() {
        let mut is_parallel = false;
        proc.body.walk(&mut |stmt| is_parallel |= matches!(stmt.kind, StmtKind::Dist(_) | StmtKind::Mpi(_)));
        if is_parallel {
            let mut lowering = Lowering { program, proc, edits: &mut edits, entered: vec![] };
            let mut body = lowering.block(proc.body.clone())?;
            if !matches!(body.stmts.last(), Some(Stmt { kind: StmtKind::Return(_), .. })) {
                body.stmts.extend(lowering.leave(proc.location));
            }
            bodies.push((proc.id, body));
        }
    }
    for (proc, body) in bodies {
        program.procs[&proc].body = body;
    }
    edits.apply(program);
    Ok(())
}

fn value(expr: Expr) -> Operand {
    Operand::Value(expr)
}

fn int(number: impl Into<i64>) -> Operand {
    value(Expr::int(number.into()))
}

fn function(name: &str, args: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    let call =
        Call { callee: Callee::Runtime(format!("pcc_{name}").as_str().into()), args: make::args(args) };
    Expr::new(ExprKind::Call(Box::new(call)), ty)
}

fn call(name: &str, args: impl IntoIterator<Item = Operand>, at: Location) -> Stmt {
    Stmt::new(StmtKind::Eval(function(name, args, Type::Void)), at)
}

/// `expr + by` in signed arithmetic.
fn shifted(expr: Expr, by: i64) -> Expr {
    match (&expr.kind, constant(&expr)) {
        _ if by == 0 => expr,
        (ExprKind::Int(_), Some(known)) => Expr::int(known.wrapping_add(by)),
        _ => {
            let expr = if matches!(expr.ty, Type::Int { signed: true, .. }) { expr } else { widened(expr) };
            Expr::binary(if by < 0 { BinaryOp::Sub } else { BinaryOp::Add }, expr, Expr::int(by.abs()))
        }
    }
}

impl Lowering<'_> {
    fn block(&mut self, mut block: Block) -> Result<Block, SourceError> {
        let mut lowered = vec![];
        for mut stmt in std::mem::take(&mut block.stmts) {
            let at = stmt.location;
            match stmt.kind {
                StmtKind::Dist(op) => lowered.extend(self.dist(*op, at)?),
                StmtKind::Mpi(op) => lowered.extend(self.mpi(*op, at)?),
                StmtKind::Return(_) => lowered.extend(self.leave(at).into_iter().chain([stmt])),
                _ => {
                    for inner in stmt.blocks_mut() {
                        *inner = self.block(std::mem::take(inner))?;
                    }
                    lowered.push(stmt);
                }
            }
        }
        Ok(Block { stmts: lowered, ..block })
    }

    fn leave(&self, at: Location) -> Vec<Stmt> {
        self.entered.iter().map(|array| call("leave", [array.clone()], at)).collect()
    }

    fn path(&self, at: Location) -> String {
        self.program.files.get(&at.file).map_or_else(|| at.file.to_string(), |file| file.path.clone())
    }

    fn site(&self, at: Location) -> Operand {
        let text = format!("{}:{}", self.path(at).rsplit('/').next().unwrap_or_default(), at.line);
        value(Expr::new(ExprKind::Str(text.into()), Type::Character { bytes: None }))
    }

    fn dist(&mut self, op: DistOp, at: Location) -> Result<Vec<Stmt>, SourceError> {
        Ok(match op {
            DistOp::Partition(partition) => match cleared_array(&partition) {
                Some(array) => {
                    let args =
                        [Operand::Reference(array.clone()), value(make::inquiry(Inquiry::Bytes, &array))];
                    let is_left = Expr::new(
                        ExprKind::Unary(UnaryOp::Not, Box::new(function("cleared", args, Type::LOGICAL))),
                        Type::LOGICAL,
                    );
                    vec![make::branch(is_left, self.partition(partition, at)?, vec![], at)]
                }
                None => self.partition(partition, at)?,
            },
            DistOp::Need(Need { on_root, setup }) => {
                let begin =
                    function(if on_root { "need_on_root" } else { "need" }, [self.site(at)], Type::LOGICAL);
                vec![make::branch(
                    begin,
                    [self.block(setup)?.stmts, vec![call("exchange", [], at)]].concat(),
                    vec![],
                    at,
                )]
            }
            DistOp::Footprint(footprint) => describe(footprint, at),
            DistOp::Family(family) => vec![call("reads_family", [int(family)], at)],
            DistOp::Require(condition) => vec![call("require", [value(condition)], at)],
            DistOp::Register { base, offset, bytes, scoped } => {
                let name = match (scoped, self.proc.language) {
                    (false, _) => "register",
                    (true, Language::C) => "scoped",
                    (true, _) => {
                        self.entered.push(base.clone());
                        "enter"
                    }
                };
                vec![call(name, [base, int(offset), value(bytes)], at)]
            }
        })
    }

    fn mpi(&mut self, op: MpiOp, at: Location) -> Result<Vec<Stmt>, SourceError> {
        Ok(vec![match op {
            MpiOp::Init { alone } => call(if alone.is_some() { "start_alone" } else { "start" }, [], at),
            MpiOp::Bcast(place) => call("share", [Operand::Reference(place)], at),
            MpiOp::BcastSeed => call("share_seed", [], at),
            MpiOp::Barrier => call("barrier", [], at),
            MpiOp::Broadcast => call("broadcast", [], at),
            MpiOp::Recall => call("recall", [], at),
            MpiOp::OnRoot { body, calls_parallel } => {
                let [enter, leave] =
                    ["alone", "end"].map(|name| Vec::from_iter(calls_parallel.then(|| call(name, [], at))));
                make::branch(
                    function("root", [], Type::LOGICAL),
                    [enter, self.block(body)?.stmts, leave].concat(),
                    vec![],
                    at,
                )
            }
            MpiOp::Allreduce { .. } => {
                return Err(self.fault(at, "an `mpi.allreduce` must be a result of a `dist.partition`"));
            }
        }])
    }

    fn fault(&self, at: Location, message: &str) -> SourceError {
        SourceError { path: self.path(at), line: at.line, column: at.column, message: message.into() }
    }

    fn partition(&mut self, partition: Partition, at: Location) -> Result<Vec<Stmt>, SourceError> {
        let Partition { order, on, work, setup, body, results, keeps_index } = partition;
        let mut body = self.block(body)?.stmts;
        let mut describing = vec![];
        let results = results
            .stmts
            .into_iter()
            .filter_map(|it| if let StmtKind::Mpi(op) = it.kind { Some(*op) } else { None });
        let (stepped, results): (Vec<_>, Vec<_>) =
            results.partition(|it| matches!(it, MpiOp::Allreduce { op: Combiner::Induction, .. }));
        let mut stepping: [Vec<Stmt>; 4] = Default::default();
        let (begin, before, after) = match (order, &mut body[..]) {
            (Order::Owner, _) => {
                body = vec![make::branch(function("mine", [], Type::LOGICAL), body, vec![], at)];
                (function("owner", [self.site(at)], Type::LOGICAL), None, None)
            }
            (_, [Stmt { kind: StmtKind::For(counted), .. }]) => {
                let template = on.and_then(|(template, offset)| {
                    Some((self.program.templates.get_index_of(&template)?, offset))
                });
                describing.extend(
                    template.map(|(number, offset)| call("on", [int(number as i64 + 1), int(offset)], at)),
                );
                let [first_work, last_work] = work.unwrap_or([-1, -1].map(Expr::int));
                describing
                    .extend((first_work != last_work).then(|| call("last_work", [value(last_work)], at)));
                describing.extend((order == Order::Pipelined).then(|| call("in_order", [], at)));
                let (mut range, before, after) = self.divide(counted, at);
                if !stepped.is_empty() {
                    stepping = self.step(stepped, &mut range, at);
                }
                let args =
                    [self.site(at)].into_iter().chain(range.into_iter().chain([first_work]).map(value));
                (function("loop", args, Type::LOGICAL), before, keeps_index.then_some(after))
            }
            _ => {
                return Err(
                    self.fault(at, "a `dist.partition` that is not owner-executed must hold one `loop.for`")
                );
            }
        };
        describing.extend(self.block(setup)?.stmts);
        describing.push(call("divide", [], at));
        let (prepare, put, take): (Vec<_>, Vec<_>, Vec<_>) =
            results.into_iter().filter_map(|op| combine(op, at)).multiunzip();
        let [at_start, skip_ahead, count_done, catch_up] = stepping;
        let [prepare, take] = [prepare, take].map(|calls| calls.into_iter().flatten().collect_vec());
        let [before, after] = [before, after].map(Vec::from_iter);
        let [begin, end] =
            [make::branch(begin, describing, vec![], at), call("end", [], at)].map(|stmt| vec![stmt]);
        Ok([at_start, begin, prepare, skip_ahead, before, body, put, count_done, end, take, catch_up, after]
            .concat())
    }

    /// Moves induction variables to where this rank's block starts, and afterwards to where the loop ends.
    /// The statements go before the description, before the block, before its end, and after that.
    fn step(
        &mut self,
        stepped: Vec<MpiOp>,
        [first, _, step]: &mut [Expr; 3],
        at: Location,
    ) -> [Vec<Stmt>; 4] {
        let [origin, done] = ["origin", "done"].map(|name| self.edits.variable(self.proc, name, &Type::I64));
        let difference = |left, right| Expr::binary(BinaryOp::Sub, left, right);
        let is_downward = constant(step) < Some(0);
        let trips = |from, to| if is_downward { difference(from, to) } else { difference(to, from) };
        let [block_first, block_last, after] =
            ["first", "last", "after"].map(|name| function(name, [], Type::I64));
        let advance = |trips: Expr| {
            let add = |op: &MpiOp| {
                let MpiOp::Allreduce { place, count: Some(each), .. } = op else { return None };
                let by = if *each == Expr::int(1) {
                    trips.clone()
                } else {
                    Expr::binary(BinaryOp::Mul, trips.clone(), each.clone())
                };
                Some(make::assign(place.clone(), Expr::binary(BinaryOp::Add, place.clone().load(), by), at))
            };
            stepped.iter().filter_map(add).collect_vec()
        };
        let skipped = trips(origin.clone().load(), block_first.clone());
        let own =
            Expr::binary(BinaryOp::Max, shifted(trips(block_first, block_last), 1), widened(Expr::int(0)));
        let start = std::mem::replace(first, origin.clone().load());
        [
            vec![make::assign(origin.clone(), start, at)],
            advance(skipped.clone()),
            vec![make::assign(done.clone(), Expr::binary(BinaryOp::Add, skipped, own), at)],
            advance(difference(trips(origin.load(), after), done.load())),
        ]
    }

    /// Narrows a loop to this rank's block. Gives its whole range, what must precede it, and what sets its index
    /// to the value that the whole loop leaves.
    fn divide(&mut self, counted: &mut For, at: Location) -> ([Expr; 3], Option<Stmt>, Stmt) {
        let index = Place::var(&self.program[counted.index]);
        // A pointer is divided by its distance from where it starts.
        let origin = index.ty.is_pointer().then(|| counted.first.clone());
        let position = |offset: Expr| match &origin {
            Some(origin) => Expr::binary(BinaryOp::Add, origin.clone(), offset),
            None => offset,
        };
        if counted.test == LoopTest::Ne {
            counted.test = if constant(&counted.step) > Some(0) { LoopTest::Lt } else { LoopTest::Gt };
        }
        let beyond = match counted.test {
            LoopTest::Lt => 1,
            LoopTest::Gt => -1,
            _ => 0,
        };
        let (first, limit) = match &origin {
            Some(origin) => (
                Expr::int(0),
                Expr { ty: Type::I64, ..Expr::binary(BinaryOp::Sub, counted.limit.clone(), origin.clone()) },
            ),
            None => (counted.first.clone(), counted.limit.clone()),
        };
        let mut end = function(if beyond == 0 { "last" } else { "stop" }, [], Type::I64);
        let mut before = None;
        if counted.test != LoopTest::Counted {
            let held = self.edits.variable(
                self.proc,
                "limit",
                if origin.is_some() { &Type::I64 } else { &index.ty },
            );
            before = Some(make::assign(held.clone(), std::mem::replace(&mut end, held.load()), at));
        }
        (counted.first, counted.limit) = (position(function("first", [], Type::I64)), position(end));
        let after = make::assign(index, position(function("after", [], Type::I64)), at);
        ([first, shifted(limit, -beyond), counted.step.clone()], before, after)
    }
}

/// The allocatable vector that a partition only sets to zero, all of it. Such a pool is later carved into arrays
/// with distributions of their own, so it is best cleared without touching its pages.
fn cleared_array(partition: &Partition) -> Option<Place> {
    let [Stmt { kind: StmtKind::For(counted), .. }] = &partition.body.stmts[..] else { return None };
    let [Stmt { kind: StmtKind::Assign(Assign { target, value, .. }), .. }] = &counted.body.stmts[..] else {
        return None;
    };
    let PlaceKind::Index(array, subscripts) = &target.kind else { return None };
    let is_index = matches!(&subscripts[..], [Subscript::At(it)] if it.as_load().and_then(Place::as_var) == Some(counted.index));
    let is_whole = [(&counted.first, Inquiry::Lower(0)), (&counted.limit, Inquiry::Upper(0))]
        .iter()
        .all(|(bound, what)| **bound == make::inquiry(*what, array));
    let is_owned = matches!(&array.kind, PlaceKind::Deref(it, _) if matches!(it.ty, Type::Pointer { kind: PointerKind::Allocatable, .. }));
    (counted.facts.implied
        && is_index
        && is_whole
        && is_owned
        && constant(&counted.step) == Some(1)
        && is_zero(value))
    .then(|| (**array).clone())
}

fn is_zero(value: &Expr) -> bool {
    match &value.bare().kind {
        ExprKind::Convert { value, .. } => is_zero(value),
        // The digits before any exponent or kind.
        ExprKind::Literal(text) => text
            .split(|it| it.is_ascii_alphabetic() || *it == b'_')
            .next()
            .is_some_and(|digits| digits.contains(&b'0') && digits.iter().all(|it| b"0.".contains(it))),
        _ => constant(value) == Some(0),
    }
}

/// The calls before a loop, after it, and after its end, that combine one result.
fn combine(result: MpiOp, at: Location) -> Option<(Option<Stmt>, Stmt, Option<Stmt>)> {
    let MpiOp::Allreduce { op, place, count } = result else { return None };
    let name = if op == Combiner::Last { "pcc_final".into() } else { format!("pcc_{op}") };
    let args =
        [value(Expr::new(ExprKind::Literal(name.into()), Type::I32)), Operand::Reference(place.clone())];
    let args = args.into_iter().chain(count.clone().map(value)).collect_vec();
    let suffix = if count.is_some() { "_array" } else { "" };
    // With the other operations, a starting value that counts several times does no harm.
    let is_prepared = matches!(
        op,
        Combiner::Sum
            | Combiner::Product
            | Combiner::Eqv
            | Combiner::Neqv
            | Combiner::BitXor
            | Combiner::Carry
    );
    let prepare = is_prepared.then(|| call(&format!("prepare{suffix}"), args.clone(), at));
    Some((
        prepare,
        call(&format!("put{suffix}"), args, at),
        count.is_none().then(|| call("take", [Operand::Reference(place)], at)),
    ))
}

fn describe(footprint: Footprint, at: Location) -> Vec<Stmt> {
    let Footprint { base, guard, family, unproved, exact, sections, .. } = footprint;
    let mut calls = vec![call("array", [base, int(family)], at)];
    calls.extend(
        [(unproved, "unproved"), (exact, "exact")]
            .into_iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, name)| call(name, [], at)),
    );
    for Section { effect, bytes, axes } in sections {
        calls.push(match bytes {
            Some(bytes) => call(
                &format!("{effect}s"),
                [bytes].into_iter().chain(axes.into_iter().map(axis)).map(value),
                at,
            ),
            None => call(if effect == Effect::Read { "reads_object" } else { "writes_object" }, [], at),
        });
    }
    match guard {
        Some(guard) => vec![make::branch(guard, calls, vec![], at)],
        None => calls,
    }
}

fn axis(axis: Axis) -> Expr {
    let (name, args) = match axis {
        Axis::Offset(bytes) => ("at", vec![bytes]),
        Axis::Follow => ("follow", vec![]),
        Axis::Range { stride, lower, upper, fold: Fold::None }
            if lower.slope == upper.slope && matches!(lower.slope, 0 | 1) =>
        {
            (if lower.slope == 0 { "range" } else { "along" }, vec![stride, lower.offset, upper.offset])
        }
        Axis::Range { stride, lower, upper, fold } => {
            let (name, by) = match fold {
                Fold::None => ("moving", None),
                Fold::Divide(by) => ("divided", Some(Expr::int(by))),
                Fold::Wrap(by) => ("wrapped", Some(by)),
            };
            (
                name,
                [stride, Expr::int(lower.slope), lower.offset, Expr::int(upper.slope), upper.offset]
                    .into_iter()
                    .chain(by)
                    .collect(),
            )
        }
    };
    function(name, args.into_iter().map(value), Type::Unknown)
}
