//! What the passes have chosen, in a plan's terms.

use itertools::Itertools;
use pcc_dialects::ir::*;

/// The loops of the source. Passes copy some, so each stands for all the IR's loops at its place.
pub struct SourceLoops<'p> {
    pub all: Table<Location, SourceLoop<'p>>,
}

#[derive(Default)]
pub struct SourceLoop<'p> {
    outer: Option<Location>,
    inner: Vec<Location>,
    placement: Option<&'p Placement>,
    pub is_divided: bool,
    /// Why it is not.
    pub reason: Option<&'p Reason>,
}

impl<'p> SourceLoops<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut this = Self { all: Table::default() };
        program.procs.values().for_each(|proc| this.add(&proc.body, None));
        this
    }

    fn add(&mut self, block: &'p Block, outer: Option<Location>) {
        for stmt in &block.stmts {
            let facts = stmt.loop_facts().filter(|it| !it.implied);
            if let Some(facts) = facts {
                let outer = outer.filter(|it| *it != stmt.location);
                if let Some(outer) = outer.filter(|_| !self.all.contains_key(&stmt.location)) {
                    self.all[&outer].inner.push(stmt.location);
                }
                let known =
                    self.all.entry(stmt.location).or_insert(SourceLoop { outer, ..Default::default() });
                let blocker = facts.verdict.as_ref().and_then(|it| it.blockers.first());
                known.placement = known.placement.or(facts.placement.as_ref());
                known.is_divided |= facts.partitioned;
                known.reason = known.reason.or(blocker).or(facts.undivided.as_ref());
            }
            stmt.blocks().into_iter().for_each(|it| self.add(it, facts.map(|_| stmt.location).or(outer)));
        }
    }

    /// The loop so many levels inside another, where each level has only one.
    pub fn at_level(&self, outermost: Location, level: i64) -> Option<Location> {
        let inner = |at: &Location| self.all[at].inner.iter().exactly_one().ok().copied();
        std::iter::successors(Some(outermost), inner).nth(level.try_into().ok()?)
    }

    /// The inverse: the outermost loop that a loop can be found from, and its level there.
    fn nest_of(&self, at: Location) -> (usize, Location) {
        let outer = |at: &Location| self.all[at].outer.filter(|it| self.all[it].inner.len() == 1);
        std::iter::successors(Some(at), outer).enumerate().last().unwrap_or((0, at))
    }
}

pub fn place(program: &Program, at: Location) -> String {
    format!("{}:{}", program.error_at(at, "").path, at.line)
}

/// Each transfer of each array, with the places that need it.
pub fn transfers(program: &Program) -> Vec<(Name, &Transfer, Vec<Location>)> {
    let mut found = Table::<String, (Name, &Transfer, Vec<Location>)>::default();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let StmtKind::Dist(op) = &stmt.kind else { return };
            let DistOp::Footprint(Footprint { name, transfers, .. }) = &**op else { return };
            for transfer in transfers {
                found
                    .entry(spelled(*name, transfer))
                    .or_insert((*name, transfer, vec![]))
                    .2
                    .push(stmt.location);
            }
        });
    }
    found.into_values().collect()
}

pub fn spelled(array: Name, Transfer { kind, dim, direction, width }: &Transfer) -> String {
    let details = [
        dim.map(|it| format!(" dim {it}")),
        direction.map(|it| format!(" from {it}")),
        width.map(|it| format!(" width {it}")),
    ];
    format!("array {array} {kind}{}", details.into_iter().flatten().join(""))
}

/// The plan that a translated program follows.
pub fn write_plan(program: &Program) -> String {
    let loops = SourceLoops::new(program);
    let shares_line = loops.all.keys().counts_by(|at| (at.file, at.line));
    let named = |at: Location| match shares_line[&(at.file, at.line)] {
        1 => place(program, at),
        _ => format!("{}:{}", place(program, at), at.column),
    };
    let divided = loops.all.iter().filter_map(|(at, it)| {
        let (Placement { offset, order, .. }, (level, nest)) = (it.placement?, loops.nest_of(*at));
        let remark = if *order == Order::Pipelined { "    # as a pipeline" } else { "" };
        Some(match order {
            Order::Owner => format!("loop {} owner\n", named(*at)),
            _ => format!("loop {} level {level} offset {offset}{remark}\n", named(nest)),
        })
    });
    let moved = transfers(program).into_iter().map(|(name, transfer, users)| {
        let users = users.into_iter().map(|at| place(program, at)).unique().join(", ");
        format!("{}    # {users}\n", spelled(name, transfer))
    });
    format!(
        "# A plan for pcc --plan.\n\n\
         # L: the loops to divide, each as its nest, its level there from 0, and its offset.\n{}\n\
         # A: the transfers that those loops may need.\n{}",
        divided.unique().join(""),
        moved.format("")
    )
}
