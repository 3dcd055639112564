//! Random graphs of tasks.

use pcc_cost::schedule::Job;

const MILLISECOND: u64 = 1_000_000;

/// Tasks of 1 to 100 ms, half of them partly divisible, with edges of up to 10 ms from those shortly before.
pub fn graph(random: &mut fastrand::Rng, tasks: usize) -> Vec<Job> {
    let job = |task: usize| {
        let earlier = (task.saturating_sub(8)..task).map(|it| (it, random.u64(..40 * MILLISECOND)));
        let after = earlier.filter(|(_, delay)| *delay < 10 * MILLISECOND).collect();
        let divisible = if random.bool() { random.i64(0..=100) } else { 0 };
        Job { after, grouping: MILLISECOND, ..Job::new(random.u64(1..=100) * MILLISECOND, divisible) }
    };
    (0..tasks).map(job).collect()
}
