//! Every target's pipeline.

use strum::{Display, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Target {
    #[default]
    Mpi,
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

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub communication: Communication,
    pub target: Target,
    pub parallelize: Parallelize,
    pub distribution: Distribution,
    pub fp_model: FpModel,
    /// The dimensions of a forced process grid, and the size of forced cyclic blocks.
    pub grid: Option<u32>,
    pub cyclic: Option<u32>,
}

/// The target's pipeline, in MLIR's syntax.
pub fn pipeline(settings: &Settings) -> String {
    let Settings { target, parallelize, distribution, fp_model, .. } = settings;
    let choices = format!("{{parallelize={parallelize} fp-model={fp_model}}}");
    let forced = [("grid", settings.grid), ("cyclic", settings.cyclic)];
    let forced: String =
        forced.iter().filter_map(|(name, value)| Some(format!(" {name}={}", (*value)?))).collect();
    let passes = match target {
        Target::Serial => vec![],
        Target::Mpi => vec![
            // These restate code, so they come before anything is concluded about it.
            "expand-array-operations".into(),
            "isolate-effects".into(),
            "count-loops".into(),
            "analyze-dependences".into(),
            format!("unify-distribution{{parallelize={parallelize} fp-model={fp_model}{forced}}}"),
            // A nest is split once it is known to run on its owner, and before its sections are described.
            "split-boundary-loops".into(),
            format!("partition-loops{choices}"),
            "insert-communication".into(),
            // The baselines keep no data in place between loops, so they leave nothing to optimize.
            match distribution {
                Distribution::Unified => "optimize-communication".into(),
                baseline => format!("centralize-data{{distribution={baseline}}}"),
            },
        ],
    };
    format!("builtin.module({})", passes.join(","))
}

/// The pipeline that turns what is left of the `dist` and `mpi` dialects into code that can be printed.
pub fn lowering() -> String {
    "builtin.module(lower-to-runtime)".into()
}
