//! Flang's parser and semantics as plain Rust data.
//!
//! A [`Unit`] is one source file. Its [`Tree`] mirrors the classes of `flang/Parser/parse-tree.h`, and
//! refers to the *cooked* source: the text after preprocessing, in lower case, a statement a line. This crate
//! decides nothing, and stands alone because its C++ is slow to compile.

mod ffi;
mod kind;
mod tables;
mod tree;

pub use ffi::Unit;
pub use kind::Kind;
pub use tables::*;
pub use tree::{Node, Tree};

use serde::Serialize;
use std::collections::BTreeMap;

/// How a file is read.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    pub path: String,
    pub fixed_form: bool,
    pub fixed_columns: u32,
    pub include_directories: Vec<String>,
    pub macros: Vec<(String, String)>,
    /// Flang's `LanguageFeature`s to switch on or off, by name.
    pub features: BTreeMap<&'static str, bool>,
    pub integer_kind: u8,
    pub real_kind: u8,
    pub double_kind: u8,
}

/// The ending of module files. Flang looks in the current folder first, where it must not find gfortran's.
pub const MODULE_ENDING: &str = ".flang-module";

macro_rules! module_files {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!(env!("FLANG_MODULES"), "/", $name, ".mod")))),*]
    };
}

/// The intrinsic modules, with their files. They are built in so that pcc runs without Flang installed.
pub const INTRINSIC_MODULES: &[(&str, &[u8])] = module_files! {
    "__fortran_builtins" "__fortran_ieee_exceptions" "__fortran_type_info" "ieee_arithmetic" "ieee_exceptions"
    "ieee_features" "iso_c_binding" "iso_fortran_env" "iso_fortran_env_impl" "omp_lib" "omp_lib_kinds"
};
