//! The passes, one module each.

pub mod analyze_dependences;
pub mod build_task_graph;
pub mod centralize_data;
pub mod copy_for_constants;
pub mod copy_short_runs;
pub mod count_loops;
pub mod craft;
pub mod divide_io;
pub mod enable_sharing;
pub mod expand_array_operations;
pub mod foresee_gathers;
pub mod fuse_sweeps;
pub mod grow_regions;
pub mod guard_unsigned_loops;
pub mod insert_communication;
pub mod inspect_indices;
pub mod instrument_tasks;
pub mod isolate_effects;
pub mod join_partitions;
pub mod lower_omp;
pub mod lower_tasks_to_omp;
pub mod lower_to_mpi;
pub mod lower_to_runtime;
pub mod merge_tasks;
pub mod optimize_communication;
pub mod partition_loops;
pub mod pipe_through;
pub mod recompute_overlap;
pub mod remove_barriers;
pub mod resolve_communication;
pub mod restructure_nests;
pub mod run_whole_blocks;
pub mod schedule_tasks;
pub mod share_loops;
pub mod split_boundary_loops;
pub mod split_pivot_rows;
pub mod spread_reductions;
pub mod tile_time_loops;
pub mod time_tasks;
pub mod unify_distribution;
pub mod vectorize_loops;

use crate::PassOption;

const FP_MODEL: PassOption = PassOption {
    name: "fp-model",
    summary: "whether sums and products of reals may be reassociated",
    values: &["reassociate", "strict"],
};

const LOCALITY: PassOption = PassOption {
    name: "locality",
    summary: "whether loops are also reordered where they are small, or no gain is expected",
    values: &["profitable", "always"],
};

const PARALLELIZE: PassOption = PassOption {
    name: "parallelize",
    summary: "whether loops with little work are divided too",
    values: &["profitable", "always"],
};
