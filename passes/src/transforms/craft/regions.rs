//! MASTER regions and barriers.
//!
//! Outside shared loops every processor runs the same code. What must happen once goes into a MASTER region:
//! input and output, and stores to shared data. Shared loops, array statements and MASTER regions end in a
//! barrier of their own. Another is needed where a slow processor may still be reading what comes to be written.

use super::craft;
use super::nests::Nest;
use crate::analysis::control::{leaving, own_targets};
use crate::analysis::points_to::ObjectId;
use crate::analysis::touches::{Hazard, LibraryHazard, Touches};
use crate::analysis::{Analysis, Site, site};
use crate::edits::Edits;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Regions<'a, 'p> {
    an: &'a Analysis<'p>,
    pub shared: &'a FxHashSet<ObjectId>,
    nests: FxHashMap<Site, &'a Nest<'p>>,
    /// The statements and procedures that all processors must run, because they hold a nest or an ALLOCATE.
    joint: FxHashSet<Site>,
    pub joint_procs: FxHashSet<ProcId>,
}

/// The walk through one procedure.
struct Marker<'r, 'a, 'p> {
    regions: &'r Regions<'a, 'p>,
    proc: &'p Proc,
    names: FxHashMap<ObjectId, VarId>,
    edits: &'r mut Edits,
    /// Whether shared data has been read since the last barrier. It never is where paths of control meet.
    is_reading: bool,
}

impl<'a, 'p> Regions<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, nests: &'a [Nest<'p>], shared: &'a FxHashSet<ObjectId>) -> Self {
        // What an iteration calls runs on one processor, and can have no regions.
        let in_iterations = an.calls.reached(nests.iter().flat_map(|it| an.calls.callees_within(it.stmt)));
        let nests = nests.iter().map(|nest| (site(nest.stmt), nest)).collect();
        let mut this = Self { an, shared, nests, joint: Default::default(), joint_procs: Default::default() };
        for proc in
            an.calls.bottom_up().flatten().filter(|it| !in_iterations.contains(&it.id) && !it.flags.frozen)
        {
            if this.find_joint(&proc.body) {
                this.joint_procs.insert(proc.id);
            }
        }
        this
    }

    fn find_joint(&mut self, block: &Block) -> bool {
        let mut has_any = false;
        for stmt in &block.stmts {
            let holds_one =
                stmt.blocks().into_iter().fold(false, |found, inner| self.find_joint(inner) | found);
            let is_one = self.nests.contains_key(&site(stmt)) || matches!(stmt.kind, StmtKind::Allocate(_));
            if holds_one || is_one || self.calls_joint(stmt) {
                self.joint.insert(site(stmt));
                has_any = true;
            }
        }
        has_any
    }

    fn calls_joint(&self, stmt: &Stmt) -> bool {
        self.an.calls.callees(stmt).iter().any(|it| self.joint_procs.contains(it))
    }

    pub fn mark(&self, edits: &mut Edits) {
        for proc in self.an.program.procs.values().filter(|it| self.joint_procs.contains(&it.id)) {
            let visible = self.an.locals(proc).iter().chain(proc.imports.keys()).rev();
            let written = visible.filter(|var| !self.an.program[**var].flags.generated);
            let names =
                written.flat_map(|var| self.an.storage_of(*var).iter().map(|it| (it, *var)).collect_vec());
            let mut marker = Marker { regions: self, proc, names: names.collect(), edits, is_reading: false };
            marker.block(&proc.body, !proc.flags.main);
        }
    }

    fn any_shared<'o>(&self, mut objects: impl Iterator<Item = &'o ObjectId>) -> bool {
        objects.any(|it| self.shared.contains(it))
    }
}

impl<'p> Marker<'_, '_, 'p> {
    fn block(&mut self, block: &'p Block, leads_elsewhere: bool) {
        block.stmts.iter().for_each(|stmt| self.statement(stmt));
        if let Some(last) = block.stmts.last().filter(|_| leads_elsewhere && self.is_reading) {
            self.edits.at_end(block, [craft(CraftOp::Barrier, last.location)]);
            self.is_reading = false;
        }
    }

