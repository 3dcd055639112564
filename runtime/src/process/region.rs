//! The life of a region: described, planned, run, ended.

use super::network::Channel;
use super::observe::Phase;
use super::{ALONE, Runtime, bytes_at, together, with_runtime};
use crate::planner::{Block, LEVELS, Memory, Plan, Tile};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::slice::from_ref;

/// Read as a real this is a NaN, and as an integer -1.
const POISON: u8 = 0xff;

/// A region between its start and `pcc_end`.
#[derive(Clone, Copy)]
pub struct Frame {
    pub first: i64,
    pub last: i64,
    pub step: i64,
    /// The index after the whole loop.
    after: i64,
    pub is_mine: bool,
    /// Whether other ranks run other code, or none.
    pub is_apart: bool,
    /// For each loop of the nest, the trips that the current tile leaves out before and after its own.
    margins: [[i64; 2]; LEVELS],
    /// Whether `next_tile` has given the first tile.
    has_begun: bool,
}

impl Frame {
    pub const CODE: Self = Self {
        first: 0,
        last: 0,
        step: 1,
        after: 0,
        is_mine: true,
        is_apart: false,
        margins: [[0; 2]; LEVELS],
        has_begun: false,
    };

    pub const APART: Self = Self { is_apart: true, ..Self::CODE };

    pub fn of_loop(iterations: Block, last: i64) -> Self {
        Self {
            first: iterations.first,
            last,
            step: iterations.step,
            after: iterations.index(iterations.trips),
            ..Self::CODE
        }
    }

    fn narrow(&mut self, tile: Option<Tile>, whole: &Tile) {
        (self.is_mine, self.is_apart) = (tile.is_some(), true);
        let empty = if self.step > 0 { (1, 0) } else { (0, 1) };
        (self.first, self.last) = tile.map_or(empty, |Tile([block, ..])| (block.first, block.last()));
        for level in (1..LEVELS).filter(|&level| whole.0[level].trips > 1) {
            self.margins[level] = tile.map_or([0; 2], |tile| tile.margins(whole, level));
        }
    }
}

struct Nest {
    frames: Vec<Frame>,
    /// `Frame::after` of the region that ended last.
    after: i64,
}

thread_local! {
    // Never dropped: the program's exit handlers run after those of thread-local storage, and may have loops.
    static NEST: ManuallyDrop<RefCell<Nest>> =
        const { ManuallyDrop::new(RefCell::new(Nest { frames: Vec::new(), after: 0 })) };
}

fn with_nest<R>(action: impl FnOnce(&mut Nest) -> R) -> R {
    NEST.with(|nest| action(&mut nest.borrow_mut()))
}

/// Opens a region. Unless `describe` starts a description, the rank is alone at once.
pub fn begin(frame: Frame, describe: impl FnOnce(&mut Runtime) -> bool) -> bool {
    with_nest(|nest| nest.frames.push(frame));
    let describe = |runtime: &mut Runtime| {
        let is_described = describe(runtime);
        if !is_described && !frame.is_apart {
            runtime.observe(Phase::Compute);
        }
        is_described
    };
    let is_described = together(describe) == Some(true);
    ALONE.set(!is_described);
    is_described
}

pub fn divide() {
    with_runtime(|runtime| {
        if std::mem::take(&mut runtime.is_inspecting) {
            return runtime.end_inspection();
        }
        runtime.carry_out_description(Phase::Compute);
        runtime.enter_step(0);
    });
    ALONE.set(true);
}

/// Goes on to the innermost region's next tile, if it has one. The first may be empty, but is always there.
pub fn next_tile() -> bool {
    let is_first = with_nest(|nest| {
        nest.frames.last_mut().is_some_and(|it| !std::mem::replace(&mut it.has_begun, true))
    });
    is_first || is_outermost() && with_runtime(Runtime::advance) == Some(true)
}

/// The trips that the current tile leaves out at one end of an inner loop.
pub fn margin(level: i64, end: usize) -> i64 {
    innermost().margins.get(level as usize).map_or(0, |margins| margins[end])
}

