//! Reads the report from a module.
//!
//! Passes copy and split loops, so several loops of the IR may stand for one of the source.

use super::accesses::Statements;
use super::{ArrayTransfer, Dependence, Explanation, Loop, Report};
use pcc_dialects::ir::{self, *};
use std::collections::BTreeMap;

/// What the loops of the IR that stand for one loop of the source know between them.
#[derive(Default)]
struct Merged<'a> {
    procedure: &'a str,
    last_line: u32,
    verdict: Option<&'a Verdict>,
    placement: Option<&'a Placement>,
    undivided: Option<&'a Reason>,
    partitioned: bool,
    transfers: Vec<ArrayTransfer<'a>>,
}

/// A path, a line and a column.
type Position<'a> = (&'a str, u32, u32);

struct Collector<'a> {
    program: &'a Program,
    statements: Statements<'a>,
    /// There are several loops at one place where a macro expands to more than one.
    loops: BTreeMap<Position<'a>, Vec<Merged<'a>>>,
    array_operations: BTreeMap<Position<'a>, Merged<'a>>,
}

impl<'a> Report<'a> {
    /// `obstacle` is the driver's own reason not to parallelize.
    pub fn new(program: &'a Program, obstacle: Option<Reason>) -> Self {
        let (loops, array_operations) = Default::default();
        let mut collector =
            Collector { program, statements: Statements::new(program), loops, array_operations };
        let mut alone = obstacle.as_ref();
        for proc in program.procs.values() {
            collector.block(proc, &proc.body, &[]);
            proc.body.walk(&mut |stmt| {
                if let StmtKind::Mpi(op) = &stmt.kind
                    && let MpiOp::Init { alone: Some(reason) } = &**op
                {
                    alone = Some(reason);
                }
            });
        }
        let loops = collector.loops.iter().flat_map(|(at, all)| all.iter().map(move |it| (at, it)));
        let operations = collector.array_operations.iter();
        Self {
            alone: alone.map(|reason| Explanation::new(reason, program)),
            loops: loops.map(|(at, it)| collector.entry(*at, it, "loop")).collect(),
            array_operations: operations
                .map(|(at, it)| collector.entry(*at, it, "array operation"))
                .collect(),
            program,
        }
    }
}

fn path_of(program: &Program, at: Location) -> &str {
    program.files.get(&at.file).map_or(at.file.0.as_str(), |file| &file.path)
}

impl<'a> Collector<'a> {
    /// `transfers` are those of the partition that divides the loop at the top of the block.
    fn block(&mut self, proc: &'a Proc, block: &'a Block, transfers: &[ArrayTransfer<'a>]) {
        for stmt in &block.stmts {
            if let Some(facts) = stmt.loop_facts() {
                let last_line = self.statements.last_line(stmt.location);
                let first = Merged { procedure: proc.name.as_str(), last_line, ..Merged::default() };
                self.merged_for(stmt.location, facts, first)
                    .into_iter()
                    .for_each(|it| it.add(facts, transfers));
            }
            let inner = match &stmt.kind {
                StmtKind::Dist(op) => transfers_of(op),
                _ => Vec::new(),
            };
            stmt.blocks().into_iter().for_each(|block| self.block(proc, block, &inner));
        }
    }

    /// The entry that a loop of the IR belongs to, which is `first` if there is none yet. A loop that was made
    /// after the analysis, such as one that shares what a READ has read, has none.
    fn merged_for(&mut self, at: Location, facts: &LoopFacts, first: Merged<'a>) -> Option<&mut Merged<'a>> {
        let (position, verdict) = ((path_of(self.program, at), at.line, at.column), facts.verdict.as_ref());
        if facts.implied {
            let is_operation = verdict.is_some() && !self.statements.is_loop(at);
            return is_operation.then(|| self.array_operations.entry(position).or_insert(first));
        }
        let known = self.loops.entry(position).or_default();
        let is_copy = |it: &Merged| it.verdict.zip(verdict).is_none_or(|(one, other)| one == other);
        let index = known.iter().position(is_copy).unwrap_or_else(|| {
            known.push(first);
            known.len() - 1
        });
        known.get_mut(index)
    }

    fn entry(&self, (file, line, column): Position<'a>, merged: &Merged<'a>, noun: &'static str) -> Loop<'a> {
        let Merged { procedure, last_line, verdict, placement, undivided, partitioned, .. } = *merged;
        let blockers = verdict.into_iter().flat_map(|it| &it.blockers);
        let reasons = blockers.chain(undivided.filter(|_| !partitioned));
        Loop {
            file,
            line,
            column,
            last_line,
            procedure,
            class: verdict.map_or(LoopClass::Serial, |it| it.class),
            conditional: verdict.is_some_and(|it| !it.conditions.is_empty()),
            partitioned,
            conditions: verdict.map_or(&[], |it| &it.conditions),
            reasons: reasons.map(|reason| Explanation::new(reason, self.program)).collect(),
            roles: verdict.map_or(&[], |it| &it.roles),
            dependences: verdict
                .iter()
                .flat_map(|it| &it.dependences)
                .map(|it| self.dependence(it))
                .collect(),
            placement,
            transfers: merged.transfers.clone(),
            noun,
        }
    }

    fn dependence(&self, dependence: &'a ir::Dependence) -> Dependence<'a> {
        let ir::Dependence { kind, on, vector, source, sink } = dependence;
        let [source_writes, sink_writes] = super::writes(*kind);
        let find = |end: Option<Endpoint>, writes| self.statements.find(end?, on, writes);
        Dependence {
            kind: *kind,
            on,
            vector,
            source: find(*source, source_writes),
            sink: find(*sink, sink_writes),
        }
    }
}

fn transfers_of(op: &DistOp) -> Vec<ArrayTransfer<'_>> {
    let mut all = Vec::new();
    if let DistOp::Partition(partition) = op {
        partition.setup.walk(&mut |stmt| {
            if let StmtKind::Dist(op) = &stmt.kind
                && let DistOp::Footprint(ir::Footprint { name, transfers, .. }) = &**op
            {
                all.extend(transfers.iter().map(|transfer| ArrayTransfer { array: name.as_str(), transfer }));
            }
        });
    }
    all
}

impl<'a> Merged<'a> {
    fn add(&mut self, facts: &'a LoopFacts, transfers: &[ArrayTransfer<'a>]) {
        // Of an array operation's loops, the one that is divided speaks for it, or else the outermost.
        if facts.implied && facts.partitioned && !self.partitioned {
            (self.verdict, self.placement) = (None, None);
        }
        self.verdict = self.verdict.or(facts.verdict.as_ref());
        self.placement = self.placement.or(facts.placement.as_ref());
        self.undivided = self.undivided.or(facts.undivided.as_ref());
        self.partitioned |= facts.partitioned;
        for transfer in transfers {
            if !self.transfers.contains(transfer) {
                self.transfers.push(transfer.clone());
            }
        }
    }
}

impl Explanation {
    fn new(reason: &Reason, program: &Program) -> Self {
        let Reason { code, variable, at, message, remedy } = reason.clone();
        let file = at.map(|at| path_of(program, at).to_owned());
        let (line, column) = at.map(|at| (at.line, at.column)).unzip();
        Self { code, variable, file, line, column, message, remedy }
    }
}
