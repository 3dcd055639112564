//! Measures the machine for `pcc calibrate`. No other program calls this, so no plan ever depends on a clock.

use super::api::export;
use super::network::{Channel, Network};
use super::{Runtime, with_runtime};
use crate::planner::{Access, Axis, Block, Memory, Planner, Runner, Team, Work};
use pcc_cost::Machine;
use std::ffi::{c_int, c_long};
use std::hint::black_box;
use std::time::Instant;

/// Longer than the inner caches, as the arrays of a loop that is worth dividing are.
const LONG: usize = 1 << 20;
const ROW: i64 = 8000;
const ROWS: i64 = 1000;
const PLANNED_RANKS: usize = 8;

unsafe extern "C" {
    safe fn sysconf(name: c_int) -> c_long;
}
const SC_LEVEL1_DCACHE_SIZE: c_int = 188;
const SC_LEVEL1_DCACHE_LINESIZE: c_int = 190;
const SC_LEVEL2_CACHE_SIZE: c_int = 191;
const SC_LEVEL3_CACHE_SIZE: c_int = 194;

export! {
    fn pcc_calibrate() -> c_int {
        let measured = with_runtime(|runtime| print!("{}", runtime.measure()));
        measured.map_or_else(|| eprintln!("pcc: measuring a machine takes at least 2 ranks"), drop);
        measured.is_none().into()
    }
}

/// The picoseconds for each of the `units` that one call does. The best of several rounds has the least noise.
fn time(calls: u32, units: usize, mut action: impl FnMut()) -> i64 {
    let round = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| action());
        start.elapsed().as_nanos() * 1000 / (u128::from(calls) * units as u128)
    };
    (0..7).map(round).min().unwrap_or(0).max(1) as i64
}

impl Runtime {
    fn measure(&mut self) -> Machine {
        self.begin_talking();
        let default = Machine::DEFAULT;
        let size = |name, otherwise| Some(sysconf(name)).filter(|&size| size > 0).unwrap_or(otherwise);
        let (mut from, mut to) = (vec![1.0_f64; LONG / 8], vec![0.0; LONG / 8]);
        // Three loads, three operations, a store and the loop's own step.
        let operation = time(20, 8 * from.len(), || {
            to.iter_mut()
                .zip(black_box(&from).windows(3))
                .for_each(|(new, old)| *new = 0.3 * (old[0] + old[1] + old[2]));
            black_box(&to);
        });
        let copied_byte = time(20, LONG, || black_box(&mut from).copy_from_slice(&to));
        let (division, planned_block, planned_run) = planning();
        Machine {
            ranks: self.network.ranks as i64,
            operation,
            latency: self.network.time_shift(1, 200),
            byte: (self.network.time_shift(LONG, 10) / LONG as i64).max(1),
            copied_byte,
            jump: jump(),
            division,
            planned_block,
            planned_run,
            cache_line: size(SC_LEVEL1_DCACHE_LINESIZE, default.cache_line),
            cache_1: size(SC_LEVEL1_DCACHE_SIZE, default.cache_1),
            cache_2: size(SC_LEVEL2_CACHE_SIZE, default.cache_2),
            cache_3: size(SC_LEVEL3_CACHE_SIZE, default.cache_3),
            ..default
        }
    }
}

impl Network {
    /// The cost of one message, when every rank sends one half way round the ring and receives one.
    fn time_shift(&mut self, bytes: usize, calls: u32) -> i64 {
        let (rank, ranks) = (self.rank, self.ranks);
        let (outgoing, mut incoming) = (vec![1; bytes], vec![0; bytes]);
        time(calls, 2, || {
            unsafe {
                self.receive(Channel::Data, (rank + ranks - ranks / 2) % ranks, &mut incoming);
                self.send(Channel::Data, (rank + ranks / 2) % ranks, &outgoing);
            }
            self.complete();
        })
    }
}

/// A load from another page, which no prefetcher has foreseen and on which the next one depends.
fn jump() -> i64 {
    let (words, jumps) = (vec![1_usize; 4 * LONG], 1 << 14);
    let next = |at: usize, _| (at * 5 + black_box(&words)[at]) % (4 * LONG);
    let mut at = 0;
    time(1, jumps, || at = (0..jumps).fold(at, next))
}

struct NoTables;

impl Memory for NoTables {
    fn pointer(&self, _: usize) -> usize {
        0
    }
}

/// The costs of a cached plan, and of a new one for each block and each run.
fn planning() -> (i64, i64, i64) {
    const ARRAY: usize = 1 << 32;
    let mut planner =
        Planner::new(Team { rank: 0, ranks: PLANNED_RANKS, checking: false, machine: Machine::DEFAULT });
    planner.objects.add_heap(ARRAY, (ROWS * ROW) as usize);
    let mut plan = |runner, access, rows: Axis, [first, last]: [i64; 2]| {
        planner.begin_loop(0, Block::between(0, ROWS - 1, 1), Work::Unknown);
        planner.description.add_group(ARRAY, 1, false);
        planner.description.add_section(access, Some(1), &[rows, Axis::moving(1, 0, first, 0, last)]);
        black_box(planner.plan(runner, &NoTables));
    };
    let (divided, own_rows) = (Runner::Loop { site: 0 }, Axis::moving(ROW, 1, 0, 1, 0));
    let division = time(1000, 1, || plan(divided, Access::Writes, own_rows, [0, ROW - 1]));
    let mut column = 0;
    let mut next_column = |runner, access| {
        column += 1;
        plan(runner, access, own_rows, [column, column]);
    };
    let planned_block = time(50, PLANNED_RANKS, || next_column(divided, Access::Reads));
    let planned_run = time(2, ROWS as usize, || next_column(Runner::Root, Access::Reads));
    (division, planned_block, planned_run)
}
