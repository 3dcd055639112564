//! Which code runs partitions, and which families it can leave distributed.
//!
//! Such code is *open*: the state of the directory changes inside it, so its reads are served one statement
//! at a time. All other code is *closed*, and is served as a whole before it starts.

use super::{as_footprint, as_multi_io, as_partition, is_written, setup_of};
use crate::analysis::{Analysis, Site, site};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Openness {
    procs: FxHashMap<ProcId, BTreeSet<u32>>,
    stmts: FxHashMap<Site, BTreeSet<u32>>,
}

impl Openness {
    pub fn new(an: &Analysis) -> Self {
        let mut this = Self::default();
        for cycle in an.calls.bottom_up() {
            // The second round sees what a recursive call does.
            for _ in 0..1 + usize::from(an.calls.is_recursive(cycle[0].id)) {
                let found = cycle
                    .iter()
                    .filter_map(|proc| this.scan(an, &proc.body))
                    .reduce(|all, more| &all | &more);
                this.procs.extend(cycle.iter().filter_map(|proc| Some((proc.id, found.clone()?))));
            }
        }
        this
    }

    pub fn is_open(&self, proc: ProcId) -> bool {
        self.procs.contains_key(&proc)
    }

    pub fn is_open_stmt(&self, stmt: &Stmt) -> bool {
        self.stmts.contains_key(&site(stmt))
    }

    pub fn distributed_by_call(&self, proc: ProcId) -> impl Iterator<Item = u32> {
        self.procs.get(&proc).into_iter().flatten().copied()
    }

    pub fn distributed_by(&self, stmt: &Stmt) -> impl Iterator<Item = u32> + use<'_> {
        self.stmts.get(&site(stmt)).into_iter().flatten().copied()
    }

    fn scan(&mut self, an: &Analysis, block: &Block) -> Option<BTreeSet<u32>> {
        let mut all: Option<BTreeSet<u32>> = None;
        for stmt in &block.stmts {
            let mut parts: Vec<BTreeSet<u32>> =
                an.calls.callees(stmt).iter().filter_map(|it| self.procs.get(it).cloned()).collect();
            if let Some(setup) = setup_of(stmt) {
                let written = setup.stmts.iter().filter_map(as_footprint).filter(|it| is_written(it));
                parts.push(written.map(|footprint| footprint.family).collect());
            }
            // Whatever a partition's body calls runs on one rank.
            if as_partition(stmt).is_none() {
                parts.extend(stmt.blocks().into_iter().filter_map(|inner| self.scan(an, inner)));
            }
            parts.extend(as_multi_io(stmt).map(|io| io.families.iter().copied().collect()));
            if let Some(own) = parts.into_iter().reduce(|all, more| &all | &more) {
                all.get_or_insert_default().extend(&own);
                self.stmts.insert(site(stmt), own);
            }
        }
        all
    }
}
