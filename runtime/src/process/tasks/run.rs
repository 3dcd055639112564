//! One rank's way through a scheduled graph.
//!
//! All its receives are posted when the graph starts. Each message has its own part of one buffer, so a sender
//! never waits, and a receiver only for the inputs of its next task.

use crate::planner::tasks::{Agenda, Parcel, Turn};
use crate::planner::{Digest, Planner, Runner};
use crate::process::Runtime;
use crate::process::exchange::for_each_run;
use crate::process::network::Posted;
use crate::process::observe::Phase;
use std::ops::Range;

pub struct Run {
    /// The turns that are left, last first.
    turns: Vec<Turn>,
    current: Option<Turn>,
    /// While a group runs the current task: the planner of all ranks, and the path that they have in common.
    outside: Option<(Planner, Option<Digest>)>,
    sends: Vec<Transit>,
    receives: Vec<Transit>,
    buffer: Vec<u8>,
    pub values: Vec<u8>,
}

struct Transit {
    parcel: Parcel,
    /// Its place in the buffer.
    bytes: Range<usize>,
    posted: Posted,
}

impl Run {
    pub fn start(runtime: &mut Runtime, agenda: Agenda, values: Vec<u8>) -> Self {
        let Agenda { mut turns, sends, receives, traffic } = agenda;
        runtime.sites.count(true, traffic);
        runtime.begin_talking();
        let mut end = 0;
        let mut transit = |parcel: Parcel| {
            let start = end;
            end += parcel
                .message
                .pieces
                .iter()
                .map(|piece| (piece.length * piece.count) as usize)
                .sum::<usize>();
            Transit { parcel, bytes: start..end, posted: Posted::default() }
        };
        let [sends, receives] = [sends, receives].map(|all| all.into_iter().map(&mut transit).collect());
        let mut buffer = runtime.tasks.spare_buffers.pop().unwrap_or_default();
        buffer.resize(buffer.len().max(end), 0);
        turns.reverse();

        let mut run = Self { turns, current: None, outside: None, sends, receives, buffer, values };
        for Transit { parcel, bytes, posted } in &mut run.receives {
            *posted =
                unsafe { runtime.network.post(false, parcel.message.peer, &mut run.buffer[bytes.clone()]) };
        }
        run.send(runtime, 0);
        run
    }

    /// Whether this rank is in a task that no other runs.
    pub fn is_alone(&self) -> bool {
        self.current.as_ref().is_some_and(|turn| turn.ranks == 1)
    }

    /// Ends the current task, and starts the next. After the last, it waits for the values of all tasks.
    pub fn advance(&mut self, runtime: &mut Runtime) -> Option<usize> {
        if let Some(turn) = self.current.take() {
            let position = turn.position;
            self.leave_group(runtime, turn);
            self.send(runtime, position);
        }
        let turn = self.turns.pop()?;
        self.receive(runtime, turn.position);
        if self.turns.is_empty() {
            return None;
        }
        if turn.ranks > 1 {
            let group = runtime.planner.for_group(&turn);
            self.outside = Some((std::mem::replace(&mut runtime.planner, group), runtime.sites.path));
            runtime.network.enter_group(turn.first_rank, turn.ranks);
        }
        Some(self.current.insert(turn).task)
    }

    pub fn finish(self, runtime: &mut Runtime) {
        self.sends.into_iter().for_each(|send| runtime.network.wait_for(send.posted));
        runtime.planner.objects.remove_automatic(self.values.as_ptr() as usize);
        runtime.tasks.spare_buffers.push(self.buffer);
    }

    /// Gathers what a group wrote on its first rank.
    fn leave_group(&mut self, runtime: &mut Runtime, turn: Turn) {
        let Some((planner, path)) = self.outside.take() else { return };
        runtime.sites.enter(b"gather after a task");
        (runtime.planner.description, runtime.runner) = (turn.gathered, Runner::Root);
        runtime.carry_out_description(Phase::Replicated);
        runtime.network.leave_group();
        (runtime.planner, runtime.sites.path) = (planner, path);
    }

    fn send(&mut self, runtime: &mut Runtime, after: usize) {
        for Transit { parcel, bytes, posted } in self.sends.iter_mut().filter(|it| it.parcel.after == after) {
            let packed = &mut self.buffer[bytes.clone()];
            copy_runs(runtime, parcel, packed, |run, packed| packed.copy_from_slice(run));
            *posted = unsafe { runtime.network.post(true, parcel.message.peer, packed) };
        }
    }

    fn receive(&mut self, runtime: &mut Runtime, before: usize) {
        for Transit { parcel, bytes, posted } in
            self.receives.iter_mut().filter(|it| it.parcel.before == before)
        {
            runtime.network.wait_for(std::mem::take(posted));
            copy_runs(runtime, parcel, &mut self.buffer[bytes.clone()], |run, packed| {
                run.copy_from_slice(packed)
            });
        }
    }
}

/// Shows `copy` each run of the program's memory, with its place in the packed message.
fn copy_runs(runtime: &Runtime, parcel: &Parcel, packed: &mut [u8], copy: impl Fn(&mut [u8], &mut [u8])) {
    let mut done = 0;
    for is_short in [true, false] {
        for_each_run(&runtime.planner.objects, &parcel.message, is_short, |run| {
            copy(run, &mut packed[done..][..run.len()]);
            done += run.len();
        });
    }
}
