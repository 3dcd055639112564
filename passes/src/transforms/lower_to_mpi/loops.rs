//! Lowers a resolved partition: its block, its narrowed loop and its results.

use super::{Lowering, call, comment, function, int, resolved, value, with_keywords};
use crate::analysis::control::constant;
use crate::distribution::as_mpi;
use crate::fusion::is_joined;
use crate::make;
use crate::transforms::resolve_communication::regions::{range_of, type_ending};
use crate::trips::{IfThere, ResultGuard, safe_limit};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The statements that combine a loop's results.
#[derive(Default)]
struct Results {
    /// For all blocks but the first, which alone counts the value from before the loop.
    resets: Vec<Stmt>,
    before: Vec<Stmt>,
    /// What the next block waits for.
    sends: Vec<Stmt>,
    after: Vec<Stmt>,
}

impl Results {
    fn extend(&mut self, more: Self, if_there: &IfThere) {
        let all = [&mut self.resets, &mut self.before, &mut self.sends, &mut self.after];
        for (all, more) in all.into_iter().zip([more.resets, more.before, more.sends, more.after]) {
            all.extend(more.into_iter().map(|it| if_there.around(it)));
        }
    }
}

impl Lowering<'_> {
    pub(super) fn partition(
        &mut self,
        partition: &mut Partition,
        at: Location,
    ) -> Result<Vec<Stmt>, SourceError> {
        let Some(DirectOp::Resolved { blocks, shift, cell }) = resolved(&partition.setup) else {
            return Ok(vec![]);
        };
        let transfers = self.transfers(&partition.setup, at);
        let slab = partition.bounds.filter(|_| is_joined(partition));
        let Results { resets, before, sends, after } = self.results(partition, at)?;
        let guard = ResultGuard::new(partition, self.proc, self.edits, at);
        let [resets, before, sends, after] = [resets, before, sends, after].map(|stmts| guard.around(stmts));
        // What an iteration allocates is its rank's alone, and its loop may be DO CONCURRENT.
        let clears_memory = std::mem::take(&mut self.clears_memory);
        let mut body = self.block(std::mem::take(&mut partition.body))?.stmts;
        self.clears_memory = clears_memory;
        let (blocks, language) = (Expr::int((*blocks).into()), self.proc.language);
        let (begin, bounds, index_after) = match (cell, &mut body[..]) {
            (Some(cell), _) => {
                body = vec![make::branch(function("is_mine", [], Type::LOGICAL), body, vec![], at)];
                (
                    with_keywords(
                        "delegate",
                        [("blocks", blocks, None), ("cell", cell.clone(), None)],
                        Type::Void,
                        language,
                    ),
                    vec![],
                    None,
                )
            }
            _ if partition.order == Order::Owner => return Ok([transfers.before, body].concat()),
            (None, [Stmt { kind: StmtKind::For(counted), .. }]) => {
                counted.limit = safe_limit(counted);
                let [first, last, step] = range_of(counted);
                let work = partition.work.clone().map_or(Expr::int(-1), |[first, last]| {
                    let sum = || Expr::binary(BinaryOp::Add, first.clone(), last.clone());
                    if first == last { first } else { Expr::binary(BinaryOp::Div, sum(), Expr::int(2)) }
                });
                let args = [
                    ("blocks", blocks, None),
                    ("first", first, None),
                    ("last", last, None),
                    ("step", step, Some(1)),
                    ("shift", Expr::int(*shift), Some(0)),
                    ("work", work, Some(-1)),
                ];
                let (bounds, after) = self.narrow(counted, slab, at);
                // Fused loops run once for the whole block.
                if slab.is_some() {
                    body = std::mem::take(&mut counted.body.stmts);
                }
                (
                    with_keywords("divide", args, Type::Void, language),
                    bounds,
                    partition.keeps_index.then_some(after),
                )
            }
            _ => {
                return Err(self
                    .program
                    .error_at(at, "a `dist.partition` that is not owner-executed must hold one `loop.for`"));
            }
        };
        let follows = function("follows", [], Type::LOGICAL);
        let resets = Vec::from_iter((!resets.is_empty()).then(|| make::branch(follows, resets, vec![], at)));
        let begin = vec![Stmt::new(StmtKind::Eval(begin), at)];
        Ok([
            guard.setup,
            begin,
            transfers.before,
            resets,
            before,
            bounds,
            body,
            sends,
            after,
            transfers.after,
            Vec::from_iter(index_after),
        ]
        .concat())
    }

    /// Narrows a loop to this rank's block. Gives what sets the block's bounds, and what sets the index to the
    /// value that the whole loop leaves. `held` are variables for those bounds, if there are some already.
    fn narrow(&mut self, counted: &mut For, held: Option<[VarId; 2]>, at: Location) -> (Vec<Stmt>, Stmt) {
        let index = &self.program[counted.index];
        let origin = index.ty.is_pointer().then(|| counted.first.clone());
        let position = |offset: Expr| {
            origin.clone().map_or(offset.clone(), |it| Expr::binary(BinaryOp::Add, it, offset))
        };
        // Fortran compilers warn of an integer that is narrowed.
        let is_wide = self.proc.language.is_fortran() && index.ty == Type::I64;
        let function =
            |name: &str| function(&format!("{name}{}", if is_wide { "_long" } else { "" }), [], Type::I64);
        let stem = index.name.trim_start_matches("pcc_");
        let ends = [(0, "first"), (1, "last")].map(|(position, end)| {
            let ty = if origin.is_some() { &Type::I64 } else { &index.ty };
            let held = held.map(|it| Place::var(&self.program[it[position]]));
            (
                held.unwrap_or_else(|| self.edits.variable_named(self.proc, &format!("{stem}_{end}"), ty)),
                function(end),
            )
        });
        [counted.first, counted.limit] = ends.each_ref().map(|(bound, _)| position(bound.clone().load()));
        if counted.test != LoopTest::Counted {
            counted.test =
                if constant(&counted.step).is_some_and(|it| it < 0) { LoopTest::Ge } else { LoopTest::Le };
        }
        let bounds = ends.map(|(bound, given)| make::assign(bound, given, at)).into();
        (bounds, make::assign(Place::var(index), position(function("after")), at))
    }

    fn results(&self, partition: &Partition, at: Location) -> Result<Results, SourceError> {
        let (mut results, mut record, mut names) = (Results::default(), None, vec![]);
        for result in partition.results.stmts.iter().filter_map(as_mpi) {
            let MpiOp::Allreduce { op, place, count } = result else { continue };
            match (op, count) {
                (Combiner::Induction, Some(each)) => {
                    let [skip, finish] =
                        ["skipped", "remaining"].map(|trips| advance(place, trips, each, at));
                    results.before.push(skip);
                    results.after.push(finish);
                }
                (Combiner::Restart, _) => record = Some(place.clone().load()),
                _ => {
                    let mut own = Results::default();
                    let combined = self.combine(*op, place, count.as_ref(), record.take(), &mut own, at);
                    combined.ok_or_else(|| {
                        self.program.error_at(at, format!("plain MPI cannot combine this `{op}`"))
                    })?;
                    results.extend(own, &IfThere::new(self.program, self.proc, &partition.body.stmts, place));
                    names.extend(place.variable().and_then(|var| self.program.name_in(self.proc, var)));
                }
            }
        }
        if !names.is_empty() {
            results
                .after
                .insert(0, comment(format!("Combine the ranks' {}", names.iter().unique().join(", ")), at));
        }
        Ok(results)
    }

    /// `record` says whether the block has met a NaN.
    fn combine(
        &self,
        op: Combiner,
        place: &Place,
        count: Option<&Expr>,
        record: Option<Expr>,
        results: &mut Results,
        at: Location,
    ) -> Option<()> {
        use Combiner::*;
        let (ending, rounds) = (type_ending(&place.ty, self.proc.language)?, place.ty.is_floating());
        let (mpi_name, identity) = match op {
            Sum => ("SUM", Some(0)),
            Product => ("PROD", Some(1)),
            Min | ForgetfulMin => ("MIN", None),
            Max | ForgetfulMax => ("MAX", None),
            And => ("LAND", None),
            Or => ("LOR", None),
            Neqv => ("LXOR", Some(0)),
            BitAnd => ("BAND", None),
            BitOr => ("BOR", None),
            BitXor => ("BXOR", Some(0)),
            With | Last | Carry => ("", None),
            _ => return None,
        };
        let mpi_op = value(Expr::new(ExprKind::Literal(format!("MPI_{mpi_name}").into()), Type::I32));
        let typed = |name: &str| format!("{name}_{ending}");
        if let Some(count) = count {
            let elements =
                [untyped(make::address(place.clone(), self.proc.language), place), value(count.clone())];
            let with = |last| elements.clone().into_iter().chain([last]);
            results.resets.extend(identity.map(|it| call(&typed("fill"), with(int(it)), at)));
            results.after.push(call(
                &typed(if rounds { "reduce_array" } else { "allreduce_array" }),
                with(mpi_op),
                at,
            ));
            return Some(());
        }
        let set = |name, more: Vec<Operand>| {
            let args = [value(place.clone().load())].into_iter().chain(more);
            make::assign(place.clone(), function(&typed(name), args, place.ty.clone()), at)
        };
        let ty = if matches!(place.ty, Type::Logical { .. }) { &place.ty } else { &Type::I32 };
        results.resets.extend(
            identity.map(|it| make::assign(place.clone(), Expr::new(ExprKind::Int(it), ty.clone()), at)),
        );
        results.before.extend(record.is_some().then(|| set("forget", vec![])));
        if op == Carry {
            results.before.push(set("take_over", vec![]));
            results.sends.push(call(&typed("hand_on"), [value(place.clone().load())], at));
        }
        results.after.push(match op {
            Sum if rounds => set("sum", vec![]),
            Product if rounds => set("product", vec![]),
            Min | Max => set("extreme", vec![mpi_op]),
            ForgetfulMin | ForgetfulMax => set("forgetful", vec![value(record?), mpi_op]),
            With => set("from_winner", vec![]),
            Last | Carry => set("from_last", vec![]),
            _ => set("allreduce", vec![mpi_op]),
        });
        Some(())
    }
}

/// C has several integer types of one size, and a pointer to one is no pointer to another.
fn untyped(address: Operand, element: &Place) -> Operand {
    match address {
        Operand::Value(pointer) if matches!(element.ty, Type::Int { bytes: 1 | 8, .. }) => {
            let ty = pointer.ty.clone();
            value(Expr::new(ExprKind::Convert { value: Box::new(pointer), cast: Some("void *".into()) }, ty))
        }
        other => other,
    }
}

/// Moves an induction variable over the trips that a support function counts.
fn advance(place: &Place, trips: &str, each: &Expr, at: Location) -> Stmt {
    let trips = function(trips, [], Type::I64);
    let by = if *each == Expr::int(1) { trips } else { Expr::binary(BinaryOp::Mul, trips, each.clone()) };
    make::assign(place.clone(), Expr::binary(BinaryOp::Add, place.clone().load(), by), at)
}
