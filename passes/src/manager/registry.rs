//! The passes that a pipeline may name: pcc's own, a plug-in's, and a few of MLIR's.

use crate::{PASSES, Pass};
use itertools::Itertools;
use std::sync::OnceLock;

/// MLIR's own passes that a pipeline may name. glue.cpp registers them.
pub const UPSTREAM: [(&str, &str); 3] = [
    ("canonicalize", "Upstream's canonicalizer"),
    ("cse", "Upstream's elimination of common subexpressions, within each statement"),
    ("symbol-dce", "Upstream's elimination of unused private symbols"),
];

static ADDED: OnceLock<&[Pass]> = OnceLock::new();

/// Lets pipelines name a plug-in's passes. This can be done once, before the first pipeline runs.
pub fn add_passes(added: &'static [Pass]) -> Result<(), String> {
    let names = PASSES.iter().chain(added).map(|pass| pass.name).chain(UPSTREAM.map(|(name, _)| name));
    if let Some(name) = names.duplicates().next() {
        return Err(format!("two passes are called '{name}'"));
    }
    let is_legal = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    if let Some(pass) = added.iter().find(|pass| pass.name.is_empty() || !pass.name.chars().all(is_legal)) {
        return Err(format!("'{}' cannot name a pass: use letters, digits and hyphens", pass.name));
    }
    ADDED.set(added).map_err(|_| "passes can only be added once, before any pipeline runs".into())
}

/// Every pass that is written in Rust.
pub fn passes() -> impl Iterator<Item = &'static Pass> {
    PASSES.iter().chain(*ADDED.get_or_init(|| &[]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &'static str) -> Result<(), String> {
        add_passes(vec![Pass { name, ..PASSES[0] }].leak())
    }

    #[test]
    fn a_name_must_be_new_and_fit_in_a_pipeline() {
        assert_eq!(named("cse").unwrap_err(), "two passes are called 'cse'");
        assert_eq!(named("count-loops").unwrap_err(), "two passes are called 'count-loops'");
        assert!(named("a,b").unwrap_err().starts_with("'a,b' cannot name a pass"));
    }
}
