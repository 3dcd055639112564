//! Every target's pipeline.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use strum::{Display, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Target {
    #[default]
    Mpi,
    Openmp,
    Hybrid,
    Craft,
    Serial,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Parallelize {
    #[default]
    Profitable,
    Always,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Distribution {
    #[default]
    Unified,
    PerLoop,
    Replicated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum FpModel {
    #[default]
    Reassociate,
    Strict,
}

/// Where loops are reordered for caches and vector units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Locality {
    #[default]
    Profitable,
    Always,
    Never,
}

/// Who plans the transfers of an MPI program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Communication {
    /// The compiler, for source in which that costs no speed; otherwise the runtime.
    #[default]
    Auto,
    /// The compiler, wherever it can.
    Direct,
    Runtime,
}

/// Whose directives a data-parallel program has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Notation {
    #[default]
    Craft,
    Hpf,
}

/// Whether the loops of a data-parallel program become array assignments and intrinsics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ArraySyntax {
    #[default]
    Matching,
    Never,
}

/// Where independent statements run as tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Tasks {
    #[default]
    Profitable,
    Always,
    Never,
}

/// How far the passes for tasks have come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum TaskStage {
    Graph,
    Timed,
    Merged,
    Scheduled,
}

/// The profile of tasks, unless the user names another file.
pub const TASK_PROFILE: &str = "pcc-tasks.profile";

#[derive(Clone, Debug, Default)]
pub struct TaskSettings {
    pub when: Tasks,
    pub generated_profile: Option<String>,
    pub used_profile: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub tasks: TaskSettings,
    pub notation: Notation,
    pub array_syntax: ArraySyntax,
    pub communication: Communication,
    pub target: Target,
    pub parallelize: Parallelize,
    pub distribution: Distribution,
    pub fp_model: FpModel,
    /// The dimensions of a forced process grid, and the size of forced cyclic blocks.
    pub grid: Option<u32>,
    pub cyclic: Option<u32>,
    pub locality: Locality,
    pub makes_executable: bool,
}

impl Settings {
    /// Whether ranks divide the tiles of restructured nests, which plain MPI source cannot. Threads do it for the hybrid.
    fn divides_tiles(&self) -> bool {
        let has_runtime = match self.communication {
            Communication::Auto => self.makes_executable,
            chosen => chosen == Communication::Runtime,
        };
        has_runtime
            && (self.target, self.distribution) == (Target::Mpi, Distribution::Unified)
            && self.locality != Locality::Never
    }

    /// A nest is then divided as a whole, which is not what a user who wants every loop divided asks for.
    fn keeps_loops(&self) -> bool {
        (self.parallelize, self.locality) == (Parallelize::Always, Locality::Profitable)
    }

    /// The pass that restructures nests `for` one of the stages that it lists.
    fn restructuring(&self, stage: &str) -> String {
        let Self { locality, fp_model, .. } = self;
        let threads = if self.target == Target::Mpi { "no" } else { "yes" };
        let is_unwanted = stage == "ranks" && self.keeps_loops();
        let tiles = if stage == "ranks" && self.divides_tiles() { " tiles=divided" } else { "" };
        let split = if stage == "ranks" { "split-pivot-rows," } else { "" };
        let pass = format!(
            "{split}restructure-nests{{for={stage} threads={threads}{tiles} locality={locality} fp-model={fp_model}}}"
        );
        if *locality == Locality::Never || is_unwanted { String::new() } else { pass }
    }

    /// One of the two passes that fuse loops, with an option of its own.
    fn fusing(&self, pass: &str, option: &str) -> String {
        // The baselines stand for compilers that take one loop at a time.
        let is_wanted = self.locality != Locality::Never && self.distribution == Distribution::Unified;
        if is_wanted { format!("{pass}{{locality={} {option}}}", self.locality) } else { String::new() }
    }

