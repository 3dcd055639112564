//! How arrays are spread over the ranks.

use pcc_dialects::ir::{self, Alignment, Language, PointerKind, Program, TemplateId, Type, VarId};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Template<'a> {
    name: TemplateId,
    /// `None` for one block a rank; otherwise the size of the blocks, or 0 if the run chooses it.
    cyclic: Option<u32>,
    arrays: Vec<AlignedArray<'a>>,
}

#[derive(Debug, Serialize)]
struct AlignedArray<'a> {
    array: &'a str,
    /// What a placement's `key` calls it.
    id: VarId,
    language: Language,
    dimensions: u32,
    /// The one that is cut, counted from 1.
    dim: u32,
    offset: i64,
}

pub fn collect(program: &Program) -> Vec<Template<'_>> {
    let aligned = |&Alignment { array: id, dim, offset }: &Alignment| {
        let var = program.vars.get(&id)?;
        let language = program.files.get(&var.location.file).map(|file| file.language).unwrap_or_default();
        let dimensions = subscripts(&var.ty).max(dim);
        Some(AlignedArray { array: var.name.as_str(), id, language, dimensions, dim, offset })
    };
    let template = |it: &ir::Template| Template {
        name: it.id,
        cyclic: it.cutting.cyclic,
        arrays: it.arrays.iter().filter_map(aligned).collect(),
    };
    program.templates.values().map(template).collect()
}

/// How many subscripts lead from a variable to an element.
fn subscripts(ty: &Type) -> u32 {
    match ty {
        Type::Array { element, dims, .. } => dims.len() as u32 + subscripts(element),
        Type::Pointer { kind, target } => u32::from(*kind == PointerKind::Address) + subscripts(target),
        _ => 0,
    }
}
