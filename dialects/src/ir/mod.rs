//! The typed form of a module: what frontends build, passes match on and the printer prints.
//!
//! Each type here stands for an operation, type or attribute of the dialects, and converts to and
//! from it without loss. Nothing here knows a source language's syntax; text that must survive is
//! carried as bytes.

mod craft;
mod direct;
mod directives;
mod dist;
mod expr;
mod fingerprint;
mod io;
mod link;
mod mpi;
mod omp;
mod program;
mod seal;
mod search;
mod source;
mod stmt;
mod task;
mod types;
mod verdict;
mod walk;

pub use craft::*;
pub use direct::*;
pub use directives::*;
pub use dist::*;
pub use expr::*;
pub use io::*;
pub use link::link;
pub use mpi::*;
pub use omp::*;
pub use program::*;
pub use seal::seal;
pub use source::*;
pub use stmt::*;
pub use task::*;
pub use types::*;
pub use verdict::*;
pub use walk::*;

/// Source text. It is bytes, because comments and strings come in any encoding.
pub type Text = bstr::BString;

/// An interned name.
pub type Name = ustr::Ustr;

macro_rules! symbol {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub Name);

        impl $name {
            pub fn new(name: &str) -> Self {
                Self(name.into())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "@{}", self.0)
            }
        }
    };
}

symbol! {
    /// A variable's symbol, unique in the program: `advance.i`, `fields.u`, or a C extern's own name.
    VarId
}
symbol! {
    /// A procedure's symbol. An external procedure's is its link name (`step` in C, `step_` in Fortran,
    /// or the `bind(c)` name), so calls resolve across files and languages. An intrinsic procedure with
    /// side effects is `intrinsic.NAME`. Others are qualified by their file, module or host.
    ProcId
}
symbol! {
    /// A struct, union or derived type's symbol. Equal types in different files share one.
    RecordId
}
symbol! {
    /// A source file's symbol. A header has one for each unit that includes it.
    FileId
}
symbol! {
    /// A template's symbol.
    TemplateId
}
