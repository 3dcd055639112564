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

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub target: Target,
    pub parallelize: Parallelize,
    pub distribution: Distribution,
    pub fp_model: FpModel,
}

/// The target's pipeline, in MLIR's syntax.
pub fn pipeline(_settings: &Settings) -> String {
    "builtin.module()".into()
}

/// The pipeline that turns what is left of the `dist` and `mpi` dialects into code that can be printed.
pub fn lowering() -> String {
    "builtin.module()".into()
}
