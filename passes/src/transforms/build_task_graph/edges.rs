//! Finds the dependences between the tasks of one graph.

use crate::analysis::Analysis;
use crate::tasks::uses::Use;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The bytes assumed of an array whose size is not declared.
const GUESSED_BYTES: u64 = 8000;

pub struct Member<'a> {
    pub task: &'a mut MacroTask,
    pub uses: Vec<Use>,
}

/// Gives each task its edges. On threads, tasks have scratch of their own only where it is private.
pub fn connect<'p>(an: &Analysis<'p>, proc: &'p Proc, mut members: Vec<Member>) {
    for (first, last) in (0..members.len()).tuple_combinations() {
        let [earlier, later] = [&members[first], &members[last]];
        let is_own = |member: &Member, used: &Use| {
            used.is_scratch()
                && (!member.task.facts.on_threads
                    || used.is_per_thread(an)
                    || used.scalar().is_some_and(|var| member.task.private.contains(&var)))
        };
        let pairs = earlier.uses.iter().cartesian_product(&later.uses);
        let pairs = pairs.filter(|(left, right)| !(is_own(earlier, left) && is_own(later, right)));
        let found =
            pairs.filter_map(|(left, right)| Some((dependence(an, proc, left, right)?, left))).collect_vec();
        let both_print = earlier.task.facts.prints && later.task.facts.prints;
        let Some(kind) =
            found.iter().map(|(kind, _)| *kind).max().or(both_print.then_some(EdgeKind::Barrier))
        else {
            continue;
        };
        let data =
            found.iter().filter(|(it, _)| *it == kind).map(|(_, used)| *used).unique_by(|used| used.name);
        let bytes = data.clone().filter(|_| kind == EdgeKind::Comm).map(|used| bytes(an, used)).sum();
        let data = data.map(|used| used.name.to_string()).collect();
        let edge = TaskEdge { from: earlier.task.facts.number, kind, data, bytes };
        members[last].task.facts.edges.push(edge);
    }
}

fn dependence<'p>(an: &Analysis<'p>, proc: &'p Proc, earlier: &Use, later: &Use) -> Option<EdgeKind> {
    let (written, rewritten) = (earlier.writes(), later.writes());
    if written.is_empty() && rewritten.is_empty() {
        return None;
    }
    if an.may_conflict(proc, &written, &later.inputs()) {
        return Some(EdgeKind::Comm);
    }
    an.may_conflict(proc, &earlier.group.accesses.iter().collect_vec(), &rewritten)
        .then_some(EdgeKind::Barrier)
}

fn bytes(an: &Analysis, used: &Use) -> u64 {
    let whole = used.group.accesses[0].address.place().filter(|base| base.as_var().is_some());
    used.group
        .cell()
        .or(whole)
        .and_then(|place| an.program.bytes_of(&place.ty))
        .unwrap_or(GUESSED_BYTES)
        .min(1 << 40)
}
