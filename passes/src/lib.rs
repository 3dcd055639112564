//! The analyses, passes and pipelines of pcc.

pub mod analysis;
mod distribution;
pub mod edits;
mod fusion;
mod locality;
pub mod machine;
pub mod make;
pub mod manager;
mod pass;
pub mod pipelines;
mod renaming;
mod tasks;
mod threads;
mod transforms;
mod trips;

pub use analysis::library::check_effects;
pub use pass::{Options, Pass, PassOption};
pub use tasks::graphviz;

/// Every pass of pcc.
pub const PASSES: &[Pass] = &[
    transforms::expand_array_operations::PASS,
    transforms::isolate_effects::PASS,
    transforms::count_loops::PASS,
    transforms::guard_unsigned_loops::PASS,
    transforms::recompute_overlap::PASS,
    transforms::analyze_dependences::PASS,
    transforms::unify_distribution::PASS,
    transforms::build_task_graph::PASS,
    transforms::time_tasks::PASS,
    transforms::merge_tasks::PASS,
    transforms::schedule_tasks::PASS,
    transforms::instrument_tasks::PASS,
    transforms::lower_tasks_to_omp::PASS,
    transforms::split_boundary_loops::PASS,
    transforms::split_pivot_rows::PASS,
    transforms::tile_time_loops::PASS,
    transforms::partition_loops::PASS,
    transforms::foresee_gathers::PASS,
    transforms::divide_io::PASS,
    transforms::insert_communication::PASS,
    transforms::optimize_communication::PASS,
    transforms::centralize_data::PASS,
    transforms::resolve_communication::PASS,
    transforms::join_partitions::PASS,
    transforms::lower_to_mpi::PASS,
    transforms::restructure_nests::PASS,
    transforms::spread_reductions::PASS,
    transforms::inspect_indices::PASS,
    transforms::lower_to_runtime::PASS,
    transforms::run_whole_blocks::PASS,
    transforms::enable_sharing::PASS,
    transforms::share_loops::PASS,
    transforms::fuse_sweeps::PASS,
    transforms::copy_short_runs::PASS,
    transforms::copy_for_constants::PASS,
    transforms::grow_regions::PASS,
    transforms::remove_barriers::PASS,
    transforms::vectorize_loops::PASS,
    transforms::lower_omp::PASS,
    transforms::craft::LIMIT,
    transforms::craft::WRITE,
    transforms::pipe_through::PASS,
];
