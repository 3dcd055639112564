//! Reads the report from a module.
//!
//! Passes copy and split loops, so several loops of the IR may stand for one of the source.

use super::accesses::Statements;
use super::{ArrayTransfer, Dependence, Explanation, Loop, Report, path_of, tasks, templates, threads};
use pcc_dialects::ir::{self, *};
use pcc_passes::analysis::reasons;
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
    restructured: Option<&'a str>,
    /// What a directive before it starts with; `None` if it can have none.
    sentinel: Option<&'static str>,
    around: Around<'a>,
}

/// What the construct that divides a loop says of it.
#[derive(Clone, Default)]
struct Around<'a> {
    transfers: Vec<ArrayTransfer<'a>>,
    threads: Vec<String>,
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
        let (mut alone, mut needs_runtime) = (obstacle.as_ref(), None);
        for proc in program.procs.values() {
            collector.block(proc, &proc.body, &Around::default());
            proc.body.walk(&mut |stmt| {
                let StmtKind::Mpi(op) = &stmt.kind else { return };
                match &**op {
                    MpiOp::Init { alone: Some(reason) } => alone = Some(reason),
                    MpiOp::Direct(DirectOp::Resolution { obstacles }) => needs_runtime = Some(&obstacles[..]),
                    _ => {}
                }
            });
        }
        let loops = collector.loops.iter().flat_map(|(at, all)| all.iter().map(move |it| (at, it)));
        // The copies that passes make of a loop are implied too.
        let operations =
            collector.array_operations.iter().filter(|(at, _)| !collector.loops.contains_key(at));
        let explain = |all: &[Reason]| all.iter().map(|reason| Explanation::new(reason, program)).collect();
        Self {
            profile: None,
            needs_runtime: needs_runtime.map(explain),
            templates: templates::collect(program),
            task_graphs: tasks::collect(program),
            task_refusals: explain(&program.task_refusals),
            alone: alone.map(|reason| Explanation::new(reason, program)),
            loops: loops.map(|(at, it)| collector.entry(*at, it, "loop")).collect(),
            array_operations: operations
                .map(|(at, it)| collector.entry(*at, it, "array operation"))
                .collect(),
            program,
        }
    }
}

impl<'a> Collector<'a> {
    /// `around` is for the loop at the top of the block.
    fn block(&mut self, proc: &'a Proc, block: &'a Block, around: &Around<'a>) {
        for stmt in &block.stmts {
            if let Some(facts) = stmt.loop_facts() {
                let sentinel = if proc.language.is_fortran() { "!$" } else { "#pragma " };
                let (procedure, sentinel) = (proc.name.as_str(), (!facts.implied).then_some(sentinel));
                let last_line = self.statements.last_line(stmt.location);
                let first = Merged { procedure, last_line, sentinel, ..Merged::default() };
                self.merged_for(stmt.location, facts, first).into_iter().for_each(|it| it.add(facts, around));
            }
            let inner = match &stmt.kind {
                StmtKind::Dist(op) => Around { transfers: transfers_of(op), ..Around::default() },
                StmtKind::Omp(op) => Around { threads: threads::clauses(op, self.program), ..around.clone() },
                _ => Around::default(),
            };
            stmt.blocks().into_iter().for_each(|block| self.block(proc, block, &inner));
        }
    }

    /// The entry that a loop of the IR belongs to, which is `first` if there is none yet. A loop that was made
    /// after the analysis, such as one that shares what a READ has read, has none.
    fn merged_for(&mut self, at: Location, facts: &LoopFacts, first: Merged<'a>) -> Option<&mut Merged<'a>> {
        let (position, verdict) = ((path_of(self.program, at), at.line, at.column), facts.verdict.as_ref());
        if facts.implied {
            return verdict.is_some().then(|| self.array_operations.entry(position).or_insert(first));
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
        let explain = |reason: &Reason| Explanation::new(reason, self.program).offering(merged.sentinel);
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
            reasons: reasons.map(explain).collect(),
            roles: verdict.iter().flat_map(|it| &it.roles).map(for_user).collect(),
            dependences: verdict
                .iter()
                .flat_map(|it| &it.dependences)
                .map(|it| self.dependence(it))
                .collect(),
            placement,
            transfers: merged.around.transfers.clone(),
            threads: merged.around.threads.clone(),
            restructured: merged.restructured,
            noun,
        }
    }

    fn dependence(&self, dependence: &'a ir::Dependence) -> Dependence<'a> {
        let ir::Dependence { kind, on, vector, source, sink } = dependence;
        let [source_writes, sink_writes] = super::writes(*kind);
        let write = if source_writes { source } else { sink };
        let find = |end: Option<Endpoint>, writes| {
            let name =
                write.zip(end).and_then(|(write, end)| self.statements.name_of_target(write.at, end.at));
            self.statements.find(end?, name.unwrap_or(on), writes)
        };
        Dependence {
            kind: *kind,
            on,
            vector,
            source: find(*source, source_writes),
            sink: find(*sink, sink_writes),
        }
    }
}

/// The user has never seen the variable in which pcc adds up a SUM.
fn for_user(role: &Role) -> Role {
    let of = if role.of.starts_with("pcc_result") { "its result" } else { &role.of };
    Role { of: of.into(), is: role.is.clone() }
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
    fn add(&mut self, facts: &'a LoopFacts, around: &Around<'a>) {
        // Of an array operation's loops, the one that is divided speaks for it, or else the outermost.
        if facts.implied && facts.partitioned && !self.partitioned {
            (self.verdict, self.placement) = (None, None);
        }
        self.verdict = self.verdict.or(facts.verdict.as_ref());
        self.placement = self.placement.or(facts.placement.as_ref());
        self.undivided = self.undivided.or(facts.undivided.as_ref());
        self.partitioned |= facts.partitioned;
        self.restructured = self.restructured.or(facts.restructured.as_deref()).or(facts.fused.as_deref());
        extend_with_new(&mut self.around.transfers, &around.transfers);
        extend_with_new(&mut self.around.threads, &around.threads);
    }
}

fn extend_with_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}

impl Explanation {
    pub(super) fn new(reason: &Reason, program: &Program) -> Self {
        let Reason { code, variable, at, message, remedy } = reason.clone();
        let file = at.map(|at| path_of(program, at).to_owned());
        let (line, column) = at.map(|at| (at.line, at.column)).unzip();
        let mendable = !remedy.is_empty() && remedy != reasons::NO_REMEDY;
        Self { code, variable, file, line, column, message, remedy, mendable, directive: None }
    }

    /// Spells out the directive that the remedy ends with, or without a sentinel takes the offer back.
    fn offering(mut self, sentinel: Option<&str>) -> Self {
        match (reasons::split_remedy(&self.remedy), sentinel) {
            (Some((_, directive)), Some(sentinel)) => self.directive = Some(format!("{sentinel}{directive}")),
            (Some((advice, _)), None) => self.remedy = advice.into(),
            (None, _) => {}
        }
        self
    }
}
