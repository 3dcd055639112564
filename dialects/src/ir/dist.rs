//! The `dist` dialect: where data lives, and which rank runs which iterations.

use super::*;
use serde::{Deserialize, Serialize};

/// An index space that is cut into one block for each rank. Arrays and loops aligned to it share its blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub id: TemplateId,
    pub arrays: Vec<Alignment>,
    pub cutting: Cutting,
}

/// How a template is best cut. It changes speed and never a result, so a target may ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cutting {
    /// Blocks of this many cells are dealt to the ranks in turn. With 0 the runtime chooses their size.
    pub cyclic: Option<u32>,
    /// The bytes that stencils read across a cut in one step, for each cell of the cut.
    pub halo: u32,
    /// A process grid gives it a share of the ranks, whatever that costs.
    pub forced: bool,
    /// That share, in proportion to the weights of the grid's other templates.
    pub weight: Option<u32>,
}

/// Subscript `s` of `array` in dimension `dim` (counted from 1, in source order) lies at cell `s + offset`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    pub array: VarId,
    pub dim: u32,
    pub offset: i64,
}

/// How a loop is to be divided: iteration `i` runs on the rank that holds cell `i + offset` of the template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub template: TemplateId,
    /// The loop's depth in its nest, from 0.
    pub level: u32,
    pub offset: i64,
    /// How many cells to the right of the aligned data that it reads the loop works.
    #[serde(default)]
    pub shift: i64,
    /// The array that the loop follows.
    pub key: Option<VarId>,
    pub order: Order,
    /// The loops that may be divided as well, each nested in the one before. They start inside this loop, or
    /// for [`Order::Owner`] with this loop itself.
    #[serde(default)]
    pub inner: Vec<Level>,
}

/// One more loop of a nest that may be divided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub index: VarId,
    /// Iteration `j` lies at cell `j + offset` of this template. Without one, the loop is only cut into the
    /// tiles of a pipeline.
    #[serde(default)]
    pub template: Option<TemplateId>,
    #[serde(default)]
    pub offset: i64,
    /// The nest may lay out a new process grid along it. Otherwise it only follows those that exist.
    #[serde(default)]
    pub leads: bool,
}

/// Lets a rank run its share of a partition as several tiles, each a box of iterations. A partition is just as
/// valid without it, so a pass that reorders the loops in one drops it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tiling {
    /// The results do not depend on the order of the tiles. Otherwise each tile has results of its own, which
    /// combine in iteration order.
    pub any_order: bool,
    /// As [`Placement::inner`]. Their bounds stay the same throughout the nest, and their steps are 1 or -1.
    pub inner: Vec<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    /// Ranks run their blocks at the same time.
    Concurrent,
    /// Each rank runs its block once it has what the ranks before it computed.
    Pipelined,
    /// The code is not divided: the rank that holds its data runs all of it.
    Owner,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DistOp {
    Partition(Partition),
    /// The sections of one array that the enclosing `Partition` or `Need` touches.
    Footprint(Footprint),
    /// The enclosing `Partition` or `Need` may read any data of a family.
    Family(u32),
    /// The enclosing `Partition` is divided only if this holds; otherwise its sections are not trusted.
    Require(Expr),
    /// Makes data valid before code that is not partitioned reads it.
    Need(Need),
    /// Tells the runtime the extent of storage that is not on the heap. `scoped` storage ends with the
    /// enclosing block.
    Register {
        base: Operand,
        offset: i64,
        bytes: Expr,
        scoped: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    pub order: Order,
    /// The template and offset of a loop's [`Placement`].
    pub on: Option<(TemplateId, i64)>,
    /// The estimated operations in the first and the last iteration; `None` to divide however small.
    pub work: Option<[Expr; 2]>,
    /// Footprints, families, requirements and exchanges.
    pub setup: Block,
    /// One [`For`], or for [`Order::Owner`] any statements.
    pub body: Block,
    /// The values that are combined afterwards, as `MpiOp::Allreduce`.
    pub results: Block,
    /// Whether the loop's index is read after the loop.
    pub keeps_index: bool,
    pub tiling: Option<Tiling>,
    /// Variables that hold the first and the last index of this rank's block while the body runs.
    pub bounds: Option<[VarId; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    /// Whether rank 0 alone reads the data.
    pub on_root: bool,
    /// Footprints, families and exchanges.
    pub setup: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    /// The array's name for people.
    pub name: Name,
    /// The address that offsets count from: a pointer's value, or a place.
    pub base: Operand,
    /// If this is false the array is not touched, and the other expressions must not be evaluated.
    pub guard: Option<Expr>,
    /// The set of storage, by points-to analysis, that the array is in.
    pub family: u32,
    /// Whether it is left to the run time to show that one rank's writes miss the others' reads.
    pub unproved: bool,
    /// Whether pointers lie between its elements, so that sections must not be widened.
    pub exact: bool,
    pub sections: Vec<Section>,
    /// The communication that the distribution implies. With any, this is an `mpi.exchange`.
    pub transfers: Vec<Transfer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    pub effect: Effect,
    /// The size of an element; `None` for the whole object that the base points into.
    pub bytes: Option<Expr>,
    /// From the outermost to the innermost.
    pub axes: Vec<Axis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    Read,
    /// May write: the rank needs the section first, and owns it afterwards.
    Write,
    /// Writes every byte: the rank owns the section afterwards.
    Overwrite,
    /// Every iteration writes the same elements of it: the rank of the last one needs it, and then owns it.
    Leave,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "most axes are ranges")]
pub enum Axis {
    /// A fixed number of bytes.
    Offset(Expr),
    /// The offsets `s * stride` in bytes, for each `s` from `lower` to `upper` after `fold`.
    Range { stride: Expr, lower: Edge, upper: Edge, fold: Fold, track: Option<Track> },
    /// The address so far holds a pointer, and the axes that follow count from its target.
    Follow,
}

/// The edges of a range hold for all of an inner loop. For each trip that a tile leaves out at one end of that
/// loop, an edge moves in by `slope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Track {
    /// The loop's place in [`Tiling::inner`], counted from 1.
    pub level: u32,
    /// The factor of its index in the subscript.
    pub slope: i64,
}

/// The subscript `slope * i + offset` in iteration `i`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub slope: i64,
    pub offset: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    None,
    /// Subscripts are divided by this, rounding towards zero.
    Divide(i64),
    /// Subscripts are taken modulo this.
    Wrap(Expr),
    /// Only the subscripts from 0 up to this, and without it, count.
    Clip(Expr),
}
