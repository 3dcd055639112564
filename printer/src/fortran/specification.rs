//! What printed Fortran adds to specification parts.
//!
//! A variable named `size` hides the intrinsic of that name, and the only way to reach it under another is
//! through a module. So a unit that needs such an intrinsic starts with a module that does nothing else.

use crate::names::{LOCK_KIND, Names};
use crate::syntax::{Spelling, list};
use crate::vocabulary::Vocabulary;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::collections::BTreeSet;
use std::path::Path;

/// The most letters of a file's name that go into its module's name, which may have 63.
const LONGEST_STEM: usize = 40;

/// The USE statements that a procedure needs.
pub fn imports(names: &Names) -> Vec<Vec<u8>> {
    let needs = names.needs.borrow();
    let (standard, own): (Table<_, _>, Table<_, _>) =
        needs.runtime.iter().map(|(name, here)| (*name, *here)).partition(|it| Callee::is_standard(&it.0));
    let (support, own): (Table<_, _>, Table<_, _>) =
        own.into_iter().partition(|it| Callee::is_support(&it.0));
    let modules = [
        (SUPPORT_MODULE.to_owned(), &support),
        ("pcc_runtime".to_owned(), &own),
        ("omp_lib".to_owned(), &standard),
        (intrinsics_module_name(names.unit, names.vocabulary), &needs.intrinsics),
    ];
    let item = |(name, here): (&Name, &Name)| {
        if name == here { name.to_string() } else { format!("{here} => {name}") }
    };
    let used = modules.into_iter().filter(|(_, items)| !items.is_empty());
    used.map(|(module, items)| text!["use ", module, ", only: ", items.iter().sorted().map(item).join(", ")])
        .collect()
}

/// The module that `imports` takes intrinsics from; nothing if there are none.
pub fn intrinsics_module(
    unit: &SourceFile,
    vocabulary: &Vocabulary,
    intrinsics: &BTreeSet<Name>,
) -> Vec<Vec<u8>> {
    if intrinsics.is_empty() {
        return Vec::new();
    }
    let header = text!["module ", intrinsics_module_name(unit, vocabulary)];
    vec![header, text!["intrinsic :: ", intrinsics.iter().join(", ")], text!["end module"]]
}

fn intrinsics_module_name(unit: &SourceFile, vocabulary: &Vocabulary) -> String {
    let stem = Path::new(unit.id.0.as_str()).file_name().unwrap_or_default().to_string_lossy();
    let letters = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
    let mut name = format!("pcc_intrinsics_{}", letters.take(LONGEST_STEM).collect::<String>());
    // Source that pcc has printed before has such a module already.
    while vocabulary.has(&name) {
        name.push('_');
    }
    name
}

/// The declarations of the generated variables of a BLOCK, or of the procedure.
pub fn declarations(names: &Names, scope: Option<&Scope>) -> Spelling<Vec<Vec<u8>>> {
    let mut by_type = Table::<_, Vec<_>>::default();
    for (var, name) in names.locals_of(scope)? {
        let declared = &names.declared(var)?.ty;
        let value = declared.target().unwrap_or(declared);
        let ty = match *value.element() {
            ref other if *other == Type::lock() => {
                format!("integer({})", names.needs.borrow().runtime[&Name::from(LOCK_KIND)])
            }
            Type::Logical { bytes } => format!("logical({bytes})"),
            Type::Int { bytes, .. } => format!("integer({bytes})"),
            Type::Real { bytes } => format!("real({bytes})"),
            Type::Complex { bytes } => format!("complex({bytes})"),
            _ => return Err(format!("the generated variable `{var}` must have an arithmetic type")),
        };
        let bounds = |dim: &Dim| match dim.lower.zip(dim.extent).filter(|_| !declared.is_pointer()) {
            Some((lower, extent)) => format!("{lower}:{}", lower + extent as i64 - 1),
            None => ":".to_owned(),
        };
        let shape = value.is_array().then(|| format!("({})", value.dims().iter().map(bounds).join(", ")));
        let ty = if declared.is_pointer() { ty + ", allocatable" } else { ty };
        by_type.entry(ty).or_default().push(Ok(text![name, shape.unwrap_or_default()]));
    }
    by_type.into_iter().map(|(ty, locals)| Ok(text![ty, " :: ", list(locals)?])).collect()
}
