//! The time to schedule a large graph.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{Criterion, criterion_group, criterion_main};
use pcc_cost::schedule::schedule;

fn ten_thousand_tasks(criterion: &mut Criterion) {
    let jobs = support::graph(&mut fastrand::Rng::with_seed(1), 10_000);
    for ranks in [8, 256] {
        criterion.bench_function(&format!("10,000 tasks on {ranks} ranks"), |it| {
            it.iter(|| schedule(&jobs, ranks))
        });
    }
}

criterion_group!(benches, ten_thousand_tasks);
criterion_main!(benches);