    /// The passes for what each core runs. They come late, so that no other pass has to understand the new loops.
    fn for_cores(&self) -> String {
        let may_spread = self.locality != Locality::Never && self.fp_model != FpModel::Strict;
        let spread = may_spread.then(|| format!(",spread-reductions{{locality={}}}", self.locality));
        self.restructuring("core") + &spread.unwrap_or_default()
    }
}

/// The target's pipeline, in MLIR's syntax.
pub fn pipeline(settings: &Settings) -> String {
    let Settings { target, parallelize, distribution, fp_model, .. } = settings;
    let choices = format!("{{parallelize={parallelize} fp-model={fp_model}}}");
    let forced = [("grid", settings.grid), ("cyclic", settings.cyclic)];
    let forced: String =
        forced.iter().filter_map(|(name, value)| Some(format!(" {name}={}", (*value)?))).collect();
    let unify = format!("unify-distribution{{parallelize={parallelize} fp-model={fp_model}{forced}}}");
    let passes = match target {
        Target::Serial => vec![],
        _ if let Some(path) = &settings.tasks.generated_profile => {
            let instrument = format!("instrument-tasks{{output={}}}", escaped(path));
            [verdicts(settings), task_passes(settings, false, TaskStage::Merged), vec![instrument]].concat()
        }
        Target::Craft => vec![
            verdicts(settings).join(","),
            format!("limit-to-craft{{fp-model={fp_model}}}"),
            unify,
            format!(
                "write-craft{{notation={} array-syntax={} fp-model={fp_model}}}",
                settings.notation, settings.array_syntax
            ),
        ],
        Target::Openmp => vec![
            verdicts(settings).join(","),
            settings.restructuring("threads"),
            format!("enable-sharing{{parallelize={parallelize}}}"),
            format!("share-loops{choices}"),
            // Tasks must know what each thread has for itself, and come before teams grow over their statements.
            scheduled_tasks(settings).join(","),
            "copy-short-runs".into(),
            settings.fusing("fuse-sweeps", &format!("fp-model={fp_model}")),
            "grow-regions".into(),
            // Only loops that one team runs have a barrier between them to lose.
            "remove-barriers".into(),
            "copy-for-constants".into(),
            settings.for_cores(),
            format!("vectorize-loops{{fp-model={fp_model}}}"),
        ],
        // The hybrid's threads come with the lowering.
        Target::Mpi | Target::Hybrid => vec![
            "recompute-overlap".into(),
            verdicts(settings).join(","),
            settings.restructuring("ranks"),
            unify,
            // Tasks leave alone the loops that are placed, and their data joins the families of those loops.
            scheduled_tasks(settings).join(","),
            // A nest is split once it is known to run on its owner, and before its sections are described.
            "split-boundary-loops".into(),
            match settings.divides_tiles() && !settings.keeps_loops() {
                true => format!("tile-time-loops{{locality={}}}", settings.locality),
                false => String::new(),
            },
            format!("partition-loops{choices}"),
            if *distribution == Distribution::Unified { "foresee-gathers" } else { "" }.into(),
            if settings.communication == Communication::Direct { "" } else { "divide-io" }.into(),
            "insert-communication".into(),
            // The baselines keep no data in place between loops, so they leave nothing to optimize.
            match distribution {
                Distribution::Unified => "optimize-communication".into(),
                baseline => format!("centralize-data{{distribution={baseline}}}"),
            },
            settings.fusing(
                "join-partitions",
                if *target == Target::Hybrid { "threads=yes" } else { "threads=no" },
            ),
            resolution(settings),
            if *target == Target::Hybrid { settings.restructuring("threads") } else { settings.for_cores() },
        ],
    };
    module(passes)
}

/// The pipeline that makes every statement a task, only to show it.
pub fn showing_tasks(settings: &Settings, stage: TaskStage) -> String {
    module([verdicts(settings), task_passes(settings, true, stage)].concat())
}

fn module(mut passes: Vec<String>) -> String {
    passes.retain(|pass| !pass.is_empty());
    format!("builtin.module({})", passes.join(","))
}

