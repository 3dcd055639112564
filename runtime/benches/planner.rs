//! What the planner costs a loop, with and without a cached plan.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{Criterion, criterion_group, criterion_main};
use pcc_runtime::planner::{Access::*, Axis, AxisKind, Block, Runner, Work};
use support::{A, B, Bench, TABLE, along, range, rows, tracking, with_inner};

const WORK: Work = Work::Linear { first: 5000, last: 5000 };

fn stencil(criterion: &mut Criterion) {
    for ranks in [2, 256] {
        let (mut bench, mut arrays) = (Bench::new(1, ranks), (A, B));
        criterion.bench_function(&format!("stencil step, {ranks} ranks"), |timer| {
            timer.iter(|| {
                arrays = (arrays.1, arrays.0);
                let sections = [(arrays.0, Reads, &rows(-1, 1)[..]), (arrays.1, Overwrites, &rows(0, 0))];
                bench.run_loop(1, Block::between(1, 2000, 1), WORK, &sections)
            })
        });
    }
}

fn grid_stencil(criterion: &mut Criterion) {
    let all = Block::between(1, 254, 1);
    let cells =
        |k: i64, j: i64| [along(1 << 19, -k, k), tracking(1 << 11, 1, 1 - j, 254 + j), range(8, 0, 255)];
    for ranks in [16, 1024] {
        let (mut bench, mut arrays) = (Bench::new(5, ranks), (A, B));
        criterion.bench_function(&format!("stencil step on a grid, {ranks} ranks"), |timer| {
            timer.iter(|| {
                arrays = (arrays.1, arrays.0);
                let (from, to) = arrays;
                let sections = [
                    (from, Reads, &cells(1, 0)[..]),
                    (from, Reads, &cells(0, 1)),
                    (to, Overwrites, &cells(0, 0)),
                ];
                bench.run_nest(
                    1,
                    all,
                    Work::Linear { first: 1 << 19, last: 1 << 19 },
                    &sections,
                    with_inner(all),
                )
            })
        });
    }
}

fn row_tables(criterion: &mut Criterion) {
    let (mut bench, mut tables) = (Bench::new(1, 2), (TABLE, TABLE + 8 * 2000));
    let follow = Axis { kind: AxisKind::Follow, ..range(0, 0, 0) };
    let rows = |lo, hi| [along(8, lo, hi), follow, range(8, 1, 998)];
    criterion.bench_function("stencil step, two tables of 2000 rows", |timer| {
        timer.iter(|| {
            tables = (tables.1, tables.0);
            let sections = [(tables.0, Reads, &rows(-1, 1)[..]), (tables.1, Overwrites, &rows(0, 0))];
            bench.run_loop(1, Block::between(1, 1998, 1), WORK, &sections)
        })
    });
}

fn factorisation(criterion: &mut Criterion) {
    criterion.bench_function("1000 elimination steps, none cached, 4 ranks", |timer| {
        timer.iter(|| {
            let mut bench = Bench::new(1, 4);
            for k in 0..1000 {
                let columns = range(8, k, 1000);
                let (pivot, updated) = ([range(8008, k, k), columns], [along(8008, 0, 0), columns]);
                bench.run_loop(
                    1,
                    Block::between(k + 1, 1000, 1),
                    WORK,
                    &[(A, Reads, &pivot), (A, Writes, &updated)],
                );
            }
        })
    });
}

fn satisfied_need(criterion: &mut Criterion) {
    let (mut bench, mut element) = (Bench::new(1, 2), 0);
    bench.run_loop(1, Block::between(1000, 2000, 1), WORK, &[(A, Overwrites, &rows(0, 0))]);
    criterion.bench_function("need of a valid element", |timer| {
        timer.iter(|| {
            element = (element + 1) % 100_000;
            bench.run_code(Runner::Everyone, &[(A, Reads, &[range(8, element, element)])])
        })
    });
}

criterion_group!(benches, stencil, grid_stencil, row_tables, factorisation, satisfied_need);
criterion_main!(benches);
