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

mod footprints;
mod partitions;
mod tasks;
mod tiles;

use crate::edits::Edits;
use crate::make::{int, runtime_call as function, runtime_statement as call, shifted, value};
use crate::{Options, Pass, make};
use footprints::describe;
use partitions::cleared_array;
use pcc_cost::Machine;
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
    /// The new bodies of procedures.
    bodies: &'a mut Vec<(ProcId, Block)>,
    /// The automatic Fortran arrays that must be released on the way out.
    entered: Vec<Operand>,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut edits = Edits::default();
    let mut bodies = vec![];
    for proc in program.procs.values() {
        let is_parallel = proc
            .body
            .any(&mut |stmt| matches!(stmt.kind, StmtKind::Dist(_) | StmtKind::Mpi(_) | StmtKind::Task(_)));
        if is_parallel {
            let mut lowering =
                Lowering { program, proc, edits: &mut edits, bodies: &mut bodies, entered: vec![] };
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

fn text(text: &str) -> Operand {
    value(Expr::new(ExprKind::Str(text.into()), Type::Character { bytes: None }))
}

impl Lowering<'_> {
    fn block(&mut self, mut block: Block) -> Result<Block, SourceError> {
        let mut lowered = vec![];
        for mut stmt in std::mem::take(&mut block.stmts) {
            let at = stmt.location;
            match stmt.kind {
                StmtKind::Dist(op) => lowered.extend(self.dist(*op, at)?),
                StmtKind::Mpi(op) => lowered.extend(self.mpi(*op, at)?),
                StmtKind::Task(op) => lowered.extend(self.task_graph(*op, at)?),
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
        text(&format!("{}:{}", self.path(at).rsplit('/').next().unwrap_or_default(), at.line))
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
            MpiOp::Init { alone: Some(_) } => call("start_alone", [], at),
            MpiOp::Init { alone: None } => return self.start(at),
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
            MpiOp::IoItem { data, extent, family } => {
                let (family, extent) = (int(family.unwrap_or(0)), extent.into_iter().flatten().map(value));
                call("item", [data].into_iter().chain(extent).chain([family]), at)
            }
            MpiOp::Direct(_) => return Ok(vec![]),
            MpiOp::EndRecord => call("end_record", [], at),
            MpiOp::MultiIo(MultiIo { reads, done, file, position, .. }) => {
                let args = [self.site(at), value(file)].into_iter().chain(position.map(value));
                let moved = function(if reads { "read_items" } else { "write_items" }, args, done.ty.clone());
                make::assign(done, moved, at)
            }
            MpiOp::Allreduce { .. } => {
                return Err(self.fault(at, "an `mpi.allreduce` must be a result of a `dist.partition`"));
            }
        }])
    }

    /// Starts the runtime, and tells it how the machine differs from the default.
    fn start(&self, at: Location) -> Result<Vec<Stmt>, SourceError> {
        let figures = crate::machine::of(self.program)?.figures().zip(Machine::DEFAULT.figures());
        let changed = figures.filter(|(figure, default)| figure != default);
        let set = changed.map(|((name, figure, _), _)| call("machine", [text(name), int(figure)], at));
        Ok([call("start", [], at)].into_iter().chain(set).collect())
    }

    fn fault(&self, at: Location, message: &str) -> SourceError {
        SourceError { path: self.path(at), line: at.line, column: at.column, message: message.into() }
    }
}
