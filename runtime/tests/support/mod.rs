//! One rank's planner with two large arrays and a table of rows, for tests and benchmarks.

use pcc_cost::Share;
use pcc_runtime::planner::{
    Access, Axis, AxisKind, Block, Description, Memory, Plan, Planner, Rank, Runner, Team, Tiling, Work,
};
use std::rc::Rc;

/// The addresses of the arrays.
pub const A: usize = 1 << 32;
pub const B: usize = 2 << 32;
/// The address of a table of pointers to rows of 1000 elements.
pub const TABLE: usize = 3 << 32;
const ROWS: usize = 4000;

/// Elements of 8 bytes. Neighbours in a list that have the same address form a group.
pub type Section<'a> = (usize, Access, &'a [Axis]);

pub fn along(stride: i64, lo: i64, hi: i64) -> Axis {
    Axis::moving(stride, 1, lo, 1, hi)
}

pub fn range(stride: i64, lo: i64, hi: i64) -> Axis {
    Axis::moving(stride, 0, lo, 0, hi)
}

/// Rows `i + lo` to `i + hi` of a matrix with 1000 columns.
pub fn rows(lo: i64, hi: i64) -> [Axis; 2] {
    [along(8000, lo, hi), range(8, 0, 999)]
}

/// Subscripts `lo` to `hi` over the whole inner loop at `level`.
pub fn tracking(stride: i64, level: i64, lo: i64, hi: i64) -> Axis {
    Axis { kind: AxisKind::Tracking, by: level, ..along(stride, lo, hi) }
}

/// Makes a nest of a loop and a second one on template 2, which a process grid may cut.
pub fn with_inner(inner: Block) -> impl Fn(&mut Description) {
    move |description| {
        (description.tiling, description.last_level().halo) = (Tiling::AnyOrder, 2);
        description.add_level(inner);
        let level = description.last_level();
        (level.template, level.share, level.halo) = (Some((2, 0)), Share::IfCheaper, 2);
    }
}

struct Rows;

impl Memory for Rows {
    fn pointer(&self, address: usize) -> usize {
        (4 << 32) + (address - TABLE) * 1024
    }
}

pub struct Bench(Planner);

impl Bench {
    pub fn new(rank: Rank, ranks: usize) -> Self {
        let mut planner = Planner::new(Team { rank, ranks, checking: false, machine: Default::default() });
        planner.objects.add_heap(A, 1 << 30);
        planner.objects.add_heap(B, 1 << 30);
        planner.objects.add_heap(TABLE, 8 * ROWS);
        (0..ROWS).for_each(|row| planner.objects.add_heap(Rows.pointer(TABLE + 8 * row), 8000));
        Self(planner)
    }

    /// All loops are on one template.
    pub fn run_loop(&mut self, site: usize, iterations: Block, work: Work, sections: &[Section]) -> Rc<Plan> {
        self.run_nest(site, iterations, work, sections, |_| {})
    }

    /// `describe` adds what the loop has beyond its sections.
    pub fn run_nest(
        &mut self,
        site: usize,
        iterations: Block,
        work: Work,
        sections: &[Section],
        describe: impl FnOnce(&mut Description),
    ) -> Rc<Plan> {
        let is_described = self.0.begin_loop(site, iterations, work);
        self.0.description.last_level().template = Some((1, 0));
        describe(&mut self.0.description);
        if is_described { self.plan(Runner::Loop { site }, sections) } else { Rc::default() }
    }

    pub fn run_code(&mut self, runner: Runner, sections: &[Section]) -> Rc<Plan> {
        if self.0.begin_code() { self.plan(runner, sections) } else { Rc::default() }
    }

    fn plan(&mut self, runner: Runner, sections: &[Section]) -> Rc<Plan> {
        for group in sections.chunk_by(|a, b| a.0 == b.0) {
            self.0.description.add_group(group[0].0, 1, true);
            group.iter().for_each(|&(_, access, axes)| self.0.description.add_section(access, Some(8), axes));
        }
        self.0.plan(runner, &Rows).unwrap_or_default()
    }
}