    fn statement(&mut self, stmt: &'p Stmt) {
        let (regions, touches) = (self.regions, self.regions.an.touches(stmt));
        let is_outside = |it: &Hazard| matches!(it, Hazard::Io | Hazard::Library(_, LibraryHazard::World));
        let (does_io, stores) =
            (touches.hazards.keys().any(is_outside), regions.any_shared(touches.writes.keys()));
        let leaves = !own_targets(stmt).is_empty()
            || stmt.blocks().iter().any(|it| !leaving(self.proc, it).is_empty());
        let is_joint = regions.joint.contains(&site(stmt));
        if let Some(nest) = regions.nests.get(&site(stmt)) {
            if stores || nest.is_loop() {
                self.wait_before(stmt);
            }
            // Afterwards a private variable fetches its total, or its last value, from shared ones.
            let is_private = |place: &Place| {
                !regions.any_shared(regions.an.points_to.place(place).iter().collect_vec().iter())
            };
            let mut results = nest.partials.iter().map(|(place, ..)| place).chain(&nest.last_values);
            self.is_reading = nest.is_loop() && results.any(is_private);
        } else if is_array_statement(stmt) && !does_io {
            if stores {
                self.wait_before(stmt);
            }
        } else if (does_io || stores) && (!is_joint || is_array_statement(stmt)) && self.is_closed(stmt) {
            if stores {
                self.wait_before(stmt);
            }
            self.run_on_master(stmt, &touches);
        } else if is_joint || does_io || stores || leaves {
            self.descend(stmt);
        } else {
            self.is_reading |= regions.any_shared(touches.reads.keys());
        }
    }

    fn descend(&mut self, stmt: &'p Stmt) {
        let (regions, mut header) = (self.regions, Touches::default());
        if stmt.blocks().is_empty() || stmt.loop_facts().is_some() || regions.calls_joint(stmt) {
            self.wait_before(stmt);
        }
        stmt.walk_nodes(&mut |node| regions.an.add_node(node, stmt.location, &mut header));
        let at_start =
            self.is_reading || (!regions.calls_joint(stmt) && regions.any_shared(header.reads.keys()));
        let mut at_end = at_start;
        for inner in stmt.blocks() {
            self.is_reading = at_start;
            self.block(inner, stmt.loop_facts().is_some());
            at_end |= self.is_reading;
        }
        self.is_reading = at_end;
    }

    fn wait_before(&mut self, stmt: &Stmt) {
        if std::mem::take(&mut self.is_reading) {
            self.edits.before(stmt, [craft(CraftOp::Barrier, stmt.location)]);
        }
    }

    /// Whether control enters a statement only at its start, and leaves it only at its end.
    fn is_closed(&self, stmt: &'p Stmt) -> bool {
        let is_entered_at_top = |inner: &&'p Block| self.regions.an.is_entered_at_top(self.proc, inner);
        own_targets(stmt).is_empty()
            && self.regions.an.way_out(self.proc, stmt).is_none()
            && stmt.blocks().iter().all(is_entered_at_top)
    }

    fn run_on_master(&mut self, stmt: &'p Stmt, touches: &Touches) {
        let Regions { an, shared, .. } = self.regions;
        let is_needed = |it: &&ObjectId| {
            !shared.contains(it) && an.is_live_after(self.proc, stmt, &[**it].into_iter().collect())
        };
        let copied = touches.writes.keys().filter(|it| self.names.contains_key(it)).filter(is_needed);
        let copied = copied.map(|it| self.names[it]).unique().collect();
        self.edits.replace(stmt, |stmt| {
            let at = stmt.location;
            vec![craft(CraftOp::Master { copied, body: Block::of(vec![stmt]) }, at)]
        });
        self.is_reading = false;
    }
}

/// Whether a statement is written in array syntax, so that the processors share it as it is.
fn is_array_statement(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Assign(assign) => assign.target.ty.is_array(),
        StmtKind::Where(_) | StmtKind::Forall(_) => true,
        StmtKind::Group(group) => {
            let mut loops = vec![];
            group.walk(&mut |inner| loops.extend(inner.loop_facts().map(|it| it.implied)));
            !loops.is_empty() && !loops.contains(&false)
        }
        _ => false,
    }
}

/// Makes one region of MASTER regions that follow one another.
pub fn join_neighbours(block: &mut Block) {
    block.stmts.dedup_by(|next, first| {
        if let (StmtKind::Craft(next), StmtKind::Craft(first)) = (&mut next.kind, &mut first.kind)
            && let (CraftOp::Master { copied: more, body: rest }, CraftOp::Master { copied, body }) =
                (&mut **next, &mut **first)
        {
            body.stmts.append(&mut rest.stmts);
            *copied = copied.iter().chain(&*more).copied().unique().collect();
            return true;
        }
        false
    });
    block.stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(join_neighbours);
}
