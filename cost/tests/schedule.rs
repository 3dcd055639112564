//! Schedules must be valid, and close to the best that an exhaustive search finds.

mod support;

use pcc_cost::schedule::{Booking, Job, Schedule, Time, schedule};

/// When a job's inputs are all on a group.
fn ready(job: &Job, first_rank: usize, ranks: usize, booked: impl Fn(usize) -> Booking) -> Time {
    let arrival = |&(earlier, delay): &(usize, Time)| {
        let is_local = ranks == 1 && booked(earlier).first_rank == first_rank;
        booked(earlier).finish + if is_local { 0 } else { delay }
    };
    job.after.iter().map(arrival).max().unwrap_or(0)
}

fn check(jobs: &[Job], ranks: usize, Schedule { bookings, order, time }: &Schedule) {
    let (mut free_at, mut is_done) = (vec![0; ranks], vec![false; jobs.len()]);
    for &at in order {
        let (job, Booking { first_rank, ranks, start, finish }) = (&jobs[at], bookings[at]);
        assert!(job.after.iter().all(|(earlier, _)| is_done[*earlier]));
        assert!(start >= ready(job, first_rank, ranks, |earlier| bookings[earlier]));
        assert_eq!(finish, start + job.time_on(ranks));
        for free in &mut free_at[first_rank..first_rank + ranks] {
            assert!(std::mem::replace(free, finish) <= start);
        }
        is_done[at] = true;
    }
    assert!(!is_done.contains(&false));
    assert_eq!(free_at.iter().max(), Some(time));
}

/// Tries every order, width and group. Jobs are placed in the order of their starts, which loses no schedule.
fn improve(
    jobs: &[Job],
    booked: &mut [Option<Booking>],
    free_at: &[Time],
    last_start: Time,
    best: &mut Time,
) {
    if !booked.contains(&None) {
        *best = free_at.iter().copied().max().unwrap_or(0);
        return;
    }
    for (at, job) in jobs.iter().enumerate() {
        if booked[at].is_some() || job.after.iter().any(|(earlier, _)| booked[*earlier].is_none()) {
            continue;
        }
        for ranks in 1..=if job.divisible == 0 { 1 } else { free_at.len() } {
            for first_rank in 0..=free_at.len() - ranks {
                let group = first_rank..first_rank + ranks;
                let inputs = ready(job, first_rank, ranks, |earlier| booked[earlier].unwrap());
                let start = free_at[group.clone()].iter().fold(inputs, |start, free| start.max(*free));
                let mut later = free_at.to_vec();
                later[group].fill(start + job.time_on(ranks));
                if start >= last_start && later.iter().all(|free| free < best) {
                    booked[at] = Some(Booking { first_rank, ranks, start, finish: later[first_rank] });
                    improve(jobs, booked, &later, start, best);
                    booked[at] = None;
                }
            }
        }
    }
}

#[test]
fn small_graphs_come_within_five_percent_of_the_optimum() {
    const GRAPHS: u32 = 90;
    let (mut random, mut excess, mut worst) = (fastrand::Rng::with_seed(7), 0.0, 0.0_f64);
    for round in 0..GRAPHS as usize {
        let (jobs, ranks) = (support::graph(&mut random, 4 + round % 3), 2 + round / 3 % 3);
        let found = schedule(&jobs, ranks);
        check(&jobs, ranks, &found);
        let mut optimum = found.time + 1;
        improve(&jobs, &mut vec![None; jobs.len()], &vec![0; ranks], 0, &mut optimum);
        assert!(optimum <= found.time);
        let own = found.time as f64 / optimum as f64 - 1.0;
        (excess, worst) = (excess + own / f64::from(GRAPHS), worst.max(own));
    }
    println!(
        "longer than the optimum by {:.2}% on average, and {:.1}% at most",
        100.0 * excess,
        100.0 * worst
    );
    assert!(excess < 0.05, "{excess}");
}

#[test]
fn large_graphs_get_valid_schedules() {
    for ranks in [1, 7, 64] {
        let jobs = support::graph(&mut fastrand::Rng::with_seed(ranks as u64), 2000);
        check(&jobs, ranks, &schedule(&jobs, ranks));
    }
}

#[test]
fn two_half_divisible_tasks_share_eight_ranks() {
    let booked = schedule(&vec![Job::new(80_000_000, 50); 2], 8);
    assert_eq!(
        booked.bookings.iter().map(|it| (it.first_rank, it.ranks)).collect::<Vec<_>>(),
        [(0, 4), (4, 4)]
    );
    assert_eq!(booked.time, 50_000_000);
}

#[test]
fn output_stays_on_rank_zero_and_limits_hold() {
    let prints = Job { on_root: true, after: vec![(1, 5)], ..Job::new(10, 0) };
    let limited = Job { most_ranks: Some(2), ..Job::new(90_000_000, 100) };
    let booked = schedule(&[limited, Job::new(1000, 0), prints], 4);
    assert_eq!((booked.bookings[0].ranks, booked.bookings[2].first_rank), (2, 0));
}