pub fn end() {
    if is_outermost() {
        with_runtime(|runtime| {
            runtime.end_divided();
            runtime.observe(Phase::Replicated);
        });
        ALONE.set(false);
    }
    with_nest(|nest| nest.after = nest.frames.pop().map_or(0, |frame| frame.after));
}

pub fn innermost() -> Frame {
    with_nest(|nest| nest.frames.last().copied().unwrap_or(Frame::CODE))
}

pub fn is_apart() -> bool {
    with_nest(|nest| nest.frames.iter().any(|frame| frame.is_apart))
}

pub fn after() -> i64 {
    with_nest(|nest| nest.after)
}

/// Whether the innermost region is the one that can be divided.
pub fn is_outermost() -> bool {
    with_nest(|nest| nest.frames.len() == 1)
}

/// The planner loads only from inside objects that are alive.
pub struct ProgramMemory;

impl Memory for ProgramMemory {
    fn pointer(&self, address: usize) -> usize {
        unsafe { (address as *const usize).read_unaligned() }
    }
}

impl Runtime {
    /// Plans the described region, moves what it needs, and goes on to the `next` phase.
    pub(super) fn carry_out_description(&mut self, next: Phase) {
        self.observe(Phase::Transfer);
        if let Some(plan) = self.planner.plan(self.runner, &ProgramMemory) {
            self.carry_out(&plan);
            self.divided = plan.is_divided().then_some(plan);
        }
        self.observe(next);
    }

    pub(super) fn carry_out(&mut self, plan: &Plan) {
        self.sites.count(plan.is_divided(), plan.traffic);
        self.observe_plan(plan);
        self.advise_pages(plan);
        if plan.traffic.messages == 0 {
            self.network.begin_step();
        } else {
            self.begin_talking();
            let runs_ahead = plan.is_divided() && self.planner.description.in_order;
            let channel = if runs_ahead { Channel::Pipeline } else { Channel::Data };
            self.begin_exchange(channel, &plan.sends, &plan.receives);
            if !plan.overlaps {
                self.finish_exchange(&plan.receives);
                self.exchange(Channel::Data, &plan.relays, &[]);
                for round in &plan.rounds {
                    self.exchange(Channel::Data, from_ref(&round.send), from_ref(&round.receive));
                }
            }
        }
    }

    pub(super) fn enter_step(&mut self, step: usize) {
        let Some(plan) = &self.divided else { return };
        self.step = step;
        let (tile, whole) = (plan.steps.get(step).map(|step| step.tile), self.planner.description.whole());
        with_nest(|nest| nest.frames[0].narrow(tile, &whole));
    }

    fn leave_step(&mut self, plan: &Plan) {
        if plan.overlaps && self.step == 0 {
            self.finish_exchange(&plan.receives);
        } else if let Some(step) = plan.steps.get(self.step) {
            self.exchange(Channel::Pipeline, &step.handovers, &[]);
        }
    }

    /// Moves on to this rank's next step, if there is one.
    fn advance(&mut self) -> bool {
        let next = self.step + 1;
        let Some(plan) = self.divided.clone().filter(|plan| next < plan.steps.len()) else { return false };
        self.leave_step(&plan);
        self.results.shelve();
        self.exchange(Channel::Pipeline, &[], &plan.steps[next].receives);
        self.enter_step(next);
        true
    }

    fn end_divided(&mut self) {
        let Some(plan) = self.divided.take() else { return };
        let hands_over = plan.steps.last().is_some_and(|step| !step.handovers.is_empty());
        if hands_over || plan.sharing.is_some() || !self.results.is_empty() {
            self.observe(Phase::Transfer);
        }
        self.leave_step(&plan);
        self.exchange(Channel::Pipeline, &[], &plan.returns);
        if let Some(sharing) = &plan.sharing {
            self.carry_out(sharing);
        }
        for (slot, run) in &plan.lost {
            let start = self.planner.objects[*slot].start + run.start as usize;
            unsafe { bytes_at(start as *mut u8, run.bytes() as usize) }.fill(POISON);
        }
        self.combine_results(&plan.order);
    }
}
