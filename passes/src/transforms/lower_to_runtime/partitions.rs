//! Lowers a partition: its description, its narrowed loop and its results.

use super::{Lowering, call, function, shifted, value};
use crate::analysis::control::{constant, is_zero};
use crate::analysis::effects::has_inclusive_tie;
use crate::distribution::as_footprint;
use crate::make::{self, widened};
use crate::trips::{IfThere, ResultGuard, safe_limit};
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Lowering<'_> {
    pub(super) fn partition(
        &mut self,
        mut partition: Partition,
        at: Location,
    ) -> Result<Vec<Stmt>, SourceError> {
        let guard = ResultGuard::new(&partition, self.proc, self.edits, at);
        let mut tiles = self.tiles(&mut partition, at);
        let Partition { order, on, work, setup, body, results, keeps_index, bounds, .. } = partition;
        let mut body = self.block(body)?.stmts;
        let mut describing = vec![];
        let footprints = setup.stmts.iter().filter_map(as_footprint);
        let has_rows = footprints.flat_map(|it| &it.sections).any(|it| it.axes.contains(&Axis::Follow));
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
                describing.extend(on.and_then(|(template, offset)| self.on(template, offset, at)));
                let [first_work, last_work] = work.unwrap_or([-1, -1].map(Expr::int));
                describing
                    .extend((first_work != last_work).then(|| call("last_work", [value(last_work)], at)));
                let LoopFacts { dealt, gathered, .. } = counted.facts;
                let flags =
                    [(order == Order::Pipelined, "in_order"), (dealt, "dealt"), (gathered, "will_gather")];
                describing.extend(flags.into_iter().filter(|it| it.0).map(|(_, name)| call(name, [], at)));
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
        // A pass that makes such a loop puts it behind a test of the rows.
        let is_tested = body.iter().filter_map(Stmt::loop_facts).any(|it| it.joins || it.settled);
        let joined = body.pop_if(|it| it.loop_facts().is_some_and(|it| it.joins));
        body.extend(joined.iter().flat_map(Stmt::blocks).flat_map(|it| it.stmts.clone()));
        let held = bounds.into_iter().flatten().zip(["first", "last"]);
        let hold =
            |(var, end)| make::assign(Place::var(&self.program[var]), function(end, [], Type::I64), at);
        body.splice(..0, held.map(hold));
        describing.append(&mut tiles.describing);
        describing.extend(self.block(setup)?.stmts);
        describing.extend((is_tested && has_rows).then(|| call("proved", [], at)));
        describing.push(call("divide", [], at));
        let if_there = |result: MpiOp| {
            let MpiOp::Allreduce { place, .. } = &result else { return None };
            let test = IfThere::new(self.program, self.proc, &body, place);
            let (prepare, put, take) = combine(result, &body, at)?;
            Some((prepare.map(|it| test.around(it)), test.around(put), take.map(|it| test.around(it))))
        };
        let (prepare, put, take): (Vec<_>, Vec<_>, Vec<_>) =
            results.into_iter().filter_map(if_there).multiunzip();
        let [at_start, skip_ahead, count_done, catch_up] = stepping;
        let [prepare, take] =
            [prepare, take].map(|calls| guard.around(calls.into_iter().flatten().collect()));
        let [before, after] = [before, after].map(Vec::from_iter);
        let [begin, end] =
            [make::branch(begin, describing, vec![], at), call("end", [], at)].map(|stmt| vec![stmt]);
        let running = tiles.around(prepare, [skip_ahead, before, body].concat(), guard.around(put), at);
        Ok([guard.setup, at_start, begin, running, count_done, end, take, catch_up, after].concat())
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
        counted.limit = safe_limit(counted);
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
            // A limit that allows no trip may be beyond the type of the index.
            let is_wide = origin.is_some() || counted.limit.ty == Type::I64;
            let held = self.edits.variable(self.proc, "limit", if is_wide { &Type::I64 } else { &index.ty });
            before = Some(make::assign(held.clone(), std::mem::replace(&mut end, held.load()), at));
        }
        (counted.first, counted.limit) = (position(function("first", [], Type::I64)), position(end));
        let after = make::assign(index, position(function("after", [], Type::I64)), at);
        ([first, shifted(limit, -beyond), counted.step.clone()], before, after)
    }
}

/// The allocatable vector that a partition only sets to zero, all of it. Such a pool is later carved into arrays
/// with distributions of their own, so it is best cleared without touching its pages.
pub fn cleared_array(partition: &Partition) -> Option<Place> {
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

/// The calls before a loop, after it, and after its end, that combine one result.
fn combine(result: MpiOp, body: &[Stmt], at: Location) -> Option<(Option<Stmt>, Stmt, Option<Stmt>)> {
    use Combiner::*;
    let MpiOp::Allreduce { op, place, count } = result else { return None };
    let suffix = if count.is_some() { "_array" } else { "" };
    let is_inclusive = || body.iter().any(|it| has_inclusive_tie(it, &place));
    // `if (x >= m) m = x` keeps the last of equal values, and so does `m = m > x ? m : x`.
    let keeps_last = match op {
        Min | Max => is_inclusive(),
        ForgetfulMin | ForgetfulMax => !is_inclusive(),
        _ => false,
    };
    let call_with = |verb: &str, op: Combiner| {
        let name = match op {
            Last => "pcc_final".into(),
            Min | Max if keeps_last => format!("pcc_last_{op}"),
            _ => format!("pcc_{op}"),
        };
        let args =
            [value(Expr::new(ExprKind::Literal(name.into()), Type::I32)), Operand::Reference(place.clone())];
        call(&format!("{verb}{suffix}"), args.into_iter().chain(count.clone().map(value)), at)
    };
    let (prepared, put) = match op {
        Sum | Product | Eqv | Neqv | BitXor | Carry | Merge => (Some(op), op),
        ForgetfulMin => (Some(Restart), Min),
        ForgetfulMax => (Some(Restart), Max),
        Min | Max if keeps_last => (Some(op), op),
        // With these, a starting value that counts several times does no harm.
        _ => (None, op),
    };
    let take = count.is_none().then(|| call("take", [Operand::Reference(place.clone())], at));
    Some((prepared.map(|op| call_with("prepare", op)), call_with("put", put), take))
}
