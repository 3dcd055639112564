//! Finds the code that a trace must follow: the statements and procedures that may reach a region or an allocation.

use crate::analysis::{Analysis, Site, reallocated, site};
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn open_code(an: &Analysis, regions: &FxHashMap<Site, Vec<usize>>) -> FxHashSet<Site> {
    fn scan(
        an: &Analysis,
        block: &Block,
        is_own: &dyn Fn(&Stmt) -> bool,
        open: &mut FxHashSet<Site>,
    ) -> bool {
        let mut has_open = false;
        for stmt in &block.stmts {
            let calls =
                an.calls.callees(stmt).iter().any(|it| open.contains(&site(&an.program.procs[it].body)));
            let holds = stmt.blocks().into_iter().filter(|inner| scan(an, inner, is_own, open)).count() > 0;
            if calls || holds || is_own(stmt) {
                has_open = true;
                open.insert(site(stmt));
            }
        }
        has_open
    }
    let is_region = |stmt: &Stmt| regions.contains_key(&site(stmt));
    let allocates = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign(assign) => reallocated(assign).is_some(),
        kind => matches!(kind, StmtKind::Allocate(_)),
    };
    let mut open = FxHashSet::default();
    for proc in an.calls.bottom_up().flatten() {
        let is_plain = !an.calls.is_recursive(proc.id) && proc.entries.is_empty();
        if scan(an, &proc.body, &|stmt| is_region(stmt) || (is_plain && allocates(stmt)), &mut open) {
            let cycle = if is_plain {
                &[]
            } else {
                an.calls.bottom_up().find(|it| it.iter().any(|it| it.id == proc.id)).unwrap_or(&[])
            };
            open.extend(cycle.iter().chain([proc]).map(|it| site(&it.body)));
        }
    }
    open
}
