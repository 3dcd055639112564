//! What the planner chooses, and what that costs in traffic, on the patterns of real programs.

mod support;

use pcc_runtime::planner::{Access::*, Axis, Block, Description, Runner, Tiling, Traffic, Work};
use support::{A, B, Bench, along, range, rows, tracking, with_inner};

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
    assert_eq!(plan.steps[0].tile.0[0], Block::between(0, 249, 1));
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

/// The traffic of one step of a seven-point stencil on a cube of 128 cells a side.
fn cube_traffic(ranks: usize, describe: impl Fn(&mut Description)) -> Traffic {
    let (mut bench, all) = (Bench::new(5, ranks), Block::between(0, 127, 1));
    let cells = |k: i64, j: i64| [along(1 << 17, -k, k), tracking(1 << 10, 1, -j, 127 + j), range(8, 0, 127)];
    let mut step = |from: usize, to: usize| {
        // The planes before and after the cube keep its halos inside the arrays.
        let [from, to] = [from, to].map(|array| array + (1 << 20));
        let sections =
            [(from, Reads, &cells(1, 0)[..]), (from, Reads, &cells(0, 1)), (to, Overwrites, &cells(0, 0))];
        bench.run_nest(1, all, even(1 << 17), &sections, &describe).traffic
    };
    step(A, B);
    step(B, A)
}

#[test]
fn a_process_grid_cuts_the_traffic_of_a_cube() {
    let planes = |traffic: Traffic| traffic.bytes >> 17;
    let on_grid = |ranks| cube_traffic(ranks, with_inner(Block::between(0, 127, 1)));
    assert_eq!([16, 64].map(|ranks| planes(cube_traffic(ranks, |_| {}))), [30, 126]);
    // The rows at the ends of a plane also reach into the next plane.
    assert_eq!([16, 64].map(|ranks| planes(on_grid(ranks))), [13, 29]);
}

#[test]
fn a_nest_follows_data_that_lies_along_its_inner_loop() {
    let (mut bench, all) = (Bench::new(0, 4), Block::between(0, 999, 1));
    let columns = [range(8000, 0, 999), along(8, 0, 0)];
    bench.run_nest(1, all, even(1000), &[(A, Overwrites, &columns)], |it| {
        it.last_level().template = Some((2, 0))
    });
    let cells = [along(8000, 0, 0), tracking(8, 1, 0, 999)];
    let plan = bench.run_nest(2, all, even(1000), &[(A, Writes, &cells)], with_inner(all));
    assert_eq!((plan.traffic.bytes, &plan.steps[0].tile.0[..2]), (0, &[all, Block::between(0, 249, 1)][..]));
}

#[test]
fn a_cyclic_split_keeps_a_shrinking_loop_balanced_and_in_place() {
    let mut bench = Bench::new(1, 4);
    let mut step = |k| {
        bench.run_nest(1, Block::between(k, 999, 1), even(9000), &[(A, Writes, &rows(0, 0))], |description| {
            (description.tiling, description.last_level().cyclic) = (Tiling::AnyOrder, Some(10));
        })
    };
    let plans: Vec<_> = (0..=800).map(&mut step).collect();
    assert!(plans.iter().all(|plan| plan.traffic.bytes == 0));
    let firsts: Vec<_> = plans[800].steps.iter().map(|step| step.tile.0[0].first).collect();
    assert_eq!(firsts, [810, 850, 890, 930, 970]);
}

#[test]
fn the_inside_of_a_block_runs_before_its_halos_are_needed() {
    let mut bench = Bench::new(1, 3);
    let mut step = |(from, to)| {
        let sections = [(from, Reads, &rows(-1, 1)[..]), (to, Overwrites, &rows(0, 0))];
        bench.run_nest(1, Block::between(1, 300, 1), even(5000), &sections, |description| {
            (description.tiling, description.overlaps) = (Tiling::AnyOrder, true);
        })
    };
    let [_, plan] = [(A, B), (B, A)].map(&mut step);
    let blocks: Vec<_> =
        plan.steps.iter().map(|step| (step.tile.0[0].first, step.tile.0[0].last())).collect();
    assert_eq!(
        (plan.overlaps, plan.receives.len(), blocks),
        (true, 2, vec![(102, 199), (101, 101), (200, 200)])
    );
}

#[test]
fn a_pipeline_hands_over_each_tile_as_it_is_done() {
    let (mut bench, all) = (Bench::new(1, 4), Block::between(1, 999, 1));
    let cells = |up| [along(8000, up, 0), tracking(8, 1, 1, 999)];
    let plan = bench.run_nest(1, all, even(5000), &[(A, Reads, &cells(-1)), (A, Writes, &cells(0))], |it| {
        (it.tiling, it.in_order) = (Tiling::AnyOrder, true);
        it.add_level(all);
    });
    assert_eq!(plan.steps.len(), 8);
    assert!(plan.steps.iter().all(|step| step.handovers.len() == 1));
    assert_eq!(plan.traffic, Traffic { messages: 3 * 8, bytes: 3 * 999 * 8 });
}

#[test]
fn a_few_members_of_each_record_travel_without_the_others() {
    let (mut bench, all) = (Bench::new(0, 4), Block::between(0, 999, 1));
    let members = |first, last| [along(88, 0, 0), range(8, first, last)];
    bench.run_loop(1, all, Work::Unknown, &[(A, Overwrites, &members(0, 10))]);
    let positions = [range(88, 0, 999), range(8, 0, 2)];
    let plan =
        bench.run_loop(2, all, Work::Unknown, &[(A, Reads, &positions), (A, Overwrites, &members(6, 8))]);
    assert_eq!((plan.traffic.bytes, plan.receives[0].pieces.len()), (3 * 1000 * 24, 1));
}

#[test]
fn replicated_code_that_walks_through_distributed_data_reads_ahead() {
    let mut bench = Bench::new(0, 2);
    bench.run_loop(1, Block::between(0, 9999, 1), Work::Unknown, &[(A, Overwrites, &[along(8, 0, 0)])]);
    let read = |at| bench.run_code(Runner::Everyone, &[(A, Reads, &[range(8, at, at)])]).traffic;
    let fetches: Vec<_> = (0..10_000).map(read).filter(|traffic| traffic.messages > 0).collect();
    assert_eq!((fetches.len(), fetches.iter().map(|it| it.bytes).sum::<i64>()), (19, 80_000));
}

#[test]
fn a_nest_returns_to_its_own_layout_rather_than_write_on_another() {
    let (mut bench, all) = (Bench::new(0, 4), Block::between(0, 999, 1));
    bench.run_loop(1, all, Work::Unknown, &[(B, Overwrites, &rows(0, 0))]);
    let columns = [range(8000, 0, 999), along(8, 0, 0)];
    bench.run_nest(2, all, Work::Unknown, &[(A, Overwrites, &columns)], |it| {
        it.last_level().template = Some((2, 0))
    });
    let cells = [along(8000, 0, 0), tracking(8, 1, 0, 999)];
    let plan = bench.run_nest(3, all, Work::Unknown, &[(A, Reads, &cells), (B, Overwrites, &cells)], |it| {
        with_inner(all)(it);
        it.last_level().share = pcc_cost::Share::Never;
    });
    assert_eq!(plan.steps[0].tile.0[..2], [Block::between(0, 249, 1), all]);
}
