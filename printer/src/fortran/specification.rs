//! What printed Fortran adds to specification parts.
//!
//! A variable named `size` hides the intrinsic of that name, and the only way to reach it under another is
//! through a module. So a unit that needs such an intrinsic starts with a module that does nothing else.

use crate::names::Names;
use crate::syntax::{Spelling, list};
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::collections::BTreeSet;
use std::path::Path;

/// The most letters of a file's name that go into its module's name, which may have 63.
const LONGEST_STEM: usize = 40;

/// The USE statements that a procedure needs.
pub fn imports(names: &Names) -> Vec<Vec<u8>> {
    let needs = names.needs.borrow();
    let modules =
        [("pcc_runtime".to_owned(), &needs.runtime), (intrinsics_module_name(names.unit), &needs.intrinsics)];
    let item = |(name, here): (&Name, &Name)| {
        if name == here { name.to_string() } else { format!("{here} => {name}") }
    };
    let used = modules.into_iter().filter(|(_, items)| !items.is_empty());
    used.map(|(module, items)| text!["use ", module, ", only: ", items.iter().sorted().map(item).join(", ")])
        .collect()
}

/// The module that `imports` takes intrinsics from; nothing if there are none.
pub fn intrinsics_module(unit: &SourceFile, intrinsics: &BTreeSet<Name>) -> Vec<Vec<u8>> {
    if intrinsics.is_empty() {
        return Vec::new();
    }
    let header = text!["module ", intrinsics_module_name(unit)];
    vec![header, text!["intrinsic :: ", intrinsics.iter().join(", ")], text!["end module"]]
}

fn intrinsics_module_name(unit: &SourceFile) -> String {
    let stem = Path::new(unit.id.0.as_str()).file_name().unwrap_or_default().to_string_lossy();
    let letters = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
    format!("pcc_intrinsics_{}", letters.take(LONGEST_STEM).collect::<String>())
}

/// The declarations of the generated variables that a procedure uses.
pub fn declarations(names: &Names) -> Spelling<Vec<Vec<u8>>> {
    let mut by_type = Table::<_, Vec<_>>::default();
    for (&var, name) in &names.needs.borrow().locals {
        let ty = match names.declared(var)?.ty {
            Type::Logical { bytes } => format!("logical({bytes})"),
            Type::Int { bytes, .. } => format!("integer({bytes})"),
            Type::Real { bytes } => format!("real({bytes})"),
            Type::Complex { bytes } => format!("complex({bytes})"),
            _ => return Err(format!("the generated variable `{var}` must have an arithmetic type")),
        };
        by_type.entry(ty).or_default().push(Ok(text![name]));
    }
    by_type.into_iter().map(|(ty, locals)| Ok(text![ty, " :: ", list(locals)?])).collect()
}
