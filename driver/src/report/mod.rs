//! What pcc has decided about each loop, and why. It is read from the module, where the passes left it.

mod html;
mod text;

use anyhow::Result;
use pcc_dialects::ir::{self, *};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    /// Why the whole program runs on one rank, if it does.
    alone: Option<Explanation>,
    loops: Vec<Loop<'a>>,
    #[serde(skip)]
    program: &'a Program,
}

#[derive(Debug, Serialize)]
struct Loop<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    procedure: &'a str,
    class: LoopClass,
    conditional: bool,
    partitioned: bool,
    conditions: &'a [String],
    /// Why the loop is serial, or is not divided.
    reasons: Vec<Explanation>,
    roles: &'a [Role],
    dependences: &'a [Dependence],
    placement: Option<&'a Placement>,
    transfers: Vec<ArrayTransfer<'a>>,
}

/// A [`Reason`], with its place spelled out.
#[derive(Debug, Serialize)]
struct Explanation {
    code: String,
    variable: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    message: String,
    remedy: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct ArrayTransfer<'a> {
    array: &'a str,
    #[serde(flatten)]
    transfer: &'a Transfer,
}

/// What the loops of the IR that stand for one loop of the source know between them.
#[derive(Default)]
struct Merged<'a> {
    procedure: &'a str,
    verdict: Option<&'a Verdict>,
    placement: Option<&'a Placement>,
    undivided: Option<&'a Reason>,
    partitioned: bool,
    transfers: Vec<ArrayTransfer<'a>>,
}

/// The loops at each path, line and column. There are several where a macro expands to more than one.
type Places<'a> = BTreeMap<(&'a str, u32, u32), Vec<Merged<'a>>>;

impl<'a> Report<'a> {
    /// `obstacle` is the driver's own reason not to parallelize.
    pub fn new(program: &'a Program, obstacle: Option<Reason>) -> Self {
        let (mut places, mut alone) = (Places::new(), obstacle.as_ref());
        for proc in program.procs.values() {
            collect(program, proc, &proc.body, &[], &mut places);
            proc.body.walk(&mut |stmt| {
                if let StmtKind::Mpi(op) = &stmt.kind
                    && let MpiOp::Init { alone: Some(reason) } = &**op
                {
                    alone = Some(reason);
                }
            });
        }
        let loops =
            places.into_iter().flat_map(|(at, all)| all.into_iter().map(move |it| it.at(at, program)));
        Self { alone: alone.map(|reason| Explanation::new(reason, program)), loops: loops.collect(), program }
    }

    /// The report in the format that the path's ending asks for.
    pub fn for_file(&self, path: &Path) -> Result<String> {
        Ok(match path.extension().and_then(|ending| ending.to_str()) {
            Some("json") => serde_json::to_string_pretty(self)? + "\n",
            Some("html") => self.html(),
            _ => self.text(),
        })
    }
}

fn path_of(program: &Program, at: Location) -> &str {
    program.files.get(&at.file).map_or(at.file.0.as_str(), |file| &file.path)
}

/// `transfers` are those of the partition that divides the loop at the top of the block.
fn collect<'a>(
    program: &'a Program,
    proc: &'a Proc,
    block: &'a Block,
    transfers: &[ArrayTransfer<'a>],
    places: &mut Places<'a>,
) {
    for stmt in &block.stmts {
        if let Some(facts) = stmt.loop_facts().filter(|facts| !facts.implied) {
            let at = stmt.location;
            let known = places.entry((path_of(program, at), at.line, at.column)).or_default();
            let verdict = facts.verdict.as_ref();
            let is_copy = |it: &Merged| it.verdict.zip(verdict).is_none_or(|(one, other)| one == other);
            let index = known.iter().position(is_copy).unwrap_or_else(|| {
                known.push(Merged { procedure: proc.name.as_str(), ..Merged::default() });
                known.len() - 1
            });
            known[index].add(facts, transfers);
        }
        let inner = match &stmt.kind {
            StmtKind::Dist(op) => transfers_of(op),
            _ => Vec::new(),
        };
        stmt.blocks().into_iter().for_each(|block| collect(program, proc, block, &inner, places));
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

    fn at(self, (file, line, column): (&'a str, u32, u32), program: &Program) -> Loop<'a> {
        let Self { procedure, verdict, placement, undivided, partitioned, transfers } = self;
        let blockers = verdict.into_iter().flat_map(|it| &it.blockers);
        let reasons = blockers.chain(undivided.filter(|_| !partitioned));
        Loop {
            file,
            line,
            column,
            procedure,
            class: verdict.map_or(LoopClass::Serial, |it| it.class),
            conditional: verdict.is_some_and(|it| !it.conditions.is_empty()),
            partitioned,
            conditions: verdict.map_or(&[], |it| &it.conditions),
            reasons: reasons.map(|reason| Explanation::new(reason, program)).collect(),
            roles: verdict.map_or(&[], |it| &it.roles),
            dependences: verdict.map_or(&[], |it| &it.dependences),
            placement,
            transfers,
        }
    }
}

impl Explanation {
    fn new(reason: &Reason, program: &Program) -> Self {
        let Reason { code, variable, at, message, remedy } = reason.clone();
        let file = at.map(|at| path_of(program, at).to_owned());
        Self { code, variable, file, line: at.map(|at| at.line), message, remedy }
    }
}
