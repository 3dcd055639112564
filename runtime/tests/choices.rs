//! What the planner chooses, and what that costs in traffic, on the patterns of real programs.

mod support;

use pcc_runtime::planner::{Access::*, Axis, Block, Runner, Traffic, Work};
use support::{A, B, Bench, along, range, rows};

fn even(operations: i64) -> Work {
    Work::Linear { first: operations, last: operations }
}

#[test]
fn a_stencil_on_a_corner_sends_only_its_halos() {
    let mut bench = Bench::new(0, 8);
    let planes = |lo, hi| [along(243 * 227 * 8, lo, hi), range(243 * 8, 1, 48), range(8, 1, 48)];
    let mut step = || {
        let sections = [(A, Reads, &planes(-1, 1)[..]), (B, Overwrites, &planes(0, 0))];
        let halos = bench.run_loop(1, Block::between(1, 16, 1), Work::Unknown, &sections).traffic;
        let sections = [(B, Reads, &planes(0, 0)[..]), (A, Overwrites, &planes(0, 0))];
        (halos, bench.run_loop(2, Block::between(1, 16, 1), Work::Unknown, &sections).traffic)
    };
    step();
    for _ in 0..10 {
        assert_eq!(step(), (Traffic { messages: 14, bytes: 14 * 48 * 48 * 8 }, Traffic::default()));
    }
}

#[test]
fn the_interior_of_a_plane_travels_as_one_run() {
    let mut bench = Bench::new(0, 2);
    let planes = |lo, hi| [along(80_000, lo, hi), range(800, 1, 98), range(8, 1, 98)];
    bench.run_loop(1, Block::between(1, 10, 1), Work::Unknown, &[(A, Overwrites, &planes(0, 0))]);
    let plan = bench.run_loop(2, Block::between(1, 10, 1), Work::Unknown, &[(A, Reads, &planes(-1, 1))]);
    assert_eq!(
        plan.sends[0].pieces.iter().map(|piece| (piece.length, piece.count)).collect::<Vec<_>>(),
        [(78_384, 1)]
    );
}

#[test]
fn a_loop_over_a_part_leaves_the_data_where_it_is() {
    let mut bench = Bench::new(0, 4);
    bench.run_loop(1, Block::between(0, 999, 1), even(1000), &[(A, Overwrites, &rows(0, 0))]);
    let plan = bench.run_loop(2, Block::between(0, 499, 1), even(1000), &[(A, Writes, &rows(0, 0))]);
    assert_eq!((&plan.order[..], plan.traffic.bytes), (&[0, 1][..], 0));
}

#[test]
fn an_imbalance_that_repeats_is_worth_a_move() {
    let mut bench = Bench::new(0, 4);
    bench.run_loop(1, Block::between(0, 999, 1), even(1000), &[(A, Overwrites, &rows(0, 0))]);
    let mut part = || bench.run_loop(2, Block::between(0, 499, 1), even(1000), &[(A, Writes, &rows(0, 0))]);
    let plans: Vec<_> = (0..200).map(|_| part()).collect();
    assert_eq!(plans.iter().filter(|plan| plan.traffic.bytes > 0).count(), 1);
    assert_eq!(plans[199].order, [0, 1, 2, 3]);
}

#[test]
fn a_very_different_range_gets_its_own_split() {
    let mut bench = Bench::new(0, 4);
    bench.run_loop(1, Block::between(0, 99, 1), even(1000), &[(A, Overwrites, &rows(0, 0))]);
    let plan = bench.run_loop(2, Block::between(0, 999, 1), even(1000), &[(B, Overwrites, &rows(0, 0))]);
    assert_eq!(plan.block, Some(Block::between(0, 249, 1)));
}

#[test]
fn small_loops_are_divided_only_to_stay_with_their_data() {
    let mut bench = Bench::new(0, 2);
    let all = Block::between(0, 99, 1);
    assert!(!bench.run_loop(1, all, even(10), &[(A, Writes, &rows(0, 0))]).is_divided());
    assert!(bench.run_loop(2, all, even(10_000), &[(A, Writes, &rows(0, 0))]).is_divided());
    assert!(bench.run_loop(1, all, even(10), &[(A, Writes, &rows(0, 0))]).is_divided());
    assert!(!bench.run_loop(1, all, even(10), &[(B, Writes, &rows(0, 0))]).is_divided());
}

#[test]
fn a_loop_whose_output_is_always_gathered_stops_being_divided() {
    let divided_calls = |operations| {
        let mut bench = Bench::new(0, 2);
        let round = |_: &i32| {
            let plan = bench.run_loop(
                1,
                Block::between(0, 999, 1),
                even(operations),
                &[(A, Overwrites, &rows(0, 0))],
            );
            bench.run_code(Runner::Everyone, &[(A, Reads, &[range(8, 0, 999_999)])]);
            plan.is_divided()
        };
        (0..1000).filter(round).count()
    };
    assert!(divided_calls(1000) < 20);
    assert_eq!(divided_calls(100_000), 1000);
}

#[test]
fn exact_runs_decide_whether_writes_overlap() {
    let mut bench = Bench::new(0, 3);
    let all = Block::between(0, 99, 1);
    let (row, column) =
        ([along(800, 0, 0), Axis::moving(8, 1, 0, 0, 99)], [Axis::moving(800, 1, 0, 0, 99), along(8, 0, 0)]);
    assert!(
        bench
            .run_loop(1, all, Work::Unknown, &[(A, Overwrites, &row), (A, Overwrites, &column)])
            .is_divided()
    );
    assert!(!bench.run_loop(2, all, Work::Unknown, &[(A, Writes, &[along(8, 0, 1)])]).is_divided());
    let shifted = [(B, Overwrites, &[along(8, 0, 0)][..]), (B + 8, Reads, &[along(8, 0, 0)])];
    assert!(!bench.run_loop(3, all, Work::Unknown, &shifted).is_divided());
}

#[test]
fn the_last_rank_owns_private_scratch_and_is_chosen_to_use_it() {
    let mut bench = Bench::new(0, 3);
    let scratch = [range(8, 0, 9)];
    assert!(bench.run_loop(1, Block::between(1, 9, 1), Work::Unknown, &[(A, Leaves, &scratch)]).is_divided());
    let plan = bench.run_code(Runner::Owner, &[(A, Reads, &scratch), (B, Writes, &scratch)]);
    assert_eq!((&plan.order[..], plan.traffic.bytes), (&[2][..], 0));
}

#[test]
fn a_pointer_that_strays_gathers_its_family() {
    let mut bench = Bench::new(0, 2);
    let all = Block::between(0, 99, 1);
    for stray in [A - 800, 0x10] {
        bench.run_loop(1, all, Work::Unknown, &[(A, Overwrites, &[along(8, 0, 0)])]);
        let plan = bench.run_loop(2, all, Work::Unknown, &[(stray, Writes, &[along(8, 100, 100)])]);
        assert_eq!((plan.is_divided(), plan.traffic.bytes), (false, 800));
    }
}

#[test]
fn what_one_rank_gives_to_all_spreads_through_a_tree() {
    let mut bench = Bench::new(0, 100);
    bench.run_loop(1, Block::between(0, 99, 1), Work::Unknown, &[(A, Overwrites, &rows(0, 0))]);
    let plan = bench.run_code(Runner::Everyone, &[(A, Reads, &rows(0, 0))]);
    assert_eq!(plan.relays.iter().map(|message| message.peer).collect::<Vec<_>>(), [1, 2, 4, 8, 16, 32, 64]);
}
