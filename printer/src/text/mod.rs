//! Source as text: its lines, comments and columns. Nothing here knows a statement's meaning.

mod directives;
mod editor;
mod mask;
mod output;
mod source;
mod wrap;

pub use directives::{data_parallel_sentinel, openmp_sentinel};
pub use editor::{Editor, StandIn};
pub use mask::{is_word, words};
pub use output::c_string;
pub use source::Source;
pub use wrap::outside_literals;

/// The columns before a fixed-form statement: five for a label and one for the continuation mark.
const FIXED_MARGIN: usize = 6;
const TAB_WIDTH: usize = 8;