/// All but the last restate code, so they come before anything is concluded about it.
fn verdicts(settings: &Settings) -> Vec<String> {
    // Data-parallel Fortran keeps its array syntax, which is expanded only for the cost model's sake.
    let conditions = if settings.target == Target::Craft { " conditions=keep" } else { "" };
    let expand = format!("expand-array-operations{{fp-model={}{conditions}}}", settings.fp_model);
    [&expand, "isolate-effects", "count-loops", "guard-unsigned-loops", "analyze-dependences"]
        .map(String::from)
        .into()
}

/// Whether plain MPI calls may stand in for the runtime, which threads need and which defines the baselines.
fn is_resolved(settings: &Settings) -> bool {
    settings.communication != Communication::Runtime
        && settings.distribution == Distribution::Unified
        && settings.target != Target::Hybrid
}

fn resolution(settings: &Settings) -> String {
    let options = if settings.communication == Communication::Direct { "{when=possible}" } else { "" };
    if is_resolved(settings) { format!("resolve-communication{options}") } else { String::new() }
}

/// The baselines stand for compilers that know only loops, and tasks need the runtime.
fn scheduled_tasks(settings: &Settings) -> Vec<String> {
    let is_unasked =
        settings.tasks.when == Tasks::Profitable && settings.communication == Communication::Direct;
    let has_tasks =
        settings.tasks.when != Tasks::Never && !is_unasked && settings.distribution == Distribution::Unified;
    if has_tasks { task_passes(settings, false, TaskStage::Scheduled) } else { vec![] }
}

fn task_passes(settings: &Settings, is_shown: bool, last: TaskStage) -> Vec<String> {
    let (graphs, keep) = match settings.tasks.when {
        _ if is_shown => ("all", "shown"),
        Tasks::Always => ("legal", "forced"),
        Tasks::Profitable | Tasks::Never => ("promising", "profitable"),
    };
    let memory = if settings.target == Target::Openmp { "shared" } else { "distributed" };
    let profile = settings.tasks.used_profile.as_ref().map(|path| format!("{{profile={}}}", escaped(path)));
    let time = format!("time-tasks{}", profile.unwrap_or_default());
    let stages = [
        (TaskStage::Graph, format!("build-task-graph{{graphs={graphs} memory={memory}}}")),
        (TaskStage::Timed, time.clone()),
        // Forced tasks stay as small as they are.
        (TaskStage::Merged, if keep == "forced" { String::new() } else { format!("merge-tasks,{time}") }),
        (TaskStage::Scheduled, format!("schedule-tasks{{keep={keep}}}")),
    ];
    stages
        .into_iter()
        .filter(|(stage, pass)| *stage <= last && !pass.is_empty())
        .map(|(_, pass)| pass)
        .collect()
}

/// A path as one word of a pipeline.
fn escaped(path: &str) -> String {
    const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, SPECIAL).to_string()
}

/// The pipeline that turns what is left of the `dist`, `mpi` and `omp` dialects into code that can be printed.
pub fn lowering(settings: &Settings) -> String {
    let Settings { parallelize, fp_model, .. } = settings;
    let threads = match settings.target {
        Target::Openmp => vec!["lower-omp{build=openmp}".into()],
        // Once lowered, a rank's block is a plain loop, and the calls around it stay with the first thread.
        Target::Hybrid => vec![
            format!("share-loops{{parallelize={parallelize} fp-model={fp_model}}}"),
            settings.fusing("fuse-sweeps", &format!("fp-model={fp_model}")),
            settings.for_cores(),
            "lower-omp{build=openmp}".into(),
        ],
        _ => vec!["lower-omp".into()],
    };
    let direct = if is_resolved(settings) { "lower-to-mpi" } else { "" };
    module(
        [
            ["lower-tasks-to-omp", direct, "inspect-indices", "lower-to-runtime", "run-whole-blocks"]
                .map(String::from)
                .into(),
            threads,
        ]
        .concat(),
    )
}
